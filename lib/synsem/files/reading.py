"""Read users' sentences and pairs from text, CSV, TSV, JSON Lines, xlsx, bracketed trees or CoNLL-U."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from traceback import clear_frames
from typing import NamedTuple

from synsem.errors import EmptyCellError, InputError
from synsem.files.formats import load_table
from synsem.files.tables import Column, Row, Table, find_column, guess_columns
from synsem.files.workbooks import Sheet
from synsem.text.layout import split_sentences


def split_paragraphs(path: str, rows: list[Row]) -> list[Row]:
    """Give each sentence a row. The two sides of a pair are matched in order."""
    result = []
    for row in rows:
        sides = [split_sentences(cell) for cell in row.cells]
        if len(sides[0]) != len(sides[-1]):
            raise InputError(
                f"{path}, line {row.line}: split=True cannot pair {len(sides[0])} sentence(s) with "
                f"{len(sides[-1])}; put each pair on a line of its own"
            )
        result += [Row(row.line, list(cells)) for cells in zip(*sides, strict=True)]
    return result


def notice_paragraphs(path: str, rows: list[Row], *, stacklevel: int) -> None:
    """Warn once if any row holds several sentences. `stacklevel` counts from the caller."""
    lines = [row.line for row in rows if any(len(split_sentences(cell)) > 1 for cell in row.cells)]
    if lines:
        warnings.warn(
            f"{path}, line {lines[0]}: several sentences are read as one ({len(lines)} of {len(rows)} "
            "lines are like this); pass split=True to separate them",
            stacklevel=stacklevel + 1,
        )


_TREE = re.compile(r"\( ?(?:[A-Z\d][^\s()]* ?)?\([A-Z\d][^\s()]* .*\)$|\((?: ?\()?[A-Z]+$")
_TREE_CELL = re.compile(r"\( ?(?:[^\s()a-z]+ ?)?\([^\s()a-z]+[ (]")


class Reading(NamedTuple):
    """The options of `read_sentences` and `read_pairs`."""

    columns: Sequence[Column] | None = None
    encoding: str | None = None
    header: bool | None = None
    sheet: Sheet | None = None
    split: bool = False

    def table(self, path: str, count: int, *, data: bytes | None = None, suffix: str | None = None) -> Table:
        """The file that is to give `count` sentences a row. `data` and `suffix` are as in `load_table`."""
        if not isinstance(self.header, bool | None):  # to pandas, header=0 means that there is one
            raise InputError(f"{path}: header must be True, False or None, not {self.header!r}")
        if not isinstance(self.split, bool):  # elsewhere, split="train" picks a part of a corpus
            raise InputError(f"{path}: split must be True or False, not {self.split!r}")
        with within_memory(path):
            return load_table(
                path,
                encoding=self.encoding,
                header=self.header,
                sheet=self.sheet,
                wanted=[column for column in self.columns or [] if isinstance(column, str)],
                pairs=count == 2,
                data=data,
                suffix=suffix,
            )

    def indices(self, table: Table, count: int) -> Sequence[int]:
        """The columns that hold the sentences."""
        return [find_column(table, c) for c in self.columns] if self.columns else guess_columns(table, count)


def read_sentences(
    path: str | Path,
    *,
    column: Column | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    sheet: Sheet | None = None,
    split: bool = False,
) -> list[str]:
    """Return a file's sentences, in order and with duplicates.

    `column` is a header name in any case, or an index from 0, and so is a workbook's `sheet`. They,
    `encoding` and `header` (whether there is one) are worked out from the file; where that takes a guess,
    InputError says which to pass. `split` cuts paragraphs into sentences; without it they give a warning.
    """
    rows = _read(str(path), 1, Reading(None if column is None else [column], encoding, header, sheet, split))
    return [sentence for _, (sentence,) in rows]


def read_pairs(
    path: str | Path,
    *,
    columns: Sequence[Column] | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    sheet: Sheet | None = None,
    split: bool = False,
) -> list[tuple[str, str]]:
    """Return a file's pairs of sentences, as `read_sentences` does, from two `columns`.

    `split` pairs the sentences of two paragraphs in order, and refuses a row where their numbers differ.
    """
    if columns is not None and (not isinstance(columns, tuple | list) or len(columns) != 2):
        raise InputError(f"{path}: columns must be two names or indices, not {columns!r}")
    rows = _read(str(path), 2, Reading(columns, encoding, header, sheet, split))
    return [(first, second) for _, (first, second) in rows]


def read_rows(table: Table, indices: Sequence[int], *, split: bool = False) -> list[Row]:
    """The sentences in these columns, checked, each row with its line."""
    if table.segmented:
        return table.rows
    _check_cells(table, indices)
    trees = {i for i in indices if all(_TREE_CELL.match(row.cells[i]) for row in table.rows)}
    rows = [Row(row.line, [_text(table, row, i, is_tree=i in trees) for i in indices]) for row in table.rows]
    if trees == set(indices):
        return rows
    if split:
        return split_paragraphs(table.path, rows)
    notice_paragraphs(table.path, rows, stacklevel=4)
    return rows


@contextmanager
def within_memory(path: str | Path) -> Iterator[None]:
    """Blame the file if memory runs out."""
    try:
        yield
    except MemoryError as error:
        clear_frames(error.__traceback__)  # they still hold all that was read
        raise InputError(f"{path}: there is not enough memory to read this whole; cut it in parts") from None


def _read(path: str, count: int, reading: Reading) -> list[Row]:
    with within_memory(path):
        table = reading.table(path, count)
        return read_rows(table, reading.indices(table, count), split=reading.split)


def _check_cells(table: Table, indices: Sequence[int]) -> None:
    for row in table.rows:
        for i in indices:
            if fault := table.faults.get((row.line, i)):
                raise InputError(f"{table.path}, line {row.line}: {fault}")
            if not row.cells[i]:
                raise EmptyCellError(
                    f"{table.path}, line {row.line}: no text in column {table.names[i] or i!r}"
                )


def _text(table: Table, row: Row, i: int, *, is_tree: bool) -> str:
    if is_tree:
        from synsem.files.treebanks import read_tree_cell  # only trees need to wait for NLTK's

        return read_tree_cell(f"{table.path}, line {row.line}", row.cells[i])
    if _TREE.match(row.cells[i]):
        raise InputError(
            f"{table.path}, line {row.line}: this is a bracketed tree among other text; "
            "a file or column must hold only trees or only sentences"
        )
    return row.cells[i]
