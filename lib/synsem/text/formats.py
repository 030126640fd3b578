"""Tell a file's format from its name and content, and read it into a table."""

import re
from collections.abc import Sequence
from pathlib import Path

from synsem.errors import InputError
from synsem.text.columns import Row, Table, tidy
from synsem.text.conllu import is_conllu, read_conllu
from synsem.text.encodings import decode_as_saved, read_bytes, unify_line_ends
from synsem.text.json_lines import read_json_lines
from synsem.text.rows import starts_like_csv
from synsem.text.tables import read_table
from synsem.text.workbooks import Sheet, is_workbook, read_workbook

# Text formats whose lines would otherwise pass for sentences.
_OTHER_FORMATS = {
    "a Markdown code block": re.compile(r"\A\s*```"),
    "XML or HTML": re.compile(r"\A\s*<(?:\?xml|!doctype|html)", re.IGNORECASE),
}
_OTHER_SUFFIXES = {".htm", ".html", ".ipynb", ".srt", ".toml", ".xml", ".yaml", ".yml"}
_CSV_SUFFIXES = {".csv", ".xlsx"}  # text that is called a workbook is a renamed CSV
_TABLE_SUFFIXES = {".tsv", ".tab", *_CSV_SUFFIXES}
_TREE_SUFFIXES = {".mrg", ".ptb", ".penn", ".tree", ".trees"}
_JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}
_CONLLU_SUFFIXES = {".conllu", ".conll"}
STRUCTURED_SUFFIXES = _TABLE_SUFFIXES | _TREE_SUFFIXES | _JSON_SUFFIXES | _CONLLU_SUFFIXES
_JSON_START = re.compile(r'\s*(?:\{\s*"[^"\n]*"\s*:|\[\s*(?:[\[{]\s*"|"[^"\n]*"\s*,))')
_TREE_START = re.compile(r"\(\s*(?:[^\s()a-z]+\s*)?\(\s*[^\s()a-z]+[\s(]")
_BEFORE_TREES = re.compile(r"(?:\s|^(?:#|;;|\*x\*).*)*", re.MULTILINE)


def load_table(
    path: str,
    *,
    encoding: str | None,
    header: bool | None,
    sheet: Sheet | None,
    wanted: Sequence[str],
    pairs: bool,
    data: bytes | None = None,
    suffix: str | None = None,
) -> Table:
    """Read a file of any format. `wanted` are the column names that the user asked for.

    `data` stands in for the file's unpacked bytes, and `suffix` for the end of its name.
    """
    data = read_bytes(path) if data is None else data
    if is_workbook(data):
        return read_workbook(path, data, sheet=sheet, header=header, wanted=wanted)
    saved = decode_as_saved(path, data, encoding=encoding)
    text = unify_line_ends(saved)
    if sheet is not None:
        raise InputError(f"{path}: this is not an xlsx workbook, so leave out sheet=")
    suffix = suffix_of(path) if suffix is None else suffix
    _refuse_other_formats(path, text, suffix)
    if table := _read_annotated(path, text, suffix):
        if pairs:
            raise InputError(f"{path}: a treebank holds single sentences, not pairs; use read_sentences")
        return table
    if suffix in _JSON_SUFFIXES or _JSON_START.match(text):
        return read_json_lines(path, text, wanted=wanted)
    if suffix in _TABLE_SUFFIXES or pairs or wanted or header or _is_table(text, header):
        return read_table(path, saved, tabs=suffix not in _CSV_SUFFIXES, header=header, wanted=wanted)
    return read_plain(path, text)


def suffix_of(path: str | Path) -> str:
    """The end of a file's name, in lower case and without ".gz"."""
    return Path(str(path).lower().removesuffix(".gz")).suffix


def read_plain(path: str, text: str) -> Table:
    """Plain text, as one column."""
    lines = text.split("\n")
    rows = [Row(n, [cell]) for n, line in enumerate(lines, 1) if (cell := tidy(line))]
    if not rows:
        raise InputError(f"{path}: the file is empty")
    return Table(
        path, [""], rows, values={(n, 0): lines[n - 1] for n, (cell,) in rows if cell != lines[n - 1]}
    )


def _refuse_other_formats(path: str, text: str, suffix: str) -> None:
    for name, pattern in _OTHER_FORMATS.items():
        if pattern.search(text[:50_000]):
            raise InputError(f"{path}: this is {name}; save just the sentences, as plain text or CSV")
    if suffix in _OTHER_SUFFIXES:
        raise InputError(f"{path}: {suffix} files are not read; use plain text, CSV, TSV or JSON Lines")


def _read_annotated(path: str, text: str, suffix: str) -> Table | None:
    if suffix in _CONLLU_SUFFIXES or is_conllu(text):
        return read_conllu(path, text)
    if suffix in _TREE_SUFFIXES or (suffix not in _TABLE_SUFFIXES and _starts_with_tree(text)):
        from synsem.text.treebanks import read_treebank  # NLTK takes seconds to import

        return read_treebank(path, text)
    return None


def _starts_with_tree(text: str) -> bool:
    """Whether a tree comes first, after any comments, and is not just one cell of a row."""
    start = _BEFORE_TREES.sub("", text[:50_000], count=1).replace("\xa0", " ")
    first, _, rest = start.partition("\n")[0].strip().partition("\t")
    return bool(_TREE_START.match(start)) and not (rest and first.count("(") == first.count(")"))


def _is_table(text: str, header: bool | None) -> bool:
    """Whether plain text has columns. A tab on just a few lines is only a space."""
    lines = [line for line in map(str.strip, text.split("\n")) if line]
    tabbed = sum("\t" in line for line in lines)
    return 2 * tabbed >= len(lines) or (header is None and starts_like_csv(text))
