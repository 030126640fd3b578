import pytest
from nltk import Tree

from synsem.metrics.transfer import bracket_f1, tag_accuracy

GOLD = Tree.fromstring("(ROOT (S (NP (NNS otters)) (VP (VBP eat) (NP (NNS crabs))) (. .)))")


@pytest.mark.parametrize(
    ("guess", "f1", "tags"),
    [
        ("(S (NP (NNS otters)) (VP (VBP eat) (NP (NNS crabs))) (. .))", 100, 100),
        ("(S (NP (NN otters)) (VP (VB eat) (NP (NN crabs))) (. .))", 100, 25),
        ("(S (NP (NNS otters)) (PP (VBP eat) (NP (NNS crabs))) (. .))", 75, 100),
        ("(S (NP (NNS otters)) (VP (VBP eat) (NP (NNS crabs)) (. .)))", 75, 100),
        ("(S (NP (NP (NNS otters))) (VP (VBP eat) (NP (NNS crabs))) (. .))", 800 / 9, 100),
        ("(X (X otters) (X eat) (X crabs) (X .))", 0, 0),
    ],
    ids=["same", "tags", "label", "punctuation", "repeated bracket", "flat"],
)
def test_known_cases(guess, f1, tags):
    predicted = [Tree("ROOT", [Tree.fromstring(guess)])]
    assert bracket_f1(predicted, [GOLD]) == pytest.approx(f1)
    assert tag_accuracy(predicted, [GOLD]) == pytest.approx(tags)


def test_counts_are_pooled_over_sentences():
    guess, truth = Tree.fromstring("(ROOT (NP (NN go)))"), Tree.fromstring("(ROOT (VP (VB go)))")
    assert bracket_f1([GOLD, guess], [GOLD, truth]) == pytest.approx(80)
    assert tag_accuracy([GOLD, guess], [GOLD, truth]) == pytest.approx(80)
