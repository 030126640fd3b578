"""The shape of each space: its clusters, what they have in common, and a map in two dimensions."""

from collections import Counter
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.manifold import TSNE
from sklearn.metrics import adjusted_mutual_info_score, silhouette_samples

from synsem.corpora.corpus import Corpus, Sentence, stable_shuffle
from synsem.evaluation.scored import Items, Scored
from synsem.evaluation.vectors import vectors_by_space
from synsem.models.base import SentenceModel, Vectors
from synsem.trees.brackets import read_tree
from synsem.trees.templates import outline

SENTENCES = 1000
CLUSTERS = 6  # as many as the thesis sees in its syntax space


def score_clusters(model: SentenceModel, corpus: Corpus) -> Scored:
    """k-means in each space. Under "names" is each syntax cluster's commonest template, with its share."""
    templates = np.array([outline(read_tree(sentence.tree)) for sentence in _sample(corpus)])
    scores: dict[str, Any] = {}
    items: Items = {}
    for space, vectors in _vectors(model, corpus).items():
        count = min(CLUSTERS, len(np.unique(vectors, axis=0)), len(vectors) - 1)
        found = items[f"cluster_{space}"] = KMeans(count, n_init=4, random_state=0).fit_predict(vectors)
        several = len({*found}) > 1
        items[f"silhouette_{space}"] = silhouette_samples(vectors, found) if several else 0.0 * found
        scores[f"silhouette_{space}"] = float(items[f"silhouette_{space}"].mean())
        scores[f"templates_{space}"] = float(adjusted_mutual_info_score(templates, found))
    groups = [templates[items["cluster_syntax"] == k].tolist() for k in np.unique(items["cluster_syntax"])]
    commonest = [(*Counter(group).most_common(1)[0], len(group)) for group in groups]
    scores["names"] = [[name, round(count / size, 3)] for name, count, size in commonest]
    return Scored(scores, items)


def map_spaces(model: SentenceModel, corpus: Corpus) -> Scored:
    """t-SNE of the same sentences in each space: the items are their places, (n, 2)."""
    items: Items = {}
    for space, vectors in _vectors(model, corpus).items():
        tsne = TSNE(perplexity=min(30, len(vectors) / 3), max_iter=500, random_state=0)
        items[space] = tsne.fit_transform(vectors).astype(np.float64).round(1)
    return Scored({"sentences": len(items["content"])}, items)


def _vectors(model: SentenceModel, corpus: Corpus) -> dict[str, Vectors]:
    return vectors_by_space(model, [sentence.text for sentence in _sample(corpus)])


def _sample(corpus: Corpus) -> list[Sentence]:
    return stable_shuffle(corpus.test, "clusters")[:SENTENCES]
