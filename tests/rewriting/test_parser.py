"""The parser's choice of a tree, against trying every tree."""

from itertools import product

import torch

from synsem.rewriting.parser import likeliest_trees


def is_tree(heads):
    tops = range(len(heads))
    for _ in heads:
        tops = [heads[word] for word in tops]
    return not any(tops) and heads.count(0) == 2  # the root's own place, and one word


def test_the_tree_is_the_likeliest_with_one_root():
    arcs, sizes = 3 * torch.randn(60, 6, 6), torch.arange(60) % 5 + 2
    arcs = arcs.masked_fill(torch.eye(6, dtype=torch.bool) | (torch.arange(6) >= sizes[:, None, None]), -1e4)
    trees = {n: [(0, *h) for h in product(range(n), repeat=n - 1) if is_tree((0, *h))] for n in range(2, 7)}
    for scores, size, found in zip(arcs.tolist(), sizes.tolist(), likeliest_trees(arcs, sizes), strict=True):
        best = max(trees[size], key=lambda heads: sum(scores[i][heads[i]] for i in range(1, size)))
        assert tuple(found[:size].tolist()) == best
