"""The commands, through `main` as a shell calls it."""

import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from nltk import Tree

import synsem

SENTENCES = ["A storm damaged the roof.", "The cook burnt the rice on Monday."]
EXEMPLARS = ["The door was opened by a child.", "At noon, the bell rang."]
TABLE = f"id;Text;label\r\n7;{SENTENCES[0]};=1+1\r\n8;{SENTENCES[1]};-1\r\n"
PAIRS = "".join(f"{a}\t{b}\n" for a, b in zip(SENTENCES, EXEMPLARS, strict=True))


@pytest.fixture(scope="module")
def loom():
    return synsem.load("loom")


@pytest.fixture(autouse=True)
def _inputs(tmp_path):
    (tmp_path / "table.csv").write_text(TABLE, encoding="utf-8-sig", newline="")
    (tmp_path / "pairs.tsv").write_text(PAIRS)


def test_transfer_gives_the_librarys_sentences(shell, loom):
    assert shell("transfer", stdin=PAIRS).splitlines() == loom.transfer(content=SENTENCES, syntax=EXEMPLARS)
    template = "(S (PP) (,) (NP) (VP) (.))"
    found = shell("transfer", "table.csv", "-t", template, "--strength", "1").splitlines()
    assert found == loom.transfer(content=SENTENCES, template=template, strength=1)


def test_paraphrase_augments_a_labelled_table(shell, loom, tmp_path):
    shell("paraphrase", "table.csv", "-n", "4", "--min-score", "0.6", "-o", "more.csv")
    rows = list(csv.DictReader((tmp_path / "more.csv").read_text().splitlines()))
    expected = [
        {"id": key, "Text": text, "label": label, "source_row": str(row), "score": str(round(score, 4))}
        for row, (key, label, sentence) in enumerate(zip("78", ["'=1+1", "-1"], SENTENCES, strict=True), 1)
        for text, score in loom.paraphrase(sentence, 4)
        if score >= 0.6
    ]
    assert rows == expected
    assert 2 <= len(rows) < 8


def test_encode_writes_the_same_vectors_in_each_format(shell, loom, tmp_path):
    z = loom.encode(SENTENCES)
    shell("encode", "table.csv", "-o", "z.npz")
    shell("encode", "table.csv", "--space", "content", "-o", "z.npy")
    lines = [*map(json.loads, shell("encode", "table.csv").splitlines())]
    cells = list(csv.reader(shell("encode", "table.csv", "--space", "content", "--to", "csv").splitlines()))
    assert np.load(tmp_path / "z.npz")["syntax"] == pytest.approx(z.syntax)
    for found in np.load(tmp_path / "z.npy"), [line["content"] for line in lines], [c[3:] for c in cells[1:]]:
        assert np.array(found, dtype=float) == pytest.approx(z.content, abs=1e-5)


def test_parse_answers_a_line_while_its_pipe_is_still_open():
    command = [sys.executable, "-m", "synsem", "parse"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for sentence in SENTENCES:
            process.stdin.write(sentence + "\n")
            process.stdin.flush()
            assert [Tree.fromstring(process.stdout.readline())] == synsem.parse([sentence])
    assert process.returncode == 0


def test_evaluate_scores_other_systems_and_keeps_an_empty_output_in_its_place(shell, tmp_path):
    (tmp_path / "parrot.txt").write_text("\n".join(EXEMPLARS))
    out = shell("evaluate", "pairs.tsv", "parrot.txt", "-", "--to", "jsonl", stdin=f"\n{SENTENCES[1]}\n")
    scores = {row["system"]: row for row in map(json.loads, out.splitlines())}
    assert (scores["parrot.txt"]["closure"], scores["parrot.txt"]["content_f1"]) == (1, 0)
    assert scores["standard input"]["content_f1"] == 0.5
    assert (scores["Copy the content"]["closure"], scores["Copy the content"]["content_f1"]) == (0, 1)


def test_evaluate_reads_what_transfer_writes(shell):
    shell("transfer", "pairs.tsv", "-o", "said.csv")
    rows = {
        row[0]: row[1:]
        for row in csv.reader(shell("evaluate", "said.csv", "-m", "loom", "--to", "csv").splitlines())
    }
    assert rows["output"] == rows["loom"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["parse", "none.txt"], "none.txt: no such file"),
        (["parse", "pairs.tsv"], "as in --column 0"),
        (["parse", "table.csv", "--column", "txet"], "the columns are 0: 'id', 1: 'Text'"),
        (["parse", "table.csv", "-o", "table.csv"], "the input too"),
        (["parse", "table.csv", "-o", "out.xlsx"], "writes txt, csv, tsv, jsonl"),
        (["parse", "--colum", "a"], "Did you mean"),
        (["transfer", "table.csv"], "with no --exemplar or --template"),
        (["transfer", "pairs.tsv", "-m", "vae", "--strength", "1"], "only Loom"),
        (["transfer", "table.csv", "-t", "(S (NP)"], "bracket"),
        (["paraphrase", "table.csv", "-m", "lom"], "did you mean 'loom'"),
        (["encode", "table.csv", "-o", "z.npy"], "pass --space"),
        (["evaluate", "stsb", "z.npy"], "did you mean 'sts-b'"),
        (["evaluate", "pairs.tsv"], "nothing to score"),
        (["evaluate", "pairs.tsv", "-"], "1 outputs for 2 pairs"),
        (["train", "table.csv"], "only 2 usable rows"),
    ],
)
def test_bad_input_ends_in_one_line(shell, arguments, message):
    [line] = shell(*arguments, stdin="A dog runs.\n", fails=True).splitlines()
    assert message in line


def test_a_failure_names_the_line_and_leaves_the_old_output(shell, tmp_path):
    (tmp_path / "out.txt").write_text("precious")
    text = "A dog runs.\n\n" + "a " * 2000 + "\n"
    assert "line 3" in shell("transfer", "-e", EXEMPLARS[0], "-o", "out.txt", stdin=text, fails=True)
    assert [path.read_text() for path in tmp_path.glob("out*")] == ["precious"]


def test_evaluate_prints_percent_with_intervals_and_takes_a_named_protocol(shell):
    parrot = shell("evaluate", "pairs.tsv", "-", stdin="\n".join(EXEMPLARS))
    assert "closure %" in parrot
    assert parrot.splitlines()[1].split()[:6] == ["standard", "input", "100.0", "(100.0", "to", "100.0)"]
    sources = "".join(line.split("\t")[0] + "\n" for line in shell("pairs", "rewriting").splitlines())
    first = json.loads(shell("evaluate", "rewriting", "-", "--to", "jsonl", stdin=sources).splitlines()[0])
    assert [first[f"{name} %"] for name in ("possible cases matched", "impossible cases refused")] == [0, 100]
