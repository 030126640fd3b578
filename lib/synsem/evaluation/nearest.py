"""The nearest words and sentences in each space, for reading rather than scoring."""

from collections.abc import Sequence

import numpy as np

from synsem.evaluation.vectors import vectors_by_space
from synsem.metrics.correlation import unit
from synsem.models.base import SentenceModel
from synsem.text.sentences import as_list


def nearest_sentences(
    model: SentenceModel, queries: Sequence[str], pool: Sequence[str], *, count: int = 1
) -> dict[str, list[list[str]]]:
    """By space, each query's `count` nearest by cosine, nearest first. A query never finds itself."""
    queries, pool = as_list(queries, "queries"), list(dict.fromkeys(as_list(pool, "pool")))
    found = {}
    for space, vectors in vectors_by_space(model, queries + pool).items():
        ranks = np.argsort(-unit(vectors[: len(queries)]) @ unit(vectors[len(queries) :]).T, kind="stable")
        found[space] = [
            [pool[i] for i in row if pool[i].lower() != query.lower()][:count]
            for query, row in zip(queries, ranks, strict=True)
        ]
    return found


def nearest_words(
    model: SentenceModel, words: Sequence[str], *, count: int = 6, min_count: int = 20
) -> dict[str, list[list[str]]]:
    """The same among the words that training met `min_count` times, each read as a sentence of its own."""
    known = zip(model.vocabulary.words, model.vocabulary.counts, strict=True)
    return nearest_sentences(
        model, words, [w for w, n in known if n >= min_count and w.isalpha()], count=count
    )
