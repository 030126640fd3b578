"""Bodies of text in different styles: public-domain authors, GUM's genres, and two that we wrote."""

from functools import cache
from pathlib import Path

import nltk

from synsem.config import unknown
from synsem.errors import InputError
from synsem.lab.corpora.prose import gum_prose
from synsem.text.documents import sentences_in

AUTHORS = {
    "Austen": "gutenberg/austen-persuasion.txt",
    "Carroll": "gutenberg/carroll-alice.txt",
    "Chesterton": "gutenberg/chesterton-thursday.txt",
    "Melville": "gutenberg/melville-moby_dick.txt",
    "inaugural addresses": "inaugural/19*.txt",
}
GENRES = {
    "academic": "academic",
    "biographies": "bio",
    "fiction": "fiction",
    "how-to": "whow",
    "news": "news",
}
WRITTEN = ("diary", "report")
BODIES = (*AUTHORS, *GENRES, *WRITTEN)


@cache
def body_of_text(name: str) -> list[str]:
    """The sentences of one of `BODIES`, in order. The authors come from NLTK's data."""
    if name in WRITTEN:
        return sentences_in((Path(__file__).with_name("written") / f"{name}.txt").read_text(encoding="utf-8"))
    if name in GENRES:
        found = (each for split in ("train", "dev", "test") for each in gum_prose(split))
        texts = (text for place, text in found if place.startswith(f"gum:GUM_{GENRES[name]}_"))
        return [text for text in texts if sentences_in(text, markdown=False) == [text]]
    if name not in AUTHORS:
        raise InputError(unknown("body of text", name, BODIES))
    corpus, pattern = AUTHORS[name].split("/")
    try:
        folder = Path(nltk.data.find(f"corpora/{corpus}").path)
    except LookupError:
        raise InputError(f'{name} is in NLTK\'s data: run nltk.download("{corpus}")') from None
    texts = (path.read_text(encoding="latin-1") for path in sorted(folder.glob(pattern)))
    return [sentence for text in texts for sentence in sentences_in(text, markdown=False)]
