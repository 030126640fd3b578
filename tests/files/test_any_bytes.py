"""Properties of the readers: what a library wrote comes back, and anything else is read or refused."""

import csv
import gzip
import io
import json
import unicodedata
import warnings
from contextlib import suppress

import pytest
from hypothesis import given, settings, strategies as st
from nltk import Tree
from openpyxl import Workbook

from synsem import InputError, read_pairs, read_sentences
from synsem.text.tokens import composed
from synsem.trees.brackets import read_trees

WORDS = ["owl", "Zoë", "NA", "1,5", "a;b", '"', '"so"', "it's", "(", "|", "#", "\\", "🦉", "мир", "水", "-3"]
sentences = st.lists(st.sampled_from(WORDS), min_size=1, max_size=4).map(" ".join)
tables = st.lists(st.tuples(sentences, sentences), min_size=1, max_size=4)
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


@given(tables, st.sampled_from(",;\t|"), st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from(ENCODINGS))
def test_what_csv_wrote_comes_back(folder, pairs, separator, end, encoding):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=end, quoting=csv.QUOTE_ALL)
    writer.writerows([("source", "target"), *pairs])
    (folder / "a.csv").write_bytes(text.getvalue().encode(encoding))
    assert read_pairs(folder / "a.csv") == pairs


@given(tables, st.booleans())
def test_what_json_wrote_comes_back(folder, pairs, escaped):
    lines = [json.dumps({"target": b, "n": [1], "source": a}, ensure_ascii=escaped) for a, b in pairs]
    (folder / "a.jsonl.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    assert read_pairs(folder / "a.jsonl.gz") == pairs


@settings(max_examples=10)
@given(tables)
def test_what_openpyxl_wrote_comes_back(folder, pairs):
    book = Workbook()
    for row in [("source", "target"), *pairs]:
        book.active.append(row)
    book.save(folder / "a.xlsx")
    assert read_pairs(folder / "a.xlsx") == pairs


PIECES = [
    *(bytes([byte]) for byte in b'\n\r\t ,;"()[]{}:#_\x00\xe9\xff'),
    *(b"text", b"source", b"target", b"An owl hoots.", b"1", b"1-2", b"sep=", b"(NN a)", b"(-NONE- *)"),
    *(b'"text": ', b'"\\ud800"', b"null", b"1e999", b"# text = ", b"\t_" * 8, b"\xef\xbb\xbf", b"\xff\xfe"),
    *(b"\x1f\x8b", b"PK\x03\x04"),
]


@pytest.mark.parametrize("suffix", ["txt", "csv", "tsv", "jsonl", "mrg", "conllu", "xlsx"])
@settings(max_examples=100)
@given(data=st.lists(st.sampled_from(PIECES), max_size=14).map(b"".join), split=st.booleans())
def test_any_file_gives_clean_sentences_or_an_error_that_names_it(folder, suffix, data, split):
    (path := folder / f"odd.{suffix}").write_bytes(data)
    for read in read_sentences, lambda path, split: sum(read_pairs(path, split=split), ()):
        try:
            with warnings.catch_warnings(action="ignore"):
                found = read(path, split=split)
        except InputError as error:
            assert path.name in str(error)
        else:
            assert found and all(text and text == " ".join(text.split()) and text.encode() for text in found)


@settings(max_examples=300)
@given(st.text("() ab\n", max_size=14))
def test_the_tree_reader_takes_just_what_nltk_takes(text):
    ours = theirs = None
    with suppress(InputError):
        ours = list(read_trees(text))
    with suppress(ValueError):
        theirs = [Tree.fromstring(text)]
    assert ours == theirs or (theirs is None and len(ours) != 1)


@given(st.text("ae \u0301\u0323\u1100\u1161\u11a8\u0915\u093c", max_size=30), st.integers(170, 200))
def test_accents_compose_in_pieces_as_they_do_whole(text, start):
    assert composed("é" * start + text) == unicodedata.normalize("NFC", "é" * start + text)
