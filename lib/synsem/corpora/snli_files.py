"""Readers of SNLI's files and of the Flickr30k captions that are its premises."""

import csv
import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from synsem.corpora.corpus import Sentence
from synsem.corpora.files import read_lines

PARSED_TRAIN_SAMPLES = ("snli/snli_1.0_train_0.01.jsonl", "snli/snli_1.0_train_first1000.jsonl")
UNPARSED_TRAIN_SAMPLES = ("snli/unparsed_cat_train.tsv", "snli/unparsed_cat_test.tsv")  # both are of train


class Pair(NamedTuple):
    """An SNLI row. The premise is a caption of `image`."""

    image: str
    premise: Sentence
    hypothesis: Sentence


def read_snli_pairs(lines: Iterable[str | bytes]) -> Iterator[Pair]:
    """Rows of an SNLI JSON Lines file. A sentence's id is its row's pairID, then /1 or /2."""
    for row in map(json.loads, lines):
        premise, hypothesis = (
            Sentence(f"{row['pairID']}/{n}", row[f"sentence{n}"], row[f"sentence{n}_parse"], source)
            for n, source in ((1, "premise"), (2, "hypothesis"))
        )
        yield Pair(row["captionID"].partition("#")[0], premise, hypothesis)


def evaluation_pairs(split: str) -> list[Pair]:
    """The official dev or test rows."""
    return list(read_snli_pairs(read_lines(f"snli/snli_1.0_{split}.jsonl")))


def parsed_train_pairs() -> list[Pair]:
    """The samples of SNLI train that carry their Stanford parses."""
    return [pair for name in PARSED_TRAIN_SAMPLES for pair in read_snli_pairs(read_lines(name))]


def unparsed_train_sentences() -> Iterator[Sentence]:
    """The samples of SNLI train that carry no parses."""
    for part, name in enumerate(UNPARSED_TRAIN_SAMPLES):
        for number, (_, _, premise, hypothesis) in enumerate(csv.reader(read_lines(name), delimiter="\t")):
            yield Sentence(f"sample{part}:{number}/1", premise, "", "premise")
            yield Sentence(f"sample{part}:{number}/2", hypothesis, "", "hypothesis")


def captions() -> dict[str, list[Sentence]]:
    """The five captions of each image, as Multi30k distributes them."""
    by_image: dict[str, list[Sentence]] = {}
    for split in ("train", "val", "test_2016"):
        images = read_lines(f"multi30k/{split}_images.txt")
        for n in range(1, 6):
            for image, text in zip(images, read_lines(f"multi30k/{split}.{n}.en"), strict=True):
                by_image.setdefault(image, []).append(Sentence(f"{image}:{n}", text.strip(), "", "premise"))
    return by_image


def sentences_of(pairs: Iterable[Pair]) -> Iterator[Sentence]:
    """Premises and hypotheses, in the file's order."""
    return (sentence for pair in pairs for sentence in (pair.premise, pair.hypothesis))
