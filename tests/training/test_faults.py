"""Kills, interrupts, a full disk and rival processes lose nothing."""

import json
import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from torch.testing import assert_close

from synsem import InputError
from synsem.errors import DivergedError
from synsem.models.ta_vae import TAVAE
from synsem.training.config import TrainingConfig
from synsem.training.records import Record
from synsem.training.runs import train, update_record
from synsem.training.stepper import Stepper
from synsem.training.validation import validate

TRAINING = TrainingConfig(steps=8, validations=2, batch_size=8, precision="float32")
KILLED_MODELS = os.environ.get("SYNSEM_KILLED_MODELS", "ta-vae").split()
posix = pytest.mark.skipif(os.name != "posix", reason="it needs fork, signals and limits on file size")


@pytest.fixture(scope="module", params=KILLED_MODELS)
def trial(request, tmp_path_factory):
    program = Path(__file__).with_name("troubled_runs.py")
    command = [sys.executable, program, tmp_path_factory.mktemp("runs"), request.param]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[-3000:]
    return json.loads(result.stdout)[request.param]


@posix
def test_twenty_kills_change_nothing(trial):
    assert trial["exits"] == [-signal.SIGKILL] * 20
    assert trial["steps"] == sorted(trial["steps"])
    assert len(set(trial["steps"])) > 10
    assert trial["killed"] == trial["calm"]


@posix
def test_nor_do_a_request_to_stop_and_then_two_processes_at_once(trial):
    assert (trial["asked to stop"], trial["rivals"]) == (-signal.SIGTERM, [0, 0])
    assert trial["crowded"] == trial["calm"]


@pytest.fixture
def ask(tiny_config, small_corpus, tmp_path):
    def run(folder="runs"):
        check = partial(validate, dev=small_corpus.dev)
        return train(
            TAVAE, tiny_config(TAVAE), TRAINING, small_corpus, check, runs_dir=tmp_path / folder, device="cpu"
        )

    return run


@pytest.fixture
def during_update(monkeypatch):
    """Has something happen in the middle of a step, of which TA-VAE's has three updates."""

    def arrange(step, event):
        update, updates = Stepper._update, []

        def counted(stepper, *arguments):
            updates.append(arguments[0])
            if len(updates) == 3 * step - 1:
                event(stepper)
            update(stepper, *arguments)

        monkeypatch.setattr(Stepper, "_update", counted)
        return updates

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
    yield arrange
    signal.signal(signal.SIGINT, handler)


def interrupt(_):
    signal.raise_signal(signal.SIGINT)


def assert_same(run, other):
    assert_close(run.model.state_dict(), other.model.state_dict(), atol=0, rtol=0)
    assert run.record.curves == other.record.curves


@pytest.mark.parametrize("step", [1, 4, 7])
def test_an_interrupt_saves_its_step_and_none_is_taken_twice(ask, during_update, step):
    calm, updates = ask("calm"), during_update(step, interrupt)
    with pytest.raises(KeyboardInterrupt):
        ask()
    assert len(updates) == 3 * step
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert_same(ask(), calm)
    assert len(updates) == 3 * TRAINING.steps


def test_a_second_interrupt_does_not_wait(ask, during_update):
    calm, updates = ask("calm"), during_update(6, lambda _: [interrupt(_), interrupt(_)])
    with pytest.raises(KeyboardInterrupt):
        ask()
    assert len(updates) == 3 * 6 - 1
    assert_same(ask(), calm)


def test_an_interrupt_saves_no_weight_that_is_not_a_number(ask, during_update):
    calm = ask("calm")
    during_update(6, lambda stepper: [stepper.model.embedding.weight.data.fill_(float("nan")), interrupt(0)])
    with pytest.raises(DivergedError):
        ask()
    assert_same(ask(), calm)


@posix
def test_a_disk_that_takes_no_more_leaves_the_last_checkpoint(ask, during_update, tmp_path):
    import resource

    calm, usual = ask("calm"), resource.getrlimit(resource.RLIMIT_FSIZE)
    updates = during_update(6, lambda _: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, usual[1])))
    try:
        with pytest.raises(OSError, match=r"checkpoint\.safetensors"):
            ask()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert {path.name for path in tmp_path.glob("runs/*/*")} <= {"lock", "checkpoint.safetensors"}
    assert_same(ask(), calm)
    assert len(updates) == 3 * (8 + 4)


def test_another_models_checkpoint_is_refused(ask, during_update, tmp_path):
    weights = (ask("calm").folder / "weights.safetensors").read_bytes()
    during_update(2, interrupt)
    with pytest.raises(KeyboardInterrupt):
        ask()
    next(tmp_path.glob("runs/*/checkpoint.safetensors")).write_bytes(weights)
    with pytest.raises(InputError, match=r"checkpoint\.safetensors.*delete it"):
        ask()


def test_two_scorers_of_one_run_keep_each_others_scores(ask, small_corpus):
    first, second = ask(), ask()
    for run, name in ((first, "one"), (second, "two")):
        run.record.scores[f"{name}/test"] = {"score": 1.0}
        run.record.rows.append(name)
        update_record(run, small_corpus)
    stored = Record.read(first.folder / "record.json")
    assert ([*stored.scores], stored.rows) == (["one/test", "two/test"], ["one", "two"])
