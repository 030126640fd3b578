"""`search`: the sentences that are built like an example, have a construction, or fit a template."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import normalize
from tqdm import tqdm

from synsem.config import unknown
from synsem.data import digest
from synsem.errors import InputError
from synsem.limits import MAX_TOKENS
from synsem.metrics.statistics import unit
from synsem.models.registry import load
from synsem.nn.trainable import read_tensors, write_tensors
from synsem.parsing.parse import shipped_accurate_parser
from synsem.rewriting.detection import LONGEST, NAMES, Folder, found_in, read_all
from synsem.rewriting.rewriter import shipped_rewriter
from synsem.text.documents import as_texts
from synsem.text.tokens import as_list, tokenise
from synsem.trees.nltk_tree import Tree
from synsem.trees.templates import read_template, template as without_words

INDEX_FORMAT = 1  # it is in a cached file's name, so another version's file is never opened
FEATURES = 2**18
RULES_SHARE = 0.55  # of a score; the rest is for the constructions
_STRIKING = np.isin(NAMES, "question")  # it counts double: who gives a question wants questions
MEANING_MODEL = "loom"
_TOP = 0x100  # the character for depth 0; the few hundred after it mean nothing in a pattern


class Index:
    """Sentences that are ready to be searched. What a search needs is computed once, on first use.

    With a folder as `cache`, it is also kept there, under a hash of the sentences and the models.
    """

    def __init__(
        self,
        sentences: Iterable[str],
        *,
        cache: Folder = None,
        base_model: Folder = None,
        progress: bool = False,
    ) -> None:
        self.sentences = as_texts(as_list(sentences))
        if not any(map(str.strip, self.sentences)):
            raise InputError("there is no sentence to search")
        self._cache, self._base_model, self._progress = cache, base_model, progress
        self._meanings: dict[Any, NDArray[np.float32]] = {}

    def __len__(self) -> int:
        return len(self.sentences)

    @cached_property
    def syntax(self) -> tuple[NDArray[np.bool_], csr_matrix, list[str]]:
        """Each sentence's constructions (N, C), its hashed grammar rules at length 1 (N, F), and its tree."""
        parsers = shipped_rewriter(self._base_model).parser, shipped_accurate_parser()
        found = self._cached((parser.fingerprint() for parser in parsers), self._parsed)
        rules = csr_matrix((found["weights"], found["columns"], found["starts"]), (len(self), FEATURES))
        return found["constructions"], rules, found["trees"].tobytes().decode().split("\n")

    def meanings(self, model: Any) -> NDArray[np.float32]:
        """Each sentence's content vector at length 1, from one of our models or anything with `encode`."""

        def encoded() -> dict[str, NDArray[Any]]:
            starts = tqdm(range(0, len(self), 512), unit=" batches", delay=2, disable=not self._progress)
            return {
                "vectors": np.concatenate([_meanings(model, self.sentences[i : i + 512]) for i in starts])
            }

        is_ours = hasattr(model, "fingerprint")
        key = model.fingerprint() if is_ours else model
        if key not in self._meanings:
            self._meanings[key] = (self._cached([key], encoded) if is_ours else encoded())["vectors"]
        return self._meanings[key]

    def _parsed(self) -> dict[str, NDArray[Any]]:
        has, trees = np.zeros((len(self), len(NAMES)), bool), []

        def rules() -> Iterator[dict[str, float]]:
            read = read_all(
                shipped_rewriter(self._base_model), self.sentences, brackets=True, progress=self._progress
            )
            for row, (state, tree) in enumerate(read):
                has[row] = np.isin(NAMES, [*found_in(state)])
                trees.append(_spelt(without_words(tree)) if tree else "")
                yield dict(_rules(tree[0])) if tree else {}

        hashed = normalize(FeatureHasher(FEATURES, alternate_sign=False, dtype=np.float32).transform(rules()))
        spelt = np.frombuffer("\n".join(trees).encode(), np.uint8).copy()
        parts = {"weights": hashed.data, "columns": hashed.indices, "starts": hashed.indptr}
        return parts | {"constructions": has, "trees": spelt}

    def _cached(
        self, models: Iterable[str], compute: Callable[[], dict[str, NDArray[Any]]]
    ) -> dict[str, NDArray[Any]]:
        if self._cache is None:
            return compute()
        key = digest([*models, *map(json.dumps, self.sentences)])[:20]
        path = Path(self._cache).expanduser() / f"index-{INDEX_FORMAT}-{key}.safetensors"
        if not path.exists():
            write_tensors(path, {name: torch.from_numpy(array) for name, array in compute().items()})
        try:
            return {name: tensor.numpy() for name, tensor in read_tensors(path)[0].items()}
        except InputError as error:
            raise InputError(f"{error}; delete it, and it will be made again") from None


