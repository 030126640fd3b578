import numpy as np
import pytest
from hypothesis import given, strategies as st

from synsem.training.config import TrainingConfig


def rates(**settings):
    config = TrainingConfig(steps=100, learning_rate=2, **settings)
    return [config.learning_rate_at(step) for step in range(100)]


def test_the_learning_rate_schedules():
    assert rates(warmup=0.1) == pytest.approx(np.interp(range(100), [-1, 9, 10, 100], [0, 2, 2, 0]))
    assert rates(warmup=0) == pytest.approx(np.linspace(2, 0, 101)[:-1])
    assert rates(schedule="constant") == [2] * 100


@given(st.integers(1, 200), st.integers(1, 30))
def test_validations_are_evenly_spaced_and_end_the_run(steps, validations):
    config = TrainingConfig(steps=steps, validations=validations)
    due = [step for step in range(1, steps + 1) if config.validates_after(step)]
    assert (len(due), due[-1]) == (min(steps, validations), steps)
    assert np.ptp(np.diff([0, *due])) <= 1
