"""The commands that turn each sentence of an input into something: transfer, paraphrase, encode, parse."""

import shutil
import sys
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import numpy as np
from tqdm import tqdm

from synsem.errors import InputError
from synsem.models.base import SPACES, SentenceModel, tokens_of
from synsem.models.loom.model import Loom
from synsem.parsing.parse import parse
from synsem.text.streams import Entry, Source
from synsem.text.writing import RowWriter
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
    writer = RowWriter(file, kind, [*_names(source), "output"])
    for batch in _checked_batches(source, WRITTEN_AT_ONCE):
        content = [entry.texts[0] for entry in batch]
        shape: dict[str, Any] = {"template": template}
        if template is None:
            shape = {"syntax": [exemplar or entry.texts[1] for entry in batch]}
        outputs = model.transfer(content=content, **shape, **decoding)
        writer.write([*_cells(source, e, e.texts), text] for e, text in zip(batch, outputs, strict=True))


def paraphrase_rows(
    model: SentenceModel, source: Source, file: BinaryIO, kind: str, *, n: int, min_score: float
) -> None:
    """A copy of each row for each rewrite, in the sentence's place; then the row's number and a score."""
    loom, bare = _as_loom(model, "paraphrases"), 0
    writer = RowWriter(file, kind, [*_names(source), "source_row", "score"], main=source.indices[0])
    for (entry,) in _checked_batches(source, 1):
        found = [(text, round(score, 4)) for text, score in loom.paraphrase(entry.texts[0], n)]
        rows = [
            [*_cells(source, entry, [text]), entry.row, score] for text, score in found if score >= min_score
        ]
        bare += not rows
        writer.write(rows)
    if bare:
        sys.stderr.write(
            f"synsem: {bare:,} sentence(s) have no rewrite with a score of {min_score:g} or more\n"
        )


def parse_rows(source: Source, file: BinaryIO, kind: str, *, backend: str) -> None:
    """Each row, and its bracketed tree."""
    writer = RowWriter(file, kind, [*_names(source), "tree"])
    for batch in _checked_batches(source, READ_AT_ONCE):
        trees = parse([entry.texts[0] for entry in batch], backend=backend)
        writer.write([*_cells(source, e, e.texts), write_tree(t)] for e, t in zip(batch, trees, strict=True))


def encode_rows(
    model: SentenceModel, source: Source, file: BinaryIO, kind: str, spaces: Sequence[str]
) -> None:
    """Each row, and its vectors: a list for each space in JSON Lines, and else a column for each number."""
    if kind in ("npy", "npz"):
        return _encode_arrays(model, source, file, kind, spaces)
    sizes = dict(zip(SPACES, model.space_sizes, strict=True))
    flat = [f"{space}_{i}" for space in spaces for i in range(sizes[space])]
    writer = RowWriter(file, kind, [*_names(source), *(spaces if kind == "jsonl" else flat)])
    for batch, vectors in _vectors(model, source, spaces):
        lists = zip(*(part.astype(np.float64).round(7).tolist() for part in vectors), strict=True)
        writer.write(
            [*_cells(source, entry, entry.texts), *(row if kind == "jsonl" else (x for v in row for x in v))]
            for entry, row in zip(batch, lists, strict=True)
        )
    return None


def _encode_arrays(
    model: SentenceModel, source: Source, file: BinaryIO, kind: str, spaces: Sequence[str]
) -> None:
    """An array's header holds its length, so the numbers wait on disk until that is known."""
    if kind == "npy" and len(spaces) > 1:
        raise InputError("an .npy file holds one space: pass --space, or write an .npz file")
    with ExitStack() as stack:
        spools, rows = [stack.enter_context(TemporaryFile()) for _ in spaces], 0
        for batch, vectors in _vectors(model, source, spaces):
            rows += len(batch)
            for spool, part in zip(spools, vectors, strict=True):
                spool.write(part.astype("<f4").tobytes())
        archive = stack.enter_context(zipfile.ZipFile(file, "w")) if kind == "npz" else None
        for space, spool in zip(spaces, spools, strict=True):
            shape = rows, model.space_sizes[SPACES.index(space)]
            target = archive.open(f"{space}.npy", "w", force_zip64=True) if archive else file
            np.lib.format.write_array_header_1_0(
                target, {"descr": "<f4", "fortran_order": False, "shape": shape}
            )
            spool.seek(0)
            shutil.copyfileobj(spool, target)
            if archive:
                target.close()


def _vectors(
    model: SentenceModel, source: Source, spaces: Sequence[str]
) -> Iterator[tuple[list[Entry], Any]]:
    for batch in _checked_batches(source, READ_AT_ONCE):
        texts = [entry.texts[0] for entry in batch]
        yield batch, [model.encode_space(texts, spaces[0])] if len(spaces) == 1 else model.encode(texts)[:2]


def _checked_batches(source: Source, size: int) -> Iterator[list[Entry]]:
    """With progress on standard error, and the line of any sentence that no model can take."""
    with tqdm(total=source.size, unit=" sentences", delay=2, mininterval=1, smoothing=0.1) as bar:
        for batch in source.batches(size):
            for entry in batch:
                check_entry(entry)
            yield batch
            bar.update(len(batch))


def check_entry(entry: Entry) -> None:
    """Refuse an empty or an overlong sentence, by its line."""
    for i, text in enumerate(entry.texts):
        try:
            tokens_of(text, i)
        except InputError as error:
            raise InputError(f"{entry.place}: {error}") from None


def _as_loom(model: SentenceModel, ability: str) -> Loom:
    if not isinstance(model, Loom):
        raise InputError(f"only Loom {ability}, and this model is a {model.title}")
    return model


def _names(source: Source) -> list[str]:
    usual = dict(
        zip(
            source.indices, ["sentence"] if len(source.indices) == 1 else ["content", "exemplar"], strict=True
        )
    )
    return [name or usual.get(i, "") for i, name in enumerate(source.names)]


def _cells(source: Source, entry: Entry, texts: Sequence[str]) -> list[object]:
    swapped = dict(zip(source.indices, texts, strict=True))
    return [swapped.get(i, cell) for i, cell in enumerate(entry.cells)]
