"""Tables of scores, as pivots of the lines that `synsem.results` gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from synsem.lab.experiments.results import results_of
from synsem.lab.views.runs import NOT_COMPUTED, System, recipe, spread, table_of, title_of
from synsem.lab.views.table import Table
from synsem.training.records import Record
from synsem.training.runs import Run

Measure = str | Callable[[Any], Any]  # a score's name, or arithmetic on a protocol's scores by name


class Column(NamedTuple):
    """Where a measure stands in a record, and how it is shown."""

    key: str  # "protocol/split"
    measure: Measure
    digits: int = 1
    scale: float = 1
    blank: str = NOT_COMPUTED  # for a system that lacks it

    def by_run(self, scores: pd.Series) -> pd.Series:
        """Its value in each run that has one, from scores indexed by key, measure, system and seed."""
        if isinstance(self.measure, str):
            found = scores.get((self.key, self.measure))
        else:
            found = self.measure(scores[self.key].unstack("measure")) if self.key in scores else None
        return self.scale * (scores.iloc[:0] if found is None else found)


_HEADLINES = {
    "reconstruction BLEU": Column("reconstruction", "bleu"),
    "closure %": Column("transfer", "closure", scale=100),
    "exemplar gain %": Column("transfer", "exemplar_gain", scale=100),
    "BLEU to the content": Column("transfer", "bleu_trans_content"),
    "content F1": Column("transfer", "content_f1", 2),
    "fluency": Column("fluency", "fluency", 2),
}
_OF_VECTORS = {
    "STS: content": Column("similarity", "content_benchmark"),
    "STS: syntax": Column("similarity", "syntax_benchmark"),
    "neighbour F1: syntax": Column("neighbours", "syntax_f1"),
}
_HEADLINES |= _OF_VECTORS
_COMPARED = ("reconstruction BLEU", "closure %", "BLEU to the content", *_OF_VECTORS)


def headlines(*headings: str, split: str = "test") -> dict[str, Column]:
    """These columns, which many tables share."""
    return {h: _HEADLINES[h]._replace(key=f"{_HEADLINES[h].key}/{split}") for h in headings}


def score_table(
    rows: Sequence[System],
    columns: Mapping[Any, Column],
    note: str,
    beside: Mapping[Any, list[str]] | None = None,
) -> Table:
    """A row per system, with the mean and the deviation over its seeds. `beside` are finished columns."""
    seeds = _pivot(rows, columns)
    cells = {
        heading: [spread(each, column.digits) if len(each) else column.blank for each in seeds[heading]]
        for heading, column in columns.items()
    }
    table = table_of(rows, cells | dict(beside or {}), note)
    return replace(table, numbers=_means(seeds, table.frame.index))


def compare(*runs: Run[Any] | Record, split: str = "dev") -> pd.DataFrame:
    """A row for each run: its corpus, each setting in which the rows differ, and its main scores."""
    records = [run if isinstance(run, Record) else run.record for run in runs]
    settings = [{"seed": record.training.get("seed")} | recipe(record) for record in records]
    frame = pd.DataFrame(settings, index=[*map(title_of, records)], dtype=object)
    differing = [
        name for name in frame if name not in ("class", "corpus") and len({*map(repr, frame[name])}) > 1
    ]
    frame = frame.reindex(columns=["corpus", *differing]).map(lambda cell: "" if cell != cell else cell)
    seeds = _pivot([System("", [record]) for record in records], headlines(*_COMPARED, split=split))
    return pd.concat([frame, _means(seeds, frame.index).dropna(axis=1, how="all")], axis=1)


def _pivot(rows: Sequence[System], columns: Mapping[Any, Column]) -> dict[Any, list[np.ndarray]]:
    """By heading, then by system: a value for each seed that has one."""
    runs = [(i, record) for i, row in enumerate(rows) for record in row.records]
    lines = results_of(replace(record, name=str(run), rows=[]) for run, (_, record) in enumerate(runs))
    lines = lines.assign(key=lines.protocol + "/" + lines.split, system=[runs[int(n)][0] for n in lines.run])
    scores = lines.set_index(["key", "measure", "system", "run"]).value.sort_index()
    found = {heading: dict([*column.by_run(scores).groupby("system")]) for heading, column in columns.items()}
    return {heading: [np.array(own.get(i, ())) for i in range(len(rows))] for heading, own in found.items()}


def _means(seeds: Mapping[Any, Sequence[np.ndarray]], index: pd.Index) -> pd.DataFrame:
    means = {name: [each.mean() if len(each) else np.nan for each in own] for name, own in seeds.items()}
    return pd.DataFrame(means, index, dtype=float)
