"""A word as a lemma and a form, and back: "chased" is "chase" in the past. All in lower case."""

import re
from collections.abc import Callable
from enum import IntEnum

# The words that the spelling rules of `inflect` get wrong.
# Each verb is its base, its past and, where it differs from the past, its participle.
_VERBS = """
arise arose arisen, awake awoke awoken, bear bore borne, beat beat beaten, become became become,
begin began begun, bend bent, bet bet, bind bound, bite bit bitten, bleed bled, blow blew blown,
break broke broken, breed bred, bring brought, broadcast broadcast, build built, burst burst, buy bought,
cast cast, catch caught, choose chose chosen, cling clung, come came come, cost cost, creep crept, cut cut,
deal dealt, dig dug, draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen,
feed fed, feel felt, fight fought, find found, flee fled, fling flung, fly flew flown,
forbid forbade forbidden, forget forgot forgotten, forgive forgave forgiven, freeze froze frozen, get got,
give gave given, go went gone, grind ground, grow grew grown, hang hung, hear heard, hide hid hidden, hit hit,
hold held, hurt hurt, keep kept, kneel knelt, know knew known, lay laid, lead led, leave left, lend lent,
let let, light lit, lose lost, make made, mean meant, meet met, mislead misled, mistake mistook mistaken,
misunderstand misunderstood, outrun outran outrun, overcome overcame overcome, overhear overheard,
oversee oversaw overseen, overtake overtook overtaken, overthrow overthrew overthrown, pay paid, put put,
quit quit, read read, rebuild rebuilt, rewrite rewrote rewritten, ride rode ridden, ring rang rung,
rise rose risen, run ran run, say said, see saw seen, seek sought, sell sold, send sent, set set,
sew sewed sewn, shake shook shaken, shine shone, shoot shot, show showed shown, shrink shrank shrunk,
shut shut, sing sang sung, sink sank sunk, sit sat, slay slew slain, sleep slept, slide slid,
speak spoke spoken, speed sped, spend spent, spin spun, spit spat, split split, spread spread,
spring sprang sprung, stand stood, steal stole stolen, stick stuck, sting stung, strike struck,
swear swore sworn, sweep swept, swim swam swum, swing swung, take took taken, teach taught, tear tore torn,
tell told, think thought, throw threw thrown, understand understood, undertake undertook undertaken,
upset upset, wake woke woken, wear wore worn, weave wove woven, weep wept, win won,
withdraw withdrew withdrawn, write wrote written
"""
_NOUNS = """
analysis analyses, calf calves, child children, crisis crises, criterion criteria, deer deer, echo echoes,
foot feet, go goes, goose geese, half halves, hero heroes, knife knives, leaf leaves, life lives, loaf loaves,
man men, mouse mice, ox oxen, phenomenon phenomena, potato potatoes, scarf scarves, sheep sheep,
shelf shelves, thief thieves, tomato tomatoes, tooth teeth, wife wives, wolf wolves, woman women
"""
_STRESSED_LAST = """
admit begin commit compel control equip expel forbid forget kidnap occur omit outrun outwit patrol permit
prefer program propel rebel refer regret submit transfer transmit unwrap upset
"""

PASTS = {row[0]: row[1] for row in map(str.split, _VERBS.split(","))}
PARTICIPLES = {row[0]: row[-1] for row in map(str.split, _VERBS.split(","))}
S_FORMS = {row[0]: row[1] for row in map(str.split, _NOUNS.split(","))}
OTHER_FORMS = {"i": "me", "he": "him", "she": "her", "we": "us", "they": "them", "not": "n't"}
DOUBLING = frozenset(_STRESSED_LAST.split())
# Spellings that follow from the next word, and so are no choice of the writer's.
VARIANTS = {"an": "a", "ca": "can", "wo": "will", "sha": "shall"}
_AUXILIARIES = "be am is are was were been being 's 're 'm have has had having 've 'd do does did doing done"
AUXILIARIES = frozenset(_AUXILIARIES.split())


class Form(IntEnum):
    """How a lemma is spelled. Stored models number the forms in this order."""

    PLAIN = 0
    S = 1  # a plural, or a verb's third person
    PAST = 2
    PARTICIPLE = 3
    ING = 4
    OTHER = 5  # a pronoun's object case, or "n't"


Count = Callable[[str], int]  # how often a lemma was seen

FORM_OF_TAG = {"NNS": Form.S, "VBZ": Form.S, "VBD": Form.PAST, "VBN": Form.PARTICIPLE, "VBG": Form.ING}
RARER = 20  # with no tag to go by, a word is inflected if it is this much rarer as a lemma than its base

