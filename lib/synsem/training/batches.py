"""The order of batches: a pure function of the seed, so that a resumed run sees the same ones."""

from collections.abc import Iterator
from itertools import count

import numpy as np
from numpy.typing import NDArray

from synsem.nn.examples import Indices, groups_of_one_length


def epoch_batches(
    lengths: Indices, repeats: NDArray[np.float64], size: int, seed: int, epoch: int
) -> list[Indices]:
    """One epoch in shuffled batches of a single length each, so that none holds any padding.

    Example i appears `repeats[i]` times on average.
    """
    rng = np.random.default_rng([seed, epoch])
    copies = np.floor(repeats + rng.random(len(lengths))).astype(np.int64)
    chosen = rng.permutation(np.repeat(np.arange(len(lengths)), copies))
    groups = groups_of_one_length(lengths[chosen], size)
    return [chosen[groups[i]] for i in rng.permutation(len(groups))]


def endless_batches(
    lengths: Indices, repeats: NDArray[np.float64], size: int, seed: int
) -> Iterator[Indices]:
    """Epoch after epoch."""
    for epoch in count():
        yield from epoch_batches(lengths, repeats, size, seed, epoch)
