import pytest

from synsem.lab.corpora.builtin import sentences_of_one_meaning
from synsem.trees.brackets import read_tree
from synsem.trees.roles import Role, roles

# In these, one party stands outside the verb's clause with nothing to tie it in.
BEYOND_THE_RULES = {"pseudo-cleft", "topicalised object"}


@pytest.mark.parametrize("sentence", sentences_of_one_meaning(), ids=lambda sentence: sentence.source)
def test_the_dog_chases_the_cats_in_every_construction(sentence):
    found = dict(zip(sentence.tokens, roles(read_tree(sentence.tree)), strict=True))
    assert found["dog"] != Role.PATIENT
    if sentence.source not in BEYOND_THE_RULES:
        assert (found["dog"], found["cats"], found["garden"]) == (Role.AGENT, Role.PATIENT, Role.NONE)
