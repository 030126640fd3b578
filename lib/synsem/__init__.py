"""Sentence autoencoders that keep syntax apart from content."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from synsem.errors import InputError

if TYPE_CHECKING:
    from synsem.models.base import Latents
    from synsem.models.registry import load
    from synsem.models.transformer import SentenceVectors
    from synsem.parsing.parse import parse
    from synsem.rewriting.calls import Rewrite, paraphrase, rewrite
    from synsem.text.files import read_pairs, read_sentences
    from synsem.trees.distance import tree_distance, tree_distances

__all__ = [
    "InputError",
    "Latents",
    "Rewrite",
    "SentenceVectors",
    "load",
    "paraphrase",
    "parse",
    "read_pairs",
    "read_sentences",
    "rewrite",
    "tree_distance",
    "tree_distances",
]

# Imported on first use, so that reading a file or asking for --help does not wait for torch.
_HOMES = {
    "Latents": "models.base",
    "Rewrite": "rewriting.calls",
    "SentenceVectors": "models.transformer",
    "load": "models.registry",
    "paraphrase": "rewriting.calls",
    "parse": "parsing.parse",
    "read_pairs": "text.files",
    "read_sentences": "text.files",
    "rewrite": "rewriting.calls",
    "tree_distance": "trees.distance",
    "tree_distances": "trees.distance",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'synsem' has no attribute {name!r}")
    return getattr(import_module(f"synsem.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
