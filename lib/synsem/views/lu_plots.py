"""Figures of the thesis's experiments, from records."""

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from synsem.evaluation import lu_rows
from synsem.evaluation.criteria import GENERATION
from synsem.evaluation.generation import REAL
from synsem.evaluation.published import published_by_lu
from synsem.evaluation.rows import Row
from synsem.metrics.bleu import ORDERS, cumulative_bleu
from synsem.models.base import SPACES
from synsem.training.records import Record
from synsem.views.lu_tables import GENERATION_COLUMNS
from synsem.views.style import COLOURS, GREY, SYSTEM_COLOURS, model_colour, panels
from synsem.views.systems import TITLES, named_systems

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
