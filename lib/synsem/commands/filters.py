"""The commands that turn each sentence of an input into something: transfer, paraphrase, encode, parse."""

import shutil
import sys
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, nullcontext
from itertools import groupby
from tempfile import TemporaryFile, gettempdir
from typing import Any, BinaryIO

import numpy as np
from tqdm import tqdm

from synsem.errors import InputError
from synsem.files.streams import Entry, Source, answered
from synsem.limits import MAX_TOKENS
from synsem.models.base import SPACES, SentenceModel
from synsem.models.loom.model import Loom
from synsem.parsing.parse import parse
from synsem.storage import blaming
from synsem.text.tokens import tokenise_within
from synsem.trees.brackets import write_tree

WRITTEN_AT_ONCE, READ_AT_ONCE = 64, 1024  # sentences


def transfer_rows(
    model: SentenceModel,
    source: Source,
    file: BinaryIO,
    kind: str,
    *,
    exemplar: str | None = None,
    template: str | None = None,
    **decoding: Any,
) -> None:
    """Each row, and its sentence in the shape of `exemplar`, of `template`, or else of its own exemplar."""
    if template is not None or {"strength", "keep_words"} & decoding.keys():
        _as_loom(model, "takes a template, a strength or other words")

    def said(batch: list[Entry]) -> list[str]:
        shape: dict[str, Any] = {"template": template}
        if template is None:
            shape = {"syntax": [exemplar or entry.texts[1] for entry in batch]}
        return model.transfer(content=_texts(batch), **shape, **decoding)

    writer = source.writer(file, kind, ["output"])
    for batch in with_progress(source, source.batches(WRITTEN_AT_ONCE)):
        writer.write([*source.cells(entry), text] for entry, text in answered(batch, said))


def paraphrase_rows(
    model: SentenceModel, source: Source, file: BinaryIO, kind: str, *, n: int, min_score: float
) -> None:
    """A copy of each row for each rewrite, in the text's place; then the row's number and a score.

    A row that was split is rewritten as a whole, since its other cells speak of all its sentences.
    """
    loom, bare = _as_loom(model, "paraphrases"), 0
    writer = source.writer(file, kind, ["source_row", "score"], main=source.indices[0])
    rows = ([*parts] for block in source.blocks for _, parts in groupby(block, key=lambda entry: entry.row))
    for parts in with_progress(source, rows):
        entry, text = parts[0], " ".join(_texts(parts))
        if not text:
            writer.write([[*entry.cells, entry.row, None]])
            continue
        found = [(rewrite, round(score, 4)) for rewrite, score in loom.paraphrase(text, n)]
        copies = [
            [*source.cells(entry, [new]), entry.row, score] for new, score in found if score >= min_score
        ]
        bare += not copies
        writer.write(copies)
    if bare:
        sys.stderr.write(f"synsem: {bare:,} text(s) have no rewrite with a score of {min_score:g} or more\n")


def parse_rows(source: Source, file: BinaryIO, kind: str, *, backend: str) -> None:
    """Each row, and its bracketed tree."""
    writer = source.writer(file, kind, ["tree"])
    for batch in with_progress(source, source.batches(READ_AT_ONCE)):
        trees = answered(batch, lambda filled: map(write_tree, parse(_texts(filled), backend=backend)))
        writer.write([*source.cells(entry), tree] for entry, tree in trees)


def encode_rows(
    model: SentenceModel, source: Source, file: BinaryIO, kind: str, spaces: Sequence[str]
) -> None:
    """Each row, and its vectors: a list for each space in JSON Lines, and else a column for each number."""
    if kind in ("npy", "npz"):
        return _encode_arrays(model, source, file, kind, spaces)
    sizes = dict(zip(SPACES, model.space_sizes, strict=True))
    flat = [f"{space}_{i}" for space in spaces for i in range(sizes[space])]
    added = spaces if kind == "jsonl" else flat
    writer = source.writer(file, kind, added)

    def numbers(batch: list[Entry]) -> Iterator[Sequence[object]]:
        parts = [part.astype(np.float64).round(7).tolist() for part in _vectors(model, batch, spaces)]
        return (row if kind == "jsonl" else [x for v in row for x in v] for row in zip(*parts, strict=True))

    for batch in with_progress(source, source.batches(READ_AT_ONCE)):
        rows = answered(batch, numbers)
        writer.write([*source.cells(entry), *(row or [None] * len(added))] for entry, row in rows)
    return None


def _encode_arrays(
    model: SentenceModel, source: Source, file: BinaryIO, kind: str, spaces: Sequence[str]
) -> None:
    """An array's header holds its length, so the numbers wait on disk until that is known."""
    if kind == "npy" and len(spaces) > 1:
        raise InputError("an .npy file holds one space: pass --space, or write an .npz file")
    widths, rows = [model.space_sizes[SPACES.index(space)] for space in spaces], 0
    with ExitStack() as stack:
        spools = [stack.enter_context(TemporaryFile()) for _ in spaces]
        for batch in with_progress(source, source.batches(READ_AT_ONCE)):
            rows += len(batch)
            found = [*answered(batch, lambda filled: zip(*_vectors(model, filled, spaces), strict=True))]
            for i, (spool, width) in enumerate(zip(spools, widths, strict=True)):
                part = np.array([row[i] if row else np.full(width, np.nan) for _, row in found], "<f4")
                with blaming(gettempdir()):
                    spool.write(part.tobytes())
                    spool.flush()
        archive = stack.enter_context(zipfile.ZipFile(file, "w")) if kind == "npz" else None
        for space, spool, width in zip(spaces, spools, widths, strict=True):
            member = archive.open(f"{space}.npy", "w", force_zip64=True) if archive else nullcontext(file)
            with member as target:
                header = {"descr": "<f4", "fortran_order": False, "shape": (rows, width)}
                np.lib.format.write_array_header_1_0(target, header)
                spool.seek(0)
                shutil.copyfileobj(spool, target)


def _vectors(model: SentenceModel, batch: list[Entry], spaces: Sequence[str]) -> Sequence[Any]:
    texts = _texts(batch)
    return [model.encode_space(texts, spaces[0])] if len(spaces) == 1 else model.encode(texts)[:2]


def _texts(batch: list[Entry]) -> list[str]:
    return [entry.texts[0] for entry in batch]


def with_progress(source: Source, batches: Iterable[list[Entry]]) -> Iterator[list[Entry]]:
    """These batches of `source`, with a bar on standard error if they take long."""
    with tqdm(total=source.size, unit=" sentences", delay=2, mininterval=1, smoothing=0.1) as bar:
        for batch in batches:
            yield batch
            bar.update(len(batch))


def check_entry(entry: Entry, limit: int = MAX_TOKENS) -> None:
    """Refuse a sentence with no tokens, or with over `limit`, by its line."""
    for i, text in enumerate(entry.texts):
        try:
            if not tokenise_within(text, i, limit):
                raise InputError(f"sentence {i + 1} is empty")
        except InputError as error:
            raise InputError(f"{entry.place}: {error}") from None


def _as_loom(model: SentenceModel, ability: str) -> Loom:
    if not isinstance(model, Loom):
        raise InputError(f"only Loom {ability}, and this model is a {model.title}")
    return model
