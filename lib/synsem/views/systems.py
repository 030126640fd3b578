"""Sorting records into a table's rows: runs that differ only in their seed are one system."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synsem.evaluation.criteria import SIMILARITY
from synsem.evaluation.lu_rows import ROWS
from synsem.evaluation.rows import Row
from synsem.evaluation.transfer import BASELINES
from synsem.models.registry import MODELS
from synsem.training.records import Record
from synsem.views.table import Table

OURS = "loom"
NOT_COMPUTED = "not computed"


class _Titles(Mapping[str, str]):
    """It follows the registry, so that a model which a notebook adds has its rows too."""

    def __getitem__(self, name: str) -> str:
        return MODELS[name].title if name in MODELS else BASELINES[name]

    def __iter__(self) -> Iterator[str]:
        return iter([*MODELS, *BASELINES])

    def __len__(self) -> int:
        return len(MODELS) + len(BASELINES)


TITLES = _Titles()


class System(NamedTuple):
    """One row: its label, and one record per seed."""

    label: str
    records: Sequence[Record]

    def values(self, key: str, measure: str | Callable[[dict[str, Any]], float]) -> list[float]:
        """A measure of the scores under `key`, for each seed that has them."""
        scores = [record.scores[key] for record in self.records if key in record.scores]
        return [
            row[measure] if isinstance(measure, str) else measure(row)
            for row in scores
            if callable(measure) or measure in row
        ]

    def cell(
        self, key: str, measure: str | Callable[[dict[str, Any]], float], digits: int = 1, scale: float = 1
    ) -> str:
        """The mean over seeds, with their standard deviation if there are several."""
        return spread(scale * np.array(self.values(key, measure)), digits)


def spread(values: NDArray[np.float64], digits: int) -> str:
    """The mean, with the standard deviation if there are several values."""
    if not len(values):
        return NOT_COMPUTED
    mean = f"{round(values.mean(), digits) + 0.0:.{digits}f}"  # adding 0.0 turns -0.0 into 0.0
    return f"{mean} ± {values.std(ddof=1):.{digits}f}" if len(values) > 1 else mean


def systems(records: Iterable[Record], key: str) -> list[System]:
    """The systems with scores under `key`. Two of one model are labelled by what sets them apart."""
    groups: dict[str, list[Record]] = {}
    for record in sorted((r for r in records if key in r.scores and r.model in TITLES), key=_order):
        groups.setdefault(json.dumps([record.model, record.kind, recipe(record)], sort_keys=True), []).append(
            record
        )
    return [
        System(_label(group, [other[0] for other in groups.values()]), group) for group in groups.values()
    ]


def named_systems(records: Iterable[Record], rows: Iterable[Row], key: str = SIMILARITY) -> list[System]:
    """The systems of these rows that have records, in the rows' order."""
    runs, found = [record for record in records if record.kind == "run"], []
    for row in rows:
        for system in systems((record for record in runs if row.name in record.rows), key):
            notes = system.label.removeprefix(TITLES[row.model])
            found.append(system._replace(label=(row.title or row.name) + notes))
    return found


def thesis_systems(records: Iterable[Record], key: str, rows: Iterable[Row] | None = None) -> list[System]:
    """These rows of the thesis's study, our own model and the baselines; with no `rows`, every system."""
    records = list(records)
    others = [r for r in outside_studies(records) if rows is None or r.kind == "baseline"]
    found = named_systems(records, ROWS, key) if rows is None else with_ours(records, rows, key)
    return found + systems(others, key)


def with_ours(records: Sequence[Record], rows: Iterable[Row], key: str) -> list[System]:
    """The systems of these rows and, if some were scored on SNLI as it is, the shipped Loom."""
    found = named_systems(records, rows, key)
    on_snli = any(system.records[0].corpus.startswith("snli") for system in found)
    return found + systems((r for r in records if on_snli and r.model == OURS and r.kind != "run"), key)


def outside_studies(records: Iterable[Record]) -> list[Record]:
    """The shipped models, the runs that they were made from, and the baselines."""
    return [record for record in records if not record.rows]


def _order(record: Record) -> tuple[Any, ...]:
    return record.corpus, [*TITLES].index(record.model), record.kind, record.training.get("seed", 0)


def recipe(record: Record) -> dict[str, Any]:
    """All that decides a run but its seed."""
    training = {name: value for name, value in record.training.items() if name != "seed"}
    data = {"corpus": record.corpus, "data": record.corpus_digest[:6], "revision": record.revision}
    defaults = MODELS[record.model].config_class().model_dump() if record.model in MODELS else {}
    return defaults | record.config | training | data  # an option newer than the record was at its default


def _label(group: Sequence[Record], everyone: Sequence[Record]) -> str:
    first = group[0]
    rivals = [recipe(other) for other in everyone if (other.model, other.kind) == (first.model, first.kind)]
    notes = [
        f"{name} {value}"
        for name, value in recipe(first).items()
        if any(r.get(name) != value for r in rivals)
    ]
    notes += ["shipped"] * (first.kind in ("shipped", "guest")) + [f"{len(group)} seeds"] * (len(group) > 1)
    return TITLES[first.model] + (f" ({', '.join(notes)})" if notes else "")


def table_of(rows: Sequence[System], columns: dict[Any, list[str]], note: str) -> Table:
    """A table with a row per system."""
    return Table(pd.DataFrame(columns, index=[row.label for row in rows]), note)


def about(rows: Sequence[System], split: str) -> str:
    """The start of a table's note: its corpus, its split and its seeds."""
    corpora = ", ".join(sorted({row.records[0].corpus for row in rows}))
    several = any(len(row.records) > 1 for row in rows)
    spread = "± is the standard deviation over seeds; rows without it have one." if several else "One seed."
    return f"Corpus: {corpora}, scored on {split}. {spread}"
