import random
from collections import Counter

import pytest

from synsem.lab.corpora.benchmarks import challenge, challenge_sentences
from synsem.lab.corpora.builtin import sentences_of_one_meaning
from synsem.lab.corpora.restating import read_clause, restate, restatements
from synsem.lab.corpora.trees import parsed
from synsem.trees.brackets import read_tree

COUNT = Counter(chase=1, see=1).__getitem__
BY_NAME = {sentence.source: sentence for sentence in sentences_of_one_meaning()}


def restated(tree):
    clause, rng = read_clause(read_tree(tree), COUNT), random.Random(0)
    return {" ".join(restate(clause, rng)) for _ in range(3000)}


@pytest.mark.parametrize("start", ["active", "passive"])
def test_the_rules_reach_what_the_built_in_grammar_writes(start):
    names = ["active", "passive", "yes/no question", "passive question", "fronted passive"]
    names += ["subject cleft", "object cleft", "place cleft"]
    assert {" ".join(BY_NAME[name].tokens).lower() for name in names} <= restated(BY_NAME[start].tree)


def test_pronouns_change_case_and_negation_stays():
    found = restated("(ROOT (S (NP (PRP She)) (VP (VBD did) (RB n't) (VP (VB see) (NP (PRP us)))) (. .)))")
    assert {"we were not seen by her .", "did n't she see us ?"} <= found
    assert all({"not", "n't"} & {*text.split()} for text in found)


def test_other_sentences_are_left_alone():
    assert not [*restatements([BY_NAME[name].tree for name in ("existential", "tag question")])]


def test_a_restatement_has_a_backslash_as_its_sentence_does():
    tree = "(ROOT (S (NP (DT The) (NN cook)) (VP (VBD typed) (NP (DT a) (NN -BSL-))) (. .)))"
    (pair,) = restatements([tree], {"type": 5})
    assert all("a \\ " in text for text in pair)


def test_trees_come_from_the_cache_the_second_time(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNSEM_CACHE", str(tmp_path))
    first = parsed(["A dog barks.", "Stop!"])
    monkeypatch.setattr("synsem.lab.corpora.trees.with_trees", None)
    assert parsed(["A dog barks.", "Stop!"]) == first
    assert [read_tree(tree).leaves() for tree in first] == [["A", "dog", "barks", "."], ["Stop", "!"]]


def test_the_challenge_sets_are_whole_and_all_held_out():
    assert [len(challenge(name, "test")) for name in ("details", "roles")] == [200, 100]
    assert {row["passive"] for row in challenge("roles")} <= {*challenge_sentences()}
