"""What the repository claims must be what its records and its shipped weights say."""

import os

import pytest

import synsem
from synsem.corpora.corpus import Corpus
from synsem.corpora.snli import evaluation_split
from synsem.evaluation.pairs import transfer_pairs
from synsem.evaluation.scored import items_from_json
from synsem.evaluation.transfer import MEASURES, model_outputs, score_transfer
from synsem.jobs.documents import stale_documents
from synsem.jobs.experiments import tuning_records
from synsem.jobs.project import committed_records
from synsem.jobs.settings import Settings
from synsem.models.registry import shipped_models
from synsem.nn.trainable import SHIPPED
from synsem.training.records import read_records

RECORDS = read_records([committed_records()])


def shipped_record(name):
    [record] = [record for record in RECORDS if (record.kind, record.model) == ("shipped", name)]
    return record


def test_the_docs_tables_are_the_records():
    assert not stale_documents(), "run `synsem docs`"


def test_scores_follow_from_their_items():
    scored = [record for record in RECORDS if "transfer/test" in record.scores]
    assert scored
    for record in scored:
        items = items_from_json(record.items["transfer/test"])
        for name, measure in MEASURES.items():
            assert measure(items) == pytest.approx(record.scores["transfer/test"][name], abs=1e-3)


def test_tuning_records_hold_dev_scores_alone():
    assert tuning_records()
    assert all(key.endswith("/dev") for record in tuning_records() for key in record.scores)


@pytest.mark.parametrize(("name", "megabytes"), [("parser", 4), ("vae", 5), ("ta-vae", 5)])
def test_shipped_weights_fit_their_budget_and_their_card_names_their_record(name, megabytes):
    assert sum(path.stat().st_size for path in (SHIPPED / name).iterdir()) <= megabytes * 1e6
    assert shipped_record(name).name in (SHIPPED / name / "card.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", shipped_models())
def test_a_shipped_model_is_the_cpu_profiles_and_has_not_collapsed(name):
    assert synsem.load(name).config == Settings.of(profile="cpu").configs(name)[0]
    assert not shipped_record(name).warnings


@pytest.mark.skipif(not os.environ.get("SYNSEM_DATA"), reason="SYNSEM_DATA is not set: no real corpora")
@pytest.mark.parametrize("name", shipped_models())
def test_a_shipped_model_scores_what_its_record_says(name):
    pairs = transfer_pairs(Corpus("snli", "", [], [], evaluation_split("test")), "test")
    scores = score_transfer(pairs, model_outputs(synsem.load(name), pairs)).scores
    recorded = shipped_record(name).scores["transfer/test"]
    assert (scores["pairs"], scores["parser"]) == (recorded["pairs"], recorded["parser"])
    for measure in ("closure", "exemplar_gain", "content_f1", "bleu_trans_content", "bleu_rec_content"):
        assert scores[measure] == pytest.approx(recorded[measure], rel=0.01, abs=0.002)
