"""How far the replication's runs are from converging."""

from collections.abc import Iterable, Sequence

from matplotlib.figure import Figure

from synsem.evaluation import criteria as by
from synsem.evaluation import lu_rows
from synsem.evaluation.claims import THESIS
from synsem.evaluation.rows import Row
from synsem.training.records import Record
from synsem.views.scoreboard import evidence_for
from synsem.views.style import SYSTEM_COLOURS, panels
from synsem.views.systems import named_systems
from synsem.views.table import Table

KEY = by.RECONSTRUCTION.key
HEADLINES = (
    *((row, by.RECONSTRUCTION) for row in lu_rows.DOUBLED[:-1]),
    *((lu_rows.THESIS_TA_VAE, criterion) for criterion in (by.CONTENT_BLEU, by.CLOSURE)),
)


def convergence_table(records: Sequence[Record]) -> Table:
    """What twice the steps do to a row's first seed, beside the clear differences that involve that row."""
    clear = [each for claim in THESIS.claims for each in evidence_for(claim, records) if each.sign]
    cells = {}
    for row, criterion in HEADLINES:
        found = named_systems(records, [row, row.doubled()], criterion.key)
        if len(found) != 2:
            continue
        short, long = (criterion.values(system.records[0])[0] for system in found)
        gaps = [
            abs(e.gap.value) for e in clear if e.comparison.criterion is criterion and row in e.comparison
        ]
        moved = "yes" if gaps and abs(long - short) >= min(gaps) else "no"
        least = f"{min(gaps):.1f}" if gaps else "none"
        cells[f"{row.name}: {criterion.title}"] = (f"{short:.1f}", f"{long:.1f}", least, moved)
    headings = ("as in the tables", "twice the steps", "smallest gap in a verdict", "moves by more than that")
    columns = {heading: [row[i] for row in cells.values()] for i, heading in enumerate(headings)}
    return Table.of(columns, index=[*cells], note="The first seed, on test.")


def plot_levelling(records: Sequence[Record], *tables: Iterable[Row]) -> Figure:
    """A panel for each table of rows: the dev loss of every seed, once the KL weight has been annealed."""
    figure, axes = panels(len(tables), width=4.4, height=4.4)
    for axis, rows in zip(axes, tables, strict=True):
        for system, colour in zip(named_systems(records, rows, KEY), SYSTEM_COLOURS, strict=False):
            for i, record in enumerate(system.records):
                steps, losses = zip(
                    *((row["step"], row["dev_loss"]) for row in record.curves[2:]), strict=True
                )
                axis.plot(steps, losses, ".-", color=colour, label=None if i else system.label)
        axis.set(xlabel="step", ylabel="dev loss, nats per sentence")
        if axis.lines:
            axis.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), fontsize="small")
    return figure
