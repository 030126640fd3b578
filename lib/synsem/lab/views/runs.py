"""Records as rows of a table, in which runs that differ only in their seed are one; and their curves."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import NDArray

from synsem.config import Config
from synsem.lab.evaluation.differences import SIMILARITY, TRANSFER
from synsem.lab.evaluation.transfer import BASELINES
from synsem.lab.experiments.rows import Row
from synsem.lab.views.table import COLOURS, GREY, Table, panels
from synsem.models.registry import MODELS
from synsem.training.records import Record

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
    shown = (r for r in records if key in r.scores and (r.model in TITLES or "class" in r.training))
    for record in sorted(shown, key=_order):
        identity = json.dumps([record.model, record.kind, recipe(record)], sort_keys=True)
        groups.setdefault(identity, []).append(record)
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


def with_ours(records: Sequence[Record], rows: Iterable[Row], key: str) -> list[System]:
    """The systems of these rows and, if some were scored on SNLI as it is, the shipped Loom."""
    found = named_systems(records, rows, key)
    on_snli = any(system.records[0].corpus.startswith("snli") for system in found)
    return found + systems((r for r in records if on_snli and r.model == OURS and r.kind != "run"), key)


def outside_studies(records: Iterable[Record]) -> list[Record]:
    """The shipped models, the runs that they were made from, and the baselines."""
    return [record for record in records if not record.rows]


def _order(record: Record) -> tuple[Any, ...]:
    place = [*TITLES, record.model].index(record.model)
    return record.corpus, place, record.kind, "class" in record.training, record.training.get("seed", 0)


def title_of(record: Record) -> str:
    """Its model's title; or the name of a user's class, unless that is registered with a title of its own."""
    users = record.training.get("class")
    if users and not (record.model in MODELS and MODELS[record.model].__name__ == users):
        return users
    return TITLES.get(record.model, record.model)


def recipe(record: Record) -> dict[str, Any]:
    """All that decides a run but its seed."""
    training = {name: value for name, value in record.training.items() if name != "seed"}
    data = {"corpus": record.corpus, "data": record.corpus_digest[:6], "revision": record.revision}
    defaults = MODELS[record.model].config_class().model_dump() if record.model in MODELS else {}
    return defaults | record.config | training | data  # an option newer than the record was at its default


def _label(group: Sequence[Record], everyone: Sequence[Record]) -> str:
    first = group[0]
    rivals = [  # a user's class is most likely a variant of the models beside it
        recipe(other)
        for other in everyone
        if other.kind == first.kind and (other.model == first.model or "class" in first.training)
    ]
    notes = [
        f"{name} {value}"
        for name, value in recipe(first).items()
        if name != "class" and any(r.get(name, value) != value for r in rivals)
    ]
    notes += ["shipped"] * (first.kind in ("shipped", "guest")) + [f"{len(group)} seeds"] * (len(group) > 1)
    return title_of(first) + (f" ({', '.join(notes)})" if notes else "")


def table_of(rows: Sequence[System], columns: dict[Any, list[str]], note: str) -> Table:
    """A table with a row per system."""
    return Table(pd.DataFrame(columns, index=[row.label for row in rows]), note)


def about(rows: Sequence[System], split: str) -> str:
    """The start of a table's note: its corpus, its split and its seeds."""
    corpora = ", ".join(sorted({row.records[0].corpus for row in rows}))
    several = any(len(row.records) > 1 for row in rows)
    spread = "± is the standard deviation over seeds; rows without it have one." if several else "One seed."
    return f"Corpus: {corpora}, scored on {split}. {spread}"


# Tables about runs themselves: their settings, their health and their cost.


def config_table(config: Config) -> Table:
    """A model's settings beside its class's defaults."""
    ours, defaults = config.model_dump(), type(config)().model_dump()
    columns = {"this run": [*map(str, ours.values())], "default": [*map(str, defaults.values())]}
    return Table.of(columns, index=list(ours))


def kept_row(record: Record) -> dict[str, float]:
    """The validation whose weights were kept."""
    return next(row for row in record.curves if row["step"] == record.cost["best_step"])


