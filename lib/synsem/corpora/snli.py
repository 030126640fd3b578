"""SNLI (Bowman et al. 2015) as single sentences: the official corpus, and the part that is easy to get."""

import io
import zipfile
from collections.abc import Iterable, Sequence

from synsem.corpora import snli_files
from synsem.corpora.corpus import Corpus, Sentence, distinct, sift
from synsem.corpora.files import read_bytes
from synsem.corpora.holdout import HoldOut, hold_out
from synsem.corpora.kept_trees import with_kept_trees
from synsem.corpora.silver import silver_trees
from synsem.corpora.snli_files import Pair, sentences_of

TERMS = "SNLI (Bowman et al. 2015): CC BY-SA 4.0. Flickr30k captions (Young et al. 2014): research use."


def snli() -> Corpus:
    """The official training set, with its Stanford parses."""
    archive = zipfile.ZipFile(io.BytesIO(read_bytes("snli/snli_1.0.zip")))
    with archive.open("snli_1.0/snli_1.0_train.jsonl") as lines:
        pairs = list(snli_files.read_snli_pairs(lines))
    return _corpus("snli", sentences_of(pairs), hold_out_for(pairs))


def snli_partial() -> Corpus:
    """Public samples of SNLI train plus the Flickr30k captions, with the official dev and test sets."""
    pairs = snli_files.parsed_train_pairs()
    unparsed = [*snli_files.unparsed_train_sentences()]
    unparsed += [caption for captions in snli_files.captions().values() for caption in captions]
    silver = silver_trees("snli_partial", effect="the hashes of corpus and runs are not the recorded ones")
    with_silver = (sentence._replace(tree=silver.get(sentence.text, "")) for sentence in unparsed)
    return _corpus("snli-partial", [*sentences_of(pairs), *with_silver], hold_out_for(pairs))


def evaluation_split(split: str) -> list[Sentence]:
    """The distinct sentences of SNLI dev or test."""
    return distinct(sentences_of(snli_files.evaluation_pairs(split)))


def hold_out_for(pairs: Sequence[Pair]) -> HoldOut:
    """The hold-out list, with its image rule applied to these rows' premises too."""
    by_image: dict[str, list[Sentence]] = {}
    for pair in pairs:
        by_image.setdefault(pair.image, []).append(pair.premise)
    return hold_out().with_captions(by_image)


def _corpus(name: str, candidates: Iterable[Sentence], held: HoldOut) -> Corpus:
    train, dropped = sift(candidates, held.leak)
    dev, test = evaluation_split("dev"), evaluation_split("test")
    return Corpus(name, TERMS, with_kept_trees(train), dev, test, dropped)
