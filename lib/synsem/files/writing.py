"""Writing rows as plain lines, CSV, TSV or JSON Lines. No cell can run as a spreadsheet's formula."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from types import SimpleNamespace
from typing import BinaryIO

from synsem.files.tables import ABSENT, Spelled, defused

ROW_FORMATS = ("txt", "csv", "tsv", "jsonl")


def inert(value: object) -> str:
    """A cell's text, behind an apostrophe if a spreadsheet would calculate it. Numbers stay numbers."""
    if isinstance(value, dict | list):
        return _json(value)
    return "" if value is None else defused(str(value))


def free_name(name: str, taken: Sequence[str]) -> str:
    """This name for a new column, with a number after it if the table has it already."""
    return next(_free_names([name], taken))


def _variants(name: str) -> Iterator[str]:
    return chain([name], (f"{name}_{i}" for i in count(2)))


def _free_names(names: Iterable[str], taken: Iterable[str]) -> Iterator[str]:
    """`free_name` for each in turn, without starting over each time."""
    known = {name.casefold() for name in taken}
    untried: dict[str, Iterator[str]] = {}
    for name in names:
        free = next(n for n in untried.setdefault(name, _variants(name)) if n.casefold() not in known)
        known.add(free.casefold())
        yield free


def _json(value: object) -> str:
    """As `json.dumps`, which would respell a number such as 1.10, and round a long one."""
    if isinstance(value, dict):
        return "{" + ", ".join([f"{_json(str(key))}: {_json(item)}" for key, item in value.items()]) + "}"
    if isinstance(value, list) and {*map(type, value)} & {Spelled, dict, list}:
        return f"[{', '.join(map(_json, value))}]"
    return value.text if isinstance(value, Spelled) else json.dumps(value, ensure_ascii=False, default=str)


class RowWriter:
    """Writes UTF-8 with \\n, and flushes each batch. Plain lines hold only the column at `main`.

    The first `kept` names are a user's own, and stay as they are if the format allows it. A file whose
    `is_resumed` is true has its header already.
    """

    def __init__(
        self, file: BinaryIO, kind: str, names: Sequence[str], main: int = -1, *, kept: int = 0
    ) -> None:
        self.file, self.kind, self.main = file, kind, main
        if kind == "jsonl" and len({*names[:kept]}) < kept:
            kept = 0
        new = (name or f"column_{i}" for i, name in enumerate(names) if i >= kept)
        self.names = [*names[:kept], *_free_names(new, names[:kept])]
        if kind in ("csv", "tsv") and not getattr(file, "is_resumed", False):
            self.write([self.names])

    def write(self, rows: Iterable[Sequence[object]]) -> None:
        """Write these rows."""
        text = "".join(f"{line}\n" for line in self._lines(rows))
        self.file.write(text.encode(errors="backslashreplace"))
        self.file.flush()

    def _lines(self, rows: Iterable[Sequence[object]]) -> Iterable[str]:
        if self.kind == "txt":
            cells = (row[self.main] for row in rows)
            return ("" if cell is None else " ".join(str(cell).splitlines()) for cell in cells)
        if self.kind == "jsonl":
            records = (zip(self.names, row, strict=True) for row in rows)
            return (_json({name: cell for name, cell in record if cell is not ABSENT}) for record in records)
        # Before Python 3.13, csv quotes a cell with \r only if that is part of its line end.
        lines: list[str] = []
        delimiter = "," if self.kind == "csv" else "\t"
        writer = csv.writer(SimpleNamespace(write=lines.append), delimiter=delimiter)
        writer.writerows([*map(inert, row)] for row in rows)
        return (line.removesuffix("\r\n") for line in lines)
