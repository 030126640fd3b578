"""From CSV or TSV to a table of text: its rows, its header, and which columns hold the sentences."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from synsem.errors import ColumnError, InputError
from synsem.files.encodings import unify_line_ends
from synsem.limits import MAX_CELLS, MAX_COLUMNS
from synsem.text.tokens import composed

Column = str | int

_SENTENCE_NAMES = {"sentence", "sentences", "text", "caption", "utterance"}
_PAIR_NAMES = [
    *((f"{stem}1", f"{stem}2") for stem in ("sentence", "sent", "s", "text", "question")),
    *((f"{stem}a", f"{stem}b") for stem in ("sentence", "text")),
    *((first, "paraphrase") for first in ("sentence", "text", "original", "source")),
    ("source", "target"),
    ("src", "tgt"),
    ("src", "trg"),
    ("premise", "hypothesis"),
    ("content", "syntax"),
    ("content", "exemplar"),
]
_USUAL_NAMES = _SENTENCE_NAMES.union(*_PAIR_NAMES)
_BOOKKEEPING_NAMES = {"id", "pairid", "index", "label", "score", "split"}
_LISTED = 50  # columns, in an error
_INVISIBLE = re.compile("[\ufeff\u200b\xad]")


class _Absent(str):
    """Empty text, which a writer can tell from an empty cell."""


ABSENT: str = _Absent()  # the cell of a key that a JSON record lacks


class Spelled(float):
    """A number that prints as it was written, such as 1.10."""

    text: str

    def __new__(cls, text: str) -> Self:
        """The number that this text spells."""
        number = super().__new__(cls, text)
        number.text = text
        return number

    def __repr__(self) -> str:
        return self.text


class Row(NamedTuple):
    """Cells, with the number of the line on which they start."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """At least one row, each with a cell for every name. An unnamed column's name is empty.

    Names and cells are tidy. Where the file has something else, `headings` and `values` hold that.
    """

    path: str
    names: list[str]
    rows: list[Row]
    segmented: bool = False  # the format itself says that each row is one sentence
    faults: Mapping[tuple[int, int], str] = field(default_factory=dict)  # unusable cells, by line and column
    values: Mapping[tuple[int, int], object] = field(default_factory=dict)  # by line and column, too
    headings: Sequence[str] = ()

    def as_saved(self, row: Row) -> list[object]:
        """A row's cells as the file has them."""
        return [self.values.get((row.line, i), cell) for i, cell in enumerate(row.cells)]


def tidy(cell: str) -> str:
    """Remove differences that nobody can see: kinds and runs of space, and how accents are composed."""
    return composed(" ".join(_INVISIBLE.sub("", cell).split()))


def check_size(where: str, *, columns: int = 0, cells: int = 0) -> None:
    """Refuse a table that is too large, before it is built. Empty cells count."""
    for count, limit, unit in (columns, MAX_COLUMNS, "columns"), (cells, MAX_CELLS, "cells"):
        if count > limit:
            raise InputError(f"{where}: the table is over the limit of {limit:,} {unit}")


def name_key(name: str) -> str:
    """Reduce a column's name so that "Sentence 1" equals "sentence_1"."""
    return re.sub(r"[ _-]", "", tidy(name).casefold())


def is_usual_name(cell: str) -> bool:
    """Whether columns of sentences commonly go by this name."""
    return name_key(cell) in _USUAL_NAMES


def ends_sentence(cell: str) -> bool:
    """Whether a cell closes with a sentence's punctuation."""
    return cell.rstrip("\"'”’)").endswith((".", "!", "?", "…"))


def is_prose(cell: str) -> bool:
    """Whether a cell reads as a sentence rather than as a label such as "Sentence in English"."""
    words = cell.split()
    return ends_sentence(cell) or len(words) >= (6 if any(map(is_usual_name, words[:5])) else 3)


