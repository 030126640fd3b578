"""What a command does not work on comes out as it went in, as the standard readers see both."""

import csv
import datetime
import gzip
import io
import json
import sys
from decimal import Decimal

import pytest
from hypothesis import given, strategies as st
from openpyxl import Workbook

import synsem
from synsem.commands.options import Input
from synsem.files.reading import Reading
from synsem.files.streams import open_source, read_whole
from synsem.files.writing import RowWriter

A = "A heron waits."
ODD = [
    "+",
    "-",
    "-1,234.56",
    "-5%",
    "a  b",
    " a\t",
    "one\r\ntwo\n",
    "007",
    "1.10",
    "'t is",
    "e\u0301\xa0\xad",
    "",
]


def passed(path, kind, **options):
    """The file, written again with no new column."""
    source, file = open_source(str(path), 1, Reading(["text"]), **options), io.BytesIO()
    writer = source.writer(file, kind, [])
    for block in source.blocks:
        writer.write(map(source.cells, block))
    return file.getvalue().decode()


def rows_of(text, separator=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


def saved(path, rows, separator=",", encoding="utf-8"):
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    return path


@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.csv", ";"), ("a.tsv", "\t")])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_tables_cells_and_headings_stay(tmp_path, name, separator, encoding):
    rows = [["", " My  note", "text", "Tag", "tag"], *([cell, cell, f" {A}", "x", cell] for cell in ODD)]
    path = saved(tmp_path / name, rows, separator, encoding)
    assert rows_of(passed(path, "csv")) == rows_of(passed(path, "tsv"), "\t") == rows
    assert [[*json.loads(line).values()] for line in passed(path, "jsonl").split("\n")[:-1]] == rows[1:]


@given(st.lists(st.text(" \t\r\n\"',;ab1é\u2028", max_size=6), min_size=1, max_size=4))
def test_any_cells_of_a_csv_stay(tmp_path_factory, cells):
    rows = [["before", "text", "after"], *([cell, A, cell[::-1]] for cell in cells)]
    assert rows_of(passed(saved(tmp_path_factory.getbasetemp() / "any.csv", rows), "csv")) == rows


def test_json_records_keep_their_keys_and_values(tmp_path):
    lines = [
        '{"_id": 1, "id": "a  b", "text": "It  rains.", "price": 1.10, "big": 1e400}',
        '{"text": "It snows.", "ID": null, "more": {"a": [0.10000000000000000001, true, " =1"]}}',
        '{"text": "It hails.", "id": "", "log": "\\u001b[0m"}',
    ]
    (path := tmp_path / "a.jsonl").write_text("\n".join(lines))
    found, expected = (
        [json.loads(line, parse_float=Decimal) for line in text]
        for text in (passed(path, "jsonl").splitlines(), lines)
    )
    assert found == expected
    assert rows_of(passed(path, "csv"))[1][:4] == ["1", "a  b", "It  rains.", "1.10"]


def test_of_two_keys_that_look_alike_the_exact_one_is_chosen(tmp_path):
    (path := tmp_path / "a.jsonl").write_text(json.dumps({"_id": "One.", "id": "Two."}))
    assert [synsem.read_sentences(path, column=key) for key in ("_id", "id")] == [["One."], ["Two."]]


@pytest.mark.parametrize(
    ("value", "style", "expected"),
    [
        (1234, "00000", "01234"),
        (123456, "00000", "123456"),
        (12345678, "00000\\-0000", "01234-5678"),
        (123456789, '0#" "##" "##" "##" "##', "01 23 45 67 89"),
        (42, '"No. "0000', "No. 0042"),
        (1234.5678, "#,##0.00", "1234.5678"),
        (-5, "General", "-5"),
        (True, "General", "TRUE"),
        (" a  b", "General", " a  b"),
        ("=A1+1", "General", "'=A1+1"),
        ("#N/A", "General", "#N/A"),
        (datetime.date(2020, 1, 2), "dd/mm/yyyy", "2020-01-02"),
        (datetime.datetime(2020, 1, 2, 3, 4), "dd/mm/yyyy hh:mm", "2020-01-02 03:04:00"),
    ],
)
def test_a_workbooks_cell_keeps_what_it_says(tmp_path, value, style, expected):
    book = Workbook()
    book.active.append(["other", "text"])
    book.active.append([value, A])
    book.active["A2"].number_format = style
    book.save(tmp_path / "a.xlsx")
    assert rows_of(passed(tmp_path / "a.xlsx", "csv"))[1] == [expected, A]


@pytest.mark.parametrize("kind", ["csv", "tsv"])
def test_our_own_apostrophe_is_not_read_back(tmp_path, kind):
    texts = [
        "- The dog barked.",
        "=SUM(A1) adds.",
        "@bob (a friend) left.",
        "'Tis late.",
        "-18 degrees came.",
    ]
    with (path := tmp_path / f"a.{kind}").open("wb") as file:
        RowWriter(file, kind, ["id", "text"]).write(enumerate(texts))
    assert "'=SUM" in path.read_text()
    assert synsem.read_sentences(path) == texts
    assert passed(path, kind) == path.read_text()


def test_rows_without_text_are_refused_or_kept_in_their_places(tmp_path):
    rows = [["id", "text"], ["1", ""], ["2", A], ["3", "  "]]
    path = saved(tmp_path / "a.csv", rows)
    with pytest.raises(synsem.InputError, match="line 2: no text"):
        passed(path, "csv")
    assert rows_of(passed(path, "csv", keep_empty=True)) == rows


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_pipe_that_was_read_already_opens_from_its_bytes(monkeypatch, pack):
    piped = pack(f"id,text\n007,{A}\n008,\n".encode())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(piped))))
    checked = []
    source = Input(Reading(), None, keep_empty=True).open("-", 1, check=checked.append, data=read_whole("-"))
    assert (source.names, source.size) == (["id", "text"], 2)
    assert [entry.cells for entry in next(source.blocks)] == [["007", A], ["008", ""]]
    assert [entry.place for entry in checked] == ["standard input, line 2"]
