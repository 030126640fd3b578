"""VGVAE, DecVAE and the lone encoders: their losses against the equations, and their training."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from sklearn.metrics import mutual_info_score
from torch.testing import assert_close

import synsem
from synsem.data import paraphrases
from synsem.lab.evaluation.spaces import mask_information, score_components
from synsem.models import vgvae
from synsem.models.decvae import DecVAE
from synsem.models.lone_encoder import LoneEncoder
from synsem.models.pair_encoders import content_vector, syntax_vector
from synsem.models.vgvae import VGVAE
from synsem.nn.von_mises_fisher import VonMisesFisher
from synsem.text.vocabulary import BOS, EOS
from synsem.training.config import TrainingConfig
from synsem.training.loop import Validation, fit
from synsem.training.stepper import Stepper

SHAPES = [
    (kind, {"encoder": encoder, "decoder": decoder})
    for kind in (VGVAE, DecVAE)
    for encoder, decoder in (("average", "bag"), ("lstm", "lstm"))
]
SHAPES += [(kind, {"pooling": "positions"}) for kind in (VGVAE, DecVAE)]
SHAPES += [(DecVAE, {"encoder": "positional"})]
SHORT = paraphrases("short", [("Stop", "The dog stops now"), ("Dogs bark", "Go")])
ESTIMATES = {"loss", "mutual_information", "total_correlation", "dimension_kl"}  # these depend on the batch


def batch_of(model, pairs):
    return model.prepare(pairs).batch(np.arange(len(pairs)), model.device)


@pytest.fixture
def no_noise(monkeypatch):
    monkeypatch.setattr(vgvae, "reparameterise", lambda q: q.mean)
    monkeypatch.setattr(VonMisesFisher, "rsample", lambda q: q.loc)


@pytest.mark.parametrize(("kind", "changes"), SHAPES)
@pytest.mark.usefixtures("no_noise")
def test_padding_changes_no_loss(kind, changes, tiny_model, small_pairs):
    model, pairs = tiny_model(kind, **changes).eval(), [*small_pairs[:3], *SHORT]
    together = model.report(batch_of(model, pairs))
    alone = [model.report(batch_of(model, [pair])) for pair in pairs]
    for term in together.keys() - ESTIMATES:
        assert_close(together[term], torch.stack([report[term] for report in alone], 1).flatten(), msg=term)


@pytest.mark.parametrize("kind", [VGVAE, DecVAE])
@pytest.mark.usefixtures("no_noise")
def test_nll_and_prl_are_sums_over_positions_and_components(kind, tiny_model, small_pairs):
    model = tiny_model(kind).eval()
    batch = batch_of(model, small_pairs[:1])
    words, q = batch.words[0][batch.words[0] > 0], model.infer(batch.words)
    y, z = content_vector(q.q_content.loc), syntax_vector(q.u)[:1]
    g = sum(reading.log_masks[0, : len(words)].exp() for reading in q.readings.values()) / 2
    g = torch.cat([g, torch.full_like(g[:1], 1 / g.shape[1])])
    inputs, targets = torch.tensor([[BOS, *words]]), [*words, EOS]
    states = model.decoder._states(model.syntax_reader.embedding, inputs, z)[0][0]
    for term, content in (("nll", y[:1]), ("prl", y[1:])):
        log_probs = model.decoder.softmax.log_probs(states, model.decoder.contexts(content)[0])
        expected = -sum(g[t] @ log_probs[t, :, word] for t, word in enumerate(targets)) / len(targets)
        assert_close(model.report(batch)[term][0], expected)


def test_the_loss_is_the_weighted_sum_of_its_terms(tiny_model, small_pairs):
    weights = {"kl_syntax": 0.3, "kl_content": 0.2, "prl": 2, "wpl": 3, "dpl": 5}
    model = tiny_model(DecVAE, gamma=0.7, beta=4, **weights)
    [(_, loss, terms)] = model.stages(batch_of(model, small_pairs[:6]), 0.5)
    weights |= {"nll": 1, "mask_kl": 0.7, "total_correlation": 0.3 * 3}
    assert all(terms[name] != 0 for name in weights)
    assert_close(loss, sum(weight * terms[name] for name, weight in weights.items()))


@pytest.mark.parametrize(("sees_word", "is_likelihood"), [(True, False), (False, True)])
def test_a_blind_mask_makes_the_bag_decoders_mixture_a_distribution(sees_word, is_likelihood, tiny_model):
    model = tiny_model(DecVAE, decoder="bag", mask_sees_word=sees_word).eval()
    model.syntax_reader.embedding.weight.data *= 300
    model.decoder.softmax.weight.data *= 300
    words = torch.arange(1, len(model.vocabulary)).expand(2, -1)  # every word but the padding
    y, z = torch.randn(2, 1, 10), torch.randn(2, 10)
    decoded = model.decoder(model.syntax_reader.embedding, y, z, words)
    total = (decoded.log_probs[:, :, 0] + decoded.log_masks).exp().sum((1, 2))
    assert torch.allclose(total, torch.ones(2), atol=0.01) == is_likelihood


@pytest.mark.parametrize("kind", [VGVAE, DecVAE])
def test_training_holds_the_syntax_latent_to_a_set_rate(kind, tiny_model, small_pairs, small_corpus):
    model = tiny_model(kind, syntax_rate=8, kl_syntax=0.5)
    stepper = Stepper(model, TrainingConfig(steps=60, learning_rate=0.03, precision="float32"))
    for step in range(60):
        stepper(batch_of(model, small_pairs[:8]), step)
    assert score_components(model.eval(), small_corpus.train[:16]).scores["rate"] == pytest.approx(8, abs=1)


def test_the_fitted_total_correlation_can_take_the_splits_place(tiny_model, small_pairs):
    def loss_and_correlation(beta):
        model = tiny_model(DecVAE, estimator="fit", beta=beta, kl_syntax=0.5)
        model.syntax_head.linear.weight.data[..., :2] *= 300  # the means, which start under the noise
        torch.manual_seed(0)
        [(_, loss, terms)] = model.stages(batch_of(model, small_pairs[:6]), 0.5)
        return loss, terms["total_correlation"]

    (plain, correlation), (penalised, _) = map(loss_and_correlation, (1, 5))
    assert correlation > 0.01
    assert_close(penalised - plain, 0.5 * 4 * correlation, atol=1e-4, rtol=1e-3)


def test_hard_masks_have_scikit_learns_mutual_information_and_flat_ones_have_none():
    components, tags = np.random.default_rng(0).integers(3, size=(2, 50))
    assert mask_information(np.eye(3)[components], tags) == pytest.approx(mutual_info_score(components, tags))
    assert mask_information(np.full((50, 3), 1 / 3), tags) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("name", ["prl", "dpl", "wpl"])
def test_each_loss_has_a_switch(name, tiny_model, small_pairs):
    model = tiny_model(DecVAE, **{name: 0})
    [stage] = model.stages(batch_of(model, small_pairs[:4]), 0.5)
    assert {"prl", "dpl", "wpl"} - stage.terms.keys() == {name}


def test_dpl_waits_for_its_start(tiny_model, small_pairs):
    model = tiny_model(VGVAE, dpl_start=0.5)
    early, late = (next(model.stages(batch_of(model, small_pairs[:4]), at)).terms["dpl"] for at in (0.4, 0.5))
    assert early == 0 < late


def test_dpl_encodes_each_sentences_own_negative(tiny_model, small_pairs):
    model = tiny_model(LoneEncoder)
    batch = batch_of(model, [*small_pairs[:5], *SHORT])
    [stage] = model.stages(batch, 1.0)
    vectors = torch.nn.functional.normalize(model.content_mean(batch.words))
    cosines = vectors[:7] @ vectors[7:].T
    others = cosines.masked_fill(torch.eye(7, dtype=bool), -1)
    hinges = [(0.4 - cosines.diagonal() + others.amax(side)).relu() for side in (0, 1)]
    assert_close(stage.terms["dpl"], torch.cat(hinges).mean())


def test_without_attention_every_component_has_an_equal_share(tiny_model):
    tokens, masks = tiny_model(DecVAE, attention=False).masks("The dog barks.")
    assert tokens == ["The", "dog", "barks", "."]
    assert_allclose([*masks.values()], np.full((2, 4, 5), 0.2), rtol=1e-6)


def test_a_word_average_ignores_order_and_a_bilstm_does_not(tiny_model):
    z = tiny_model(VGVAE, encoder="lstm").eval().encode(["the man sold it", "it sold the man"])
    assert_allclose(*z.content, atol=1e-6)
    assert not np.allclose(*z.syntax, atol=1e-4)


def test_a_model_that_cannot_write_says_so(tiny_model):
    with pytest.raises(synsem.InputError, match="bag-of-words decoder"):
        tiny_model(DecVAE, decoder="bag").reconstruct(["A dog."])
    lone = tiny_model(LoneEncoder)
    assert lone.encode(["A dog."]).syntax.shape == (1, 0)
    with pytest.raises(synsem.InputError, match="no decoder"):
        lone.transfer(content=["A dog."], syntax=["A cat."])


def test_a_saved_model_comes_back_the_same(pair_kind, tiny_model, tmp_path):
    model, texts = tiny_model(pair_kind).eval(), ["The man sold it.", "dog " * 999]
    model.save(tmp_path)
    assert_close(synsem.load(tmp_path).encode(texts)[:2], model.encode(texts)[:2], atol=0, rtol=0)


def test_a_resumed_run_is_bit_identical_queue_and_all(pair_kind, tiny_model, small_pairs, tmp_path):
    def run(name, stop_at=None):
        model, calls = tiny_model(pair_kind, extra_pairs=5), iter(range(9))

        def check(_):
            if (call := next(calls)) == stop_at:
                raise KeyboardInterrupt
            return Validation(-model.queue.identities.sum().item() - 1e6 * call, {})

        training = TrainingConfig(steps=9, batch_size=4, validations=3, precision="float32")
        return [row["dpl"] for row in fit(model, small_pairs, training, check, tmp_path / name).curves]

    with pytest.raises(KeyboardInterrupt):
        run("broken", stop_at=1)
    assert run("broken") == run("whole")


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
@pytest.mark.parametrize("count", [1, 2])
def test_tiny_batches_of_very_short_sentences_train(pair_kind, tiny_model, precision, count):
    model = tiny_model(pair_kind, dpl_start=0)
    Stepper(model, TrainingConfig(precision=precision))(batch_of(model, SHORT[:count]), 0)
    assert all(weight.isfinite().all() for weight in model.parameters())


@pytest.mark.parametrize("kind", [VGVAE, DecVAE])
def test_a_tiny_model_learns_to_say_its_sentences_back(kind, tiny_model, small_corpus, small_pairs):
    model = tiny_model(kind, decoder_size=32, output_size=16, concentration_scale=500)
    stepper = Stepper(model, TrainingConfig(steps=150, learning_rate=0.02, precision="float32"))
    for step in range(150):
        stepper(batch_of(model, small_pairs[:2]), step)
    texts = [sentence.text for sentence in small_corpus.train[:4]]
    assert model.eval().reconstruct(texts) == model.reconstruct(texts, beam=3) == texts


def test_an_accelerator_trains_and_agrees_with_the_cpu(pair_kind, tiny_model, small_pairs, accelerator):
    model = tiny_model(pair_kind, dpl_start=0).to(accelerator)
    stepper = Stepper(model, TrainingConfig())
    assert all(stepper(batch_of(model, small_pairs[:8]), step)["loss"].isfinite() for step in range(3))
    there = model.eval().encode(["The man sold it."])
    assert_close(there[:2], model.cpu().encode(["The man sold it."])[:2], atol=1e-4, rtol=1e-4)
