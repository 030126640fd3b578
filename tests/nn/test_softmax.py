import pytest
import torch
from torch import nn
from torch.testing import assert_close

from synsem.nn.decoder import WordSoftmax, rounded_up


def test_the_adaptive_softmax_equals_torchs():
    ours = WordSoftmax(16, 50, (5, 20))
    theirs = nn.AdaptiveLogSoftmaxWithLoss(16, 50, [5, 20], div_value=2, head_bias=True)
    theirs.head.load_state_dict(ours.head.state_dict())
    for our_tail, their_tail in zip(ours.tails, theirs.tail, strict=True):
        nn.init.zeros_(our_tail[1].bias)  # torch's tails have none
        their_tail.load_state_dict({f"{i}.weight": our_tail[i].weight for i in range(2)})
    states, targets = torch.randn(50, 16), torch.randperm(50)
    assert_close(ours(states, targets), -theirs(states, targets).output)
    assert_close(ours.log_probs(states), theirs.log_prob(states))


@pytest.mark.parametrize("cutoffs", [(), (40,), (510, 2558)])
def test_with_no_useful_cutoff_it_is_the_exact_softmax(cutoffs):
    softmax, states, targets = WordSoftmax(8, 50, cutoffs), torch.randn(50, 8), torch.arange(50)
    odds = (states @ softmax.head.weight.T + softmax.head.bias).exp()
    expected = (odds / odds.sum(-1, keepdim=True)).log()
    assert_close(softmax.log_probs(states), expected)
    assert_close(softmax(states, targets), -expected.diagonal())


@pytest.mark.parametrize("targets", [[0, 4], [49], [4, 5, 19, 20], list(range(50))])
def test_the_loss_equals_the_full_distribution_in_value_and_gradient(targets):
    softmax, states = WordSoftmax(16, 50, (5, 20)), torch.randn(len(targets), 16, requires_grad=True)
    log_probs, inputs = softmax.log_probs(states), [states, *softmax.parameters()]
    assert_close(log_probs.exp().sum(-1), torch.ones(len(targets)))
    fast, slow = softmax(states, torch.tensor(targets)), -log_probs[range(len(targets)), targets]
    assert_close(fast, slow)
    assert_close(torch.autograd.grad(fast.sum(), inputs), torch.autograd.grad(slow.sum(), inputs))


def test_rows_round_up_to_the_next_of_a_few_sizes():
    sizes = sorted(base << shift for base in (16, 24) for shift in range(8))
    assert all(rounded_up(rows) == min(size for size in sizes if size >= rows) for rows in range(2000))
