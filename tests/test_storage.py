import errno
import itertools
import json
import os
from pathlib import Path

import pytest
from hypothesis import given, strategies as st

from synsem import InputError
from synsem.storage import (
    dump_document,
    load_document,
    read_document,
    replacing,
    write_atomically,
    write_together,
)

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@pytest.mark.parametrize("content", ["café\n", "café\n".encode()])
def test_writing_makes_folders_and_leaves_one_file(tmp_path, content):
    path = tmp_path / "a" / "b" / "file"
    write_atomically(path, content)
    assert path.read_bytes() == b"caf\xc3\xa9\n"
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("room", [0, 1, 2])
def test_a_full_disk_names_the_file_and_leaves_all_the_old_ones_whole(tmp_path, monkeypatch, room):
    def sync(_):
        if next(calls) == room:
            raise OSError(errno.ENOSPC, "No space left on device")

    paths, calls = [tmp_path / name for name in ("first", "second", "third")], itertools.count()
    write_together(dict.fromkeys(paths, "old"))
    monkeypatch.setattr(os, "fsync", sync)
    with pytest.raises(OSError, match=f"No space.*{paths[room].name}'$"):
        write_together(dict.fromkeys(paths, "new"))
    assert {path: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(paths, "old")


def test_a_failure_to_read_is_not_blamed_on_the_output(tmp_path):
    with pytest.raises(OSError, match=r"input'$"), replacing(tmp_path / "output") as file:
        file.write((tmp_path / "input").read_bytes())
    assert not list(tmp_path.iterdir())


@given(st.dictionaries(st.text(max_size=5), VALUES, max_size=4))
def test_a_document_is_json_with_one_field_a_line_that_later_versions_read(fields):
    text = dump_document("note", 1, fields)
    assert json.loads(text) == {"format": "synsem note", "version": 1, **fields}
    assert text.count("\n") == len(fields) + 4
    assert load_document("note", 2, text.encode(), Path("note.json")) == fields


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a whole synsem note"),
        (b"\x80\x04\x95", "not a whole synsem note"),
        (dump_document("note", 1, {})[:-4], "not a whole synsem note"),
        ("[1]", "not a synsem note"),
        (dump_document("model", 1, {}), "not a synsem note"),
        (dump_document("note", 2, {}), "format 2.*up to 1: upgrade"),
    ],
)
def test_an_unusable_document_is_named(text, message):
    with pytest.raises(InputError, match=rf"note\.json.*{message}"):
        load_document("note", 1, text, Path("note.json"))


def test_a_missing_document_is_named(tmp_path):
    with pytest.raises(InputError, match=r"note\.json is missing"):
        read_document("note", 1, tmp_path / "note.json")
