"""Files that are extracts of a download: some documents of a repository, or some sentences of a treebank.

`extracts.json` names the parts of each. An extract of an extract is the same again, so a user may
supply either it or the download.
"""

import hashlib
import io
import json
import re
import tarfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from synsem.errors import InputError
from synsem.limits import MAX_UNPACKED_BYTES
from synsem.text.encodings import read_bytes

_SENTENCE_ID = re.compile(rb"^# sent_id = (\S+)", re.MULTILINE)


@cache
def recipes() -> dict[str, Any]:
    """By file: the `folder` of the repository that holds its parts, and its `documents` or `sentences`."""
    return json.loads(Path(__file__).with_name("extracts.json").read_bytes())["files"]


def extract(name: str, path: Path) -> tuple[bytes, str]:
    """The content of the file `name`, taken from `path`, and its checksum."""
    recipe = recipes()[name]
    try:
        return (_documents if "documents" in recipe else _sentences)(path, recipe)
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: it is not a whole tar archive, so {name} cannot be made of it") from error


def _documents(path: Path, recipe: Mapping[str, Any]) -> tuple[bytes, str]:
    """The checksum is that of `sha256sum`'s listing of the members, so it holds however they are packed."""
    wanted = {PurePosixPath(name).name: name for name in recipe["documents"]}

    def is_wanted(member: str) -> bool:
        name = wanted.get(PurePosixPath(member).name)
        return name is not None and (member == name or _is_under(recipe["folder"], member))

    found = {wanted[PurePosixPath(member).name]: content for member, content in _members(path, is_wanted)}
    listing = ""
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, content in _in_order(wanted.values(), found, path):
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
            listing += f"{hashlib.sha256(content).hexdigest()}  {name}\n"
    return packed.getvalue(), hashlib.sha256(listing.encode()).hexdigest()


def _sentences(path: Path, recipe: Mapping[str, Any]) -> tuple[bytes, str]:
    """A document's sentences are listed as its last number, then the numbers that are left out."""
    if tarfile.is_tarfile(path):
        texts = [text for _, text in _members(path, lambda member: _is_under(recipe["folder"], member))]
    else:
        texts = [read_bytes(path)]
    blocks = (block.strip(b"\n") + b"\n\n" for text in texts for block in text.split(b"\n\n"))
    found = {name[1].decode("latin-1"): block for block in blocks if (name := _SENTENCE_ID.search(block))}
    wanted = (
        f"{document}-{number:04}"
        for document, (last, *left_out) in recipe["sentences"].items()
        for number in range(1, last + 1)
        if number not in left_out
    )
    content = b"".join(block for _, block in _in_order(wanted, found, path))
    return content, hashlib.sha256(content).hexdigest()


def _is_under(folder: str, member: str) -> bool:
    """An archive of a repository has all of it in one top folder."""
    return member.partition("/")[2].startswith(folder)


def _members(path: Path, is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, bytes]]:
    """Read as a stream, since a repository may be far larger than what we need of it."""
    size = 0
    with tarfile.open(path, "r|*") as archive:
        for member in archive:
            if member.isfile() and is_wanted(member.name) and (file := archive.extractfile(member)):
                if (size := size + member.size) > MAX_UNPACKED_BYTES:
                    raise InputError(f"{path}: it unpacks to over {MAX_UNPACKED_BYTES:,} bytes")
                yield member.name, file.read()


def _in_order(names: Iterable[str], found: Mapping[str, bytes], path: Path) -> Iterator[tuple[str, bytes]]:
    for name in names:
        if name not in found:
            raise InputError(f"{path}: it lacks {name}")
        yield name, found[name]
