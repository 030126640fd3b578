"""What models learn from: parsed sentences, paraphrase pairs and rewrites, and the corpora that hold them."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar

from synsem.parsing.parse import parse
from synsem.text.tokens import tokenise
from synsem.trees.brackets import with_backslashes, words_of, write_tree


class Identified(Protocol):
    """A sentence or a pair."""

    @property
    def id(self) -> str:
        """Its name within its corpus."""


Example = TypeVar("Example", bound=Identified)


class Sentence(NamedTuple):
    """One sentence as its corpus has it. `tree` is bracketed, and empty until the sentence is parsed."""

    id: str
    text: str
    tree: str
    source: str

    @property
    def tokens(self) -> list[str]:
        """The tree's leaves, so that a model and its tree targets always count the same tokens."""
        return words_of(self.tree) if self.tree else tokenise(self.text)

    @property
    def sides(self) -> list[list[str]]:
        """Its tokens as a list of one, so that training can treat sentences and pairs alike."""
        return [self.tokens]


@dataclass(frozen=True)
class _Named(Generic[Example]):
    """What the three kinds of named corpus share. `terms` are its sources and their licences."""

    name: str
    terms: str
    train: Sequence[Example] = field(repr=False)
    dev: Sequence[Example] = field(repr=False)
    unit: ClassVar[str]  # what its examples are called

    @cached_property
    def digest(self) -> str:
        """A hash of every word, tree and source, in order. It is part of a run's name."""
        return digest(self._lines())

    def _lines(self) -> Iterable[str]:
        raise NotImplementedError


@dataclass(frozen=True)
class Corpus(_Named[Sentence]):
    """Named, split and parsed. `dropped` counts the training candidates left out, by reason."""

    test: Sequence[Sentence] = field(repr=False)
    dropped: Mapping[str, int] = field(default_factory=dict)
    synthetic: bool = False
    unit = "sentences"

    @property
    def splits(self) -> dict[str, Sequence[Sentence]]:
        """Train, dev and test by name."""
        return {"train": self.train, "dev": self.dev, "test": self.test}

    def _lines(self) -> Iterable[str]:
        lines = (f"{name} {s.source} {s.tree}" for name, split in self.splits.items() for s in split)
        return map(with_backslashes, lines)


def digest(lines: Iterable[str]) -> str:
    """The SHA-256 of these lines."""
    hasher = hashlib.sha256()
    for line in lines:
        hasher.update(f"{line}\n".encode())
    return hasher.hexdigest()


def stable_shuffle(sentences: Iterable[Example], salt: str) -> list[Example]:
    """A seeded order that no library's version can change."""
    return sorted(sentences, key=lambda sentence: digest([salt, sentence.id]))


def distinct(sentences: Iterable[Sentence]) -> list[Sentence]:
    """The first of each set of sentences with the very same text."""
    first: dict[str, Sentence] = {}
    for sentence in sentences:
        first.setdefault(sentence.text, sentence)
    return list(first.values())


def sift(
    candidates: Iterable[Sentence], leak: Callable[[str], str | None]
) -> tuple[list[Sentence], dict[str, int]]:
    """Training sentences without leaks or repeats (letter case aside), and how many fell to each."""
    kept: dict[str, Sentence] = {}
    dropped: Counter[str] = Counter()
    for sentence in candidates:
        key = " ".join(sentence.tokens).lower()
        if reason := "empty" if not key else "repeat" if key in kept else leak(sentence.text):
            dropped[reason] += 1
        else:
            kept[key] = sentence
    return list(kept.values()), dict(dropped)


def with_trees(sentences: Sequence[Sentence], chunk: int = 20_000) -> list[Sentence]:
    """Give the shipped parser's tree to each sentence that brought none."""
    parsed = list(sentences)
    bare = [i for i, sentence in enumerate(parsed) if not sentence.tree]
    for start in range(0, len(bare), chunk):
        positions = bare[start : start + chunk]
        for i, tree in zip(positions, parse([parsed[i].text for i in positions]), strict=True):
            parsed[i] = parsed[i]._replace(tree=write_tree(tree))
    return parsed


_IGNORED = re.compile(r"-[lr][rsc]b-|[\W_]")


def fingerprint(text: str) -> str:
    """A sentence without case, punctuation or spaces, so that tokenised copies match it too."""
    return _IGNORED.sub("", unicodedata.normalize("NFC", text).casefold())


# A corpus of paraphrase pairs, with the sets on which models that learn from it are scored.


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
class PairCorpus(_Named[Paraphrase]):
    """Named pairs. `dev` pairs are for watching the losses; `dropped` counts what training left out."""

    benchmarks: Benchmarks = field(repr=False)
    dropped: Mapping[str, int] = field(default_factory=dict)
    synthetic: bool = False
    unit = "pairs"

    def _lines(self) -> Iterable[str]:
        return ("\t".join([pair.source, *pair.texts]) for pair in [*self.train, *self.dev])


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


# A corpus of parsed rewrites: sentences alone, real paraphrases, and clauses restated by rule.


RESTATED = "restated"


class Rewrite(NamedTuple):
    """One sentence, or two that say the same, as bracketed trees."""

    id: str
    trees: tuple[str, ...]
    source: str

    @property
    def sides(self) -> list[list[str]]:
        """The tokens of each sentence."""
        return [words_of(tree) for tree in self.trees]


@dataclass(frozen=True)
class RewriteCorpus(_Named[Rewrite]):
    """Named rewrites. What learns from them is scored on `sentences` and on `benchmarks`."""

    sentences: Callable[[], Corpus] = field(repr=False)
    benchmarks: Benchmarks = field(repr=False)
    dropped: Mapping[str, int] = field(default_factory=dict)
    synthetic: bool = False
    unit = "sentences and pairs"

    def _lines(self) -> Iterable[str]:
        return (with_backslashes("\t".join([r.source, *r.trees])) for r in [*self.train, *self.dev])


def alone(sentences: Iterable[Sentence]) -> list[Rewrite]:
    """Parsed sentences as rewrites of one side."""
    return [Rewrite(sentence.id, (sentence.tree,), sentence.source) for sentence in sentences]
