"""Where the sentences and the words of a text stand, so that a rewrite can spell them as the text did.

A *literal* is whatever is no plain word or mark: a number with its sign and unit, an address, a formula, a
quotation, a word with its brackets. It is one piece, which may move but never change.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from synsem.text.tokens import Placed, placed_tokens

# Find the sentences in a paragraph. A doubtful stop, such as an abbreviation's, is not a break.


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


NAME = "IBM"  # what a parser is shown for a literal with no word or number to go by

_BULLET = r"(?:[-*+•‣◦>]|#+|\d{1,3}[.)]|\(?[a-z]\)|\(\d{1,3}\))"
_HEAD = re.compile(rf"\s*(?:{_BULLET}\s+)*")
_BLOCK_BREAK = re.compile(rf"\n[^\S\n]*(?=\n|{_BULLET}\s)")
_MAY_BREAK = re.compile(r"[.!?…].|\n")
_TAIL = re.compile(r"""(?<=[.!?])(?:\[\d+\])+\Z|(?<!\d)(?:\s+(?:[^\w\s.!?"'”’)\]%][^\w\s]*|[:;]-?[DP]))+\Z""")
_OPENS_IN_LOWER_CASE = re.compile(r"the|this|that|there|then|it|i|he|she|we|they|you|my|our|please")
_ORDINARY_START = re.compile(r"""["'“‘„«(\[¿¡`]*(?:[A-Z\d]|[^\W\d_]+\W*\Z|[^\W\d_]+['’-])|[.!?…]+\Z""")

_PAIRS = {"``": "''", "`": "'", "«": "»", "-LRB-": "-RRB-", "-LSB-": "-RSB-", "-LCB-": "-RCB-"}
_ENCLOSING = {*_PAIRS, *_PAIRS.values()}
_MARK = re.compile(r"[.,;:'-]|\.\.\.+|--+|[!?]+")
_DASH = re.compile(r"—|--|…|\.\.\.")
_CLITIC = re.compile(r"n't|'(?:s|re|ve|ll|d|m)", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]+(?:[-'][^\W\d_]+)*\.?|(?:[^\W\d_]\.)+")
_ADDRESS = re.compile(r"://|\w@|[^\W\d]\w\.[^\W\d]\w")
_QUANTITY = re.compile(r"(?:[^\w\s\"'“‘(\[@]\s?|[A-Z]{1,3}\$)*\d")
_OPERATOR = re.compile(r"[=+*/<>×÷±≈≠≤≥→←^|&]+|[!:]=+|-+>|<-+")
_UNIT = re.compile(
    r"[%‰°€]|[kmcnµμ]?[gmlLsVW]|[kKMGT](?:B|b|Hz|Wh?|bps)|Hz|mAh|mmHg|mmol|mcg|kcal|dB|ha|hrs?|h|min|lbs?|oz"
    r"|ft\.?|mi|mph|rpm|px|[a-zµμ]{1,4}/[a-zA-Z]{1,3}\d?|[ap]\.m\.|pm|[AP]M|USD|EUR|GBP|[KCF]"
)


class Piece(NamedTuple):
    """A plain token, or a literal with a `token` that stands in for it."""

    token: str
    text: str  # as the source spells it
    before: str  # the white space that the source has before it
    is_literal: bool = False


class Layout(NamedTuple):
    """A sentence, and what frames it: a bullet, quotes round all of it, a footnote mark or a smiley."""

    head: str
    pieces: list[Piece]
    tail: str

    @property
    def text(self) -> str:
        """The source."""
        return self.head + "".join(piece.before + piece.text for piece in self.pieces) + self.tail


def cut_into_sentences(text: str) -> list[str]:
    """Parts that add up to the text, each a sentence with the white space after it."""
    if not _MAY_BREAK.search(text):
        return [text]
    starts = {0}
    bounds = [0, *(found.end() for found in _BLOCK_BREAK.finditer(text)), len(text)]
    for start, end in pairwise(bounds):
        chunks = list(re.compile(r"\S+").finditer(text, start, end))
        masked = _masked([chunk[0] for chunk in chunks])
        first = 0
        for sentence in split_sentences(" ".join(masked)) if chunks else ():
            starts.add(chunks[first].start())
            first += sentence.count(" ") + 1
    cuts = [start for start, end in pairwise([*sorted(starts), len(text)]) if _has_word(text[start:end])]
    return [text[start:end] for start, end in pairwise([0, *cuts[1:], len(text)])]


def layout_of(sentence: str) -> Layout:
    """The pieces of one sentence. There are none only if it has no token."""
    start, end = _HEAD.match(sentence).end(), len(sentence.rstrip())  # type: ignore[union-attr]
    if tail := _TAIL.search(sentence, max(start, end - 40), end):
        end = tail.start()
    if not _has_word(sentence[start:end]):
        start, end = 0, len(sentence)
    tokens = [Placed(token, start + a, start + b) for token, a, b in placed_tokens(sentence[start:end])]
    tokens = _unwrapped(tokens)
    pieces, at = [], tokens[0].start if tokens else 0
    head = sentence[:at]
    for group in _groups(sentence, tokens):
        text = sentence[group[0].start : group[-1].end]
        is_plain = len(group) == 1 and _is_plain(group[0].token)
        token = group[0].token if is_plain else _stand_in([placed.token for placed in group], text)
        pieces.append(Piece(token, text, sentence[at : group[0].start], not is_plain))
        at = group[-1].end
    return Layout(head, pieces, sentence[at:])


def _masked(chunks: list[str]) -> list[str]:
    """With a word in place of each that may open a sentence without a capital, as "$5" or "iPhone" may."""
    word = "xx" if " ".join(chunks).islower() else "Xx"
    masked = chunks[:1]
    for before, chunk in pairwise(chunks):
        opens = _OPENS_IN_LOWER_CASE.fullmatch(chunk) or not _ORDINARY_START.match(chunk)
        opens = opens or (chunk[0].islower() and not chunk.islower())
        masked.append(word + chunk if before[-1] in ".!?" and opens and _has_word(chunk) else chunk)
    return masked


def _has_word(text: str) -> bool:
    return any(map(str.isalnum, text))


def _is_plain(token: str) -> bool:
    return any(kind.fullmatch(token) for kind in (_WORD, _MARK, _CLITIC)) and not _ADDRESS.search(token)


def _matched(tokens: Sequence[Placed]) -> dict[int, int]:
    """Where each bracket or quote that opens is closed."""
    found: dict[int, int] = {}
    waiting: dict[str, list[int]] = {closer: [] for closer in _PAIRS.values()}
    for i, (token, _, _) in enumerate(tokens):
        if token == "`" and waiting["'"] and tokens[i - 1].end == tokens[i].start:  # as in `code`
            token = "'"
        if token in _PAIRS:
            waiting[_PAIRS[token]].append(i)
        elif waiting.get(token):
            found[waiting[token].pop()] = i
    return found


def _unwrapped(tokens: list[Placed]) -> list[Placed]:
    """Without brackets or quotes round the whole sentence, or round several of which it is one."""
    pairs, first, last = _matched(tokens), 0, len(tokens) - 1
    closers = set(pairs.values())
    while last - first > 1:
        opens = tokens[first].token in _PAIRS and tokens[first].token != "`"
        closes = tokens[last].token in _PAIRS.values() and tokens[last - 1].token[-1] in ".!?"
        if closes and pairs.get(first) == last:
            first, last = first + 1, last - 1
        elif opens and first not in pairs:
            first += 1
        elif closes and last not in closers:
            last -= 1
        else:
            break
    return tokens[first : last + 1]


def _groups(text: str, tokens: Sequence[Placed]) -> Iterator[Sequence[Placed]]:
    """The runs of tokens that are one piece."""
    bound: set[int] = set()  # the tokens that go with the one before
    pairs, reach = _matched(tokens), 0
    for i, (token, _, _) in enumerate(tokens):
        if i <= reach:
            bound.add(i)
        reach = max(reach, pairs.get(i, len(tokens) - 1 if token == "``" else 0))
        if i in pairs and token[0] == "-" and i and not _MARK.fullmatch(tokens[i - 1].token):
            bound.add(i)  # a remark in brackets goes where its word goes
    starts = [i for i in range(len(tokens)) if not i or tokens[i - 1].end < tokens[i].start]
    for start, end in pairwise([*starts, len(tokens)]):
        run = text[tokens[start].start : tokens[end - 1].end]
        bound.update(start + i for i in _bound_within(tokens[start:end], run, is_last=end == len(tokens)))
        before = tokens[start - 1].token if start else ""
        after = tokens[end].token if end < len(tokens) else ""
        is_counted, counts = before[-1:].isdigit(), after[:1].isdigit()
        if _OPERATOR.fullmatch(run) or (run in ("-", "–", "−", ":", "x") and is_counted and counts):
            bound.update((start, end))
        elif is_counted and _UNIT.fullmatch(tokens[start].token):
            bound.add(start)
        elif counts and (run in ("$", "£", "€", "#", "§") or (end - start == 2 and run.endswith("."))):
            bound.add(end)  # "$ 5", "Fig. 2"
    firsts = [i for i in range(len(tokens)) if not i or i not in bound]
    return (tokens[start:end] for start, end in pairwise([*firsts, len(tokens)]))


def _bound_within(run: Sequence[Placed], text: str, *, is_last: bool) -> Iterator[int]:
    """Tokens that touch are one piece, but for clitics, closing marks, and dashes between words."""
    if len(run) > 1 and not _has_word(text) and not is_last:
        yield from range(1, len(run) - (run[-1].token == ","))
        return
    is_address = bool(_ADDRESS.search(text)) or "/" in text
    # A short dash that touches its neighbours makes a range of them, so it is none of these.
    dashes = [not is_address and bool(_DASH.match(text, placed.start - run[0].start)) for placed in run]
    closed = True  # whether only clitics and marks follow, up to a space or a dash
    for i in range(len(run) - 1, 0, -1):
        left, right = run[i - 1], run[i]
        abbreviates = right.token == "." and not is_last  # a stop inside a sentence stays with its word
        closes = closed and _is_closing(left.token, right.token) and not abbreviates
        is_fused = left.token.isalpha() and right.token.isalpha()  # "cannot"
        if dashes[i]:
            closed = True
        elif not (closes or is_fused or (dashes[i - 1] and i > 1)):
            closed = False
            yield i


def _is_closing(left: str, token: str) -> bool:
    if token == "'":
        return left[-1] in "sS"
    return token[0] != "-" and bool(_MARK.fullmatch(token) or _CLITIC.fullmatch(token))


def _stand_in(tokens: Sequence[str], text: str) -> str:
    """A token that a parser would take for the same part of speech."""
    words = [token for token in tokens if token not in _ENCLOSING and _has_word(token)]
    if not words:
        return tokens[0] if len(tokens) == 1 or not tokens[0].isascii() else NAME
    if _ADDRESS.search(tokens[0]):
        return NAME
    if len(tokens) == 1:
        return tokens[0]
    if _QUANTITY.match(text):
        return next((word for word in words if word[0].isdigit()), NAME)
    has_remark = tokens[1] in ("-LRB-", "-LSB-") and len(tokens[0]) > 1 and tokens[0] == words[0]
    marks = [token for token in tokens if token not in _ENCLOSING and token.isascii() and token != "."]
    is_one_word = marks == words[:1] and text[0] != "."
    return words[0] if has_remark or is_one_word else NAME
