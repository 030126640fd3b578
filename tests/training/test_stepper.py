import pytest
import torch
from torch.testing import assert_close

from synsem.lab.studies.speed.training import PlainStep
from synsem.models.ta_vae import TAVAE
from synsem.training.config import TrainingConfig
from synsem.training.stepper import Stepper, seed_step

pytestmark = pytest.mark.usefixtures("small_cutoffs")

CONFIG = TrainingConfig(steps=5, learning_rate=0.01, clip=1, weight_decay=0.1, precision="float32")
# All different, so that no two can be swapped unnoticed.
WEIGHTS = {
    "kl_syntax": 0.3,
    "kl_content": 0.6,
    "multitask_syntax": 1.2,
    "multitask_content": 2.0,
    "adversary_syntax": 0.8,
    "adversary_content": 0.4,
}


@pytest.mark.parametrize("clamp", [True, False])
@pytest.mark.parametrize("leaves", ["states", "latent"])
@pytest.mark.parametrize("softmax", ["adaptive", "exact"])
def test_the_fast_step_equals_the_plain_one(
    tiny_model, small_corpus, short_sentences, softmax, leaves, clamp
):
    settings = WEIGHTS | {"softmax": softmax, "leaves": leaves, "clamp_adversaries": clamp}
    ours, oracle = tiny_model(TAVAE, **settings), tiny_model(TAVAE, **settings)
    assert len(ours.decoder.softmax.tails) == (2 if softmax == "adaptive" else 0)
    fast, plain = Stepper(ours, CONFIG), PlainStep(oracle, CONFIG)
    for step in range(CONFIG.steps):
        batch = ours.batch_of([*small_corpus.train[step::8], *short_sentences])
        assert_close(fast(batch, step)["loss"], plain(batch.sentences, batch.merges, step))
    assert_close(ours.state_dict(), oracle.state_dict(), atol=1e-4, rtol=0)


def test_bfloat16_tracks_float32_and_keeps_float32_weights(model_kind, tiny_model, small_corpus):
    def third_step(precision):
        model = tiny_model(model_kind)
        stepper = Stepper(model, CONFIG.replace(precision=precision))
        terms = [stepper(model.batch_of(small_corpus.train[:8]), step) for step in range(3)]
        assert {weight.dtype for weight in model.parameters()} == {torch.float32}
        return terms[-1]

    mixed, full = third_step("bfloat16"), third_step("float32")
    assert mixed["nll"] != full["nll"]
    assert_close(mixed, full, atol=0.02, rtol=0.01)


def test_noise_depends_on_the_seed_and_the_step_alone():
    def noise(seed, step):
        seed_step(seed, step, torch.device("cpu"))
        return tuple(torch.rand(2).tolist())

    assert len({noise(seed, step) for _ in range(2) for seed in range(5) for step in range(5)}) == 25


def test_an_accelerators_steps_equal_the_cpus(model_kind, tiny_model, small_corpus, accelerator, monkeypatch):
    def third_step(device):
        model = tiny_model(model_kind).to(device)
        stepper = Stepper(model, CONFIG)
        return [stepper(model.batch_of(small_corpus.train[:8]), step) for step in range(3)][-1]

    def on_the_cpu(draw):
        return lambda *shape, device="cpu": draw(*shape).to(device)

    for name in ("rand", "randn"):  # each kind of device has noise of its own
        monkeypatch.setattr(torch, name, on_the_cpu(getattr(torch, name)))
    assert_close(third_step(accelerator), third_step("cpu"), atol=1e-2, rtol=1e-3, check_device=False)
