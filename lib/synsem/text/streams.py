"""A command's input, from a file or a pipe. Plain lines are read block by block, other formats whole."""

import io
import sys
import warnings
from collections.abc import Iterator, Sequence
from itertools import chain, count, islice
from typing import NamedTuple, cast

from synsem.errors import InputError
from synsem.text.columns import Row, Table, tidy
from synsem.text.encodings import BLOCK, decode_bytes, open_binary, read_blocks, whole
from synsem.text.files import Reading, read_rows, within_memory
from synsem.text.formats import STRUCTURED_SUFFIXES, read_plain, suffix_of
from synsem.text.rows import has_csv_header
from synsem.text.tables import read_table

STANDARD_INPUT = "-"


class Entry(NamedTuple):
    """One sentence or pair of the input."""

    place: str  # the file and the line
    row: int  # from 1, among the rows of data
    texts: list[str]
    cells: list[object]  # the whole row


class Source(NamedTuple):
    """An opened input. Its entries come in blocks: as many as could be read without waiting."""

    names: list[str]
    indices: Sequence[int]  # of the columns that the texts come from
    blocks: Iterator[list[Entry]]
    size: int | None  # in entries, if all have been read

    def batches(self, size: int) -> Iterator[list[Entry]]:
        """The entries, up to `size` at a time."""
        for block in self.blocks:
            entries = iter(block)
            while batch := list(islice(entries, size)):
                yield batch


def name_of(path: str) -> str:
    """What messages call this input."""
    return "standard input" if path == STANDARD_INPUT else path


def read_whole(path: str) -> bytes:
    """All the bytes of a file or of standard input, unpacked."""
    return whole(name_of(path), _blocks(path))


def open_source(path: str, width: int, reading: Reading, *, suffix: str | None = None) -> Source:
    """An input with `width` sentences a row. `suffix` names its format, as the end of a file's name does."""
    name, blocks = name_of(path), _blocks(path)
    suffix = suffix_of(path) if suffix is None else suffix
    first = next(blocks, b"")
    if not suffix and has_csv_header(first[:4096].decode(errors="replace")):
        suffix = ".csv"
    is_whole = path != STANDARD_INPUT and len(first) < BLOCK // 2
    table = None if is_whole else _as_lines(name, first, width, reading, suffix)
    if table is None:
        with within_memory(name):
            table = reading.table(name, width, data=whole(name, chain([first], blocks)), suffix=suffix)
            indices = reading.indices(table, width)
            entries = _entries(table, indices, reading, count(1))
        return Source(table.names, indices, iter([entries]), len(entries))
    tables = chain([table], _later_tables(name, blocks, first.count(b"\n"), width, reading))
    rows = count(1)
    return Source(table.names, range(width), (_entries(t, range(width), reading, rows) for t in tables), None)


def _blocks(path: str) -> Iterator[bytes]:
    """Runs of whole lines, each as soon as it has arrived."""
    with cast(io.BufferedReader, sys.stdin.buffer) if path == STANDARD_INPUT else open_binary(path) as stream:
        pending: list[bytes] = []
        for data in read_blocks(name_of(path), stream, BLOCK):
            lines, end, rest = data.rpartition(b"\n")
            if end:
                yield b"".join([*pending, lines, end])
                pending = []
            pending.append(rest)
        if any(pending):
            yield b"".join(pending)


def _as_lines(name: str, block: bytes, width: int, reading: Reading, suffix: str) -> Table | None:
    """The first block's table, if it shows that each line can be read without the others."""
    if reading.columns or reading.header or suffix in STRUCTURED_SUFFIXES or b"\0" in block:
        return None
    try:
        table = reading.table(name, width, data=block, suffix=suffix)
        return table if table == _lines(name, block, width, reading) else None
    except InputError:  # if it is more than a cut in the wrong place, it comes again with the whole
        return None


def _lines(name: str, block: bytes, width: int, reading: Reading) -> Table:
    text = decode_bytes(name, block, encoding=reading.encoding)
    if width == 1:
        return read_plain(name, text)
    if line := next(
        (n for n, s in enumerate(text.split("\n"), 1) if tidy(s) and s.strip().count("\t") != 1), 0
    ):
        raise InputError(f"{name}, line {line}: expected two sentences with a tab between them")
    return read_table(name, text, tabs=True, header=False, wanted=())


def _later_tables(
    name: str, blocks: Iterator[bytes], done: int, width: int, reading: Reading
) -> Iterator[Table]:
    for block in blocks:
        if tidy(block.decode(errors="replace")):
            try:
                table = _lines(name, block, width, reading)
            except InputError:
                _lines(name, b"\n" * done + block, width, reading)  # fails again, and with the right line
                raise
            yield Table(name, table.names, [Row(row.line + done, row.cells) for row in table.rows])
        done += block.count(b"\n")


def _entries(table: Table, indices: Sequence[int], reading: Reading, numbers: Iterator[int]) -> list[Entry]:
    with warnings.catch_warnings(record=True) as notices:
        chosen = read_rows(table, indices, split=reading.split)
    numbered = [(next(numbers), row) for row in table.rows]
    if numbered[0][0] == 1:  # once is enough
        for notice in notices:
            warnings.warn(notice.message, stacklevel=1)
    if len(chosen) != len(numbered):  # paragraphs were split
        by_line = {row.line: (number, row) for number, row in numbered}
        numbered = [by_line[row.line] for row in chosen]
    return [
        Entry(
            f"{table.path}, line {row.line}",
            number,
            texts,
            [table.values.get((row.line, i), cell) for i, cell in enumerate(row.cells)],
        )
        for (number, row), (_, texts) in zip(numbered, chosen, strict=True)
    ]
