import numpy as np
import pytest

import synsem
from synsem import InputError
from synsem.lab.corpora.registry import load_rewrite_corpus
from synsem.lab.evaluation import generation, protocols, transfer
from synsem.lab.evaluation.protocols import PROTOCOLS, score_missing
from synsem.lab.evaluation.scored import Scored
from synsem.lab.evaluation.transfer import Outputs, Pairs
from synsem.parsing.parse import BACKENDS
from synsem.training.records import Record


def test_a_registered_protocol_is_scored_once_for_each_split(monkeypatch):
    asked = []

    def size(model, corpus, split="test"):
        asked.append(split)
        return Scored({"size": len(corpus[split])}, {})

    monkeypatch.setitem(PROTOCOLS, "size", size)
    record, corpus = Record("", "run", "", "", "", commit=None), {"dev": "ab", "test": "abc"}
    score_missing(record, None, corpus, ["size"])
    score_missing(record, None, corpus, ["size"], ["dev", "test"])
    assert asked == ["test", "dev"]
    assert record.scores == {"size/test": {"size": 3}, "size/dev": {"size": 2}}


def test_transfer_is_written_once_and_again_only_for_a_new_parser(monkeypatch, small_corpus):
    asked, record = [], Record("", "baseline", "", "", "", commit=None)

    def copy(pairs):
        asked.append(pairs)
        return Outputs(pairs.texts()[0], pairs.texts()[0])

    def score():
        score_missing(record, None, small_corpus, ["transfer", "fluency"], fluency=True, write=copy)

    monkeypatch.setattr(
        generation, "score_fluency", lambda ours, theirs: Scored({"same": ours == theirs}, {})
    )
    score(), score()
    assert (len(asked), record.scores["transfer/test"]["closure"]) == (1, 0)
    assert record.scores["fluency/test"] == {"same": True}
    record.scores["transfer/test"] |= {"parser": "older", "closure": 1}
    score()
    assert (len(asked), record.scores["transfer/test"]["closure"]) == (2, 0)


def test_samples_are_scored_without_their_judge_and_again_once_it_is_there(monkeypatch, small_corpus, capsys):
    def absent(_):
        raise generation.NoJudgeError("it is not here")

    record = Record("", "baseline", "", "", "", commit=None)
    for judge, expected in (absent, None), (lambda texts: np.array([[np.log(7), 1]] * len(texts)), 7):
        monkeypatch.setattr(generation, "surprise", judge)
        score_missing(record, None, small_corpus, ["generation"], fluency=True)
        assert record.scores["generation/test"].get("forward_perplexity") == expected
    assert capsys.readouterr().err == "Forward perplexity is not computed: it is not here.\n"


def test_an_unknown_protocol_gets_the_nearest_name():
    with pytest.raises(InputError, match="did you mean 'transfer'"):
        score_missing(Record("", "run", "", "", "", commit=None), None, None, ["transfre"])


def test_the_second_parser_judges_what_loom_writes_and_only_where_it_is_installed(monkeypatch):
    model, corpus = synsem.load("loom"), load_rewrite_corpus("synthetic@50")
    pairs = Pairs(corpus.sentences().test[:2], corpus.sentences().test[2:4])
    monkeypatch.setattr(transfer, "transfer_pairs", lambda *_: pairs)
    monkeypatch.setitem(BACKENDS, "bllip", BACKENDS["synsem"])
    expected = transfer.score_transfer(pairs, transfer.model_outputs(model, pairs), backend="bllip").scores
    record = Record("", "shipped", "loom", "", "", commit=None)
    for is_installed, scores in (False, None), (True, pytest.approx(expected, abs=1e-4)):
        monkeypatch.setattr(protocols, "bllip_available", lambda answer=is_installed: answer)
        score_missing(record, model, corpus, ["transfer-bllip"])
        assert record.scores.get("transfer-bllip/test") == scores
