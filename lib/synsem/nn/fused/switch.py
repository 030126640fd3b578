"""When the fused layers stand in for torch's own."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch
from torch import Tensor

_allowed = ContextVar("fused", default=True)


def fusing(inputs: Tensor) -> bool:
    """Whether this is float32 training on a CPU, where autograd's many small passes cost the most."""
    is_float32 = inputs.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    return inputs.is_cpu and is_float32 and torch.is_grad_enabled() and _allowed.get()


@contextmanager
def unfused() -> Iterator[None]:
    """Within this, only torch's own layers run: for the baseline, and for tests."""
    token = _allowed.set(False)
    try:
        yield
    finally:
        _allowed.reset(token)
