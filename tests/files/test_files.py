import csv
import gzip
import io
import json

import pytest

from synsem.errors import InputError
from synsem.files.reading import read_pairs, read_sentences

PAIRS = [
    ("The cat sleeps.", "A cat is asleep."),
    ('"Wait, she said.', "NA"),
    ("None", 'The café is shut; "sorry"'),
    ("Yes, it rains.", "Rain falls, I think."),
    ("The cat sleeps.", "A cat is asleep."),
]
SENTENCES = [first for first, _ in PAIRS]
A, B = PAIRS[0]


@pytest.fixture
def save(tmp_path):
    def save(name, text, encoding="utf-8"):
        data = text.encode(encoding)
        (tmp_path / name).write_bytes(gzip.compress(data) if name.lower().endswith(".gz") else data)
        return tmp_path / name

    return save


def delimited(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


HABITS = {
    "clean": lambda rows: rows,
    "title": lambda rows: [["Sentences"], ["Collected in May, by post."], [], *rows],
    "blank rows": lambda rows: [each for row in rows for each in ([], row, [""] * len(row))],
    "loud header": lambda rows: [[f" {name.upper()} " for name in rows[0]], *rows[1:]],
    "empty columns": lambda rows: [[*row, "", ""] for row in rows],
    "trailing separator": lambda rows: [rows[0], *([*row, ""] for row in rows[1:])],
    "hard spaces": lambda rows: [[cell.replace(" ", "\xa0") for cell in row] for row in rows],
    "reversed columns": lambda rows: [row[::-1] for row in rows],
}


@pytest.mark.filterwarnings("ignore:.*not UTF-8")
@pytest.mark.parametrize("habit", HABITS.values(), ids=HABITS)
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.CSV.gz", ";"), ("a.tsv", "\t")])
def test_spreadsheet_habits_change_nothing(save, name, separator, quoting, habit):
    rows = [["id", "source", "target"], *([str(n), *pair] for n, pair in enumerate(PAIRS))]
    path = save(name, delimited(habit(rows), delimiter=separator, quoting=quoting), "cp1252")
    assert read_pairs(path) == PAIRS
    assert read_sentences(path, column="Source") == SENTENCES


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "\n \n".join(SENTENCES)),
        ("a.csv", delimited([[s] for s in SENTENCES])),
        ("a.csv", delimited([["My notes"], ["Sentence"], *([s] for s in SENTENCES)])),
        ("a.csv", delimited([["sentence"], *([s] for s in SENTENCES)], delimiter=";")),
        ("a.csv", delimited([["", "remark"], *enumerate(SENTENCES)])),
        ("a.csv", delimited(enumerate(SENTENCES))),
        ("a.csv", delimited([["text", "note"], *([s, "Seen on a train."] for s in SENTENCES)])),
        ("a.txt", delimited([["id", "text"], *enumerate(SENTENCES)])),
        ("a.txt", delimited([["No.", "Text"], *enumerate(SENTENCES)], delimiter="\t")),
        ("a.csv", "sep=;\n" + delimited([["id", "text"], *enumerate(SENTENCES)], delimiter=";")),
        ("a.jsonl", "\n".join(json.dumps(s) for s in SENTENCES)),
        ("a.txt", "\n".join(json.dumps({"id": 1, "Text": s, "tags": []}) for s in SENTENCES)),
    ],
)
def test_sentences_are_found(save, name, text):
    assert read_sentences(save(name, text)) == SENTENCES


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "\n".join(map("\t".join, PAIRS))),
        ("a.tsv", "Sentence 1\tSentence 2\n" + "\t\n".join(map("\t".join, PAIRS))),
        ("a.csv", delimited(PAIRS)),
        ("a.csv", delimited(PAIRS, delimiter=";")),
        ("a.jsonl", "\n".join(map(json.dumps, PAIRS))),
        ("a.jsonl.gz", "\n\n".join(json.dumps({"hypothesis": b, "premise": a}) for a, b in PAIRS)),
    ],
)
def test_pairs_are_found(save, name, text):
    assert read_pairs(save(name, text)) == PAIRS


@pytest.mark.parametrize(
    "pairs",
    [
        [('"Wait for me.', A), (B, 'I am coming."')],
        [('"Wait, please.', 'I am coming."'), (A, B)],
        [('"Wait for me."', A), (A, B)],
    ],
)
def test_raw_quotes_in_tsv_are_kept(save, pairs):
    assert read_pairs(save("a.tsv", "\n".join(map("\t".join, pairs)))) == pairs


