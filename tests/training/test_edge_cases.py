import pytest
import torch

from synsem import InputError
from synsem.lab.studies.speed.training import PlainStep
from synsem.models.ta_vae import TAVAE
from synsem.models.vae import VAE
from synsem.training.config import TrainingConfig
from synsem.training.loop import fit
from synsem.training.stepper import Stepper
from synsem.training.validation import validate


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
@pytest.mark.parametrize("length", [1, 2, 3])
def test_a_batch_of_very_short_sentences_trains(model_kind, tiny_model, short_sentences, length, precision):
    model = tiny_model(model_kind)
    Stepper(model, TrainingConfig(precision=precision))(model.batch_of([short_sentences[length - 1]]), 0)
    assert all(weight.isfinite().all() for weight in model.parameters())


@pytest.mark.parametrize("length", [1, 2, 3])
def test_the_plain_step_agrees_on_very_short_sentences(tiny_model, short_sentences, length):
    ours, oracle, config = tiny_model(TAVAE), tiny_model(TAVAE), TrainingConfig(precision="float32")
    batch = ours.batch_of([short_sentences[length - 1]])
    expected = PlainStep(oracle, config)(batch.sentences, batch.merges, 0)
    torch.testing.assert_close(Stepper(ours, config)(batch, 0)["loss"], expected)


def test_an_empty_dev_set_is_refused(tiny_model):
    with pytest.raises(InputError, match="dev"):
        validate(tiny_model(VAE).eval(), [])


def test_training_leaves_an_accelerators_random_stream_alone(tiny_model, small_corpus, accelerator, tmp_path):
    model, backend = tiny_model(VAE).to(accelerator), getattr(torch, accelerator.type)
    stream, config = backend.get_rng_state(), TrainingConfig(steps=2)
    fit(model, small_corpus.train, config, lambda m: validate(m, small_corpus.dev), tmp_path / "checkpoint")
    assert torch.equal(backend.get_rng_state(), stream)
