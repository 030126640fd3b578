"""The built-in corpus: synthetic sentences from our own grammar, with gold trees.

A meaning and a construction fix exactly one sentence and its tree, so every transfer has one right answer.
Scores on this corpus show whether a model can keep the two apart, not how it does on real English.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from itertools import combinations, islice
from numbers import Integral
from typing import Literal, get_args

from synsem.data import (
    Benchmarks,
    Corpus,
    Neighbourhood,
    PairCorpus,
    Paraphrase,
    Rated,
    Sentence,
    paraphrases,
)
from synsem.errors import InputError
from synsem.lab.corpora.benchmarks import BENCHMARK
from synsem.lab.corpora.grammar import CONSTRUCTIONS, EXAMPLE_MEANING, Meaning, Split, draw_meanings
from synsem.text.tokens import detokenise
from synsem.trees.brackets import write_tree
from synsem.trees.nltk_tree import Tree

# Far fewer meanings than the smallest split holds, so drawing without repeats always ends.
MAX_SIZE = 1_000_000


@dataclass(frozen=True)
class Example:
    """One meaning in one construction, which together fix the sentence."""

    meaning: Meaning
    construction: str

    def __post_init__(self) -> None:
        if self.construction not in CONSTRUCTIONS:
            known = ", ".join(CONSTRUCTIONS)
            raise InputError(f"There is no construction {self.construction!r}; choose from: {known}.")

    @property
    def tree(self) -> Tree:
        """The gold tree, built afresh each time, so the caller may change it."""
        return CONSTRUCTIONS[self.construction](self.meaning)

    @property
    def tokens(self) -> list[str]:
        """The leaves of the tree: cased Penn tokens."""
        return self.tree.leaves()

    @property
    def text(self) -> str:
        """The sentence as one would write it."""
        return detokenise(self.tokens)


def _draw_examples(split: Split, rng: random.Random) -> Iterator[Example]:
    """Deal constructions in twos from a shuffled deck, which keeps their counts level in every prefix."""
    deck: list[str] = []
    for meaning in draw_meanings(split, rng):
        if len(deck) < 2:
            # Unlike shuffle(), this gives the same order in every version of Python.
            deck = sorted(CONSTRUCTIONS, key=lambda _: rng.random())
        yield Example(meaning, deck.pop())
        yield Example(meaning, deck.pop())


def generate(split: Split, size: int, *, seed: int = 0) -> list[Example]:
    """Return `size` distinct sentences, in which items 2i and 2i + 1 say one meaning in two constructions.

    A smaller size gives a prefix of a larger one, so an odd size leaves its last meaning with one sentence.
    Whatever the sizes and seeds, no two splits share an (agent, verb, patient) triple of lemmas.
    """
    if split not in get_args(Split):
        raise InputError(f"The built-in corpus has no split {split!r}; choose train, dev or test.")
    if isinstance(size, bool) or not isinstance(size, Integral) or not 0 <= size <= MAX_SIZE:
        raise InputError(
            f"The built-in corpus gives a whole number of sentences from 0 to {MAX_SIZE:,}, not {size!r}."
        )
    return list(islice(_draw_examples(split, random.Random(f"{split} {seed}")), size))


def transfer_answer(content: Example, exemplar: Example) -> Example:
    """Return the one right answer to a transfer: the content's meaning in the exemplar's construction."""
    return Example(content.meaning, exemplar.construction)


def paraphrase_pairs(examples: Sequence[Example]) -> list[tuple[Example, Example]]:
    """Return each pair of different examples that share a meaning, once, in order of first appearance."""
    by_meaning: dict[Meaning, list[Example]] = {}
    for example in dict.fromkeys(examples):
        by_meaning.setdefault(example.meaning, []).append(example)
    return [pair for group in by_meaning.values() for pair in combinations(group, 2)]


NAME = "synthetic"
TERMS = (
    "Synthetic sentences from synsem's own grammar (MIT licence). Scores on them say nothing about real text."
)
SIZES: dict[Literal["train", "dev", "test"], int] = {"train": 30_000, "dev": 2_000, "test": 2_000}


def synthetic() -> Corpus:
    """Dev and test hold only meanings that train lacks. A sentence's source is its construction."""
    train, dev, test = map(sentences, SIZES)
    return Corpus(NAME, TERMS, train, dev, test, synthetic=True)


def sentences(split: str) -> list[Sentence]:
    """One split, with its gold trees."""
    return [_sentence(*item) for item in examples(split).items()]


@cache
def examples(split: Literal["train", "dev", "test"]) -> dict[str, Example]:
    """The meaning and construction behind each sentence, by the sentence's id."""
    return {f"{split}:{i}": example for i, example in enumerate(generate(split, SIZES[split]))}


def right_answers(content: Sequence[Sentence], syntax: Sequence[Sentence]) -> list[str]:
    """The one correct transfer for each pair of this corpus's dev or test sentences."""
    known = examples("dev") | examples("test")
    return [transfer_answer(known[a.id], known[b.id]).text for a, b in zip(content, syntax, strict=True)]


def sentences_of_one_meaning() -> list[Sentence]:
    """The book's running example, in every construction."""
    return [_sentence(name, Example(EXAMPLE_MEANING, name)) for name in CONSTRUCTIONS]


def _sentence(name: str, example: Example) -> Sentence:
    tree = example.tree
    return Sentence(name, detokenise(tree.leaves()), write_tree(tree), example.construction)


# The built-in corpus as paraphrase pairs, with a similarity set and neighbour queries of its own.


ROLES = [role.name for role in fields(Meaning)]
RATED_PAIRS = QUERIES = 500


def synthetic_pairs() -> PairCorpus:
    """Each meaning in two constructions."""
    benchmarks = Benchmarks(_similarity, _neighbours)
    return PairCorpus(NAME, TERMS, _pairs("train"), _pairs("dev"), benchmarks, synthetic=True)


def _pairs(split: str) -> list[Paraphrase]:
    pairs = paraphrase_pairs(list(examples(split).values()))
    return paraphrases(NAME, ((first.text, second.text) for first, second in pairs))


@cache
def _similarity(split: str) -> dict[str, list[Rated]]:
    """A pair's score is the number of roles, of agent, verb, patient and place, that its sentences share."""
    drawn, rated = list(examples(split).values()), []
    for i in range(RATED_PAIRS):
        first, other = drawn[4 * i], drawn[4 * i + 2]
        copied = [ROLES[(i // 5 + n) % len(ROLES)] for n in range(i % 5)]
        meaning = replace(other.meaning, **{role: getattr(first.meaning, role) for role in copied})
        shared = sum(getattr(meaning, role) == getattr(first.meaning, role) for role in ROLES)
        rated.append(Rated(first.text, Example(meaning, other.construction).text, shared))
    return {BENCHMARK: rated}


@cache
def _neighbours(split: str) -> Neighbourhood:
    parsed = sentences(split)
    return Neighbourhood(parsed[:QUERIES], parsed[QUERIES:], {})
