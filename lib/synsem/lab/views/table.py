"""What every view is made of: tables of plain text, pages, and one look for figures."""

import base64
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, Self

import pandas as pd
import seaborn as sns
from matplotlib import pyplot as plt
from matplotlib.figure import Figure

from synsem.models.registry import MODELS

_THREE_DIGITS = "{:.3g}".format
NO_MATHS = "tex2jax_ignore mathjax_ignore"  # or two dollar signs in a sentence would become a formula


@dataclass(frozen=True, repr=False)
class Table:
    """A DataFrame of finished cells, and a note on how to read it."""

    frame: pd.DataFrame
    note: str = ""
    numbers: pd.DataFrame | None = None  # in a table of scores: our means, unrounded, under the same labels

    @classmethod
    def of(
        cls, columns: Mapping[str, Sequence[Any]], *, index: Sequence[Any] | None = None, note: str = ""
    ) -> Self:
        """From columns of text or numbers. Rows are numbered from 1 unless `index` names them."""
        frame = pd.DataFrame(dict(columns), index=None if index is None else list(index))
        if index is None:
            frame.index += 1
        return cls(frame, note)

    @classmethod
    def of_rows(cls, rows: Mapping[str, Any], headings: Sequence[str] | None = None, note: str = "") -> Self:
        """From rows by name. Each is a sequence of cells under `headings`, or a dict of cells by heading."""
        return cls(pd.DataFrame([*rows.values()], index=[*rows], columns=headings), note)

    def transposed(self) -> Self:
        """With its rows as columns."""
        return type(self)(self.frame.T, self.note, None if self.numbers is None else self.numbers.T)

    def __repr__(self) -> str:
        if self.frame.empty:
            return "No records."
        return f"{self.frame.to_string(float_format=_THREE_DIGITS)}\n{self.note}".rstrip()

    def _repr_html_(self) -> str:
        return self.html()

    def html(self) -> str:
        """HTML in which every cell is escaped."""
        if self.frame.empty:
            return "<p>No records.</p>"
        with pd.option_context("display.max_colwidth", None):
            table = self.frame.to_html(border=0, justify="left", float_format=_THREE_DIGITS)
        table = re.sub("<(td|th)>", r'<\1 style="text-align:left">', table)
        note = f"<p><small>{escape(self.note)}</small></p>" if self.note else ""
        return f'<div class="{NO_MATHS}">{" ".join(table.split())}{note}</div>'

    def markdown(self) -> str:
        """A Markdown table; nested column names are joined."""
        names = [": ".join(filter(None, name)) if isinstance(name, tuple) else name for name in self.frame]
        rows = [["", *names], ["---"] * (len(names) + 1), *self.frame.itertuples()]
        lines = ["| " + " | ".join(str(cell).replace("|", r"\|") for cell in row) + " |" for row in rows]
        return "\n".join([*lines, "", self.note]).rstrip()


def number_cell(value: Any) -> str:
    """One decimal, or a blank for none."""
    return "" if value is None else f"{value:.1f}"


# One look for every figure: syntax is always blue, and content always orange.


COLOURS = {"syntax": "#0072b2", "content": "#e08600"}
GREY = "#6b6b6b"
SYSTEM_COLOURS = ("#009e73", "#a23b8f", "#c8352b", "#333333", "#8c6d31", "#56b4e9")  # never a space's colour


def model_colour(model: str) -> str:
    """A registered model's colour, in every figure; grey for a baseline."""
    colours = [*(SYSTEM_COLOURS[i] for i in (4, 1, 2, 0, 5, 3, 4)), "#5b2fd1"]  # in the registry's order
    colours += ["#e377c2", "#7a9a01", "#00696b"]  # for models to come
    return colours[[*MODELS].index(model) % len(colours)] if model in MODELS else GREY


def panels(
    columns: int = 1, *, width: float = 3.6, height: float = 2.9, **options: Any
) -> tuple[Figure, Sequence[Any]]:
    """A row of axes. The figure shows once, as the value of a cell."""
    sns.set_theme(context="paper", style="whitegrid", palette=SYSTEM_COLOURS, font_scale=1.1)
    figure, axes = plt.subplots(
        1, columns, figsize=(width * columns, height), dpi=90, layout="constrained", squeeze=False, **options
    )
    plt.close(figure)
    return figure, axes[0]


# Self-contained HTML pages, and the pictures in them.


STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 72em; margin: 2em auto; padding: 0 1em; color: #222 }
div { overflow-x: auto }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: 0.25em 0.7em; border-bottom: 1px solid #ddd }
thead { background: #f3f5f7 }
h2 { margin-top: 1.8em }
"""


def page(title: str, parts: Iterable[str]) -> str:
    """A whole page of these pieces of HTML."""
    head = f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(title)}</title>'
    return "\n".join([f"{head}<style>{STYLE}</style>", *parts, "</html>"])


def picture(content: Figure | str, description: str, style: str = "max-width:100%") -> str:
    """A figure or an SVG as an image. Unlike inline SVG, that survives in a notebook that is not trusted."""
    if isinstance(content, Figure):
        content.savefig(buffer := io.BytesIO(), format="png")
        kind, data = "png", buffer.getvalue()
    else:
        kind, data = "svg+xml", content.encode(errors="replace")
    source = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
    return f'<img alt="{escape(description)}" style="{style}" src="{source}">'
