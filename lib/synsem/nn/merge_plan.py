"""All the pairs that a batch's gold merges will ever offer, worked out before any arithmetic.

A merge changes only the pairs beside it, so a sentence has under 3n distinct candidates, where rescoring
every layer computes n²/2. Candidates that later merges build on are grouped by height, and all the rest
wait for one last group.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from numba import njit
from torch import Tensor

from synsem.nn.examples import Indices
from synsem.nn.softmax import rounded_up

ONLY_CHOICE, NO_CHOICE = -2, -1  # in `choices`: they index the two constants that end the list of scores


class MergePlan(NamedTuple):
    """Nodes are numbered: the B × T leaves, then each level's candidates in turn."""

    levels: tuple[Tensor, ...]  # each (N, 2): the left and right child of each candidate
    choices: Tensor  # (B, T - 2, T - 1): each decision's candidates, counted from the first non-leaf
    leftmost: Tensor  # like `choices`: true at the gold merge
    valid: Tensor  # like `choices`: true at every pair of siblings in the gold tree


def plan_merges(merges: Indices, lengths: Indices, device: torch.device) -> MergePlan:
    """The plan for sentences of these lengths, whose `merge_order`s are the rows of `merges`."""
    leaves = len(lengths) * int(lengths.max())
    children, level, choices, leftmost, valid = _walk(merges, lengths)
    order = np.argsort(level, kind="stable")
    # With no decision to make, one empty level still gives the loss a gradient, of zero.
    sizes = np.unique(level, return_counts=True)[1] if len(level) else np.zeros(1, np.int64)
    padded = np.array([rounded_up(int(size)) for size in sizes], np.int64)
    place = np.empty(len(level), np.int64)  # each candidate's row, once levels are sorted and padded
    place[order] = np.arange(len(level)) + np.repeat(np.cumsum(padded - sizes) - (padded - sizes), sizes)
    rows = np.zeros((padded.sum(), 2), np.int64)
    rows[place] = np.concatenate([np.arange(leaves), leaves + place])[children]
    choices = np.append(place, [ONLY_CHOICE, NO_CHOICE])[choices]
    pairs, *decisions = (torch.from_numpy(array).to(device) for array in (rows, choices, leftmost, valid))
    return MergePlan(pairs.split(padded.tolist()), *decisions)


@njit(cache=True)
def _walk(merges: Indices, lengths: Indices) -> Any:
    """Play the merges through, numbering each candidate when it first appears."""
    size, width = len(lengths), lengths.max()
    leaves = size * width
    children = np.empty((3 * leaves, 2), np.int64)
    level = np.full(3 * leaves, width, np.int64)  # the last level, unless something is built on it
    height = np.zeros(4 * leaves, np.int64)  # by node
    is_gold = np.zeros(3 * leaves + 2, np.bool_)
    is_gold[ONLY_CHOICE] = True
    choices = np.full((size, max(width - 2, 1), max(width - 1, 1)), NO_CHOICE, np.int64)
    leftmost = np.zeros(choices.shape, np.bool_)
    count = 0
    for b in range(size):
        decisions = max(lengths[b] - 2, 0)
        choices[b, decisions:, 0], leftmost[b, decisions:, 0] = ONLY_CHOICE, True
        nodes = list(range(b * width, b * width + lengths[b]))
        pairs = [-1] * (lengths[b] - 1)  # the candidate over nodes i and i + 1, or -1 if it is new
        for k in range(decisions):
            for i in range(len(pairs)):
                if pairs[i] < 0:
                    children[count, 0], children[count, 1] = nodes[i], nodes[i + 1]
                    pairs[i], count = count, count + 1
                choices[b, k, i] = pairs[i]
            i = merges[b, k]
            chosen = pairs.pop(i)
            leftmost[b, k, i] = is_gold[chosen] = True
            height[leaves + chosen] = 1 + max(height[nodes[i]], height[nodes.pop(i + 1)])
            nodes[i] = leaves + chosen
            if k < decisions - 1:
                level[chosen] = height[leaves + chosen]
            for beside in range(max(i - 1, 0), min(i + 1, len(pairs))):
                pairs[beside] = -1
    valid = is_gold[choices.ravel()].reshape(choices.shape)
    return children[:count], level[:count], choices, leftmost, valid
