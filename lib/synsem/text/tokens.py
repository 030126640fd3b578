"""The project's one tokeniser, in the Penn Treebank's conventions, and its inverse."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from synsem.errors import InputError
from synsem.limits import MAX_CHARACTERS
from synsem.trees.escapes import BACKSLASH, BRACKET_NAMES, BRACKETS

# A piece ends before a letter or a space, where nothing composes, unless marks are piled far beyond any word.
_PIECE = re.compile(r".{1,200}(?:[^\w\s]|[\u1160-\u11ff]){0,200}", re.DOTALL)
_PLAIN_FORMS = str.maketrans(
    {"’": "'", "‘": "'", "“": " `` ", "„": " `` ", "”": " '' ", "…": " ... ", "—": " -- ", "–": " -- "}
    | dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], " ")  # control characters
    | dict.fromkeys("\u00ad\u200b\ufeff", "")  # invisible ones
)
_LETTER = r"[\w\u0300-\u036f\u0900-\u0dff]"  # \w leaves out combining accents and Indic vowel signs
_CLITIC = r"(?:n't|'(?:s|re|ve|ll|d|m))"
_TOKEN = re.compile(
    rf"""
      <unk> | -[lr][rsc]b- | `` | '' | \.\.\.+ | --+ | [!?]+
    | https?://[^\s<>()"]*[\w/]
    | (?: (?:[a-z]\.){{2,}} | (?:mrs?|ms|dr|prof|st|mt|jr|sr|vs|etc|inc|corp|ltd|co|ft)\. ) (?!\w)
    | [a-z]\.(?=\s+\w)                                          # an initial
    | {_CLITIC}\b | '\d0s\b
    | {_LETTER}+ (?: (?: [-/&'.@] | (?<=\d)[,:](?=\d) ) {_LETTER}+ )*
    | \S
    """,
    re.IGNORECASE | re.VERBOSE,
)
_LAST_CLITIC = re.compile(rf"{_CLITIC}\Z", re.IGNORECASE)
_FUSED = re.compile(r"(can)(not)|(gon|wan)(na)|(got)(ta)", re.IGNORECASE)
_FUSED_PAIRS = {("can", "not"), ("gon", "na"), ("wan", "na"), ("got", "ta")}
_JOINS_LEFT = re.compile(rf"{_CLITIC}|[.,;:%']|''|\.\.\.+|[!?]+|-r[rsc]b-", re.IGNORECASE)
_JOINS_RIGHT = re.compile(r"[$£€#`]|``|-l[rsc]b-", re.IGNORECASE)
_FREE_STOP = re.compile(r"""\s(?:\.|[!?]+)(?:\s+(?:['")\]]+|-r[rsc]b-))*\s*\Z""", re.IGNORECASE)
_SURFACE_FORMS = {"``": '"', "''": '"', "`": "'", BACKSLASH: "\\"} | BRACKETS

Item = TypeVar("Item")


class Placed(NamedTuple):
    """A token, and the slice of the source that spells it."""

    token: str
    start: int
    end: int


class Tokens(list[str]):
    """A list of tokens that remembers their text, whose spacing and spelling the tokens alone lose."""

    def __init__(self, tokens: Iterable[str] = (), text: str = "") -> None:
        super().__init__(tokens)
        self.text = text


def composed(text: str) -> str:
    """The text in NFC. Python sorts a run of marks in quadratic time, so long text goes in pieces."""
    if len(text) <= 200 or text.isascii():
        return unicodedata.normalize("NFC", text)
    return "".join(unicodedata.normalize("NFC", piece) for piece in _PIECE.findall(text))


def tokenise(text: str) -> list[str]:
    """Split one sentence into Penn tokens, keeping letter case.

    Clitics come apart (`do n't`), quotes become `` and '', and brackets take their names (`-LRB-`).
    Text that is already tokenised comes back unchanged.
    """
    if not isinstance(text, str):
        raise InputError(f"a sentence must be a string, not {type(text).__name__}: {text!r:.60}")
    tokens = [token for _, some in _matches(composed(text).translate(_PLAIN_FORMS)) for token in some]
    return [*tokens, "."] if tokens and _is_abbreviation(tokens[-1]) else tokens


def placed_tokens(text: str) -> list[Placed]:
    """The tokens of `tokenise`, each with its place. The stop after a closing abbreviation has no width."""
    forms = [character.translate(_PLAIN_FORMS) for character in text]
    origins = [i for i, form in enumerate(forms) for _ in form]
    placed = []
    for match, tokens in _matches("".join(forms)):
        start = match.start()
        for token in tokens:
            end = start + len(token) if len(tokens) > 1 else match.end()
            placed.append(Placed(composed(token), origins[start], origins[end - 1] + 1))
            start = end
    if placed and _is_abbreviation(placed[-1].token):
        placed.append(Placed(".", placed[-1].end, placed[-1].end))
    return placed


def check_length(index: int, count: int, limit: int, unit: str = "tokens") -> None:
    """Refuse the sentence at `index` of a list if it is too long."""
    if count > limit:
        raise InputError(f"sentence {index + 1} has {count:,} {unit}; the limit is {limit:,}")


def tokenise_within(text: str, index: int, limit: int) -> list[str]:
    """The tokens of the sentence at `index` of a list, of which there may be no more than `limit`."""
    if isinstance(text, str):
        check_length(index, len(text), MAX_CHARACTERS, "characters")
    tokens = tokenise(text)
    check_length(index, len(tokens), limit)
    return tokens


def detokenise(tokens: Sequence[str]) -> str:
    """Join Penn tokens into a readable sentence."""
    pieces: list[str] = []
    previous = ""
    for token in tokens:
        if token == "." and _is_abbreviation(previous):
            continue
        if pieces and not touch(previous, token):
            pieces.append(" ")
        pieces.append(_SURFACE_FORMS.get(token.upper(), token))
        previous = token
    return "".join(pieces)


def touch(left: str, right: str) -> bool:
    """Whether English usually has no space between these two tokens."""
    is_fused = (left.lower(), right.lower()) in _FUSED_PAIRS
    return bool(is_fused or _JOINS_LEFT.fullmatch(right) or _JOINS_RIGHT.fullmatch(left))


def text_of(tokens: Sequence[str]) -> str:
    """The text that these tokens came from, if they remember it and are unchanged; and else a guess."""
    if isinstance(tokens, Tokens) and tokenise(tokens.text) == tokens:
        return tokens.text
    return detokenise(tokens)


def is_tokenised(text: str) -> bool:
    """Whether the text ends in a stop that stands apart, as only tokenised text does."""
    return bool(_FREE_STOP.search(text[-40:]))


def lower_tokens(text: str) -> list[str]:
    """Tokenise and lower-case: the form in which sentences are scored."""
    return [token.lower() for token in tokenise(text)]


def _matches(text: str) -> Iterator[tuple[re.Match[str], list[str]]]:
    in_quote = False
    for match in _TOKEN.finditer(text):
        token = match.group()
        if token in ('"', "'"):
            token = _directed_quote(text, match.start(), in_quote)
        if token in ("``", "''"):
            in_quote = token == "``"
        if token.upper() in BRACKETS:
            token = token.upper()
        yield match, _split_fused(BRACKET_NAMES.get(token, token))


def _is_abbreviation(token: str) -> bool:
    """If it closes a sentence, its stop is also the sentence's."""
    return token.endswith(".") and token[0].isalpha()


def _directed_quote(text: str, position: int, in_quote: bool) -> str:
    before, after = text[position - 1 : position], text[position + 1 : position + 2]
    free_before, free_after = not before.strip() or before in "([{\"'", not after.strip()
    if text[position] == "'":
        return "`" if free_before and after.isalpha() else "'"
    if free_before and free_after:
        return "''" if in_quote else "``"
    return "``" if free_before or (after.isalnum() and not in_quote) else "''"


def _split_fused(token: str) -> list[str]:
    clitics: list[str] = []
    end = len(token)
    while clitic := _LAST_CLITIC.search(token, max(1, end - 3), end):
        clitics.append(clitic[0])
        end = clitic.start()
    fused = _FUSED.fullmatch(token, 0, end)
    return [*(filter(None, fused.groups()) if fused else [token[:end]]), *reversed(clitics)]


def as_list(sentences: Iterable[Item], name: str = "sentences") -> list[Item]:
    """Any ordered collection as a list. A bare string is refused, since it would be read letter by letter."""
    if isinstance(sentences, str | bytes | Mapping | set) or not isinstance(sentences, Iterable):
        raise InputError(
            f"{name} must be a list of sentences, not a {type(sentences).__name__}; "
            'write ["A sentence."] for a single one'
        )
    if getattr(sentences, "ndim", 1) != 1:
        raise InputError(f"{name} must be one column of sentences, not a whole {type(sentences).__name__}")
    return list(sentences)
