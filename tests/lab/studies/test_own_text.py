from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import synsem
from synsem.lab.corpora.registry import load_corpus
from synsem.lab.experiments.settings import Settings
from synsem.lab.studies.own_text import OwnJob, train_on_own_text
from synsem.models.registry import MODELS, shipped_models
from synsem.training.records import Record

NEW = [
    f"A <b>zorblat</b> {verb} the cart." for verb in ("pulls", "lifts", "paints", "sells", "finds", "hides")
]
BRIEF = {"steps": 2, "validations": 1, "batch_size": 8, "precision": "float32"}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("own") / "mine.txt"
    path.write_text("\n".join([s.text for s in load_corpus("synthetic").dev[:200]] + NEW + ["=<b>"]))
    return path


@pytest.fixture
def job(file, tmp_path):
    return OwnJob(file, "loom", tmp_path / "saved", tmp_path / "runs", changes=BRIEF)


@pytest.fixture(scope="module")
def text(file):
    return OwnJob(file, "loom", file.parent / "none", file.parent).read()


@pytest.mark.parametrize("name", shipped_models())
def test_adapting_adds_the_new_words_and_changes_no_vector(job, text, name):
    plan = replace(job, model=name).plan(text)
    assert plan.original.unknown_words("zorblat") and not plan.start.unknown_words("zorblat")
    known = ["A man is playing with a dog."]
    for before, after in zip(
        plan.original.encode(known)[:2], plan.start.eval().encode(known)[:2], strict=True
    ):
        assert after == pytest.approx(before, abs=1e-5)


@pytest.mark.parametrize(
    ("name", "fine_tune"), [*((name, False) for name in MODELS), ("ta-vae", True), ("decvae", True)]
)
def test_every_model_trains_into_a_folder_that_opens(job, name, fine_tune):
    folder = train_on_own_text(replace(job, model=name, fine_tune=fine_tune))
    model = synsem.load(folder)
    assert model.name == name
    assert np.isfinite(model.encode(NEW).content).all()
    assert ("before/test" in Record.read(folder / "record.json").scores) == fine_tune


def test_the_model_is_saved_before_it_is_scored(job, monkeypatch):
    def fail(*_):
        raise NotImplementedError("this device lacks an operation")

    job = replace(job, model="lone-encoder")
    with monkeypatch.context() as patch, pytest.raises(NotImplementedError):
        patch.setattr(OwnJob, "evaluate", fail)
        train_on_own_text(job)
    before = synsem.load(job.folder).fingerprint()
    assert "Not scored yet" in (job.folder / "report.html").read_text(encoding="utf-8")
    assert synsem.load(train_on_own_text(job)).fingerprint() == before
    assert "own/test" in Record.read(job.folder / "record.json").scores
    assert "Not scored yet" not in (job.folder / "report.html").read_text(encoding="utf-8")


class AsPoorAsMPS(TorchDispatchMode):
    """Refuses float64 and eigenvectors anywhere but on the CPU."""

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        result = operation(*arguments, **options or {})
        for tensor in tree_leaves(result):
            if isinstance(tensor, torch.Tensor) and not tensor.is_cpu:
                assert tensor.dtype != torch.float64 and "linalg_eig" not in str(operation), operation
        return result


@pytest.mark.parametrize("name", ["loom", "ta-vae"])
def test_an_accelerator_without_float64_trains_scores_and_saves(job, name, accelerator):
    with AsPoorAsMPS():
        folder = train_on_own_text(replace(job, model=name, device=accelerator.type))
    assert np.isfinite(Record.read(folder / "record.json").scores["own/test"]["loss"])


def test_fine_tuning_lowers_the_test_loss_and_reports_text_as_text(job):
    folder = train_on_own_text(replace(job, changes=BRIEF | {"steps": 12}))
    record = Record.read(folder / "record.json")
    assert record.scores["own/test"]["loss"] < record.scores["before/test"]["loss"]
    assert "zorblat" not in (folder / "record.json").read_text()
    assert "=&lt;b&gt;" in (folder / "report.html").read_text(encoding="utf-8")
    assert "under two words,'=<b>" in (folder / "dropped.csv").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"changes": {"width": 32}}, "cannot change its sizes.*width"),
        ({"changes": {"stepz": 3}}, "did you mean 'steps'"),
        ({"model": "dae", "fine_tune": True}, "only be trained from scratch"),
    ],
)
def test_an_impossible_plan_is_explained(job, text, options, message):
    with pytest.raises(synsem.InputError, match=message):
        replace(job, **options).plan(text)


def test_a_folder_with_someone_elses_files_is_refused_before_training(job):
    job.folder.mkdir()
    (job.folder / "config.json").write_text("precious")
    with pytest.raises(synsem.InputError, match=r"would overwrite its config\.json"):
        job.read()


def test_a_five_line_file_sets_the_job_and_survives_papermill(file, tmp_path, monkeypatch):
    parameters = file.with_name("mine.yaml")
    parameters.write_text("corpus: mine.txt\nmodel: vae\nfine_tune: false\nsave_to: here\nbatch_size: 64\n")
    monkeypatch.chdir(tmp_path)
    settings = Settings.from_file(parameters)
    monkeypatch.chdir(tmp_path.parent)
    job = OwnJob.of(Settings.of(**settings.model_dump(mode="json")))
    assert (job.corpus, job.model, job.fine_tune) == (str(file), "vae", False)
    assert (job.folder, job.changes) == (tmp_path / "here", {"batch_size": 64})


def test_a_profiles_own_sizes_are_not_forced_on_users_text():
    quick = Settings.of().model_dump(mode="json")
    del quick["own"]
    assert Settings.of(**quick).own == {}
    assert Settings.of(profile="quick", steps=7, seeds=3, models={"loom": {"width": 32}}).own == {
        "steps": 7,
        "seed": 3,
        "width": 32,
    }
