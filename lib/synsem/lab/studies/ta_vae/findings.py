"""The thesis's figures, and whether one model beats another, from records."""

from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from synsem.lab.evaluation.differences import (
    FEWEST_SEEDS,
    GENERATION,
    TRANSFER,
    TRANSFER_CRITERIA,
    TRANSFER_MEASURES,
    Difference,
    Gap,
    TransferMeasure,
    compare,
)
from synsem.lab.evaluation.generation import REAL
from synsem.lab.experiments.rows import Row
from synsem.lab.studies.published import published_by_lu
from synsem.lab.studies.ta_vae import rows as lu_rows
from synsem.lab.studies.ta_vae.tables import GENERATION_COLUMNS, Rows, published_closure, thesis_systems
from synsem.lab.views.runs import OURS, TITLES, System, named_systems, outside_studies, systems, table_of
from synsem.lab.views.table import COLOURS, GREY, SYSTEM_COLOURS, Table, model_colour, panels
from synsem.metrics.ngrams import ORDERS, cumulative_bleu
from synsem.models.base import SPACES
from synsem.training.records import Record

RECONSTRUCTION = "reconstruction/test"
LEAST_SENTENCES = 30  # of one length, for a point on the plot


def bleu_by_length(record: Record) -> dict[int, float]:
    """Reconstruction BLEU on test, for each length that is common enough, and can hold a 4-gram."""
    counts: NDArray[np.int64] = np.array(record.items[RECONSTRUCTION]["bleu_counts"])
    groups = {
        int(length): counts[counts[:, 1] == length] for length in np.unique(counts[:, 1]) if length >= ORDERS
    }
    return {
        n: float(cumulative_bleu(rows).mean()) for n, rows in groups.items() if len(rows) >= LEAST_SENTENCES
    }


def plot_bleu_by_length(records: Sequence[Record], *tables: Iterable[Row]) -> Figure:
    """A panel for each table of rows, and a line for each row: its mean over seeds."""
    figure, axes = panels(len(tables), width=4.6, height=3.2, sharey=True)
    for axis, rows in zip(axes, tables, strict=True):
        for system in named_systems(records, rows, RECONSTRUCTION):
            curves, first = [*map(bleu_by_length, system.records)], system.records[0]
            means = np.mean([[*curve.values()] for curve in curves], axis=0)
            axis.plot([*curves[0]], means, ".-", color=model_colour(first.model), label=TITLES[first.model])
            axis.set_title(f"{first.corpus} test")
            axis.legend()
        axis.set(xlabel="sentence length, tokens", ylabel="reconstruction BLEU", ylim=(0, 102))
    return figure


def plot_kl_sweep(records: Sequence[Record]) -> Figure:
    """Fluency, coverage and diversity against the KL weight."""
    runs = [system.records[0] for system in named_systems(records, lu_rows.KL_SWEEP, GENERATION)]
    weights = [record.config["kl_content"] for record in runs]
    figure, axes = panels(3, width=3.3)
    for axis, name in zip(
        axes, ("forward_perplexity", "reverse_perplexity_shared", "ngram_diversity"), strict=True
    ):
        style = {"color": model_colour("ta-vae"), "marker": "o"}
        axis.plot(weights, [r.scores[GENERATION].get(name, np.nan) for r in runs], label="TA-VAE", **style)
        theirs = [published_by_lu("kl-sweep", record).get(name, np.nan) for record in runs]
        axis.plot(
            weights, theirs, "--", markerfacecolor="white", label="published (another judge of PPL)", **style
        )
        for real in (record for record in records if record.model == REAL):
            axis.axhline(
                real.scores[GENERATION].get(name, np.nan), color=GREY, ls=":", label="real sentences"
            )
        axis.set(xlabel="KL weight", ylabel=GENERATION_COLUMNS[name][0], xticks=weights)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


