"""Semantic textual similarity: the STS Benchmark and the SemEval sets of 2012 to 2016.

The scores, from 0 to 5, are the work of the tasks' annotators (CC BY-SA 4.0).
"""

from functools import cache

from synsem.corpora.files import read_lines
from synsem.corpora.holdout import fingerprint, yearly_sts_files
from synsem.corpora.pair_corpus import Rated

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
