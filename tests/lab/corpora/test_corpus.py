import hashlib

import pytest

import synsem
from synsem.data import Corpus, Sentence, digest, distinct, sift, stable_shuffle, with_trees
from synsem.lab.corpora.registry import load_corpus
from synsem.lab.corpora.trees import silver_trees
from synsem.trees.brackets import read_tree


def sentences(*texts):
    return [Sentence(str(i), text, "", "mine") for i, text in enumerate(texts)]


def test_a_trees_leaves_overrule_the_tokeniser():
    assert Sentence("", "ice-cold", "", "").tokens == ["ice-cold"]
    assert Sentence("", "ice-cold", "(ADJP (NN ice) (HYPH -) (JJ cold))", "").tokens == ["ice", "-", "cold"]


def test_digest_is_the_sha256_of_the_lines():
    assert digest(["ab", "é"]) == hashlib.sha256("ab\né\n".encode()).hexdigest()


def test_a_corpus_digest_sees_words_labels_order_and_splits():
    a, b, c = (Sentence("", "", tree, "mine") for tree in ("(NN rain)", "(NN snow)", "(VB rain)"))
    layouts = [([a, b], [], []), ([b, a], [], []), ([a], [b], []), ([a], [], [b]), ([c, b], [], [])]
    assert len({Corpus("mine", "", *layout).digest for layout in layouts * 2}) == len(layouts)


def test_a_stable_shuffle_depends_on_ids_and_salt_alone():
    items = sentences(*"abcdefghijkl")
    shuffled = stable_shuffle(items, "salt")
    assert sorted(shuffled) == sorted(items)
    assert items != shuffled == stable_shuffle(items[::-1], "salt") != stable_shuffle(items, "pepper")


def test_distinct_keeps_the_first_of_each_text():
    assert [sentence.id for sentence in distinct(sentences("a", "b", "a", "A"))] == ["0", "1", "3"]


def test_sifting_accounts_for_every_sentence():
    candidates = sentences("Rain falls.", "rain falls .", " ", "Secret.", "Snow melts.")
    kept, dropped = sift(candidates, {"Secret.": "leak"}.get)
    assert kept == [candidates[0], candidates[4]]
    assert dropped == {"repeat": 1, "empty": 1, "leak": 1}


def test_only_sentences_without_trees_are_parsed():
    bare = sentences("Rain falls.", "Snow melts fast.", "Go.")
    brought = Sentence("own", "Hail", "(ROOT (ODD (NN Hail)))", "mine")
    first, kept, *rest = with_trees([bare[0], brought, *bare[1:]], chunk=2)
    assert kept == brought
    assert [read_tree(s.tree) for s in (first, *rest)] == synsem.parse([s.text for s in bare])


def test_a_misspelt_corpus_suggests_the_right_name():
    with pytest.raises(synsem.InputError, match="snli-partial"):
        load_corpus("snli_partial")


@pytest.mark.parametrize("line", ["no tab", "\t(NN rain)", "rain\t(NP (NN rain)", "rain\train"])
def test_a_bad_silver_line_is_named(tmp_path, monkeypatch, line):
    monkeypatch.setenv("SYNSEM_DATA", str(tmp_path))
    (tmp_path / "silver").mkdir()
    (tmp_path / "silver" / "mine.tsv").write_text(f"snow\t(NN snow)\n{line}\n")
    with pytest.raises(synsem.InputError, match=r"mine\.tsv, line 2"):
        silver_trees("mine")
