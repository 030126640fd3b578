"""Tables about runs themselves: their settings, their health and their cost."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from synsem.config import Config
from synsem.evaluation.criteria import TRANSFER
from synsem.evaluation.rows import Row
from synsem.training.records import Record
from synsem.views.systems import named_systems, table_of, thesis_systems
from synsem.views.table import Table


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
    for space in ("syntax", "content"):
        for name, heading, digits in (
            ("kl", "KL", 2),
            ("information", "I(x; z)", 2),
            ("active", "active units", 0),
        ):
            values = [row.get(f"dev_{name}_{space}") for row in best]
            columns[space, heading] = [
                "" if v is None else f"{round(v, digits) + 0.0:.{digits}f}" for v in values
            ]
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


def machine_note(record: Record) -> str:
    """The hardware behind a timing."""
    machine = record.hardware
    precision = "bfloat16" if machine["bfloat16"] else "float32"
    return f"{machine['cpu']} ({machine['device']}, threads: {machine['threads']}), training in {precision}."
