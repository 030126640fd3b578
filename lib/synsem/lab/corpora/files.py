"""Finding a corpus file in `SYNSEM_DATA` or the user's cache, else downloading it; always verified."""

import hashlib
import io
import json
import os
import re
import tarfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from http import HTTPStatus
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any, NamedTuple

import pooch
import requests
from filelock import FileLock

from synsem.errors import InputError
from synsem.files.encodings import read_bytes
from synsem.limits import MAX_UNPACKED_BYTES
from synsem.storage import write_atomically

TIMEOUT = 30  # seconds of silence
TRIES = 4
PAUSE = 1.0  # seconds, times the number of tries so far
CHUNK = 2**14  # bytes


class FetchError(Exception):
    """Why a download failed, in a few words."""


def fetch(url: str, partial: Path) -> None:
    """Fill `partial` with the whole of `url`. After a FetchError, nothing is left there."""
    download = pooch.HTTPDownloader(progressbar=True, chunk_size=CHUNK, timeout=TIMEOUT)
    for tries in range(1, TRIES + 1):
        try:
            return download(url, partial, None)
        except requests.RequestException as error:
            partial.unlink(missing_ok=True)
            cause, may_pass = _cause(error)
            if tries == TRIES or not may_pass:
                raise FetchError(cause) from error
        time.sleep(PAUSE * tries)
    return None


def size_of(partial: Path) -> int:
    """How many bytes have arrived."""
    return partial.stat().st_size if partial.exists() else 0


def _cause(error: requests.RequestException) -> tuple[str, bool]:
    """The failure in words, and whether to try again. Pooch's own retries would keep one waiting offline."""
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the connection was cut", True
    if error.response is None:
        return type(error).__name__, False
    status = error.response.status_code
    may_pass = status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.TOO_MANY_REQUESTS
    return f"HTTP {status}", may_pass


# Files that are extracts of a download: some documents of a repository, or some sentences of a treebank.
#
# `extracts.json` names the parts of each. An extract of an extract is the same again, so a user may
# supply either it or the download.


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


class Download(NamedTuple):
    """Where a file comes from. The checksum is that of its content after gunzip, or its extract's."""

    url: str | None
    sha256: str
    origin: str = ""  # for a file with no plain download
    is_extract: bool = False  # only a part of what `url` sends is kept


@cache
def downloads() -> dict[str, Download]:
    """Every public file that a corpus reads, by its name under the data folder."""
    entries = json.loads(Path(__file__).with_name("downloads.json").read_bytes())
    return {name: Download(**entry) for name, entry in entries.items()}


def cache_folder() -> Path:
    """Where downloads go: `SYNSEM_CACHE`, or the system's cache folder for this user."""
    return Path(os.environ.get("SYNSEM_CACHE") or pooch.os_cache("synsem")).expanduser()


def find(name: str) -> Path | None:
    """The local copy of a file, gzipped or not, if there is one."""
    folders = [cache_folder()]
    if data := os.environ.get("SYNSEM_DATA"):
        folders.insert(0, Path(data).expanduser())
        if not folders[0].is_dir():
            raise InputError(f"SYNSEM_DATA is set to {data}, which is not a folder")
    paths = (folder / f"{name}{suffix}" for folder in folders for suffix in (".gz", ""))
    return next((path for path in paths if path.is_file()), None)


def read_file(name: str) -> bytes:
    """A listed file's verified content."""
    source = downloads()[name]
    if path := find(name):
        return _verified(name, path, f"{path} is damaged or is another file: delete it or replace it")
    target = cache_folder() / name
    advice = f"put it at {name} or {name}.gz under SYNSEM_DATA or {cache_folder()}"
    if source.url is None:
        raise InputError(f"{name} cannot be downloaded: it is {source.origin}; {advice}")
    partial = target.with_name(f"{target.name}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{target}.lock"):  # the workers of a sweep all ask at once
            if find(name):
                return read_file(name)
            content = _download(name, source.url, partial)
            write_atomically(target, content)
            partial.unlink()
    except FetchError as error:
        raise InputError(f"could not download {source.url} ({error}): fetch it and {advice}") from error
    except OSError as error:
        raise InputError(
            f"could not store {source.url} at {target} ({error.strerror}): "
            f"set SYNSEM_CACHE to another folder, or fetch it and {advice}"
        ) from error
    return content


def read_lines(name: str) -> list[str]:
    """A listed file's lines."""
    return lines_of(read_file(name))


def lines_of(content: bytes) -> list[str]:
    """Lines, cut at line ends only: `str.splitlines` would also cut at characters inside sentences."""
    return [line.decode(errors="replace") for line in content.splitlines()]


def unpacked(path: Path) -> bytes:
    """A file's content, gunzipped if it is gzip."""
    return read_bytes(path)


def _download(name: str, url: str, partial: Path) -> bytes:
    fetch(url, partial)
    try:
        return _verified(name, partial, f"it did not send {name}")
    except InputError as error:
        partial.unlink()
        raise FetchError(str(error).removeprefix(f"{partial}: ")) from None


def _verified(name: str, path: Path, complaint: str) -> bytes:
    if downloads()[name].is_extract:
        content, found = extract(name, path)
    else:
        found = hashlib.sha256(content := unpacked(path)).hexdigest()
    if found != (wanted := downloads()[name].sha256):
        raise InputError(f"{complaint}; its SHA-256 starts {found[:12]}, not {wanted[:12]}")
    for member in _paths_in(name, content):
        place = PureWindowsPath(member)  # knows both kinds of slash, and drives
        if place.anchor or ".." in place.parts:
            raise InputError(f"{path}: the archive points outside its folder, to {member!r}")
    return content


def _paths_in(name: str, content: bytes) -> list[str]:
    """An archive's members, and where its links lead. We read archives in memory, but a user may not."""
    if name.endswith(".zip"):
        return zipfile.ZipFile(io.BytesIO(content)).namelist()
    if name.endswith(".tar"):
        with tarfile.open(fileobj=io.BytesIO(content)) as archive:
            return [path for member in archive for path in (member.name, member.linkname)]
    return []
