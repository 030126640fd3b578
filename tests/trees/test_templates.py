import pytest
from nltk import Tree

from synsem.trees.templates import linearise, outline, template

TREE = "(ROOT (S (NP (DT the) (NN heron)) (VP (VBZ waits)) (. .)))"
WHOLE = "(ROOT (S (NP (DT) (NN)) (VP (VBZ)) (.)))"


@pytest.mark.parametrize(
    ("height", "expected"),
    [
        (1, "(ROOT)"),
        (2, "(ROOT (S))"),
        (3, "(ROOT (S (NP) (VP) (.)))"),
        (4, WHOLE),
        (9, WHOLE),
        (None, WHOLE),
    ],
)
def test_keeps_the_top_levels_without_words(height, expected):
    tree = Tree.fromstring(TREE)
    assert template(tree, height=height) == Tree.fromstring(expected)
    assert tree == Tree.fromstring(TREE)


def test_a_linearised_tree_keeps_tags_and_closes_phrases_with_one_symbol():
    tree = Tree.fromstring("(ROOT (S (NP (DT A) (NN dog)) (VP (VBZ barks))))")
    assert " ".join(linearise(tree)) == "S NP DT NN / VP VBZ / /"
    assert outline(tree) == "(S (NP DT NN) (VP VBZ))"
    assert outline(tree, height=3) == "(S NP VP)"
