"""Labelled-bracket F1 and tagging accuracy, with counts pooled over sentences."""

from collections import Counter
from collections.abc import Sequence

from nltk import Tree

from synsem.trees.brackets import phrases


def bracket_f1(predicted: Sequence[Tree], gold: Sequence[Tree]) -> float:
    """F1 × 100 over multisets of (label, start, end). Punctuation counts; ROOT and tags do not."""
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
