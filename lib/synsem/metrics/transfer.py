"""How far syntax moved, how much content stayed, and how well two parses agree."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from synsem.text.inflection import AUXILIARIES
from synsem.trees.brackets import phrases
from synsem.trees.nltk_tree import Tree

Distances = NDArray[Any]

CONTENT_TAGS = ("NN", "VB", "JJ", "RB", "CD")
NEGATIONS = frozenset({"not", "n't"})


def closure(output_to_exemplar: Distances, content_to_exemplar: Distances) -> float:
    """The share of the tree distance to the exemplar that is gone. Copying the content scores 0."""
    return float(1 - np.mean(output_to_exemplar) / np.mean(content_to_exemplar))


def exemplar_gain(output_to_exemplar: Distances, output_to_other: Distances) -> float:
    """How much nearer an output is to its own exemplar than to other pairs'. Ignoring it scores 0."""
    return float(1 - np.mean(output_to_exemplar) / np.mean(output_to_other))


def length_slopes(output: Distances, exemplar: Distances, content: Distances) -> tuple[float, float]:
    """How many tokens an output gains for each further token of its exemplar, and of its content."""
    design = np.column_stack([exemplar - exemplar.mean(), content - content.mean()])
    slopes = np.linalg.lstsq(design, output - output.mean(), rcond=None)[0]
    return float(slopes[0]), float(slopes[1])


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    from nltk import PorterStemmer  # slow to import, and Loom's transfers do not ask

    return PorterStemmer().stem(word)


def content_stems(tree: Tree) -> Counter[str]:
    """Porter stems of the nouns, full verbs, adjectives, adverbs other than "not", and numbers."""
    tagged = ((word.lower(), tag) for word, tag in tree.pos())
    return Counter(
        _stem(word)
        for word, tag in tagged
        if tag.startswith(CONTENT_TAGS)
        and word not in NEGATIONS
        and not (tag[0] == "V" and word in AUXILIARIES)
    )


def content_overlap(output: Tree, content: Tree) -> tuple[float, float, float]:
    """Precision, recall and F1 of the output's content stems. Two sentences with none agree fully."""
    ours, theirs = content_stems(output), content_stems(content)
    if not ours or not theirs:
        return (float(ours == theirs),) * 3
    shared = (ours & theirs).total()
    return shared / ours.total(), shared / theirs.total(), 2 * shared / (ours.total() + theirs.total())


def bracket_f1(predicted: Sequence[Tree], gold: Sequence[Tree]) -> float:
    """F1 × 100 over pooled multisets of (label, start, end). Punctuation counts; ROOT and tags do not."""
    matched = total = 0
    for guess, truth in zip(predicted, gold, strict=True):
        ours, theirs = Counter(phrases(guess)), Counter(phrases(truth))
        matched += (ours & theirs).total()
        total += ours.total() + theirs.total()
    return 200 * matched / total if total else 100.0


def tag_accuracy(predicted: Sequence[Tree], gold: Sequence[Tree]) -> float:
    """The percentage of tokens with the right part-of-speech tag."""
    right = [
        ours == theirs
        for guess, truth in zip(predicted, gold, strict=True)
        for (_, ours), (_, theirs) in zip(guess.pos(), truth.pos(), strict=True)
    ]
    return 100 * sum(right) / len(right)
