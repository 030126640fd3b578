"""Holding back Ctrl-C, or a scheduler's request to stop, until a step is whole and can be saved."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

STOPS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def deferring_stops(wanted: bool = True) -> Iterator[list[int]]:
    """Yields a list that gets the first such signal, which is raised at the end. A second is not held."""
    may_listen = wanted and threading.current_thread() is threading.main_thread()
    usual = {stop: signal.getsignal(stop) for stop in STOPS if may_listen}
    usual = {stop: handler for stop, handler in usual.items() if handler not in (None, signal.SIG_IGN)}
    arrived: list[int] = []

    def restore() -> None:
        for stop, handler in usual.items():
            signal.signal(stop, handler)

    def note(number: int, _: Any) -> None:
        arrived.append(number)
        restore()

    for stop in usual:
        signal.signal(stop, note)
    try:
        yield arrived
    finally:
        restore()
    if arrived:
        signal.raise_signal(arrived[0])
