import torch

from synsem.lab.corpora.builtin import sentences_of_one_meaning
from synsem.models.loom.lessons import padded
from synsem.models.loom.spaces import SlotCode, slot_ids
from synsem.trees.brackets import read_tree, write_tree
from synsem.trees.templates import slots_of, tree_of


def through_the_code(trees, noise=0.0):
    code = SlotCode()
    codes = code(padded((slot_ids(slots_of(read_tree(tree))) for tree in trees), 5, "cpu"))
    return code.read(codes + noise * torch.randn_like(codes))


def test_a_vector_reads_back_as_its_slots_even_with_some_noise():
    trees = [sentence.tree for sentence in sentences_of_one_meaning()]
    assert through_the_code(trees, 0.01) == [slots_of(read_tree(tree)) for tree in trees]


def test_a_long_chain_loses_a_middle_phrase_and_its_closing_bracket():
    [slots] = through_the_code(["(ROOT (S (SBAR (S (NP (NN a)) (VP (VB b)))) (. c)))"])
    assert write_tree(tree_of(slots)) == "(ROOT (S (SBAR (NP (NN)) (VP (VB))) (.)))"
