"""Trees that are kept since they take long to make: BLLIP's silver ones, and the shipped parser's."""

import gzip
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock

from synsem.data import Sentence, digest, with_trees
from synsem.errors import InputError
from synsem.lab.corpora.files import cache_folder, find, lines_of, unpacked
from synsem.parsing.parse import parse, parser_version
from synsem.storage import write_atomically
from synsem.trees.brackets import write_tree

# Silver trees: BLLIP's parses, kept as `sentence TAB tree` lines to save hours of parsing.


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


# Rounding depends on the batch, so another size could change a tree, and with it a corpus's hash.
SENTENCES_AT_ONCE = 20_000
LONG_WAIT = 5000  # sentences


def with_kept_trees(sentences: Sequence[Sentence]) -> list[Sentence]:
    """`with_trees`, parsed once for all processes. Not for users' text, of which it would leave a copy."""
    trees = iter(kept_trees([s.text for s in sentences if not s.tree], SENTENCES_AT_ONCE, SENTENCES_AT_ONCE))
    return [s if s.tree else s._replace(tree=next(trees)) for s in sentences]


def kept_trees(texts: Sequence[str], per_file: int, at_once: int) -> list[str]:
    """A bracketed tree for each text. An interrupt loses one file's worth at most."""
    files = (texts[start : start + per_file] for start in range(0, len(texts), per_file))
    return [tree for file in files for tree in _kept(file, at_once)]


def _kept(texts: Sequence[str], at_once: int) -> list[str]:
    path = cache_folder() / "trees" / f"{digest([parser_version(), *texts])[:24]}.txt.gz"
    with ExitStack() as held:
        with suppress(OSError):  # a cache that cannot be written may still be read
            path.parent.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(f"{path}.lock"))  # the workers of a sweep all ask at once
        if len(trees := _stored(path)) == len(texts):
            return trees
        if len(texts) >= LONG_WAIT:
            sys.stderr.write(f"Parsing {len(texts):,} sentences, to be kept in {path.parent}.\n")
        trees = [s.tree for s in with_trees([Sentence("", text, "", "") for text in texts], at_once)]
        try:
            write_atomically(path, gzip.compress("\n".join(trees).encode(), compresslevel=3))
        except OSError as error:
            sys.stderr.write(
                f"The trees cannot be kept in {path.parent} ({error.strerror}), so the next run will parse "
                "again: set SYNSEM_CACHE to another folder.\n"
            )
        return trees


def _stored(path: Path) -> list[str]:
    """None, if the file is absent or damaged."""
    try:
        return lines_of(unpacked(path))
    except (InputError, OSError):
        return []


CHUNK = 50_000


def parsed(texts: Sequence[str]) -> list[str]:
    """The shipped parser's bracketed trees, from the cache folder once they have been made."""
    return kept_trees(texts, CHUNK, 5000)
