import gzip
import random
import warnings
import zipfile

import pytest

from synsem.errors import InputError
from synsem.files import encodings
from synsem.files.encodings import decode_text, encoding_of

TEXT = "The café isn’t open.\n“It costs €5…” she said—twice.\n"
PACKED = gzip.compress(TEXT.encode())


@pytest.fixture
def path(tmp_path):
    return tmp_path / "input.txt"


@pytest.mark.filterwarnings("ignore:.*not UTF-8")
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac-roman"]
)
def test_every_way_of_saving_gives_the_same_text(path, encoding, line_end, pack):
    path.write_bytes(pack(TEXT.replace("\n", line_end).encode(encoding)))
    assert decode_text(path) == TEXT


@pytest.mark.parametrize("text", [TEXT, f"\ufeff{TEXT}", "\ufeff猫", "Plain words only.\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_the_codec_keeps_a_byte_order_mark_and_its_order(text, encoding):
    assert encoding_of(text.encode(encoding)) == encoding


@pytest.mark.parametrize("text", ["", "a", "GIF89a is an old format.", "BM is short for it.\nMZ"])
def test_ascii_is_utf_8(text):
    assert encoding_of(text.encode()) == "utf-8"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_into_a_file_counts(encoding):
    assert encoding_of(("A dog runs.\n" * 50_000 + "The café shut.").encode(encoding)) == encoding


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("It isn’t late.", "mac-roman"), ("Кошка спит.", "cp1251"), ("Mały kot.", "cp1250")],
)
def test_a_guess_is_told_and_can_be_overruled(path, text, encoding):
    path.write_bytes(text.encode(encoding))
    with pytest.warns(UserWarning, match=r"input\.txt: .*read as (cp1252|mac-roman).*encoding="):
        decode_text(path)
    with warnings.catch_warnings(action="error"):
        assert decode_text(path, encoding=encoding) == text


@pytest.mark.parametrize(
    ("data", "encoding", "cause"),
    [
        (b"", None, "empty"),
        (b"\xef\xbb\xbf \r\n", None, "empty"),
        (random.Random(0).randbytes(500), None, "binary"),
        (b"Fine.\nNot\x00fine.\n", None, "line 2: control character"),
        (PACKED[:-6], None, "truncated"),
        (PACKED[:-8] + bytes(8), None, "damaged"),
        (TEXT.encode("utf-16")[:-1], None, "line 2: not valid utf-16"),
        (TEXT.encode("cp1252"), "utf-8", "line 1: not valid utf-8"),
        (b"Fine.", "utf-9", "unknown encoding"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_bytes_are_refused(path, data, encoding, cause):
    path.write_bytes(data)
    with pytest.raises(InputError, match=rf"input\.txt.*{cause}"):
        decode_text(path, encoding=encoding)


def test_a_workbook_is_refused_whatever_its_name(path):
    with zipfile.ZipFile(path, "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    with pytest.raises(InputError, match="Excel workbook"):
        decode_text(path)


def test_missing_files_and_folders_are_refused(path):
    with pytest.raises(InputError, match="no such file"):
        decode_text(path)
    with pytest.raises(InputError, match="a folder, not a file"):
        decode_text(path.parent)


def test_unpacked_size_is_capped(path, monkeypatch):
    monkeypatch.setattr(encodings, "MAX_UNPACKED_BYTES", 100)
    path.write_bytes(gzip.compress(b"a" * 100))
    assert decode_text(path) == "a" * 100
    path.write_bytes(gzip.compress(b"a" * 101))
    with pytest.raises(InputError, match="more than 100 bytes"):
        decode_text(path)
