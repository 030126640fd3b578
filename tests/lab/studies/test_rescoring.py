from copy import deepcopy

import pytest

import synsem
from synsem.lab.corpora.benchmarks import Triple
from synsem.lab.evaluation import protocols
from synsem.lab.experiments.project import committed_records
from synsem.lab.experiments.settings import Settings
from synsem.lab.studies.loom import runs as rescoring
from synsem.training.records import Record

TEMPLATE = "(ROOT (S (NP) (VP) (.)))"
ROWS = [
    Triple("the dog ran .", TEMPLATE, "the dog ran ."),
    Triple("a cat sat .", TEMPLATE, "birds were flying south ."),
]


def test_only_the_named_protocol_is_renewed_and_its_clean_pairs_stay(tmp_path, monkeypatch, small_corpus):
    settings = Settings.of(profile="smoke", output_dir=str(tmp_path), keep_records=True)
    names = "loom_*_shipped.json", "loom_guest_*.json", "copy-content_loom-mix.json"
    before = {path.stem: Record.read(path) for name in names for path in committed_records().glob(name)}
    for record in before.values():
        record.items = {"paranmt/test": {"clean": [1, 0]}}
    monkeypatch.setattr(rescoring, "real_records", lambda _: deepcopy([*before.values()]))
    monkeypatch.setattr(protocols, "triples", lambda *_: ROWS)
    monkeypatch.setattr(rescoring.snli, "snli_partial", lambda: small_corpus)
    monkeypatch.setattr(rescoring, "SHIPPED", tmp_path)

    own, copying, guest = rescoring.rescore_loom(settings, ["paranmt"])
    scores = copying.scores["paranmt/test"]
    assert (scores["clean_pairs"], scores["clean_rougeL"], scores["rougeL"]) == (1, 100, 50)
    assert [key for key in own.scores if own.scores[key] != before[own.name].scores[key]] == ["paranmt/test"]
    assert guest == before[guest.name]
    assert own == Record.read(tmp_path / "records" / f"{own.name}.json")
    card = (tmp_path / "loom" / "card.md").read_text(encoding="utf-8")
    assert own.corpus_digest[:12] in card
    assert f"| paranmt/test | rougeL | {own.scores['paranmt/test']['rougeL']:.4g} |" in card
    with pytest.raises(synsem.InputError, match="unknown protocol 'qqp'"):
        rescoring.rescore_loom(settings, ["qqp"])
