"""Dealing work out among the jobs of an array."""

import os
import re
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from multiprocessing.queues import Queue
from typing import NamedTuple, TypeVar

from synsem.errors import InputError

Work = TypeVar("Work")


class Shard(NamedTuple):
    """Job `number` of `total`, counted from 1."""

    number: int
    total: int

    @classmethod
    def read(cls, text: str) -> "Shard":
        """From "2/8"."""
        found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text.strip())
        if not found or not 1 <= int(found[1]) <= int(found[2]):
            raise InputError(f"a shard is I/N with I from 1 to N, such as 2/8; not {text!r}")
        return cls(int(found[1]), int(found[2]))

    def of(self, work: Sequence[Work]) -> list[Work]:
        """Its share. Neighbours cost about the same, so they go to different jobs."""
        return list(work[self.number - 1 :: self.total])


WHOLE = Shard(1, 1)


def job_pool(environments: Sequence[dict[str, str]]) -> ProcessPoolExecutor:
    """A process for each environment, which its kernels inherit. Not threads: papermill changes folder."""
    context = get_context("spawn")
    free = context.Queue()
    for environment in environments:
        free.put(environment)
    return ProcessPoolExecutor(len(environments), context, _take_environment, (free,))


def _take_environment(free: "Queue[dict[str, str]]") -> None:
    os.environ.update(free.get())
