"""Timing ours beside a baseline, alternating, so that a busy moment hurts both alike."""

import time
from collections.abc import Callable, Mapping

import numpy as np
from tqdm import trange

from synsem.training.memory import return_free_memory

ROUNDS = 5

Work = Callable[[int], int]  # does one round's share, and returns how many items that was


def race(label: str, entrants: Mapping[str, Work]) -> dict[str, float]:
    """Items a second in the median, the slowest and the fastest round, and ours over the baseline."""
    rates: dict[str, list[float]] = {name: [] for name in entrants}
    for lap in trange(ROUNDS, desc=label, unit="round", leave=False):
        for name, work in entrants.items():
            return_free_memory()
            start = time.perf_counter()
            items = work(lap)
            rates[name].append(items / (time.perf_counter() - start))
    figures: dict[str, float] = {}
    for name, laps in rates.items():
        figures |= {name: float(np.median(laps)), f"{name}_slowest": min(laps), f"{name}_fastest": max(laps)}
    figures["speedup"] = figures["ours"] / figures["baseline"]
    return {name: round(value, 4) for name, value in figures.items()}
