"""`synsem.parse`: a tree for anything, from the shipped parser or from BLLIP."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import count

from nltk import Tree

from synsem.config import unknown
from synsem.errors import InputError
from synsem.limits import MAX_PARSED_TOKENS
from synsem.nn.trainable import SHIPPED
from synsem.parsing.bllip import parse_with_bllip
from synsem.parsing.span_parser import SpanParser
from synsem.text.sentences import as_list
from synsem.text.tokens import check_length, tokenise_within
from synsem.trees.brackets import BRACKET_NAMES, ROOT, as_leaf

PIECE_LENGTH = 120  # the chart is cubic in the length, so longer inputs are parsed in pieces

Backend = Callable[[Sequence[Sequence[str]]], list[Tree]]


@cache
def shipped_parser() -> SpanParser:
    """The parser that comes with the package, loaded once."""
    return SpanParser.load(SHIPPED / "parser")


@cache
def parser_version() -> str:
    """A hash of the shipped parser's weights: tree scores compare only where it is the same."""
    return hashlib.sha256((SHIPPED / "parser" / "weights.safetensors").read_bytes()).hexdigest()[:12]


BACKENDS: dict[str, Backend] = {
    "synsem": lambda sentences: shipped_parser().parse(sentences),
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
    parsed = map(_printable, BACKENDS[backend](flat), flat)
    return [_joined([next(parsed) for _ in sentence]) for sentence in pieces]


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
