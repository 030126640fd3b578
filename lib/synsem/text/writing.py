"""Writing rows as plain lines, CSV, TSV or JSON Lines. No cell can run as a spreadsheet's formula."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from typing import BinaryIO

ROW_FORMATS = ("txt", "csv", "tsv", "jsonl")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?")


def inert(value: object) -> str:
    """A cell's text, behind an apostrophe if a spreadsheet would calculate it. Numbers stay numbers."""
    if isinstance(value, dict | list):
        value = json.dumps(value, ensure_ascii=False)
    text = "" if value is None else str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def free_name(name: str, taken: Sequence[str]) -> str:
    """This name for a new column, with a number after it if the table has it already."""
    known = {other.casefold() for other in taken}
    return next(n for n in _variants(name) if n.casefold() not in known)


def _variants(name: str) -> Iterator[str]:
    return chain([name], (f"{name}_{i}" for i in count(2)))


def _free_names(names: Iterable[str]) -> Iterator[str]:
    """`free_name` for each in turn, without starting over each time."""
    known: set[str] = set()
    untried: dict[str, Iterator[str]] = {}
    for name in names:
        free = next(n for n in untried.setdefault(name, _variants(name)) if n.casefold() not in known)
        known.add(free.casefold())
        yield free


class RowWriter:
    """Writes UTF-8 with \\n, and flushes each batch. Plain lines hold only the column at `main`."""

    def __init__(self, file: BinaryIO, kind: str, names: Sequence[str], main: int = -1) -> None:
        self.file, self.kind, self.main = file, kind, main
        self.names = [*_free_names(name or f"column_{i}" for i, name in enumerate(names))]
        if kind in ("csv", "tsv"):
            self.write([self.names])

    def write(self, rows: Iterable[Sequence[object]]) -> None:
        """Write these rows."""
        text = io.StringIO()
        if self.kind == "txt":
            text.writelines(f"{row[self.main]}\n" for row in rows)
        elif self.kind == "jsonl":
            records = (dict(zip(self.names, row, strict=True)) for row in rows)
            text.writelines(json.dumps(record, ensure_ascii=False, default=str) + "\n" for record in records)
        else:
            writer = csv.writer(text, delimiter="," if self.kind == "csv" else "\t", lineterminator="\n")
            writer.writerows([*map(inert, row)] for row in rows)
        self.file.write(text.getvalue().encode(errors="backslashreplace"))
        self.file.flush()
