"""From CoNLL-U to sentences: the `# text =` comment, or else the tokens."""

import re
from collections.abc import Iterator

from synsem.errors import InputError
from synsem.text.columns import Row, Table, tidy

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
        fields = [] if line.startswith("#") else _fields(f"{path}, line {number}", line)
        stated = _stated_text(f"{path}, line {number}", line)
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


def _fields(where: str, line: str) -> list[str]:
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
        furthest = max(furthest, covered, int(fields[_HEAD]) if _is_number(fields[_HEAD]) else 0)
    if furthest > words:
        raise InputError(
            f"{path}, line {tokens[-1].line}: the sentence is cut short; it refers to word {furthest} "
            f"but ends at {words}"
        )
    return tidy("".join(pieces))


def _is_number(field: str) -> bool:
    return field.isdecimal() and len(field) <= 6
