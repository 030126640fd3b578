"""Tell a file's format from its name and content, and read it into a table."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from synsem.errors import InputError
from synsem.files.encodings import decode_as_saved, read_bytes, unify_line_ends
from synsem.files.tables import (
    ABSENT,
    Row,
    Spelled,
    Table,
    check_size,
    is_usual_name,
    name_key,
    read_table,
    starts_like_csv,
    tidy,
)
from synsem.files.workbooks import Sheet, is_workbook, read_workbook
from synsem.limits import MAX_DEPTH

# From CoNLL-U to sentences: the `# text =` comment, or else the tokens.


_COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
_ID, _FORM, _HEAD, _MISC = 0, 1, 6, 9
_TOKEN_ID = re.compile(r"([0-9]{1,6})(?:([-.])([0-9]{1,6}))?")
_COMMENT = re.compile(r"#\s*(text|global\.columns)\s*=(.*)")
_FIRST_TOKEN = re.compile(
    r"^1\t(?=.*\t_)(?:[^\t\n]*\t){5}(?:\d+|_)(?:\t[^\t\n]*){3}\t*$"
    r"|^1 (?=.* _ )(?: *\S+ ){5} *(?:\d+|_)(?: +\S+){3} *$",  # tabs turned into spaces
    re.MULTILINE,
)
_COMMENTED_TOKEN = re.compile(r"^# ?(?:text|sent_id) ?=.*\n\s*1(?:-\d+)?[\t ]", re.MULTILINE)


def is_conllu(text: str) -> bool:
    """Whether text is CoNLL-U, whatever the file is called."""
    return bool(_FIRST_TOKEN.search(text[:50_000]) or _COMMENTED_TOKEN.search(text[:50_000]))


def read_conllu(path: str, text: str) -> Table:
    """Read one sentence for each block of tokens."""
    rows = []
    for comment, tokens in _blocks(path, text):
        line = (comment or tokens[0]).line
        rebuilt = _rebuild(path, tokens)  # checks the tokens, even where the comment is used
        sentence = (comment.cells[0] if comment else "") or rebuilt
        if not sentence.strip("_ ") and len(tokens) > 1:
            raise InputError(f"{path}, line {line}: this sentence's words are blanked out with underscores")
        rows.append(Row(line, [sentence]))
    if not rows:
        raise InputError(f"{path}: there are no CoNLL-U sentences")
    return Table(path, [""], rows, segmented=True)


def _blocks(path: str, text: str) -> Iterator[tuple[Row | None, list[Row]]]:
    """Each text comment with its tokens. The numbering parts them, since blank lines get lost or doubled."""
    comment: Row | None = None
    tokens: list[Row] = []
    has_words = False
    for number, raw in enumerate(text.split("\n"), 1):
        if not (line := raw.lstrip("\ufeff").strip()):
            continue
        where = f"{path}, line {number}"
        fields = [] if line.startswith("#") else _conllu_fields(where, line)
        stated = _stated_text(where, line)
        restarts = bool(fields) and re.fullmatch(r"1(?:-\d+)?|0\.1", fields[_ID])
        if has_words and (stated is not None or restarts):
            yield comment, tokens
            comment, tokens, has_words = None, [], False
        if fields:
            tokens.append(Row(number, fields))
            has_words = has_words or fields[_ID].isdigit()
        elif stated is not None:
            if comment or tokens:
                break
            comment = Row(number, [stated])
    if has_words:
        yield comment, tokens
    elif comment or tokens:
        raise InputError(f"{path}, line {(comment or tokens[0]).line}: this sentence has no word lines")


def _stated_text(where: str, line: str) -> str | None:
    if not (comment := _COMMENT.match(line)):
        return None
    if comment[1] == "text":
        return tidy(comment[2])
    if comment[2].split() != _COLUMNS:
        raise InputError(f"{where}: CoNLL-U Plus is not read; keep the ten standard columns")
    return None


def _conllu_fields(where: str, line: str) -> list[str]:
    fields = [field.strip() for field in line.split("\t" if "\t" in line else None)]
    if len(fields) != len(_COLUMNS):
        raise InputError(f"{where}: a CoNLL-U token has 10 tab-separated fields, not {len(fields)}")
    if not _TOKEN_ID.fullmatch(fields[_ID]):
        raise InputError(f"{where}: {fields[_ID]!r} is not a CoNLL-U token number")
    return fields


def _rebuild(path: str, tokens: list[Row]) -> str:
    pieces = []
    words = covered = furthest = 0
    for line, fields in tokens:
        if "." in fields[_ID]:  # an empty node
            continue
        first, _, last = fields[_ID].partition("-")
        if int(first) != words + 1:
            raise InputError(f"{path}, line {line}: token {fields[_ID]} stands where {words + 1} should be")
        if int(first) > covered:  # a multiword token is written in place of its words
            joined = "SpaceAfter=No" in fields[_MISC].split("|")
            pieces.append(fields[_FORM] + ("" if joined else " "))
            covered = int(last or first)
        words += not last
        head = fields[_HEAD]
        furthest = max(furthest, covered, int(head) if head.isdecimal() and len(head) <= 6 else 0)
    if furthest > words:
        raise InputError(
            f"{path}, line {tokens[-1].line}: the sentence is cut short; it refers to word {furthest} "
            f"but ends at {words}"
        )
    return tidy("".join(pieces))


# From JSON Lines to a table: an object, an array or a string on each line.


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
    saved = {(n, 0): lines[n - 1] for n, (cell,) in rows if cell != lines[n - 1]}
    return Table(path, [""], rows, values=saved)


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
        from synsem.files.treebanks import read_treebank  # only trees need to wait for NLTK's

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