def search(
    sentences: Iterable[str] | Index,
    *,
    like: str | None = None,
    has: str | Sequence[str] | None = None,
    template: str | Tree | None = None,
    by: str = "syntax",
    k: int = 20,
    model: str | PathLike[str] | Any = MEANING_MODEL,
) -> pd.DataFrame:
    """Up to `k` sentences with their scores, best first, and indexed by their places among `sentences`.

    `has` names constructions, and `template` is a tree such as "(S PP , NP VP .)": only sentences that fit
    are given, in their own order and with a score of 1. `like` ranks them by how near they are to an example,
    in syntax or, with by="meaning", in the content vectors of `model`. The last list that was searched stays
    prepared; an `Index` stays so for as long as it is kept.
    """
    names = check_query(like, has, template, by, k)
    index = sentences if isinstance(sentences, Index) else _prepared(tuple(as_texts(as_list(sentences))))
    scores, fits = np.ones(len(index), np.float32), np.ones(len(index), bool)
    if like is not None and by == "meaning":
        model = _loaded(os.fspath(model)) if isinstance(model, str | PathLike) else model
        scores = index.meanings(model) @ _meanings(model, [like])[0]
    elif like is not None:
        scores = _likeness(index, like)
    if names:
        fits &= index.syntax[0][:, [*map(NAMES.index, names)]].all(1)
    if template is not None:
        pattern = re.compile(_pattern(read_template(template)))
        fits &= np.fromiter(map(bool, map(pattern.fullmatch, index.syntax[2])), bool, len(index))
    rows = np.flatnonzero(fits)
    if len(rows) > k:
        rows = rows[scores[rows] >= np.partition(scores[rows], -k)[-k]]
    rows = rows[np.argsort(-scores[rows], kind="stable")[:k]]
    return pd.DataFrame(
        {"sentence": [index.sentences[i] for i in rows], "score": scores[rows].astype(float)}, rows
    )


def check_query(like: object, has: Any, template: Any, by: object, k: object) -> list[str]:
    """The constructions that `has` names. A bad query is refused before any sentence is read."""
    if like is None and not has and template is None:
        raise InputError("give like= with a sentence, has= with a construction, or template= with a tree")
    if like is not None and not (isinstance(like, str) and like.strip()):
        raise InputError(f"the example must be a sentence, not {like!r:.60}")
    if by not in ("syntax", "meaning") or (by == "meaning" and like is None):
        raise InputError(f'by must be "syntax", or "meaning" together with an example, not {by!r:.40}')
    if isinstance(k, bool) or not isinstance(k, Integral) or k < 1:
        raise InputError(f"k must be a whole number of at least 1, not {k!r:.40}")
    if template is not None:
        read_template(template)
    names = [] if not has else [*has] if isinstance(has, list | tuple) else [has]
    for name in names:
        if name not in NAMES:
            raise InputError(unknown("construction", name, NAMES))
    return names


_prepared = lru_cache(1)(Index)
_loaded = lru_cache(1)(load)


def _likeness(index: Index, example: str) -> NDArray[np.float32]:
    """From 0 to 1. A construction counts for more, the rarer it is among the sentences."""
    rewriter = shipped_rewriter(index._base_model)
    if reason := rewriter.read([example], longest=LONGEST)[0].unmet.get(""):
        raise InputError(f"the example cannot be used: {reason}")
    [wanted], query, _ = Index([example], base_model=index._base_model).syntax
    has, rules, _ = index.syntax
    weights = (np.log((2 + len(has)) / (1 + has.sum(0))) * (1 + _STRIKING) * wanted).astype(np.float32)
    constructions = has @ weights / (weights.sum() or 1)
    return (1 - RULES_SHARE) * constructions + RULES_SHARE * (rules @ query.toarray()[0])


def _meanings(model: Any, sentences: Sequence[str]) -> NDArray[np.float32]:
    if not hasattr(model, "encode_space"):
        return unit(np.asarray(model.encode([*sentences]), np.float32))
    within = (
        text if len(text) < MAX_TOKENS else " ".join(tokenise(text)[: MAX_TOKENS // 2]) for text in sentences
    )
    return unit(model.encode_space(within, "content"))


def _rules(node: Tree, above: str = "", weight: float = 1.0) -> Iterator[tuple[str, float]]:
    """Each phrase's parts, whole and two by two. The lower it stands, the less it weighs."""
    if isinstance(node[0], Tree):
        label, parts = f"{above} {node.label()}", [child.label() for child in node]
        yield f"{label}: {' '.join(parts)}", weight
        yield from ((f"{label}, {a} {b}", weight) for a, b in pairwise(["(", *parts, ")"]))
        for child in node:
            yield from _rules(child, label, weight / 2) if weight > 0.2 else ()


def _spelt(node: Tree, depth: int = 0) -> str:
    """A tree in preorder, where a character before each label gives its depth."""
    return f" {chr(_TOP + depth)}{node.label()}" + "".join(_spelt(child, depth + 1) for child in node)


def _pattern(node: Tree, depth: int = 0) -> str:
    """What `_spelt` gives for each tree that fits a template. The final stop may be left out of it."""
    inside = (
        "".join(_pattern(child, depth + 1) for child in node)
        or f"(?: [{chr(_TOP + depth + 1)}-\\uffff]\\S+)*+"
    )
    stop = f"(?: {chr(_TOP + 2)}\\.)?" * (depth == 1)
    return re.escape(f" {chr(_TOP + depth)}{node.label()}") + inside + stop
