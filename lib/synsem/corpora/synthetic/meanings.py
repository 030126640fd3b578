"""Meanings: what they are, which split each belongs to, and how they are drawn."""

import hashlib
import random
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from math import fsum
from typing import Literal, NamedTuple, TypeVar

from synsem.corpora.synthetic.lexicon import expand, nouns
from synsem.corpora.synthetic.morphology import plural
from synsem.corpora.synthetic.scenes import SCENES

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
