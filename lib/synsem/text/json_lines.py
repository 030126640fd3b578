"""From JSON Lines to a table: an object, an array or a string on each line."""

import json
import re

from synsem.errors import InputError
from synsem.limits import MAX_DEPTH
from synsem.text.columns import Row, Table, check_size, name_key, tidy

# Escapes can spell what decode_text keeps out, and half of a surrogate pair, which cannot be printed.
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")


def read_json_lines(path: str, text: str) -> Table:
    """Read JSON Lines. A missing value, or one that is not a string, becomes an empty cell."""
    if re.match(r"\s*\[\s*[\n\[{]", text):
        raise InputError(f"{path}: this is one JSON array; put each record on a line of its own")
    names: dict[str | int, str] = {}
    records = []
    others: dict[tuple[int, str | int], object] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if not (line := line.removeprefix("\ufeff").strip()):
            continue
        where = f"{path}, line {number}"
        record: dict[str | int, str] = {}
        for index, (name, value) in enumerate(_fields(where, line)):
            key = name_key(name) or index
            if key in record:
                raise InputError(f"{where}: the key {name!r} appears twice")
            if isinstance(value, str) and (odd := _NOT_TEXT.search(value)):
                raise InputError(f"{where}: {odd[0]!r} is not a character of text")
            names.setdefault(key, tidy(name))
            record[key] = tidy(value) if isinstance(value, str) else ""
            if not isinstance(value, str):
                others[number, key] = _plain(where, value, MAX_DEPTH)
        records.append((number, record))
        check_size(where, columns=len(names), cells=len(names) * len(records))
    if not names:
        raise InputError(f"{path}: there are no rows of data")
    rows = [Row(number, [record.get(key, "") for key in names]) for number, record in records]
    places = {key: i for i, key in enumerate(names)}
    values = {(number, places[key]): value for (number, key), value in others.items()}
    return Table(path, list(names.values()), rows, values=values)


def _plain(where: str, value: object, levels: int) -> object:
    """The value with its objects as dicts, which `_fields` reads as tuples."""
    if not isinstance(value, tuple | list):
        return value
    if not levels:
        raise InputError(f"{where}: a value is over {MAX_DEPTH} levels deep")
    if isinstance(value, tuple):
        return {name: _plain(where, item, levels - 1) for name, item in value}
    return [_plain(where, item, levels - 1) for item in value]


def _fields(where: str, line: str) -> list[tuple[str, object]]:
    try:
        value = json.loads(line, object_pairs_hook=tuple)  # a dict would hide repeated keys
    except (ValueError, RecursionError) as error:
        cause = f"{error.msg}: column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
        raise InputError(f"{where}: broken JSON ({cause}); each line must hold one whole record") from None
    check_size(where, columns=len(value) if isinstance(value, tuple | list) else 1)
    if isinstance(value, tuple):
        return list(value)
    return [("", item) for item in (value if isinstance(value, list) else [value])]