_TABLES = {Form.S: S_FORMS, Form.PAST: PASTS, Form.PARTICIPLE: PARTICIPLES, Form.OTHER: OTHER_FORMS}
_BASES = {form: {word: base for base, word in table.items()} for form, table in _TABLES.items()}
_SHORT_SYLLABLE = re.compile(r"(?:[^aeiou]|qu)*[aeiou][^aeiouwxy]")
_CONSONANT_Y = re.compile(r".*[^aeiou]y")
_ED = re.compile(r".*[aeiouy].*(?<!e)(?<!mb)(?<!shr)ed")  # but not "need", "embed" or "shred"
_HAS_ENDING = {
    Form.S: re.compile(r"(?!lens$)..+[^aisu]s"),  # but not "gas", "axis", "pass" or "bus"
    Form.PAST: _ED,
    Form.PARTICIPLE: _ED,
    Form.ING: re.compile(r".*[aeiouy].*ing"),
}


def inflect(lemma: str, form: Form) -> str:
    """The lemma's spelling in this form; American, where spellings differ."""
    if lemma in _TABLES.get(form, ()):
        return _TABLES[form][lemma]
    if form in (Form.PLAIN, Form.OTHER) or not lemma[-1].isalpha() or lemma in AUXILIARIES:
        return lemma
    if form != Form.ING and _CONSONANT_Y.fullmatch(lemma):
        return lemma[:-1] + ("ies" if form == Form.S else "ied")
    if form == Form.S:
        return lemma + ("es" if lemma.endswith(("s", "x", "z", "ch", "sh")) else "s")
    if lemma in DOUBLING or _SHORT_SYLLABLE.fullmatch(lemma):
        lemma += lemma[-1]
    if form != Form.ING:
        return lemma.removesuffix("e") + "ed"
    if lemma.endswith("ie"):
        return lemma[:-2] + "ying"
    return (lemma if lemma.endswith(("ee", "oe", "ye")) else lemma.removesuffix("e")) + "ing"


def analyse(word: str, tag: str, count: Count) -> tuple[str, Form]:
    """The lemma and form of a tagged word. Of several possible lemmas, the commonest is taken."""
    if word in _BASES[Form.OTHER] and tag in ("PRP", "RB"):
        return _BASES[Form.OTHER][word], Form.OTHER
    if tag in FORM_OF_TAG and (bases := _bases(word, FORM_OF_TAG[tag], count)):
        return max(bases, key=count), FORM_OF_TAG[tag]
    return VARIANTS.get(word, word), Form.PLAIN


def lemma_of(word: str, count: Count, rarer: int = RARER) -> str:
    """The likeliest lemma of a word that has no tag."""
    best = max((base for form in Form for base in _bases(word, form, count)), key=count, default=word)
    return best if count(best) > rarer * count(word) else VARIANTS.get(word, word)


def reinflect(lemma: str, form: Form, count: Count, *, is_noun: bool = False) -> str:
    """`inflect`, for a lemma on which a wrong tag may have left an ending: "renews" never takes another."""
    if form in (Form.PLAIN, Form.OTHER):
        return inflect(lemma, form)
    base = lemma_of(lemma, count, 1)
    if base != lemma and (not is_noun or inflect(base, form) == lemma):  # a building is no build
        return inflect(base, form)
    return lemma if _HAS_ENDING[form].fullmatch(lemma) else inflect(lemma, form)


def _bases(word: str, form: Form, count: Count) -> list[str]:
    """The lemmas that this word could be a form of, the likeliest for an unknown word first."""
    if word in AUXILIARIES:
        return []
    bases = [_BASES[form][word]] if word in _BASES.get(form, ()) else []
    ending = {Form.S: "s", Form.PAST: "ed", Form.PARTICIPLE: "ed", Form.ING: "ing"}.get(form)
    if not ending or not word.endswith(ending) or len(word) < len(ending) + 2 or word.endswith("ss"):
        return bases
    stem = word.removesuffix(ending)
    if form == Form.S:
        guesses = [stem[:-2] + "y", stem, stem[:-1]]
    else:
        silent_e = re.search(r"([^aeiou][aiou][^aeiouwxy]|[cgsuvz]|[^aeiourl]l)$", stem)
        guesses = [stem[:-1] + "y", *[stem + "e"] * bool(silent_e), stem, stem + "e", stem[:-1]]
        guesses.append(stem[:-1] + "ie")
        if stem[-1] == stem[-2] and count(stem[:-1]) > count(stem) and len(stem) > 4:
            bases.append(stem[:-1])  # such as British "travelled"
    return bases + [
        base for base in guesses if (len(base) > 2 or base == "go") and inflect(base, form) == word
    ]
