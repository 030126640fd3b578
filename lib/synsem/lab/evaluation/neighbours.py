"""Parsing and tagging by nearest neighbour: copy the tree of the closest sentence of the same length."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction import DictVectorizer

from synsem.data import Benchmarks, Neighbourhood, Sentence
from synsem.lab.evaluation.scored import Items, Scored, vectors_by_space
from synsem.metrics.statistics import unit
from synsem.models.base import SentenceModel
from synsem.text.tokens import as_list
from synsem.trees.brackets import phrases, read_tree

UNPAIRED = "unpaired"  # the same search, with the query's own paraphrases taken out of the pool
REFERENCES = {"random": "A random neighbour", "oracle": "The best neighbour"}


class Length(NamedTuple):
    """The Q queries and C candidates of one length, and what each query would score with each candidate."""

    tokens: int
    queries: list[str]
    candidates: list[str]
    counts: NDArray[np.int16]  # (Q, C, 3): matching brackets, brackets in both trees, matching tags
    paired: NDArray[np.bool_]  # (Q, C): whether the candidate is the query's own paraphrase


def by_length(neighbourhood: Neighbourhood) -> Iterator[Length]:
    """Each length that has both queries and candidates."""
    groups: dict[int, tuple[list[Sentence], list[Sentence]]] = {}
    for side, sentences in enumerate((neighbourhood.queries, neighbourhood.pool)):
        for sentence in sentences:
            groups.setdefault(len(sentence.tokens), ([], []))[side].append(sentence)
    for length, (queries, pool) in sorted(groups.items()):
        if queries and pool:
            ours, theirs = [query.text for query in queries], [sentence.text for sentence in pool]
            partners = [neighbourhood.paraphrases.get(text, ()) for text in ours]
            paired = np.array([[text in own for text in theirs] for own in partners])
            yield Length(length, ours, theirs, _counts(queries, pool), paired)


@cache
def lengths_of(benchmarks: Benchmarks, split: str) -> list[Length]:
    """`by_length` of a split, worked out once for all models."""
    return list(by_length(benchmarks.neighbours(split)))


def score_neighbours(model: SentenceModel, lengths: Sequence[Length]) -> Scored:
    """Scores such as "syntax_f1" and "content_tags", in percent, with counts pooled over the lengths."""
    chosen: dict[str, list[NDArray[Any]]] = {}
    for length in lengths:
        size = len(length.queries)
        for space, vectors in vectors_by_space(model, length.queries + length.candidates).items():
            closeness = unit(vectors[:size]) @ unit(vectors[size:]).T
            for name, values in ((space, closeness), (f"{space}_{UNPAIRED}", closeness - 3 * length.paired)):
                chosen.setdefault(name, []).append(length.counts[np.arange(size), values.argmax(1)])
    scored = _scored(lengths, chosen)
    return Scored(scored.scores, {name: rows for name, rows in scored.items.items() if UNPAIRED not in name})


def score_reference(name: str, lengths: Sequence[Length]) -> Scored:
    """Under the space name "reference": the mean over all candidates, or the best one for each measure."""
    rows = []
    for length in lengths:
        if name == "random":
            rows.append(length.counts.mean(1))
            continue
        best = (length.counts[..., 0] / length.counts[..., 1].clip(min=1)).argmax(1)
        brackets = length.counts[np.arange(len(best)), best, :2]
        rows.append(np.column_stack([brackets, length.counts[..., 2].max(1)]))
    return _scored(lengths, {"reference": rows})


def measures(counts: NDArray[Any], tokens: NDArray[Any]) -> dict[str, float]:
    """Labelled-bracket F1 and tagging accuracy of queries with these counts (n, 3) and lengths (n,)."""
    matched, total, tags = counts.sum(0, dtype=np.float64)
    return {"f1": float(200 * matched / total) if total else 100.0, "tags": float(100 * tags / tokens.sum())}


def _scored(lengths: Sequence[Length], chosen: Mapping[str, Sequence[NDArray[Any]]]) -> Scored:
    items: Items = {name: np.concatenate(rows) for name, rows in chosen.items()}
    tokens = np.array([length.tokens for length in lengths for _ in length.queries])
    scores = {f"{name}_{m}": v for name, rows in items.items() for m, v in measures(rows, tokens).items()}
    return Scored(scores, items | {"tokens": tokens})


def _counts(queries: Sequence[Sentence], pool: Sequence[Sentence]) -> NDArray[np.int16]:
    trees, size = [read_tree(sentence.tree) for sentence in (*queries, *pool)], len(queries)
    # A bracket's nth copy is a feature of its own, so a dot product is the size of a multiset intersection.
    features = (
        {"": 0} | {f"{span} {n}": 1 for span, count in Counter(phrases(tree)).items() for n in range(count)}
        for tree in trees
    )
    brackets = DictVectorizer().fit_transform(features)
    totals = np.asarray(brackets.sum(1))
    tags = np.unique([[tag for _, tag in tree.pos()] for tree in trees], return_inverse=True)[1]
    tags = tags.reshape(len(trees), -1)
    matched = (brackets[:size] @ brackets[size:].T).toarray()
    same_tags = (tags[:size, None] == tags[size:]).sum(-1)
    return np.stack([matched, totals[:size] + totals[size:].T, same_tags], axis=-1).astype(np.int16)


# The nearest words and sentences in each space, for reading rather than scoring.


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
            distances = -unit(ours[space]) @ unit(theirs).T
            for query, far, kept in zip(queries, distances, best[space], strict=True):
                others = (i for i in np.argsort(far, kind="stable") if piece[i].lower() != query.lower())
                kept[:] = sorted(kept + [(far[i], start + i) for i in islice(others, count)])[:count]
    return best


def nearest_words(
    model: SentenceModel, words: Sequence[str], *, count: int = 6, min_count: int = 20
) -> dict[str, list[list[str]]]:
    """The same among the words that training met `min_count` times, each read as a sentence of its own."""
    known = zip(model.vocabulary.words, model.vocabulary.counts, strict=True)
    common = [word for word, n in known if n >= min_count and word.isalpha()]
    return nearest_sentences(model, words, common, count=count)
