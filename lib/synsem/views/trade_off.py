"""The plot that transfer comes down to: syntax moved against content kept."""

from collections.abc import Iterable

from matplotlib.figure import Figure

from synsem.evaluation.published import published
from synsem.training.records import Record
from synsem.views.style import COLOURS, GREY, SYSTEM_COLOURS, panels
from synsem.views.systems import TITLES
from synsem.views.tables import published_closure

BASELINE_MARKERS = {"copy-content": "<", "copy-exemplar": "^", "constant": "s"}


def plot_trade_off(records: Iterable[Record], *, split: str = "test") -> Figure:
    """A point per run. The dotted line is what a coin toss between the two copy baselines scores, roughly."""
    key = f"transfer/{split}"
    scored = [record for record in records if key in record.scores and record.kind != "shipped"]
    figure, axes = panels(2, width=4.8, height=3.4)
    views = (
        ("bleu_trans_content", "BLEU to the content", "closure"),
        ("content_f1", "content F1", "exemplar_gain"),
    )
    for axis, (kept, heading, moved) in zip(axes, views, strict=True):
        points = {
            model: [(r.scores[key][kept], 100 * r.scores[key][moved]) for r in scored if r.model == model]
            for model in TITLES
        }
        for number, (model, found) in enumerate(points.items()):
            if found:
                colour = GREY if model in BASELINE_MARKERS else SYSTEM_COLOURS[number % len(SYSTEM_COLOURS)]
                marker = BASELINE_MARKERS.get(model, "o")
                axis.scatter(
                    *zip(*found, strict=True), color=colour, marker=marker, label=TITLES[model], zorder=3
                )
        if points["copy-content"] and points["copy-exemplar"]:
            axis.plot(
                *zip(points["copy-content"][0], points["copy-exemplar"][0], strict=True), ":", color=GREY
            )
        axis.set_xlabel(f"content kept: {heading}", color=COLOURS["content"])
        axis.set_ylabel(f"syntax moved: {moved.replace('_', ' ')}, %", color=COLOURS["syntax"])
    if scored and split == "test":
        for model, scores in published("transfer", scored[0].corpus).items():
            colour = SYSTEM_COLOURS[[*TITLES].index(model) % len(SYSTEM_COLOURS)]
            point = scores["bleu_trans_content"], published_closure(scores)
            axes[0].scatter(*point, color=colour, marker="x", label=f"{TITLES[model]}, published")
    if scored:
        figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right center")
        figure.suptitle(f"Transfer on {scored[0].corpus} {split}")
    return figure
