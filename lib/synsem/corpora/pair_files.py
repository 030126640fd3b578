"""Readers of the public files that hold paraphrase pairs."""

import csv
import hashlib
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from synsem.corpora.corpus import Sentence
from synsem.corpora.files import cache_folder, downloads, find, read_bytes, read_lines, unpacked
from synsem.corpora.pair_corpus import NO_QUORA
from synsem.text.files import read_pairs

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
    for row in json.loads(read_bytes("mscoco/captions_val2017.json"))["annotations"]:
        caption = Sentence(str(row["id"]), row["caption"].strip(), "", "coco")
        by_image.setdefault(f"coco:{row['image_id']}", []).append(caption)
    return by_image


def within(groups: Iterable[Iterable[str]]) -> Pairs:
    """Every two sentences of each group."""
    return (pair for group in groups for pair in combinations(group, 2))
