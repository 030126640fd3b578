"""Mixed precision that means bfloat16 on every device and in every layer."""

import warnings
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor, nn


def mixed_precision(device: torch.device, enabled: bool) -> AbstractContextManager[Any]:
    """Autocast to bfloat16, or its suspension. Where a device has no autocast, torch refuses even that."""
    if not enabled and not torch.amp.is_autocast_available(device.type):
        return nullcontext()
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled)


def recur(layer: nn.LSTM | nn.GRU, inputs: Tensor, state: Any = None) -> tuple[Tensor, Any]:
    """`layer(inputs, state)`. CUDA's autocast would run it in float16, whose small gradients vanish."""
    if inputs.is_cpu and torch.is_autocast_enabled("cpu") and not _has_bfloat16_kernels():
        with mixed_precision(inputs.device, False):
            return recur_in(torch.bfloat16, layer, inputs, state)
    if not (inputs.is_cuda and torch.is_autocast_enabled("cuda")):
        return layer(inputs, state)
    dtype = torch.get_autocast_dtype("cuda")
    with mixed_precision(inputs.device, False), warnings.catch_warnings():
        # cuDNN packs the rounded weights at each call, as it does under autocast.
        warnings.filterwarnings("ignore", "RNN module weights are not part of single contiguous")
        return recur_in(dtype, layer, inputs, state)


def _has_bfloat16_kernels() -> bool:
    """Without AVX-512, autocast would hand an LSTM to a oneDNN kernel that does not exist."""
    return not torch.backends.mkldnn.is_available() or bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())


def recur_in(dtype: torch.dtype, layer: nn.LSTM | nn.GRU, inputs: Tensor, state: Any) -> tuple[Tensor, Any]:
    """With the inputs, the state and the weights rounded to `dtype`. Gradients reach the unrounded ones."""
    inputs, weights = inputs.to(dtype), [weight.to(dtype) for weight in layer.parameters()]
    blank = inputs.new_zeros(layer.get_expected_hidden_size(inputs, None))
    options = layer.bias, layer.num_layers, layer.dropout, layer.training, layer.bidirectional
    if isinstance(layer, nn.GRU):
        start = blank if state is None else state.to(dtype)
        return torch.gru(inputs, start, weights, *options, layer.batch_first)
    starts = [part.to(dtype) for part in state or (blank, blank)]
    outputs, hidden, cell = torch.lstm(inputs, starts, weights, *options, layer.batch_first)
    return outputs, (hidden, cell)