def test_plain_text_keeps_every_line(save):
    lines = ["Text, please", "text", "# 1", '"Quoted, wholly."', "(A (very) odd one)", "[Music] Hello.", "42"]
    assert read_sentences(save("a.txt", "\n".join(lines))) == lines


def test_invisible_differences_are_removed(save):
    path = save("a.txt", f" A\tcafe\u0301\u2028opens.\u200b\n\ufeff{A}\n{B}")
    assert read_sentences(path) == ["A café opens.", A, B]


def test_an_ambiguous_column_is_listed_and_can_be_picked(save):
    path = save("a.csv", delimited([("premise", "hypothesis"), *PAIRS]))
    with pytest.raises(InputError, match=r"0: 'premise', 1: 'hypothesis'.*column='premise'"):
        read_sentences(path)
    with pytest.raises(InputError, match=r"no column 'text'.*0: 'premise'"):
        read_sentences(path, column="text")
    assert read_sentences(path, column=0) == SENTENCES
    assert read_pairs(path, columns=(1, "PREMISE")) == [(b, a) for a, b in PAIRS]


def test_an_ambiguous_header_is_left_to_the_user(save):
    path = save("a.csv", f"Greetings\n{A}\n")
    with pytest.raises(InputError, match=r"line 1: .*header=True"):
        read_sentences(path)
    assert read_sentences(path, header=True) == read_sentences(path, column="greetings") == [A]
    assert read_sentences(path, header=False) == ["Greetings", A]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", f"id,text\n1,{A}\n2,Yes, it rains.\n", "line 3: ragged"),
        ("a.csv", f"id,text,note\n1,{A},\n2,Yes, it rains.,\n", "line 3: ragged"),
        ("a.csv", 'id,text\n1,"Two\nlines."\n2\n', "line 4: ragged"),
        ("a.csv", f'id,text\n1,"{A}\n2,{B}\n', "line 2: a quoted cell is not closed"),
        ("a.csv", f"id,text\n1,{A}\n2,\n", "line 3: no text in column 'text'"),
        ("a.csv", f"id,text\n1,{A}\nid,text\n2,{B}\n", "line 3: the header is repeated"),
        ("a.csv", f"text,Text\n{A},{B}\n", "cannot tell where"),
        ("a.csv", "id,text\n", "no rows"),
        ("a.csv", ",,\n,,\n", "no rows"),
        ("a.txt", f"{A}\t{B}\n", "cannot tell where"),
        ("a.jsonl", '{"text": "Fine."}\n{"text": "Cut', "line 2: broken JSON"),
        ("a.jsonl", '{"text": "Fine."}\n{"text": null}', "line 2: no text"),
        ("a.jsonl", '{"text": "Fine."}\n{"id": 2}', "line 2: no text"),
        ("a.jsonl", '{"text": "One.", "text": "Two."}', "line 1: .*twice"),
        ("a.jsonl", r'{"text": "\ud83d"}', "line 1: .*not a character"),
        ("a.json", '[{"text": "Fine."}]', "JSON array"),
        ("a.txt", f"{A}\n(ROOT (S (NP (PRP It)) (VP (VBZ rains))))", "line 2: .*bracketed tree"),
        ("a.txt", "<?xml version='1.0'?>\n<s>Go.</s>", "XML"),
        ("a.csv", f"```\ntext\n{A}\n```", "Markdown"),
        ("a.yaml", f"- {A}", "not read"),
    ],
)
def test_bad_files_are_refused(save, name, text, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_sentences(save(name, text))


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (f"{A}\n{B}\n", {}, "two columns"),
        (f"{A}\t{B}\n{A}\t{B}\n{A}\n", {}, "line 3: ragged"),
        (f"{A}\n{A}\t{B}\n{A}\t{B}\n", {}, "line 1: ragged"),
        (f"id\ttext\na1\t{A}\n", {}, "cannot tell where"),
        (f"{A}\t{B}\t{A}\n", {}, r"columns=\(0, 1\)"),
        (f"{A}\t{B}\n", {"columns": "ab"}, "two names or indices"),
        (f"{A}\t{B}\n", {"columns": (0, 2)}, "no column 2"),
        (f"{A}\t{B}\n", {"header": 0}, "True, False or None"),
    ],
)
def test_bad_pairs_are_refused(save, text, options, cause):
    with pytest.raises(InputError, match=cause):
        read_pairs(save("a.txt", text), **options)
