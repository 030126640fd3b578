"""Weights on disk: safetensors, in float32 or with matrices rounded to 8 bits. Never a pickle."""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from synsem.errors import InputError
from synsem.storage import write_atomically

_SCALE = ".scale"
LONG = 4096  # such as a bias for every word


def write_tensors(path: Path, tensors: Mapping[str, Tensor], metadata: dict[str, str] | None = None) -> None:
    """Write atomically, from any device."""
    on_host = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    write_atomically(path, save(on_host, metadata))


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    """The file's tensors, on the CPU, and its metadata."""
    try:
        with safe_open(path, framework="pt") as file:
            names = file.keys()
            return {name: file.get_tensor(name).clone() for name in names}, file.metadata() or {}
    except (SafetensorError, OSError) as error:
        raise InputError(f"{path} is not a whole safetensors file: {error}") from None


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
