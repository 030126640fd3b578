"""Making slow batches ahead of a GPU. This imports no torch, so that the workers start side by side."""

import pickle
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from typing import Any, TypeVar

from joblib.externals.loky import ProcessPoolExecutor

STOPS = (signal.SIGINT, signal.SIGTERM)

Given = TypeVar("Given")
Made = TypeVar("Made")

AHEAD = 2  # batches for each worker
IDLE = 120  # seconds, after which a worker whose trainer was killed ends

_make: Callable[[Any], Any]  # in a worker


def prefetched(
    make: Callable[[Given], Made], items: Iterator[Given], workers: int
) -> Generator[Made, None, None]:
    """`map(make, items)` for endless items and a pure function that pickles. Close it to end the workers.

    They are processes, since a thread would share Python's lock with the step.
    """
    pool = ProcessPoolExecutor(
        workers, timeout=IDLE, initializer=_start, initargs=[pickle.dumps(make)], env={"OMP_NUM_THREADS": "1"}
    )
    try:
        started = pool.submit(int)
        while not started.done():  # that takes seconds, in which a short run may be over
            yield make(next(items))
        coming: deque[Future[Made]] = deque()
        for item in items:
            coming.append(pool.submit(_work, item))
            if len(coming) > AHEAD * workers:
                yield coming.popleft().result()
    finally:
        pool.shutdown(wait=False)


def _start(pickled: bytes) -> None:
    global _make
    for stop in STOPS:  # the trainer gets these too, and must first finish its step
        signal.signal(stop, signal.SIG_IGN)
    _make = pickle.loads(pickled)


def _work(item: Any) -> Any:
    return _make(item)
