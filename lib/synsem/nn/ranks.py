"""How a loss sees the whole batch when each of several processes holds a part of it.

With one process, every function here hands back what it was given. A tensor's first axis runs over the
examples, once or several times: a batch of pairs has all first sides, and then all second sides.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

import torch
from torch import Tensor, distributed

from synsem.nn.examples import Indices


class Part(NamedTuple):
    """This process's examples: `batch[start:stop]`."""

    batch: Indices
    start: int
    stop: int


_part: ContextVar[Part | None] = ContextVar("part", default=None)


@contextmanager
def holding(part: Part | None) -> Iterator[None]:
    """Within this, batches are that part of the whole. None means all of it."""
    token = _part.set(part)
    try:
        yield
    finally:
        _part.reset(token)


def whole_batch(indices: Indices) -> Indices:
    """The examples of all processes, given this one's."""
    part = _part.get()
    return indices if part is None else part.batch


def whole_size(rows: int) -> int:
    """How many rows all processes have, where this one has `rows`."""
    part = _part.get()
    return rows if part is None else rows // (part.stop - part.start) * len(part.batch)


def own(rows: Tensor) -> Tensor:
    """This process's rows of the whole batch's."""
    if (part := _part.get()) is None:
        return rows
    return rows.unflatten(0, (-1, len(part.batch)))[:, part.start : part.stop].flatten(0, 1)


def joined(rows: Tensor) -> Tensor:
    """The rows of all processes, in the batch's order. Gradients go back to where each row came from."""
    if (part := _part.get()) is None:
        return rows
    ours = rows.unflatten(0, (-1, part.stop - part.start))
    before, after = (
        ours.new_zeros(len(ours), size, *ours.shape[2:]) for size in (part.start, len(part.batch) - part.stop)
    )
    whole = _Sum.apply(torch.cat([before, ours, after], dim=1)).flatten(0, 1)
    # `rand_like` draws in the order of memory, so that order must be the one that a single process has.
    return torch.empty_permuted(whole.shape, rows.dim_order(), dtype=rows.dtype, device=rows.device).copy_(
        whole
    )


def noise(draw: Callable[..., Tensor], shape: Sequence[int], **options: Any) -> Tensor:
    """`draw(shape)`, such that a sentence gets the same numbers however the batch is shared out."""
    if _part.get() is None:
        return draw(shape, **options)
    return own(draw((whole_size(shape[0]), *shape[1:]), **options))


def summed(values: Tensor) -> Tensor:
    """The sum over all processes. Every one of them must call it."""
    total = values.clone(memory_format=torch.contiguous_format)
    distributed.all_reduce(total)
    return total


class _Sum(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, values: Tensor) -> Tensor:
        return summed(values)

    @staticmethod
    def backward(_: Any, gradient: Tensor) -> Tensor:
        return summed(gradient)
