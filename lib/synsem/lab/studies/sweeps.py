"""Sweeps: every point of a grid with every seed, shared among cores and among machines."""

import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NamedTuple

import numpy as np

from synsem.files.writing import RowWriter
from synsem.lab.experiments.runner import corpus_for, keep, prepare_process
from synsem.lab.experiments.settings import Settings
from synsem.lab.experiments.workers import WHOLE, Order, Shard, WorkerError, delegate, threads_for
from synsem.lab.views.runs import TITLES, spread
from synsem.lab.views.table import Table, page
from synsem.models.registry import model_class
from synsem.storage import replacing, write_atomically
from synsem.training.devices import gpu_shares
from synsem.training.records import Record
from synsem.training.runs import run_name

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
        label = ", ".join(
            [TITLES.get(trial.model, trial.model), *(f"{key} {value}" for key, value in trial.point.items())]
        )
        points.setdefault(label, []).append(trial.figures())
    columns = {"runs done": [f"{sum(map(bool, seeds))} of {len(seeds)}" for seeds in points.values()]}
    for key, (heading, digits, scale) in SHOWN.items():
        values = [scale * np.array([seed[key] for seed in seeds if key in seed]) for seeds in points.values()]
        if any(map(len, values)):
            columns[heading] = [spread(some, digits) for some in values]
    note = "On dev. Losses compare only between points that weigh their terms alike."
    return Table.of(columns, index=[*points], note=note)


class Task(NamedTuple):
    """One run of a sweep, and where it is kept. The tables get a `Trial`, which needs no folder."""

    model: str
    point: Mapping[str, Any]
    seed: int
    folder: Path

    def __str__(self) -> str:
        values = (f"{key}={value}" for key, value in {**self.point, "seed": self.seed}.items())
        return " ".join([self.model, *values])

    def record(self) -> Record | None:
        """Its record, once it is trained and scored."""
        path = self.folder / "record.json"
        record = Record.read(path) if path.exists() else None
        return record if record and any(key.endswith(f"/{SPLIT}") for key in record.scores) else None

    def trial(self) -> Trial:
        """What has come of it so far."""
        return Trial(self.model, self.point, self.seed, self.record())


class Outcome(NamedTuple):
    """Where the report is, and why each run that failed did so."""

    report: Path
    failures: list[str]


def tasks_of(settings: Settings) -> list[Task]:
    """The sweep's different runs, in an order that is the same on every machine."""
    prepare_process(settings)
    tasks: dict[str, Task] = {}
    for model in settings.grid:
        corpus = corpus_for(settings, model)
        for point in settings.points_of(model):
            for seed in settings.seeds_of(model):
                name = run_name(model_class(model), *settings.configs(model, **point, seed=seed), corpus)
                tasks.setdefault(name, Task(model, point, seed, settings.runs / name))
    return [*tasks.values()]


def run_sweep(settings: Settings, *, jobs: int = 1, shard: Shard = WHOLE) -> Outcome:
    """Train and score this shard's runs, each in a process of its own, and report on all that are done."""
    tasks = tasks_of(settings)
    ours = shard.of(tasks)
    waiting = [task for task in ours if task.record() is None]
    sys.stderr.write(
        f"{len(ours)} of {len(tasks)} runs are this job's, and {len(waiting)} of those remain.\n"
    )
    each = settings.replace(threads=settings.threads or threads_for(jobs * settings.devices))
    free: SimpleQueue[dict[str, str]] = SimpleQueue()
    for share in gpu_shares(settings.device, jobs, settings.devices):
        free.put(share)

    def attempt(task: Task) -> str | None:
        share = free.get()
        try:
            return _attempt(each, task, share)
        finally:
            free.put(share)

    pool = ThreadPoolExecutor(jobs)
    try:
        failures = [*filter(None, pool.map(attempt, waiting))]
    finally:
        pool.shutdown(cancel_futures=True)
    trials = {task.folder: task.trial() for task in tasks}
    for record in filter(None, (trials[task.folder].record for task in ours)):
        keep(settings, record)
    return Outcome(_write_report(settings, [*trials.values()]), failures)


def _attempt(settings: Settings, task: Task, environment: Mapping[str, str]) -> str | None:
    """Why it failed, if it did."""
    order = Order(settings, task.model, {**task.point, "seed": task.seed}, [SPLIT])
    log = task.folder / "log.txt"
    sys.stderr.write(f"Started {task}\n")
    try:
        task.folder.mkdir(parents=True, exist_ok=True)
        with log.open("a", encoding="utf-8", buffering=1) as file:
            delegate(order, file.write, processes=settings.devices, environment=environment)
    except (WorkerError, OSError) as error:
        sys.stderr.write(f"Failed {task}: {error} (see {log})\n")
        return f"{task}: {error}"
    sys.stderr.write(f"Finished {task}\n")
    return None


def _write_report(settings: Settings, trials: Sequence[Trial]) -> Path:
    headings, rows = sweep_rows(trials)
    with replacing(settings.book / "sweep.csv") as file:
        RowWriter(file, "csv", headings).write(rows)
    parts = [
        "<h1>synsem: a sweep</h1>",
        *(sweep_table([t for t in trials if t.model == model]).html() for model in settings.grid),
        '<p><a href="sweep.csv">sweep.csv</a> has each run with its name and all its scores.</p>',
    ]
    write_atomically(path := settings.book / "sweep.html", page("synsem sweep", parts))
    return path
