"""The parser's choice of a tree, against trying every tree; and its encoder, against the library's."""

from itertools import product

import numpy as np
import torch

from synsem.parsing.dependencies import Tree, likeliest_trees, unpadded_states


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


def test_skipping_the_padding_gives_the_encoders_own_states(rewriter):
    parser = rewriter.parser
    trees = [Tree(text.split()) for text in ("Owls hunt .", "The heron stood in the shallows all day .")]
    batch = parser.prepare(trees).batch(np.arange(2), parser.device)
    is_real = batch.owners > 0
    with torch.no_grad():
        expected = parser.encoder(input_ids=batch.pieces, attention_mask=is_real).last_hidden_state
        found = unpadded_states(parser.encoder, batch.pieces, is_real)
    assert not is_real.all()
    torch.testing.assert_close(found[is_real], expected[is_real], atol=1e-4, rtol=1e-4)
