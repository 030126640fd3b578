"""Training curves, from records."""

from collections.abc import Mapping
from typing import Any

from matplotlib.figure import Figure

from synsem.training.records import Record
from synsem.views.style import COLOURS, GREY, panels
from synsem.views.systems import TITLES


def plot_spaces(record: Record) -> Figure:
    """The dev loss, and the three signs of a collapse for each space."""
    figure, (loss, *others) = panels(4, width=2.6, height=2.6)
    _line(loss, record, "dev_nll", color=GREY)
    loss.set(xlabel="step", ylabel="NLL, nats per sentence")
    headings = {"kl": "KL, nats per sentence", "information": "I(x; z), nats", "active": "active units"}
    for axis, (name, heading) in zip(others, headings.items(), strict=True):
        for (space, colour), style in zip(COLOURS.items(), ("-", "--"), strict=True):
            _line(axis, record, f"dev_{name}_{space}", color=colour, linestyle=style, label=space)
        axis.set(xlabel="step", ylabel=heading, ylim=(0, 1.1 * axis.get_ylim()[1]))
    others[0].legend()
    figure.suptitle(_title(record))
    return figure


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


def plot_heads(record: Record) -> Figure:
    """Each multitask head's accuracy beside its adversary's, coloured by the space that it reads."""
    figure, axes = panels(2, width=4.2)
    tasks = (("tree", "syntax", "content", "decisions right"), ("words", "content", "syntax", "words found"))
    for axis, (task, home, away, heading) in zip(axes, tasks, strict=True):
        _line(axis, record, f"dev_{task}_accuracy", color=COLOURS[home], label=f"multitask head, from {home}")
        adversary = {"color": COLOURS[away], "linestyle": "--", "label": f"adversary, from {away}"}
        _line(axis, record, f"dev_{task}_adversary_accuracy", **adversary)
        axis.set(xlabel="step", ylabel=f"share of {heading}", title=f"Predicting the {task}", ylim=(0, 1.03))
        axis.legend(loc="lower right")
    figure.suptitle(_title(record))
    return figure


def _title(record: Record) -> str:
    return f"{TITLES.get(record.model, record.model)} on {record.corpus} dev"


def _line(axis: Any, record: Record, name: str, **style: Any) -> None:
    axis.plot([row["step"] for row in record.curves], [row[name] for row in record.curves], **style)
