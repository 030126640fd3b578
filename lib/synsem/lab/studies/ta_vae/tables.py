"""The thesis's tables and those that we add, from records. Its own figures stand in marked columns."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from synsem.lab.evaluation.differences import GENERATION, TRANSFER
from synsem.lab.evaluation.generation import JUDGED, REAL
from synsem.lab.evaluation.scored import items_from_json
from synsem.lab.evaluation.spaces import CLASSES, TASKS
from synsem.lab.evaluation.transfer import output_length_slopes
from synsem.lab.experiments.rows import Row
from synsem.lab.studies.published import THESIS_EDIT_COST, published, published_by_lu
from synsem.lab.studies.ta_vae import rows as lu_rows
from synsem.lab.views.runs import (
    System,
    about,
    kept_row,
    machine_note,
    named_systems,
    outside_studies,
    spread,
    systems,
    table_of,
    with_ours,
)
from synsem.lab.views.scores import Column, headlines, score_table
from synsem.lab.views.table import Table, number_cell
from synsem.models.base import SPACES
from synsem.training.records import Record

PUBLISHED = "published (Lu 2020)"
REFERENCES = {"content": "ConT", "syntax": "SynT"}

Measure = Callable[[dict[str, Any]], float]
Rows = Iterable[Row] | None  # of the thesis's study, to show with the baselines; by default, every system


def thesis_systems(records: Iterable[Record], key: str, rows: Rows = None) -> list[System]:
    """These rows of the thesis's study, our own model and the baselines; with no `rows`, every system."""
    records = list(records)
    others = [r for r in outside_studies(records) if rows is None or r.kind == "baseline"]
    found = named_systems(records, lu_rows.ROWS, key) if rows is None else with_ours(records, rows, key)
    return found + systems(others, key)


def thesis_table(records: Iterable[Record], metric: str, *, split: str = "test", rows: Rows = None) -> Table:
    """The thesis's six columns for "bleu" or "ted", beside its own."""
    key = f"transfer/{split}"
    found = thesis_systems(records, key, rows)
    measures: dict[tuple[str, ...], Measure] = {}
    for reference, heading in REFERENCES.items():
        trans, rec = f"{metric}_trans_{reference}", f"{metric}_rec_{reference}"
        group = f"{metric.upper()} to {heading}"
        measures[group, "Trans"], measures[group, "Rec"] = itemgetter(trans), itemgetter(rec)
        measures[group, "Δ"] = partial(_gap, trans, rec)
    theirs = _published_columns(found, "transfer", measures)
    scale = THESIS_EDIT_COST if metric == "ted" and theirs else 1
    ours = {("ours", *name): Column(key, measure, scale=scale) for name, measure in measures.items()}
    unit = {
        "bleu": "BLEU is the mean of corpus BLEU-1 to 4.",
        "ted": f"Each tree edit costs {scale}"
        + (", as it most likely does in the thesis." if scale > 1 else "."),
    }
    return score_table(found, ours, f"{about(found, split)} {unit[metric]}", theirs)


def transfer_table(records: Iterable[Record], *, split: str = "test", rows: Rows = None) -> Table:
    """Syntax moved and content kept, with the three baselines."""
    key = f"transfer/{split}"
    found = thesis_systems(records, key, rows)
    ours = {
        ("syntax moved", "closure %"): Column(key, "closure", scale=100),
        ("syntax moved", "exemplar gain %"): Column(key, "exemplar_gain", scale=100),
        ("content kept", "BLEU"): Column(key, "bleu_trans_content"),
        ("content kept", "BLEU-4"): Column(key, "bleu4_trans_content"),
        ("content kept", "precision"): Column(key, "content_precision", 2),
        ("content kept", "recall"): Column(key, "content_recall", 2),
        ("content kept", "F1"): Column(key, "content_f1", 2),
        ("", "fluency"): Column(f"fluency/{split}", "fluency", 2),
    }
    theirs = _published_columns(
        found, "transfer", {("closure %",): published_closure, ("BLEU",): itemgetter("bleu_trans_content")}
    )
    note = f"{about(found, split)} Fluency is perplexity over that of the content: lower is better."
    if theirs:
        note += " The published closure is worked out from the thesis's Trans and Rec distances."
    return score_table(found, ours, note, theirs)


