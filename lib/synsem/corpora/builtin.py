"""The built-in corpus: synthetic sentences from our own grammar, with gold trees."""

from collections.abc import Sequence
from functools import cache
from typing import Literal

from synsem.corpora.corpus import Corpus, Sentence
from synsem.corpora.synthetic import CONSTRUCTIONS, EXAMPLE_MEANING, Example, generate, transfer_answer
from synsem.text.tokens import detokenise
from synsem.trees.brackets import write_tree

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
