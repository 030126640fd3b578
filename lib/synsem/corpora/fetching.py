"""Fetching one address into a file, and going on from where a cut connection left it."""

import re
import time
from http import HTTPStatus
from itertools import chain
from pathlib import Path

import requests
from tqdm import tqdm

from synsem.limits import MAX_UNPACKED_BYTES

TIMEOUT = 30  # seconds of silence
TRIES = 4  # in a row that get no further
PAUSE = 1.0  # seconds, times the number of those so far
CHUNK = 2**14  # bytes

_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body)", re.I)


class FetchError(Exception):
    """Why a download failed, in a few words."""


class _PassingError(FetchError):
    """A failure that another try may get past."""


def fetch(url: str, partial: Path) -> None:
    """Complete `partial` with what it lacks of `url`. After a FetchError, it keeps what has arrived."""
    furthest, failures, has_answered = size_of(partial), 0, False
    while True:
        try:
            return _fetch_rest(url, partial)
        except requests.RequestException as error:
            failure = FetchError(type(error).__name__)
            if not has_answered:  # offline, most likely: say so at once
                raise failure from error
        except _PassingError as error:
            failure, has_answered = error, True
        failures = 0 if size_of(partial) > furthest else failures + 1
        furthest = max(furthest, size_of(partial))
        if failures == TRIES:
            raise failure
        time.sleep(PAUSE * failures)


def size_of(partial: Path) -> int:
    """How many bytes have arrived."""
    return partial.stat().st_size if partial.exists() else 0


def _fetch_rest(url: str, partial: Path) -> None:
    start = size_of(partial)
    # A range counts bytes as they are sent, so they must be sent as they are stored.
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT) as response:
        status = response.status_code
        if start and status == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # nothing is left to send; the checksum tells whether all is here
        if not response.ok:
            is_busy = status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.TOO_MANY_REQUESTS
            raise (_PassingError if is_busy else FetchError)(f"HTTP {status}")
        try:
            _receive(response, partial, start if status == HTTPStatus.PARTIAL_CONTENT else 0)
        except requests.RequestException as error:
            raise _PassingError("the connection was cut") from error


def _receive(response: requests.Response, partial: Path, start: int) -> None:
    stated = re.fullmatch("[0-9]{1,20}", response.headers.get("Content-Length", ""))
    total = start + int(stated[0]) if stated and "Content-Encoding" not in response.headers else None
    chunks = response.iter_content(CHUNK)
    first = next(chunks, b"")
    if not start and _WEB_PAGE.match(first):  # before writing, so that a sign-in page costs no progress
        raise FetchError("it did not send the file but a web page")
    with (
        partial.open("ab" if start else "wb") as file,
        tqdm(desc=partial.stem, total=total, initial=start, unit="B", unit_scale=True) as bar,
    ):
        for chunk in chain([first], chunks):
            if max(total or 0, file.tell() + len(chunk)) > MAX_UNPACKED_BYTES:
                file.truncate(0)
                raise FetchError(f"it is over the limit of {MAX_UNPACKED_BYTES:,} bytes")
            bar.update(file.write(chunk))
    if size_of(partial) < (total or 0):  # before version 2, urllib3 does not notice
        raise _PassingError("the connection was cut")
