"""Loom's tables, from records."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from synsem.evaluation import loom_rows
from synsem.evaluation.challenges import OUTCOMES
from synsem.evaluation.controlled import REVISION
from synsem.evaluation.published import published
from synsem.evaluation.strength import LIGHT
from synsem.models.loom.model import STRENGTH
from synsem.training.records import Record
from synsem.views.systems import NOT_COMPUTED, systems
from synsem.views.table import Table, number_cell

BRIEF = {  # heading, digits, scale
    "closure": ("closure %", 1, 100),
    "exemplar_gain": ("exemplar gain %", 1, 100),
    "bleu_trans_content": ("BLEU to the content", 1, 1),
    "content_f1": ("content F1", 2, 1),
    "stutter": ("stutter %", 1, 100),
    "fluency": ("fluency", 2, 1),
    "details": ("details kept %", 0, 100),
    "roles": ("roles right %", 0, 100),
}
CONTROLLED = {
    "bleu": "BLEU",
    "rouge1": "ROUGE-1",
    "rouge2": "ROUGE-2",
    "rougeL": "ROUGE-L",
    "ted_reference": "TED to reference",
    "ted_exemplar": "TED to template",
    "template_match": "top matches %",
}


def shipped_scores(records: Iterable[Record], model: str = "loom") -> dict[str, dict[str, Any]]:
    """The scores of a shipped model; none if there is no such record."""
    return next((r.scores for r in records if (r.kind, r.model) == ("shipped", model)), {})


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


def strength_table(records: Iterable[Record]) -> Table:
    """What each strength trades."""
    return _brief(
        shipped_scores(records).get("strength/test", {}), "By strength, on the frozen SNLI test pairs."
    )


def search_table(records: Iterable[Record]) -> Table:
    """The shipped weights, with one part of the search taken out."""
    scores = next((record.scores["search/dev"] for record in records if "search/dev" in record.scores), {})
    return _brief(scores, f"On {loom_rows.PAIRS} SNLI dev pairs, and the dev sets of details and roles.")


def lesson_table(records: Iterable[Record]) -> Table:
    """Short runs, with one kind of lesson taken out."""
    runs = {name: record for record in records if "ablation/dev" in record.scores for name in record.rows}
    found = {row.name: runs[row.name].scores["ablation/dev"] for row in loom_rows.LESSONS if row.name in runs}
    steps = " or ".join(sorted({f"{record.training['steps']:,}" for record in runs.values()}))
    return _brief(found, f"{steps} steps and one seed each; scored like the search's ablations.")


def role_table(records: Iterable[Record]) -> Table:
    """What became of the reversible sentences."""
    scores = shipped_scores(records).get("roles/test", {})
    note = "Percent. Unturned keeps the roles but also the voice; lost lacks one of the two parties."
    return Table.of(
        {name: [f"{100 * scores[name]:.1f}"] for name in OUTCOMES if scores}, index=["Loom"], note=note
    )


def controlled_table(records: Sequence[Record], benchmark: str) -> Table:
    """Loom and copying, on all pairs and on the clean ones if those differ, then the published systems."""
    key, rows = f"{benchmark}/test", {}
    found = systems((record for record in records if record.kind in ("shipped", "baseline")), key)
    for prefix in ("", "clean_"):
        for system in found:
            scores = system.records[0].scores[key]
            if not prefix or 0 < scores["clean_pairs"] < scores["pairs"]:
                label = f"{system.label}, {scores[prefix + 'pairs']:,} {prefix.replace('_', ' ')}pairs"
                rows[label] = {name: scores[prefix + name] for name in CONTROLLED}
                if scores.get("revision") != REVISION:  # its ROUGE-L is not the published metric
                    del rows[label]["rougeL"]
    theirs = published("controlled", benchmark)
    columns = {
        ("ours", heading): [number_cell(row[name]) if name in row else NOT_COMPUTED for row in rows.values()]
        + [""] * len(theirs)
        for name, heading in CONTROLLED.items()
    }
    for name in [*CONTROLLED][:4]:
        cells = [number_cell(scores[name]) for scores in theirs.values()]
        columns["published", CONTROLLED[name]] = [""] * len(rows) + cells
    note = (
        "From the exemplar's template, with keep_words=False. A clean pair shares no sentence with training."
    )
    return Table.of(columns, index=[*rows, *theirs], note=note)  # type: ignore[arg-type]


def _copying(records: Iterable[Record]) -> dict[str, dict[str, Any]]:
    return next(r.scores for r in records if r.model == "copy-content" and "paranmt/test" in r.scores)


def _brief(rows: Mapping[str, Mapping[str, float]], note: str) -> Table:
    columns = {
        heading: [f"{scale * row[name]:.{digits}f}" if name in row else NOT_COMPUTED for row in rows.values()]
        for name, (heading, digits, scale) in BRIEF.items()
        if any(name in row for row in rows.values())
    }
    return Table.of(columns, index=[*rows], note=note)
