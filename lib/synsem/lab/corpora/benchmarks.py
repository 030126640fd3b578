"""The test sets of similarity and of controlled paraphrase, and challenges of our own."""

import csv
from functools import cache
from pathlib import Path
from typing import NamedTuple

from synsem.data import Rated, fingerprint
from synsem.lab.corpora.files import read_lines
from synsem.lab.corpora.holdout import yearly_sts_files
from synsem.lab.corpora.trees import parsed
from synsem.trees.brackets import read_tree, write_tree
from synsem.trees.distance import nearest_trees
from synsem.trees.templates import template

# Semantic textual similarity: the STS Benchmark and the SemEval sets of 2012 to 2016.
#
# The scores, from 0 to 5, are the work of the tasks' annotators (CC BY-SA 4.0).


BENCHMARK = "benchmark"


@cache
def sts(split: str) -> dict[str, list[Rated]]:
    """Rated pairs by subset: for test, the benchmark and every yearly subset; for dev, `clean_dev`."""
    return {BENCHMARK: clean_dev()} if split == "dev" else {BENCHMARK: benchmark("test"), **yearly()}


def benchmark(split: str) -> list[Rated]:
    """A split of the STS Benchmark. Its files are tab-separated, with raw quotes and stray extra columns."""
    rows = (line.split("\t") for line in read_lines(f"stsbenchmark/sts-{split}.csv"))
    return [Rated(row[5], row[6], float(row[4])) for row in rows]


def yearly() -> dict[str, list[Rated]]:
    """Each subset under a name such as "2014 images", without the pairs that have no score."""
    subsets = {}
    for name in yearly_sts_files():
        rows = zip(read_lines(name), read_lines(name.replace(".input.", ".gs.")), strict=True)
        scored = ((line.split("\t"), gold) for line, gold in rows if gold.strip())
        title = f"{name[3:7]} {name.removesuffix('.txt').rpartition('.')[2]}"
        subsets[title] = [Rated(cells[0], cells[1], float(gold)) for cells, gold in scored]
    return subsets


def clean_dev() -> list[Rated]:
    """The benchmark's dev pairs that are in no yearly subset and share no sentence with its test set.

    The papers select on STS 2017, half of which is in the benchmark's test set.
    """
    reported = {_fingerprints(pair) for subset in yearly().values() for pair in subset}
    tested = {key for pair in benchmark("test") for key in _fingerprints(pair)}
    return [p for p in benchmark("dev") if _fingerprints(p) not in reported and not _fingerprints(p) & tested]


def _fingerprints(pair: Rated) -> frozenset[str]:
    return frozenset((fingerprint(pair.first), fingerprint(pair.second)))


# The two benchmarks of controlled paraphrase: a source, a template, and a reference that a person wrote.


BENCHMARKS = {"qqp-pos": "qqppos_eval", "paranmt": "chen2019_triples"}
HEIGHT = 5  # at which the published templates are cut


class Triple(NamedTuple):
    """Source and reference are tokenised and in lower case. The template is the exemplar's."""

    source: str
    template: str
    reference: str


@cache
def triples(benchmark: str, split: str) -> list[Triple]:
    """Dev has no exemplars, so each pair borrows the tree of the most alike other reference."""
    stem = f"{BENCHMARKS[benchmark]}/{'valid' if split == 'dev' else 'test'}"
    sources, references = read_lines(f"{stem}_src.txt"), read_lines(f"{stem}_trg.txt")
    if split == "dev":
        trees = parsed(references)
        near, _ = nearest_trees(trees, [benchmark] * len(trees))
        templates = [write_tree(template(read_tree(trees[i]), height=HEIGHT)) for i in near]
    else:
        templates = [line.replace('""', "''") for line in read_lines(f"{stem}_tgt.parses")]  # Penn's tag
    return [Triple(*row) for row in zip(sources, templates, references, strict=True)]


# Sentences written for this project, to try what no corpus tests. A language model wrote them.


SETS = ("details", "roles", "everyday")


def challenge(name: str, split: str | None = None) -> list[dict[str, str]]:
    """The rows of one set, or of one of its splits."""
    lines = (Path(__file__).with_name("written") / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    return [row for row in rows if split is None or row["split"] == split]


def challenge_sentences() -> list[str]:
    """Every sentence of every set: training must hold none of them."""
    columns = ("sentence", "exemplar", "active", "passive")
    return [row[column] for name in SETS for row in challenge(name) for column in columns if column in row]
