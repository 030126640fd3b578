import numpy as np
import pytest
import torch
from hypothesis import example, given, strategies as st
from torch.testing import assert_close

from synsem.lab.studies.speed.training import layer_by_layer
from synsem.models.composer import Composer, LatentLeaves, merge_accuracy, merge_loss, plan_merges
from synsem.nn.examples import Ragged

SIZE = 4
# Any choice of a pair at each layer spells a binary tree, and every tree can be spelt so.
TREES = st.integers(1, 9).flatmap(lambda n: st.tuples(*(st.integers(0, m - 2) for m in range(n, 1, -1))))
BATCHES = st.lists(TREES, min_size=1, max_size=5)


def planned(trees):
    merges = Ragged(trees)
    gold, lengths = merges.padded(np.arange(len(trees))), merges.lengths + 1
    leaves = torch.randn(len(trees), lengths.max(), SIZE, dtype=torch.float64, requires_grad=True)
    plan = plan_merges(gold, lengths, torch.device("cpu"))
    return Composer(SIZE).double(), leaves, plan, torch.from_numpy(lengths), torch.from_numpy(gold)


def parent(composer, left, right):
    """Choi et al.'s cell on two nodes, each (h, c, span)."""
    i, f_left, f_right, o, g = composer.gates(torch.cat([left[0], right[0]])).chunk(5)
    c = f_left.sigmoid() * left[1] + f_right.sigmoid() * right[1] + i.sigmoid() * g.tanh()
    return o.sigmoid() * c.tanh(), c, left[2] | right[2]


def decisions(composer, leaves, merges):
    """For each layer: its pairs' probabilities, and which pairs are constituents of the finished tree."""
    row = [(leaves[t], torch.zeros(SIZE), {t}) for t in range(len(merges) + 1)]
    layers, constituents = [], []
    for i in merges:
        layers.append([parent(composer, row[j], row[j + 1]) for j in range(len(row) - 1)])
        row[i : i + 2] = [layers[-1][i]]
        constituents.append(row[i][2])
    return [
        (
            torch.stack([composer.query @ h for h, _, _ in layer]).softmax(0),
            [span in constituents for _, _, span in layer],
        )
        for layer in layers[:-1]
    ]


@given(BATCHES)
@example([()])
@example([(0,), ()])
@example([(1, 0)])
@example([(), (0,), (0, 0), (1, 0), (0, 1, 0)])
@example([(0,) * 19, tuple(range(18, -1, -1))])
def test_the_planned_composer_equals_rescoring_every_layer(trees):
    composer, leaves, plan, lengths, gold = planned(trees)
    fast = merge_loss(composer(leaves, plan), plan.leftmost)
    slow = layer_by_layer(composer, leaves, lengths, gold)
    assert_close(fast, slow)
    if lengths.max() > 2:
        inputs, weights = [leaves, *composer.parameters()], torch.rand_like(fast)
        assert_close(torch.autograd.grad(fast, inputs, weights), torch.autograd.grad(slow, inputs, weights))


@pytest.mark.parametrize("target", ["leftmost", "valid"])
@given(BATCHES)
@example([(0, 1, 0), (0,), ()])
@torch.no_grad()
def test_loss_and_accuracy_equal_brute_force(target, trees):
    composer, leaves, plan, lengths, _ = planned(trees)
    log_probs, right = composer(leaves, plan), getattr(plan, target)
    losses, accuracies = merge_loss(log_probs, right), merge_accuracy(log_probs, right, lengths)
    for b, merges in enumerate(trees):
        loss, hits = 0.0, []
        for (p, valid), gold in zip(decisions(composer, leaves[b], merges), merges, strict=False):
            good = np.flatnonzero(valid).tolist() if target == "valid" else [gold]
            loss -= p[good].sum().log().item()
            hits.append(int(p.argmax()) in good)
        assert losses[b].item() == pytest.approx(loss)
        assert accuracies[b].item() == pytest.approx(np.mean(hits or [1]), abs=1e-6)


@pytest.mark.parametrize("length", [1, 2, 3, 6, 12])
@torch.no_grad()
def test_best_merges_takes_the_likeliest_pair_at_every_layer(length):
    composer, leaves = Composer(SIZE), torch.randn(length, SIZE)
    merges = composer.best_merges(leaves)
    assert len(merges) == length - 1
    assert [int(p.argmax()) for p, _ in decisions(composer, leaves, merges)] == merges[:-1]


def test_latent_leaves_are_an_mlp_on_z_position_and_length_even_past_the_limit():
    net, z, lengths = LatentLeaves(3, SIZE, max_length=5), torch.randn(2, 3), [2, 7]
    leaves, one_hot = net(z, torch.tensor(lengths), 7), torch.eye(5)
    first = torch.cat([net.latent.weight, net.position.weight.T, net.length.weight.T], dim=1)
    for b, length in enumerate(lengths):
        for t in range(length):
            joined = torch.cat([z[b], one_hot[min(t, 4)], one_hot[min(length - 1, 4)]])
            assert_close(leaves[b, t], net.output((first @ joined + net.latent.bias).relu()))
