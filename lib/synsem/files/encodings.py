"""From a file on disk to its text, however it was saved."""

import gzip
import io
import re
import warnings
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import chardet

from synsem.errors import InputError
from synsem.limits import MAX_LINE_BYTES, MAX_UNPACKED_BYTES, MAX_UNPACKED_LINES

BLOCK = 2**20  # bytes
ON_TRUST = 2**26  # bytes that are unpacked before the whole is measured
CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")  # characters that no text has

_UNICODE = ("ascii", "utf-8", "utf-8-sig", *(f"utf-{n}{end}" for n in (16, 32) for end in ("", "-le", "-be")))
_GUESSED = ("cp1252", "mac-roman")  # nearly any bytes are valid in these
_SIGNATURES = {
    b"PK\x03\x04": "a zip archive, such as a Word document or a damaged Excel workbook",
    b"\xd0\xcf\x11\xe0": "an old (.xls) or password-protected Excel workbook, or a Word document",
    b"%PDF-": "a PDF document",
    b"{\\rtf": "an RTF document",
    b"\x1f\x8b": "gzipped twice",
}
_WRONG_BYTES = "the file is binary or damaged, or needs another encoding="


def encoding_of(data: bytes) -> str:
    """The name of the codec of these bytes. It keeps a byte-order mark, so encoding again gives them back."""
    name = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_UNICODE + _GUESSED, compat_names=False
    )["encoding"]
    if name in ("utf-16", "utf-32"):
        return f"{name}-le" if data.startswith(b"\xff") else f"{name}-be"
    return "utf-8" if name in (None, "ascii", "utf-8-sig") else str(name)


def decode_text(path: str | Path, *, encoding: str | None = None) -> str:
    r"""Return a file's text, unpacked if gzipped, without byte-order mark and with \n line ends.

    UTF-8, UTF-16, UTF-32, Windows-1252 and Mac Roman are recognised; name any other `encoding`.
    Raises InputError if the file is missing, empty, binary or not in that encoding.
    """
    return decode_bytes(path, read_bytes(path), encoding=encoding)


def decode_bytes(path: str | Path, data: bytes, *, encoding: str | None = None) -> str:
    """Do as `decode_text` does, for bytes already read from `path`."""
    return unify_line_ends(decode_as_saved(path, data, encoding=encoding))


def decode_as_saved(path: str | Path, data: bytes, *, encoding: str | None = None) -> str:
    """Do as `decode_bytes` does, but leave the line ends as they are."""
    for signature, kind in _SIGNATURES.items():
        if data.startswith(signature):
            raise InputError(f"{path}: this is {kind}; save it as plain text or CSV")
    text = _decode(path, data, encoding).removeprefix("\ufeff")
    text = text.removesuffix("\x1a")  # DOS tools end a file with Ctrl-Z
    if control := CONTROL.search(text):
        line = _line_after(text[: control.start()])
        raise InputError(f"{path}, line {line}: control character {control[0]!r}; {_WRONG_BYTES}")
    if not text.strip():
        raise InputError(f"{path}: the file is empty")
    return text


def read_bytes(path: str | Path) -> bytes:
    """Return a file's bytes, unpacked if gzipped."""
    with open_binary(path) as stream:
        return whole(path, read_blocks(path, stream))


def read_blocks(path: str | Path, stream: io.BufferedIOBase, size: int = BLOCK) -> Iterator[bytes]:
    """A stream's bytes as they arrive. An overlong line is refused before the rest of it is read."""
    line, length = 1, 0  # of the line that is still open
    while block := stream.read1(size):
        first, last = _line_ends(block)
        if length + first > MAX_LINE_BYTES:
            raise InputError(f"{path}, line {line}: the line is over the limit of {MAX_LINE_BYTES:,} bytes")
        length = len(block) - 1 - last + (length if last < 0 else 0)
        line += block.count(b"\n")
        yield block


def whole(path: str | Path, blocks: Iterable[bytes]) -> bytes:
    """These blocks from `path`, joined, and unpacked if gzipped. Unlike a file, a pipe may never end."""
    data, has_end = io.BytesIO(), Path(path).expanduser().is_file()
    for block in blocks:
        data.write(block)
        if not has_end and data.tell() > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{path}: more than {MAX_UNPACKED_BYTES:,} bytes came; save them as a file first"
            )
    return unpack(path, data.getvalue())


def open_binary(path: str | Path) -> io.BufferedReader:
    """Open a file for reading, or say why that cannot be done."""
    try:
        file = Path(path).expanduser()
        if file.is_dir():
            raise InputError(f"{path}: this is a folder, not a file")
        return file.open("rb")
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from None
    except InputError:
        raise
    except (ValueError, RuntimeError):  # a NUL or half a surrogate pair; the home of an unknown ~user
        raise InputError(f"{str(path)!r}: no such file") from None


def unpack(path: str | Path, data: bytes) -> bytes:
    """Return these bytes from `path`, unpacked if gzipped."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    unpacked, is_measured = io.BytesIO(), False
    for block in _gunzipped(path, data):
        unpacked.write(block)
        if unpacked.tell() > ON_TRUST and not is_measured:
            is_measured = all(_gunzipped(path, data))  # keeps nothing, so a refusal takes little memory
    return unpacked.getvalue()


def _gunzipped(path: str | Path, data: bytes) -> Iterator[bytes]:
    size = lines = 0
    try:
        for block in read_blocks(path, gzip.GzipFile(fileobj=io.BytesIO(data))):
            size, lines = size + len(block), lines + max(block.count(b"\n"), block.count(b"\r"))
            for count, limit, unit in (
                (size, MAX_UNPACKED_BYTES, "bytes"),
                (lines, MAX_UNPACKED_LINES, "lines"),
            ):
                if count > limit:
                    raise InputError(f"{path}: unpacks to more than {limit:,} {unit}; unpack it first")
            yield block
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{path}: the gzip data is truncated or damaged ({error})") from None


def _line_ends(block: bytes) -> tuple[int, int]:
    """Where the first and the last line end are; with none, just after and just before the block."""
    firsts = [at for end in b"\n\r" if (at := block.find(end)) >= 0]
    return min(firsts, default=len(block)), max(block.rfind(end) for end in b"\n\r")


def _decode(path: str | Path, data: bytes, encoding: str | None) -> str:
    name = encoding or encoding_of(data)
    if not encoding and name in _GUESSED:
        warnings.warn(
            f"{path}: this is not UTF-8, and is read as {name}; if letters look wrong, pass encoding=",
            stacklevel=1,
        )
    try:
        return data.decode(name)
    except UnicodeDecodeError as error:
        lenient = name if name.lower().startswith("utf") else "latin-1"
        line = _line_after(data[: error.start].decode(lenient, "replace"))
        raise InputError(f"{path}, line {line}: not valid {name} ({error.reason}); {_WRONG_BYTES}") from None
    except UnicodeError as error:
        raise InputError(f"{path}: not valid {name} ({error})") from None
    except (LookupError, TypeError, ValueError):
        raise InputError(f"{path}: unknown encoding {name!r}") from None


def unify_line_ends(text: str) -> str:
    r"""The text with \n for every kind of line end."""
    # Not splitlines(), which also breaks at form feeds and U+2028. Python's csv writes \r\r\n on Windows.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _line_after(text: str) -> int:
    return unify_line_ends(text).count("\n") + 1
