import pytest

from synsem import InputError, tree_distance
from synsem.lab.corpora.builtin import sentences_of_one_meaning
from synsem.trees.brackets import read_tree, write_tree
from synsem.trees.distance import nearest_trees
from synsem.trees.templates import Slot, is_partial, read_template, slots_of, template, tree_of, trimmed

TREES = [read_tree(sentence.tree) for sentence in sentences_of_one_meaning()]


@pytest.mark.parametrize("height", [2, 3, 5, 99])
def test_slots_give_back_the_template_at_any_height(height):
    for tree in TREES:
        assert tree_of(slots_of(tree, lambda level: level >= height)) == template(tree, height=height)


def test_brackets_that_do_not_match_still_give_a_tree():
    assert write_tree(tree_of([Slot("DT", (), 3), Slot("NN", ("S", "NP"), 0)])) == "(ROOT (DT) (S (NP (NN))))"


@pytest.mark.parametrize(
    "text",
    ["(S (PP) (,) (NP) (VP) (.))", "(S PP , NP VP .)", "(ROOT (S (PP-LOC ) (, )\n(NP-SBJ ) (VP ) (. .)))"],
)
def test_a_template_may_be_written_in_several_ways(text):
    assert write_tree(read_template(text)) == "(ROOT (S (PP) (,) (NP) (VP) (.)))"


def test_a_tree_with_words_is_its_own_template():
    assert [read_template(write_tree(tree)) for tree in TREES] == [*map(template, TREES)]


@pytest.mark.parametrize(
    ("text", "message"),
    [("(S (NPP) (VP))", "did you mean"), ("(S (NP)", "closing bracket"), ("A dog.", "outside")],
)
def test_a_bad_template_says_why(text, message):
    with pytest.raises(InputError, match=message):
        read_template(text)


def test_what_a_template_leaves_open_costs_nothing():
    wanted = read_template("(S (NP DT JJ NN) VP .)")
    assert is_partial(wanted)
    assert not is_partial(template(TREES[0]))
    assert tree_distance(trimmed(TREES[0], wanted), wanted) == 0
    assert tree_distance(trimmed(TREES[0], other := read_template("(S PP , NP VP .)")), other) == 2


def test_a_trees_nearest_is_its_twin_from_the_same_source():
    trees = [*map(write_tree, TREES[:6])] * 4
    near, far = nearest_trees(trees, ["a"] * 12 + ["b"] * 12)
    assert near.tolist() == [i // 12 * 12 + (i + 6) % 12 for i in range(24)]
    assert (far // 12).tolist() == [0] * 12 + [1] * 12
