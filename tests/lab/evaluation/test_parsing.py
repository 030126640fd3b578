import pytest
from nltk import Tree

from synsem.data import Sentence
from synsem.lab.experiments.shipping import score_parser

GOLD = Sentence("", "Ana's ice-skating", "(ROOT (S (NP (NNP Ana's)) (VP (NN ice) (VBG skating))))", "")


@pytest.mark.parametrize(("lower", "first"), [(False, "Ana's"), (True, "ana's")])
def test_a_parser_is_scored_on_the_corpuss_own_tokens(lower, first):
    def flat_parser(sentences):
        assert sentences == [[first, "ice", "skating"]]
        return [Tree("ROOT", [Tree("S", [Tree("NN", [word]) for word in words])]) for words in sentences]

    assert score_parser(flat_parser, [GOLD], lower=lower) == pytest.approx({"f1": 50, "tags": 100 / 3})
