"""Runs that other processes train: `devices`, and what happens when one of them dies."""

import os
import threading
import time
from types import SimpleNamespace

import psutil
import pytest
import torch
from safetensors.torch import load_file
from torch.testing import assert_close

from synsem import InputError
from synsem.lab.experiments import workers, workers as shards
from synsem.lab.experiments.runner import train_model
from synsem.lab.experiments.settings import Settings
from synsem.lab.experiments.workers import WorkerError
from synsem.lab.studies import sweeps


def kill_a_member_after_the_first_checkpoint(runs, finished):
    while not finished.is_set() and not list(runs.glob("*/checkpoint.safetensors")):
        time.sleep(0.005)
    for child in psutil.Process().children(recursive=True):
        if child.environ().get("RANK") == "1":
            child.kill()


@pytest.mark.parametrize("name", ["ta-vae", "decvae"])
def test_two_processes_resume_after_one_is_killed_and_end_where_one_does(tmp_path, name):
    settings = Settings.of(profile="smoke", output_dir=str(tmp_path / "two"), devices=2, device="cpu")
    changes = {"steps": 24, "validations": 4, "learning_rate": 1e-3}
    finished = threading.Event()
    killer = threading.Thread(target=kill_a_member_after_the_first_checkpoint, args=(settings.runs, finished))
    killer.start()
    try:
        with pytest.raises(WorkerError):
            train_model(settings, name, **changes)
    finally:
        finished.set()
        killer.join()
    [checkpoint] = settings.runs.glob("*/checkpoint.safetensors")
    assert 0 < next(x for key, x in load_file(checkpoint).items() if key.endswith("/step")) < 24

    together = train_model(settings, name, **changes)
    alone = train_model(settings.replace(devices=1, output_dir=str(tmp_path / "one")), name, **changes)
    assert (together.record.name, together.record.hardware["processes"]) == (alone.record.name, 2)
    assert together.record.cost["sentences_seen"] == alone.record.cost["sentences_seen"]
    assert_close(together.record.curves, alone.record.curves, rtol=1e-2, atol=1e-2)


def test_several_devices_are_refused_on_windows(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "sys", SimpleNamespace(platform="win32", executable="python"))
    settings = Settings.of(profile="smoke", output_dir=str(tmp_path), devices=2, device="cpu")
    with pytest.raises(InputError, match="on Windows, one run takes one device"):
        train_model(settings, "vae")


def test_runs_that_go_on_at_once_see_different_gpus(tmp_path, monkeypatch):
    both, shown = threading.Barrier(2, timeout=30), []

    def start(command, env, **_):
        shown.append(env["CUDA_VISIBLE_DEVICES"])
        both.wait()
        raise OSError("that is far enough")

    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(workers, "subprocess", SimpleNamespace(Popen=start, PIPE=None, STDOUT=None))
    settings = Settings.of(profile="smoke", output_dir=str(tmp_path), seeds=[0, 1, 2, 3], grid={"vae": None})
    sweeps.run_sweep(settings, jobs=2)
    assert sorted(shown[:2]) == sorted(shown[2:]) == ["0", "1"]


def test_a_notebooks_process_takes_its_share_of_the_gpus():
    with shards.job_pool([{"CUDA_VISIBLE_DEVICES": "3"}]) as pool:
        assert pool.submit(os.getenv, "CUDA_VISIBLE_DEVICES").result() == "3"
