import gzip
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from synsem.data import Sentence, with_trees
from synsem.lab.corpora import trees as kept_trees

SENTENCES = [
    Sentence("0", "Otters swim.", "", "pond"),
    Sentence("1", "Given", "(ROOT (X Given))", "pond"),
    Sentence("2", "A heron waits (still).", "", "pond"),
    Sentence("3", "Reeds bend.", "", "pond"),
]


@pytest.fixture
def parses(tmp_path, monkeypatch):
    """The size of each call to the parser."""
    sizes = []
    monkeypatch.setenv("SYNSEM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(kept_trees, "SENTENCES_AT_ONCE", 2)
    monkeypatch.setattr(kept_trees, "with_trees", lambda s, n: sizes.append(len(s)) or with_trees(s, n))
    return sizes


def test_callers_that_ask_at_once_parse_once(parses):
    together = threading.Barrier(2, timeout=30)

    def ask(_):
        together.wait()
        return kept_trees.with_kept_trees(SENTENCES)

    with ThreadPoolExecutor(2) as pool:
        assert [*pool.map(ask, "ab")] == [with_trees(SENTENCES)] * 2
    assert sorted(parses) == [1, 2]


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda _: gzip.compress(b""), lambda _: b""])
def test_a_damaged_file_is_made_again(parses, tmp_path, damage):
    wanted = kept_trees.with_kept_trees(SENTENCES)
    for path in tmp_path.rglob("*.gz"):
        path.write_bytes(damage(path.read_bytes()))
    assert kept_trees.with_kept_trees(SENTENCES) == kept_trees.with_kept_trees(SENTENCES) == wanted
    assert parses == [2, 1, 2, 1]


def test_another_parsers_trees_are_not_used(parses, monkeypatch):
    kept_trees.with_kept_trees(SENTENCES)
    monkeypatch.setattr(kept_trees, "parser_version", lambda: "another")
    kept_trees.with_kept_trees(SENTENCES)
    assert parses == [2, 1, 2, 1]


def test_a_cache_that_cannot_be_written_costs_only_time(parses, tmp_path, capsys):
    (tmp_path / "cache").write_text("a file, not a folder")
    assert kept_trees.with_kept_trees(SENTENCES) == with_trees(SENTENCES)
    assert "SYNSEM_CACHE" in capsys.readouterr().err
