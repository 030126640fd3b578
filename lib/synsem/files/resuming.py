"""An output whose finished rows outlast a stop of any kind, so that the same job can go on after them."""

import hashlib
import io
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, astuple, dataclass
from itertools import chain, groupby
from pathlib import Path
from typing import BinaryIO, cast

from filelock import FileLock, Timeout
from pydantic import NonNegativeInt

from synsem import storage
from synsem.errors import InputError
from synsem.files.encodings import BLOCK
from synsem.files.streams import Entry, Source

PROGRESS_FORMAT = 1
_KIND = "unfinished output"


@dataclass(frozen=True)
class _Progress:
    """How far a job has come. It holds none of the text."""

    entries: NonNegativeInt
    digest: str  # of the job and those entries
    size: NonNegativeInt  # of their rows, in bytes
    checksum: int


_NONE_DONE = _Progress(0, "", 0, 0)


class _Rows(io.BufferedRandom):
    is_resumed = False  # `RowWriter` asks


@contextmanager
def resuming(
    path: Path, source: Source, job: str, *, every: int, tell: Callable[[str], None]
) -> Iterator[tuple[BinaryIO, Source]]:
    """A file that replaces `path` if all goes well, and what of `source` is still to do.

    That comes in blocks of `every` entries, or more to finish a row. Asking for a block says that the one
    before it is written. `job` is all else that the rows depend on.
    """
    work = _Work(path, job)
    path.parent.mkdir(parents=True, exist_ok=True)
    with storage.blaming(path, work.rows, work.note, work.lock), work.locked():
        blocks = work.skip(source.blocks)
        if done := work.progress.entries:
            tell(f"going on after the {done:,} sentence(s) that are done in {work.rows}")
        try:
            with work.open() as file:
                rest = work.recorded(file, _cut(blocks, every))
                size = source.size and source.size - done
                yield cast(BinaryIO, file), source._replace(blocks=rest, size=size)
                storage.sync(file)
            storage.take_permissions(work.rows, path)
            work.rows.replace(path)
        finally:
            if done := work.tidy_up():
                tell(f"{done:,} sentence(s) are done and kept in {work.rows}; the same command goes on")


class _Work:
    """The files beside an output while it is unfinished."""

    def __init__(self, path: Path, job: str) -> None:
        self.path, self.progress = path, _NONE_DONE
        self.rows, self.note, self.lock = (Path(f"{path}.unfinished{end}") for end in ("", ".json", ".lock"))
        self._sha = hashlib.sha256(ascii(job).encode())

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            held = FileLock(self.lock).acquire(timeout=0)
        except Timeout:
            raise InputError(f"{self.path}: another process is writing this file") from None
        try:
            with held:
                storage.discard_leftovers(self.path)
                storage.discard_leftovers(self.note)
                yield
        finally:
            with suppress(OSError):
                self.lock.unlink()

    def skip(self, blocks: Iterator[list[Entry]]) -> Iterator[list[Entry]]:
        """The blocks after those that an earlier run did, if it did this very job."""
        self.progress = self._stored()
        if not (left := self.progress.entries):
            return blocks
        rest: list[Entry] = []
        while left and (block := next(blocks, None)) is not None:
            self._digest(done := block[:left])
            rest, left = block[left:], left - len(done)
        if self._digest([]) != self.progress.digest:
            raise self._refusal("comes from another input, model or options: finish that run, or delete it")
        with self.rows.open("rb") as file:
            if _checksum(file, self.progress.size, 0) != self.progress.checksum:
                raise self._refusal("was changed after it was written: move it or delete it")
        return chain([rest], blocks)

    def open(self) -> _Rows:
        if not self.progress.entries:
            self.note.unlink(missing_ok=True)
            storage.create_like(self.rows, self.path).close()
        file = _Rows(io.FileIO(self.rows, "r+"))
        file.is_resumed = bool(self.progress.entries)
        file.truncate(file.seek(self.progress.size))
        return file

    def recorded(self, file: _Rows, blocks: Iterator[list[Entry]]) -> Iterator[list[Entry]]:
        for block in blocks:
            digest = self._digest(block)
            yield block
            storage.sync(file)
            entries, _, start, checksum = astuple(self.progress)
            end = file.tell()
            file.seek(start)
            checksum = _checksum(file, end - start, checksum)
            self.progress = _Progress(entries + len(block), digest, end, checksum)
            note = storage.dump_document(_KIND, PROGRESS_FORMAT, asdict(self.progress))
            storage.write_atomically(self.note, note)

    def tidy_up(self) -> int:
        """Leave just the rows that the note vouches for, or nothing. Returns the number of their entries."""
        kept = self._stored()
        with suppress(OSError):  # the error that stopped the work is the one to tell of
            if kept.entries:
                os.truncate(self.rows, kept.size)
            else:
                self.rows.unlink(missing_ok=True)
                self.note.unlink(missing_ok=True)
        return kept.entries

    def _stored(self) -> _Progress:
        if not (self.rows.exists() and self.note.exists()):
            return _NONE_DONE
        fields = storage.read_document(_KIND, PROGRESS_FORMAT, self.note)
        try:
            return storage.filled(_Progress, fields, f"{self.note.name} is damaged")
        except InputError as error:
            raise self._refusal(f"cannot be resumed, since {error}; delete both") from None

    def _digest(self, entries: Iterable[Entry]) -> str:
        for entry in entries:
            self._sha.update(ascii((entry.row, entry.texts, entry.cells)).encode())
        return self._sha.hexdigest()

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{self.rows} {cause}")


def _checksum(file: io.BufferedIOBase, size: int, before: int) -> int:
    """The CRC-32 so far, with the next `size` bytes added."""
    for start in range(0, size, BLOCK):
        if not (data := file.read(min(BLOCK, size - start))):
            break
        before = zlib.crc32(data, before)
    return before


def _cut(blocks: Iterable[list[Entry]], size: int) -> Iterator[list[Entry]]:
    for block in blocks:
        piece: list[Entry] = []
        for _, row in groupby(block, key=lambda entry: entry.row):
            piece += row
            if len(piece) >= size:
                yield piece
                piece = []
        if piece:
            yield piece
