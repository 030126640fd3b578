import pytest
import torch
from torch.testing import assert_close

import synsem
from synsem.models.decvae import DecVAE
from synsem.models.vgvae import Whitening


def test_fitted_vectors_are_centred_and_uncorrelated_and_can_be_mapped_back():
    vectors = 3 + torch.randn(2000, 4) @ (torch.eye(4) + 0.3 * torch.ones(4, 4))
    whitening = Whitening(4)
    assert_close(whitening(vectors), vectors)
    whitening.fit(vectors)
    white = whitening(vectors)
    assert_close(white.mean(0), torch.zeros(4), atol=1e-5, rtol=0)
    assert_close(4 * white.T.cov(), torch.eye(4), atol=0.03, rtol=0)
    assert_close(whitening.inverse(white), vectors)


def test_whitening_changes_a_models_syntax_vectors_and_not_what_it_writes(tiny_model, small_corpus, tmp_path):
    model, texts = tiny_model(DecVAE).eval(), [sentence.text for sentence in small_corpus.train]
    with torch.no_grad():
        for name, weight in model.decoder.named_parameters():
            weight *= 0 if "bias" in name else 4
    before, written = model.encode(texts), (model.reconstruct(texts[:8]), model.sample(4))
    assert len(set(written[1])) > 1
    for _ in range(2):  # a second fit replaces the first
        model.whiten_syntax(texts)
        model.save(tmp_path)
        after = synsem.load(tmp_path).encode(texts)
        assert abs(after.syntax.mean(0)).max() < 1e-4 < abs(before.syntax.mean(0)).max()
        assert_close(after.content, before.content)
        assert (model.reconstruct(texts[:8]), model.sample(4)) == written


@pytest.mark.parametrize("rows", [0, 1, 3])
def test_vectors_that_do_not_vary_are_refused(rows):
    with pytest.raises(synsem.InputError, match="two sentences that differ"):
        Whitening(4).fit(torch.ones(rows, 4))
