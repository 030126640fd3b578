"""Files that are never seen half-written, and JSON documents that carry a format version."""

import errno
import glob
import json
import os
import stat
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import MISSING, fields
from functools import cache
from pathlib import Path
from typing import IO, Any, BinaryIO, TypeVar

from pydantic import TypeAdapter, ValidationError

from synsem.errors import InputError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_IDLE = 60  # seconds; a writer on another machine may share the folder, and its process cannot be seen
_checker: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)

Filled = TypeVar("Filled")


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
def blaming(path: Path | str, *helpers: Path) -> Iterator[None]:
    """Name `path` in an error of writing, which names no file, or one of the `helpers` that serve it."""
    try:
        yield
    except OSError as error:
        if str(error.filename) in map(str, helpers) or (error.errno in _NO_ROOM and not error.filename):
            error.filename = str(path)
        raise


def create_like(new: Path, old: Path) -> BinaryIO:
    """An empty file that is to replace `old`, and that lets in no more people than `old` does."""
    mode = stat.S_IMODE(old.stat().st_mode) | 0o600 if old.exists() else 0o666
    new.unlink(missing_ok=True)
    return open(new, "wb", opener=lambda name, flags: os.open(name, flags, mode))


def take_permissions(new: Path, old: Path) -> None:
    """Give `new` the mode, the group and the owner of `old`, as far as we and the file system may."""
    if old.exists():
        status = old.stat()
        if sys.platform != "win32":
            with suppress(OSError):
                os.chown(new, -1, status.st_gid)
                os.chown(new, status.st_uid, -1)
        with suppress(OSError):
            new.chmod(stat.S_IMODE(status.st_mode))


def sync(file: IO[bytes]) -> None:
    """Put what was written on the disk."""
    file.flush()
    os.fsync(file.fileno())


def discard_leftovers(path: Path, *, idle: float = 0) -> None:
    """Delete what killed processes had half-written for `path`, unless touched within `idle` seconds."""
    for leftover in path.parent.glob(f"{glob.escape(path.name)}.*.partial"):
        pid = leftover.name[len(path.name) + 1 :].removesuffix(".partial")
        with suppress(OSError, OverflowError):
            is_recent = idle and time.time() - leftover.stat().st_mtime < idle
            if pid.isdecimal() and not is_recent and not _is_running(int(pid)):
                leftover.unlink()


def _is_running(pid: int) -> bool:
    if sys.platform == "win32":  # where no signal only asks, but an open file cannot be deleted
        return False
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@contextmanager
def _writing_beside(path: Path) -> Iterator[BinaryIO]:
    path.parent.mkdir(parents=True, exist_ok=True)
    discard_leftovers(path, idle=_IDLE)
    with blaming(path, _partial(path)), create_like(_partial(path), path) as file:
        yield file
        sync(file)
    take_permissions(_partial(path), path)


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


def filled(kind: type[Filled], stored: Mapping[str, Any], complaint: str) -> Filled:
    """The dataclass with these values, or else an error that starts with `complaint`."""
    known = {each.name: each for each in fields(kind)}  # type: ignore[arg-type]
    for name, each in known.items():
        if name not in stored and each.default is each.default_factory is MISSING:
            raise InputError(f"{complaint}: it lacks {name}")
    for name, value in stored.items():
        if name not in known:
            raise InputError(
                f"{complaint}: {name!r:.40} is unknown (if a newer synsem wrote it, upgrade synsem)"
            )
        try:
            _checker(known[name].type).validate_python(value, strict=True)
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, [name, *problem["loc"]]))
            raise InputError(f"{complaint}: {place} cannot be {problem['input']!r:.40}") from None
    return kind(**stored)


def read_into(form: type[Filled], kind: str, version: int, path: Path) -> Filled:
    """A document of this kind, checked against a dataclass of its fields."""
    return filled(form, read_document(kind, version, path), f"{path} is not a whole synsem {kind}")
