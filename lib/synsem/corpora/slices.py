"""`NAME@N`: a few examples of a named corpus, on which a long job can be rehearsed in minutes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

from synsem.corpora.corpus import Corpus, stable_shuffle
from synsem.corpora.pair_corpus import Benchmarks, Neighbourhood, PairCorpus
from synsem.corpora.rewrite_corpus import RewriteCorpus
from synsem.errors import InputError

FEWEST = 50  # below this, some protocols have nothing to compare
POOL_PER_QUERY = 4

AnyKind = TypeVar("AnyKind", Corpus, PairCorpus, RewriteCorpus)


def split_name(name: str) -> tuple[str, int | None]:
    """The whole corpus's name, and the slice's size if there is one."""
    found = re.fullmatch(r"([\w-]+)@(\d{1,9})", name)
    return (found[1], int(found[2])) if found else (name, None)


def whole_name(name: str) -> str:
    """The name without any `@N`."""
    return split_name(name)[0]


def sliced_like(name: str, other: str) -> str:
    """The name of a slice of `name` that is as large as `other`, if that is a slice."""
    size = split_name(other)[1]
    return name if size is None else f"{name}@{size}"


def sliced(corpus: AnyKind, size: int | None) -> AnyKind:
    """At most `size` examples of each split and test set. Its own name keeps its records apart."""
    if size is None:
        return corpus
    if size < FEWEST:
        raise InputError(f"{corpus.name}@{size} is too small a slice: the least is {FEWEST}")
    parts: dict[str, Any] = {"train": _some(corpus.train, size), "dev": _some(corpus.dev, size)}
    if isinstance(corpus, Corpus):
        parts["test"] = _some(corpus.test, size)
    else:
        parts["benchmarks"] = _some_of_each(corpus.benchmarks, size)
    if isinstance(corpus, RewriteCorpus):
        whole = corpus.sentences
        parts["sentences"] = cache(lambda: sliced(whole(), size))
    return replace(corpus, name=f"{corpus.name}@{size}", **parts)


def _some(examples: Sequence[Any], size: int) -> list[Any]:
    """A seeded draw that keeps the sources' proportions, and starts with one of each."""
    totals, taken = Counter(example.source for example in examples), Counter[str]()

    def share_before(example: Any) -> float:
        taken[example.source] += 1
        return (taken[example.source] - 1) / totals[example.source]

    return sorted(stable_shuffle(examples, "slice"), key=share_before)[:size]


def _some_of_each(benchmarks: Benchmarks, size: int) -> Benchmarks:
    def neighbours(split: str) -> Neighbourhood:
        queries, pool, paraphrases = benchmarks.neighbours(split)
        return Neighbourhood(queries[:size], pool[: POOL_PER_QUERY * size], paraphrases)

    return Benchmarks(
        lambda split: {name: rated[:size] for name, rated in benchmarks.similarity(split).items()}, neighbours
    )
