"""Sentences of the corpus: drawing them, pairing them, and the right answer to a transfer."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from numbers import Integral
from typing import get_args

from nltk import Tree

from synsem.corpora.synthetic.constructions import CONSTRUCTIONS
from synsem.corpora.synthetic.meanings import Meaning, Split, draw_meanings
from synsem.errors import InputError
from synsem.text.tokens import detokenise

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
