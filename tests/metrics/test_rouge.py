import pytest

from synsem.metrics.rouge import rouge


# From py-rouge 1.1, with the settings of Chen et al.'s eval.py.
@pytest.mark.parametrize(
    ("output", "reference", "expected"),
    [
        ("the cat sat on the mat .", "on the mat , a cat was sitting .", [61.538, 36.364, 52.523]),
        ("children went running home", "the child goes home and runs", [80, 25, 65.516]),
        ("a heron waits", "the old heron often waits by the weir", [36.364, 0, 43.699]),
        ("snow", "rain", [0, 0, 0]),
    ],
)
def test_equals_py_rouge(output, reference, expected):
    assert [*rouge(output, reference).values()] == pytest.approx(expected, abs=1e-3)


def test_only_the_first_hundred_words_count():
    assert rouge("rain " * 100 + "snow", "rain " * 100)["rougeL"] == 100
