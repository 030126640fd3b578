"""The corpora by name. `NAME@N` is a slice of one."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from synsem.config import unknown
from synsem.corpora.builtin import synthetic
from synsem.corpora.builtin_pairs import synthetic_pairs
from synsem.corpora.corpus import Corpus
from synsem.corpora.everyday import everyday
from synsem.corpora.loom_mix import loom_mix, synthetic_rewrites
from synsem.corpora.own import read_own_text
from synsem.corpora.pair_corpus import PairCorpus
from synsem.corpora.paraphrase_mix import MIX, MIX_WITHOUT_QUORA, mix_without_quora, paranmt, paraphrase_mix
from synsem.corpora.ptb import ptb
from synsem.corpora.rewrite_corpus import RewriteCorpus
from synsem.corpora.slices import sliced, split_name
from synsem.corpora.snli import snli, snli_partial
from synsem.corpora.treebanks import treebanks
from synsem.errors import InputError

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
