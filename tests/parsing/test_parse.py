import random

import pytest
from hypothesis import given, settings, strategies as st
from nltk import Tree

import synsem
from synsem.data import Corpus, Sentence, digest
from synsem.files.treebanks import read_tree_cell
from synsem.parsing.parse import PIECE_LENGTH
from synsem.text.tokens import tokenise
from synsem.trees.brackets import read_tree, write_tree
from synsem.trees.templates import template

EASY = {
    "The farmer sold a horse.": "(S (NP (DT The) (NN farmer)) (VP (VBD sold) (NP (DT a) (NN horse))) (. .))",
    "She is painting the fence.": (
        "(S (NP (PRP She)) (VP (VBZ is) (VP (VBG painting) (NP (DT the) (NN fence)))) (. .))"
    ),
    "An old sailor sleeps under a tree.": (
        "(S (NP (DT An) (JJ old) (NN sailor)) (VP (VBZ sleeps) (PP (IN under) (NP (DT a) (NN tree)))) (. .))"
    ),
    "Two goats are hungry.": "(S (NP (CD Two) (NNS goats)) (VP (VBP are) (ADJP (JJ hungry))) (. .))",
}
TOKENS = tokenise("While the baker (my aunt) didn't look, two geese ate Tom's bread in the U.S. embassy.")


def shuffled(count):
    rng = random.Random(0)
    return [rng.sample(TOKENS, rng.choice([3, 7, len(TOKENS)])) for _ in range(count)]


def assert_well_formed(tree, tokens):
    assert tree.label() == "ROOT"
    assert len(tree) == (1 if tokens else 0)
    assert tree.leaves() == ["-BSL-" if token == "\\" else token for token in tokens]
    assert len(list(tree.subtrees(lambda node: len(node) == 1 and node.height() == 2))) == len(tokens)
    for printed in (write_tree(tree), str(tree)):
        assert read_tree(printed) == Tree.fromstring(printed) == tree


@pytest.mark.parametrize(("text", "expected"), EASY.items())
def test_easy_sentences_get_the_right_tree(text, expected):
    assert synsem.parse([text]) == [Tree("ROOT", [Tree.fromstring(expected)])]


@pytest.mark.parametrize(
    "text",
    ["", " \n", ".", "Flurbs zonkled the wug.", "🦉 🌙🌙", "<unk> <s> </s>", ")) :-( [", "你好", "a" * 5000],
    ids=lambda text: ascii(text[:20]),
)
def test_odd_sentences_get_a_tree(text):
    assert_well_formed(synsem.parse([text])[0], tokenise(text))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.text(max_size=30))
def test_any_text_gets_a_tree(text):
    assert_well_formed(synsem.parse([text])[0], tokenise(text))


def test_shuffled_words_get_a_tree():
    sentences = shuffled(30)
    for tree, tokens in zip(synsem.parse(sentences), sentences, strict=True):
        assert_well_formed(tree, tokens)


@pytest.mark.parametrize("length", [PIECE_LENGTH, PIECE_LENGTH + 1, 1000])
def test_very_long_sentences_keep_every_word(length):
    tokens = (TOKENS * length)[:length]
    before, tree, after = synsem.parse(["Rain falls.", tokens, "Snow melts."])
    assert_well_formed(tree, tokens)
    assert (before.leaves()[0], after.leaves()[0]) == ("Rain", "Snow")


def test_given_tokens_are_kept_but_brackets_are_named():
    assert_well_formed(synsem.parse([("don't", "(", "go", ")")])[0], ["don't", "-LRB-", "go", "-RRB-"])


def test_any_given_token_is_one_leaf_that_reads_back():
    leaves = {":)": ":-RRB-", "ticket(s)": "ticket-LRB-s-RRB-", "\\": "-BSL-", "C:\\a\\": "C:\\a-BSL-"}
    leaves |= {"New York": "New_York", "2\xa01/2": "2_1/2", "": "_", " ": "_", "\n": "_"}
    assert_well_formed(synsem.parse([[*leaves]])[0], [*leaves.values()])


def test_a_backslash_in_a_sentence_reads_back_and_leaves_a_corpus_hash_as_it_was():
    (tree,) = synsem.parse(["Type \\ twice."])
    assert_well_formed(tree, ["Type", "\\", "twice", "."])
    assert read_tree_cell("", write_tree(tree)) == "Type \\ twice."
    corpus = Corpus("c", "", [Sentence("0", "", write_tree(Tree("SYM", ["\\"])), "s")], [], [])
    assert corpus.digest == digest(["train s (SYM \\)"])


@pytest.mark.parametrize("recase", [str.lower, str.upper])
def test_letter_case_changes_nothing(recase):
    sentences = [*map(tokenise, EASY), TOKENS, *shuffled(10)]
    recased = [[*map(recase, tokens)] for tokens in sentences]
    assert [*map(template, synsem.parse(recased))] == [*map(template, synsem.parse(sentences))]


def test_a_tree_does_not_depend_on_its_batch():
    sentences = [*shuffled(20), "", *EASY, []]
    assert synsem.parse(iter(sentences)) == [synsem.parse([sentence])[0] for sentence in sentences]


def test_no_sentences_give_no_trees():
    assert synsem.parse([]) == []


@pytest.mark.parametrize("bad", ["One bare string.", None, [None], [["a", 1]], [b"bytes"]])
def test_bad_input_is_refused(bad):
    with pytest.raises(synsem.InputError):
        synsem.parse(bad)


def test_a_misspelt_back_end_suggests_the_right_one():
    with pytest.raises(synsem.InputError, match="bllip"):
        synsem.parse(["Rain falls."], backend="blip")
