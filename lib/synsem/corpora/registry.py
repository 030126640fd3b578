"""The corpora by name."""

from collections.abc import Callable
from functools import lru_cache

from synsem.config import unknown
from synsem.corpora.builtin import synthetic
from synsem.corpora.corpus import Corpus
from synsem.corpora.ptb import ptb
from synsem.corpora.snli import snli, snli_partial
from synsem.corpora.treebanks import treebanks
from synsem.errors import InputError

CORPORA: dict[str, Callable[[], Corpus]] = {
    "synthetic": synthetic,
    "snli": snli,
    "snli-partial": snli_partial,
    "ptb": ptb,
    "treebanks": treebanks,
}


@lru_cache(maxsize=2)
def load_corpus(name: str) -> Corpus:
    """A named corpus. A real one that cannot be had is an error, never a fall-back to the built-in one."""
    if name not in CORPORA:
        raise InputError(unknown("corpus", name, CORPORA))
    return CORPORA[name]()
