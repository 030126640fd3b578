import pytest
import torch
from torch import nn
from torch.testing import assert_close

from synsem.nn.decoder import Decoder, drop_words, inputs_and_targets
from synsem.text.vocabulary import BOS, EOS, PAD, UNK


@pytest.mark.parametrize("rate", [0, 0.3, 1])
def test_word_dropout_hides_words_at_its_rate_and_spares_the_specials(rate):
    inputs = torch.tensor([BOS, EOS, PAD, 4, 9]).repeat(5000, 1)
    dropped = drop_words(inputs, rate)
    assert torch.equal(dropped[:, :3], inputs[:, :3])
    assert ((dropped == inputs) | (dropped == UNK)).all()
    assert (dropped[:, 3:] == UNK).float().mean(0).tolist() == pytest.approx([rate] * 2, abs=0.02)


def test_each_sentence_ends_at_its_own_length():
    inputs, targets = inputs_and_targets(torch.tensor([[4, 5, 6], [7, PAD, PAD]]), torch.tensor([3, 1]))
    assert inputs.tolist() == [[BOS, 4, 5, 6], [BOS, 7, PAD, PAD]]
    assert targets.tolist() == [[4, 5, 6, EOS], [7, EOS, PAD, PAD]]


@pytest.mark.parametrize("reminded", [False, True])
@pytest.mark.parametrize("cutoffs", [(), (5,)])
@torch.no_grad()
def test_teacher_forcing_equals_writing_word_by_word(cutoffs, reminded):
    embedding, z = nn.Embedding(12, 6), torch.randn(1, 4)
    decoder = Decoder(embedding, 8, 4, cutoffs, reminded)
    state, total = decoder.initial_state(z), 0
    for previous, word in zip([BOS, 4, 11, 7], [4, 11, 7, EOS], strict=True):
        log_probs, state = decoder.step(embedding, torch.tensor([previous]), state)
        total -= log_probs[:, word]
    assert_close(decoder.nll(embedding, z, torch.tensor([[4, 11, 7, PAD]]), torch.tensor([3]), 0), total)


@torch.no_grad()
def test_a_search_is_offered_no_padding_no_second_start_and_no_empty_sentence():
    embedding = nn.Embedding(12, 6)
    decoder = Decoder(embedding, 8, 4, (), False)
    log_probs, _ = decoder.step(embedding, torch.tensor([BOS, 5]), decoder.initial_state(torch.randn(2, 4)))
    assert [set(row.isinf().nonzero()[:, 0].tolist()) for row in log_probs] == [{PAD, BOS, EOS}, {PAD, BOS}]
