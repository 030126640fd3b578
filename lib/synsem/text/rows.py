"""Split CSV and TSV into rows of cells. Blank rows are left out."""

import csv
import re
from collections import Counter

from synsem.errors import InputError
from synsem.limits import MAX_COLUMNS
from synsem.text.columns import Row, check_size, is_prose, is_usual_name, tidy

_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*(?=\n|$)', re.IGNORECASE)
_QUOTED_CELL = re.compile(r'(?<![^\t\n]) *"([^"]*(?:""[^"]*)*)" *(?![^\t\n])')
_NO_SEPARATOR = "\x1f"  # decode_text lets no control character through


def split_rows(path: str, text: str, *, tabs: bool) -> tuple[list[Row], str]:
    """Return the rows and their separator: a tab if `tabs` and the text has one, else the one in use."""
    if declared := _SEP_LINE.match(text):
        separator, text = declared[1], text[declared.end() :]
    elif tabs and ("\t" in text or not starts_like_csv(text)):
        separator = "\t"
    else:
        separator = _find_separator(text)
    check_size(path, cells=text.count(separator) + text.count("\n"))
    lines = text.split("\n")
    if separator == "\t" and not _has_quoted_cells(text):
        rows = [_row(path, n, line.split("\t")) for n, line in enumerate(lines, 1)]
    else:
        rows = _split_quoted(path, lines, separator)
    return [row for row in rows if any(row.cells)], separator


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


def _row(path: str, line: int, cells: list[str]) -> Row:
    if len(cells) > MAX_COLUMNS:
        check_size(f"{path}, line {line}", columns=len(cells))
    return Row(line, [tidy(cell) for cell in cells])


def _split_quoted(path: str, lines: list[str], separator: str) -> list[Row]:
    trimmed = (line.rstrip(" \xa0") + "\n" for line in lines)
    try:
        reader = csv.reader(trimmed, delimiter=separator, skipinitialspace=True, strict=True)
    except ValueError:  # from Python 3.13, for a quote
        raise InputError(f"{path}, line 1: {separator!r} cannot separate cells") from None
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(_row(path, line, cells))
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
    return rows
