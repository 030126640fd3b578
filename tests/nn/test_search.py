from collections import Counter
from functools import cache
from itertools import product

import pytest
import torch

from synsem.nn.search import _likeliest, beam_search, roll_out
from synsem.text.vocabulary import BOS, EOS

WORDS, LIMIT = (4, 5), 4
STARTS = list(range(1, 25))


@cache
def next_word(history):
    """A random language model whose state is its whole history, as the digits of one number."""
    logits = 1.5 * torch.randn(6, generator=torch.Generator().manual_seed(history))
    logits[:EOS] = -torch.inf
    logits[EOS] -= 1
    return logits.log_softmax(0)


def step(words, state):
    state = state * 10 + words[:, None]
    return torch.stack([next_word(history) for history in state[:, 0].tolist()]), state


def states(starts):
    return torch.tensor(starts)[:, None]


def log_prob(start, words):
    history, total = start * 10 + BOS, 0.0
    for word in words:
        total += next_word(history)[word].item()
        history = history * 10 + word
    return total


def every_sentence(start):
    sentences = (words for length in range(LIMIT + 1) for words in product(WORDS, repeat=length))
    return {words: log_prob(start, (*words, EOS)[:LIMIT]) for words in sentences}


def slow_beam(start, width):
    beam = [()]
    for _ in range(LIMIT):
        grown = [(*words, word) for words in beam if EOS not in words for word in (EOS, *WORDS)]
        grown += [words for words in beam if EOS in words]
        beam = sorted(grown, key=lambda words: -log_prob(start, words))[:width]
    return [word for word in beam[0] if word != EOS]


def test_a_wide_beam_finds_the_likeliest_sentence_where_greed_does_not():
    best = [list(max(scores, key=scores.get)) for scores in map(every_sentence, STARTS)]
    assert beam_search(step, states(STARTS), LIMIT, width=32) == best
    assert roll_out(step, states(STARTS), LIMIT) != best


@pytest.mark.parametrize("width", [1, 2, 3])
def test_a_narrow_beam_equals_a_slow_one(width):
    assert beam_search(step, states(STARTS), LIMIT, width=width) == [slow_beam(s, width) for s in STARTS]


def test_a_beam_of_one_is_greedy():
    greedy = roll_out(step, states(STARTS), LIMIT)
    assert len(set(map(len, greedy))) > 2  # rows must finish at different times
    assert beam_search(step, states(STARTS), LIMIT, width=1) == greedy


def sampled(limit, temperature, size=8000):
    generator = torch.Generator().manual_seed(0)
    drawn = roll_out(step, states([3] * size), limit, temperature=temperature, generator=generator)
    return Counter({words: count / size for words, count in Counter(map(tuple, drawn)).items()})


def test_sentences_are_sampled_as_often_as_their_probability():
    shares, scores = sampled(LIMIT, 1.0), every_sentence(3)
    expected = torch.tensor(list(scores.values())).exp().tolist()
    assert [shares[words] for words in scores] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("temperature", [0.5, 3.0])
def test_temperature_takes_a_root_of_the_probabilities(temperature):
    shares, odds = sampled(1, temperature), next_word(30 + BOS)[EOS:].exp() ** (1 / temperature)
    assert [shares[()], shares[4,], shares[5,]] == pytest.approx((odds / odds.sum()).tolist(), abs=0.02)


@pytest.mark.parametrize("words", [3, 320, 1000, 1024])
def test_the_likeliest_words_are_those_of_a_full_sort(words):
    log_probs = torch.randn(40, words)
    expected = [part[:, :5] for part in log_probs.sort(descending=True)]
    torch.testing.assert_close(list(_likeliest(log_probs, 5)), expected)
