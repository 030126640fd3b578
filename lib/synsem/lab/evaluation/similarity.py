"""Semantic textual similarity: how well each space's cosines follow people's ratings of meaning."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import CountVectorizer

from synsem.data import Rated
from synsem.lab.corpora.benchmarks import BENCHMARK
from synsem.lab.evaluation.scored import Items, Scored, vectors_by_space
from synsem.metrics.statistics import cosines, pearson, pearson_replicates
from synsem.models.base import Latents, SentenceModel

AVERAGE = "average"  # the unweighted mean over all subsets but the benchmark
DRAWS = 500
FLOORS = {"untrained": "VGVAE, untrained", "n-grams": "Character n-grams, untrained"}


class CharacterGrams:
    """A floor that learns nothing: the content vector says which character 2- to 4-grams a sentence has."""

    def encode(self, sentences: Sequence[str]) -> Latents:
        """Vectors compare only within one call."""
        grams = CountVectorizer(analyzer="char_wb", ngram_range=(2, 4), binary=True, dtype=np.float32)
        vectors = grams.fit_transform(sentences).toarray()
        return Latents(vectors[:, :0], vectors)


def pair_cosines(model: SentenceModel, pairs: Sequence[Rated]) -> dict[str, NDArray[np.float64]]:
    """Each pair's cosine, by space."""
    spaces = vectors_by_space(model, [text for pair in pairs for text in (pair.first, pair.second)])
    return {space: cosines(vectors[::2], vectors[1::2]) for space, vectors in spaces.items()}


def correlations(model: SentenceModel, pairs: Sequence[Rated]) -> dict[str, float]:
    """Pearson's r × 100 between cosines and ratings, by space."""
    gold = np.array([pair.similarity for pair in pairs])
    return {space: float(pearson(found, gold)) for space, found in pair_cosines(model, pairs).items()}


def score_similarity(model: SentenceModel, subsets: Mapping[str, Sequence[Rated]]) -> Scored:
    """Scores such as "content_benchmark", and under "subsets" each one's r with its 95% interval.

    The ratings are others' work and stay out of records, so the items hold bootstrap replicates as well
    as the benchmark's cosines.
    """
    values: dict[str, dict[str, Any]] = {}  # by space, then subset: r, followed by its replicates
    items: Items = {}
    for seed, (name, pairs) in enumerate(subsets.items()):
        gold = np.array([pair.similarity for pair in pairs])
        for space, found in pair_cosines(model, pairs).items():
            replicates = pearson_replicates(found, gold, DRAWS, seed)
            values.setdefault(space, {})[name] = np.append(pearson(found, gold), replicates)
            if name == BENCHMARK:
                items[f"{space}_cosines"] = found
    scores: dict[str, Any] = {"subsets": {}}
    for space, rows in values.items():
        if others := [row for name, row in rows.items() if name != BENCHMARK]:
            rows[AVERAGE] = np.mean(others, axis=0)
        scores["subsets"][space] = {
            name: np.append(row[0], np.percentile(row[1:], [2.5, 97.5])).round(1).tolist()
            for name, row in rows.items()
        }
        for name in filter(rows.__contains__, (BENCHMARK, AVERAGE)):
            scores[f"{space}_{name}"] = float(rows[name][0])
            items[f"{space}_{name}"] = rows[name][1:].round(2)
    return Scored(scores, items)
