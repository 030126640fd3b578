"""Percentile bootstrap intervals over items, for any statistic."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Interval(NamedTuple):
    """A statistic with its 95% interval."""

    value: float
    low: float
    high: float


def bootstrap(
    statistic: Callable[[NDArray[np.int64]], float], size: int, *, draws: int = 1000, seed: int = 0
) -> Interval:
    """`statistic` gets the positions of the items drawn. Make it a difference for a paired interval."""
    values = replicates(statistic, size, draws=draws, seed=seed)
    return Interval(*map(float, (values[0], *np.percentile(values[1:], [2.5, 97.5]))))


def replicates(
    statistic: Callable[[NDArray[np.int64]], float], size: int, *, draws: int = 1000, seed: int = 0
) -> NDArray[np.float64]:
    """The statistic of all the items, followed by that of each draw with replacement."""
    rng = np.random.default_rng(seed)
    return np.array(
        [statistic(np.arange(size)), *(statistic(rng.integers(size, size=size)) for _ in range(draws))]
    )
