"""Find the sentences in a paragraph. A doubtful stop, such as an abbreviation's, is not a break."""

import re
import warnings

from synsem.errors import InputError
from synsem.text.columns import Row

_STOP = re.compile(r"""(?<![.!?…])([.!?…]+)["'”’»)\]]*(?:\[\d+\])* (?=["'“‘„«(\[¿¡`]*(\w+))""")
_LEADS_ON = re.compile(
    r"mrs?|ms|messrs|dr|prof|rev|sen|gov|capt|lt|sgt|mt|vs?|cf|viz|e\.g|i\.e", re.IGNORECASE
)
_ABBREVIATION = re.compile(
    r"(?:[a-z]{1,2}\.)*[a-z]|st|jr|sr|etc|inc|corp|ltd|co|bros|dept|univ|ave|blvd|rd|ft|al|approx|est"
    r"|gen|col|rep|hon|pres|jan|feb|apr|aug|sept?|oct|nov|dec|vol|pp|eq|ch",
    re.IGNORECASE,
)
_BEFORE_NUMBER = re.compile(r"nos?|figs?|sec|art|mar|jun|jul|ca|tel|ext", re.IGNORECASE)
# Words whose capital, after an abbreviation, can only mean a new sentence.
_OPENER = re.compile(
    r"The|This|That|These|Those|There|Then|It|Its|He|She|We|They|You|His|Her|Our|Their|My"
    r"|But|However|What|When|Where|Why|How|If|In"
)
_SPEAKER = re.compile(r"(?:[\w.]+ ){1,2}(?:said|says|asks|asked|cried|shouted|replied|wondered)\b")
_LIST_NUMBER = re.compile(r"\d{1,3}(?:\.\d+)*|[IVX]+|[A-Za-z]")


def split_sentences(paragraph: str) -> list[str]:
    """Split English text with single spaces into its sentences, changing no character."""
    sentences, start = [], 0
    uncased = paragraph.islower()
    for stop in _STOP.finditer(paragraph):
        if _is_break(stop, start, uncased=uncased):
            sentences.append(paragraph[start : stop.end() - 1])
            start = stop.end()
    return [*sentences, paragraph[start:]]


def split_paragraphs(path: str, rows: list[Row]) -> list[Row]:
    """Give each sentence a row. The two sides of a pair are matched in order."""
    result = []
    for row in rows:
        sides = [split_sentences(cell) for cell in row.cells]
        if len(sides[0]) != len(sides[-1]):
            raise InputError(
                f"{path}, line {row.line}: split=True cannot pair {len(sides[0])} sentence(s) with "
                f"{len(sides[-1])}; put each pair on a line of its own"
            )
        result += [Row(row.line, list(cells)) for cells in zip(*sides, strict=True)]
    return result


def notice_paragraphs(path: str, rows: list[Row], *, stacklevel: int) -> None:
    """Warn once if any row holds several sentences. `stacklevel` counts from the caller."""
    lines = [row.line for row in rows if any(len(split_sentences(cell)) > 1 for cell in row.cells)]
    if lines:
        warnings.warn(
            f"{path}, line {lines[0]}: several sentences are read as one ({len(lines)} of {len(rows)} "
            "lines are like this); pass split=True to separate them",
            stacklevel=stacklevel + 1,
        )


def _is_break(stop: re.Match[str], start: int, *, uncased: bool) -> bool:
    marks, following = stop.groups()
    text = stop.string
    word_start = text.rfind(" ", 0, stop.start()) + 1
    word = text[word_start : stop.start()].lstrip("\"'“‘([")
    if following[0].islower() and not (uncased and word and len(stop[0]) == 2):
        return False
    if marks in ("...", "…") or (not word and text.endswith(". ", 0, word_start)):
        return bool(_OPENER.fullmatch(following))
    if marks != ".":
        # A quoted question runs on into its speaker: "Why?" Ann asked.
        return stop[0] == f"{marks} " or not _SPEAKER.match(text, stop.end())
    if _LEADS_ON.fullmatch(word) or (word_start == start and _LIST_NUMBER.fullmatch(word)):
        return False
    if _ABBREVIATION.fullmatch(word):
        return bool(_OPENER.fullmatch(following))
    return not (following[0].isdigit() and _BEFORE_NUMBER.fullmatch(word))
