import math
import random

import pytest
from nltk.translate.bleu_score import corpus_bleu
from sacrebleu import BLEU

from synsem.metrics.ngrams import bleu_counts, cumulative_bleu


def sentences(rng, shortest, longest):
    return [rng.choices("abc", k=rng.randint(shortest, longest)) for _ in range(30)]


def bleu(outputs, references):
    return cumulative_bleu(bleu_counts(outputs, references)).tolist()


@pytest.mark.parametrize("longest", [3, 7, 12, 20])
def test_equals_sacrebleu(longest):
    rng = random.Random(longest)
    outputs, references = sentences(rng, 0, longest), sentences(rng, 1, 12)
    expected = [
        BLEU(tokenize="none", smooth_method="none", max_ngram_order=n)
        .corpus_score([*map(" ".join, outputs)], [[*map(" ".join, references)]])
        .score
        for n in range(1, 5)
    ]
    assert bleu(outputs, references) == pytest.approx(expected)


@pytest.mark.parametrize("longest", [7, 12, 20])
def test_equals_nltk(longest):
    rng = random.Random(longest)
    outputs = sentences(rng, 4, longest)  # NLTK counts one 4-gram even in a shorter sentence
    references = sentences(rng, 1, 12)
    expected = corpus_bleu([[r] for r in references], outputs, weights=[(1 / n,) * n for n in range(1, 5)])
    assert bleu(outputs, references) == pytest.approx([100 * score for score in expected])


def test_repeats_are_clipped():
    assert bleu_counts([list("aaaa")], [list("aab")]).tolist() == [[4, 3, 2, 1, 0, 0]]


def test_a_copy_scores_100_and_half_of_it_pays_for_brevity():
    assert bleu([list("abcdefgh")], [list("abcdefgh")]) == pytest.approx([100] * 4)
    assert bleu([list("abcd")], [list("abcdefgh")]) == pytest.approx([100 / math.e] * 4)


@pytest.mark.filterwarnings("error")
def test_silence_scores_zero():
    assert bleu([[]], [list("abcd")]) == bleu([], []) == [0] * 4


def test_every_output_needs_a_reference():
    with pytest.raises(ValueError, match="shorter"):
        bleu_counts([["a"], ["b"]], [["a"]])
