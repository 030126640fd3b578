"""A command's input, from a file or a pipe. Plain lines are read block by block, other formats whole."""

import io
import os
import stat
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import BinaryIO, NamedTuple, TypeVar, cast

from synsem.errors import InputError
from synsem.files.encodings import BLOCK, decode_bytes, open_binary, read_blocks, whole
from synsem.files.formats import STRUCTURED_SUFFIXES, read_plain, suffix_of
from synsem.files.reading import Reading, read_rows, within_memory
from synsem.files.tables import Row, Table, has_csv_header, read_table, tidy
from synsem.files.writing import RowWriter

STANDARD_INPUT = "-"
Answer = TypeVar("Answer")


class Entry(NamedTuple):
    """One sentence or pair of the input."""

    place: str  # the file and the line
    row: int  # from 1, among the rows of data
    texts: list[str]  # tidy; one is "" only in a row that is to pass through
    cells: list[object]  # the whole row, as the file has it


class Part(Entry):
    """One of the several sentences of a row that was split."""


class Source(NamedTuple):
    """An opened input. Its entries come in blocks: as many as could be read without waiting."""

    names: list[str]
    indices: Sequence[int]  # of the columns that the texts come from
    blocks: Iterator[list[Entry]]
    size: int | None  # in entries, if all have been read

    def batches(self, size: int) -> Iterator[list[Entry]]:
        """The entries, up to `size` at a time."""
        for block in self.blocks:
            for start in range(0, len(block), size):
                yield block[start : start + size]

    def writer(self, file: BinaryIO, kind: str, added: Sequence[str], main: int = -1) -> RowWriter:
        """For rows that hold this input's columns, under their own names, and then the `added` ones."""
        usual = ["sentence"] if len(self.indices) == 1 else ["content", "exemplar"]
        unnamed = {i: name for i, name in zip(self.indices, usual, strict=True) if not self.names[i]}
        names = [unnamed.get(i, name) for i, name in enumerate(self.names)]
        return RowWriter(file, kind, [*names, *added], main, kept=len(names) * any(self.names))

    def cells(self, entry: Entry, texts: Sequence[str] | None = None) -> list[object]:
        """An entry's row, with any `texts` in their columns. A part of a row shows its own sentence."""
        texts = entry.texts if texts is None and isinstance(entry, Part) else texts
        swapped = dict(zip(self.indices, texts or (), strict=False))
        return [swapped.get(i, cell) for i, cell in enumerate(entry.cells)]


def answered(
    batch: Sequence[Entry], work: Callable[[list[Entry]], Iterable[Answer]]
) -> Iterator[tuple[Entry, Answer | None]]:
    """Each entry with its answer. One that lacks text never reaches `work`, and gets None."""
    filled = [entry for entry in batch if all(entry.texts)]
    answers = iter(work(filled) if filled else ())
    return ((entry, next(answers) if all(entry.texts) else None) for entry in batch)


def name_of(path: str) -> str:
    """What messages call this input."""
    return "standard input" if path == STANDARD_INPUT else path


def status_of(path: str) -> os.stat_result | None:
    """The status of the ordinary file that this input is, also if a shell opened it."""
    try:
        status = os.fstat(sys.stdin.fileno()) if path == STANDARD_INPUT else Path(path).expanduser().stat()
    except (OSError, ValueError, RuntimeError):  # reading it tells why
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def read_whole(path: str) -> bytes:
    """All the bytes of a file or of standard input, unpacked."""
    return whole(name_of(path), _blocks(path))


