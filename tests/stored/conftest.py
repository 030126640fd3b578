"""Each folder v1, v2, ... holds what one release wrote. Later releases must pass on all of them."""

import json
import runpy
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from synsem.models.registry import MODELS
from synsem.training.config import TrainingConfig
from synsem.training.runs import train
from synsem.training.validation import validate

HERE = Path(__file__).parent


@pytest.fixture(scope="session", params=sorted(HERE.glob("v*")), ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(scope="session")
def expected(release):
    return json.loads((release / "expected.json").read_bytes())


@pytest.fixture(scope="session")
def make():
    return SimpleNamespace(**runpy.run_path(str(HERE / "make.py")))


@pytest.fixture
def copy(release, tmp_path):
    """For tests that change the files."""
    return shutil.copytree(release, tmp_path / release.name)


@pytest.fixture
def resume(copy, expected, make):
    """Asks for a stored run again, and returns it with the number of validations that this took."""

    def ask(name):
        about, calls = expected["runs"][name], []
        kind = MODELS[about["model"]]
        corpus = make.corpus_for(kind)

        def counted(model):
            calls.append(model)
            return validate(model, corpus.dev)

        parts = kind, kind.config_class(**about["config"]), TrainingConfig(**about["training"]), corpus
        return train(*parts, counted, runs_dir=copy / "runs", device="cpu"), len(calls)

    return ask
