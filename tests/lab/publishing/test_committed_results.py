"""What the repository claims must be what its records and its shipped weights say."""

import os

import pytest

import synsem
from synsem.data import Corpus
from synsem.lab.corpora.benchmarks import benchmark
from synsem.lab.corpora.pair_corpora import REAL_BENCHMARKS
from synsem.lab.corpora.sentence_corpora import evaluation_split
from synsem.lab.evaluation.neighbours import lengths_of, score_neighbours
from synsem.lab.evaluation.scored import items_from_json
from synsem.lab.evaluation.similarity import correlations
from synsem.lab.evaluation.transfer import MEASURES, model_outputs, score_transfer, transfer_pairs
from synsem.lab.experiments.project import committed_records
from synsem.lab.experiments.runner import tuning_records
from synsem.lab.experiments.settings import Settings
from synsem.lab.publishing.documents import stale_documents
from synsem.lab.studies.decvae.rows import ABLATIONS, DECVAE_ROWS, RANDOM, VGVAE_ROWS
from synsem.lab.studies.published import published
from synsem.lab.studies.scoreboard.claims import DECVAE_PAPER, THESIS
from synsem.lab.studies.scoreboard.replication import ROWS, Planned, is_record_of
from synsem.lab.studies.ta_vae import rows as lu_rows
from synsem.lab.views.runs import named_systems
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


@pytest.mark.parametrize(
    ("name", "megabytes"), ({"parser": 4} | dict.fromkeys(shipped_models(), 5) | {"loom": 21}).items()
)
def test_shipped_weights_fit_their_budget_and_their_card_names_their_record(name, megabytes):
    assert sum(path.stat().st_size for path in (SHIPPED / name).iterdir()) <= megabytes * 1e6
    assert shipped_record(name).name in (SHIPPED / name / "card.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", shipped_models())
def test_a_shipped_model_is_the_cpu_profiles_and_has_not_collapsed(name):
    settings = Settings.of(profile="cpu")
    changes = settings.shipped.get(name, {})
    assert synsem.load(name).config == settings.configs(name, **changes)[0]
    assert not shipped_record(name).warnings


@pytest.mark.skipif(not os.environ.get("SYNSEM_DATA"), reason="SYNSEM_DATA is not set: no real corpora")
@pytest.mark.parametrize("name", ["vae", "dss-vae", "ta-vae"])
def test_a_shipped_model_scores_what_its_record_says(name):
    pairs = transfer_pairs(Corpus("snli", "", [], [], evaluation_split("test")), "test")
    scores = score_transfer(pairs, model_outputs(synsem.load(name), pairs)).scores
    recorded = shipped_record(name).scores["transfer/test"]
    assert (scores["pairs"], scores["parser"]) == (recorded["pairs"], recorded["parser"])
    for measure in ("closure", "exemplar_gain", "content_f1", "bleu_trans_content", "bleu_rec_content"):
        assert scores[measure] == pytest.approx(recorded[measure], rel=0.01, abs=0.002)


@pytest.mark.skipif(not os.environ.get("SYNSEM_DATA"), reason="SYNSEM_DATA is not set: no real corpora")
@pytest.mark.parametrize("name", ["vgvae", "decvae"])
def test_a_shipped_models_vectors_score_what_its_record_says(name):
    model, recorded = synsem.load(name), shipped_record(name).scores
    for space, r in correlations(model, benchmark("test")).items():
        assert r == pytest.approx(recorded["similarity/test"][f"{space}_benchmark"], abs=0.05)
    scores = score_neighbours(model, lengths_of(REAL_BENCHMARKS, "test")).scores
    assert scores == pytest.approx(recorded["neighbours/test"], abs=0.2)


def test_every_row_of_li_et_al_has_the_cpu_profiles_runs():
    settings, rows = Settings.of(profile="cpu"), [*VGVAE_ROWS, *DECVAE_ROWS, *ABLATIONS]
    found = named_systems(RECORDS, rows)
    assert len(found) == len(rows)
    for row, system in zip(rows, found, strict=True):
        config, training = settings.configs(row.model, **row.changes)
        assert [record.training["seed"] for record in system.records] == ([0, 1, 2] if row.headline else [0])
        assert type(config)(**system.records[0].config) == config
        assert system.records[0].training == training.model_dump(mode="json")
    for protocol in ("similarity", "neighbours"):
        assert published(protocol, "paranmt").keys() <= {row.name for row in rows}


def test_every_record_of_a_row_is_what_the_cpu_profile_would_run_and_has_its_protocols():
    settings = Settings.of(profile="cpu")
    found = [(ROWS[name], record) for record in RECORDS for name in record.rows if name in ROWS]
    assert {row.name for row, _ in found} >= {row.name for row in (*lu_rows.TRANSFER, *lu_rows.KL_SWEEP)}
    for row, record in found:
        assert is_record_of(settings, Planned(row, record.training["seed"]), record), record.name
        assert {f"{protocol}/test" for protocol in row.protocols} <= record.scores.keys()


def test_every_comparison_of_the_scoreboard_has_its_records():
    for claim in [*THESIS.claims, *DECVAE_PAPER.claims]:
        assert bool(claim.comparisons) != bool(claim.obstacle)
        for criterion, *rows in claim.comparisons:
            for row in filter(lambda row: row not in (None, RANDOM), rows):
                assert any(row.name in record.rows and criterion.fits(record) for record in RECORDS), (
                    claim.text
                )
