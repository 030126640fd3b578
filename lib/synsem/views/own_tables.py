"""What a run on users' own text shows: the corpus, the plan, the curve and the scores."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from synsem.corpora.own import OwnText
from synsem.evaluation.scored import Scored, items_from_json
from synsem.evaluation.transfer import MEASURES, compare
from synsem.training.records import Record
from synsem.views.run_tables import machine_note
from synsem.views.style import model_colour, panels
from synsem.views.table import Table

SCORES = {  # heading, digits, scale
    "unknown_words": ("unknown words %", 1, 100),
    "loss": ("loss, nats", 1, 1),
    "finds_paraphrase": ("finds its paraphrase %", 1, 100),
    "reconstruction": ("BLEU from the vectors", 1, 1),
    "closure": ("closure %", 1, 100),
    "exemplar_gain": ("exemplar gain %", 1, 100),
    "content_f1": ("content F1", 3, 1),
    "bleu_trans_content": ("BLEU to the content", 1, 1),
    "fluency": ("fluency", 2, 1),
}
BEFORE, AFTER = "Before fine-tuning", "Your model"
KEYS = {AFTER: "own/test", BEFORE: "before/test"}  # in a record


def account_table(text: OwnText) -> Table:
    """Where each row that was read went, with the first row that fell to each reason."""
    firsts = {line.dropped: line for line in reversed(text.lines)}
    rows: dict[str, tuple[int, str]] = {"read": (len(text.lines), "")}
    for reason, count in Counter(text.dropped).most_common():
        line = firsts[reason]
        rows[f"dropped: {reason}"] = count, f"{Path(line.file).name}, line {line.line}: {line.texts[0][:60]}"
    rows |= {f"kept for {name}": (len(split), "") for name, split in text.splits.items()}
    counts, examples = zip(*rows.values(), strict=True)
    columns = {"pairs" if text.is_paired else "sentences": [f"{n:,}" for n in counts], "the first": examples}
    return Table.of(columns, index=[*rows], note=" ".join(text.notices))


def plan_table(values: Mapping[str, Any], note: str) -> Table:
    """Settings by name."""
    return Table.of({"value": [str(value) for value in values.values()]}, index=[*values], note=note)


def plot_dev_loss(record: Record) -> Figure:
    """The curve from whose lowest point the weights were kept."""
    figure, (axis,) = panels(width=4.6, height=2.7)
    steps, losses = ([row[key] for row in record.curves] for key in ("step", "dev_loss"))
    axis.plot(steps, losses, marker="o", color=model_colour(record.model))
    axis.plot(record.cost["best_step"], min(losses), "k*", markersize=12, label="kept")
    axis.set(xlabel="step", ylabel="dev loss, nats per sentence")
    axis.legend()
    return figure


def score_table(scored: Mapping[str, Scored]) -> Table:
    """A row for each system; and, after fine-tuning, what that changed."""
    columns = {
        heading: [f"{scale * s.scores[name]:.{digits}f}" if name in s.scores else "" for s in scored.values()]
        + [_change(scored, name, digits, scale)] * (BEFORE in scored)
        for name, (heading, digits, scale) in SCORES.items()
        if name in scored[AFTER].scores
    }
    note = "On held-out test sentences, each with another as its exemplar; one seed."
    if BEFORE in scored:
        note += " Both losses are over the enlarged vocabulary. Brackets hold 95% paired bootstrap intervals."
    table = Table.of(columns, index=[*scored, *["Change"] * (BEFORE in scored)], note=note)
    baselines_last = sorted(table.frame.index, key=lambda row: row not in (*KEYS, "Change"))
    return Table(table.frame.loc[baselines_last], note)


def recorded_scores(record: Record) -> Table:
    """`score_table` from a saved model's record, with what its training cost."""
    scored = {
        name: Scored(record.scores[key], items_from_json(record.items[key]))
        for name, key in KEYS.items()
        if key in record.scores
    }
    table, cost = score_table(scored), record.cost
    budget = (
        f"{record.training['steps']:,} steps in {cost['seconds'] / 60:.1f} minutes on {machine_note(record)}"
    )
    return Table(table.frame, f"{table.note} {budget}")


def _change(scored: Mapping[str, Scored], name: str, digits: int, scale: float) -> str:
    if BEFORE not in scored:
        return ""
    after, before = scored[AFTER], scored[BEFORE]
    if name not in MEASURES:
        return f"{scale * (after.scores[name] - before.scores[name]):+.{digits}f}"
    with np.errstate(divide="ignore", invalid="ignore"):
        value, low, high = (f"{scale * x:+.{digits}f}" for x in compare(name, [after.items], [before.items]))
    return f"{value} [{low}, {high}]"
