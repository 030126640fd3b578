"""Released tables and plots that the book no longer shows. Only their old import paths lead here."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from synsem.lab.evaluation.differences import SIMILARITY, TRANSFER
from synsem.lab.evaluation.similarity import AVERAGE
from synsem.lab.experiments.rows import Row
from synsem.lab.studies.decvae.rows import DECVAE, SHIPPING_ROWS, VGVAE
from synsem.lab.studies.decvae.tables import f1_gap
from synsem.lab.studies.loom.tables import shipped_scores
from synsem.lab.studies.ta_vae import rows as lu_rows
from synsem.lab.views.examples import _corpora
from synsem.lab.views.runs import (
    System,
    about,
    machine_note,
    named_systems,
    recipe,
    systems,
    table_of,
    title_of,
)
from synsem.lab.views.table import COLOURS, GREY, Table, number_cell, panels
from synsem.models.base import SPACES, inference
from synsem.models.loom import weaving
from synsem.models.loom.model import STRENGTH, Loom
from synsem.models.loom.words import readable
from synsem.training.records import Record


def study_cost_table(records: Sequence[Record]) -> Table:
    """What the full models cost to train."""
    found = named_systems(records, (VGVAE, DECVAE, *SHIPPING_ROWS))
    first = [row.records[0] for row in found]
    columns = {
        "pairs seen": [f"{record.cost['sentences_seen']:,}" for record in first],
        "parameters": [f"{record.cost['parameters']:,}" for record in first],
        "core-minutes": [
            f"{np.mean([r.cost['cpu_seconds'] for r in row.records]) / 60:.1f}" for row in found
        ],
        "device": [record.hardware["device"] for record in first],
    }
    return table_of(found, columns, " ".join(sorted({*map(machine_note, first)})))


def candidate_table(records: Sequence[Record]) -> Table:
    """The DecVAE runs from which the shipped one was chosen: their settings, and their dev scores."""
    rows = [System("", [record]) for record in records if record.model == DECVAE.model]
    first = [row.records[0] for row in rows]
    names = ("encoder", "encoder_size", "max_length", "kl_syntax", "wpl", "beta", "extra_pairs")
    columns = {name: [str(record.config.get(name, 0)) for record in first] for name in names}
    columns |= {f"STS: {s}": [row.cell("similarity/dev", f"{s}_benchmark") for row in rows] for s in SPACES}
    columns["F1 gap"] = [row.cell("neighbours/dev", f1_gap) for row in rows]
    index = [f"{record.training['steps']:,} steps" for record in first]
    return Table.of(columns, index=index, note=f"{about(rows, 'dev')} Before whitening.")


def short_run_table(records: Sequence[Record], rows: Iterable[Row]) -> Table:
    """The dev scores of short runs, and the terms that their settings are meant to act on."""
    cells, steps = {}, set()
    for system in named_systems(records, rows, "similarity/dev"):
        record = system.records[0]
        scores, last = record.scores["similarity/dev"] | record.scores["neighbours/dev"], record.curves[-1]
        steps.add(f"{record.training['steps']:,}")
        cells[system.label] = {
            "STS: content": number_cell(scores["content_benchmark"]),
            "STS: syntax": number_cell(scores["syntax_benchmark"]),
            "F1: content": number_cell(scores["content_f1"]),
            "F1: syntax": number_cell(scores["syntax_f1"]),
            "total correlation": number_cell(last["total_correlation"]),
            "mask KL": f"{last['mask_kl']:.2f}",
            "busiest component": f"{max(v for k, v in last.items() if k.startswith('dev_usage_syntax')):.0%}",
        }
    note = (
        f"DecVAE for {' or '.join(sorted(steps))} steps, one seed, on dev. Total correlation and mask KL "
        "are in nats, at the end of training. The last column is a share of tokens, in the syntax space."
    )
    return Table(pd.DataFrame(cells).T, note)


def subset_table(found: Sequence[System]) -> Table:
    """The first seed's r on each subset, with its 95% bootstrap interval."""
    columns = {
        (row.label, space): {name: "{:.1f} ({:.1f} to {:.1f})".format(*r) for name, r in subsets.items()}
        for row in found
        for space, subsets in row.records[0].scores[SIMILARITY]["subsets"].items()
    }
    note = "Pearson's r × 100, with 95% bootstrap intervals over the pairs, for each system's first seed."
    return Table(pd.DataFrame(columns), f"{note} The {AVERAGE} leaves out the first row.")


