"""From a file on disk to its text, however it was saved."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from synsem.errors import InputError
from synsem.limits import MAX_LINE_BYTES, MAX_UNPACKED_LINES
from synsem.limits import MAX_UNPACKED_BYTES as MAX_UNPACKED_BYTES

BLOCK = 2**20  # bytes
ON_TRUST = 2**26  # bytes that are unpacked before the whole is measured

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_SIGNATURES = {
    b"PK\x03\x04": "a zip archive, such as a Word document or a damaged Excel workbook",
    b"\xd0\xcf\x11\xe0": "an old (.xls) or password-protected Excel workbook, or a Word document",
    b"%PDF-": "a PDF document",
    b"{\\rtf": "an RTF document",
    b"\x1f\x8b": "gzipped twice",
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")

# Windows-1252 decodes nearly any bytes, so the result has to look like Western text. Statistical
# detectors are no help here: English with a stray accent or curly quote gives them nothing to go on.
_NOT_WESTERN = re.compile(
    r"[À-ÿ]{4}|[^\x00-\x7f\xa0…—–‘’“”«»]{5}"  # Cyrillic, Greek, Chinese, Japanese
    r"|[a-z][À-ÖØ-ÞŽ]|IÕ[a-z]|\b[ÒÔ][A-Z][a-z]"  # Mac Roman
    r"|[A-Za-z][ˆ‰‹›ƒ†‡‚„¹³±¶¿][a-z]"  # DOS, Central European
    r"|[ÂÃ][\xa1-\xbf]|â€"  # UTF-8 mixed in
)


def decode_text(path: str | Path, *, encoding: str | None = None) -> str:
    r"""Return a file's text, unpacked if gzipped, without byte-order mark and with \n line ends.

    UTF-8, UTF-16, UTF-32 with a mark, and Windows-1252 are recognised; name any other `encoding`.
    Raises InputError if the file is missing, empty, binary or not in that encoding.
    """
    return decode_bytes(path, read_bytes(path), encoding=encoding)


def decode_bytes(path: str | Path, data: bytes, *, encoding: str | None = None) -> str:
    """Do as `decode_text` does, for bytes already read from `path`."""
    for signature, kind in _SIGNATURES.items():
        if data.startswith(signature):
            raise InputError(f"{path}: this is {kind}; save it as plain text or CSV")
    text = _decode(path, data, encoding).removeprefix("\ufeff")
    text = _unify_line_ends(text).removesuffix("\x1a")  # DOS tools end a file with Ctrl-Z
    if control := _CONTROL.search(text):
        raise InputError(
            f"{path}, line {_line_after(text[: control.start()])}: control character {control[0]!r}; "
            "the file is binary or damaged, or needs another encoding="
        )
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
    name = encoding or _evident_encoding(data)
    try:
        return data.decode(name or "utf-8")
    except UnicodeDecodeError as error:
        if name is None:
            return _decode_western(path, data)
        line = _line_after(_readable(data[: error.start], name))
        raise InputError(f"{path}, line {line}: not valid {name} ({error.reason})") from None
    except UnicodeError as error:
        raise InputError(f"{path}: not valid {name} ({error})") from None
    except (LookupError, TypeError, ValueError):
        raise InputError(f"{path}: unknown encoding {name!r}") from None


def _readable(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding, errors="replace")
    except UnicodeError:  # not every codec can replace
        return data.decode("latin-1")


def _evident_encoding(data: bytes) -> str | None:
    for mark, name in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return name
    # In UTF-16 without a mark, the high byte of every Latin letter is zero.
    even, odd = data[:4096:2], data[1:4096:2]
    for high, low, name in (odd, even, "utf-16-le"), (even, odd, "utf-16-be"):
        if high.count(0) > len(high) / 2 > low.count(0):
            return name
    return None


def _decode_western(path: str | Path, data: bytes) -> str:
    text = data.decode("cp1252", errors="replace")
    if _CONTROL.search(text.removesuffix("\x1a")):
        raise InputError(f"{path}: this is a binary file; save it as plain text or CSV")
    if odd := re.search("\ufffd", text) or _NOT_WESTERN.search(text):
        raise InputError(
            f"{path}, line {_line_after(text[: odd.start()])}: neither UTF-8 nor Windows-1252 throughout; "
            "save the file as UTF-8, or name its encoding, as in encoding='mac-roman'"
        )
    return text


def _unify_line_ends(text: str) -> str:
    # Not splitlines(), which also breaks at form feeds and U+2028. Python's csv writes \r\r\n on Windows.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _line_after(text: str) -> int:
    return _unify_line_ends(text).count("\n") + 1
