"""`synsem.parse`: a tree for anything, from a shipped parser or from BLLIP."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import count, islice
from pathlib import Path
from typing import Any

from synsem.config import unknown
from synsem.errors import InputError
from synsem.limits import MAX_PARSED_TOKENS
from synsem.nn.trainable import SHIPPED
from synsem.parsing.accurate import AccurateParser
from synsem.parsing.span_parser import SpanParser
from synsem.text.tokens import as_list, check_length, tokenise_within
from synsem.trees.brackets import BRACKET_NAMES, ROOT, as_leaf, read_tree
from synsem.trees.nltk_tree import Tree

# The BLLIP parser (Charniak and Johnson) as an optional second opinion, with its first stage only.


_UNSAFE = re.compile(r"[^!-~]|[()]")  # the C++ side reads ASCII, and a bracket would break its output


def parse_with_bllip(sentences: Sequence[Sequence[str]]) -> list[Tree]:
    """A tree for each non-empty list of tokens; a flat X where BLLIP finds no parse."""
    return [_parse(tokens) for tokens in sentences]


def bllip_available() -> bool:
    """Whether the package and its model are both here."""
    try:
        bllip_parser()
    except InputError:
        return False
    return True


@cache  # BLLIP allows one model per process
def bllip_parser() -> Any:
    """The WSJ model, from the folder in `SYNSEM_BLLIP_MODEL` or from NLTK's data."""
    import nltk

    try:
        from bllipparser import RerankingParser
    except ImportError:
        raise InputError('BLLIP is not installed: run pip install ".[bllip]" (it needs g++)') from None
    try:
        folder = Path(os.environ.get("SYNSEM_BLLIP_MODEL") or nltk.data.find("models/bllip_wsj_no_aux").path)
    except LookupError:
        raise InputError(
            'no BLLIP model: run nltk.download("bllip_wsj_no_aux"), or set SYNSEM_BLLIP_MODEL to its folder'
        ) from None
    if not (folder / "parser").is_dir():
        raise InputError(f"{folder} is not a BLLIP model: it has no folder named parser")
    parser = RerankingParser()
    parser.load_parser_model(str(folder / "parser"), nbest=1, overparsing=5)
    return parser


def _parse(tokens: Sequence[str]) -> Tree:
    if not tokens:  # BLLIP hangs or crashes on these
        return Tree(ROOT, [])
    parses = bllip_parser().parse([_UNSAFE.sub("x", token) or "x" for token in tokens], rerank=False)
    if not len(parses):
        return Tree(ROOT, [Tree("X", [Tree("X", [token]) for token in tokens])])
    tree = read_tree(str(parses[0].ptb_parse))
    tree.set_label(ROOT)
    for position, token in zip(tree.treepositions("leaves"), tokens, strict=True):
        tree[position] = token
    return tree


PIECE_LENGTH = 120  # the chart is cubic in the length, so longer inputs are parsed in pieces

Backend = Callable[[Sequence[Sequence[str]]], list[Tree]]


@cache
def shipped_parser() -> SpanParser:
    """The parser that comes with the package, loaded once."""
    return SpanParser.load(SHIPPED / "parser")


@cache
def shipped_accurate_parser() -> AccurateParser:
    """The slower one, which needs the rewriter's base model."""
    return AccurateParser.load(SHIPPED / AccurateParser.name)


@cache
def parser_version() -> str:
    """A hash of the shipped parser's weights: tree scores compare only where it is the same."""
    return hashlib.sha256((SHIPPED / "parser" / "weights.safetensors").read_bytes()).hexdigest()[:12]


BACKENDS: dict[str, Backend] = {
    "synsem": lambda sentences: shipped_parser().parse(sentences),
    "accurate": lambda sentences: shipped_accurate_parser().parse(sentences),
    "bllip": parse_with_bllip,
}


def parse(sentences: Iterable[str | Sequence[str]], *, backend: str = "synsem") -> list[Tree]:
    """One tree per sentence, rooted at ROOT. A sentence is a string or a list of tokens.

    An empty sentence gives a bare ROOT. One of over `PIECE_LENGTH` tokens gives an X over its pieces.
    Leaves are spelled so that a printed tree reads back; see `as_leaf`.
    """
    if not isinstance(backend, str) or backend not in BACKENDS:
        raise InputError(unknown("parser", backend, BACKENDS))
    pieces = [
        [tokens[start : start + PIECE_LENGTH] for start in range(0, len(tokens), PIECE_LENGTH)]
        for tokens in map(_tokens, as_list(sentences), count())
    ]
    flat = [piece for sentence in pieces for piece in sentence]
    parsed = map(_printable, _trees(backend, flat), flat)
    return [_joined([next(parsed) for _ in sentence]) for sentence in pieces]


MOST_REMEMBERED = 4096  # trees
_remembered: ContextVar[dict[tuple[str, ...], Tree] | None] = ContextVar("remembered", default=None)


@contextmanager
def parsing_once() -> Iterator[None]:
    """Within this, a sentence that is asked for again gets a copy of its first tree."""
    token = _remembered.set({})
    try:
        yield
    finally:
        _remembered.reset(token)


def _trees(backend: str, sentences: list[list[str]]) -> list[Tree]:
    if (known := _remembered.get()) is None:
        return BACKENDS[backend](sentences)
    keys = [(backend, *tokens) for tokens in sentences]
    new = [key for key in dict.fromkeys(keys) if key not in known]
    found = dict(zip(new, BACKENDS[backend]([key[1:] for key in new]), strict=True)) if new else {}
    known.update(islice(found.items(), MOST_REMEMBERED - len(known)))
    return [(found[key] if key in found else known[key]).copy(deep=True) for key in keys]


def _tokens(sentence: str | Sequence[str], index: int) -> list[str]:
    if isinstance(sentence, str):
        return tokenise_within(sentence, index, MAX_PARSED_TOKENS)
    if not isinstance(sentence, list | tuple) or not all(isinstance(token, str) for token in sentence):
        raise InputError(f"a sentence must be a string or a list of tokens, not {sentence!r:.60}")
    check_length(index, len(sentence), MAX_PARSED_TOKENS)
    return [BRACKET_NAMES.get(token, token) for token in map(str, sentence)]


def _printable(tree: Tree, tokens: Sequence[str]) -> Tree:
    for i, token in enumerate(tokens):
        if not token.isalnum() and (leaf := as_leaf(token)) != token:
            tree[tree.leaf_treeposition(i)] = leaf
    return tree


def _joined(trees: list[Tree]) -> Tree:
    if len(trees) == 1:
        return trees[0]
    return Tree(ROOT, [Tree("X", [top for tree in trees for top in tree])] if trees else [])
