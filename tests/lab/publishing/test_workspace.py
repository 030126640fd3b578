"""`synsem init`, what a wheel carries for it, and the command line outside a project."""

import io
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from synsem import cli
from synsem.errors import DivergedError, InputError
from synsem.lab.experiments import project
from synsem.lab.publishing import workspace
from synsem.lab.publishing.book_files import book_files
from synsem.lab.publishing.workspace import MAIN_JOB, lay_out

ROOT = project.project_root()
BOOK = ["notebooks/00_a.ipynb", "notebooks/00_a.py", "outputs/records/own/r.json", "params/quick.yaml"]
STRAYS = [
    "outputs/runs/x/record.json",
    "outputs/records/.ipynb_checkpoints/r.json",
    "notebooks/Untitled.ipynb",
]


def files_in(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def write(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(f"{name}\n".encode())


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """As from a wheel with a small book, in a folder that is no project."""
    write(tmp_path / "site-packages/synsem/book", BOOK)
    for module in (project, workspace):
        monkeypatch.setattr(
            module, "__file__", str(tmp_path / "site-packages/synsem/lab/publishing/module.py")
        )
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def main(monkeypatch):
    """Runs the command line in this process, and gives what it exits with."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["synsem", *arguments])
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        return stopped.value.code

    monkeypatch.setattr(cli.warnings, "formatwarning", cli.warnings.formatwarning)
    return run


def test_the_book_is_all_that_git_holds_of_it():
    if not shutil.which("git") or not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    command = ["git", "ls-files", "docs", "notebooks", "outputs", "params"]
    held = subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout.decode().splitlines()
    assert {path.as_posix() for path in book_files(ROOT)} >= {*held, "README.md", "LICENSE"}


def test_a_build_packs_the_book_and_nothing_else(tmp_path):
    write(tmp_path, [*BOOK, *STRAYS, "build/lib/synsem/book/params/of_an_earlier_build.yaml"])
    (tmp_path / "lib/synsem/lab/publishing").mkdir(parents=True)
    for name in ("setup.py", "lib/synsem/lab/publishing/book_files.py"):
        shutil.copyfile(ROOT / name, tmp_path / name)
    (tmp_path / "setup.cfg").write_text("[options]\npy_modules =\n", encoding="utf-8")
    command = [sys.executable, "setup.py", "-q", "build", "--build-lib=build/lib"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert sorted(files_in(tmp_path / "build/lib/synsem/book")) == BOOK


def test_init_makes_a_project_and_says_what_to_run(installed, monkeypatch):
    result = CliRunner().invoke(cli.app, ["init", "my book"])
    assert result.exit_code == 0
    assert MAIN_JOB in result.output
    assert MAIN_JOB.removeprefix("synsem ") in (ROOT / "run").read_text(encoding="utf-8")
    assert files_in(installed / "my book") == files_in(installed / "site-packages/synsem/book")
    pair = [installed / "my book/notebooks" / name for name in ("00_a.ipynb", "00_a.py")]
    assert pair[0].stat().st_mtime_ns <= pair[1].stat().st_mtime_ns
    monkeypatch.chdir(installed / "my book/notebooks")
    assert project.project_root() == installed / "my book"


def test_init_adds_what_is_missing_and_changes_nothing(installed):
    lay_out(mine := installed / "mine")
    (mine / "notebooks/00_a.ipynb").write_bytes(b"my cells")
    (mine / "notebooks/00_a.py").unlink()
    (mine / "params/quick.yaml").unlink()
    before = files_in(mine)
    result = CliRunner().invoke(cli.app, ["init", "mine"])
    assert files_in(mine) == before | {"params/quick.yaml": b"params/quick.yaml\n"}
    [kept] = [line for line in result.output.splitlines() if line.startswith("Kept")]
    assert "00_a.ipynb" in kept


@pytest.mark.parametrize("obstacle", ["mine", "mine/params", "mine/outputs/records"])
def test_init_writes_nothing_if_a_file_stands_for_a_folder(installed, obstacle):
    write(installed, [obstacle])
    before = files_in(installed)
    with pytest.raises(InputError, match="this is a file"):
        lay_out(installed / "mine")
    assert files_in(installed) == before


def test_an_editable_install_takes_the_book_from_the_checkout(tmp_path, monkeypatch):
    write(tmp_path / "clone", [*BOOK, *STRAYS])
    monkeypatch.setattr(workspace, "__file__", str(tmp_path / "clone/lib/synsem/lab/publishing/workspace.py"))
    lay_out(tmp_path / "mine")
    assert sorted(files_in(tmp_path / "mine")) == BOOK


@pytest.mark.usefixtures("installed")
def test_outside_a_project_only_the_books_commands_point_to_init(main):
    assert "synsem init" in main("run", "params/quick.yaml")
    assert "synsem init" not in main("parse", "missing.txt")


def test_a_diverged_run_ends_in_one_line(main, monkeypatch):
    def diverge(*_, **__):
        raise DivergedError("the loss is nan\nat step 3")

    monkeypatch.setattr(cli, "app", diverge)
    assert main("train", "notes.txt") == "synsem: the loss is nan at step 3"


def test_a_narrow_console_does_not_stop_a_command(installed, main, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(pipe := io.BytesIO(), encoding="cp1252"))
    assert not main("init", "książka")
    assert rb"ksi\u0105\u017cka" in pipe.getvalue()
    assert (installed / "książka/params/quick.yaml").is_file()
