"""Finding, for each of many bracketed trees, others that are like it."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

NEAR_AMONG, FAR_AMONG = 4096, 24  # a tree's partner is the nearest of this many from the same source
_LABEL = re.compile(r"\(([^ ()]+)")


def nearest_trees(
    trees: Sequence[str], sources: Sequence[str]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each tree, a near and a far one: by the labels, and pairs of labels in a row, that they share."""
    from sklearn.feature_extraction.text import HashingVectorizer  # slow to import, and only training asks

    counter = HashingVectorizer(
        tokenizer=_LABEL.findall,
        token_pattern=None,
        lowercase=False,
        ngram_range=(1, 2),
        n_features=192,
        norm=None,
        dtype=np.float32,
    )
    groups = defaultdict(list)
    for i, source in enumerate(sources):
        groups[source].append(i)
    near, far = np.empty((2, len(trees)), np.int64)
    rng = np.random.default_rng(0)
    for group in groups.values():
        for block in np.array_split(rng.permutation(group), -(-len(group) // NEAR_AMONG)):
            counts = counter.transform([trees[i] for i in block]).toarray()
            closeness = counts @ counts.T - (counts**2).sum(1) / 2
            np.fill_diagonal(closeness, -np.inf)
            near[block] = block[closeness.argmax(1)]
            few = rng.integers(len(block), size=(len(block), FAR_AMONG))
            far[block] = block[few[np.arange(len(block)), np.take_along_axis(closeness, few, 1).argmax(1)]]
    return near, far
