"""A corpus: three lists of parsed sentences, and an account of what was left out."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, NamedTuple, Protocol, TypeVar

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
class Corpus:
    """Named, split and parsed. `dropped` counts the training candidates left out, by reason."""

    name: str
    terms: str
    train: Sequence[Sentence] = field(repr=False)
    dev: Sequence[Sentence] = field(repr=False)
    test: Sequence[Sentence] = field(repr=False)
    dropped: Mapping[str, int] = field(default_factory=dict)
    synthetic: bool = False
    unit: ClassVar[str] = "sentences"

    @property
    def splits(self) -> dict[str, Sequence[Sentence]]:
        """Train, dev and test by name."""
        return {"train": self.train, "dev": self.dev, "test": self.test}

    @cached_property
    def digest(self) -> str:
        """A hash of every tree, word and source, in order."""
        lines = (f"{name} {s.source} {s.tree}" for name, split in self.splits.items() for s in split)
        return digest(map(with_backslashes, lines))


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
