"""The nearest words and sentences in each space, for reading rather than scoring."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from synsem.evaluation.vectors import vectors_by_space
from synsem.metrics.correlation import unit
from synsem.models.base import SentenceModel
from synsem.text.sentences import as_list

AT_ONCE = 2048  # queries, and sentences of the pool, so that memory follows neither


def nearest_sentences(
    model: SentenceModel, queries: Sequence[str], pool: Sequence[str], *, count: int = 1
) -> dict[str, list[list[str]]]:
    """By space, each query's `count` nearest by cosine, nearest first. A query never finds itself."""
    queries, pool = as_list(queries, "queries"), list(dict.fromkeys(as_list(pool, "pool")))
    found: dict[str, list[list[str]]] = {space: [] for space in vectors_by_space(model, [])}
    for start in range(0, len(queries), AT_ONCE):
        for space, rows in _nearest(model, queries[start : start + AT_ONCE], pool, count).items():
            found[space] += [[pool[i] for _, i in row] for row in rows]
    return found


def _nearest(
    model: SentenceModel, queries: Sequence[str], pool: Sequence[str], count: int
) -> dict[str, list[list[tuple[float, int]]]]:
    """Each query's best (minus the cosine, place in the pool), which is read a piece at a time."""
    ours = vectors_by_space(model, queries)
    best: dict[str, list[list[tuple[float, int]]]] = {space: [[] for _ in queries] for space in ours}
    for start in range(0, len(pool), AT_ONCE):
        piece = pool[start : start + AT_ONCE]
        for space, theirs in vectors_by_space(model, piece).items():
            for query, far, kept in zip(
                queries, -unit(ours[space]) @ unit(theirs).T, best[space], strict=True
            ):
                others = (i for i in np.argsort(far, kind="stable") if piece[i].lower() != query.lower())
                kept[:] = sorted(kept + [(far[i], start + i) for i in islice(others, count)])[:count]
    return best


def nearest_words(
    model: SentenceModel, words: Sequence[str], *, count: int = 6, min_count: int = 20
) -> dict[str, list[list[str]]]:
    """The same among the words that training met `min_count` times, each read as a sentence of its own."""
    known = zip(model.vocabulary.words, model.vocabulary.counts, strict=True)
    return nearest_sentences(
        model, words, [w for w, n in known if n >= min_count and w.isalpha()], count=count
    )
