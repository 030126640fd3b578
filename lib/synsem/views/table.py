"""A table that shows whole cells, as plain text, in a notebook, a page, a terminal or Markdown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, Self

import pandas as pd

_THREE_DIGITS = "{:.3g}".format
NO_MATHS = "tex2jax_ignore mathjax_ignore"  # or two dollar signs in a sentence would become a formula


@dataclass(frozen=True, repr=False)
class Table:
    """A DataFrame of finished cells, and a note on how to read it."""

    frame: pd.DataFrame
    note: str = ""

    @classmethod
    def of(
        cls, columns: Mapping[str, Sequence[Any]], *, index: Sequence[Any] | None = None, note: str = ""
    ) -> Self:
        """From columns of text or numbers. Rows are numbered from 1 unless `index` names them."""
        frame = pd.DataFrame(dict(columns), index=None if index is None else list(index))
        if index is None:
            frame.index += 1
        return cls(frame, note)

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
        table = table.replace("<td>", '<td style="text-align:left">').replace(
            "<th>", '<th style="text-align:left">'
        )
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
