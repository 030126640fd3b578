"""On a made-up machine, whose clock and load the tests set."""

from collections import namedtuple
from types import SimpleNamespace

import pytest
import torch

import synsem
from synsem.models.vae import VAE
from synsem.nn import hardware as threads
from synsem.parsing.parse import shipped_parser
from synsem.training.config import TrainingConfig
from synsem.training.loop import Validation, fit

Times = namedtuple("Times", "user idle iowait")


class Machine:
    def __init__(self, monkeypatch, cores, ours=None, quota=None):
        self.now, self.own, self.busy = 0.0, 0.0, [0.0] * cores
        ours = ours or set(range(cores))
        clock = SimpleNamespace(monotonic=lambda: self.now, process_time=lambda: self.own)
        monkeypatch.setattr(threads, "time", clock)
        monkeypatch.setattr(threads, "psutil", self)
        monkeypatch.setattr(threads, "os", SimpleNamespace(sched_getaffinity=lambda _: ours))
        monkeypatch.setattr(threads, "joblib", SimpleNamespace(cpu_count=lambda: quota or len(ours)))
        monkeypatch.setattr(threads, "LOAD", threads.Load())

    def cpu_times(self, percpu):
        return [Times(busy, (self.now - busy) / 2, (self.now - busy) / 2) for busy in self.busy]

    def run(self, loads, own=0.0):
        """For a second, with each core this busy. `own` cores of that are this process's."""
        self.now, self.own = self.now + 1, self.own + own
        self.busy = [busy + load for busy, load in zip(self.busy, loads, strict=True)]


@pytest.fixture
def two_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


@pytest.mark.parametrize(
    ("loads", "own", "limits", "free"),
    [
        ([1, 1], 2, {}, 2),
        ([1, 1], 1.9, {}, 2),
        ([1, 1], 1.3, {}, 1),
        ([1, 1], 0.1, {}, 1),
        ([1, 1, 1, 1, 1, 1, 0, 0], 4, {}, 6),
        ([1, 1, 0, 0], 0, {"ours": {2, 3}}, 2),
        ([0, 0, 1, 0], 0, {"ours": {2, 3}}, 1),
        ([0, 0, 0, 0], 0, {"quota": 2}, 2),
    ],
)
def test_only_other_programs_on_our_cores_count(monkeypatch, loads, own, limits, free):
    Machine(monkeypatch, len(loads), **limits).run(loads, own)
    assert threads.LOAD.free_cores() == free


def test_this_machines_load_can_be_read(monkeypatch):
    monkeypatch.setattr(threads, "WINDOW", 1e-9)
    assert 1 <= threads.Load().free_cores() <= threads.psutil.cpu_count()


def test_training_gives_way_and_comes_back(monkeypatch, two_threads, tiny_model, small_corpus, tmp_path):
    machine, loads, used = Machine(monkeypatch, 4), [[1] * 4, [0] * 4, [1] * 4, [1] * 4], []

    def validate(_):
        used.append(torch.get_num_threads())
        machine.run(loads.pop(0))
        return Validation(0.0, {})

    config = TrainingConfig(steps=4, validations=4, batch_size=4)
    fit(tiny_model(VAE), small_corpus.train, config, validate, tmp_path / "checkpoint")
    assert used == [2, 1, 2, 1]
    assert torch.get_num_threads() == 2


def test_encoding_and_parsing_give_way_too(monkeypatch, two_threads, tiny_model):
    model, used = tiny_model(VAE), []
    Machine(monkeypatch, 2).run([1, 1])
    with torch.nn.modules.module.register_module_forward_pre_hook(
        lambda module, _: used.append((module is shipped_parser(), torch.get_num_threads()))
    ):
        model.encode(["Otters swim."])
        synsem.parse(["Otters swim."])
    assert set(used) == {(False, 1), (True, 1)}
    assert torch.get_num_threads() == 2
