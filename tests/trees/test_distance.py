import numpy as np
import pytest
import zss
from hypothesis import given, settings, strategies as st
from nltk import Tree

import synsem
from synsem.trees.brackets import write_tree
from synsem.trees.distance import distances_among, reference_distance
from synsem.trees.templates import outline, template

quick = settings(max_examples=60, deadline=None, derandomize=True)
labels = st.sampled_from(["S", "NP", "NNP", "VP"])
trees = st.recursive(
    st.builds(Tree, labels, st.lists(st.sampled_from(["cat", "np", "runs"]), max_size=2)),
    lambda below: st.builds(Tree, labels, st.lists(below, min_size=1, max_size=4)),
    max_leaves=10,
)


def as_node(tree):
    return zss.Node(tree.label(), [as_node(child) for child in tree if isinstance(child, Tree)])


def by_zss(a, b):
    return zss.simple_distance(as_node(a), as_node(b), label_dist=lambda x, y: int(x != y))


def chain(depth):
    tree = Tree("NN", ["word"])
    for _ in range(depth - 1):
        tree = Tree("NP", [tree])
    return tree


@quick
@given(trees, trees)
def test_equals_zss_on_trees_strings_and_templates(a, b):
    expected = by_zss(a, b)
    assert synsem.tree_distance(a, b) == expected
    assert synsem.tree_distance(str(a), write_tree(b)) == expected
    assert synsem.tree_distance(template(a), write_tree(template(b))) == expected
    assert reference_distance(a, b) == expected


@settings(quick, max_examples=20)
@given(st.lists(st.tuples(trees, trees), max_size=5))
def test_a_batch_equals_zss_pair_by_pair(pairs):
    distances = synsem.tree_distances([a for a, _ in pairs], [b for _, b in pairs])
    assert distances.tolist() == [by_zss(a, b) for a, b in pairs]


@quick
@given(trees, trees, trees)
def test_is_a_metric_on_templates(a, b, c):
    distance = synsem.tree_distance
    assert distance(a, a) == 0
    assert (distance(a, b) == 0) == (template(a) == template(b))
    assert distance(a, b) == distance(b, a)
    assert distance(a, c) <= distance(a, b) + distance(b, c)


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("(NP (DT the) (NN cat))", "(NP (DT a) (NN heron))", 0),
        ("(NP (DT the) (NN cat))", "(NP (DT the) (NNS cat))", 1),
        ("(NP (DT the) (NN cat))", "(NP (DT the) (JJ old) (NN cat))", 1),
        ("(S (NP))", "(S (VBZ))", 1),
        ("(S NP VP .)", "(S PP , NP VP .)", 2),
        ("(S (NP DT NN) VP .)", "(S (NP (DT the) (NN cat)) (VP) (. .))", 0),
        ("(NP (NN NP) (. .))", "(NP NN .)", 0),  # under a tag, a label is a word
        ("(X (X .))", "(X (X a))", 0),
        ("(NP the cat)", "(NP)", 0),
        ("(ROOT)", "(ROOT (NP (NN cat)))", 2),
        ("(f (d (a) (c (b))) (e))", "(f (c (d (a) (b))) (e))", 2),  # Zhang and Shasha's own example
    ],
)
def test_known_distances(a, b, expected):
    distance = synsem.tree_distance(a, b)
    assert type(distance) is int
    assert distance == expected == reference_distance(Tree.fromstring(a), Tree.fromstring(b))


def test_a_printed_outline_is_the_template_that_it_stands_for():
    for tree in synsem.parse(["The baker (my aunt) didn't look.", "Is it $5?", "Rain"]):
        assert synsem.tree_distance(f"(ROOT {outline(tree)})", template(tree, height=4)) == 0


def test_a_deep_tree_is_compared():
    assert synsem.tree_distance(chain(200), chain(3)) == 197


@pytest.mark.parametrize("deep", [lambda: chain(5000), lambda: "(NP " * 5000 + "word" + ")" * 5000])
def test_a_tree_too_deep_is_refused(deep):
    with pytest.raises(synsem.InputError, match="deep"):
        synsem.tree_distance(deep(), "(NP)")


@pytest.mark.parametrize("bad", ["a plain sentence", "", "(NP", "(NP) (VP)", None, 3])
def test_what_is_not_one_tree_is_refused(bad):
    with pytest.raises(synsem.InputError):
        synsem.tree_distance("(NP)", bad)


def test_lists_of_different_lengths_are_refused():
    with pytest.raises(synsem.InputError, match="2 and 1"):
        synsem.tree_distances(["(A)", "(B)"], ["(A)"])


@quick
@given(st.lists(trees, min_size=1, max_size=4), st.data())
def test_distances_by_index_are_those_of_zss(some, data):
    index = st.integers(0, len(some) - 1)
    pairs = data.draw(st.lists(st.tuples(index, index), min_size=1, max_size=6))
    found = distances_among(some)(*np.transpose(pairs))
    assert found.tolist() == [by_zss(some[i], some[j]) for i, j in pairs]
