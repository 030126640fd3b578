import numpy as np

from synsem.lab.evaluation.differences import from_items
from synsem.lab.studies.scoreboard.claims import THESIS, Claim, Comparison, claims_summary
from synsem.lab.studies.ta_vae import rows as lu_rows
from synsem.training.records import Record

SCORE = from_items("score", "toy/test", ["x"], lambda items: items["x"].mean())
STRONG, WEAK, ONE_SEED = lu_rows.TA_VAE, lu_rows.VAE, lu_rows.DSS_VAE
CLAIMS = [
    Claim("Weak leads", [Comparison(SCORE, WEAK, STRONG)]),
    Claim("Strong leads", [Comparison(SCORE, STRONG, WEAK)]),
    Claim("One seed leads", [Comparison(SCORE, ONE_SEED, STRONG)]),
]
RECORDS = [
    Record(
        f"{row.name}{seed}", "run", row.model, "snli", "digest", {}, {"seed": seed}, rows=[row.name],
        commit=None, scores={"toy/test": {}}, items={"toy/test": {"x": np.full(20, mean)}},
    )
    for row, means in ((STRONG, (5, 5.1, 4.9)), (WEAK, (0, 0.1, -0.1)), (ONE_SEED, (0.0,)))
    for seed, mean in enumerate(means)
]  # fmt: skip
PAPER = THESIS._replace(title="Toy", claims=CLAIMS)


def test_each_claim_stands_under_its_verdict():
    assert claims_summary(RECORDS, PAPER).split("\n\n") == [
        "**Holds** (Toy)",
        "- Strong leads. *TA-VAE leads VAE by 5.0 ± 0.2 (score).*",
        "**Does not hold** (Toy)",
        "- Weak leads. *VAE trails TA-VAE by 5.0 ± 0.2 (score).*",
        "**Too few seeds** (Toy)",
        "- One seed leads. *DSS-VAE trails TA-VAE by 5.0 (score).*",
    ]


def test_protocols_choose_the_claims():
    assert "Strong leads" in claims_summary(RECORDS, PAPER, "toy", "other")
    assert claims_summary(RECORDS, PAPER, "other") == ""
