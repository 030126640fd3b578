"""Finding a corpus file in `SYNSEM_DATA` or the user's cache, else downloading it; always verified."""

import gzip
import hashlib
import json
import os
import tempfile
import zlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pooch

from synsem.errors import InputError
from synsem.storage import write_atomically


class Download(NamedTuple):
    """Where a file comes from. The checksum is that of its content after gunzip."""

    url: str | None
    sha256: str
    origin: str = ""  # for a file with no plain download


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
        return _verified(path, source, f"{path} is damaged or is another file: delete it or replace it")
    advice = f"put it at {name} or {name}.gz under SYNSEM_DATA or {cache_folder()}"
    if source.url is None:
        raise InputError(f"{name} cannot be downloaded: it is an archive of {source.origin}; {advice}")
    with tempfile.TemporaryDirectory() as scratch:
        fetched = Path(scratch) / "download"
        try:
            pooch.HTTPDownloader(progressbar=True, timeout=30)(source.url, str(fetched), None)
        except OSError as error:
            response = getattr(error, "response", None)
            cause = type(error).__name__ if response is None else f"HTTP {response.status_code}"
            raise InputError(f"could not download {source.url} ({cause}): fetch it and {advice}") from error
        content = _verified(fetched, source, f"{source.url} did not send {name}")
    write_atomically(cache_folder() / name, content)
    return content


def read_lines(name: str) -> list[str]:
    """A listed file's lines."""
    return lines_of(read_bytes(name))


def lines_of(content: bytes) -> list[str]:
    """Lines, cut at line ends only: `str.splitlines` would also cut at characters inside sentences."""
    return [line.decode(errors="replace") for line in content.splitlines()]


def unpacked(path: Path) -> bytes:
    """A file's content, gunzipped if it is gzip."""
    content = path.read_bytes()
    try:
        return gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file: {error}") from None


def _verified(path: Path, source: Download, complaint: str) -> bytes:
    content = unpacked(path)
    if (found := hashlib.sha256(content).hexdigest()) != source.sha256:
        raise InputError(f"{complaint} (its SHA-256 starts {found[:12]}, not {source.sha256[:12]})")
    return content
