"""Result tables, from records alone. Others' figures stand only in columns marked as published."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import pandas as pd

from synsem.evaluation.published import THESIS_EDIT_COST, published_by_lu
from synsem.evaluation.rows import Row
from synsem.training.records import Record
from synsem.views.systems import TITLES, System, about, recipe, systems, table_of, thesis_systems
from synsem.views.table import Table, number_cell

PUBLISHED = "published (Lu 2020)"
REFERENCES = {"content": "ConT", "syntax": "SynT"}

Measure = Callable[[dict[str, Any]], float]
Rows = Iterable[Row] | None  # of the thesis's study, to show with the baselines; by default, every system


def thesis_table(records: Iterable[Record], metric: str, *, split: str = "test", rows: Rows = None) -> Table:
    """The thesis's six columns for "bleu" or "ted", beside its own."""
    key = f"transfer/{split}"
    found = thesis_systems(records, key, rows)
    measures: dict[tuple[str, ...], Measure] = {}
    for reference, heading in REFERENCES.items():
        trans, rec = f"{metric}_trans_{reference}", f"{metric}_rec_{reference}"
        for name, measure in (("Trans", _get(trans)), ("Rec", _get(rec)), ("Δ", partial(_gap, trans, rec))):
            measures[f"{metric.upper()} to {heading}", name] = measure
    theirs = _published_columns(found, "transfer", measures)
    scale = THESIS_EDIT_COST if metric == "ted" and theirs else 1
    ours = {("ours", *name): [row.cell(key, m, scale=scale) for row in found] for name, m in measures.items()}
    unit = {
        "bleu": "BLEU is the mean of corpus BLEU-1 to 4.",
        "ted": f"Each tree edit costs {scale}"
        + (", as it most likely does in the thesis." if scale > 1 else "."),
    }
    return table_of(found, ours | theirs, f"{about(found, split)} {unit[metric]}")


def transfer_table(records: Iterable[Record], *, split: str = "test", rows: Rows = None) -> Table:
    """Syntax moved and content kept, with the three baselines."""
    key = f"transfer/{split}"
    found = thesis_systems(records, key, rows)
    columns = {
        ("syntax moved", "closure %"): (key, "closure", 1, 100),
        ("syntax moved", "exemplar gain %"): (key, "exemplar_gain", 1, 100),
        ("content kept", "BLEU"): (key, "bleu_trans_content", 1, 1),
        ("content kept", "BLEU-4"): (key, "bleu4_trans_content", 1, 1),
        ("content kept", "precision"): (key, "content_precision", 2, 1),
        ("content kept", "recall"): (key, "content_recall", 2, 1),
        ("content kept", "F1"): (key, "content_f1", 2, 1),
        ("", "fluency"): (f"fluency/{split}", "fluency", 2, 1),
    }
    ours = {name: [row.cell(*cell) for row in found] for name, cell in columns.items()}
    theirs = _published_columns(
        found, "transfer", {("closure %",): published_closure, ("BLEU",): _get("bleu_trans_content")}
    )
    note = f"{about(found, split)} Fluency is perplexity over that of the content: lower is better."
    if theirs:
        note += " The published closure is worked out from the thesis's Trans and Rec distances."
    return table_of(found, ours | theirs, note)


def reconstruction_table(records: Iterable[Record], *, split: str = "test", rows: Rows = None) -> Table:
    """BLEU-1 to 4 and their mean."""
    key = f"reconstruction/{split}"
    found = thesis_systems(records, key, rows)
    measures = {(f"BLEU-{n}",): _get(f"bleu_{n}") for n in range(1, 5)} | {("mean",): _get("bleu")}
    ours = {("ours", *name): [row.cell(key, measure) for row in found] for name, measure in measures.items()}
    theirs = _published_columns(found, "reconstruction", measures)
    return table_of(found, ours | theirs, about(found, split) + _copying_note(found, split))


def headline_table(records: Iterable[Record]) -> Table:
    """The shipped models and the baselines, in brief."""
    key = "transfer/test"
    rows = systems((record for record in records if record.kind in ("shipped", "baseline")), key)
    columns = {
        "reconstruction BLEU": [
            row.cell("reconstruction/test", "bleu") if row.records[0].kind == "shipped" else ""
            for row in rows
        ],
        "closure %": [row.cell(key, "closure", scale=100) for row in rows],
        "exemplar gain %": [row.cell(key, "exemplar_gain", scale=100) for row in rows],
        "BLEU to the content": [row.cell(key, "bleu_trans_content") for row in rows],
        "content F1": [row.cell(key, "content_f1", 2) for row in rows],
    }
    return table_of(rows, columns, about(rows, "test") + _copying_note(rows, "test"))


def tuning_table(records: Iterable[Record]) -> Table:
    """A column per run that was scored on dev: its scores, then each setting in which the runs differ."""
    key = "transfer/dev"
    rows = systems(records, key)
    cells = {
        "reconstruction BLEU": [row.cell("reconstruction/dev", "bleu") for row in rows],
        "exemplar gain %": [row.cell(key, "exemplar_gain", scale=100) for row in rows],
        "BLEU to the content": [row.cell(key, "bleu_trans_content") for row in rows],
        "content F1": [row.cell(key, "content_f1", 2) for row in rows],
    }
    recipes = [recipe(row.records[0]) for row in rows]
    for name in dict.fromkeys(name for settings in recipes for name in settings):
        if len({str(settings[name]) for settings in recipes if name in settings}) > 1:
            cells[name] = [str(settings.get(name, "")) for settings in recipes]
    headings = [f"{number}. {TITLES[row.records[0].model]}" for number, row in enumerate(rows, 1)]
    return Table(pd.DataFrame(cells, index=headings).T, about(rows, "dev"))


def published_closure(scores: dict[str, Any]) -> float:
    """In percent. The thesis lacks TED(content, exemplar), so the reconstruction's distance stands in."""
    return 100 * (1 - scores["ted_trans_syntax"] / scores["ted_rec_syntax"])


def _published_columns(
    rows: Sequence[System], protocol: str, measures: dict[Any, Measure]
) -> dict[Any, list[str]]:
    theirs = [published_by_lu(protocol, row.records[0]) for row in rows]
    if not any(theirs):
        return {}
    return {
        (PUBLISHED, *name): [number_cell(m(scores) if scores else None) for scores in theirs]
        for name, m in measures.items()
    }


def _copying_note(rows: Sequence[System], split: str) -> str:
    key = f"reconstruction-vectors/{split}"
    return "".join(
        f" {row.label} may copy words; from its vectors alone it reconstructs at {row.cell(key, 'bleu')}."
        for row in rows
        if row.values(key, "bleu")
    )


def _get(name: str) -> Measure:
    return lambda scores: scores[name]


def _gap(first: str, second: str, scores: dict[str, Any]) -> float:
    return abs(scores[first] - scores[second])
