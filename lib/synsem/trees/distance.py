"""Tree edit distance (Zhang and Shasha 1989) at unit cost, on trees with words removed and tags kept."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence, Sized
from typing import Any

import numpy as np
import zss
from numba import njit
from numpy.typing import NDArray

from synsem.errors import InputError
from synsem.limits import MAX_DISTANCE_STEPS, MAX_NODE_PAIRS, MAX_NODES
from synsem.trees.brackets import read_tree
from synsem.trees.nltk_tree import Tree
from synsem.trees.templates import BARE_LABELS, branches, holds_labels

Ints = NDArray[np.int32]
CHEAP = 10_000  # pairs of nodes: no shape makes two such trees slow to compare
NEAR_AMONG, FAR_AMONG = 4096, 24  # a tree's partner is the nearest of this many from the same source
_LABEL = re.compile(r"\(([^ ()]+)")


def tree_distance(a: Tree | str, b: Tree | str) -> int:
    """The fewest node insertions, deletions and relabellings that turn one tree into the other.

    Either may be a template, such as "(S NP VP .)".
    """
    return int(tree_distances([a], [b])[0])


def tree_distances(first: Sequence[Tree | str], second: Sequence[Tree | str]) -> Ints:
    """`tree_distance`, pair by pair, in one compiled call."""
    if not all(isinstance(trees, Sized) and not isinstance(trees, str) for trees in (first, second)):
        raise InputError("tree_distances takes two lists of trees; for one pair, use tree_distance")
    if len(first) != len(second):
        raise InputError(f"tree distances need lists of one length, not {len(first)} and {len(second)}")
    labels, leftmost, starts = flatten_trees([*first, *second])
    _check_cost(leftmost, starts)
    return paired_distances(labels, leftmost, starts)


def distances_among(trees: Sequence[Tree]) -> Callable[[NDArray[Any], NDArray[Any]], Ints]:
    """`tree_distances` as a function of indices into these trees, each of which is read only once."""
    labels, leftmost, starts = flatten_trees(trees)

    def distances(first: NDArray[Any], second: NDArray[Any]) -> Ints:
        chosen = np.stack([first, second]).ravel()
        bounds = np.concatenate([[0], np.diff(starts)[chosen].cumsum()]).astype(np.int32)
        shift = np.repeat(bounds[:-1] - starts[chosen], np.diff(bounds))  # of each node, to its new place
        nodes = np.arange(bounds[-1]) - shift
        _check_cost(shifted := leftmost[nodes] + shift, bounds)
        return paired_distances(labels[nodes], shifted, bounds)

    return distances


def reference_distance(a: Tree, b: Tree) -> int:
    """The same distance from the zss package: slow, and the oracle for ours."""
    return int(
        zss.simple_distance(
            a,
            b,
            get_children=branches,
            get_label=Tree.label,
            label_dist=lambda x, y: int(x != y),  # the default turns into string distance if it can
        )
    )


def flatten_trees(trees: Sequence[Tree | str]) -> tuple[Ints, Ints, Ints]:
    """Label codes and leftmost leaves of all nodes in post-order, and where each tree starts.

    Trees are mirrored. That changes no distance, and English branches to the right, which is the
    algorithm's worst case.
    """
    labels: list[str] = []
    leftmost: list[int] = []
    starts = [0]

    def visit(node: Tree) -> None:
        first = len(labels)
        if first > last:
            raise InputError(f"tree {len(starts)} has over {MAX_NODES:,} nodes")
        for child in reversed(node):
            if isinstance(child, Tree):
                visit(child)
            elif str(child) in BARE_LABELS and holds_labels(node):  # `branches`, without a list for each node
                visit(Tree(child, []))
        labels.append(node.label())
        leftmost.append(first)

    try:
        for tree in trees:
            last = starts[-1] + MAX_NODES
            visit(read_tree(tree))
            starts.append(len(labels))
    except RecursionError:
        raise InputError(f"tree {len(starts)} is nested too deeply to compare") from None
    try:
        codes = {label: code for code, label in enumerate(set(labels))}
    except TypeError as error:
        raise InputError(f"a tree's labels must be strings ({error})") from None
    coded = np.fromiter(map(codes.__getitem__, labels), np.int32, len(labels))
    return coded, np.array(leftmost, np.int32), np.array(starts, np.int32)


def _check_cost(leftmost: Ints, starts: Ints) -> None:
    """Refuse a pair before any work is done: compiled code cannot be interrupted."""

    def rows(tree: int) -> int:
        """Its side of all the tables that `zhang_shasha` fills."""
        left = leftmost[starts[tree] : starts[tree + 1]] - starts[tree]
        roots = keyroots(left)
        return int((roots - left[roots] + 1).sum(dtype=np.int64))

    first, second = np.diff(starts).astype(np.int64).reshape(2, -1)
    for i in np.flatnonzero(first * second > CHEAP).tolist():
        if first[i] * second[i] > MAX_NODE_PAIRS or rows(i) * rows(len(first) + i) > MAX_DISTANCE_STEPS:
            raise InputError(
                f"pair {i + 1}: trees of {first[i]:,} and {second[i]:,} nodes are too large to compare; the "
                f"limits are {MAX_NODE_PAIRS:,} pairs of nodes and {MAX_DISTANCE_STEPS:,} steps"
            )


@njit(cache=True)
def paired_distances(labels: Ints, leftmost: Ints, starts: Ints) -> Any:
    """From `flatten_trees`: each tree of the first half against its partner in the second."""
    pairs = len(starts) // 2
    distances = np.empty(pairs, np.int32)
    for i in range(pairs):
        a, a_end, b, b_end = starts[i], starts[i + 1], starts[pairs + i], starts[pairs + i + 1]
        distances[i] = zhang_shasha(
            labels[a:a_end], leftmost[a:a_end] - a, labels[b:b_end], leftmost[b:b_end] - b
        )
    return distances


@njit(cache=True)
def keyroots(leftmost: Ints) -> Ints:
    """The nodes that share their leftmost leaf with no ancestor, in post-order."""
    highest = np.full(len(leftmost), -1, np.int32)
    for node, leaf in enumerate(leftmost):
        highest[leaf] = node
    return np.sort(highest[highest >= 0])


@njit(cache=True)
def zhang_shasha(label_a: Ints, left_a: Ints, label_b: Ints, left_b: Ints) -> int:
    """The distance between two trees, each given as labels and leftmost leaves in post-order."""
    tree = np.empty((len(label_a), len(label_b)), np.int32)  # between the subtrees at x and y
    forest = np.empty((len(label_a) + 1, len(label_b) + 1), np.int32)  # between nodes i..x-1 and j..y-1
    roots_b = keyroots(left_b)
    for root_a in keyroots(left_a):
        for root_b in roots_b:
            i, j = left_a[root_a], left_b[root_b]
            for y in range(j, root_b + 2):
                forest[i, y] = y - j
            for x in range(i, root_a + 1):
                forest[x + 1, j] = x + 1 - i
                for y in range(j, root_b + 1):
                    cost = min(forest[x, y + 1], forest[x + 1, y]) + 1  # delete x, or insert y
                    if left_a[x] == i and left_b[y] == j:  # both forests are whole trees
                        cost = tree[x, y] = min(cost, forest[x, y] + (label_a[x] != label_b[y]))
                    else:
                        cost = min(cost, forest[left_a[x], left_b[y]] + tree[x, y])
                    forest[x + 1, y + 1] = cost
    return tree[-1, -1]


def nearest_trees(
    trees: Sequence[str], sources: Sequence[str]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each tree, a near and a far one: by the labels, and pairs of labels in a row, that they share."""
    from sklearn.feature_extraction.text import HashingVectorizer  # slow to import, and only training asks

    counter = HashingVectorizer(
        tokenizer=_LABEL.findall,
        token_pattern=None,
        lowercase=False,
        ngram_range=(1, 2),
        n_features=192,
        norm=None,
        dtype=np.float32,
    )
    groups = defaultdict(list)
    for i, source in enumerate(sources):
        groups[source].append(i)
    near, far = np.empty((2, len(trees)), np.int64)
    rng = np.random.default_rng(0)
    for group in groups.values():
        for block in np.array_split(rng.permutation(group), -(-len(group) // NEAR_AMONG)):
            counts = counter.transform([trees[i] for i in block]).toarray()
            closeness = counts @ counts.T - (counts**2).sum(1) / 2
            np.fill_diagonal(closeness, -np.inf)
            near[block] = block[closeness.argmax(1)]
            few = rng.integers(len(block), size=(len(block), FAR_AMONG))
            far[block] = block[few[np.arange(len(block)), np.take_along_axis(closeness, few, 1).argmax(1)]]
    return near, far
