"""What a layer must know of the hardware: number formats, threads, queues, and its share of a batch."""

import os
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

import joblib
import psutil
import torch
from torch import Tensor, distributed, nn
from torch.utils._pytree import tree_map_only

from synsem.nn.examples import Indices

# Mixed precision that means bfloat16 on every device and in every layer.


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


# What keeps a training step from waiting for a GPU, which works through a queue behind the host's back.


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


# How a loss sees the whole batch when each of several processes holds a part of it.
#
# With one process, every function here hands back what it was given. A tensor's first axis runs over the
# examples, once or several times: a batch of pairs has all first sides, and then all second sides.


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


# Giving torch no more threads than there are free cores.
#
# Its threads wait for each other after every operation, so one that has to share a core holds up all.


WINDOW = 0.25  # seconds, at least, over which the load is measured
SLACK = 0.25  # of a core, which other programs may use at no cost to us


class Load:
    """How many of this process's cores the other programs leave free."""

    def __init__(self) -> None:
        self._allowed = self._free = joblib.cpu_count()  # it knows a container's quota
        self._since, self._taken = time.monotonic(), _taken_by_others()[0]

    def free_cores(self) -> int:
        """As of the last window, and at least 1."""
        if (elapsed := time.monotonic() - self._since) >= WINDOW:
            taken, cores = _taken_by_others()
            free = cores - (taken - self._taken) / elapsed
            self._free = max(1, min(self._allowed, int(free + SLACK)))
            self._since, self._taken = self._since + elapsed, taken
        return self._free


def _taken_by_others() -> tuple[float, int]:
    """The seconds that other programs have run on our cores, and how many cores those are."""
    cores = psutil.cpu_times(percpu=True)
    if hasattr(os, "sched_getaffinity"):
        ours = os.sched_getaffinity(0)
        cores = [core for number, core in enumerate(cores) if number in ours] or cores
    busy = sum(sum(core) - core.idle - getattr(core, "iowait", 0) for core in cores)
    return busy - time.process_time(), len(cores)


LOAD = Load()


@contextmanager
def sharing_cores() -> Iterator[Callable[[], None]]:
    """Use at most the caller's number of threads, and restore it. Call what it yields to look again."""
    most = torch.get_num_threads()

    def adjust() -> None:
        if most > 1:
            _use(min(most, LOAD.free_cores()))

    try:
        adjust()
        yield adjust
    finally:
        _use(most)


def _use(threads: int) -> None:
    if threads != torch.get_num_threads():  # setting it empties torch's cache of kernels
        torch.set_num_threads(threads)


# When the fused layers stand in for torch's own, and in which format they multiply.


_allowed = ContextVar("fused", default=True)

# For a fused `forward`: the kernels read float32, whatever autocast made of the inputs.
in_float32 = torch.amp.custom_fwd(device_type="cpu", cast_inputs=torch.float32)


def fusing(inputs: Tensor, *layers: nn.Module) -> bool:
    """Whether this is training on a CPU, where autograd's small passes cost the most, with known layers."""
    is_usual = inputs.dtype in (torch.float32, operand_type()) and all(map(_is_known, layers))
    return inputs.is_cpu and is_usual and torch.is_grad_enabled() and _allowed.get()


def _is_known(layer: nn.Module) -> bool:
    """A fused layer reads the weights and never calls this one, so it must be torch's own, and plain."""
    if layer._forward_hooks or layer._forward_pre_hooks:
        return False
    if type(layer) is nn.GRU:
        return layer.num_layers == 1 and layer.bias and not layer.bidirectional
    if type(layer) is nn.Embedding:
        return layer.padding_idx is layer.max_norm is None and not (layer.sparse or layer.scale_grad_by_freq)
    return type(layer) is nn.Linear and layer.bias is not None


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
