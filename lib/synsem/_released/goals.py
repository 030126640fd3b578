"""Released names that nothing uses now. Only their old import paths lead here."""

from collections.abc import Iterable, Sequence
from typing import Any

from synsem.lab.evaluation.controlled import LIGHT
from synsem.lab.studies.loom.tables import shipped_scores
from synsem.lab.views.runs import NOT_COMPUTED
from synsem.lab.views.table import Table
from synsem.models.loom.model import STRENGTH
from synsem.training.records import Record

START_GOAL, LOSS_GOAL = 2.5, 6


def goal_table(records: Sequence[Record]) -> Table:
    """Each goal that the project set for Loom, beside what it scores on test."""
    ours, copy = shipped_scores(records), _copying(records)
    transfer, strengths, qqp, nmt = (
        ours[f"{n}/test"] for n in ("transfer", "strength", "qqp-pos", "paranmt")
    )
    light, bllip = strengths[f"{LIGHT:g}"], ours.get("transfer-bllip/test", {})
    neighbours = (
        scores["neighbours/test"]["syntax_f1"] for scores in (ours, shipped_scores(records, "decvae"))
    )
    nearer = 1 - nmt["ted_reference"] / copy["paranmt/test"]["ted_reference"]
    rows: list[tuple[str, float | None, str, float]] = [
        ("Reconstruction BLEU, with copying", ours["reconstruction/test"]["bleu"], "≥", 90),
        ("Reconstruction BLEU, from the vectors alone", ours["reconstruction-vectors/test"]["bleu"], "≥", 75),
        ("Closure %", 100 * transfer["closure"], "≥", 55),
        ("Closure %, by BLLIP", 100 * bllip["closure"] if bllip else None, "≥", 55),
        ("Exemplar gain %", 100 * transfer["exemplar_gain"], "≥", 55),
        ("Exemplar gain %, by BLLIP", 100 * bllip["exemplar_gain"] if bllip else None, "≥", 55),
        ("Content F1", transfer["content_f1"], "≥", 0.77),
        ("Fluency", ours.get("fluency/test", {}).get("fluency"), "≤", 1.5),
        ("Outputs with a stutter, %", 100 * strengths[f"{STRENGTH:g}"]["stutter"], "≤", 1),
        (f"At strength {LIGHT:g}: exemplar gain %", 100 * light["exemplar_gain"], "≥", 20),
        (f"At strength {LIGHT:g}: BLEU to the content", light["bleu_trans_content"], "≥", 47.3),
        (f"At strength {LIGHT:g}: content F1", light["content_f1"], "≥", 0.88),
        ("Names, numbers and negation kept, %", 100 * ours["details/test"]["kept"], "≥", 95),
        ("Voice turned with the roles right, %", 100 * ours["roles/test"]["right"], "≥", 85),
        ("QQP-Pos BLEU", qqp["bleu"], "≥", 40),
        (
            "QQP-Pos BLEU over copying, clean pairs",
            qqp["clean_bleu"] - copy["qqp-pos/test"]["clean_bleu"],
            "≥",
            10,
        ),
        ("ParaNMT BLEU", nmt["bleu"], "≥", 14),
        ("ParaNMT tree distance under copying's, %", 100 * nearer, "≥", 25),
        ("STS-B, content vector", ours["similarity/test"]["content_benchmark"], "≥", 76),
        ("STS-B, syntax vector, without its sign", abs(ours["similarity/test"]["syntax_benchmark"]), "≤", 15),
        ("Neighbour F1 over DecVAE's", next(neighbours) - next(neighbours), "≥", 10),
    ]
    columns = {
        "Loom": [NOT_COMPUTED if v is None else f"{v:.{2 if goal < 2 else 1}f}" for _, v, _, goal in rows],
        "goal": [f"{sign} {goal:g}" for _, _, sign, goal in rows],
        "met": [
            "" if v is None else "yes" if (v >= g if sign == "≥" else v <= g) else "no"
            for _, v, sign, g in rows
        ],
    }
    note = (
        f"The shipped weights, on test; one seed. Transfer is at strength {STRENGTH:g} unless said otherwise."
    )
    return Table.of(columns, index=[row[0] for row in rows], note=note)


def _copying(records: Iterable[Record]) -> dict[str, dict[str, Any]]:
    return next(r.scores for r in records if r.model == "copy-content" and "paranmt/test" in r.scores)