def reconstruction_table(records: Iterable[Record], *, split: str = "test", rows: Rows = None) -> Table:
    """BLEU-1 to 4 and their mean."""
    key = f"reconstruction/{split}"
    found = thesis_systems(records, key, rows)
    names = {f"BLEU-{n}": f"bleu_{n}" for n in range(1, 5)} | {"mean": "bleu"}
    measures = {(heading,): itemgetter(name) for heading, name in names.items()}
    ours = {("ours", heading): Column(key, name) for heading, name in names.items()}
    theirs = _published_columns(found, "reconstruction", measures)
    return score_table(found, ours, about(found, split) + _copying_note(found, split), theirs)


def headline_table(records: Iterable[Record]) -> Table:
    """The shipped models and the baselines, in brief."""
    rows = systems((record for record in records if record.kind in ("shipped", "baseline")), TRANSFER)
    columns = {"reconstruction BLEU": Column("reconstruction/test", "bleu", blank="")}
    columns |= headlines("closure %", "exemplar gain %", "BLEU to the content", "content F1")
    return score_table(rows, columns, about(rows, "test") + _copying_note(rows, "test"))


def published_closure(scores: dict[str, Any]) -> float:
    """In percent. The thesis lacks TED(content, exemplar), so the reconstruction's distance stands in."""
    return 100 * (1 - scores["ted_trans_syntax"] / scores["ted_rec_syntax"])


