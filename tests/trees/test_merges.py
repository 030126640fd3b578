from itertools import count, pairwise

from hypothesis import given, settings, strategies as st
from nltk import Tree

from synsem.trees.merges import binarise, merge_layers, merge_order, write_binary

quick = settings(max_examples=80, deadline=None, derandomize=True)


def numbered(shape):
    """A tree of this shape whose words all differ."""
    numbers = count()

    def build(node):
        return Tree("X", [*map(build, node)] if node else [f"w{next(numbers)}"])

    return build(shape)


shapes = st.recursive(st.just([]), lambda below: st.lists(below, min_size=1, max_size=5), max_leaves=14)
trees = shapes.map(numbered)


def binarised_by_nltk(tree):
    def bare(node):
        if isinstance(node, str):
            return node
        return bare(node[0]) if len(node) == 1 else tuple(map(bare, node))

    copy = tree.copy(deep=True)
    copy.chomsky_normal_form(factor="right")
    return bare(copy)


def parents(node):
    return set() if isinstance(node, str) else {node} | parents(node[0]) | parents(node[1])


@quick
@given(trees)
def test_binarising_equals_nltks_right_factoring(tree):
    assert binarise(tree) == binarised_by_nltk(tree)


@quick
@given(trees)
def test_each_merge_takes_the_leftmost_siblings(tree):
    siblings = parents(binarised_by_nltk(tree))
    row, expected = tree.leaves(), []
    while len(row) > 1:
        position = next(i for i, pair in enumerate(pairwise(row)) if pair in siblings)
        row[position : position + 2] = [(row[position], row[position + 1])]
        expected.append(position)
    assert merge_order(tree) == expected


@quick
@given(trees)
def test_the_merges_rebuild_the_binarised_tree(tree):
    layers = merge_layers(tree.leaves(), merge_order(tree))
    assert [len(row) for row in layers] == list(range(len(tree.leaves()), 0, -1))
    assert layers[0] == tree.leaves()
    assert layers[-1] == [binarised_by_nltk(tree)]


def test_a_worked_example():
    tree = Tree.fromstring("(ROOT (S (NP (DT the) (JJ grey) (NN heron)) (VP (VBZ waits)) (. .)))")
    assert merge_order(tree) == [1, 0, 1, 0]
    assert write_binary(binarise(tree)) == "((the (grey heron)) (waits .))"
