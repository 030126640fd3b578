"""Weights on disk: safetensors, in float32 or with matrices rounded to 8 bits. Never a pickle."""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor
from torch.overrides import TorchFunctionMode

from synsem.errors import InputError
from synsem.storage import write_atomically

_SCALE = ".scale"
LONG = 4096  # such as a bias for every word


def dump_tensors(tensors: Mapping[str, Tensor], metadata: dict[str, str] | None = None) -> bytes:
    """A safetensors file's content, from any device."""
    return save({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}, metadata)


def write_tensors(path: Path, tensors: Mapping[str, Tensor], metadata: dict[str, str] | None = None) -> None:
    """Write atomically, from any device."""
    write_atomically(path, dump_tensors(tensors, metadata))


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    """The file's tensors, on the CPU, and its metadata."""
    if not Path(path).is_file():
        raise InputError(f"{path} is missing: it should hold weights as safetensors")
    try:
        with safe_open(path, framework="pt") as file:
            names = file.keys()
            # Copies, since the originals keep the file mapped, and Windows cannot replace such a file.
            return {name: file.get_tensor(name).clone() for name in names}, file.metadata() or {}
    except (SafetensorError, OSError) as error:
        raise InputError(f"{path} is not a whole safetensors file: {error}") from None


def read_weights(path: Path) -> dict[str, Tensor]:
    """A model's weights, no longer in int8, and all finite."""
    packed, _ = read_tensors(path)
    for name, tensor in packed.items():
        if tensor.dtype == torch.int8:
            scale = packed.get(name + _SCALE)
            if scale is None or tensor.dim() != 2 or scale.shape != (len(tensor), 1):
                raise InputError(f"{path} is damaged: {name} is in int8, and lacks a scale for each row")
        elif not tensor.float().isfinite().all():
            raise InputError(f"{path} is damaged: {name} holds a value that is not finite")
    return dequantise(packed)


def quantise(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Each matrix as int8 with one scale per row: a quarter of the size. Long vectors lose half."""
    packed = {}
    for name, weight in weights.items():
        if weight.dim() == 2 and weight.is_floating_point():
            scale = weight.abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / 127
            packed[name], packed[name + _SCALE] = (weight / scale).round().to(torch.int8), scale
        elif weight.dim() == 1 and weight.is_floating_point() and len(weight) >= LONG:
            packed[name] = weight.half()
        else:
            packed[name] = weight
    return packed


def dequantise(packed: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Undo `quantise`; all but the int8 matrices pass through."""
    scales = {name + _SCALE for name, tensor in packed.items() if tensor.dtype == torch.int8}
    return {
        name: tensor * packed[name + _SCALE] if tensor.dtype == torch.int8 else tensor
        for name, tensor in packed.items()
        if name not in scales
    }


def misfit(stored: Mapping[str, Tensor], wanted: Mapping[str, Tensor]) -> str | None:
    """The first way in which stored weights differ from those that a network has room for."""
    for name, weight in wanted.items():
        if name not in stored:
            return f"the weights lack {name}"
        if stored[name].shape != weight.shape:
            return f"{name} is stored as {[*stored[name].shape]}, and should be {[*weight.shape]}"
        if stored[name].is_floating_point() != weight.is_floating_point():
            return f"{name} is stored as {stored[name].dtype}, and should be {weight.dtype}"
    return next((f"the model has no place for {name}" for name in stored if name not in wanted), None)


class Allowance(TorchFunctionMode):
    """Within it, asking for more than `numbers` numbers in all is an error, before their memory is taken.

    Building a network on the meta device would tell its size too, but costs seconds of imports.
    """

    def __init__(self, numbers: int) -> None:
        super().__init__()
        self.left = numbers

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        if args and func in (torch.empty, torch.zeros, torch.ones, torch.full, torch.randn, torch.eye):
            shape = args[0] if isinstance(args[0], Sequence) else args
            self.left -= math.prod((shape[0], shape[-1]) if func is torch.eye else shape)
            if self.left < 0:
                raise InputError("the config asks for far more numbers than the weights hold")
        return func(*args, **kwargs or {})
