import copy

import pytest
import torch
from torch import nn
from torch.testing import assert_close
from torch.utils._pytree import tree_leaves, tree_map_only

from synsem.nn.hardware import mixed_precision, recur, recur_in


@pytest.fixture(params=["gru", "gru from a state", "lstm", "lstm from a state", "deep lstm"])
def case(request):
    """A layer, its inputs and its first state."""
    state = torch.randn(2, 1, 3, 8)
    layer, start = {
        "gru": (nn.GRU(4, 8, batch_first=True), None),
        "gru from a state": (nn.GRU(4, 8, batch_first=True), state[0]),
        "lstm": (nn.LSTM(4, 8), None),
        "lstm from a state": (nn.LSTM(4, 8, batch_first=True), tuple(state)),
        "deep lstm": (nn.LSTM(4, 8, 2, batch_first=True, bidirectional=True), None),
    }[request.param]
    return layer, torch.randn(3, 5, 4), start


def gradients(layer, outputs, scale=1.0):
    loss = outputs.float().square().sum() * scale
    return [gradient / scale for gradient in torch.autograd.grad(loss, [*layer.parameters()])]


def test_a_layer_in_another_format_equals_its_converted_copy(case):
    layer, *given = case
    converted = copy.deepcopy(layer).double()
    ours = recur_in(torch.float64, layer, *given)
    theirs = converted(*tree_map_only(torch.Tensor, torch.Tensor.double, given))
    assert_close(ours, theirs)
    assert_close(gradients(layer, ours[0]), gradients(converted, theirs[0]), check_dtype=False)


def test_on_cuda_it_keeps_gradients_that_float16_would_lose(case):
    if not torch.cuda.is_available():
        pytest.skip("no CUDA device here")
    layer, *given = case
    wanted = gradients(layer, layer(*given)[0])
    layer, given = layer.cuda(), tree_map_only(torch.Tensor, torch.Tensor.cuda, given)
    with mixed_precision(torch.device("cuda"), True):
        results = recur(layer, *given)
    assert {result.dtype for result in tree_leaves(results)} == {torch.bfloat16}
    for ours, exact in zip(gradients(layer, results[0], 1e-12), wanted, strict=True):
        assert (ours.cpu() - exact).norm() < 0.05 * exact.norm()


def test_it_can_be_off_on_a_device_that_has_no_autocast():
    """`meta` has none, like MPS in torch 2.4."""
    with pytest.raises(RuntimeError):
        torch.autocast("meta", enabled=False)
    with mixed_precision(torch.device("meta"), False):
        assert (torch.eye(2, device="meta") @ torch.eye(2, device="meta")).dtype == torch.float32