def plot_maps(record: Record) -> Figure:
    """Figure 4.1: t-SNE of each space. In both panels a sentence has the colour of its syntax cluster."""
    clusters = np.array(record.items["clusters/test"]["cluster_syntax"])
    names = record.scores["clusters/test"]["names"]
    figure, axes = panels(2, width=4.6, height=5.2)
    for axis, space in zip(axes, SPACES, strict=True):
        places = np.array(record.items["map/test"][space])
        for k, (template, share), colour in zip(np.unique(clusters), names, SYSTEM_COLOURS, strict=False):
            label = f"{template}: {share:.0%} of {(clusters == k).sum()}".replace("$", r"\$")
            axis.scatter(*places[clusters == k].T, s=7, color=colour, linewidths=0, label=label)
        axis.set(xlabel="t-SNE 1, no unit", ylabel="t-SNE 2, no unit", xticks=[], yticks=[])
        axis.set_title(f"{space} space", color=COLOURS[space])
    legend = {"title": "each syntax cluster's commonest template", "markerscale": 2.5}
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", **legend)
    figure.suptitle(f"{TITLES[record.model]} on {record.corpus} test")
    return figure


# The plot that transfer comes down to: syntax moved against content kept.


BASELINE_MARKERS = {"copy-content": "<", "copy-exemplar": "^", "constant": "s"}
LOWEST = -10  # percent; a diverged run would squeeze all the others into a line
MARKERS = "oDvP*Xd>"  # for the systems of one model; a pentagon or a hexagon would pass for a circle
VIEWS = (
    ("bleu_trans_content", "BLEU to the content", "closure"),
    ("content_f1", "content F1", "exemplar_gain"),
)


def plot_trade_off(records: Iterable[Record], *, split: str = "test", rows: Rows = None) -> Figure:
    """A point per run. The dotted line is what a coin toss between the two copy baselines scores, roughly."""
    key = f"transfer/{split}"
    found = thesis_systems((r for r in records if r.kind != "shipped" or r.model == OURS), key, rows)
    figure, axes = panels(2, width=5.4, height=4.2)
    for axis, (kept, heading, moved) in zip(axes, VIEWS, strict=True):
        points = [(row.values(key, kept), [100 * value for value in row.values(key, moved)]) for row in found]
        for row, (x, y), style in zip(found, points, _styles(found), strict=True):
            label = row.label + " (off the scale)" * (min(y) < LOWEST)
            axis.scatter(x, np.maximum(y, LOWEST), label=label, alpha=0.85, **style)
        for row in found:
            if curve := row.records[0].scores.get(f"strength/{split}", {}).values():
                path = [s[kept] for s in curve], [100 * s[moved] for s in curve]
                label = f"{row.label}, strength 0 to 1"
                axis.plot(*path, ".-", color=model_colour(row.records[0].model), label=label)
        ends = [
            point for row, point in zip(found, points, strict=True) if row.records[0].model.startswith("copy")
        ]
        toss = "a coin toss between the copies" if ends else None
        axis.plot([x[0] for x, _ in ends], [y[0] for _, y in ends], ":", color=GREY, label=toss)
        axis.set_xlabel(f"content kept: {heading}", color=COLOURS["content"])
        axis.set_ylabel(f"syntax moved: {moved.replace('_', ' ')}, %", color=COLOURS["syntax"])
    theirs = [published_by_lu("transfer", row.records[0]) if split == "test" else {} for row in found]
    for scores, style in zip(theirs, _styles(found), strict=True):
        if scores:
            axes[0].scatter(
                scores["bleu_trans_content"], published_closure(scores), facecolor="none", **style
            )
    if any(theirs):
        axes[0].scatter([], [], color=GREY, facecolor="none", label="hollow: published")
    if found:
        figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right center")
        figure.suptitle(f"Transfer on {found[0].records[0].corpus} {split}")
    return figure


def _styles(found: Iterable[System]) -> list[dict[str, Any]]:
    markers: dict[str, cycle[str]] = {}
    styles = []
    for model in (row.records[0].model for row in found):
        marker = BASELINE_MARKERS.get(model) or next(markers.setdefault(model, cycle(MARKERS)))
        styles.append({"color": model_colour(model), "marker": marker, "s": 40, "zorder": 3})
    return styles


