"""When the fused layers stand in for torch's own, and in which format they multiply."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch
from torch import Tensor

_allowed = ContextVar("fused", default=True)

# For a fused `forward`: the kernels read float32, whatever autocast made of the inputs.
in_float32 = torch.amp.custom_fwd(device_type="cpu", cast_inputs=torch.float32)


def fusing(inputs: Tensor) -> bool:
    """Whether this is training on a CPU, where autograd's many small passes cost the most."""
    is_usual = inputs.dtype in (torch.float32, operand_type())
    return inputs.is_cpu and is_usual and torch.is_grad_enabled() and _allowed.get()


def operand_type() -> torch.dtype:
    """The format of a large product's operands: autocast's, where that is on."""
    return torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else torch.float32


@contextmanager
def unfused() -> Iterator[None]:
    """Within this, only torch's own layers run: for the baseline, and for tests."""
    token = _allowed.set(False)
    try:
        yield
    finally:
        _allowed.reset(token)
