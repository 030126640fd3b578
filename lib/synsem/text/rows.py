"""Split CSV and TSV into rows of cells. Blank rows are left out."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from synsem.errors import InputError
from synsem.limits import MAX_COLUMNS
from synsem.text.columns import Row, check_size, is_prose, is_usual_name, tidy
from synsem.text.encodings import unify_line_ends
from synsem.text.formulas import undefused

_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*(?=\n|$)', re.IGNORECASE)
_QUOTED_CELL = re.compile(r'(?<![^\t\n]) *"([^"]*(?:""[^"]*)*)" *(?![^\t\n])')
_NO_SEPARATOR = "\x1f"  # decode_text lets no control character through
_LINE = re.compile(r"[^\r\n]*(?:\r\r\n|\r\n?|\n|\Z)")


class Cells(NamedTuple):
    """Tidy rows and their separator; and by line and column, each cell that the file spells otherwise."""

    rows: list[Row]
    separator: str
    saved: dict[tuple[int, int], object]


def split_rows(path: str, text: str, *, tabs: bool) -> tuple[list[Row], str]:
    """Return the rows and their separator: a tab if `tabs` and the text has one, else the one in use."""
    return split_cells(path, text, tabs=tabs)[:2]


def split_cells(path: str, saved: str, *, tabs: bool) -> Cells:
    """Do as `split_rows` does, and keep what tidying changes. The text may have any line ends."""
    text = unify_line_ends(saved)
    if declared := _SEP_LINE.match(text):
        separator, text, saved = declared[1], text[declared.end() :], saved[declared.end() :]
    elif tabs and ("\t" in text or not starts_like_csv(text)):
        separator = "\t"
    else:
        separator = _find_separator(text)
    check_size(path, cells=text.count(separator) + text.count("\n"))
    if separator == "\t" and not _has_quoted_cells(text):
        rows = (Row(n, line.split("\t")) for n, line in enumerate(text.split("\n"), 1))
        return _tidied(path, rows, separator)
    return _tidied(path, _split_quoted(path, _LINE.findall(saved), separator), separator)


def starts_like_csv(text: str) -> bool:
    """Whether the first line is unmistakably CSV's, whatever the file is called."""
    first = text[:4096].lstrip().partition("\n")[0]
    cells = [cell.strip('" ') for cell in re.split("[,;](?! )", first)]
    return bool(_SEP_LINE.match(text)) or _is_usual_header(cells)


def has_csv_header(text: str) -> bool:
    """Whether one of the first lines is a CSV's header, if need be under a title or with spaces."""
    lines = [line for line in text[:4096].splitlines() if line.strip()][:11]
    return any(
        _is_usual_header([cell.strip('" \ufeff') for cell in re.split("[,;]", line)]) for line in lines
    )


def _is_usual_header(cells: list[str]) -> bool:
    return len(cells) > 1 and any(map(is_usual_name, cells)) and not any(map(is_prose, cells))


def _find_separator(text: str) -> str:
    # csv.Sniffer counts characters, so the commas and spaces of ordinary prose mislead it.
    lines = [line for line in text[:50_000].split("\n") if line.strip()][:100]
    scores = {_NO_SEPARATOR: (0, 0)}
    for separator in "\t;,|":
        rows = list(csv.reader(lines, delimiter=separator))
        split = [cells for cells in rows if len(cells) > 1]
        # Punctuation has a space after it; a separator seldom has.
        tight = sum(not cell.startswith(" ") for cells in split for cell in cells[1:])
        # Only a comma counts on a minority of rows: the odd tab or "&amp;" belongs to its sentence.
        common = tight and (separator == "," or 2 * len(split) >= len(rows))
        if split and (common or len(split) == len(rows) or any(map(_is_usual_header, split))):
            scores[separator] = (max(Counter(map(len, split)).values()), bool(tight))
    return max(scores, key=scores.__getitem__)


def _has_quoted_cells(text: str) -> bool:
    """Tell a spreadsheet's TSV, which quotes cells, from a corpus's, where a quote is just a character."""
    cells = _QUOTED_CELL.findall(text) if '"' in text else []
    if not cells or '"' in _QUOTED_CELL.sub("", text):
        return False
    # Two unbalanced quotes can pass for one cell that swallows everything between them.
    lines = [line for line in text.split("\n") if line.strip()]
    regular = len({line.count("\t") for line in lines}) == 1
    if any((any if regular else all)(mark in cell for mark in "\t\n") for cell in cells):
        return False
    # A writer quotes either the cells that need it or all text.
    return all(re.search('[",;\t\n]', cell) for cell in cells) or all('"' in line for line in lines[1:])


def _tidied(path: str, rows: Iterator[Row], separator: str) -> Cells:
    found = Cells([], separator, {})
    for line, written in rows:
        if len(written) > MAX_COLUMNS:
            check_size(f"{path}, line {line}", columns=len(written))
        saved = [*map(undefused, written)]
        if any(cells := [*map(tidy, saved)]):
            found.rows.append(Row(line, cells))
            if cells != saved:
                found.saved.update(((line, i), cell) for i, cell in enumerate(saved) if cell != cells[i])
    return found


def _split_quoted(path: str, lines: list[str], separator: str) -> Iterator[Row]:
    trimmed = (line.rstrip(" \xa0\r\n") + "\n" for line in lines)
    try:
        reader = csv.reader(trimmed, delimiter=separator, skipinitialspace=True, strict=True)
    except ValueError:  # from Python 3.13, for a quote
        raise InputError(f"{path}, line 1: {separator!r} cannot separate cells") from None
    line = 1
    try:
        for cells in reader:
            yield Row(line, _untrimmed(cells, lines[line - 1 : reader.line_num], separator))
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise InputError(
                f"{path}, line {line}: a cell is over the limit of {csv.field_size_limit():,} characters, "
                "or its quote is not closed"
            ) from None
        cause = str(error).replace(repr(separator), "a separator").replace(f"'{separator}'", "a separator")
        raise InputError(
            f"{path}, line {line}: a quoted cell is not closed properly ({cause}); "
            'put quotes round the whole cell and write those inside it as ""'
        ) from None


def _untrimmed(cells: list[str], lines: list[str], separator: str) -> list[str]:
    """A row's cells with their own spaces and line ends, unless spaces outside quotes get in the way."""
    try:
        exact = next(csv.reader(lines, delimiter=separator, strict=True))
    except csv.Error:
        return cells
    return exact if exact == cells or [*map(str.split, exact)] == [*map(str.split, cells)] else cells
