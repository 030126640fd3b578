"""Runs the notebooks and the commands as a user does, on the smoke profile."""

import os
import shutil
import subprocess
import sys

import jupytext
import nbformat
import pytest

import synsem
from synsem.lab.experiments.project import project_root
from synsem.lab.experiments.settings import Settings
from synsem.lab.publishing.book import find_notebooks, run_book, tagged
from synsem.training.records import read_records

ROOT = project_root()
SMOKE = ROOT / "params" / "smoke.yaml"
WITH_EXERCISES = ["03", "04", "05", "09", "11", "12", "15"]


def command(*arguments, cwd=ROOT):
    offline = {name: value for name, value in os.environ.items() if name != "SYNSEM_DATA"}
    return subprocess.run(
        [sys.executable, "-m", *map(str, arguments)], cwd=cwd, env=offline, capture_output=True, text=True
    )


def project_files():
    files = [path for name in ("notebooks", "outputs", "params") for path in (ROOT / name).rglob("*")]
    return {path: path.stat().st_mtime_ns for path in files if not {"runs", "book"} & {*path.parts}}


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    output, before = tmp_path_factory.mktemp("job"), project_files()
    result = command("synsem", "run", SMOKE, "-p", "output_dir", output, "--jobs", 2, "--solutions")
    assert result.returncode == 0, result.stderr[-3000:]
    return output, result, before


def test_the_whole_book_runs_and_ends_with_its_report(job):
    output, result, _ = job
    report = output / "book" / "smoke" / "report.html"
    assert result.stdout.splitlines()[-1] == str(report)
    page = report.read_text(encoding="utf-8")
    for source in find_notebooks():
        assert f'href="{source.stem}.html"' in page
        assert report.with_name(f"{source.stem}.html").stat().st_size
    for expected in ("synthetic", "A constant sentence", "The shipped models on real English", "published"):
        assert expected in page


def marks(path):
    checks = tagged(nbformat.read(path, as_version=4), "check")
    return [cell.outputs[-1].data["text/plain"] for cell in checks]


@pytest.mark.parametrize("source", find_notebooks(WITH_EXERCISES), ids=lambda path: path.stem)
def test_each_model_has_exercises_that_are_open_and_whose_solutions_are_right(job, source):
    stored = marks(source.with_suffix(".ipynb"))
    assert len(stored) in (2, 3)
    assert set(stored) == {"Not answered yet."}
    assert marks(job[0] / "book" / "smoke" / f"{source.stem}.ipynb") == ["Right."] * len(stored)


def test_it_changes_nothing_in_the_project(job):
    output, _, before = job
    assert project_files() == before
    assert not (output / "records").exists()


def test_its_runs_open_and_its_records_hold_no_sentence(job):
    output, _, _ = job
    records = [record for record in read_records([output / "book/smoke/records"]) if record.kind == "run"]
    assert {record.model for record in records} == {
        "dae",
        "vae",
        "dss-vae",
        "ta-vae",
        "vgvae",
        "decvae",
        "loom",
    }
    for record in records:
        assert len(synsem.load(output / "runs" / record.name).reconstruct(["A dog chases the cats."])) == 1
        assert " the " not in repr([record.scores, record.items, record.curves, record.config])


def test_plain_papermill_reuses_the_runs_from_another_folder(job, tmp_path):
    output, _, _ = job
    weights = {path: path.stat().st_mtime_ns for path in output.glob("runs/*/weights.safetensors")}
    notebook = ROOT / "notebooks" / "05_ta_vae.ipynb"
    result = command(
        "papermill", notebook, "out.ipynb", "-f", SMOKE, "-p", "output_dir", output, cwd=tmp_path
    )
    assert result.returncode == 0, result.stderr[-3000:]
    assert {path: path.stat().st_mtime_ns for path in output.glob("runs/*/weights.safetensors")} == weights


def test_the_releases_notebooks_still_run(job, tmp_path):
    shutil.copytree(ROOT / "tests/stored/v1-114d773/notebooks", tmp_path / "notebooks")
    for name in ("params", "outputs/records"):
        shutil.copytree(ROOT / name, tmp_path / name)
    some = [] if os.environ.get("SYNSEM_ALL_NOTEBOOKS") else ["06_reconstruction"]
    result = command(
        "synsem", "run", "params/smoke.yaml", *some, "-p", "runs_dir", job[0] / "runs", cwd=tmp_path
    )
    assert result.returncode == 0, result.stderr[-3000:]
    assert "synsem.jobs" in (tmp_path / "outputs/book/smoke/06_reconstruction.ipynb").read_text(
        encoding="utf-8"
    )


def test_plain_papermill_stops_at_an_unknown_key(tmp_path):
    result = command("papermill", ROOT / "notebooks/00_tour.ipynb", tmp_path / "out.ipynb", "-p", "stepz", 3)
    assert result.returncode != 0
    assert "did you mean 'steps'" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([SMOKE, "05_tavae"], "did you mean '05_ta_vae'"),
        ([SMOKE, "-p", "stepz", "3"], "did you mean 'steps'"),
        (["params/none.yaml"], "none.yaml"),
        (["params/cpu.yaml", "--refresh"], "corpus sentences"),
        ([SMOKE, "--refresh", "--solutions"], "solved exercises"),
    ],
)
def test_a_bad_command_ends_in_one_line(arguments, message):
    result = command("synsem", "run", *arguments)
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    assert message in line


def test_a_folder_whose_name_is_not_text_is_refused(monkeypatch, tmp_path):
    monkeypatch.setattr("synsem.lab.publishing.book.project_root", lambda: tmp_path / "caf\udce9")
    with pytest.raises(synsem.InputError, match=r"caf\\udce9.*locale"):
        run_book(Settings.of(profile="smoke", output_dir=str(tmp_path)))


def test_notebooks_are_found_by_name_number_or_path_in_the_books_order():
    found = find_notebooks(["09", "notebooks/01_data.ipynb", "05_ta_vae"])
    assert [path.stem for path in found] == ["01_data", "05_ta_vae", "09_transfer"]


@pytest.mark.parametrize("source", find_notebooks(), ids=lambda path: path.stem)
def test_each_committed_notebook_is_its_source_with_outputs(source):
    path = source.with_suffix(".ipynb")
    committed = nbformat.read(path, as_version=4)
    assert [cell.source for cell in committed.cells] == [cell.source for cell in jupytext.read(source).cells]
    outputs = [output.output_type for cell in committed.cells for output in cell.get("outputs", ())]
    assert outputs
    assert "error" not in outputs
    assert path.stat().st_size <= 400_000
