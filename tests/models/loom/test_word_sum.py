from collections import Counter

import pytest
import torch
from torch.testing import assert_close

from synsem.models.loom.spaces import WordSum, matching_loss


@pytest.fixture
def words():
    return WordSum([0] * 4 + [10_000 // rank for rank in range(1, 500)], 128, gain=0.5).requires_grad_(False)


def test_a_sum_unpacks_into_its_lemmas_with_their_repeats(words):
    rows = torch.randint(4, 500, (20, 12))
    rows[:, 1] = rows[:, 0]
    for row, found in zip(rows.tolist(), words.unpack(words(rows)), strict=True):
        assert {lemma: round(amount) for lemma, amount in found.items() if abs(amount) > 0.1} == Counter(row)


def test_an_unknown_lemma_matches_itself_and_no_other(words):
    known, same, again, other = words.of_lemmas([["a"], ["a", "zyx"], ["zyx", "a"], ["a", "猫"]], {"a": 4})
    assert_close(known, words(torch.tensor([[4, 0]]))[0])
    assert_close(same, again)
    assert torch.cosine_similarity(same - known, other - known, dim=0).abs() < 0.3


def test_the_matching_loss_has_its_closed_form():
    expected = torch.log(1 + 3 * torch.exp(torch.tensor(-2.0)))
    assert_close(matching_loss(torch.eye(4), 7 * torch.eye(4), 0.5), expected)
