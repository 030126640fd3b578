"""Fetching one address into a file, with pooch."""

import time
from http import HTTPStatus
from pathlib import Path

import pooch
import requests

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
    return (
        f"HTTP {status}",
        status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.TOO_MANY_REQUESTS,
    )
