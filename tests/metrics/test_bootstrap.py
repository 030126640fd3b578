import numpy as np
import pytest

from synsem.metrics.statistics import bootstrap

VALUES = np.random.default_rng(1).normal(5, 2, size=400)


def mean(drawn):
    return VALUES[drawn].mean()


def test_the_interval_of_a_mean_is_the_normal_one():
    value, low, high = bootstrap(mean, len(VALUES), draws=4000)
    margin = 1.96 * VALUES.std() / len(VALUES) ** 0.5
    assert value == VALUES.mean()
    assert (value - low, high - value) == pytest.approx((margin, margin), rel=0.08)


def test_pairing_cancels_what_two_systems_share():
    interval = bootstrap(lambda drawn: (VALUES + 1)[drawn].mean() - mean(drawn), len(VALUES), draws=50)
    assert interval == pytest.approx((1, 1, 1))


def test_the_seed_fixes_the_interval():
    first, again, other = (bootstrap(mean, len(VALUES), draws=50, seed=seed) for seed in (3, 3, 4))
    assert first == again != other
