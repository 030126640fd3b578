"""Sharing work: among the processes of one run, and among the jobs of an array."""

import os
import re
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from multiprocessing.queues import Queue
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeVar

from synsem.errors import InputError
from synsem.lab.experiments.settings import Settings
from synsem.storage import dump_document, read_into, write_atomically
from synsem.training.devices import cores_for

ORDER_FORMAT = 1
LOOPBACKS = {"linux": "lo", "darwin": "lo0"}
ERROR_MARK = "synsem: "  # starts the line in which a worker says why it stopped


class WorkerError(InputError):
    """A run's process stopped before its end."""


@dataclass
class _StoredOrder:
    settings: dict[str, Any]
    model: str
    changes: dict[str, Any]
    splits: Sequence[str] = ()


class Order(NamedTuple):
    """One run, and the splits on which to score it."""

    settings: Settings
    model: str
    changes: Mapping[str, Any]
    splits: Sequence[str] = ()

    def write(self, path: Path) -> None:
        """For a worker to read."""
        fields = self._asdict() | {"settings": self.settings.model_dump(mode="json")}
        write_atomically(path, dump_document("order", ORDER_FORMAT, fields))

    @classmethod
    def read(cls, path: Path) -> "Order":
        """The order that `write` left."""
        stored = read_into(_StoredOrder, "order", ORDER_FORMAT, path)
        return cls(Settings(**stored.settings), stored.model, stored.changes, stored.splits)


def delegate(
    order: Order,
    tell: Callable[[str], object],
    *,
    processes: int = 1,
    environment: Mapping[str, str] | None = None,
) -> None:
    """Have it carried out, passing on each line of progress. An interrupt stops the workers too."""
    with TemporaryDirectory() as folder:
        order.write(path := Path(folder, "order.json"))
        command = [sys.executable, *_torchrun(processes), "-m", "synsem.lab.experiments.worker", str(path)]
        with subprocess.Popen(
            command,
            env=_environment(order.settings, processes) | dict(environment or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as worker:
            last: deque[str] = deque(maxlen=200)
            try:
                for line in filter(str.strip, worker.stdout or ()):
                    last.append(line.strip())
                    tell(line)
            except BaseException:
                worker.terminate()
                raise
    if worker.returncode:
        reasons = [line.partition(ERROR_MARK)[2] for line in last if line.startswith(ERROR_MARK)]
        raise WorkerError(reasons[0] if reasons else _ending(worker.returncode))


def _ending(status: int) -> str:
    if status < 0:
        return f"its process was ended by signal {-status}, which a lack of memory can cause"
    return f"its process stopped with exit status {status}"


def _torchrun(processes: int) -> list[str]:
    if processes == 1:
        return []
    if sys.platform == "win32":  # torchrun's meeting point needs libuv, which builds for Windows may lack
        raise InputError("on Windows, one run takes one device: set devices to 1 and use --jobs, or use WSL")
    meeting = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    return ["-m", "torch.distributed.run", "--nnodes=1", f"--nproc-per-node={processes}", *meeting]


def _environment(settings: Settings, processes: int) -> dict[str, str]:
    ours = {"PYTHONIOENCODING": "utf-8", "OMP_NUM_THREADS": str(settings.threads or threads_for(processes))}
    if processes > 1 and sys.platform in LOOPBACKS:  # all are on this machine, so none needs the network
        ours["GLOO_SOCKET_IFNAME"] = LOOPBACKS[sys.platform]
    return dict(os.environ) | ours


def threads_for(processes: int) -> int:
    """Each one's share of the cores that this process may use."""
    return cores_for(processes)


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
