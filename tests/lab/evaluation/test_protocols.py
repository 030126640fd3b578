from synsem.lab.evaluation.protocols import PROTOCOLS, score_missing
from synsem.lab.evaluation.scored import Scored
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
