import torch
from torch.testing import assert_close

from synsem.models.pair_decoders import WordPosition


def test_it_is_the_cross_entropy_over_each_sentences_own_positions():
    head, embedded, z = WordPosition(4, 3, 8, positions=5), torch.randn(3, 7, 4), torch.randn(3, 3)
    lengths, expected = torch.tensor([1, 4, 7]), []  # the last is longer than there are classes
    for words, latent, n in zip(embedded, z, lengths, strict=True):
        logits = head.layers((head.from_word(words[:n]) + head.from_latent(latent)).relu())[:, :n]
        expected.append(torch.nn.functional.cross_entropy(logits, torch.arange(n).clamp(max=4)))
    assert_close(head(embedded, z, torch.arange(7) < lengths[:, None]), torch.stack(expected))
