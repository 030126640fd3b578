"""Silver trees: BLLIP's parses, kept as `sentence TAB tree` lines to save hours of parsing."""

import gzip
import sys
from collections.abc import Sequence
from pathlib import Path

from synsem.corpora.files import find, lines_of, unpacked
from synsem.errors import InputError
from synsem.parsing.parse import parse
from synsem.storage import write_atomically
from synsem.trees.brackets import write_tree


def silver_trees(name: str, *, effect: str = "") -> dict[str, str]:
    """The trees of `silver/NAME.tsv` by sentence; none if that optional file is absent, with `effect`."""
    path = find(f"silver/{name}.tsv")
    if path is None:
        if effect:
            sys.stderr.write(f"The optional silver/{name}.tsv is absent, so {effect}: see docs/data.md.\n")
        return {}
    trees = {}
    for number, line in enumerate(lines_of(unpacked(path)), 1):
        text, _, tree = line.rpartition("\t")
        if not (text and tree.startswith("(") and tree.count("(") == tree.count(")")):
            raise InputError(f"{path}, line {number}: expected a sentence, a tab and a bracketed tree")
        trees[text] = tree
    return trees


def write_silver(sentences: Sequence[str], path: Path) -> int:
    """Parse with BLLIP and write a silver file, without the failed parses. Returns how many it holds."""
    trees = zip(sentences, parse(sentences, backend="bllip"), strict=True)
    lines = [
        f"{' '.join(text.split())}\t{write_tree(tree)}\n"
        for text, tree in trees
        if len(tree) and tree.pos()[0][1] != "X"
    ]
    content = "".join(lines).encode()
    write_atomically(path, gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)
    return len(lines)
