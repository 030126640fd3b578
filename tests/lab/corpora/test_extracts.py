"""Extracts of repositories' archives, which a server on this machine sends."""

import gzip
import hashlib
import io
import os
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from synsem import InputError
from synsem.lab.corpora import files, files as extracts

LISTED, DATA = files.downloads(), os.environ.get("SYNSEM_DATA")
DOCUMENTS = {"trees/a.ptb": b"(A)", "trees/b.ptb": b"(B)"}
REPOSITORY = {
    "src/const/deep/b.ptb": b"(B)",
    "src/const/a.ptb": b"(A)",
    "src/const/later.ptb": b"(C)",
    "build/src/const/a.ptb": b"(draft)",
}


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def archived(contents, top="repository-15d613d/"):
    """As `git archive` lays it out."""
    with tarfile.open(
        fileobj=(data := io.BytesIO()), mode="w", pax_headers={"comment": "15d613d"}
    ) as archive:
        for name, content in contents.items():
            member = tarfile.TarInfo(top + name)
            member.size, member.mtime = len(content), 1_700_000_000
            archive.addfile(member, io.BytesIO(content))
    return gzip.compress(data.getvalue(), compresslevel=1)


def members(content):
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}


def sentences(*names):
    return "".join(f"# sent_id = {name}\n1\tZoë\t_\n\n" for name in names).encode()


@pytest.fixture
def serve(tmp_path, monkeypatch):
    monkeypatch.delenv("SYNSEM_DATA", raising=False)
    monkeypatch.setenv("SYNSEM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def serve(name, body, checksum, recipe=None):
        (tmp_path / "body").write_bytes(body)
        entry = files.Download(f"http://127.0.0.1:{server.server_port}/body", checksum, is_extract=True)
        monkeypatch.setattr(files, "downloads", lambda: {name: entry})
        if recipe:
            monkeypatch.setattr(extracts, "recipes", lambda: {name: recipe})

    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield serve
        server.shutdown()
        thread.join()


@pytest.fixture
def serve_trees(serve):
    listing = f"{sha256(b'(A)')}  trees/a.ptb\n{sha256(b'(B)')}  trees/b.ptb\n".encode()
    recipe = {"folder": "src/const/", "documents": [*DOCUMENTS]}
    return partial(serve, "trees.tar", checksum=sha256(listing), recipe=recipe)


def test_only_the_listed_documents_are_kept(serve_trees, tmp_path):
    serve_trees(archived(REPOSITORY))
    assert members(files.read_file("trees.tar")) == DOCUMENTS
    (tmp_path / "body").unlink()
    assert members(files.read_file("trees.tar")) == members(files.find("trees.tar").read_bytes()) == DOCUMENTS


@pytest.mark.parametrize("packed", [archived(REPOSITORY), archived(DOCUMENTS, "")], ids=["whole", "extract"])
def test_a_user_may_supply_the_download_or_the_extract(serve_trees, tmp_path, monkeypatch, packed):
    serve_trees(b"")
    (tmp_path / "trees.tar.gz").write_bytes(packed)
    monkeypatch.setenv("SYNSEM_DATA", str(tmp_path))
    assert members(files.read_file("trees.tar")) == DOCUMENTS


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (archived(REPOSITORY | {"src/const/a.ptb": b"(changed)"}), "SHA-256"),
        (archived({"src/const/a.ptb": b"(A)"}), "lacks trees/b.ptb"),
        (archived(REPOSITORY)[:150], "not a whole tar archive"),
        (b"Please sign in", "not a whole tar archive"),
    ],
    ids=["changed", "incomplete", "cut", "no archive"],
)
def test_another_download_is_refused(serve_trees, body, message):
    serve_trees(body)
    with pytest.raises(InputError, match=message):
        files.read_file("trees.tar")
    assert files.find("trees.tar") is None


@pytest.mark.parametrize("is_archive", [True, False])
def test_only_the_listed_sentences_are_kept(serve, is_archive):
    sources = {
        "sources/b": sentences("blog-1-0001", "blog-1-0002", "blog-1-0003", "blog-1-0004"),
        "sources/c": sentences("email-0001"),
        "sources/a": sentences("review-0001").rstrip(),
    }
    wanted = sentences("review-0001", "blog-1-0001", "blog-1-0003")
    recipe = {"folder": "sources/", "sentences": {"review": [1], "blog-1": [3, 2]}}
    serve(
        "bank.conllu", archived(sources) if is_archive else b"".join(sources.values()), sha256(wanted), recipe
    )
    assert files.read_file("bank.conllu") == files.read_file("bank.conllu") == wanted


def test_all_but_quora_has_an_address_and_each_extract_a_recipe():
    assert [name for name, entry in LISTED.items() if not entry.url] == ["qqppos_train/train.tsv"]
    assert {name for name, entry in LISTED.items() if entry.is_extract} == extracts.recipes().keys()


@pytest.mark.parametrize("name", extracts.recipes())
def test_each_recipe_gives_the_recorded_file(serve, name):
    if not DATA or not (path := Path(DATA, f"{name}.gz")).exists():
        pytest.skip(f"SYNSEM_DATA holds no {name}.gz")
    recorded, folder = gzip.decompress(path.read_bytes()), extracts.recipes()[name]["folder"]
    if name.endswith(".tar"):
        contents = {folder + Path(member).name: text for member, text in members(recorded).items()}
    else:
        contents = {f"{folder}all.conllu": sentences("email-0001") + recorded}
    serve(name, archived(contents | {f"{folder}README": b"More."}), LISTED[name].sha256)
    read = members if name.endswith(".tar") else bytes
    assert read(files.read_file(name)) == read(recorded)
