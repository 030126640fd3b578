"""From rows of cells to a table: find the header, pass over a title, and refuse ragged rows."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from synsem.errors import InputError
from synsem.text.columns import Row, Table, ends_sentence, is_prose, is_usual_name, name_key
from synsem.text.rows import split_cells

_MAX_TITLE_ROWS = 10
_NUMBER = re.compile(r"[-+]?\d[\d.,]*")


def read_table(path: str, text: str, *, tabs: bool, header: bool | None, wanted: Sequence[str]) -> Table:
    """Read CSV or TSV. The header is the row with the `wanted` names, or the one that looks like it."""
    rows, separator, saved = split_cells(path, text, tabs=tabs)
    return build_table(path, rows, separator=separator, header=header, wanted=wanted, values=saved)


def build_table(
    path: str,
    rows: list[Row],
    *,
    separator: str | None,
    header: bool | None,
    wanted: Sequence[str],
    values: Mapping[tuple[int, int], object] | None = None,
) -> Table:
    """Make a table of rows that are not blank. A workbook's have no `separator`."""
    values = values or {}
    at = None if header is False or not rows else _find_header(path, rows, wanted, certain=bool(header))
    body = rows if at is None else rows[at + 1 :]
    if not body:
        raise InputError(f"{path}: there are no rows of data")
    if at is None:
        names = [""] * Counter(map(_width, body)).most_common(1)[0][0]
        model = next(row for row in body if _width(row) == len(names))
    else:
        model = rows[at]
        names = model.cells[: _width(model)]
    _check_rows(path, body, model, is_header=at is not None, separator=separator)
    saved = [] if at is None else [values.get((model.line, i), name) for i, name in enumerate(names)]
    body = [Row(row.line, row.cells[: len(names)]) for row in body]
    return Table(path, names, body, values=values, headings=[*map(str, saved)])


def _width(row: Row) -> int:
    """Count the cells up to the last that is filled."""
    return max(i for i, cell in enumerate(row.cells, 1) if cell)


def _find_header(path: str, rows: list[Row], wanted: Sequence[str], *, certain: bool) -> int | None:
    places = [at for at in range(min(len(rows), _MAX_TITLE_ROWS + 1)) if _is_title(rows[:at], rows[at])]
    # Widest first, so that a title such as "Sentences" does not pass for the header beneath it.
    places.sort(key=lambda at: -_width(rows[at]))
    for at in places:
        if wanted and set(map(name_key, wanted)) <= set(map(name_key, rows[at].cells)):
            return at
    widest = [at for at in places if _width(rows[at]) == _width(rows[places[0]])]
    best = max(widest, key=lambda at: _header_evidence(rows, at))
    if _header_evidence(rows, best) > 0:
        return best
    # A wider row further down is more likely to be ragged than to be the header.
    usual = Counter(map(_width, rows[:100])).most_common(1)[0][0]
    first = min((at for at in places if _width(rows[at]) >= usual), default=0)
    evidence = _header_evidence(rows, first)
    if certain or (wanted and evidence >= 0):
        return first
    if evidence == 0:
        raise InputError(
            f"{path}, line {rows[first].line}: cannot tell whether {rows[first].cells!r:.500} is a header; "
            "pass header=True or header=False"
        )
    return first if evidence > 0 else None


def _is_title(above: list[Row], header: Row) -> bool:
    """Whether the rows above a would-be header can be passed over without losing data."""
    if all(_width(row) < _width(header) for row in above):
        return True
    if any(ends_sentence(cell) for row in above for cell in row.cells):
        return False
    set_apart = header.line > above[-1].line + 1 or all(sum(map(bool, row.cells)) == 1 for row in above)
    return set_apart and any(map(is_usual_name, header.cells))


def _header_evidence(rows: list[Row], at: int) -> int:
    """Positive for a header, negative for data, zero when it could be either."""
    cells, below = rows[at].cells, rows[at + 1 : at + 21]
    numeric = [
        cell
        for i, cell in enumerate(cells)
        if below and all(i < len(row.cells) and _NUMBER.fullmatch(row.cells[i]) for row in below)
    ]
    heads_numbers = any(not _NUMBER.fullmatch(cell) for cell in numeric)
    is_numbered = bool(numeric) and not heads_numbers and not all(map(_NUMBER.fullmatch, cells))
    return any(map(is_usual_name, cells)) + heads_numbers - (is_numbered or any(map(is_prose, cells)))


def _check_rows(path: str, body: list[Row], model: Row, *, is_header: bool, separator: str | None) -> None:
    width = _width(model)
    # An unquoted comma can push half a sentence into an empty last column, and then the only trace is
    # one more empty cell than its neighbours have. Sentences hold no tabs, so there the cell is harmless.
    strict = separator != "\t" and len({len(row.cells) for row in body}) > 1
    fix = "put quotes round a cell that holds the separator" if separator else "give every column a header"
    for row in body:
        count = len(row.cells)
        if count < width or any(row.cells[width:]) or (strict and count > len(model.cells)):
            advice = f"; {fix}" if count > width else ""
            raise InputError(
                f"{path}, line {row.line}: ragged row, with {count} cell(s) where line {model.line} "
                f"has {width} column(s){advice}"
            )
        if is_header and width > 1 and row.cells == model.cells:
            raise InputError(f"{path}, line {row.line}: the header is repeated; remove this line")
