"""The constructions: each turns any meaning into one tree that holds all of its content words.

A construction fixes tense and articles too, so a meaning and a construction leave nothing to choose.
"""

from collections.abc import Callable, Mapping
from types import MappingProxyType

from nltk import Tree

from synsem.corpora.synthetic.meanings import Entity, Meaning
from synsem.corpora.synthetic.phrases import (
    active_phrase,
    by_phrase,
    node,
    noun_phrase,
    passive_phrase,
    past_be,
    place_phrase,
    present_be,
    present_have,
    present_tag,
    pronoun,
    relative_clause,
    sentence,
    verb_phrase,
)

Construction = Callable[[Meaning], Tree]


def _cleft(focus: Tree, clause: Tree) -> Tree:
    return sentence("S", node("NP", node("PRP", "it")), node("VP", node("VBD", "was"), focus, clause))


def _there_is(entity: Entity, modifier: Tree) -> Tree:
    described = node("NP", noun_phrase(entity, "some"), modifier)
    return sentence("S", node("NP", node("EX", "there")), node("VP", present_be(entity), described))


def _this_is(entity: Entity, modifier: Tree) -> Tree:
    subject = node("NP", node("DT", "these" if entity.plural else "this"))
    return sentence("S", subject, node("VP", present_be(entity), node("NP", noun_phrase(entity), modifier)))


def _without_agent(m: Meaning) -> Tree:
    return relative_clause(m.agent, active_phrase(m, "VBD"))


def _without_patient(m: Meaning) -> Tree:
    return relative_clause(m.patient, noun_phrase(m.agent), verb_phrase(m, "VBD", place_phrase(m)))


def _without_place(m: Meaning) -> Tree:
    return node("S", noun_phrase(m.agent), verb_phrase(m, "VBD", noun_phrase(m.patient)))


def _being(m: Meaning) -> Tree:
    return node("VP", node("VBG", "being"), passive_phrase(m, "some"))


def active(m: Meaning) -> Tree:
    """The old dog chased the cats in the garden."""
    return sentence("S", noun_phrase(m.agent), active_phrase(m, "VBD"))


def progressive(m: Meaning) -> Tree:
    """An old dog is chasing some cats in the garden."""
    predicate = node("VP", present_be(m.agent), active_phrase(m, "VBG", "some"))
    return sentence("S", noun_phrase(m.agent, "some"), predicate)


def perfect(m: Meaning) -> Tree:
    """The old dog has chased some cats in the garden."""
    predicate = node("VP", present_have(m.agent), active_phrase(m, "VBN", "some"))
    return sentence("S", noun_phrase(m.agent), predicate)


def passive(m: Meaning) -> Tree:
    """The cats were chased by the old dog in the garden."""
    return sentence("S", noun_phrase(m.patient), node("VP", past_be(m.patient), passive_phrase(m)))


def progressive_passive(m: Meaning) -> Tree:
    """The cats are being chased by an old dog in the garden."""
    return sentence("S", noun_phrase(m.patient), node("VP", present_be(m.patient), _being(m)))


def subject_cleft(m: Meaning) -> Tree:
    """It was the old dog that chased the cats in the garden."""
    return _cleft(noun_phrase(m.agent), _without_agent(m))


def object_cleft(m: Meaning) -> Tree:
    """It was the cats that the old dog chased in the garden."""
    return _cleft(noun_phrase(m.patient), _without_patient(m))


def place_cleft(m: Meaning) -> Tree:
    """It was in the garden that the old dog chased the cats."""
    return _cleft(place_phrase(m), node("SBAR", node("IN", "that"), _without_place(m)))


def pseudo_cleft(m: Meaning) -> Tree:
    """What the old dog did was chase the cats in the garden."""
    clause = node("S", noun_phrase(m.agent), node("VP", node("VBD", "did")))
    subject = node("SBAR", node("WHNP", node("WP", "what")), clause)
    return sentence("S", subject, node("VP", node("VBD", "was"), node("S", active_phrase(m, "VB"))))


def existential(m: Meaning) -> Tree:
    """There is an old dog chasing some cats in the garden."""
    return _there_is(m.agent, active_phrase(m, "VBG", "some"))


def existential_passive(m: Meaning) -> Tree:
    """There are some cats being chased by an old dog in the garden."""
    return _there_is(m.patient, _being(m))


