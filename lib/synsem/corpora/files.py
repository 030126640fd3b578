"""Finding a corpus file in `SYNSEM_DATA` or the user's cache, else downloading it; always verified."""

import hashlib
import io
import json
import os
import tarfile
import zipfile
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import pooch
from filelock import FileLock

from synsem.corpora import extracts
from synsem.corpora.fetching import FetchError, fetch
from synsem.errors import InputError
from synsem.storage import write_atomically
from synsem.text import encodings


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


def read_bytes(name: str) -> bytes:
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
                return read_bytes(name)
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
    return lines_of(read_bytes(name))


def lines_of(content: bytes) -> list[str]:
    """Lines, cut at line ends only: `str.splitlines` would also cut at characters inside sentences."""
    return [line.decode(errors="replace") for line in content.splitlines()]


def unpacked(path: Path) -> bytes:
    """A file's content, gunzipped if it is gzip."""
    return encodings.read_bytes(path)


def _download(name: str, url: str, partial: Path) -> bytes:
    fetch(url, partial)
    try:
        return _verified(name, partial, f"it did not send {name}")
    except InputError as error:
        partial.unlink()
        raise FetchError(str(error).removeprefix(f"{partial}: ")) from None


def _verified(name: str, path: Path, complaint: str) -> bytes:
    if downloads()[name].is_extract:
        content, found = extracts.extract(name, path)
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
