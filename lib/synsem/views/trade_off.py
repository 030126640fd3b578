"""The plot that transfer comes down to: syntax moved against content kept."""

from collections.abc import Iterable
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from synsem.evaluation.published import published_by_lu
from synsem.training.records import Record
from synsem.views.style import COLOURS, GREY, model_colour, panels
from synsem.views.systems import OURS, System, thesis_systems
from synsem.views.tables import Rows, published_closure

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
