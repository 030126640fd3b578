import pytest
from hypothesis import given, settings, strategies as st
from nltk import Tree

from synsem import InputError
from synsem.limits import MAX_DEPTH
from synsem.trees.brackets import clean, phrases, read_tree, read_trees, words_of, write_tree

quick = settings(max_examples=50, deadline=None, derandomize=True)
words = st.sampled_from(["heron", "-LRB-", "n't", "``", "café", "3/4", "."])
trees = st.recursive(
    st.builds(Tree, st.sampled_from(["NN", "PRP$", ",", "-LRB-"]), st.tuples(words)),
    lambda below: st.builds(Tree, st.sampled_from(["S", "NP"]), st.lists(below, min_size=1, max_size=3)),
    max_leaves=10,
)


@quick
@given(st.lists(trees, max_size=3), st.sampled_from([10, 1000]), st.sampled_from(["", " ", "\r\n\n"]))
def test_reads_what_nltk_prints(forest, margin, gap):
    assert list(read_trees(gap.join(tree.pformat(margin=margin) for tree in forest))) == forest


@quick
@given(trees)
def test_nltk_reads_what_we_write(tree):
    written = write_tree(tree)
    assert Tree.fromstring(written) == tree
    assert written == " ".join(written.split())
    assert words_of(written) == tree.leaves()


@quick
@given(st.lists(st.text("a()\\ \n\xa0\x1c", max_size=4), min_size=1, max_size=4))
def test_a_tree_that_was_built_by_hand_reads_back_with_a_leaf_for_each_token(tokens):
    written = write_tree(Tree("S", [Tree("X", [token]) for token in tokens]))
    assert read_tree(written) == Tree.fromstring(written)
    assert [leaf.count("a") for leaf in read_tree(written).leaves()] == [token.count("a") for token in tokens]


@pytest.mark.parametrize("text", ["( (S (NN rain)) )", "((S(NN rain)(VBZ falls)))", "(NP)", "( NP\ta b )"])
def test_loose_layouts_are_read_as_nltk_reads_them(text):
    assert read_tree(text) == Tree.fromstring(text)


def test_a_no_break_space_stays_inside_its_word():
    written = "(NP (CD 2\xa01/2) (NNS cups))"
    assert read_tree(written).leaves() == words_of(written) == ["2\xa01/2", "cups"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(A a)\n(B b))\n", r"line 2: '\)' stands outside"),
        ("(A a)\n\nstray (B b)", "line 3: 'stray' stands outside"),
        ("(A a)\n(B\n (C\n (D d)\n", "line 2: the tree lacks 2 closing"),
        ("\n" + "(A " * (MAX_DEPTH + 1), "line 2: .* levels deep"),
    ],
    ids=["extra bracket", "stray word", "unclosed", "deep"],
)
def test_errors_name_the_file_and_the_line(text, message):
    with pytest.raises(InputError, match=f"bank.mrg, {message}"):
        list(read_trees(text, origin="bank.mrg"))


def test_the_deepest_tree_allowed_can_be_walked():
    text = "(A " * MAX_DEPTH + "word" + ")" * MAX_DEPTH
    tree = read_tree(text)
    assert write_tree(tree) == text
    assert len(phrases(clean(tree))) == MAX_DEPTH - 1


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        ("( (S (NP-SBJ-1 (NN rain)) (VP=2 (VBZ falls))) )", "(ROOT (S (NP (NN rain)) (VP (VBZ falls))))"),
        ("(S (NP-SBJ (NP (-NONE- *))) (VP (VB go)))", "(ROOT (S (VP (VB go))))"),
        ("(TOP (ADVP|PRT (RB up)))", "(ROOT (ADVP (RB up)))"),
        ("(S1 (NP (PRP$ my) (-LRB- -LRB-) (JJ X-ray)))", "(ROOT (NP (PRP$ my) (-LRB- -LRB-) (JJ X-ray)))"),
        ("(ROOT (S (-NONE- *T*-1)))", "(ROOT)"),
    ],
)
def test_clean(raw, cleaned):
    tree = Tree.fromstring(raw)
    assert clean(tree) == Tree.fromstring(cleaned)
    assert clean(clean(tree)) == clean(tree)
    assert tree == Tree.fromstring(raw)


@quick
@given(trees)
def test_phrases_are_the_nodes_above_the_tags(tree):
    rooted = Tree("ROOT", [tree])
    leaves = rooted.treepositions("leaves")
    expected = []
    for position in rooted.treepositions("postorder"):
        if position and isinstance(node := rooted[position], Tree) and node.height() > 2:
            under = [i for i, leaf in enumerate(leaves) if leaf[: len(position)] == position]
            expected.append((node.label(), under[0], under[-1] + 1))
    assert phrases(rooted) == expected
