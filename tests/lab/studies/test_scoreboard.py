import numpy as np
import pytest
from scipy import stats

from synsem.lab.evaluation.differences import difference, from_items, seed_margin
from synsem.lab.studies.published import published, published_by_lu
from synsem.lab.studies.scoreboard.claims import (
    DECVAE_PAPER,
    THESIS,
    Claim,
    Comparison,
    claims_table,
    judge,
    rerun_table,
    verdict_in_brief,
)
from synsem.lab.studies.ta_vae import rows as lu_rows
from synsem.training.records import Record

SCORE = from_items("score", "toy/test", ["x"], lambda items: items["x"].mean())
HARDNESS = 30 * np.random.default_rng(0).normal(size=400)  # of each item, for every system
OURS, THEIRS, TYPICAL = lu_rows.DSS_VAE, lu_rows.VAE, lu_rows.TA_VAE
CLAIM = Claim("Ours is ahead", [Comparison(SCORE, OURS, THEIRS)])


def runs(row, *means, wobble=0.0, corpus="snli-partial"):
    noise = wobble * np.random.default_rng(1).normal(size=len(HARDNESS))
    return [
        Record(
            f"{row.name}{seed}", "run", row.model, corpus, "digest", dict(row.changes), {"seed": seed},
            rows=[row.name], commit=None, scores={"toy/test": {}},
            items={"toy/test": {"x": HARDNESS + mean + noise - noise.mean()}},
        )
        for seed, mean in enumerate(means)
    ]  # fmt: skip


def test_the_interval_is_paired_and_both_kinds_of_noise_follow_their_formulas():
    gap = difference(SCORE, runs(OURS, 4, 5, 6, wobble=10), runs(THEIRS, 0, 1, 2))
    assert gap.value == pytest.approx(4)
    assert gap.high - gap.low == pytest.approx(2 * 1.96 * 10 / 400**0.5, rel=0.15)
    assert gap.noise == pytest.approx((2 / 3) ** 0.5)


@pytest.mark.parametrize(
    ("ours", "theirs", "wobble", "verdict"),
    [
        ((5, 5.1, 4.9), (0, 0.1, -0.1), 0, "holds"),
        ((-5, -5.1, -4.9), (0, 0.1, -0.1), 0, "does not hold"),
        ((-5,), (0, 0.1, -0.1), 0, "too few seeds"),
        ((5,), (0, 0.1, -0.1), 0, "too few seeds"),
        ((-5, -5.1), (0, 0.1, -0.1), 0, "too few seeds"),
        ((1, 2, 3), (0, 0.1, -0.1), 0, "within noise"),  # over two standard errors, but under t
        ((-3, 1, 5), (0, 0.1, -0.1), 0, "within noise"),
        ((1, 1.1, 0.9), (0, 0.1, -0.1), 40, "within noise"),
        ((), (0,), 0, "not testable"),
    ],
)
def test_the_verdict_follows_the_records(ours, theirs, wobble, verdict):
    assert judge(CLAIM, runs(OURS, *ours, wobble=wobble) + runs(THEIRS, *theirs), TYPICAL)[0] == verdict


def test_the_seeds_margin_is_scipys():
    ours, theirs = (1, 2.5, 3), (0, 0.4, -0.1, 0.2)
    low, high = stats.ttest_ind(ours, theirs, equal_var=False).confidence_interval()
    assert seed_margin(SCORE, runs(OURS, *ours), runs(THEIRS, *theirs)) == pytest.approx((high - low) / 2)
    low, high = stats.ttest_1samp(ours, 0).confidence_interval()
    assert seed_margin(SCORE, runs(OURS, *ours)) == pytest.approx((high - low) / 2)


def test_a_claim_needs_every_comparison():
    both = Claim("Ahead of both", [*CLAIM.comparisons, Comparison(SCORE, OURS, TYPICAL)])
    records = runs(OURS, 5, 5.1, 4.9) + runs(THEIRS, 0, 0.1, -0.1)
    assert judge(both, records + runs(TYPICAL, 4, 5, 6), TYPICAL)[0] == "within noise"
    assert judge(both, records + runs(TYPICAL, 9, 9.1, 8.9), TYPICAL)[0] == "does not hold"


def test_the_comparison_that_is_least_in_a_claims_favour_is_the_one_that_is_told():
    both = Claim("Ahead of both", [*CLAIM.comparisons, Comparison(SCORE, OURS, TYPICAL)])
    records = runs(OURS, 5, 5.1, 4.9) + runs(THEIRS, 0, 0.1, -0.1) + runs(TYPICAL, 9, 9.1, 8.9)
    assert verdict_in_brief(both, records) == ("does not hold", "DSS-VAE trails TA-VAE by 4.0 ± 0.2 (score).")


@pytest.mark.parametrize("paper", [THESIS, DECVAE_PAPER], ids=lambda paper: paper.title)
def test_with_no_records_nothing_is_testable(paper):
    assert {*claims_table([], paper).frame["verdict"]} == {"not testable"}
    assert {*rerun_table([]).frame["runs"]} == {"0"}


def test_a_row_stands_beside_its_own_published_figures_or_none():
    def beside(row, corpus="snli-partial"):
        return published_by_lu("transfer", runs(row, 0, corpus=corpus)[0]).get("ted_trans_syntax")

    assert (beside(lu_rows.THESIS_TA_VAE), beside(lu_rows.NO_ADVERSARIES)) == (138.88, 107.62)
    assert (
        beside(lu_rows.TA_VAE) is beside(lu_rows.CONTROL) is beside(lu_rows.THESIS_VAE, "synthetic") is None
    )
    assert beside(lu_rows.NO_ADVERSARIES._replace(changes={"kl_syntax": 0.025})) is None  # an older release's
    assert published("kl-sweep", "snli").keys() == {row.name for row in lu_rows.KL_SWEEP}
