"""Readers of the public files that hold paraphrase pairs."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from synsem.corpora.corpus import Sentence
from synsem.corpora.files import read_bytes, read_lines

Pairs = Iterator[tuple[str, str]]
QUORA = "qqppos_train/train.tsv"


def aligned(first: str, second: str) -> Pairs:
    """The lines of two files, side by side."""
    return zip(read_lines(first), read_lines(second), strict=True)


def paranmt_sample() -> Pairs:
    """10,000 pairs of ParaNMT (Wieting and Gimpel 2018)."""
    return aligned("paranmt_10k/test-ref-sents.txt", "paranmt_10k/test-para-sents.txt")


def quora() -> Pairs:
    """QQP-Pos train. Its `<UNK>` is the token that our models use for a rare word."""
    return ((first, second) for first, second in (line.split("\t") for line in read_lines(QUORA)))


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
    for row in json.loads(read_bytes("mscoco/captions_val2017.json"))["annotations"]:
        caption = Sentence(str(row["id"]), row["caption"].strip(), "", "coco")
        by_image.setdefault(f"coco:{row['image_id']}", []).append(caption)
    return by_image


def within(groups: Iterable[Iterable[str]]) -> Pairs:
    """Every two sentences of each group."""
    return (pair for group in groups for pair in combinations(group, 2))
