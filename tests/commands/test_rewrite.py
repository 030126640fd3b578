"""`synsem rewrite`, through `main` as a shell calls it."""

import csv
import io
import json
import sys
import warnings

import pytest

from synsem.cli import main

pytestmark = pytest.mark.usefixtures("rewriter")

PAGE = "# Notes\r\n\r\n{}  It rained at the café.\r\n\r\n```\r\nAna mended the roof.\r\n```"
ACTIVE, PASSIVE = "Ana mended the roof.", "The roof was mended by Ana."


@pytest.fixture
def shell(tmp_path, monkeypatch, capsysbinary):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(warnings, "formatwarning", warnings.formatwarning)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["synsem", "rewrite", *arguments])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin))))
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsysbinary.readouterr()
        return out, stop.value.code if isinstance(stop.value.code, str) else err.decode()

    return run


@pytest.mark.filterwarnings("ignore:.*not UTF-8")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_document_comes_back_as_it_was_saved_but_for_its_rewrites(shell, tmp_path, encoding):
    (tmp_path / "in.md").write_bytes(saved := PAGE.format(ACTIVE).encode(encoding))
    _, told = shell("in.md", "--into", "passive", "-o", "out.md")
    assert (tmp_path / "out.md").read_bytes() == PAGE.format(PASSIVE).encode(encoding)
    assert "1 sentence(s) changed, 1 refused" in told
    assert shell("--into", "passive", stdin=saved)[0] == PAGE.format(PASSIVE).encode(encoding)


def test_a_diff_shows_the_changed_line(shell):
    out, _ = shell(
        "--like", "The door was opened by a child.", "--diff", stdin=f"Hello!\n\n{ACTIVE}\n".encode()
    )
    assert out.decode().splitlines()[2:] == ["@@ -1,3 +1,3 @@", " Hello!", " ", f"-{ACTIVE}", f"+{PASSIVE}"]


def test_a_table_keeps_its_other_columns_and_its_empty_rows(shell, tmp_path):
    (tmp_path / "in.csv").write_text(f"id,text,note\n007,{ACTIVE},a  b\n8,It rained.,-5%\n9,,x\n")
    out, _ = shell("in.csv", "--into", "passive")
    first, second, third = csv.DictReader(out.decode().splitlines())
    assert 0.5 < float(first.pop("confidence")) < 1
    assert first == {"id": "007", "text": PASSIVE, "note": "a  b", "source": ACTIVE, "reason": ""}
    assert (second["text"], second["note"], second["confidence"]) == ("It rained.", "-5%", "")
    assert "no object" in second["reason"]
    assert (third["id"], third["text"], third["note"]) == ("9", "", "x")


def test_paraphrases_come_as_a_row_each(shell):
    out, told = shell("-n", "2", "--to", "jsonl", stdin=f"{ACTIVE} Thanks!".encode())
    rows = [json.loads(line) for line in out.splitlines()]
    assert [row["sentence"] for row in rows] == [PASSIVE, "It was Ana that mended the roof.", "Thanks!"]
    assert [row["reason"] is None for row in rows] == [True, True, False]
    assert "1 sentence(s) changed, 1 refused" in told


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in.md"], "passive, active"),
        (["in.md", "--into", "pasive"], "passive, active"),
        (["in.md", "--into", "passive", "-o", "in.md"], "the input too"),
        (["none.md", "--into", "passive"], "none.md: no such file"),
    ],
)
def test_a_bad_command_ends_in_one_line_and_loses_nothing(shell, tmp_path, arguments, message):
    (tmp_path / "in.md").write_text(ACTIVE)
    out, told = shell(*arguments)
    assert (out, len(told.splitlines()), (tmp_path / "in.md").read_text()) == (b"", 1, ACTIVE)
    assert message in told
