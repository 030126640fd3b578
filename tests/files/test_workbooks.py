import datetime
import gzip
import re
import zipfile

import pytest
from openpyxl import Workbook

from synsem.errors import InputError
from synsem.files.reading import read_pairs, read_sentences

PAIRS = [
    ("The cat sleeps.", "A cat is asleep."),
    ("NA", "“The café is shut,” he said."),
    ("Go, now.", "None"),
]
SENTENCES = [first for first, _ in PAIRS]
ROWS = [["id", "source", "target"], *([n, *pair] for n, pair in enumerate(PAIRS))]
A, B = PAIRS[0]


@pytest.fixture
def save(tmp_path):
    def save(rows=(), hidden=(), **sheets):
        book = Workbook()
        for name, content in {"Sheet": rows, **sheets}.items():
            sheet = book[name] if name in book else book.create_sheet(name)
            sheet.sheet_state = "hidden" if name in hidden else "visible"
            for row in content:
                sheet.append(row)
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return save


def edit_xml(path, pattern, replacement):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    name = "xl/worksheets/sheet1.xml"
    members[name], count = re.subn(pattern, replacement, members[name])
    assert count
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


HABITS = {
    "clean": ROWS,
    "title": [["Sentences"], ["Collected in May, by post."], [], *ROWS],
    "blank rows": [each for row in ROWS for each in ([], row, [" "])],
    "loud header": [[f" {name.upper()} " for name in ROWS[0]], *ROWS[1:]],
    "margin": [[], *([None, *row] for row in ROWS)],
    "sparse notes": [[*ROWS[0], "note"], [*ROWS[1], "ok"], *ROWS[2:]],
    "other cells": [
        [*ROWS[0], "day", "n", "check"],
        *([*row, datetime.date(2020, 1, 2), "=1+1", "#N/A"] for row in ROWS[1:]),
    ],
}


@pytest.mark.parametrize("rows", HABITS.values(), ids=HABITS)
def test_spreadsheet_habits_change_nothing(save, rows):
    assert read_pairs(save(rows)) == PAIRS
    assert read_sentences(save(rows), column="Source") == SENTENCES


def test_one_column_is_found(save):
    assert read_sentences(save([[s] for s in SENTENCES])) == SENTENCES
    assert read_sentences(save([[None, s] for s in ["Notes from my trip", "Text", *SENTENCES]])) == SENTENCES


def test_a_workbook_is_known_by_its_content(save, tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(save(ROWS).read_bytes()))
    assert read_pairs(tmp_path / "a.gz") == PAIRS
    (tmp_path / "b.xlsx").write_text(f"{A},{B}\n")
    assert read_pairs(tmp_path / "b.xlsx") == [(A, B)]
    with pytest.raises(InputError, match="leave out sheet="):
        read_pairs(tmp_path / "b.xlsx", sheet=0)


def test_sheets(save):
    assert read_pairs(save(Data=ROWS, Lists=[["yes"]], hidden=["Lists"])) == PAIRS
    path = save([[A]], Data=ROWS)
    assert read_pairs(path, sheet="DATA") == read_pairs(path, sheet=1) == PAIRS
    with pytest.raises(InputError, match=r"0: 'Sheet', 1: 'Data'.*sheet='Sheet'"):
        read_pairs(path)
    with pytest.raises(InputError, match=r"no sheet 2.*1: 'Data'"):
        read_pairs(path, sheet=2)


def test_cells_are_read_as_shown(save):
    path = save([["text"], ["One_x000D_\nline."], [42], [True], ["=A9"]])
    edit_xml(path, rb'<c r="A5".*?</c>', b'<c r="A5" t="str"><f>A9</f><v>It works.</v></c>')
    edit_xml(path, rb'<dimension ref="[^"]*"', b'<dimension ref="A1:A2"')
    assert read_sentences(path) == ["One line.", "42", "TRUE", "It works."]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([], "empty"),
        ([["text"]], "no rows"),
        (ROWS, "1: 'source', 2: 'target'.*column='source'"),
        ([["id", "text"], [1, A], [], [2]], "sheet 'Sheet', line 4: no text"),
        ([["text"], [A], [A, B], [B]], "line 3: .*give every column a header"),
        ([["text"], [A], ["=A2"]], "line 3: cell A3 is a formula"),
        ([["text"], [A], ["#NAME?"]], "line 3: cell A3 holds the error"),
        ([["text"], [datetime.date(2020, 5, 1)]], "line 2: cell A2 is a date"),
    ],
)
def test_bad_sheets_are_refused(save, rows, cause):
    with pytest.raises(InputError, match=rf"a\.xlsx.*{cause}"):
        read_sentences(save(rows))


def test_damaged_and_huge_workbooks_are_refused(save, monkeypatch):
    with pytest.raises(InputError, match="damaged"):
        read_pairs(edit_xml(save(ROWS), b"</sheetData>", b""))
    path = save(ROWS)
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(InputError, match="damaged"):
        read_pairs(path)
    monkeypatch.setattr("synsem.files.workbooks.MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="more than 100 bytes"):
        read_pairs(save(ROWS))
