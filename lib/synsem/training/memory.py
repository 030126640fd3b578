"""How a long CPU run holds its memory. None of this changes any result."""

import ctypes
import os
import sys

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
