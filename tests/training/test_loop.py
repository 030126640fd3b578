import copy
import math

import pytest
from torch.testing import assert_close

from synsem import InputError
from synsem.errors import DivergedError
from synsem.models.vae import VAE
from synsem.training.config import TrainingConfig
from synsem.training.loop import Validation, fit

CONFIG = TrainingConfig(steps=8, validations=4, batch_size=8, precision="float32")


class Script:
    """A validation that gives these verdicts in turn, and remembers the weights that it saw."""

    def __init__(self, *losses, warnings=()):
        self.losses, self.warnings, self.weights = list(losses), warnings, []

    def __call__(self, model):
        assert not model.training
        self.weights.append(copy.deepcopy(model.state_dict()))
        if not self.losses:
            raise KeyboardInterrupt
        return Validation(self.losses.pop(0), {"extra": 0.5}, self.warnings)


@pytest.fixture
def fitted(tiny_model, small_corpus, tmp_path):
    def run(validate, kind=VAE, checkpoint="checkpoint", **changes):
        model = tiny_model(kind)
        return model, fit(
            model, small_corpus.train, CONFIG.replace(**changes), validate, tmp_path / checkpoint
        )

    return run


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_a_resumed_run_is_bit_identical(fitted, model_kind, precision):
    settings = {"kind": model_kind, "precision": precision, "batch_size": 64, "steps": 12}
    straight, last_leg = Script(4, 3, 2, 1), Script(1)
    whole, expected = fitted(straight, checkpoint="straight", **settings)
    assert expected.sentences > 64  # the run crosses into a second epoch
    for leg in (Script(4), Script(3, 2)):
        with pytest.raises(KeyboardInterrupt):
            fitted(leg, **settings)
    resumed, progress = fitted(last_leg, **settings)
    assert len(last_leg.weights) == 1
    assert_close(resumed.state_dict(), whole.state_dict(), atol=0, rtol=0)
    assert (progress.curves, progress.sentences) == (expected.curves, expected.sentences)


def test_the_best_weights_are_kept_not_the_last(fitted):
    script = Script(3, 1, 2, 1)
    model, progress = fitted(script)
    assert (progress.best_step, progress.best_loss) == (4, 1)
    assert_close(model.state_dict(), script.weights[1], atol=0, rtol=0)
    rows = [(row["step"], row["dev_loss"], row["dev_extra"]) for row in progress.curves]
    assert rows == [(2, 3, 0.5), (4, 1, 0.5), (6, 2, 0.5), (8, 1, 0.5)]


def test_the_best_weights_outlive_an_interruption(fitted):
    before = Script(3, 1, 2, warnings=["Early."])
    with pytest.raises(KeyboardInterrupt):
        fitted(before)
    model, progress = fitted(Script(5))
    assert_close(model.state_dict(), before.weights[1], atol=0, rtol=0)
    assert progress.best_warnings == ["Early."]


@pytest.mark.parametrize(("dev_loss", "learning_rate"), [(math.nan, 4e-3), (0, 1e30)])
def test_divergence_leaves_the_last_checkpoint(fitted, tmp_path, dev_loss, learning_rate):
    with pytest.raises(KeyboardInterrupt):
        fitted(Script(3))
    saved = (tmp_path / "checkpoint").read_bytes()
    with pytest.raises(DivergedError, match="not finite by step 4"):
        fitted(Script(dev_loss), learning_rate=learning_rate)
    assert (tmp_path / "checkpoint").read_bytes() == saved


def test_a_truncated_checkpoint_is_named(fitted, tmp_path):
    fitted(Script(1), steps=1)
    (tmp_path / "checkpoint").write_bytes((tmp_path / "checkpoint").read_bytes()[:-9])
    with pytest.raises(InputError, match="checkpoint is not a whole"):
        fitted(Script())


def test_a_warning_is_shown_once_and_not_at_the_very_start(fitted, capsys):
    fitted(Script(*range(8), warnings=["Idle space."]), validations=8)
    warnings = [line for line in capsys.readouterr().err.splitlines() if "Idle" in line]
    assert warnings == ["Warning at step 2: Idle space."]


def test_repeats_apply_by_source(tiny_model, small_corpus, short_sentences, tmp_path):
    sentences = [short_sentences[2], small_corpus.train[0]]  # of two lengths, so two steps an epoch
    config = CONFIG.replace(steps=2, validations=1, repeats={"short": 5})
    assert fit(tiny_model(VAE), sentences, config, Script(1), tmp_path / "checkpoint").sentences == 6


def test_a_misspelt_source_is_refused(fitted):
    with pytest.raises(InputError, match="did you mean 'passive'"):
        fitted(Script(), repeats={"pasive": 2})
