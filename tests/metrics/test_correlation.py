import numpy as np
import pytest
from scipy import stats
from sklearn.metrics.pairwise import paired_cosine_distances

from synsem.metrics.statistics import cosines, pearson, pearson_replicates


def test_cosines_and_pearson_equal_the_references():
    a, b = np.random.default_rng(0).normal(size=(2, 30, 5))
    assert cosines(a, b) == pytest.approx(1 - paired_cosine_distances(a, b))
    assert pearson(a.T, b.T) == pytest.approx(100 * stats.pearsonr(a, b).statistic)


def test_what_does_not_vary_scores_zero():
    assert pearson(np.ones(4), np.arange(4.0)) == cosines(np.zeros((1, 3)), np.ones((1, 3)))[0] == 0


def test_the_bootstrap_interval_is_near_fishers():
    x, noise = np.random.default_rng(0).normal(size=(2, 1000))
    interval = np.percentile(pearson_replicates(x, x + noise, 2000, seed=0), [2.5, 97.5])
    assert interval == pytest.approx(
        100 * np.array(stats.pearsonr(x, x + noise).confidence_interval()), abs=0.6
    )
