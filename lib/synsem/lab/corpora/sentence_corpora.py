"""The corpora of single sentences: SNLI, the Penn Treebank and everyday English."""

import io
import zipfile
from collections.abc import Iterable, Sequence

from synsem.data import Corpus, Sentence, distinct, sift, stable_shuffle
from synsem.lab.corpora import readers
from synsem.lab.corpora.files import downloads, read_file, read_lines
from synsem.lab.corpora.holdout import HoldOut, hold_out
from synsem.lab.corpora.readers import Pair, sentences_of
from synsem.lab.corpora.trees import silver_trees, with_kept_trees

# SNLI (Bowman et al. 2015) as single sentences: the official corpus, and the part that is easy to get.


SNLI_TERMS = "SNLI (Bowman et al. 2015): CC BY-SA 4.0. Flickr30k captions (Young et al. 2014): research use."


def snli() -> Corpus:
    """The official training set, with its Stanford parses."""
    archive = zipfile.ZipFile(io.BytesIO(read_file("snli/snli_1.0.zip")))
    with archive.open("snli_1.0/snli_1.0_train.jsonl") as lines:
        pairs = list(readers.read_snli_pairs(lines))
    return _corpus("snli", sentences_of(pairs), hold_out_for(pairs))


def snli_partial() -> Corpus:
    """Public samples of SNLI train plus the Flickr30k captions, with the official dev and test sets."""
    pairs = readers.parsed_train_pairs()
    unparsed = [*readers.unparsed_train_sentences()]
    unparsed += [caption for captions in readers.captions().values() for caption in captions]
    silver = silver_trees("snli_partial", effect="the hashes of corpus and runs are not the recorded ones")
    with_silver = (sentence._replace(tree=silver.get(sentence.text, "")) for sentence in unparsed)
    return _corpus("snli-partial", [*sentences_of(pairs), *with_silver], hold_out_for(pairs))


def evaluation_split(split: str) -> list[Sentence]:
    """The distinct sentences of SNLI dev or test."""
    return distinct(sentences_of(readers.evaluation_pairs(split)))


def hold_out_for(pairs: Sequence[Pair]) -> HoldOut:
    """The hold-out list, with its image rule applied to these rows' premises too."""
    by_image: dict[str, list[Sentence]] = {}
    for pair in pairs:
        by_image.setdefault(pair.image, []).append(pair.premise)
    return hold_out().with_captions(by_image)


def _corpus(name: str, candidates: Iterable[Sentence], held: HoldOut) -> Corpus:
    train, dropped = sift(candidates, held.leak)
    dev, test = evaluation_split("dev"), evaluation_split("test")
    return Corpus(name, SNLI_TERMS, with_kept_trees(train), dev, test, dropped)


# The Penn Treebank in Mikolov's 10,000-word version, parsed by the shipped parser.


PTB_TERMS = (
    "Derived from the Linguistic Data Consortium's text, with no licence: do not distribute its models."
)


def ptb() -> Corpus:
    """Mikolov's splits, deduplicated, without the training lines that also stand in dev or test."""
    dev, test = distinct(_read("valid")), distinct(_read("test"))
    held = hold_out().with_sentences(sentence.text for sentence in dev + test)
    train, dropped = sift(_read("train"), held.leak)
    train, dev, test = map(with_kept_trees, (train, dev, test))
    return Corpus("ptb", PTB_TERMS, train, dev, test, dropped)


def _read(split: str) -> list[Sentence]:
    lines = read_lines(f"ptb/ptb.{split}.txt")
    return [Sentence(f"{split}:{number}", line.strip(), "", "wsj") for number, line in enumerate(lines, 1)]


# Everyday English: Common Voice, the Tanaka corpus and the Parallel Meaning Bank.


NAME = "everyday"
EVERYDAY_TERMS = (
    "Common Voice's sentences: CC0. The Tanaka corpus: CC BY-SA 4.0. "
    "The Parallel Meaning Bank (Abzianidze et al. 2017): mostly Tatoeba, CC BY."
)
SOURCES = ("common_voice", "tanaka", "pmb")
WORDS = range(4, 26)
HELD_OUT = 2000  # for each of dev and test


def everyday() -> Corpus:
    """Sentences of 4 to 25 words, with the shipped parser's trees."""
    train, dev, test, dropped = everyday_splits()
    train, dev, test = map(with_kept_trees, (train, dev, test))
    return Corpus(NAME, EVERYDAY_TERMS, train, dev, test, dropped)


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
