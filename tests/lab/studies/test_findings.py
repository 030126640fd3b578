"""The computed findings that close the notebooks on paraphrases and on Loom."""

import re
from dataclasses import replace

import numpy as np
import pytest

from synsem._released.views import at_equal_closure, loom_verdict
from synsem.lab.evaluation.similarity import DRAWS
from synsem.lab.studies.decvae import findings as li_verdicts, rows as li_rows, tables as li_tables
from synsem.lab.studies.ta_vae import rows as lu_rows
from synsem.training.records import Record

WOBBLE = np.random.default_rng(0).normal(size=DRAWS)


def seeds(row, *arguments, **options):
    return [replace(record(row, *arguments, **options), training={"seed": seed}) for seed in range(3)]


def record(row, content=70.0, syntax=10.0, brackets=(4, 1), corpus="paraphrase-mix"):
    """`brackets` are those of a query's five that its syntax and its content neighbour get right."""
    made = Record(row.name, "run", row.model, corpus, "0" * 8, dict(row.changes), {"seed": 0})
    made.rows = [row.name]
    values = {"content_benchmark": content, "syntax_benchmark": syntax}
    counts = {space: [[n, 10, 0]] * 2 for space, n in zip(("syntax", "content"), brackets, strict=True)}
    made.scores = {"similarity/test": values, "neighbours/test": {}}
    made.items = {
        "similarity/test": {name: (value + WOBBLE).tolist() for name, value in values.items()},
        "neighbours/test": {"tokens": [5, 5], **counts},
    }
    return made


@pytest.mark.parametrize(
    ("options", "expected"),
    [({}, "VGVAE parts"), ({"syntax": 80.0}, "does not clearly"), ({"brackets": (1, 1)}, "does not clearly")],
)
def test_the_spaces_are_parted_only_if_each_vector_wins_at_its_own_job(options, expected):
    assert expected in li_verdicts.vgvae_verdict(seeds(li_rows.VGVAE, **options))


def test_a_lead_is_that_of_the_vector_whose_job_it_is():
    records = seeds(li_rows.VGVAE, 70.0, 25.0, brackets=(1, 2))
    assert re.search(r"\+45\.0.*, ahead", li_verdicts.meaning_verdict(records))
    assert "-20.0 ± 0.0, behind" in li_verdicts.parsing_verdict(records)


def test_a_loss_earns_what_the_row_with_the_other_two_lacks():
    scores = {"DecVAE+PRL+WPL": 40.0, "DecVAE+PRL": 30.0, "DecVAE+PRL+DPL": 75.0}
    records = [each for row in li_rows.LOSS_ROWS for each in seeds(row, scores.get(row.name, 70.0))]
    verdict = li_verdicts.loss_verdict(records)
    assert verdict.splitlines()[2:] == [
        "- PRL: nothing beyond noise.",
        "- DPL: helps meaning in the content vector (+30.0).",
        "- WPL: harms meaning in the content vector (-5.0).",
    ]


def test_the_built_in_ratings_are_not_passed_off_as_the_benchmark():
    for corpus in ("synthetic", "paraphrase-mix"):
        note = li_tables.similarity_table([record(li_rows.VGVAE, corpus=corpus)]).note
        assert ("place of STS-B" in note) == (corpus == "synthetic")


def test_loom_is_read_at_its_rivals_closure_and_never_beyond_its_own():
    loom = Record("loom", "shipped", "loom", "loom-mix", "0" * 8)
    curve = {"1": {"closure": 0.8, "content_f1": 0.6}, "0": {"closure": 0.0, "content_f1": 1.0}}
    loom.scores = {"strength/test": curve}
    rivals = [record(lu_rows.TA_VAE), record(lu_rows.DSS_VAE)]
    for rival, closure in zip(rivals, (0.2, 0.9), strict=True):
        rival.scores = {"transfer/test": {"closure": closure, "content_f1": 0.5}}
    assert at_equal_closure([loom, *rivals]).splitlines()[2:] == [
        "- At 20%, TA-VAE, tuned keeps 0.50 and Loom 0.90."
    ]


@pytest.mark.parametrize(
    "verdict",
    [li_verdicts.vgvae_verdict, li_verdicts.meaning_verdict, li_verdicts.loss_verdict, loom_verdict],
)
def test_no_records_give_no_finding(verdict):
    assert " no record" in verdict([])
