"""Choosing the device and the number format, and describing the machine for records."""

import ctypes
import os
import platform
import re
import sys
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import joblib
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
    device = torch.device(name)
    if device.type == "cuda" and device.index and device.index >= (count := torch.cuda.device_count()):
        raise InputError(f"device {name!r} is not available here: the last GPU is cuda:{count - 1}")
    return device


def gpu_shares(name: str, jobs: int, devices: int = 1) -> list[dict[str, str]]:
    """For each of `jobs` at a time, the environment that shows it `devices` GPUs, dealt out in turn."""
    count = torch.cuda.device_count() if name in ("auto", "cuda") else 0
    if jobs == 1 or count <= devices:
        return [{}] * jobs
    listed = os.environ.get("CUDA_VISIBLE_DEVICES")  # a scheduler may have given us only some
    gpus = [gpu.strip() for gpu in listed.split(",")] if listed else [*map(str, range(count))]
    turns = (range(job * devices, (job + 1) * devices) for job in range(jobs))
    return [{"CUDA_VISIBLE_DEVICES": ",".join(gpus[i % count] for i in turn)} for turn in turns]


def cores_for(processes: int = 1) -> int:
    """Each one's share of the cores that this process may use."""
    return max(1, joblib.cpu_count() // processes)


def uses_bfloat16(precision: str, device: torch.device) -> bool:
    """Whether to train in mixed precision. "auto" does where the hardware is faster in bfloat16."""
    if precision == "bfloat16" and not torch.amp.is_autocast_available(device.type):
        raise InputError(f"torch {torch.__version__} has no bfloat16 on {device.type}: set precision to auto")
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


# How a long CPU run holds its memory. None of this changes any result.


CACHED_KERNELS = 480  # at about 0.6 MB each; the libraries' own limit is 1,024
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # glibc's numbers for these options


def limit_kernel_caches() -> None:
    """Cap the kernels that torch keeps, one per matrix shape. It reads these once, at its first use."""
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, str(CACHED_KERNELS))


def reuse_free_memory() -> None:
    """Have glibc keep what a step frees. Else each step asks for the same pages, and faults on every one."""
    if sys.platform == "linux" and (set_option := getattr(ctypes.CDLL(None), "mallopt", None)):
        set_option(_TRIM_THRESHOLD, 1 << 29)
        set_option(_MMAP_THRESHOLD, 1 << 25)  # its highest


def return_free_memory() -> None:
    """Hand freed pages back to the system: glibc keeps those that lie between long-lived blocks."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
