"""The corpora by name. `NAME@N` is a slice of one, on which to rehearse a long job in minutes."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeVar

from synsem.config import unknown
from synsem.data import Benchmarks, Corpus, Neighbourhood, PairCorpus, RewriteCorpus, stable_shuffle
from synsem.errors import InputError
from synsem.lab.corpora.builtin import synthetic, synthetic_pairs
from synsem.lab.corpora.loom_mix import loom_mix, synthetic_rewrites
from synsem.lab.corpora.own import read_own_text
from synsem.lab.corpora.pair_corpora import MIX, MIX_WITHOUT_QUORA, mix_without_quora, paranmt, paraphrase_mix
from synsem.lab.corpora.sentence_corpora import everyday, ptb, snli, snli_partial
from synsem.lab.corpora.treebanks import treebanks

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


Paired = TypeVar("Paired", PairCorpus, RewriteCorpus)

CORPORA: dict[str, Callable[[], Corpus]] = {
    "synthetic": synthetic,
    "snli": snli,
    "snli-partial": snli_partial,
    "ptb": ptb,
    "treebanks": treebanks,
    "everyday": everyday,
}
PAIR_CORPORA: dict[str, Callable[[], PairCorpus]] = {
    "synthetic": synthetic_pairs,
    MIX: paraphrase_mix,
    MIX_WITHOUT_QUORA: mix_without_quora,
    "paranmt": paranmt,
}
REWRITE_CORPORA: dict[str, Callable[[], RewriteCorpus]] = {
    "synthetic": synthetic_rewrites,
    "loom-mix": loom_mix,
}


@lru_cache(maxsize=2)
def load_corpus(name: str) -> Corpus:
    """A named corpus, or a file's or folder's sentences.

    A real one that cannot be had is an error, never a fall-back to the built-in one.
    """
    whole, size = split_name(name)
    if whole in CORPORA:
        return sliced(CORPORA[whole](), size)
    if not name or not Path(name).exists():
        raise InputError(f"there is no such file or folder, and {unknown('corpus', name, CORPORA)}")
    return read_own_text(name).sentences()


@lru_cache(maxsize=2)
def load_pair_corpus(name: str) -> PairCorpus:
    """A named corpus of paraphrases."""
    return _named("paraphrase corpus", name, PAIR_CORPORA)


@lru_cache(maxsize=2)
def load_rewrite_corpus(name: str) -> RewriteCorpus:
    """A named corpus of parsed sentences and pairs."""
    return _named("rewrite corpus", name, REWRITE_CORPORA)


def _named(what: str, name: str, corpora: Mapping[str, Callable[[], Paired]]) -> Paired:
    whole, size = split_name(name)
    if whole not in corpora:
        raise InputError(unknown(what, whole, corpora))
    return sliced(corpora[whole](), size)
