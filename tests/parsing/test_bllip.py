import gzip
import sys
from types import SimpleNamespace

import pytest
from nltk import Tree

import synsem
from synsem.lab.corpora.trees import silver_trees, write_silver
from synsem.parsing.parse import bllip_parser, parse_with_bllip
from synsem.text.tokens import tokenise

TEXT = "The farmer sold a horse."
TREE = "(ROOT (S (NP (DT The) (NN farmer)) (VP (VBD sold) (NP (DT a) (NN horse))) (. .)))"


@pytest.fixture
def bllip():
    try:
        bllip_parser()
    except synsem.InputError as error:
        pytest.skip(str(error))


def test_an_easy_sentence_gets_the_right_tree(bllip):
    assert synsem.parse([TEXT], backend="bllip") == [Tree.fromstring(TREE)]


@pytest.mark.parametrize("text", ["", ".", "Zoë's 🦉 (an owl) naps.", "The <unk> sleeps.", "a [b] {c}"])
def test_what_trips_bllip_still_gets_a_tree(bllip, text):
    (tree,) = synsem.parse([text], backend="bllip")
    assert tree.label() == "ROOT"
    assert tree.leaves() == tokenise(text)


def test_input_over_bllips_length_limit_is_parsed(bllip):
    tokens = tokenise("the farmer sold a horse and") * 67
    assert synsem.parse([tokens], backend="bllip")[0].leaves() == tokens


def test_no_tokens_never_reach_bllip():
    assert parse_with_bllip([[]]) == [Tree("ROOT", [])]


@pytest.mark.parametrize(("suffix", "unpack"), [(".tsv", bytes), (".tsv.gz", gzip.decompress)])
def test_silver_files_hold_the_parses_that_worked(bllip, tmp_path, monkeypatch, suffix, unpack):
    monkeypatch.setenv("SYNSEM_DATA", str(tmp_path))
    path = tmp_path / "silver" / f"mine{suffix}"
    assert write_silver(["", "The farmer\tsold a horse.\n", "."], path) == 1
    assert unpack(path.read_bytes()).decode() == f"{TEXT}\t{TREE}\n"
    assert silver_trees("mine") == {TEXT: TREE}


def test_a_missing_package_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "bllipparser", None)
    with pytest.raises(synsem.InputError, match="pip install"):
        bllip_parser.__wrapped__()


def test_a_folder_without_a_model_is_named(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "bllipparser", SimpleNamespace(RerankingParser=None))
    monkeypatch.setenv("SYNSEM_BLLIP_MODEL", str(tmp_path))
    with pytest.raises(synsem.InputError, match=f"{tmp_path.name} is not a BLLIP model"):
        bllip_parser.__wrapped__()