def _published_columns(
    rows: Sequence[System], protocol: str, measures: Mapping[Any, Measure]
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


def _gap(first: str, second: str, scores: dict[str, Any]) -> float:
    return abs(scores[first] - scores[second])


def cost_table(records: Iterable[Record], *, kind: str = "run") -> Table:
    """What each run, or each "shipped" model, cost to train."""
    runs = [record for record in records if record.kind == kind]
    split = "test" if any("reconstruction/test" in record.scores for record in runs) else "dev"
    rows = thesis_systems(runs, f"reconstruction/{split}")
    columns = {
        "steps": [f"{row.records[0].training['steps']:,}" for row in rows],
        "sentences seen": [f"{row.records[0].cost['sentences_seen']:,}" for row in rows],
        "parameters": [f"{row.records[0].cost['parameters']:,}" for row in rows],
        "core-minutes, each seed": [
            ", ".join(f"{r.cost['cpu_seconds'] / 60:.1f}" for r in row.records) for row in rows
        ],
    }
    machines: dict[str, list[str]] = {}
    for row in rows:
        machines.setdefault(machine_note(row.records[0]), []).append(row.label)
    notes = (
        f"{', '.join(labels)}: {note}" if len(machines) > 1 else note for note, labels in machines.items()
    )
    return table_of(rows, columns, " ".join(notes))


# The thesis's tables of generation, and those that we add to it, from records.


GENERATION_COLUMNS = {  # heading, digits, scale
    "forward_perplexity": ("forward PPL", 0, 1),
    "reverse_log10": ("reverse, −log10 p", 1, 1),
    "reverse_perplexity": ("reverse PPL", 0, 1),
    "reverse_perplexity_shared": ("reverse PPL, one vocabulary", 0, 1),
    "length": ("length", 1, 1),
    "sentence_diversity": ("sentence diversity", 2, 1),
    "ngram_diversity": ("n-gram diversity", 2, 1),
    "copy_share": ("copies %", 1, 100),
}


def generation_table(records: Sequence[Record], rows: Iterable[Row] = lu_rows.GENERATION) -> Table:
    """Table 4.4: real sentences, then each row's samples."""
    real = [System("Real sentences", [record]) for record in records if record.model == REAL]
    found = with_ours(records, rows, GENERATION)
    theirs = [published("generation", row.records[0].corpus).get(REAL, {}) for row in real]
    return _generation(
        real + found, theirs + [published_by_lu("generation", row.records[0]) for row in found]
    )


def kl_sweep_table(records: Sequence[Record]) -> Table:
    """Table 4.5."""
    found = named_systems(records, lu_rows.KL_SWEEP, GENERATION)
    return _generation(found, [published_by_lu("kl-sweep", row.records[0]) for row in found])


def kl_table(records: Sequence[Record]) -> Table:
    """Table 4.1's mean BLEU at each KL weight."""
    key, figures = "reconstruction/test", published("reconstruction", "snli")

    def cell(row: Row) -> str:
        return next((system.cell(key, "bleu") for system in named_systems(records, [row], key)), "not run")

    rows = {"DAE": [f"{figures['dae']['bleu']:.1f}", *[cell(lu_rows.SNLI_DAE)] * len(lu_rows.KL_WEIGHTS)]}
    for row in lu_rows.TRANSFER:
        ours = (cell(lu_rows.at_kl(row, weight)) for weight in lu_rows.KL_WEIGHTS)
        rows[row.name] = [f"{figures[row.model]['bleu']:.1f}", *ours]
    weights = (f"KL weight {w:g}" + ", as stated" * (w == lu_rows.STATED_KL) for w in lu_rows.KL_WEIGHTS)
    found = named_systems(records, lu_rows.SNLI, key)
    note = f"The mean of BLEU-1 to 4. {about(found, 'test')} The DAE has no KL term."
    return Table.of_rows(rows, (PUBLISHED, *weights), note)


def leaves_table(records: Sequence[Record]) -> Table:
    """The dev runs that decide what TA-VAE's composers read."""
    runs = [r for r in records if lu_rows.LEAVES in r.rows]
    runs.sort(key=lambda r: (r.config["latent_size"], r.config["leaves"]))
    name = "latent {latent_size}, KL weight {kl_content}, leaves: {leaves}"
    found = [System(name.format(**record.config), [record]) for record in runs]
    columns = headlines("reconstruction BLEU", "closure %", "BLEU to the content", "content F1", split="dev")
    table = score_table(found, columns, about(found, "dev"))
    table.frame.insert(0, "KL of content, nats", [f"{kept_row(r)['dev_kl_content']:.1f}" for r in runs])
    return table


def probe_table(records: Sequence[Record], rows: Iterable[Row] = lu_rows.PROBED) -> Table:
    """Each probe's accuracy from each space, and from no vector at all."""
    key = "probes/test"
    found = with_ours(records, rows, key)
    chance = [
        System("Chance", [replace(first, scores={key: _at_chance(first.scores[key])})])
        for first in (row.records[0] for row in found[:1])
    ]
    columns = {
        (task.title, f"from {space}"): Column(key, f"{name}_{space}")
        for name, task in TASKS.items()
        for space in SPACES
    }
    note = f"Accuracy in percent, among at most {CLASSES} classes. Chance always guesses the commonest."
    return score_table(found + chance, columns, f"{about(found, 'test')} {note}")


def _at_chance(scores: Mapping[str, float]) -> dict[str, float]:
    known = (name for name in TASKS if f"{name}_chance" in scores)
    return {f"{name}_{space}": scores[f"{name}_chance"] for name in known for space in SPACES}


def cluster_table(records: Sequence[Record], rows: Iterable[Row] = lu_rows.PROBED) -> Table:
    """How clear each space's clusters are, and how much they say about the template."""
    key = "clusters/test"
    found = with_ours(records, rows, key)
    headings = {"silhouette": "silhouette", "templates": "agreement with the template"}
    columns = {
        (heading, space): Column(key, f"{name}_{space}", 2)
        for name, heading in headings.items()
        for space in SPACES
    }
    note = "Both are near 0 for no structure, and at most 1. Agreement is adjusted mutual information."
    return score_table(found, columns, f"{about(found, 'test')} {note}")


def length_table(records: Sequence[Record], rows: Rows = None) -> Table:
    """Whose length a transfer takes on."""
    found = thesis_systems(records, TRANSFER, rows)
    slopes = [
        np.array([output_length_slopes(items_from_json(r.items[TRANSFER])) for r in row.records])
        for row in found
    ]
    columns = {
        f"slope on the {name}": [spread(each[:, i], 2) for each in slopes]
        for i, name in enumerate(("exemplar", "content"))
    }
    note = "Tokens that the output gains for each further token of the exemplar, and of the content."
    return table_of(found, columns, f"{about(found, 'test')} {note}")


def induction_table(records: Sequence[Record]) -> Table:
    """The composer's own trees, with and without gold trees to learn from, beside trivial ones."""
    key = "brackets/test"
    found = named_systems(records, (lu_rows.TA_VAE, lu_rows.NO_TREES), key)
    cells = {row.label: row.cell(key, "composer") for row in found}
    trivial = {"left": "Left-branching", "right": "Right-branching", "ceiling": "The gold tree, binarised"}
    for row in found[:1]:
        cells |= {title: f"{row.records[0].scores[key][name]:.1f}" for name, title in trivial.items()}
    note = "Against the corpus's trees, with punctuation, single words and whole sentences left out."
    return Table.of(
        {"unlabelled F1": [*cells.values()]}, index=[*cells], note=f"{about(found, 'test')} {note}"
    )


def adversary_table(records: Sequence[Record]) -> Table:
    """Each adversary's dev loss beside its chance level: with the cap, without it, and unopposed."""
    rows = (
        lu_rows.THESIS_TA_VAE,
        lu_rows.AS_PRINTED,
        lu_rows.NO_ADVERSARIES,
        lu_rows.TA_VAE,
        lu_rows.UNCLAMPED,
    )
    found = named_systems(records, rows, TRANSFER)
    columns = {
        (heading, part): [
            spread(np.array([kept_row(r)[f"dev_{task}_{part}"] for r in row.records]), 2) for row in found
        ]
        for task, heading in (("tree", "the tree, from content"), ("words", "the words, from syntax"))
        for part in ("adversary", "chance")
    }
    return table_of(found, columns, f"{about(found, 'dev')} Nats per tree, and per word.")


def exact_match_table(records: Sequence[Record]) -> Table:
    """On the built-in corpus: how often each model writes the one right answer."""
    key = "exact/test"
    found = named_systems(records, lu_rows.BUILT_IN, key)
    names = [*found[0].records[0].scores[key]] if found else []
    note = "Percent of pairs, by the exemplar's construction."
    columns = {name: Column(key, name) for name in names}
    return score_table(found, columns, f"{about(found, 'test')} {note}").transposed()


def _generation(found: Sequence[System], theirs: Sequence[Mapping[str, float]]) -> Table:
    columns = {
        ("ours", heading): Column(GENERATION, name, digits, scale)
        for name, (heading, digits, scale) in GENERATION_COLUMNS.items()
    }
    beside = {}
    for name, (heading, digits, _) in GENERATION_COLUMNS.items():
        if any(name in scores for scores in theirs):
            values = (scores.get(name) for scores in theirs)
            beside[PUBLISHED, heading] = ["" if value is None else f"{value:.{digits}f}" for value in values]
    counts = " or ".join(sorted({f"{row.records[0].scores[GENERATION]['samples']:,}" for row in found}))
    judge = (
        f", of which distilgpt2 judges {JUDGED:,}: its perplexities do not compare with the thesis's, "
        "from another judge"
    ) * any(row.values(GENERATION, "forward_perplexity") for row in found)
    note = f"{counts} samples{judge}. Lower is better for every perplexity. −log10 p is per sentence."
    return score_table(found, columns, f"{about(found, 'its training set')} {note}", beside)