def open_checked(path: str, opening: Callable[[], Source], check: Callable[[Entry], None]) -> Source:
    """The source that `opening` gives, once `check` has passed all of it; or of a pipe, each block."""

    def checked(block: list[Entry]) -> list[Entry]:
        for entry in block:
            if all(entry.texts):
                check(entry)
        return block

    is_file = status_of(path) is not None
    start = sys.stdin.buffer.tell() if is_file and path == STANDARD_INPUT else None
    source = opening()
    blocks = map(checked, source.blocks)
    if source.size is not None:
        return source._replace(blocks=iter([*blocks]))
    if not is_file:
        return source._replace(blocks=blocks)
    size = sum(map(len, blocks))  # too large to keep, so it is read twice
    if start is not None:
        sys.stdin.buffer.seek(start)
    return opening()._replace(size=size)


def open_source(
    path: str,
    width: int,
    reading: Reading,
    *,
    suffix: str | None = None,
    keep_empty: bool = False,
    data: bytes | None = None,
) -> Source:
    """An input with `width` sentences a row. `suffix` names its format, as the end of a file's name does.

    With `keep_empty`, a table's row that lacks a sentence is an entry too, instead of an error. `data` is
    what `read_whole` gave for `path`, which is then not read again: a pipe gives its bytes only once.
    """
    name, blocks = name_of(path), _blocks(path) if data is None else iter([data])
    suffix = suffix_of(path) if suffix is None else suffix
    first = next(blocks, b"")
    if not suffix and has_csv_header(first[:4096].decode(errors="replace")):
        suffix = ".csv"
    is_small_file = path != STANDARD_INPUT and len(first) < BLOCK // 2
    is_whole = data is not None or is_small_file or (keep_empty and width == 2)
    table = None if is_whole else _as_lines(name, first, width, reading, suffix)
    if table is None:
        with within_memory(name):
            data = whole(name, chain([first], blocks)) if data is None else data
            table = reading.table(name, width, data=data, suffix=suffix)
            indices = reading.indices(table, width)
            entries = _entries(table, indices, reading, count(1), keep_empty=keep_empty)
        return Source([*(table.headings or table.names)], indices, iter([entries]), len(entries))
    tables = chain([table], _later_tables(name, blocks, first.count(b"\n"), width, reading))
    rows = count(1)
    return Source(table.names, range(width), (_entries(t, range(width), reading, rows) for t in tables), None)


def _blocks(path: str) -> Iterator[bytes]:
    """Runs of whole lines, each as soon as it has arrived."""
    is_ours = path != STANDARD_INPUT
    with open_binary(path) if is_ours else nullcontext(cast(io.BufferedReader, sys.stdin.buffer)) as stream:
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
    for number, line in enumerate(text.split("\n"), 1):
        if tidy(line) and line.strip().count("\t") != 1:
            raise InputError(f"{name}, line {number}: expected two sentences with a tab between them")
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
            rows = [Row(row.line + done, row.cells) for row in table.rows]
            yield replace(table, rows=rows, values={(n + done, i): v for (n, i), v in table.values.items()})
        done += block.count(b"\n")


def _entries(
    table: Table,
    indices: Sequence[int],
    reading: Reading,
    numbers: Iterator[int],
    *,
    keep_empty: bool = False,
) -> list[Entry]:
    filled = [row for row in table.rows if not keep_empty or all(row.cells[i] for i in indices)]
    with warnings.catch_warnings(record=True) as notices:
        chosen = read_rows(replace(table, rows=filled), indices, split=reading.split)
    numbered = [(next(numbers), row) for row in table.rows]
    if numbered[0][0] == 1:  # once is enough
        for notice in notices:
            warnings.warn(notice.message, stacklevel=1)
    entries, at = [], 0
    for number, row in numbered:
        end = at + 1 if table.segmented else at  # several trees may share a line
        while not table.segmented and end < len(chosen) and chosen[end].line == row.line:
            end += 1
        found = [texts for _, texts in chosen[at:end]] or [[row.cells[i] for i in indices]]
        kind = Part if len(found) > 1 else Entry
        place, cells = f"{table.path}, line {row.line}", table.as_saved(row)
        entries += [kind(place, number, texts, cells) for texts in found]
        at = end
    return entries
