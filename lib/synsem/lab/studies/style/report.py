"""The page that `synsem style` writes."""

from collections.abc import Sequence
from html import escape

from synsem.lab.views.table import Table, page, picture
from synsem.rewriting.detection import MEANINGS
from synsem.rewriting.styles import Style, distinct_names

SHOWN = 10  # shapes


def rates_table(styles: Sequence[Style]) -> Table:
    """Each style's rates with their intervals; for two styles, also the difference."""
    columns = {
        name: [f"{rate:.1f} ({low:.1f} to {high:.1f})" for rate, low, high in 100 * each.intervals.to_numpy()]
        for name, each in zip(distinct_names(styles), styles, strict=True)
    }
    note = "The percentage of sentences that have each construction, with its 95% interval."
    if len(styles) == 2:
        gaps = styles[0].compare(styles[1])
        columns["difference"] = [
            f"{100 * gap:+.1f}" + " *" * clear
            for gap, clear in zip(gaps["difference"], gaps["differs"], strict=True)
        ]
        note += " A star marks a difference whose own interval leaves out 0."
    return Table.of(columns, index=[*styles[0].counts], note=note)


def style_report(styles: Sequence[Style]) -> str:
    """Sizes, rates and the commonest shapes, as one file of HTML."""
    names = distinct_names(styles)
    title = " and ".join(names)
    parts = [f"<h1>How the sentences are built: {escape(title)}</h1>"]
    parts += [f"<p>{escape(each.summary())} (mean ± standard deviation).</p>" for each in styles]
    parts += ["<h2>Constructions</h2>", picture(styles[0].plot(*styles[1:]), "The rates in the table below")]
    parts.append(rates_table(styles).html())
    for name, each in zip(names, styles, strict=True):
        shapes = each.shapes[:SHOWN]
        columns = {"%": [f"{100 * rate:.1f}" for rate in shapes["rate"]], "example": [*shapes["example"]]}
        parts += [
            f"<h2>The commonest shapes: {escape(name)}</h2>",
            Table.of(columns, index=shapes.index).html(),
        ]
    parts += ["<h2>What is counted</h2>", Table.of({"when": [*MEANINGS.values()]}, index=[*MEANINGS]).html()]
    return page(title, parts)
