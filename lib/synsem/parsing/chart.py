"""Chart decoding: the tree whose spans have the highest total score."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from nltk import Tree
from numba import njit
from numpy.typing import NDArray

from synsem.trees.brackets import ROOT


@njit(cache=True)
def span_index(start: Any, end: Any, length: int) -> Any:
    """Where a span stands when all are listed by start, then end, as `triu_indices` lists them."""
    return start * (2 * length - start + 1) // 2 + end - start - 1


@njit(cache=True)
def best_splits(gain: NDArray[np.float32], length: int) -> NDArray[np.int64]:
    """CKY: the best split point of every span, given what each span is worth as a phrase."""
    best = np.zeros((length + 1, length + 1), np.float32)
    split = np.zeros((length + 1, length + 1), np.int64)
    for width in range(1, length + 1):
        for start in range(length - width + 1):
            end = start + width
            inside = 0.0
            for middle in range(start + 1, end):
                total = best[start, middle] + best[middle, end]
                if middle == start + 1 or total > inside:
                    inside, split[start, end] = total, middle
            best[start, end] = inside + max(gain[span_index(start, end, length)], 0.0)
    return split


@njit(cache=True)
def best_phrases(
    gain: NDArray[np.float32], label: NDArray[np.int64], length: int
) -> list[tuple[int, int, int]]:
    """The (start, end, label) of the best tree's phrases, parents first. The whole span is always one."""
    split = best_splits(gain, length)
    found = []
    pending = [(0, length)]
    while pending:
        start, end = pending.pop()
        span = span_index(start, end, length)
        if gain[span] > 0 or end - start == length:
            found.append((start, end, label[span]))
        if end - start > 1:
            pending.append((split[start, end], end))
            pending.append((start, split[start, end]))
    return found


def build_tree(
    tagged: list[Tree], found: Sequence[tuple[int, int, int]], chains: Sequence[Sequence[str]]
) -> Tree:
    """Put phrases over tagged words. `chains[label]` is a unary chain of labels, lowest first."""
    slots: list[Tree | None] = list(tagged)  # each finished node sits at its first word
    for start, end, label in reversed(found):
        children = [node for node in slots[start:end] if node is not None]
        for name in chains[label]:
            children = [Tree(name, children)]
        slots[start:end] = children + [None] * (end - start - 1)
    return Tree(ROOT, slots[:1])
