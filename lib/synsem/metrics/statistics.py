"""Cosines, correlations and the bootstrap."""

from collections.abc import Callable
from typing import Any, NamedTuple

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
    """A percentile interval. `statistic` gets the positions drawn; make it a difference for a paired one."""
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


def unit(vectors: NDArray[Any]) -> NDArray[Any]:
    """Each row at length 1. A row of zeros stays one."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-12)


def cosines(first: NDArray[Any], second: NDArray[Any]) -> NDArray[np.float64]:
    """Row by row, (n,)."""
    return (unit(first.astype(np.float64)) * unit(second.astype(np.float64))).sum(-1)


def pearson(x: NDArray[Any], y: NDArray[Any]) -> NDArray[np.float64]:
    """Pearson's r × 100 along the last axis; 0 where either side does not vary."""
    x, y = x - x.mean(-1, keepdims=True), y - y.mean(-1, keepdims=True)
    return 100 * (x * y).sum(-1) / np.sqrt((x * x).sum(-1) * (y * y).sum(-1)).clip(min=1e-12)


def pearson_replicates(x: NDArray[Any], y: NDArray[Any], draws: int, seed: int) -> NDArray[np.float64]:
    """`pearson` of resampled pairs. One seed draws the same pairs for every model, so gaps are paired."""
    drawn = np.random.default_rng(seed).integers(len(x), size=(draws, len(x)))
    return pearson(x[drawn], y[drawn])
