import pytest
import torch
from torch.testing import assert_close

from synsem.models.pair_decoders import SharedSoftmax

COUNTS = [2000 // rank for rank in range(1, 301)]


def obvious(softmax, states, contexts, targets):
    joined = contexts[:, None] + (0 if states is None else states[:, :, None])
    log_probs = (joined @ softmax.weight.T + softmax.bias).log_softmax(-1)  # (B, T, K, V)
    log_probs = log_probs.expand(-1, targets.shape[1], -1, -1)
    return log_probs.take_along_dim(targets[..., None, None], -1)[..., 0]


@pytest.mark.parametrize("bag", [False, True])
@pytest.mark.parametrize("scale", [1, 40])
def test_it_equals_one_softmax_per_position_and_component(bag, scale):
    softmax = SharedSoftmax(6, COUNTS, sampled=False)
    states, contexts = (scale * torch.randn(3, size, 6, requires_grad=True) for size in (4, 5))
    targets, states = torch.randint(300, (3, 4)), None if bag else states
    ours, theirs = softmax(states, contexts, targets, targets), obvious(softmax, states, contexts, targets)
    assert_close(ours, theirs, atol=1e-4, rtol=1e-5)
    inputs = [contexts, *softmax.parameters(), *([] if bag else [states])]
    gradients = [torch.autograd.grad(values.sum(), inputs) for values in (ours, theirs)]
    assert_close(*gradients, atol=1e-3, rtol=1e-4)


def test_the_sampled_normaliser_is_right_on_average_and_only_used_in_training():
    softmax = SharedSoftmax(6, COUNTS, sampled=True).requires_grad_(False)
    states, contexts = (5 * torch.randn(1, size, 6).expand(30, -1, -1) for size in (4, 1))
    ratios = []
    for _ in range(300):
        targets = torch.multinomial(softmax.frequencies, 120, replacement=True).view(30, 4)
        exact = obvious(softmax, states, contexts, targets)
        ratios.append((exact - softmax(states, contexts, targets, targets)).exp().mean())
    assert torch.stack(ratios).std() > 0.005
    assert torch.stack(ratios).mean() == pytest.approx(1, abs=0.03)
    assert_close(softmax.eval()(states, contexts, targets, targets), exact)
