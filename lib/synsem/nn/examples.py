"""Training examples as flat pre-encoded arrays, from which a padded batch is one gather."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray

Batch = TypeVar("Batch")
Indices = NDArray[np.int64]


class Ragged:
    """Rows of integers of different lengths, stored end to end."""

    def __init__(self, rows: Iterable[Sequence[int]]) -> None:
        values: list[int] = []
        lengths = []
        for row in rows:
            values += row
            lengths.append(len(row))
        self.values = np.array([*values, 0], np.int32)  # the extra cell is what padding reads
        self.lengths = np.array(lengths, np.int64)
        self.starts = np.cumsum(self.lengths) - self.lengths

    def padded(self, rows: Indices) -> Indices:
        """The chosen rows as one matrix, padded with 0."""
        lengths = self.lengths[rows, None]
        columns = np.arange(lengths.max())
        places = np.where(columns < lengths, self.starts[rows, None] + columns, -1)
        return self.values[places].astype(np.int64)


@dataclass(frozen=True)
class SlowBatches(Generic[Batch]):
    """A way to batch that takes long enough to be worth doing ahead, in other processes."""

    draft: Callable[[Indices], Any]  # the slow part: it must pickle, and depend on the indices alone
    finish: Callable[[Any, torch.device], Batch]

    def __call__(self, indices: Indices, device: torch.device) -> Batch:
        """Both parts at once."""
        return self.finish(self.draft(indices), device)


@dataclass(frozen=True)
class Examples(Generic[Batch]):
    """What a model makes of a corpus split: each example's length, and a way to batch any of them."""

    lengths: Indices
    batch: Callable[[Indices, torch.device], Batch]


def groups_of_one_length(lengths: Sequence[int] | Indices, size: int) -> list[Indices]:
    """Positions of the examples, cut into groups of one length and at most `size` members."""
    order = np.argsort(lengths, kind="stable")
    boundaries = np.flatnonzero(np.diff(np.asarray(lengths)[order])) + 1
    return [run[i : i + size] for run in np.split(order, boundaries) for i in range(0, len(run), size)]
