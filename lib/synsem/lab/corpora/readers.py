"""Readers of the public files that hold SNLI, its captions, and paraphrase pairs."""

import csv
import hashlib
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from synsem.data import NO_QUORA, Sentence
from synsem.files.reading import read_pairs
from synsem.lab.corpora.files import cache_folder, downloads, find, read_file, read_lines, unpacked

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


Pairs = Iterator[tuple[str, str]]
QUORA = "qqppos_train/train.tsv"


def aligned(first: str, second: str) -> Pairs:
    """The lines of two files, side by side."""
    return zip(read_lines(first), read_lines(second), strict=True)


def paranmt_sample() -> Pairs:
    """10,000 pairs of ParaNMT (Wieting and Gimpel 2018)."""
    return aligned("paranmt_10k/test-ref-sents.txt", "paranmt_10k/test-para-sents.txt")


def quora() -> Pairs:
    """QQP-Pos train, which the user supplies. In the recorded copy, `<UNK>` stands for a rare word."""
    path = find(QUORA)
    if path and hashlib.sha256(unpacked(path)).hexdigest() != downloads()[QUORA].sha256:
        sys.stderr.write(f"{path} is not the recorded runs' copy, so hashes and scores will differ.\n")
        return iter(read_pairs(path, columns=(0, 1), header=False))
    return ((first, second) for first, second in (line.split("\t") for line in read_lines(QUORA)))


def optional_sources(corpus: str) -> dict[str, Pairs]:
    """Quora's pairs if they are there, and else a notice of what becomes of `corpus`."""
    if find(QUORA):
        return {"quora": quora()}
    sys.stderr.write(
        f"The optional {QUORA} is under neither SYNSEM_DATA nor {cache_folder()}, so the corpus is "
        f"{corpus}{NO_QUORA}, and its scores will differ from the recorded ones: see docs/data.md.\n"
    )
    return {}


def qcpg(part: str) -> Pairs:
    """A sample of ParaBank 2, WikiAnswers or COCO, with each pair in both directions."""
    for split in ("validation", "test"):
        for row in csv.DictReader(read_lines(f"qcpg_samples/{part}_{split}.csv")):
            yield row["source"], row["target"]


def parasci() -> Pairs:
    """Sentences of ACL papers."""
    for split in ("train", "val", "test"):
        yield from aligned(f"parasci_acl/{split}.src", f"parasci_acl/{split}.tgt")


def asset() -> Iterator[Sequence[str]]:
    """Each sentence with its ten simplifications."""
    for split in ("valid", "test"):
        names = [f"asset/asset.{split}.{part}" for part in ("orig", *(f"simp.{n}" for n in range(10)))]
        yield from zip(*map(read_lines, names), strict=True)


def coco_captions() -> dict[str, list[Sentence]]:
    """The captions of each image of COCO's 2017 validation set."""
    by_image: dict[str, list[Sentence]] = {}
    for row in json.loads(read_file("mscoco/captions_val2017.json"))["annotations"]:
        caption = Sentence(str(row["id"]), row["caption"].strip(), "", "coco")
        by_image.setdefault(f"coco:{row['image_id']}", []).append(caption)
    return by_image


def within(groups: Iterable[Iterable[str]]) -> Pairs:
    """Every two sentences of each group."""
    return (pair for group in groups for pair in combinations(group, 2))
