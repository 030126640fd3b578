"""A sweep's results: a row for each run, or for each point of its grid."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from synsem.training.records import Record
from synsem.views.systems import TITLES, spread
from synsem.views.table import Table

SPLIT = "dev"  # a sweep is for choosing, so it never sees test
SHOWN = {  # heading, digits, scale
    "dev_loss": ("dev loss", 2, 1),
    "reconstruction/dev/bleu": ("reconstruction BLEU", 1, 1),
    "transfer/dev/closure": ("closure %", 1, 100),
    "transfer/dev/exemplar_gain": ("exemplar gain %", 1, 100),
    "transfer/dev/content_f1": ("content F1", 2, 1),
    "similarity/dev/content_benchmark": ("similarity: content", 1, 1),
    "similarity/dev/syntax_benchmark": ("similarity: syntax", 1, 1),
    "neighbours/dev/syntax_f1": ("neighbour F1: syntax", 1, 1),
}


class Trial(NamedTuple):
    """One run of a sweep. It has no record if it failed, or is still to come."""

    model: str
    point: Mapping[str, Any]
    seed: int
    record: Record | None

    def figures(self) -> dict[str, float]:
        """The loss that chose its weights, and each of its dev scores that is one number."""
        if self.record is None:
            return {}
        found = {"dev_loss": min(row["dev_loss"] for row in self.record.curves)}
        for key, scores in self.record.scores.items():
            if key.endswith(f"/{SPLIT}"):
                found |= {f"{key}/{name}": x for name, x in scores.items() if isinstance(x, int | float)}
        return found


def sweep_rows(trials: Sequence[Trial]) -> tuple[list[str], list[list[Any]]]:
    """The headings, and a row for each trial."""
    rows = [
        {"model": t.model, **t.point, "seed": t.seed, "run": t.record.name if t.record else "", **t.figures()}
        for t in trials
    ]
    keys = (key for trial in trials for key in trial.point)
    headings = [*dict.fromkeys(["model", *keys, "seed", "run", *(key for row in rows for key in row)])]
    return headings, [[row.get(heading, "") for heading in headings] for row in rows]


def sweep_table(trials: Sequence[Trial]) -> Table:
    """One model's points, each with the mean and standard deviation over its finished seeds."""
    points: dict[str, list[dict[str, float]]] = {}
    for trial in trials:
        label = ", ".join([TITLES[trial.model], *(f"{key} {value}" for key, value in trial.point.items())])
        points.setdefault(label, []).append(trial.figures())
    columns = {"runs done": [f"{sum(map(bool, seeds))} of {len(seeds)}" for seeds in points.values()]}
    for key, (heading, digits, scale) in SHOWN.items():
        values = [scale * np.array([seed[key] for seed in seeds if key in seed]) for seeds in points.values()]
        if any(map(len, values)):
            columns[heading] = [spread(some, digits) for some in values]
    note = "On dev. Losses compare only between points that weigh their terms alike."
    return Table.of(columns, index=[*points], note=note)
