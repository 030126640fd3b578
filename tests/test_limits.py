"""Each stated limit refuses what is past it, at its real size, and the docs state them all."""

import gzip
import io
import random
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
from nltk import Tree
from openpyxl import Workbook

import synsem
from synsem import InputError, limits
from synsem.trees.brackets import read_tree

A = "A heron waits."


def test_the_docs_give_every_limit():
    page = (Path(__file__).parents[1] / "docs" / "files.md").read_text(encoding="utf-8")
    stated = {name: int(size.replace(",", "")) for size, name in re.findall(r"\| ([\d,]+) \| `(\w+)`", page)}
    assert stated == {name: size for name, size in vars(limits).items() if name.isupper()}


def refused(limit):
    return pytest.raises(InputError, match=rf"(?<![\d,]){limit:,}(?!,?\d)")


@pytest.fixture(scope="module", params=["loom", "ta-vae", "decvae"])
def model(request):
    return synsem.load(request.param)


CALLS = {
    "MAX_CHARACTERS": lambda model, n: model.encode([A, "a" * n]),
    "MAX_TOKENS": lambda model, n: model.transfer(content=[A], syntax=["a " * n]),
    "MAX_BEAM": lambda model, n: model.reconstruct([A], beam=n),
    "MAX_SAMPLES": lambda model, n: model.sample(n),
    "MAX_STEPS": lambda model, n: model.interpolate(A, A, steps=n),
    "MAX_MAGNITUDE": lambda model, n: model.decode(
        synsem.Latents(*(np.full((1, size), -2.0 * n) for size in model.space_sizes))
    ),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_call_past_its_limit_is_refused(model, name):
    with refused(limit := getattr(limits, name)):
        CALLS[name](model, limit + 1)


def test_the_longest_sentence_and_the_widest_beam_are_taken(model):
    assert np.isfinite(model.encode(["a " * limits.MAX_TOKENS]).content).all()
    assert model.reconstruct([A], beam=limits.MAX_BEAM)[0]


def test_looms_own_limits():
    loom = synsem.load("loom")
    with refused(limits.MAX_LOOM_SAMPLES):
        loom.sample(limits.MAX_LOOM_SAMPLES + 1)
    with refused(limits.MAX_PARAPHRASES):
        loom.paraphrase(A, limits.MAX_PARAPHRASES + 1)
    with refused(limits.MAX_TEMPLATE_NODES):
        loom.transfer(content=[A], template=f"(S {'(NP)' * limits.MAX_TEMPLATE_NODES})")
    with refused(limits.MAX_DEPTH):
        loom.transfer(content=[A], template=chain(limits.MAX_DEPTH + 1))


def chain(depth):
    tree = Tree("NN", ["rain"])
    for _ in range(depth - 1):
        tree = Tree("NP", [tree])
    return tree


def flat(leaves):
    return f"(S{'(NP)' * leaves})"


def zigzag(depth, leaves):
    """Costly to compare from either side: at each level, the spine has leaves on its left and its right."""
    return f"(S{'(NP)' * leaves}" * depth + f"{'(NP)' * leaves})" * depth


def test_trees_past_their_limits_are_refused():
    assert read_tree("(S" * limits.MAX_DEPTH + ")" * limits.MAX_DEPTH).height() == limits.MAX_DEPTH
    with refused(limits.MAX_DEPTH):
        read_tree("(S" * 1_000_000)
    with refused(limits.MAX_NODES):
        read_tree(f"(S {'a ' * limits.MAX_NODES})")
    with refused(limits.MAX_NODE_PAIRS):
        synsem.tree_distance(flat(10_000), flat(10_000))
    with refused(limits.MAX_DISTANCE_STEPS):
        synsem.tree_distance(zigzag(250, 2), zigzag(250, 2))
    with pytest.raises(InputError, match="too deeply"):
        synsem.tree_distance(chain(2000), "(S)")
    with refused(limits.MAX_PARSED_TOKENS):
        synsem.parse([["a"] * (limits.MAX_PARSED_TOKENS + 1)])


def workbook(old=b"", new=b""):
    """A sheet with one sentence, whose XML is then edited."""
    book, saved, edited = Workbook(), io.BytesIO(), io.BytesIO()
    book.active["A1"] = A
    book.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(edited, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            target.writestr(
                name, source.read(name).replace(old, new) if "sheet1" in name else source.read(name)
            )
    return edited.getvalue()


def packed(block, times):
    return gzip.compress(block) * times  # gzip files may be joined


END = b"</sheetData>"
FILES = [
    ("MAX_LINE_BYTES", "long.txt", lambda n: b"a" * (n + 1)),
    ("MAX_LINE_BYTES", "long.txt.gz", lambda n: packed(b"a" * 2**20, 10_000)),
    ("MAX_UNPACKED_BYTES", "large.txt.gz", lambda n: packed(b"a" * 2**20 + b"\n", n // 2**20)),
    ("MAX_UNPACKED_LINES", "lines.txt.gz", lambda n: packed(b"\n" * 2**20, n // 2**20 + 1)),
    ("MAX_COLUMNS", "wide.csv", lambda n: b"text" + b",a" * n),
    ("MAX_COLUMNS", "wide.jsonl", lambda n: b'["a"' + b',"a"' * n + b"]"),
    ("MAX_CELLS", "sparse.jsonl", lambda n: b"".join(b'{"%d": "a"}\n' % i for i in range(int(n**0.5) + 1))),
    ("MAX_DEPTH", "deep.jsonl", lambda n: b'{"text": "a", "b": ' + b"[" * (n + 1) + b"]" * (n + 1) + b"}"),
    ("MAX_DEPTH", "deep.mrg", lambda n: b"(S " * (n + 1)),
    ("MAX_SHEET_ROWS", "far.xlsx", lambda n: workbook(END, b'<row r="%d"/>' % 10**12 + END)),
    ("SMALL_WORKBOOK_BYTES", "bomb.xlsx", lambda n: workbook(END, b" " * n + END)),
]


@pytest.mark.parametrize(("name", "file", "content"), FILES, ids=[file for _, file, _ in FILES])
def test_a_file_past_its_limit_is_refused_by_name(tmp_path, name, file, content):
    (tmp_path / file).write_bytes(content(limit := getattr(limits, name)))
    with refused(limit) as refusal:
        synsem.read_sentences(tmp_path / file)
    assert file in str(refusal.value) and len(str(refusal.value)) < 500


def test_a_large_workbook_may_unpack_only_in_proportion(tmp_path):
    noise = random.Random(0).randbytes(100_000).hex().encode()  # keeps the packed file from being small
    data = workbook(END, b"<!--" + noise + b"-->" + b" " * 2**25 + END)
    (tmp_path / "bomb.xlsx").write_bytes(data)
    limit = limits.MAX_WORKBOOK_RATIO * len(data)
    assert limit > limits.SMALL_WORKBOOK_BYTES
    with refused(limit):
        synsem.read_sentences(tmp_path / "bomb.xlsx")
