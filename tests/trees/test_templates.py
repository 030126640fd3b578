import pytest
from nltk import Tree

from synsem.trees.templates import template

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
