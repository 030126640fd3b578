"""Corpus BLEU on tokens, unsmoothed, from per-sentence counts that a bootstrap can resample."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

ORDERS = 4


def bleu_counts(outputs: Sequence[Sequence[str]], references: Sequence[Sequence[str]]) -> NDArray[np.int64]:
    """A row per sentence: its length, its reference's length, and its clipped 1- to 4-gram matches."""
    rows = [
        [len(output), len(reference)]
        + [(ngrams(output, n) & ngrams(reference, n)).total() for n in range(1, ORDERS + 1)]
        for output, reference in zip(outputs, references, strict=True)
    ]
    return np.array(rows, np.int64).reshape(-1, 2 + ORDERS)


def cumulative_bleu(counts: NDArray[np.int64]) -> NDArray[np.float64]:
    """BLEU-1 to BLEU-4, × 100. The thesis's "BLEU" is their mean."""
    orders = np.arange(1, ORDERS + 1)
    totals = np.einsum("ij->j", counts)  # far quicker than sum on so few columns
    length, reference_length = totals[:2]
    offered = np.array([np.maximum(counts[:, 0] - n + 1, 0).sum() for n in orders])  # n-grams in the outputs
    precisions = totals[2:] / np.maximum(offered, 1)
    brevity = np.exp(min(0, 1 - reference_length / max(length, 1)))
    return 100 * brevity * np.cumprod(precisions) ** (1 / orders)


def ngrams(tokens: Sequence[str], n: int) -> Counter[tuple[str, ...]]:
    """How often each run of n tokens occurs."""
    return Counter(zip(*(tokens[i:] for i in range(n)), strict=False))
