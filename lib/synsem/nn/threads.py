"""Giving torch no more threads than there are free cores.

Its threads wait for each other after every operation, so one that has to share a core holds up all.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import joblib
import psutil
import torch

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