# Whether one model beats another at transfer, in words that the records decide.


KEY, Criterion, CRITERIA = TRANSFER, TransferMeasure, TRANSFER_MEASURES  # released under these names
CAVEAT = "After ± stands the wider of two 95% margins, over the test items and over the seeds."
CLEAR = "A difference counts only if it exceeds both, and each side has three seeds."


def verdict(records: Iterable[Record], challenger: str, baseline: str) -> str:
    """Markdown: a verdict, with its intervals, for each such pair of systems that share their data.

    Ablations are left out, and so are pairs with unequal steps if there are any with equal.
    """
    runs = [record for record in records if record.kind == "run"]
    studies = [named_systems(runs, rows, TRANSFER) for rows in (lu_rows.THESIS_TRANSFER, lu_rows.TRANSFER)]
    matches = [
        (ours, theirs)
        for rows in (*studies, systems(outside_studies(runs), TRANSFER))
        for ours in rows
        for theirs in rows
        if (ours.records[0].model, theirs.records[0].model) == (challenger, baseline)
        and ours.records[0].corpus_digest == theirs.records[0].corpus_digest
    ]
    fair = [match for match in matches if len({row.records[0].training.get("steps") for row in match}) == 1]
    return "\n\n".join(_verdict(*match) for match in fair or matches) or "There are no records to compare."


def outcome(gaps: Iterable[Gap | Difference], rival: str) -> str:
    """How a system with these differences stands to its rival, as the end of a sentence."""
    gaps = list(gaps)
    if few := [gap.difference.value for gap in gaps if isinstance(gap, Gap) and gap.seeds < FEWEST_SEEDS]:
        leads = f"{sum(value > 0 for value in few)} of {len(few)} measures"
        return f"scores above {rival} on {leads}, but there are too few seeds for a verdict"
    if (signs := {gap.sign for gap in gaps}) == {1}:
        return f"beats {rival}: it is ahead on every measure"
    return {
        (True, False): f"is ahead of {rival} on some measures, and within noise on the others",
        (True, True): f"does not simply beat {rival}: it is ahead on some measures and behind on others",
        (False, True): f"does not beat {rival}: it is behind on some measures and ahead on none",
        (False, False): f"does not beat {rival}: every difference is within noise",
    }[1 in signs, -1 in signs]


def difference_table(records: Iterable[Record], rows: Iterable[Row], reference: Row) -> Table:
    """Each row's transfer scores less those of the reference."""
    records = list(records)
    theirs = named_systems(records, [reference], TRANSFER)
    found = named_systems(records, (row for row in rows if row != reference), TRANSFER) if theirs else []
    columns = {}
    for criterion in TRANSFER_CRITERIA:
        gaps = (compare(criterion, row.records, theirs[0].records) for row in found)
        columns[criterion.title] = [gap.spelt(criterion.digits) for gap in gaps]
    return table_of(found, columns, f"Each row less {reference.title or reference.name}. {CAVEAT} {CLEAR}")


def _verdict(ours: System, theirs: System) -> str:
    gaps = [compare(criterion, ours.records, theirs.records) for criterion in TRANSFER_CRITERIA]
    steps = {row.records[0].training.get("steps", 0) for row in (ours, theirs)}
    budget = f" after {max(steps):,} steps" if len(steps) == 1 and all(steps) else ""
    lines = [f"**On {ours.records[0].corpus}{budget}, {ours.label} {outcome(gaps, theirs.label)}.**", ""]
    for criterion, gap in zip(TRANSFER_CRITERIA, gaps, strict=True):
        lines.append(f"- {criterion.title}: {gap.spelt(criterion.digits)}")
    return "\n".join(lines + ["", f"{CAVEAT} {CLEAR}"] * (gaps[0].seeds >= FEWEST_SEEDS))
