"""Composing accents (NFC) in time that is linear in the text."""

import re
import unicodedata

# A piece ends before a letter or a space, where nothing composes, unless marks are piled far beyond any word.
_PIECE = re.compile(r".{1,200}(?:[^\w\s]|[\u1160-\u11ff]){0,200}", re.DOTALL)


def composed(text: str) -> str:
    """The text in NFC. Python sorts a run of marks in quadratic time, so long text goes in pieces."""
    if len(text) <= 200 or text.isascii():
        return unicodedata.normalize("NFC", text)
    return "".join(unicodedata.normalize("NFC", piece) for piece in _PIECE.findall(text))
