import math
from functools import partial

import pytest
import torch

from synsem.models.dae import DAE
from synsem.models.ta_vae import TAVAE
from synsem.models.vae import VAE
from synsem.training.config import TrainingConfig
from synsem.training.loop import fit
from synsem.training.validation import collapse_warning, validate


def test_the_loss_is_a_mean_over_sentences_not_batches(tiny_model, small_corpus):
    model, dev = tiny_model(DAE).eval(), small_corpus.train
    expected = model.report(model.batch_of(dev))["loss"].mean().item()
    assert validate(model, dev).loss == pytest.approx(expected)


def test_validation_has_noise_of_its_own(model_kind, tiny_model, small_corpus):
    model, stream = tiny_model(model_kind).eval(), torch.get_rng_state()
    first = validate(model, small_corpus.dev)
    assert torch.equal(torch.get_rng_state(), stream)
    torch.manual_seed(99)
    assert validate(model, small_corpus.dev) == first


@pytest.mark.parametrize(("dead", "alive"), [("syntax", "content"), ("content", "syntax")])
def test_only_the_space_that_equals_the_prior_is_reported(tiny_model, small_corpus, dead, alive):
    model = tiny_model(TAVAE).eval()
    with torch.no_grad():
        model.heads[dead].weight.zero_()
        model.heads[dead].bias.zero_()
        model.heads[alive].weight[:4] *= 10_000
    verdict = validate(model, small_corpus.dev)
    assert verdict.warnings == [collapse_warning(dead)]
    for figure in ("kl", "active", "information"):
        assert verdict.values[f"{figure}_{dead}"] == pytest.approx(0, abs=1e-6)
    assert verdict.values[f"active_{alive}"] == 4
    assert verdict.values[f"information_{alive}"] == pytest.approx(math.log(8), abs=1e-3)
    assert {"tree_adversary_accuracy", "words_adversary_accuracy"} <= verdict.values.keys()


@pytest.mark.parametrize(("kl", "collapsed"), [(20, ["syntax", "content"]), (0.01, [])])
def test_training_warns_of_a_real_collapse_and_only_then(tiny_model, small_corpus, tmp_path, kl, collapsed):
    model = tiny_model(VAE, kl_syntax=kl, kl_content=kl, anneal_midpoint=0)
    sentences = [sentence for sentence in small_corpus.train if len(sentence.tokens) == 10]
    config = TrainingConfig(steps=100, validations=1, learning_rate=0.02, precision="float32")
    progress = fit(model, sentences, config, partial(validate, dev=sentences), tmp_path / "checkpoint")
    assert progress.best_warnings == [collapse_warning(space) for space in collapsed]
    assert (progress.curves[-1]["dev_kl_syntax"] < 0.05) == bool(collapsed)
