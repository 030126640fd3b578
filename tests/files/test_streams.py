import gzip
import io
import sys

import pytest

import synsem
from synsem.files import streams
from synsem.files.reading import Reading
from synsem.files.streams import open_source

SENTENCES = [f"The café sold {n} cakes, and “NA” too." for n in range(40)]
PLAIN = "\n".join(SENTENCES) + "\n"
FORMS = {
    "plain": PLAIN.encode(),
    "bom-crlf-blank": PLAIN.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "cr": PLAIN.replace("\n", "\r").encode(),
    "utf-16": PLAIN.encode("utf-16"),
    "utf-16-be": PLAIN.encode("utf-16-be"),
    "windows": PLAIN.encode("cp1252"),
    "gzip": gzip.compress(PLAIN.encode()),
    "csv": ("id,text\n" + "".join(f'{n},"{s}"\n' for n, s in enumerate(SENTENCES))).encode(),
    "titled": ("Sales,\n\nid, text\n" + "".join(f'{n}, "{s}"\n' for n, s in enumerate(SENTENCES))).encode(),
    "jsonl": "".join(f'"{s}"\n'.replace('"', '{"text": "', 1)[:-1] + "}\n" for s in SENTENCES).encode(),
}


@pytest.fixture
def pipe(monkeypatch):
    """Standard input that arrives 200 bytes at a time."""
    monkeypatch.setattr(streams, "BLOCK", 200)

    def fill(data):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(raw := io.BytesIO(data), 200)))
        return raw

    return fill


def entries(source):
    return [entry for block in source.blocks for entry in block]


@pytest.mark.parametrize("form", FORMS)
def test_a_pipe_gives_the_same_sentences_in_every_form(pipe, form):
    pipe(FORMS[form])
    found = entries(open_source("-", 1, Reading()))
    assert [(entry.row, entry.texts) for entry in found] == [(n, [s]) for n, s in enumerate(SENTENCES, 1)]


@pytest.mark.parametrize("width", [1, 2])
def test_lines_are_handed_on_before_the_rest_is_read(pipe, width):
    raw = pipe("".join("\t".join([s] * width) + "\n" for s in SENTENCES).encode())
    source = open_source("-", width, Reading())
    assert next(source.batches(8))[0].texts == SENTENCES[:1] * width
    assert raw.tell() <= 400


@pytest.mark.parametrize(("width", "bad"), [(1, "A \x01 here."), (2, "No tab here.")])
def test_trouble_in_a_later_block_names_its_true_line(pipe, width, bad):
    pipe(("".join("\t".join([s] * width) + "\n" for s in SENTENCES) + bad).encode())
    with pytest.raises(synsem.InputError, match="standard input, line 41"):
        entries(open_source("-", width, Reading()))


def test_other_columns_keep_their_values_also_when_paragraphs_are_split(tmp_path):
    path = tmp_path / "rows.jsonl"
    path.write_text('{"text": "It rained. We left.", "label": 0, "more": {"a": [1.5, null]}}\n')
    first, second = entries(open_source(str(path), 1, Reading(split=True)))
    assert (first.texts, second.texts, second.row) == (["It rained."], ["We left."], 1)
    assert second.cells[1:] == [0, {"a": [1.5, None]}]
