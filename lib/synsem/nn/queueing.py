"""What keeps a training step from waiting for a GPU, which works through a queue behind the host's back."""

from typing import TypeVar

import torch
from torch import Tensor
from torch.utils._pytree import tree_map_only

Nested = TypeVar("Nested")


def needs_fixed_shapes(tensor: Tensor) -> bool:
    """Whether a shape that depends on this tensor's values would make the host wait for them."""
    return not tensor.is_cpu


def sent(tensors: Nested, device: torch.device) -> Nested:
    """Every tensor in these nested tuples, on the device. A CUDA copy from pinned memory is only queued."""
    if device.type == "cpu":
        return tensors

    def send(tensor: Tensor) -> Tensor:
        if device.type == "cuda":
            return tensor.contiguous().pin_memory().to(device, non_blocking=True)
        return tensor.to(device)

    return tree_map_only(Tensor, send, tensors)
