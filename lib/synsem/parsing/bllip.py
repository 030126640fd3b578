"""The BLLIP parser (Charniak and Johnson) as an optional second opinion, with its first stage only."""

import os
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import nltk
from nltk import Tree

from synsem.errors import InputError
from synsem.trees.brackets import ROOT, read_tree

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