def yes_no_question(m: Meaning) -> Tree:
    """Did the old dog chase the cats in the garden?"""
    return sentence("SQ", node("VBD", "did"), noun_phrase(m.agent), active_phrase(m, "VB"), end="?")


def negative_question(m: Meaning) -> Tree:
    """Isn't the old dog chasing the cats in the garden?"""
    clause = noun_phrase(m.agent), active_phrase(m, "VBG")
    return sentence("SQ", present_be(m.agent), node("RB", "n't"), *clause, end="?")


def passive_question(m: Meaning) -> Tree:
    """Were the cats chased by the old dog in the garden?"""
    return sentence("SQ", past_be(m.patient), noun_phrase(m.patient), passive_phrase(m), end="?")


def tag_question(m: Meaning) -> Tree:
    """The old dog chased the cats in the garden, didn't it?"""
    statement = node("S", noun_phrase(m.agent), active_phrase(m, "VBD"))
    tag = node("SQ", node("VBD", "did"), node("RB", "n't"), pronoun(m.agent))
    return sentence("SQ", statement, node(",", ","), tag, end="?")


def fronted_phrase(m: Meaning) -> Tree:
    """In the garden, an old dog chases some cats."""
    predicate = verb_phrase(m, present_tag(m.agent), noun_phrase(m.patient, "some"))
    return sentence("S", place_phrase(m), node(",", ","), noun_phrase(m.agent, "some"), predicate)


def fronted_passive(m: Meaning) -> Tree:
    """In the garden, the cats were chased by the old dog."""
    predicate = node("VP", past_be(m.patient), verb_phrase(m, "VBN", by_phrase(m)))
    return sentence("S", place_phrase(m), node(",", ","), noun_phrase(m.patient), predicate)


def topicalised_object(m: Meaning) -> Tree:
    """The cats, the old dog chased in the garden."""
    predicate = verb_phrase(m, "VBD", place_phrase(m))
    return sentence("S", noun_phrase(m.patient), node(",", ","), noun_phrase(m.agent), predicate)


def subject_relative(m: Meaning) -> Tree:
    """This is the old dog that chased the cats in the garden."""
    return _this_is(m.agent, _without_agent(m))


def object_relative(m: Meaning) -> Tree:
    """These are the cats that the old dog chased in the garden."""
    return _this_is(m.patient, _without_patient(m))


def place_relative(m: Meaning) -> Tree:
    """This is the garden where the old dog chased the cats."""
    return _this_is(m.place, node("SBAR", node("WHADVP", node("WRB", "where")), _without_place(m)))


def reduced_relative(m: Meaning) -> Tree:
    """Here are the cats chased by the old dog in the garden."""
    subject = node("NP", noun_phrase(m.patient), passive_phrase(m))
    return sentence("SINV", node("ADVP", node("RB", "here")), node("VP", present_be(m.patient)), subject)


def locative_inversion(m: Meaning) -> Tree:
    """In the garden was an old dog chasing some cats."""
    activity = verb_phrase(m, "VBG", noun_phrase(m.patient, "some"))
    subject = node("NP", noun_phrase(m.agent, "some"), activity)
    return sentence("SINV", place_phrase(m), node("VP", past_be(m.agent)), subject)


def caption(m: Meaning) -> Tree:
    """An old dog chasing cats in a garden."""
    activity = verb_phrase(m, "VBG", noun_phrase(m.patient, "bare"), place_phrase(m, "bare"))
    return sentence("NP", noun_phrase(m.agent, "bare"), activity)


CONSTRUCTIONS: Mapping[str, Construction] = MappingProxyType(
    {
        "active": active,
        "progressive": progressive,
        "perfect": perfect,
        "passive": passive,
        "progressive passive": progressive_passive,
        "subject cleft": subject_cleft,
        "object cleft": object_cleft,
        "place cleft": place_cleft,
        "pseudo-cleft": pseudo_cleft,
        "existential": existential,
        "existential passive": existential_passive,
        "yes/no question": yes_no_question,
        "negative question": negative_question,
        "passive question": passive_question,
        "tag question": tag_question,
        "fronted phrase": fronted_phrase,
        "fronted passive": fronted_passive,
        "topicalised object": topicalised_object,
        "subject relative": subject_relative,
        "object relative": object_relative,
        "place relative": place_relative,
        "reduced relative": reduced_relative,
        "locative inversion": locative_inversion,
        "caption": caption,
    }
)
