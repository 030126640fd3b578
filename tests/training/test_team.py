"""Two gloo processes on loopback, against one process with the whole batch."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from synsem.errors import InputError
from synsem.lab.experiments import workers
from synsem.lab.experiments.settings import Settings
from synsem.training.stepper import Team, check_team

MODELS = ["ta-vae", "dss-vae", "decvae", "vgvae"]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    made = {}
    for size in (1, 2):
        made[size] = tmp_path_factory.mktemp(f"team-of-{size}")
        script = Path(__file__).with_name("team_steps.py")
        result = subprocess.run(
            [sys.executable, *workers._torchrun(size), script, made[size]],
            env=workers._environment(Settings.of(threads=1), size),
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert result.returncode == 0, result.stderr[-3000:]
    return made


@pytest.mark.parametrize("name", MODELS)
def test_two_processes_make_the_updates_of_one(folders, name):
    alone, together = (load_file(folders[size] / f"{name}-checkpoint-0") for size in (1, 2))
    assert alone.keys() == together.keys()
    # Adam's moments hold the gradients' own scale, which the weights alone would not show.
    moments = [key for key in alone if key.endswith("exp_avg")]
    assert moments
    for key in moments:
        torch.testing.assert_close(together[key], alone[key], rtol=1e-2, atol=1e-5, msg=key)
    for key in alone:
        if key.startswith("buffer/"):
            torch.testing.assert_close(together[key], alone[key], rtol=0, atol=1e-3, msg=key)


@pytest.mark.parametrize("name", MODELS)
def test_both_hold_the_same_weights_and_log_the_whole_batch(folders, name):
    first, second = (load_file(folders[2] / f"{name}-{rank}") for rank in (0, 1))
    torch.testing.assert_close(first, second, rtol=0, atol=0)
    alone = load_file(folders[1] / f"{name}-0")
    logs = [key for key in alone if key.startswith("log/")]
    torch.testing.assert_close({k: first[k] for k in logs}, {k: alone[k] for k in logs}, rtol=1e-3, atol=1e-3)


def test_only_the_first_writes(folders):
    assert not list(folders[2].glob("*-checkpoint-1"))


@pytest.mark.parametrize("length", range(1, 12))
def test_shares_cover_a_batch_once_and_their_weights_give_its_mean(length):
    batch, teams = np.arange(length) ** 2, [Team(rank, 3) for rank in range(3)]
    parts = [team.part_of(batch) for team in teams]
    shares = [batch[part.start : part.stop] if part else batch for part in parts]
    weighted = [t.weight_of(p) * share.mean() for t, p, share in zip(teams, parts, shares, strict=True)]
    assert np.mean(weighted) == pytest.approx(batch.mean())
    assert length < 3 or np.concatenate(shares).tolist() == batch.tolist()


def test_more_gpus_than_there_are_is_refused():
    with pytest.raises(InputError, match="this machine has"):
        check_team(torch.device("cuda"), torch.cuda.device_count() + 1)