def find_column(table: Table, column: Column) -> int:
    """Return the index of the column that the user asked for."""
    if isinstance(column, str):
        found = [i for i, name in enumerate(table.names) if name and name_key(name) == name_key(column)]
        found = [i for i in found if table.names[i] == column] or found  # "id" beside "_id"
    else:
        found = [i for i in range(len(table.names)) if i == column]
    if len(found) != 1:
        problem = "several columns are named" if found else "there is no column"
        raise ColumnError(f"{table.path}: {problem} {column!r}; the columns are {_listing(table)}")
    return found[0]


def guess_columns(table: Table, count: int) -> Sequence[int]:
    """Return the indices of the one or two columns of sentences, if the table leaves no doubt."""
    keys = [name_key(name) for name in table.names]
    if len(keys) < count:
        raise ColumnError(f"{table.path}: pairs need two columns (in plain text, with a tab between them)")
    if len(keys) == 1:
        return [0]
    pairs = [(a, b) for a, b in _PAIR_NAMES if keys.count(a) == keys.count(b) == 1]
    if count == 2 and len(pairs) == 1:
        return [keys.index(key) for key in pairs[0]]

    def holding(test: Callable[[str], object]) -> list[int]:
        return [
            i
            for i, key in enumerate(keys)
            if key not in _BOOKKEEPING_NAMES
            and (key in _SENTENCE_NAMES or any(test(row.cells[i]) for row in table.rows))
        ]

    prose = holding(is_prose)
    named = [i for i in prose if keys[i] in _USUAL_NAMES]
    if count == len(named) == 1 and keys[named[0]] in _SENTENCE_NAMES:
        return named
    for candidates in prose, holding(re.compile(r"[^\W\d_]").search):
        if len(candidates) == count:
            return candidates
    picks = [table.names[i] or i for i in dict.fromkeys([*prose, *range(len(keys))])]
    option = f"column={picks[0]!r}" if count == 1 else f"columns={tuple(picks[:2])!r}"
    raise ColumnError(
        f"{table.path}: cannot tell where the sentences are; the columns are {_listing(table)}. "
        f"Choose by name or index, as in {option}"
    )


def _listing(table: Table) -> str:
    listed = [
        f"{i}: {name[:200]!r}" if name else f"{i}: unnamed, starting {table.rows[0].cells[i][:30]!r}"
        for i, name in enumerate(table.names[:_LISTED])
    ]
    return ", ".join(listed) + f" and {len(table.names) - _LISTED:,} more" * (len(table.names) > _LISTED)


# Keeping a spreadsheet from running a cell of CSV or TSV, and reading such a cell back.


_START = re.compile(r"\s*[=+\-@＝＋－＠]")
_AMOUNT = r"[-+] ?[$£€¥]? ?(?>[.,]?\d(?:[\d.,']|\s(?=\d))*(?:e[-+]?\d+)?) ?[%$£€¥]?"
_HARMLESS = re.compile(
    rf"""(?:[^\w"]|_)*+  # marks alone, such as a label's + or -
    | (?-x:{_AMOUNT}) | [-+]inf(?:inity)?
    # No formula has a word straight after a number, and @ only starts a call.
    | (?: (?-x:{_AMOUNT}) \s* (?:°|[^\W\d_]) | @\w ) [^(|]*""",
    re.IGNORECASE | re.VERBOSE,
)


def is_formula(text: str) -> bool:
    """Whether a spreadsheet that opens this cell may calculate it."""
    return bool(_START.match(text)) and not _HARMLESS.fullmatch(text.strip())


def defused(text: str) -> str:
    """The text, behind an apostrophe if it is a formula."""
    return f"'{text}" if is_formula(text) else text


def undefused(cell: str) -> str:
    """The cell without the apostrophe that `defused` gave it."""
    return cell[1:] if cell.startswith("'") and is_formula(cell[1:]) else cell


# Split CSV and TSV into rows of cells. Blank rows are left out.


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


# From rows of cells to a table: find the header, pass over a title, and refuse ragged rows.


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
