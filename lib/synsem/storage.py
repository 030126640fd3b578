"""Files that are never seen half-written, and JSON documents that carry a format version."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from synsem.errors import InputError


def write_atomically(path: Path, content: bytes | str) -> None:
    """Replace `path` in one step, so that a crash or a full disk leaves the old file whole."""
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write to, which takes the place of `path` only if all goes well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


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
    except ValueError as error:
        raise InputError(f"{origin} is not a whole synsem {kind}: {error}") from None
    if not isinstance(document, dict) or document.pop("format", None) != f"synsem {kind}":
        raise InputError(f"{origin} is not a synsem {kind}")
    found = document.pop("version", None)
    if not isinstance(found, int) or found > version:
        raise InputError(
            f"{origin} has {kind} format {found}, and this synsem reads up to {version}: upgrade synsem"
        )
    return document


def read_document(kind: str, version: int, path: Path) -> dict[str, Any]:
    """`load_document` from a file."""
    if not path.is_file():
        raise InputError(f"{path} is missing: it should hold a synsem {kind}")
    return load_document(kind, version, path.read_bytes(), path)
