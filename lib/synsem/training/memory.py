"""Keeping a long CPU run's memory from creeping up. Neither measure changes any result."""

import ctypes
import os
import sys

CACHED_KERNELS = 480  # at about 0.6 MB each; the libraries' own limit is 1,024


def limit_kernel_caches() -> None:
    """Cap the kernels that torch keeps, one per matrix shape. It reads these once, at its first use."""
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, str(CACHED_KERNELS))


def return_free_memory() -> None:
    """Hand freed pages back to the system: glibc keeps those that lie between long-lived blocks."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
