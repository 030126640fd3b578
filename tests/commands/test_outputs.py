"""A command loses neither a user's file nor its own finished work."""

import csv
import json
import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock

import synsem
from synsem.files import streams
from synsem.files.encodings import BLOCK
from synsem.models import registry
from synsem.models.loom.model import Loom

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes, links or signals")
TEXTS = [f"The cook burnt {n} cakes." for n in range(2, 7)]
TABLE = "id,text\n" + "".join(f"{n},{text}\n" for n, text in enumerate(TEXTS))
GAPS = f"id,text,label\n1,,+\n2,{TEXTS[0]},-\n3, ,-5%\n"


@pytest.fixture(scope="module")
def loom():
    return synsem.load("loom")


@pytest.fixture(autouse=True)
def _inputs(shell, loom, monkeypatch):
    monkeypatch.setattr(registry, "load", lambda _: loom)  # once is enough
    Path("in.csv").write_text(TABLE)
    Path("gaps.csv").write_text(GAPS)


@pytest.fixture
def asked(monkeypatch):
    """What a quick stand-in for Loom was asked to paraphrase. Ctrl-C comes at the text that is `stop`."""

    class Asked(list):
        stop = None

    def paraphrase(_, text, n):
        if text == texts.stop:
            raise KeyboardInterrupt
        texts.append(text)
        return [(text.upper(), 0.5), (text.lower(), 0.25)][:n]

    texts = Asked()
    monkeypatch.setattr(Loom, "paraphrase", paraphrase)
    return texts


def outputs():
    return sorted(path.name for path in Path().glob("out*"))


@posix_only
@pytest.mark.parametrize("command", ["parse", "encode", "paraphrase"])
def test_the_input_is_not_overwritten_under_any_name(shell, command):
    Path("soft.csv").symlink_to("in.csv")
    Path("hard.csv").hardlink_to("in.csv")
    for name in "in.csv", "soft.csv", "hard.csv":
        assert "the input too" in shell(command, "-o", name, stdin=Path("in.csv"), fails=True)
        assert "the input too" in shell(command, "in.csv", "-o", name, fails=True)
        assert "the input too" in shell("silver", "in.csv", name, fails=True)
    assert Path("in.csv").read_text() == TABLE


@posix_only
@pytest.mark.parametrize("name", ["out.csv", "out.npz"])
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_output_keeps_its_mode(shell, name, mode):
    (path := Path(name)).touch()
    path.chmod(mode)
    shell("encode", "in.csv", "--space", "content", "-o", name)
    assert path.stat().st_size and stat.S_IMODE(path.stat().st_mode) == mode
    assert outputs() == [name]


@pytest.mark.parametrize("kind", ["csv", "jsonl", "txt"])
def test_a_stopped_command_goes_on_and_ends_with_the_same_file(shell, asked, kind):
    expected, path = shell("paraphrase", "in.csv", "--to", kind), Path(f"out.{kind}")
    path.write_text("precious")
    asked.clear()
    for done in 1, 3:
        asked.stop = TEXTS[done]
        assert f"{done} sentence(s) are done" in shell("paraphrase", "in.csv", "-o", path.name, fails=True)
        assert path.read_text() == "precious"
        assert TEXTS[done - 1].lower() in Path(f"{path}.unfinished").read_text()
    with Path(f"{path}.unfinished").open("a") as file:
        file.write("half a row, as a kill leaves it" * 50)
    asked.stop = None
    shell("paraphrase", "in.csv", "-o", path.name)
    assert (path.read_text(), asked, outputs()) == (expected, TEXTS, [path.name])


@pytest.mark.parametrize(
    ("name", "old", "new", "options", "cause"),
    [
        ("in.csv", "0,The", "9,The", [], "another input"),
        ("in.csv", "", "", ["-n", "1"], "another input, model or options"),
        ("out.csv.unfinished", "COOK", "CHEF", [], "was changed"),
        ("out.csv.unfinished.json", '"size"', '"sighs"', [], "damaged"),
    ],
)
def test_another_jobs_rows_are_neither_mixed_in_nor_deleted(shell, asked, name, old, new, options, cause):
    asked.stop = TEXTS[2]
    shell("paraphrase", "in.csv", "-o", "out.csv", fails=True)
    Path(name).write_text(Path(name).read_text().replace(old, new))
    asked.stop, rows = None, Path("out.csv.unfinished").read_text()
    assert cause in shell("paraphrase", "in.csv", *options, "-o", "out.csv", fails=True)
    assert Path("out.csv.unfinished").read_text() == rows


