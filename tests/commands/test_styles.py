import csv
import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("rewriter")

ACTIVE = ["Owls have eaten the voles.", "A storm damaged the café roof.", "The tide rose."]
PASSIVE = ["The <b>gate</b> was opened by a clerk.", "The bill for $5 was paid.", "The nets were closed."]


@pytest.fixture(autouse=True)
def _files(shell, monkeypatch, tmp_path):
    monkeypatch.setenv("SYNSEM_CACHE", str(tmp_path / "cache"))
    Path("notes.md").write_text("# Notes\n\n" + " ".join(ACTIVE) + "\n", encoding="utf-8")
    Path("formal").mkdir()
    Path("formal/a.txt").write_bytes(f"\ufeff{PASSIVE[0]}\r\n{PASSIVE[1]}\r\n".encode("utf-16-le"))
    Path("formal/b.csv").write_text(f"id,text\n1,{PASSIVE[2]}\n2,\n", encoding="utf-8")


def test_style_compares_a_file_with_a_folder_and_keeps_their_text_as_text(shell):
    Path("formal").rename("a & $b$")
    assert shell("style", "notes.md", "a & $b$").splitlines()[-1] == "style.html"
    page = Path("style.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;gate" in page
    assert "<b>" not in page
    assert "a &amp; $b$" in page
    rows = csv.DictReader(shell("style", "notes.md", "a & $b$", "--to", "csv").splitlines())
    assert [float(row["rate"]) for row in rows if row["construction"] == "passive"] == [0, 1]


def test_rewrite_takes_a_folders_style_or_a_saved_one_for_a_document_or_a_table(shell):
    shell("style", "formal", "-o", "formal.json")
    done = (
        "# Notes\n\nThe voles have been eaten by owls. The café roof was damaged by a storm. The tide rose.\n"
    )
    assert [shell("rewrite", "notes.md", "--style", each) for each in ("formal", "formal.json")] == [done] * 2
    Path("rows.csv").write_text("\n".join(["id,text", *(f"7,{text}" for text in ACTIVE)]), encoding="utf-8")
    rows = [*csv.DictReader(shell("rewrite", "rows.csv", "--style", "formal.json").splitlines())]
    assert [(row["id"], row["text"] != row["source"]) for row in rows] == [
        ("7", True),
        ("7", True),
        ("7", False),
    ]


def test_search_names_each_sentences_file_and_sees_a_changed_one(shell):
    rows = [*map(json.loads, shell("search", "formal", "--has", "passive", "--to", "jsonl").splitlines())]
    assert [(row["sentence"], Path(row["file"]).name) for row in rows] == [
        *zip(PASSIVE, ["a.txt", "a.txt", "b.csv"], strict=True)
    ]
    Path("formal/b.csv").write_text("id,text\n1,Is it far?\n", encoding="utf-8")
    assert shell("search", "formal", "--like", "Was it cold?", "-k", "1") == "Is it far?\n"


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["style", "-"], "# Only a heading\n", "no sentence of prose"),
        (["style", "-"], "Der Hund schläft unter dem alten Küchentisch.\n", "standard input: 1 of 1"),
        (["style", "none.txt"], "", "none.txt"),
        (["style", "notes.md", "formal", "-o", "both.json"], "", "one body"),
        (["search", "notes.md"], "", "give --like"),
        (["search", "notes.md", "--has", "pasive"], "", "did you mean 'passive'"),
        (["rewrite", "notes.md", "--style", "formal", "--into", "passive"], "", "give one of"),
    ],
)
def test_bad_input_ends_in_one_line(shell, arguments, stdin, message):
    assert message in shell(*arguments, stdin=stdin, fails=True).splitlines()[-1]
    assert not Path("style.html").exists()
