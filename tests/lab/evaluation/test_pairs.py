import hashlib
import json
from dataclasses import replace

import pytest

from synsem import InputError
from synsem.data import Corpus, Sentence
from synsem.lab.evaluation.transfer import FROZEN, draw_pairs, transfer_pairs


def corpus_of(size, name="mine"):
    dev, test = (
        [Sentence(f"{animal}{i}", f"{animal} {i} waits.", "", "") for i in range(size)]
        for animal in ("Otter", "Heron")
    )
    return Corpus(name, "", [], dev, test)


@pytest.fixture
def frozen(tmp_path, monkeypatch):
    sha256 = hashlib.sha256(b"Heron 3 waits.\tHeron 0 waits.\nHeron 1 waits.\tHeron 2 waits.\n").hexdigest()
    test = {"sha256": sha256, "content": ["Heron3", "Heron1"], "syntax": ["Heron0", "Heron2"]}
    path = tmp_path / "pairs.json"
    path.write_text(json.dumps({"format": "synsem pair list", "version": 1, "test": test}))
    monkeypatch.setitem(FROZEN, "frozen", path)
    return corpus_of(6, "frozen")


@pytest.mark.parametrize(("size", "count"), [(7, 3), (2500, 1000)])
def test_a_draw_uses_no_sentence_twice_and_ignores_their_order(size, count):
    corpus = corpus_of(size)
    pairs = transfer_pairs(corpus, "test")
    assert len(pairs.content) == len(pairs.syntax) == count
    assert len({*pairs.content, *pairs.syntax} & set(corpus.test)) == 2 * count
    assert transfer_pairs(replace(corpus, test=corpus.test[::-1]), "test") == pairs


def test_dev_pairs_avoid_what_test_holds():
    corpus = corpus_of(6)
    copies = [sentence._replace(text=sentence.text.upper()) for sentence in corpus.test]
    pairs = draw_pairs(replace(corpus, dev=corpus.dev + copies), "dev")
    assert {*pairs.content, *pairs.syntax} == set(corpus.dev)


def test_frozen_pairs_follow_their_list(frozen):
    content, syntax = transfer_pairs(frozen, "test").texts()
    assert (content, syntax) == (["Heron 3 waits.", "Heron 1 waits."], ["Heron 0 waits.", "Heron 2 waits."])


@pytest.mark.parametrize(
    "change",
    [lambda test: test[1:], lambda test: test[2:], lambda test: [test[0]._replace(text="Other."), *test[1:]]],
    ids=["one missing", "one missing on each side", "reworded"],
)
def test_a_changed_corpus_is_refused(frozen, change):
    with pytest.raises(InputError, match="frozen test does not hold"):
        transfer_pairs(replace(frozen, test=change(frozen.test)), "test")


def test_both_snli_corpora_share_1000_dev_and_1000_test_pairs():
    assert FROZEN["snli"] == FROZEN["snli-partial"]
    document = json.loads(FROZEN["snli"].read_bytes())
    sides = [document[split][side] for split in ("dev", "test") for side in ("content", "syntax")]
    assert [len(side) for side in sides] == [1000] * 4
    assert len(set().union(*sides)) == 4000
