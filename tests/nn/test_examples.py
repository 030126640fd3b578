from collections import Counter

import numpy as np
from hypothesis import given, strategies as st

from synsem.nn.examples import Ragged, groups_of_one_length


@given(st.lists(st.lists(st.integers(1, 99), max_size=6), min_size=1), st.data())
def test_any_choice_of_rows_comes_back_padded(rows, data):
    chosen = data.draw(st.lists(st.integers(0, len(rows) - 1), min_size=1))
    width = max(len(rows[i]) for i in chosen)
    assert Ragged(rows).padded(np.array(chosen)).tolist() == [(rows[i] + [0] * width)[:width] for i in chosen]


@given(st.lists(st.integers(1, 4)), st.integers(1, 5))
def test_groups_are_the_fewest_that_cover_everything_without_padding(lengths, size):
    groups = groups_of_one_length(lengths, size)
    assert sorted(i for group in groups for i in group) == list(range(len(lengths)))
    assert all(len(group) <= size and len({lengths[i] for i in group}) == 1 for group in groups)
    assert len(groups) == sum(-(-count // size) for count in Counter(lengths).values())
