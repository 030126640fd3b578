"""From JSON Lines to a table: an object, an array or a string on each line."""

import json
import re
from collections import Counter
from collections.abc import Sequence

from synsem.errors import InputError
from synsem.limits import MAX_DEPTH
from synsem.text.columns import ABSENT, Row, Spelled, Table, check_size, is_usual_name, name_key, tidy

# Escapes can spell what decode_text keeps out, and half of a surrogate pair, which cannot be printed.
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")


def read_json_lines(path: str, text: str, *, wanted: Sequence[str] = ()) -> Table:
    """Read JSON Lines. A missing value, or one that is not a string, becomes an empty cell.

    Each key is a column. Only a `wanted` or usual key of sentences may change its spelling between records.
    """
    if re.match(r"\s*\[\s*[\n\[{]", text):
        raise InputError(f"{path}: this is one JSON array; put each record on a line of its own")
    places: dict[str | int, int] = {}
    spellings: dict[str, str] = {}
    records: list[tuple[int, dict[int, str]]] = []
    values: dict[tuple[int, int], object] = {}
    faults = {}
    for number, line in enumerate(text.split("\n"), 1):
        if not (line := line.removeprefix("\ufeff").strip()):
            continue
        where = f"{path}, line {number}"
        fields, record = _fields(where, line), {}
        for key, value in fields.items():
            if key not in places and isinstance(key, str) and _names_sentences(key, wanted):
                usual = spellings.setdefault(name_key(key), key)
                key = key if usual in fields or places.get(usual) in record else usual
            i = places.setdefault(key, len(places))
            record[i] = tidy(value) if isinstance(value, str) else ""
            if value != record[i]:
                values[number, i] = _plain(where, value, MAX_DEPTH)
            if isinstance(value, str) and (odd := _NOT_TEXT.search(value)):
                faults[number, i] = f"{odd[0]!r} is not a character of text"
        records.append((number, record))
        check_size(where, columns=len(places), cells=len(places) * len(records))
    if not places:
        raise InputError(f"{path}: there are no rows of data")
    rows = [Row(number, [record.get(i, ABSENT) for i in range(len(places))]) for number, record in records]
    keys = [key if isinstance(key, str) else "" for key in places]
    headings = keys if all(isinstance(key, str) for key in places) else []
    return Table(path, [*map(tidy, keys)], rows, faults=faults, values=values, headings=headings)


def _names_sentences(key: str, wanted: Sequence[str]) -> bool:
    return name_key(key) in map(name_key, wanted) if wanted else is_usual_name(key)


def _plain(where: str, value: object, levels: int) -> object:
    """The value with its objects as dicts, which `_fields` reads as tuples."""
    if not isinstance(value, tuple | list):
        return value
    if not levels:
        raise InputError(f"{where}: a value is over {MAX_DEPTH} levels deep")
    if isinstance(value, tuple):
        return {name: _plain(where, item, levels - 1) for name, item in value}
    return [_plain(where, item, levels - 1) for item in value]


def _fields(where: str, line: str) -> dict[str | int, object]:
    """A record's values by key, or an array's by position."""
    try:  # a dict would hide repeated keys
        value = json.loads(line, object_pairs_hook=tuple, parse_float=_number)
    except (ValueError, RecursionError) as error:
        cause = f"{error.msg}: column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
        raise InputError(f"{where}: broken JSON ({cause}); each line must hold one whole record") from None
    check_size(where, columns=len(value) if isinstance(value, tuple | list) else 1)
    if not isinstance(value, tuple):
        return dict(enumerate(value if isinstance(value, list) else [value]))
    if len(fields := dict(value)) < len(value):
        ((key, _),) = Counter(key for key, _ in value).most_common(1)
        raise InputError(f"{where}: the key {key!r} appears twice")
    return fields


def _number(text: str) -> float:
    return number if repr(number := float(text)) == text else Spelled(text)
