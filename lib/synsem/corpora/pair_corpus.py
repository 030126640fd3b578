"""A corpus of paraphrase pairs, with the sets on which models that learn from it are scored."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, ClassVar, NamedTuple, Protocol

from synsem.corpora.corpus import Sentence, digest
from synsem.corpora.holdout import fingerprint
from synsem.text.tokens import tokenise

NO_QUORA = "-no-quora"  # ends the name of a mix that lacks its one optional source


class Paraphrase(NamedTuple):
    """Two ways to say one thing. Each is its tokens, joined by spaces."""

    id: str
    texts: tuple[str, str]
    source: str

    @property
    def sides(self) -> list[list[str]]:
        """The tokens of each sentence."""
        return [text.split() for text in self.texts]


class Rated(NamedTuple):
    """Two sentences, and how alike their meanings are."""

    first: str
    second: str
    similarity: float


class Neighbourhood(NamedTuple):
    """Parsed sentences: each query is to borrow the tree of one in the pool."""

    queries: Sequence[Sentence]
    pool: Sequence[Sentence]
    paraphrases: Mapping[str, set[str]]  # by a query's text, the texts that it was paired with


class Benchmarks(NamedTuple):
    """By split: the rated pairs of each subset, and the neighbour queries."""

    similarity: Callable[[str], Mapping[str, Sequence[Rated]]]
    neighbours: Callable[[str], Neighbourhood]


@dataclass(frozen=True)
class PairCorpus:
    """Named pairs. `dev` pairs are for watching the losses; `dropped` counts what training left out."""

    name: str
    terms: str
    train: Sequence[Paraphrase] = field(repr=False)
    dev: Sequence[Paraphrase] = field(repr=False)
    benchmarks: Benchmarks = field(repr=False)
    dropped: Mapping[str, int] = field(default_factory=dict)
    synthetic: bool = False
    unit: ClassVar[str] = "pairs"

    @cached_property
    def digest(self) -> str:
        """A hash of every word and source, in order."""
        return digest("\t".join([pair.source, *pair.texts]) for pair in [*self.train, *self.dev])


class AnyCorpus(Protocol):
    """What training needs of a corpus of any kind."""

    unit: ClassVar[str]

    @property
    def name(self) -> str:
        """Its name in parameters and records."""

    @property
    def terms(self) -> str:
        """Its sources and their licences."""

    @property
    def train(self) -> Sequence[Any]:
        """Its training examples."""

    @property
    def digest(self) -> str:
        """A hash of its content."""


def source_names(corpus: AnyCorpus) -> set[str]:
    """The sources that parameters may name: those that it has, and an optional one that it lacks."""
    return {example.source for example in corpus.train} | ({"quora"} if NO_QUORA in corpus.name else set())


def paraphrases(source: str, pairs: Iterable[tuple[str, str]]) -> list[Paraphrase]:
    """Raw pairs, tokenised and numbered."""
    spaced = cache(lambda text: " ".join(tokenise(text)))
    return [Paraphrase(f"{source}:{i}", (spaced(a), spaced(b)), source) for i, (a, b) in enumerate(pairs)]


def sift_pairs(
    pairs: Iterable[tuple[str, str]], leaks: Mapping[str, str], seen: set[frozenset[str]]
) -> tuple[list[tuple[str, str]], Counter[str]]:
    """The pairs fit to train on, and how many fell to each reason. Case and punctuation are ignored.

    `leaks` gives the reason for each banned fingerprint. `seen` holds the pairs so far, and grows.
    """
    kept, key_of = [], cache(fingerprint)
    dropped: Counter[str] = Counter()
    for first, second in pairs:
        a, b = key_of(first), key_of(second)
        reason = "empty" if not (a and b) else leaks.get(a) or leaks.get(b)
        if reason := reason or ("equal sides" if a == b else "repeat" if frozenset((a, b)) in seen else None):
            dropped[reason] += 1
        else:
            seen.add(frozenset((a, b)))
            kept.append((first, second))
    return kept, dropped
