"""Batches that other processes make are the ones that the trainer would have made."""

import os
import signal
import time
from contextlib import closing
from itertools import islice, repeat
from operator import call

import numpy as np
import psutil
import pytest
from torch.testing import assert_close

from synsem.data import Rewrite, alone
from synsem.models.registry import MODELS
from synsem.training import loop
from synsem.training.config import TrainingConfig
from synsem.training.prefetching import prefetched
from synsem.training.runs import untrained


@pytest.fixture
def loom(small_corpus, tiny_config):
    """A tiny model, and what it learns from."""
    sentences = small_corpus.train
    pairs = zip(sentences[:16], sentences[16:32], strict=True)
    rewrites = [*alone(sentences), *(Rewrite(a.id, (a.tree, b.tree), "pairs") for a, b in pairs)]
    config = tiny_config(MODELS["loom"], width=16, memory=16, content_size=16, meaning_share=0.5)
    return untrained(MODELS["loom"], config, rewrites), rewrites


def after_the_workers_start(make, items, workers):
    """`prefetched`, but kept busy with fillers until it reads ahead, so that workers make all the items."""
    fillers = []

    def after_fillers():
        while not fillers:
            fillers.append(np.arange(1))
            time.sleep(0.05)  # the workers need the core
            yield fillers[0]
        yield from items

    with closing(prefetched(make, after_fillers(), workers)) as made:
        for result in made:
            if fillers:
                fillers.clear()
            else:
                yield result


def trained(model, rewrites, path):
    config = TrainingConfig(steps=8, batch_size=4, validations=2, precision="float32")
    model = model.copy(model.config).to(model.device)
    return loop.fit(
        model, rewrites, config, lambda _: loop.Validation(0.0, {}), path
    ).curves, model.state_dict()


def test_prefetching_changes_no_weight(loom, tmp_path, monkeypatch):
    plain = trained(*loom, tmp_path / "plain")
    monkeypatch.setattr(loop, "_workers", lambda *_: 1)
    monkeypatch.setattr(loop, "prefetched", after_the_workers_start)
    assert_close(trained(*loom, tmp_path / "ahead"), plain, rtol=0, atol=0)


def test_an_accelerator_prefetches_and_learns_the_same(loom, accelerator, tmp_path, monkeypatch):
    model, rewrites, asked = loom[0].to(accelerator), loom[1], []
    monkeypatch.setattr(loop, "cores_for", lambda _: 3)
    monkeypatch.setattr(loop, "prefetched", lambda *a: asked.append(a[2]) or after_the_workers_start(*a))
    ahead = trained(model, rewrites, tmp_path / "ahead")[0]
    monkeypatch.setattr(loop, "cores_for", lambda _: 1)
    assert_close(ahead, trained(model, rewrites, tmp_path / "plain")[0], rtol=1e-2, atol=1e-2)
    assert asked == [2]


@pytest.mark.skipif(os.name == "nt", reason="there, a signal ends a process")
def test_a_worker_outlasts_ctrl_c_and_ends_with_the_batches():
    with closing(prefetched(call, repeat(os.getpid), 1)) as makers:
        worker = next(maker for maker in makers if maker != os.getpid())
        os.kill(worker, signal.SIGINT)
        assert {*islice(makers, 10)} == {worker}
        process = psutil.Process(worker)
    assert psutil.wait_procs([process], timeout=30) == ([process], [])
