"""Words with their places in the source, cut as Universal Dependencies cuts them. Markup is no word."""

import re
from typing import NamedTuple

NAME = "Xander"  # what the parser reads in the place of code, a formula or an address

_LETTER = r"(?:[^\W_]|[\u0300-\u036f\u00ad])"
_CLITIC = r"(?:n['’]t|['’](?:s|re|ve|ll|d|m))\b"
_PIECE = re.compile(
    rf"""
      (?P<gap> \n[ \t>]* )  # a wrapped line of a block quote
    | (?P<opaque> (?P<ticks>`+)[^`].*?(?<!`)(?P=ticks)(?!`) | \$(?=[^\s\d])[^$]*[^\s$]\$ | \{{\{{.*?\}}\}}
        | !\[[^\]]*\]\([^)]*\) | <\w+://[^>\s]*> | (?:\w+://|www\.)[^\s<>"]*[\w/=]
        | \w[\w.+-]*@\w[\w.-]*\w | (?<!\S)(?:--?[a-z]|[~.]{{0,2}}/\w|[A-Z]:\\)(?:\S*[\w/])? )
    | (?P<mark> \[(?=[^\]]*\][(\[]) | \]\((?:[^()]|\([^()]*\))*\) | \]\[[^\]]*\]
        | \[\^?\d+\] | </?[a-z][^<>]*>
        | (?<![^\s(\["“])(?:[*_]+|~~)(?=\S) | (?<=\S)(?:[*_]+|~~)(?!\w) )
    | (?:[a-z]\.){{2,}} | (?:jr|sr|etc|inc|corp|ltd)\. | (?:mrs?|ms|dr|prof|st|mt|vs|co|ft)\. (?=.*\w)
    | (?-i:[A-Z])\.(?=\s+\w) | no\.(?=\s*\d)
    | can(?=not\b) | {_LETTER}+?(?=n['’]t\b) | (?<=\w){_CLITIC}
    | (?:(?<![\w)%])[-+−±@\#]?\.?)? {_LETTER}+
        (?: (?: [-‑/&.@_]+ | (?!{_CLITIC})['’] | (?<=\d)[,:–](?=\d) ) {_LETTER}+ )* (?:\+\+|\#)?
    | \.\.\.+ | --+ | [!?]+ | \S
    """,
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
PLAIN_QUOTES = str.maketrans("’‘“”„", '\'\'"""')


class Word(NamedTuple):
    """A word or a punctuation mark. `start` and `end` take in the markup that touches it."""

    text: str
    start: int
    end: int
    at: int = 0  # where the word itself starts
    is_opaque: bool = False

    @property
    def form(self) -> str:
        """What the parser reads."""
        return NAME if self.is_opaque else self.text.translate(PLAIN_QUOTES)


def find_words(sentence: str) -> list[Word]:
    """The words of a sentence, in order."""
    words: list[Word] = []
    opened = None
    for piece in _PIECE.finditer(sentence):
        start, end = piece.span()
        if piece["gap"]:
            continue
        if not piece["mark"]:
            words.append(
                Word(piece[0], start if opened is None else opened, end, start, bool(piece["opaque"]))
            )
            opened = None
        elif words and words[-1].end == start and not sentence[end : end + 1].isalnum():
            words[-1] = words[-1]._replace(end=end)
        elif opened is None:
            opened = start
    return words
