"""From an Excel workbook to a table, with the same rules for headers as CSV."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

from synsem.errors import InputError
from synsem.files.encodings import CONTROL
from synsem.files.tables import Row, Table, build_table, check_size, tidy
from synsem.limits import MAX_SHEET_ROWS, MAX_UNPACKED_BYTES, MAX_WORKBOOK_RATIO, SMALL_WORKBOOK_BYTES

Sheet = str | int

_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f])_")  # how Excel writes a carriage return, for one
# The formats of postcodes, telephone and part numbers: digits, and marks or quoted text among them.
_CODE_PIECE = re.compile(r'([0#])|"([^"]*)"|\\(.)|([-+/() ])')


@dataclass
class _Grid:
    """A sheet's filled rows, and why some of its cells cannot be taken as text."""

    name: str
    rows: list[Row] = field(default_factory=list)
    faults: dict[tuple[int, int], str] = field(default_factory=dict)
    values: dict[tuple[int, int], object] = field(default_factory=dict)  # as in a Table


def is_workbook(data: bytes) -> bool:
    """Whether these bytes are an xlsx file, or the start of one."""
    return data.startswith(b"PK\x03\x04") and b"xl/worksheets/" in data and b"xl/workbook.bin" not in data


def read_workbook(
    path: str, data: bytes, *, sheet: Sheet | None, header: bool | None, wanted: Sequence[str]
) -> Table:
    """Read the `sheet` with this name or index, or else the only visible one that holds anything."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions that it drops
            grid = _read_grid(path, data, sheet)
    except (InputError, ImportError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(f"{path}: the Excel workbook is truncated or damaged ({error})") from None
    width = max((len(row.cells) for row in grid.rows), default=0)
    check_size(path, cells=width * len(grid.rows))
    rows = [Row(line, cells + [""] * (width - len(cells))) for line, cells in grid.rows]
    where = f"{path}, sheet {grid.name!r}"
    table = build_table(where, rows, separator=None, header=header, wanted=wanted, values=grid.values)
    return replace(table, faults=grid.faults)


def _read_grid(path: str, data: bytes, sheet: Sheet | None) -> _Grid:
    from openpyxl import load_workbook

    _check_packing(path, data)
    # Among the values alone, a formula that was never calculated looks like an empty cell.
    with (
        closing(load_workbook(io.BytesIO(data), read_only=True)) as typed,
        closing(load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as shown,
    ):
        name = _choose(path, typed.worksheets, sheet)
        grid = _Grid(name)
        values = enumerate(_rows(path, shown[name]), 1)  # advanced only to rows with formulas
        for line, cells in enumerate(_rows(path, typed[name]), 1):
            filled = [i for i, cell in enumerate(cells) if cell.value is not None]
            has_formula = any(cells[i].data_type == "f" for i in filled)
            results = next(row for n, row in values if n == line) if has_formula else cells
            texts = [""] * (filled[-1] + 1 if filled else 0)
            for i in filled:
                cell, result = cells[i], results[i]
                value = _value(cell, result)
                texts[i], fault = _read_cell(value, result)
                if value != texts[i]:
                    grid.values[line, i] = value
                if fault:
                    grid.faults[line, i] = f"cell {cell.coordinate} {fault}"
            while texts and not texts[-1]:
                texts.pop()
            if texts:
                grid.rows.append(Row(line, texts))
    return grid


def _check_packing(path: str, data: bytes) -> None:
    """Refuse what would unpack beyond reason. Of a deflated member, zipfile reads only the stated size."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise InputError(f"{path}: the workbook is packed in a way that Excel does not use")
    limit = min(MAX_UNPACKED_BYTES, max(SMALL_WORKBOOK_BYTES, MAX_WORKBOOK_RATIO * len(data)))
    if sum(member.file_size for member in members) > limit:
        raise InputError(f"{path}: unpacks to more than {limit:,} bytes; use CSV")


def _rows(path: str, worksheet: Any) -> Iterator[Sequence[Any]]:
    """openpyxl fills the gap before a far row or column, so a tiny file can stand for a huge sheet."""
    worksheet.reset_dimensions()  # some writers state a wrong size, which would cut the rows short
    where, cells = f"{path}, sheet {worksheet.title!r}", 0
    for line, row in enumerate(worksheet.iter_rows(), 1):
        if line > MAX_SHEET_ROWS:
            raise InputError(f"{where}: the sheet is over the limit of {MAX_SHEET_ROWS:,} rows")
        check_size(where, columns=len(row), cells=(cells := cells + len(row)))
        yield row


def _choose(path: str, worksheets: Sequence[Any], sheet: Sheet | None) -> str:
    names = [worksheet.title for worksheet in worksheets]
    listing = ", ".join(f"{i}: {name!r}" for i, name in enumerate(names))
    if sheet is not None:
        for i, name in enumerate(names):
            if tidy(sheet).casefold() == tidy(name).casefold() if isinstance(sheet, str) else sheet == i:
                return name
        raise InputError(f"{path}: there is no sheet {sheet!r}; the sheets are {listing}")
    filled = [w for w in worksheets if any(cell.value is not None for row in _rows(path, w) for cell in row)]
    filled = [w for w in filled if w.sheet_state == "visible"] or filled
    if not filled:
        raise InputError(f"{path}: the workbook is empty")
    if len(filled) > 1:
        raise InputError(
            f"{path}: several sheets hold data; the sheets are {listing}. "
            f"Choose by name or index, as in sheet={filled[0].title!r}"
        )
    return filled[0].title


def _value(cell: Any, result: Any) -> object:
    """What a cell holds. A measure keeps all its digits, but a code is the text that its format shows."""
    value, style = result.value, result.number_format or ""
    if value is None:
        is_uncalculated = cell.data_type == "f" and result.data_type != "str"
        return str(getattr(cell.value, "text", cell.value)) if is_uncalculated else ""
    if isinstance(value, str):
        return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime) and value.time() == datetime.time() and ":" not in style:
        return value.date()
    if type(value) in (int, float) and value >= 0 and value % 1 == 0:
        return _code(int(value), style.partition(";")[0]) or value
    return value


def _code(number: int, style: str) -> str | None:
    """A whole number as a format such as 00000 or 000-0000 shows it."""
    pieces = _CODE_PIECE.findall(style)
    places = "".join(place for place, *_ in pieces)
    shown = len(places.lstrip("#"))  # even where the digit is a leading 0
    if shown < 2 or _CODE_PIECE.sub("", style):
        return None
    digits = str(number).zfill(shown).rjust(len(places))
    spare = len(digits) - len(places) + 1  # they go in the first place
    filling = iter([digits[:spare], *digits[spare:]])
    return "".join(next(filling).strip() if place else "".join(marks) for place, *marks in pieces)


def _read_cell(value: object, result: Any) -> tuple[str, str]:
    """Return a cell's text and, if that is not what its author typed or saw, the reason."""
    if result.value is None and value:
        return "=", "is a formula with no saved value; open the workbook in Excel and save it"
    if result.data_type == "e":
        return str(value), f"holds the error {value}"
    if isinstance(value, str):
        text = tidy(value)
        return text, "holds a control character" if CONTROL.search(text) else ""
    if isinstance(value, int | float) and result.number_format in ("General", "@", "0"):
        return str(value), ""
    return "-".join(str(value).split()), "is a date or a formatted number; format it as text and retype it"
