"""A table of text, and which of its columns hold the sentences."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from synsem.errors import ColumnError, InputError
from synsem.limits import MAX_CELLS, MAX_COLUMNS
from synsem.text.accents import composed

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
