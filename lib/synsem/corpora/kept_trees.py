"""The shipped parser's trees of public corpora. They take minutes to make, so the cache folder keeps them."""

import gzip
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock

from synsem.corpora.corpus import Sentence, digest, with_trees
from synsem.corpora.files import cache_folder, lines_of, unpacked
from synsem.errors import InputError
from synsem.parsing.parse import parser_version
from synsem.storage import write_atomically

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
