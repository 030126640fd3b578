import pytest
import torch
from torch.testing import assert_close

from synsem.models import ta_vae, vae
from synsem.models.registry import MODELS

VARIANTS = [(name, {}) for name in ("dae", "vae", "ta-vae")]
VARIANTS += [("ta-vae", {"leaves": "latent", "merge_target": "valid"})]


@pytest.mark.parametrize(("name", "changes"), VARIANTS)
@pytest.mark.usefixtures("small_cutoffs")
def test_padding_changes_no_loss(name, changes, tiny_model, small_corpus, short_sentences, monkeypatch):
    for module in (vae, ta_vae):  # noise depends on the batch's shape
        monkeypatch.setattr(module, "reparameterise", lambda q: q.mean + q.log_var)
    model = tiny_model(MODELS[name], **changes).eval()
    sentences = [*small_corpus.train[:5], *short_sentences]
    together = model.report(model.batch_of(sentences))
    alone = [model.report(model.batch_of([sentence])) for sentence in sentences]
    assert_close(together, {term: torch.cat([report[term] for report in alone]) for term in together})


def test_words_are_dropped_only_in_training(tiny_model, small_corpus):
    model, plain = (tiny_model(MODELS["dae"], word_dropout=rate) for rate in (0.5, 0))
    batch = model.batch_of(small_corpus.train[:4])
    assert not torch.equal(model.train().report(batch)["nll"], plain.report(batch)["nll"])
    assert torch.equal(model.eval().report(batch)["nll"], plain.report(batch)["nll"])


def test_inference_and_training_read_a_sentence_alike(model_kind, tiny_model, small_corpus):
    model, sentences = tiny_model(model_kind).eval(), small_corpus.train[:6]
    z, batch = model.encode([sentence.text for sentence in sentences]), model.batch_of(sentences)
    spaces = model.posteriors(batch)
    expected = (
        [spaces["syntax"].mean, spaces["content"].mean] if spaces else model.latent_mean(batch).chunk(2, 1)
    )
    assert_close([torch.from_numpy(z.syntax), torch.from_numpy(z.content)], expected)
