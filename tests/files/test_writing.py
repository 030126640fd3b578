import csv
import io
import json

import pytest

from synsem.files.writing import RowWriter, inert


@pytest.mark.parametrize(
    "text",
    [
        "=1+1",
        "+A1",
        "-A1",
        "@SUM(A1)",
        " =1",
        "\t=1+1",
        "-1+2",
        "-2+3+cmd|' /C calc'!A0",
        "-5%*A1",
        "-1e3+A1",
        "＝1+1",
        "=A1",
    ],
)
def test_a_formula_becomes_text(text):
    assert inert(text) == f"'{text}"


@pytest.mark.parametrize(
    "value",
    [
        "-1",
        "+0.5",
        -2.5e-07,
        "A = B",
        "NA",
        "+",
        "-",
        "--",
        "+/-",
        "-1,234.56",
        "-5%",
        "-$5",
        "-80 °C",
        "@bob_k",
    ],
)
def test_numbers_and_prose_stay_as_they_are(value):
    assert inert(value) == str(value)


def test_rows_come_back_through_the_standard_readers():
    names, row = ["=x", "", "Score", "score"], ['Say "hi", Zoë.', None, [1], 0.5]
    files = {kind: io.BytesIO() for kind in ("csv", "jsonl")}
    for kind, file in files.items():
        RowWriter(file, kind, names).write([row])
    assert list(csv.reader(files["csv"].getvalue().decode().splitlines())) == [
        ["'=x", "column_1", "Score", "score_2"],
        ['Say "hi", Zoë.', "", "[1]", "0.5"],
    ]
    assert list(json.loads(files["jsonl"].getvalue()).values()) == row
