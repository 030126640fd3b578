"""The built-in grammar: meanings, and the constructions that each say any meaning in one tree."""

import hashlib
import random
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from math import fsum
from types import MappingProxyType
from typing import Literal, NamedTuple, TypeVar

from synsem.lab.corpora.lexicon import SCENES, VerbTag, expand, indefinite_article, inflect, nouns, plural
from synsem.trees.nltk_tree import Tree

# Meanings: what they are, which split each belongs to, and how they are drawn.


Split = Literal["train", "dev", "test"]
Item = TypeVar("Item")

_PLURAL_RATE = 0.3
_ADJECTIVE_RATE = 0.35
_PLACE_ADJECTIVE_RATE = 0.2
_ZIPF_OFFSET = 6  # flattens the head, so that the last word of a long list is still met


@dataclass(frozen=True)
class Entity:
    """A noun's lemma, with its number and perhaps an adjective."""

    noun: str
    plural: bool = False
    adjective: str | None = None

    @property
    def head(self) -> str:
        """The noun, inflected for number."""
        return plural(self.noun) if self.plural else self.noun

    def __str__(self) -> str:
        return f"{self.adjective} {self.head}" if self.adjective else self.head


@dataclass(frozen=True)
class Meaning:
    """Who does what to whom, and where. Tense and definiteness belong to the construction."""

    agent: Entity
    verb: str
    patient: Entity
    place: Entity

    def __str__(self) -> str:
        return f"{self.verb}(agent: {self.agent}, patient: {self.patient}, place: {self.place})"


EXAMPLE_MEANING = Meaning(
    agent=Entity("dog", adjective="old"),
    verb="chase",
    patient=Entity("cat", plural=True),
    place=Entity("garden"),
)


def split_of(agent: str, verb: str, patient: str) -> Split:
    """Return the split that owns every meaning with these three lemmas: 80% train, 10% dev, 10% test."""
    digest = hashlib.sha256(f"{agent} {verb} {patient}".encode()).digest()
    bucket = int.from_bytes(digest[:8], "big") % 10
    return "test" if bucket == 0 else "dev" if bucket == 1 else "train"


class _Frame(NamedTuple):
    verb: str
    agents: tuple[str, ...]
    patients: tuple[str, ...]
    places: tuple[str, ...]


@cache
def _frames() -> tuple[_Frame, ...]:
    return tuple(
        _Frame(verb, expand(scene.agents), expand(patients), expand(scene.places))
        for scene in SCENES
        for verbs, patients in scene.actions.items()
        for verb in verbs.split()
    )


@cache
def _frame_weights() -> tuple[float, ...]:
    """Return cumulative weights that favour a frame whose patients occur in few others, lest they be rare."""
    uses = Counter(noun for frame in _frames() for noun in frame.patients)
    return tuple(accumulate(1 + fsum(1 / uses[noun] for noun in frame.patients) for frame in _frames()))


@cache
def _zipf_weights(length: int) -> tuple[float, ...]:
    return tuple(accumulate(1 / (rank + _ZIPF_OFFSET) for rank in range(length)))


def _draw(items: Sequence[Item], rng: random.Random, weights: Sequence[float] | None = None) -> Item:
    """Draw by cumulative weights, Zipfian by default. Python keeps only `random()` stable across versions."""
    weights = weights or _zipf_weights(len(items))
    return items[bisect(weights, rng.random() * weights[-1], hi=len(items) - 1)]


def _entity(noun: str, rng: random.Random, *, plural_rate: float, adjective_rate: float) -> Entity:
    adjective = _draw(nouns()[noun].adjectives, rng) if rng.random() < adjective_rate else None
    return Entity(noun, rng.random() < plural_rate, adjective)


def draw_meanings(split: Split, rng: random.Random) -> Iterator[Meaning]:
    """Yield distinct meanings of a split, for as long as the caller asks."""
    seen: set[Meaning] = set()
    while True:
        frame = _draw(_frames(), rng, _frame_weights())
        agent, patient = _draw(frame.agents, rng), _draw(frame.patients, rng)
        if agent == patient or split_of(agent, frame.verb, patient) != split:
            continue
        meaning = Meaning(
            _entity(agent, rng, plural_rate=_PLURAL_RATE, adjective_rate=_ADJECTIVE_RATE),
            frame.verb,
            _entity(patient, rng, plural_rate=_PLURAL_RATE, adjective_rate=_ADJECTIVE_RATE),
            _entity(_draw(frame.places, rng), rng, plural_rate=0, adjective_rate=_PLACE_ADJECTIVE_RATE),
        )
        adjectives = [e.adjective for e in (meaning.agent, meaning.patient, meaning.place) if e.adjective]
        # "The young man helped the young woman" is English, but it reads as a slip.
        if len(set(adjectives)) == len(adjectives) and meaning not in seen:
            seen.add(meaning)
            yield meaning