def health_table(records: Iterable[Record], labels: Sequence[str] | None = None) -> Table:
    """What each space holds, on dev, at the step whose weights were kept."""
    records = list(records)
    best = [*map(kept_row, records)]
    columns = {("", "NLL, nats"): [f"{row['dev_nll']:.1f}" for row in best]}
    signs = (("kl", "KL", 2), ("information", "I(x; z)", 2), ("active", "active units", 0))
    for space in ("syntax", "content"):
        for name, heading, digits in signs:
            values = [row.get(f"dev_{name}_{space}") for row in best]
            columns[space, heading] = ["" if v is None else f"{v:z.{digits}f}" for v in values]
    columns["", "collapsed"] = ["yes" if record.warnings else "no" for record in records]
    index = labels or [f"{record.model}, seed {record.training['seed']}" for record in records]
    return Table(pd.DataFrame(columns, index=list(index)), "Per dev sentence. KL and I(x; z) are in nats.")


def heads_table(record: Record) -> Table:
    """The dev loss of each multitask head and of its adversary, beside that of a guess."""
    row = kept_row(record)
    readers = {"multitask head": "", "adversary": "_adversary", "no information": "_chance"}
    columns = {
        reader: [f"{row[f'dev_{task}{suffix}']:.2f}" for task in ("tree", "words")]
        for reader, suffix in readers.items()
    }
    index = ["the tree, nats per sentence", "the words, nats per word"]
    return Table.of(columns, index=index, note=f"Losses on {record.corpus} dev: lower is a better reader.")


def heads_verdict(records: Iterable[Record], row: Row) -> str:
    """Markdown: how much of the no-information loss each head of a study's row saves, over its seeds."""

    def saved(runs: Sequence[Record], task: str, suffix: str = "") -> str:
        shares = [
            1 - kept[f"dev_{task}{suffix}"] / kept[f"dev_{task}_chance"] for kept in map(kept_row, runs)
        ]
        return f"{round(100 * np.mean(shares))}%"

    sentences = (
        f"On {runs[0].corpus}, the tree head of {label} saves **{saved(runs, 'tree')}** of the loss of a "
        f"guess, and its adversary **{saved(runs, 'tree', '_adversary')}**. The word head saves "
        f"**{saved(runs, 'words')}**, and its adversary **{saved(runs, 'words', '_adversary')}**."
        for label, runs in named_systems(records, [row], TRANSFER)
    )
    return "\n\n".join(sentences) or "There are no records of its heads."


def on_cpu(record: Record) -> bool:
    """Only then do its `cpu_seconds` say what a run costs."""
    return record.hardware.get("device", "cpu") == "cpu"


def machine_note(record: Record) -> str:
    """The hardware behind a timing."""
    machine = record.hardware
    precision = "bfloat16" if machine["bfloat16"] else "float32"
    return f"{machine['cpu']} ({machine['device']}, threads: {machine['threads']}), training in {precision}."


# Training curves, from records.


def curve(record: Record, name: str) -> tuple[list[float], list[float]]:
    """The step of each validation, and this figure at each."""
    return [row["step"] for row in record.curves], [row[name] for row in record.curves]


def plot_spaces(record: Record) -> Figure:
    """The dev loss, and the three signs of a collapse for each space."""
    figure, (loss, *others) = panels(4, width=2.6, height=2.6)
    loss.plot(*curve(record, "dev_nll"), color=GREY)
    loss.set(xlabel="step", ylabel="NLL, nats per sentence")
    headings = {"kl": "KL, nats per sentence", "information": "I(x; z), nats", "active": "active units"}
    for axis, (name, heading) in zip(others, headings.items(), strict=True):
        for (space, colour), style in zip(COLOURS.items(), ("-", "--"), strict=True):
            axis.plot(*curve(record, f"dev_{name}_{space}"), color=colour, linestyle=style, label=space)
        axis.set(xlabel="step", ylabel=heading, ylim=(0, 1.1 * axis.get_ylim()[1]))
    others[0].legend()
    figure.suptitle(_title(record))
    return figure


def plot_heads(record: Record) -> Figure:
    """Each multitask head's accuracy beside its adversary's, coloured by the space that it reads."""
    figure, axes = panels(2, width=4.2)
    tasks = (("tree", "syntax", "content", "decisions right"), ("words", "content", "syntax", "words found"))
    for axis, (task, home, away, heading) in zip(axes, tasks, strict=True):
        head, adversary = (curve(record, f"dev_{task}{reader}_accuracy") for reader in ("", "_adversary"))
        axis.plot(*head, color=COLOURS[home], label=f"multitask head, from {home}")
        axis.plot(*adversary, color=COLOURS[away], linestyle="--", label=f"adversary, from {away}")
        axis.set(xlabel="step", ylabel=f"share of {heading}", title=f"Predicting the {task}", ylim=(0, 1.03))
        axis.legend(loc="lower right")
    figure.suptitle(_title(record))
    return figure


def _title(record: Record) -> str:
    return f"{title_of(record)} on {record.corpus} dev"
