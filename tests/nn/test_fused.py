"""The hand-written gradients, against autograd on torch's own layers."""

from contextlib import nullcontext

import numpy as np
import pytest
import torch
from torch import nn

from synsem.models.adversarial import head_loss
from synsem.models.composer import NO_CHOICE, Composer, plan_merges
from synsem.nn.decoder import WordSoftmax
from synsem.nn.fused.gru import gru_states
from synsem.nn.hardware import fusing, unfused


def assert_same(function, leaves):
    """In value and in every gradient, under a weighting that differs from place to place."""

    def results(context, is_fused):
        with context:
            assert fusing(leaves[0]) == is_fused
            output = function()
        weights = torch.linspace(-1, 2, output.numel()).view(output.shape)
        return [output, *torch.autograd.grad((output * weights).sum(), leaves)]

    plain = results(unfused(), False)
    torch.testing.assert_close(results(nullcontext(), True), plain, rtol=1e-4, atol=1e-5)
    for mixed, exact in zip(results(torch.autocast("cpu", torch.bfloat16), True), plain, strict=True):
        assert mixed.dtype == torch.float32
        assert (mixed - exact).norm() <= 0.02 * exact.norm() + 1e-6  # bfloat16 has eight bits


@pytest.mark.parametrize("length", [1, 6])
@pytest.mark.parametrize("given", [(), ("start",), ("start", "shift")])
def test_the_gru(length, given):
    gru, table, words = nn.GRU(5, 7, batch_first=True), nn.Embedding(9, 5), torch.randint(9, (4, length))
    extras = {name: torch.randn(4, {"start": 7, "shift": 5}[name], requires_grad=True) for name in given}
    assert_same(
        lambda: gru_states(gru, table, words, **extras), [table.weight, *gru.parameters(), *extras.values()]
    )


@pytest.mark.parametrize("cutoffs", [(), (5, 12)])
@pytest.mark.parametrize("highest", [4, 40])
def test_the_softmax(cutoffs, highest):
    softmax, states = WordSoftmax(8, 40, cutoffs), torch.randn(30, 8, requires_grad=True)
    targets = torch.randint(highest, (30,))
    assert_same(lambda: softmax(states, targets), [states, *softmax.parameters()])


def test_the_bag_of_words_with_repeats_and_padding():
    head, states = nn.Linear(6, 12), torch.randn(3, 6, requires_grad=True)
    words = torch.tensor([[4, 4, 7, 9], [5, 0, 0, 0], [11, 6, 11, 0]])
    assert_same(lambda: head_loss(head, states, words), [states, *head.parameters()])


@pytest.mark.parametrize("lengths", [[1], [2, 2], [3], [9, 4, 1, 7]])
def test_the_composer(lengths):
    rng, width = np.random.default_rng(0), max(lengths)
    merges = np.array(
        [[rng.integers(max(1, n - k - 1)) for k in range(width - 1)] for n in lengths], np.int64
    )
    plan = plan_merges(merges.reshape(len(lengths), -1), np.array(lengths), torch.device("cpu"))
    composer, leaves = Composer(6), torch.randn(len(lengths), width, 6, requires_grad=True)
    assert_same(lambda: composer(leaves, plan)[plan.choices != NO_CHOICE], [leaves, *composer.parameters()])
