"""Inflection in British spelling: exact for the words of the lexicon, not for English at large."""

from functools import cache
from typing import Literal

VerbTag = Literal["VB", "VBP", "VBZ", "VBD", "VBN", "VBG"]

_VOWELS = "aeiou"
_PLURALS = {
    "calf": "calves",
    "child": "children",
    "fisherman": "fishermen",
    "gentleman": "gentlemen",
    "goose": "geese",
    "knife": "knives",
    "loaf": "loaves",
    "man": "men",
    "mouse": "mice",
    "ox": "oxen",
    "policeman": "policemen",
    "potato": "potatoes",
    "scarf": "scarves",
    "shelf": "shelves",
    "thief": "thieves",
    "tomato": "tomatoes",
    "wolf": "wolves",
    "woman": "women",
}
_PAST_AND_PARTICIPLE = {
    "break": ("broke", "broken"),
    "build": ("built", "built"),
    "buy": ("bought", "bought"),
    "catch": ("caught", "caught"),
    "choose": ("chose", "chosen"),
    "cut": ("cut", "cut"),
    "draw": ("drew", "drawn"),
    "drive": ("drove", "driven"),
    "eat": ("ate", "eaten"),
    "feed": ("fed", "fed"),
    "fly": ("flew", "flown"),
    "grow": ("grew", "grown"),
    "hang": ("hung", "hung"),
    "hide": ("hid", "hidden"),
    "hold": ("held", "held"),
    "lead": ("led", "led"),
    "make": ("made", "made"),
    "meet": ("met", "met"),
    "read": ("read", "read"),
    "ride": ("rode", "ridden"),
    "sell": ("sold", "sold"),
    "send": ("sent", "sent"),
    "sew": ("sewed", "sewn"),
    "sing": ("sang", "sung"),
    "steal": ("stole", "stolen"),
    "take": ("took", "taken"),
    "teach": ("taught", "taught"),
    "throw": ("threw", "thrown"),
    "write": ("wrote", "written"),
}
# Doubling depends on stress, which the spelling does not show.
_DOUBLING = ("chop", "cut", "drag", "drop", "grab", "hug", "hum", "stop", "trim", "wrap")
_ARTICLE_BY_SOUND = {"honest": "an", "university": "a"}


def _ends_in_consonant_y(word: str) -> bool:
    return word.endswith("y") and word[-2] not in _VOWELS


def _add_s(word: str) -> str:
    if _ends_in_consonant_y(word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")


def plural(noun: str) -> str:
    """Return the plural of a noun."""
    return _PLURALS.get(noun) or _add_s(noun)


@cache
def inflect(verb: str, tag: VerbTag) -> str:
    """Return the form of a main verb that a Penn tag names."""
    if tag in ("VB", "VBP"):
        return verb
    if tag == "VBZ":
        return _add_s(verb)
    stem = verb + verb[-1] if verb in _DOUBLING else verb.removesuffix("e")
    if tag == "VBG":
        return stem + "ing"
    if verb in _PAST_AND_PARTICIPLE:
        past, participle = _PAST_AND_PARTICIPLE[verb]
        return past if tag == "VBD" else participle
    return verb[:-1] + "ied" if _ends_in_consonant_y(verb) else stem + "ed"


def indefinite_article(next_word: str) -> str:
    """Return "a" or "an", by the first sound of the word that follows."""
    return _ARTICLE_BY_SOUND.get(next_word, "an" if next_word[0] in _VOWELS else "a")