def test_two_commands_do_not_write_one_file(shell, asked):
    with FileLock("out.csv.unfinished.lock"):
        assert "another process" in shell("paraphrase", "in.csv", "-o", "out.csv", fails=True)


@pytest.mark.parametrize("block", [64, BLOCK], ids=["in blocks", "whole"])
def test_a_file_is_checked_before_any_work(shell, asked, monkeypatch, block):
    monkeypatch.setattr(streams, "BLOCK", block)
    (path := Path("in.txt")).write_text("\n".join([*TEXTS, "a " * 1001]))
    assert "in.txt, line 6" in shell("paraphrase", "in.txt", "-o", "out.csv", fails=True)
    assert "line 6" in shell("paraphrase", stdin=path, fails=True)
    assert not asked and not outputs()
    path.write_text("\n".join(TEXTS))
    shell("paraphrase", stdin=path)
    assert asked == TEXTS


def test_parse_has_the_parsers_limit(shell):
    assert shell("parse", stdin="a " * 1001).count(" a)") == 1001
    assert "100,000" in shell("parse", stdin="a " * 100_001, fails=True)


@pytest.mark.parametrize("options", [[], ["--split"]])
def test_a_label_stays_with_its_whole_text(shell, asked, options):
    text = "I liked the start. " + "The end was dull. " * 300 + "Avoid it."
    found = shell("paraphrase", "-n", "1", *options, stdin=f"text,label\n{text},-\n{TEXTS[0]},+\n")
    assert [row[:3] for row in csv.reader(found.splitlines())][1:] == [
        [text.upper(), "-", "1"],
        [TEXTS[0].upper(), "+", "2"],
    ]


@pytest.mark.parametrize(
    "command", [["parse"], ["encode"], ["paraphrase", "-n", "1"], ["transfer", "-e", "Go."]]
)
def test_rows_without_text_pass_through_on_request(shell, asked, command):
    assert "line 2: no text in column 'text'; --keep-empty" in shell(*command, "gaps.csv", fails=True)
    found = shell(*command, "gaps.csv", "--keep-empty", "--to", "jsonl")
    rows = [[*json.loads(line).values()] for line in found.splitlines()]
    assert [row[:3] for row in rows[::2]] == [["1", "", "+"], ["3", " ", "-5%"]]
    assert [row[-1] is None for row in rows] == [True, False, True]


def test_an_array_has_nan_for_a_row_without_text(shell, loom):
    shell("encode", "gaps.csv", "--keep-empty", "--space", "content", "-o", "out.npy")
    found = np.load("out.npy")
    assert np.isnan(found[::2]).all()
    assert found[1] == pytest.approx(loom.encode_content(TEXTS[:1])[0], abs=1e-5)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("kind", ["npz", "npy", "csv"])
def test_a_full_disk_ends_in_one_line(shell, kind):
    message = shell("encode", "in.csv", "--space", "content", "--to", kind, "-o", "/dev/full", fails=True)
    assert message == "synsem: [Errno 28] No space left on device: '/dev/full'"


WRITER = """
import sys
from pathlib import Path
from synsem.commands.options import Output

with Output(Path("out.npz"), "npz").open():
    print(flush=True)
    sys.stdin.read()
"""


@posix_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_signal_leaves_no_partial_file_for_long(shell, name):
    def by_default():  # nohup has them ignored
        signal.signal(signal.SIGHUP, signal.SIG_DFL)

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", WRITER], preexec_fn=by_default, **pipes) as process:
        process.stdout.readline()
        assert outputs() == [f"out.npz.{process.pid}.partial"]
        process.send_signal(stop := signal.Signals[name])
        assert process.wait() == -stop
    assert len(outputs()) == (name == "SIGKILL")
    Path(running := f"out.npz.{os.getppid()}.partial").touch()
    shell("encode", "in.csv", "--space", "content", "-o", "out.npz")
    assert outputs() == ["out.npz", running]
