import numpy as np
import pytest

from synsem.metrics.ngrams import copy_share, ngram_diversity, sentence_diversity
from synsem.metrics.transfer import length_slopes

SENTENCES = [text.split() for text in ("a b c d e", "a b c d e", "a b c x", "z")]


def test_counts_by_hand():
    assert sentence_diversity(SENTENCES) == 3 / 4
    assert ngram_diversity(SENTENCES) == pytest.approx((4 / 8 + 3 / 5 + 1 / 2) / 3)
    assert copy_share(SENTENCES, [SENTENCES[0], ["a", "b", "c"]]) == 2 / 4


def test_sentences_too_short_for_any_ngram_have_no_diversity():
    assert ngram_diversity([["a"], ["b"]]) == 0


def test_length_slopes_recover_a_known_mix():
    exemplar, content = np.random.default_rng(0).integers(3, 20, size=(2, 50))
    assert length_slopes(2 + 0.75 * exemplar + 0.25 * content, exemplar, content) == pytest.approx(
        (0.75, 0.25)
    )
