"""Files that are never seen half-written, and JSON documents that carry a format version."""

import errno
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from synsem.errors import InputError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def write_atomically(path: Path, content: bytes | str) -> None:
    """Replace `path` in one step, so that a crash or a full disk leaves the old file whole."""
    write_together({path: content})


def write_together(files: Mapping[Path, bytes | str]) -> None:
    """Replace several files, of which the last says that the others are there.

    None is touched until all are on the disk, and the last is absent for as long as old and new are mixed.
    """
    *others, last = files
    try:
        for path, content in files.items():
            with _writing_beside(path) as file:
                # A lone surrogate, as from a file's name, becomes the escape that JSON has for it.
                file.write(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
        if others:
            last.unlink(missing_ok=True)
        for path in files:
            _partial(path).replace(path)
    finally:
        for path in files:
            _discard_partial(path)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write to, which takes the place of `path` only if all goes well."""
    try:
        with _writing_beside(path) as file:
            yield file
        _partial(path).replace(path)
    finally:
        _discard_partial(path)


@contextmanager
def _writing_beside(path: Path) -> Iterator[BinaryIO]:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with _partial(path).open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        # A failed write names no file, and a failed open names one that the user never asked for.
        if error.filename == str(_partial(path)) or (error.errno in _NO_ROOM and not error.filename):
            error.filename = str(path)
        raise


def _partial(path: Path) -> Path:
    return path.with_name(f"{path.name}.{os.getpid()}.partial")


def _discard_partial(path: Path) -> None:
    with suppress(OSError):  # the error that stopped the writing is the one to tell of
        _partial(path).unlink()


def dump_document(kind: str, version: int, fields: dict[str, Any]) -> str:
    """JSON that says what it is, with one top-level field a line so that diffs stay readable."""
    document = {"format": f"synsem {kind}", "version": version, **fields}
    lines = (
        f" {json.dumps(key)}: {json.dumps(value, separators=(',', ':'), ensure_ascii=False)}"
        for key, value in document.items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def load_document(kind: str, version: int, text: bytes | str, origin: Path) -> dict[str, Any]:
    """The fields of a document of this kind, written in format `version` or an earlier one."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{origin} is not a whole synsem {kind}: {error}") from None
    if not isinstance(document, dict) or document.pop("format", None) != f"synsem {kind}":
        raise InputError(f"{origin} is not a synsem {kind}")
    found = document.pop("version", None)
    if type(found) is not int or found < 1:
        raise InputError(f"{origin} is not a whole synsem {kind}: its version cannot be {found!r:.40}")
    if found > version:
        raise InputError(
            f"{origin} has {kind} format {found}, and this synsem reads up to {version}: upgrade synsem"
        )
    return document


def read_document(kind: str, version: int, path: Path) -> dict[str, Any]:
    """`load_document` from a file."""
    if not path.is_file():
        raise InputError(f"{path} is missing: it should hold a synsem {kind}")
    return load_document(kind, version, path.read_bytes(), path)
