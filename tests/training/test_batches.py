from itertools import islice

import numpy as np
import pytest
from hypothesis import given, strategies as st

from synsem.training.loop import endless_batches, epoch_batches


@given(st.lists(st.tuples(st.integers(1, 4), st.integers(1, 3)), min_size=1), st.integers(1, 6))
def test_an_epoch_visits_each_example_its_number_of_times_without_padding(examples, size):
    lengths, repeats = np.array(examples).T
    batches = epoch_batches(lengths, repeats.astype(float), size, 0, 0)
    assert np.bincount(np.concatenate(batches)).tolist() == repeats.tolist()
    assert all(len(batch) <= size and len(set(lengths[batch])) == 1 for batch in batches)


def test_fractional_repeats_hold_on_average():
    repeats = np.array([0.25, 1.0, 2.5])
    visits = [i for epoch in range(1000) for i in epoch_batches(np.ones(3, int), repeats, 9, 0, epoch)[0]]
    assert np.bincount(visits) / 1000 == pytest.approx(repeats, abs=0.05)


def test_the_order_follows_the_seed_mixes_lengths_and_changes_each_epoch():
    lengths = np.arange(60) % 3

    def two_epochs(seed):
        return [batch.tolist() for batch in islice(endless_batches(lengths, np.ones(60), 5, seed), 24)]

    batches = two_epochs(0)
    assert batches == two_epochs(0) != two_epochs(1)
    assert sorted(map(sorted, batches[:12])) != sorted(map(sorted, batches[12:]))
    assert (np.diff([lengths[batch[0]] for batch in batches[:12]]) < 0).any()
