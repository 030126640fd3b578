"""Running single rows of the papers' tables, and saying first what that will cost."""

from collections import Counter
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from synsem.config import unknown
from synsem.errors import InputError
from synsem.evaluation import li_rows, lu_rows
from synsem.evaluation.rows import Row
from synsem.jobs import li_study, lu_study
from synsem.jobs.experiments import real_records
from synsem.jobs.lu_study import learns_from_trees, row_changes, row_seeds, row_settings
from synsem.jobs.settings import Settings
from synsem.models.base import SentenceModel
from synsem.training.records import Record
from synsem.training.runs import Run
from synsem.views.table import Table

ROWS = {
    row.name: row
    for row in (
        *lu_rows.ROWS,
        *li_rows.AS_STATED,
        *li_rows.VGVAE_ROWS,
        *li_rows.DECVAE_ROWS,
        *li_rows.ABLATIONS,
    )
}


class Planned(NamedTuple):
    """One seed of one row."""

    row: Row
    seed: int


def planned_runs(settings: Settings, names: Sequence[str] = ()) -> list[Planned]:
    """Every seed of the named rows; or, with no names, each run of any row that has no record."""
    for name in names:
        if name not in ROWS:
            raise InputError(unknown("row", name, ROWS))
    planned = [
        Planned(ROWS[name], seed) for name in names or ROWS for seed in row_seeds(settings, ROWS[name])
    ]
    records = [] if names else real_records(settings)
    return [each for each in planned if not any(is_record_of(settings, each, r) for r in records)]


def is_record_of(settings: Settings, planned: Planned, record: Record) -> bool:
    """Whether the record is of this row and seed, under these settings."""
    row, seed = planned
    if row.name not in record.rows:
        return False
    local = row_settings(settings, row)
    config, training = local.configs(row.model, seed=seed, **row_changes(settings, row))
    stored = type(config)(**record.config), type(training)(**record.training), record.corpus
    return stored == (config, training, local.corpus_of(row.model))


def cost_table(settings: Settings, planned: Sequence[Planned]) -> Table:
    """Core-minutes at the recorded rate of each row, or failing that of its model on its corpus."""
    runs, counts = [r for r in real_records(settings) if r.kind == "run"], Counter(r.name for r, _ in planned)
    steps, minutes = [], []
    for name, count in counts.items():
        row, local = ROWS[name], row_settings(settings, ROWS[name])
        training = local.configs(row.model, **row_changes(settings, row))[1]
        of_model = [r for r in runs if r.model == row.model]
        on_corpus = [r for r in of_model if r.corpus == local.corpus_of(row.model)]
        alike = [r for r in runs if name in r.rows] or on_corpus or of_model
        rate = median([r.cost["cpu_seconds"] / r.cost["sentences_seen"] for r in alike] or [float("nan")])
        steps.append(f"{training.steps:,}")
        minutes.append(count * training.steps * training.batch_size * rate / 60)
    columns = {"runs": [*counts.values()], "steps each": steps, "core-minutes": [f"{m:.0f}" for m in minutes]}
    note = (
        f"About {sum(minutes):,.0f} core-minutes of training, at the CPU rates in the records of like runs. "
        "Scoring adds about a minute a run."
    )
    return Table.of(columns, index=[*counts], note=note)


def run_planned(settings: Settings, planned: Planned) -> Run[SentenceModel]:
    """Train it if need be, score it, and keep its record."""
    row, seed = planned
    if learns_from_trees(row):
        return lu_study.run_row(settings, row, seeds=[seed])[0]
    return li_study.run_row(settings, row, seeds=[seed])[0]
