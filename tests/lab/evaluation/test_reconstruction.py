from statistics import mean
from types import SimpleNamespace

import pytest

from synsem.data import Sentence
from synsem.lab.evaluation.generation import score_reconstruction

SENTENCES = [Sentence("", text, "", "") for text in ("The otter ate a crab.", "Herons don't swim.")]


def score(rewrite):
    return score_reconstruction(SimpleNamespace(reconstruct=lambda texts: [*map(rewrite, texts)]), SENTENCES)


@pytest.mark.parametrize("rewrite", [str, str.upper, lambda text: text.replace(".", " .")])
def test_case_and_spacing_cost_nothing(rewrite):
    assert score(rewrite).scores["bleu"] == pytest.approx(100)


def test_an_unknown_word_is_a_miss():
    scores, items = score(lambda text: text.replace("crab", "<unk>"))
    assert items["bleu_counts"].tolist() == [[6, 6, 5, 3, 2, 1], [5, 5, 5, 4, 3, 2]]
    product, expected = 1, {}
    for n, precision in enumerate([10 / 11, 7 / 9, 5 / 7, 3 / 5], 1):
        product *= precision
        expected[f"bleu_{n}"] = 100 * product ** (1 / n)
    assert scores == pytest.approx(expected | {"bleu": mean(expected.values())})


def test_empty_outputs_score_zero():
    assert score(lambda text: "").scores["bleu"] == 0
