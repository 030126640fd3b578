from collections import Counter

import pytest
import torch
from hypothesis import given, strategies as st
from torch.nn.utils.rnn import pad_sequence

from synsem.models.adversarial import bag_of_words_accuracy, bag_of_words_loss

SENTENCES = st.lists(st.lists(st.integers(1, 7), min_size=1, max_size=12), min_size=1, max_size=4)


def logits_and_words(sentences):
    return torch.randn(len(sentences), 8), pad_sequence(list(map(torch.tensor, sentences)), batch_first=True)


@given(SENTENCES)
def test_the_loss_is_the_cross_entropy_with_the_word_frequencies(sentences):
    logits, words = logits_and_words(sentences)
    expected = [
        -sum(count / len(sentence) * p[word].log().item() for word, count in Counter(sentence).items())
        for sentence, p in zip(sentences, logits.softmax(-1), strict=True)
    ]
    assert bag_of_words_loss(logits, words).tolist() == pytest.approx(expected, abs=1e-5)


@given(SENTENCES)
def test_accuracy_is_the_overlap_with_as_many_likeliest_words(sentences):
    logits, words = logits_and_words(sentences)
    expected = [
        len(present.intersection(ranking[: len(present)])) / len(present)
        for present, ranking in zip(map(set, sentences), (-logits).argsort().tolist(), strict=True)
    ]
    assert bag_of_words_accuracy(logits, words).tolist() == pytest.approx(expected)
