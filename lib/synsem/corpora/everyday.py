"""Everyday English: Common Voice, the Tanaka corpus and the Parallel Meaning Bank."""

from synsem.corpora.corpus import Corpus, Sentence, distinct, sift, stable_shuffle
from synsem.corpora.files import downloads, read_lines
from synsem.corpora.holdout import hold_out
from synsem.corpora.kept_trees import with_kept_trees

NAME = "everyday"
TERMS = (
    "Common Voice's sentences: CC0. The Tanaka corpus: CC BY-SA 4.0. "
    "The Parallel Meaning Bank (Abzianidze et al. 2017): mostly Tatoeba, CC BY."
)
SOURCES = ("common_voice", "tanaka", "pmb")
WORDS = range(4, 26)
HELD_OUT = 2000  # for each of dev and test


def everyday() -> Corpus:
    """Sentences of 4 to 25 words, with the shipped parser's trees."""
    train, dev, test, dropped = everyday_splits()
    return Corpus(NAME, TERMS, with_kept_trees(train), with_kept_trees(dev), with_kept_trees(test), dropped)


def everyday_splits() -> tuple[list[Sentence], list[Sentence], list[Sentence], dict[str, int]]:
    """Train, dev and test, not yet parsed, and what train left out."""
    found = distinct(
        Sentence(f"{name}:{number}", text, "", source)
        for name in downloads()
        if (source := name.partition("/")[0]) in SOURCES
        for number, line in enumerate(read_lines(name), 1)
        if len((text := line.partition("\t")[0].strip()).split()) in WORDS
    )
    drawn = stable_shuffle(found, NAME)
    dev, test = drawn[:HELD_OUT], drawn[HELD_OUT : 2 * HELD_OUT]
    train, dropped = sift(drawn[2 * HELD_OUT :], hold_out().with_sentences(s.text for s in dev + test).leak)
    return train, dev, test, dropped
