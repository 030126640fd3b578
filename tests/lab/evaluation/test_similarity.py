from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from synsem import Latents
from synsem.data import Rated
from synsem.lab.evaluation.similarity import score_similarity
from synsem.models.vae import VAE


def test_scores_are_scipys_and_the_average_is_unweighted(tiny_model, small_corpus):
    model, texts = tiny_model(VAE).eval(), [sentence.text for sentence in small_corpus.train]
    pairs = [Rated(a, b, i % 5) for i, (a, b) in enumerate(pairwise(texts))]
    subsets = {"benchmark": pairs[:20], "small": pairs[20:28], "large": pairs[28:]}

    def by_hand(rated, space):
        first, second, gold = zip(*rated, strict=True)
        a, b = (getattr(model.encode(side), space) for side in (first, second))
        cosines = [x @ y / np.linalg.norm(x) / np.linalg.norm(y) for x, y in zip(a, b, strict=True)]
        return 100 * stats.pearsonr(cosines, gold).statistic

    scores, items = score_similarity(model, subsets)
    for space in ("syntax", "content"):
        benchmark, small, large = (by_hand(rated, space) for rated in subsets.values())
        assert scores[f"{space}_benchmark"] == pytest.approx(benchmark, abs=0.01)
        assert scores[f"{space}_average"] == pytest.approx((small + large) / 2, abs=0.01)
        value, low, high = scores["subsets"][space]["large"]
        assert low < value == pytest.approx(large, abs=0.06) and value < high
    assert not any("gold" in name for name in items)


def test_a_model_with_one_space_is_scored_on_that_one():
    def encode(texts):  # a text is an angle
        angles = np.radians([float(text) for text in texts])
        return Latents(np.empty((len(texts), 0)), np.column_stack([np.cos(angles), np.sin(angles)]))

    rated = [Rated("0", "90", 0), Rated("10", "70", 1), Rated("0", "0", 2)]
    scores, _ = score_similarity(SimpleNamespace(encode=encode), {"benchmark": rated})
    assert scores.keys() == {"subsets", "content_benchmark"}
    assert scores["content_benchmark"] == pytest.approx(100)
