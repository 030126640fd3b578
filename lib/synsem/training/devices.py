"""Choosing the device and the number format, and describing the machine for records."""

import platform
import re
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import torch

from synsem.errors import InputError


def pick_device(name: str = "auto") -> torch.device:
    """CUDA, else MPS, else the CPU; or the named device, if this machine has it."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    usable = [kind for kind, available in present.items() if available]
    if name == "auto":
        return torch.device(usable[0])
    if not re.fullmatch(rf"({'|'.join(usable)})(:\d+)?", name):
        raise InputError(f"device {name!r} is not available here: choose from auto, {', '.join(usable)}")
    return torch.device(name)


def uses_bfloat16(precision: str, device: torch.device) -> bool:
    """Whether to train in mixed precision. "auto" does where the hardware is faster in bfloat16."""
    if precision != "auto":
        return precision == "bfloat16"
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    # Intel's AVX-512 multiplies bfloat16 more slowly than float32; only its AMX is faster.
    flags = set(_cpu_info().split())
    return device.type == "cpu" and ("amx_bf16" in flags or {"avx512_bf16", "AuthenticAMD"} <= flags)


def seed_noise(seed: int, device: torch.device) -> None:
    """Seed the streams that a model on this device draws from, and no others."""
    torch.default_generator.manual_seed(seed)
    if device.type == "cuda":
        torch.cuda.default_generators[device.index or 0].manual_seed(seed)
    elif device.type == "mps":
        torch.mps.manual_seed(seed)


def own_noise(device: torch.device) -> AbstractContextManager[None]:
    """A context after which the caller's random streams are as they were."""
    if device.type == "cpu":
        return torch.random.fork_rng(devices=[])
    return torch.random.fork_rng(devices=[device.index or 0], device_type=device.type)


def hardware(device: torch.device) -> dict[str, Any]:
    """What a reader needs to judge a timing."""
    cpu = re.search(r"model name\s*: (.+)", _cpu_info())
    return {
        "device": torch.cuda.get_device_name(device) if device.type == "cuda" else device.type,
        "cpu": cpu.group(1) if cpu else platform.processor() or platform.machine(),
        "threads": torch.get_num_threads(),
        "torch": str(torch.__version__),
        "python": platform.python_version(),
    }


def _cpu_info() -> str:
    info = Path("/proc/cpuinfo")
    return info.read_text(encoding="utf-8", errors="replace") if info.exists() else ""
