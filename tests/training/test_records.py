import base64
import json
import lzma
from dataclasses import replace

import pytest

from synsem import InputError
from synsem.storage import dump_document
from synsem.training.records import Record, read_records


@pytest.fixture(scope="module")
def record():
    measured = {
        "curves": [{"step": 1, "dev_loss": 0.1 + 0.2}],
        "scores": {"transfer/test": {"closure": 0.07, "fluency": None}},
        "items": {"transfer/test": {"distance": [3, 0]}},
    }
    return Record("first", "run", "vae", "café", "0123", config={"softmax": "exact"}, **measured)


def test_a_record_comes_back_the_same(record, tmp_path):
    record.write(tmp_path / "record.json")
    assert Record.read(tmp_path / "record.json") == record


def test_the_later_folder_wins_and_a_missing_one_is_empty(record, tmp_path):
    other, newer = replace(record, name="second"), replace(record, revision=2)
    for path, item in {"a/1.json": record, "a/2.json": other, "b/3.json": newer}.items():
        item.write(tmp_path / path)
    assert read_records(tmp_path / name for name in "abc") == [newer, other]


@pytest.mark.parametrize(("version", "message"), [(1, "not a whole synsem record"), (99, "upgrade synsem")])
def test_a_partial_or_newer_record_is_refused(tmp_path, version, message):
    (tmp_path / "record.json").write_text(dump_document("record", version, {"name": "first"}))
    with pytest.raises(InputError, match=message):
        Record.read(tmp_path / "record.json")


def test_many_items_are_stored_as_the_docs_say_and_damage_to_them_is_noticed(record, tmp_path):
    path, large = tmp_path / "record.json", replace(record, items={"a/test": {"x": [*range(5000)]}})
    large.write(path)
    stored = json.loads(path.read_bytes())
    assert json.loads(lzma.decompress(base64.b64decode(stored["items"]))) == large.items
    assert Record.read(path) == large
    path.write_text(json.dumps(stored | {"items": stored["items"][:400]}))
    with pytest.raises(InputError, match="its items are damaged"):
        Record.read(path)
