"""Read users' sentences and pairs from plain text, CSV, TSV or JSON Lines."""

import re
from collections.abc import Sequence
from pathlib import Path

from synsem.errors import InputError
from synsem.text.columns import Column, Row, Table, find_column, guess_columns, tidy
from synsem.text.encodings import decode_text
from synsem.text.json_lines import read_json_lines
from synsem.text.rows import starts_like_csv
from synsem.text.tables import read_table

# Text formats whose lines would otherwise pass for sentences.
_OTHER_FORMATS = {
    "CoNLL-U": re.compile(r"^1\t(?=.*\t_)(?:[^\t\n]*\t){5}(?:\d+|_)(?:\t[^\t\n]*){3}$", re.MULTILINE),
    "a Markdown code block": re.compile(r"\A\s*```"),
    "XML or HTML": re.compile(r"\A\s*<(?:\?xml|!doctype|html)", re.IGNORECASE),
}
_OTHER_SUFFIXES = {".conll", ".conllu", ".htm", ".html", ".ipynb", ".srt", ".toml", ".xml", ".yaml", ".yml"}
_JSON_START = re.compile(r'\s*(?:\{\s*"[^"\n]*"\s*:|\[\s*(?:[\[{]\s*"|"[^"\n]*"\s*,))')
_TREE = re.compile(r"\( ?(?:[A-Z\d][^\s()]* ?)?\([A-Z\d][^\s()]* .*\)$|\((?: ?\()?[A-Z]+$")


def read_sentences(
    path: str | Path, *, column: Column | None = None, encoding: str | None = None, header: bool | None = None
) -> list[str]:
    """Return a file's sentences, in order and with duplicates.

    `column` is a header name in any case, or an index from 0. It, `encoding` and `header` (whether there
    is one) are worked out from the file; where that takes a guess, InputError says which to pass.
    """
    rows = _read(path, None if column is None else [column], 1, encoding, header)
    return [sentence for (sentence,) in rows]


def read_pairs(
    path: str | Path,
    *,
    columns: Sequence[Column] | None = None,
    encoding: str | None = None,
    header: bool | None = None,
) -> list[tuple[str, str]]:
    """Return a file's pairs of sentences, as `read_sentences` does, from two `columns`."""
    if columns is not None and (not isinstance(columns, tuple | list) or len(columns) != 2):
        raise InputError(f"{path}: columns must be two names or indices, not {columns!r}")
    return [(first, second) for first, second in _read(path, columns, 2, encoding, header)]


def _read(
    path: str | Path, columns: Sequence[Column] | None, count: int, encoding: str | None, header: bool | None
) -> list[list[str]]:
    if header is not None and not isinstance(header, bool):  # to pandas, header=0 means that there is one
        raise InputError(f"{path}: header must be True, False or None, not {header!r}")
    table = _parse(str(path), decode_text(path, encoding=encoding), columns or [], count, header)
    indices = [find_column(table, column) for column in columns] if columns else guess_columns(table, count)
    for row in table.rows:
        for i in indices:
            if not row.cells[i]:
                raise InputError(f"{path}, line {row.line}: no text in column {table.names[i] or i!r}")
            if _TREE.match(row.cells[i]):
                raise InputError(f"{path}, line {row.line}: this is a bracketed tree, not a sentence")
    return [[row.cells[i] for i in indices] for row in table.rows]


def _parse(path: str, text: str, columns: Sequence[Column], count: int, header: bool | None) -> Table:
    suffix = Path(path.lower().removesuffix(".gz")).suffix
    for name, pattern in _OTHER_FORMATS.items():
        if pattern.search(text[:50_000]):
            raise InputError(f"{path}: this is {name}; save just the sentences, as plain text or CSV")
    if suffix in _OTHER_SUFFIXES:
        raise InputError(f"{path}: {suffix} files are not read; use plain text, CSV, TSV or JSON Lines")
    if suffix in {".jsonl", ".ndjson", ".json"} or _JSON_START.match(text):
        return read_json_lines(path, text)
    wanted = [column for column in columns if isinstance(column, str)]
    if suffix in {".csv", ".tsv", ".tab"} or count == 2 or wanted or header or _is_table(text, header):
        return read_table(path, text, tabs=suffix != ".csv", header=header, wanted=wanted)
    rows = [Row(n, [cell]) for n, line in enumerate(text.split("\n"), 1) if (cell := tidy(line))]
    if not rows:
        raise InputError(f"{path}: the file is empty")
    return Table(path, [""], rows)


def _is_table(text: str, header: bool | None) -> bool:
    """Whether plain text has columns. A tab on just a few lines is only a space."""
    lines = [line for line in map(str.strip, text.split("\n")) if line]
    tabbed = sum("\t" in line for line in lines)
    return 2 * tabbed >= len(lines) or (header is None and starts_like_csv(text))