def plot_lessons(record: Record) -> Figure:
    """The three writing losses on dev."""
    figure, axes = panels(3, width=3.1, height=2.6)
    terms = {"lemmas": COLOURS["content"], "forms": COLOURS["syntax"], "language": GREY}
    for axis, (name, colour) in zip(axes, terms.items(), strict=True):
        steps, values = zip(*((row["step"], row[f"dev_{name}"]) for row in record.curves), strict=True)
        axis.plot(steps, values, color=colour)
        title = "the language model" if name == "language" else f"the writer's {name}"
        axis.set(xlabel="step", ylabel="loss, nats per sentence", title=title)
    figure.suptitle(f"Loom on {record.corpus} dev")
    return figure


def draft_table(model: Loom, content: str, exemplar: str, *, n: int = 6) -> Table:
    """The `n` drafts of least cost for one transfer, with what is measured of each."""
    z = model.encode([content])._replace(syntax=model.encode([exemplar]).syntax)
    with inference():
        (options,) = weaving.candidates(model, model.jobs(z), weaving.KEEPING)
    costs = weaving.costs(options, weaving.KEEPING.weights, STRENGTH)
    order = np.argsort(costs)[:n]
    shown = ("distance", "content", "details", "roles", "surprise")
    columns = {name: [round(getattr(options[i].faults, name), 2) for i in order] for name in shown}
    drafts = {"draft": [readable(options[i].tokens) for i in order]}
    return Table.of(
        drafts | columns | {"cost": costs[order].round(1).tolist()}, note=f"Of {len(options)} drafts."
    )


def at_equal_closure(records: Sequence[Record]) -> str:
    """Markdown: each of the thesis's models' content F1, and Loom's at the strength that moves as far."""
    curve = sorted((s["closure"], s["content_f1"]) for s in shipped_scores(records)["strength/test"].values())
    closures, kept = np.transpose(curve)
    lines = ["Content F1 at equal closure, where Loom's is interpolated between its strengths:", ""]
    for rival in named_systems(records, lu_rows.TRANSFER, TRANSFER):
        closure, theirs = (np.mean(rival.values(TRANSFER, name)) for name in ("closure", "content_f1"))
        if closures[0] <= closure <= closures[-1]:
            ours = np.interp(closure, closures, kept)
            lines.append(f"- At {closure:.0%}, {rival.label} keeps {theirs:.2f} and Loom {ours:.2f}.")
    return "\n".join(lines)


def loom_verdict(records: Sequence[Record]) -> str:
    """Markdown: the content that the shipped Loom keeps, beside its rivals."""
    return at_equal_closure(records) if shipped_scores(records) else "There is no record of a shipped Loom."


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
    headings = [f"{number}. {title_of(row.records[0])}" for number, row in enumerate(rows, 1)]
    return Table(pd.DataFrame(cells, index=headings).T, about(rows, "dev"))


def dropped_table(records: Iterable[Record]) -> Table:
    """Training candidates left out, by reason."""
    dropped = {name: scores["corpus/train"]["dropped"] for name, scores in _corpora(records).items()}
    reasons = sorted({reason for counts in dropped.values() for reason in counts})
    columns = {reason: [f"{counts.get(reason, 0):,}" for counts in dropped.values()] for reason in reasons}
    return Table.of(columns, index=list(dropped), note="Each occurrence of a sentence is counted.")


def plot_collapse(records: Mapping[str, Record]) -> Figure:
    """Several runs side by side, with both spaces added up."""
    figure, axes = panels(3, width=3.3)
    headings = {"nll": "NLL, nats per sentence", "kl": "KL, nats per sentence", "active": "active units"}
    for axis, (name, heading) in zip(axes, headings.items(), strict=True):
        for label, record in records.items():
            totals = [
                sum(v for key, v in row.items() if key.startswith(f"dev_{name}")) for row in record.curves
            ]
            axis.plot([row["step"] for row in record.curves], totals, label=label)
        axis.set(xlabel="step", ylabel=f"dev {heading}")
    axes[1].set_yscale("symlog", linthresh=1)
    axes[1].set_ylim(bottom=0)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=len(records))
    return figure