# The phrases that constructions are made of, as Penn Treebank trees. All agreement is settled here.


# "some" and "bare" are both "a" or "an" in the singular.
Article = Literal["the", "some", "bare"]


def node(label: str, *children: Tree | str) -> Tree:
    """Return a phrase over its children, or a tag over its word."""
    return Tree(label, children)


def noun_phrase(entity: Entity, article: Article = "the") -> Tree:
    """Return "the old dog", "an old dog", "some old dogs" or "old dogs"."""
    words = [node("JJ", entity.adjective)] if entity.adjective else []
    words.append(node("NNS" if entity.plural else "NN", entity.head))
    if article != "the" and not entity.plural:
        return node("NP", node("DT", indefinite_article(entity.adjective or entity.noun)), *words)
    return node("NP", *words) if article == "bare" else node("NP", node("DT", article), *words)


def place_phrase(meaning: Meaning, article: Article = "the") -> Tree:
    """Return "in the garden", with the preposition that the place takes."""
    preposition = nouns()[meaning.place.noun].preposition
    return node("PP", node("IN", preposition), noun_phrase(meaning.place, article))


def verb_phrase(meaning: Meaning, tag: VerbTag, *complements: Tree) -> Tree:
    """Return the main verb, in the form that the tag names, with what follows it."""
    return node("VP", node(tag, inflect(meaning.verb, tag)), *complements)


def active_phrase(meaning: Meaning, tag: VerbTag, article: Article = "the") -> Tree:
    """Return "chased the cats in the garden"; the article is the patient's."""
    return verb_phrase(meaning, tag, noun_phrase(meaning.patient, article), place_phrase(meaning))


def by_phrase(meaning: Meaning, article: Article = "the") -> Tree:
    """Return "by the old dog"."""
    return node("PP", node("IN", "by"), noun_phrase(meaning.agent, article))


def passive_phrase(meaning: Meaning, article: Article = "the") -> Tree:
    """Return "chased by the old dog in the garden"; the article is the agent's."""
    return verb_phrase(meaning, "VBN", by_phrase(meaning, article), place_phrase(meaning))


def present_tag(subject: Entity) -> VerbTag:
    """Return the tag of a present-tense verb that agrees with its subject."""
    return "VBP" if subject.plural else "VBZ"


def present_be(subject: Entity) -> Tree:
    """Return "is" or "are"."""
    return node(present_tag(subject), "are" if subject.plural else "is")


def past_be(subject: Entity) -> Tree:
    """Return "was" or "were"."""
    return node("VBD", "were" if subject.plural else "was")


def present_have(subject: Entity) -> Tree:
    """Return "has" or "have"."""
    return node(present_tag(subject), "have" if subject.plural else "has")


def pronoun(entity: Entity) -> Tree:
    """Return the subject pronoun that refers back to an entity."""
    return node("NP", node("PRP", "they" if entity.plural else nouns()[entity.noun].pronoun))


def relative_clause(antecedent: Entity, *clause: Tree) -> Tree:
    """Return a clause opened by "who" for people and by "that" for the rest."""
    is_person = nouns()[antecedent.noun].kind == "person"
    relativiser = node("WP", "who") if is_person else node("WDT", "that")
    return node("SBAR", node("WHNP", relativiser), node("S", *clause))


def sentence(label: str, *children: Tree, end: str = ".") -> Tree:
    """Return a whole sentence under ROOT, with its capital letter and its final mark."""
    first = children[0]
    while isinstance(first[0], Tree):
        first = first[0]
    first[0] = first[0].capitalize()
    return node("ROOT", node(label, *children, node(".", end)))


# The constructions: each turns any meaning into one tree that holds all of its content words.
#
# A construction fixes tense and articles too, so a meaning and a construction leave nothing to choose.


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
