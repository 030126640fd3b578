"""Still pictures of widgets, for wherever no kernel runs: the site, a report, a code host."""

from html import escape
from typing import Any

import ipywidgets as widgets

from synsem.views.table import NO_MATHS

CAPTION = "This is a still picture. To use the widget, run the cells in JupyterLab: Run → Run All Cells."
_FIELD = "display:inline-block;padding:0.15em 0.6em;border:1px solid #bbb;background:white"
_BUTTON = "display:inline-block;padding:0.2em 1em;margin-right:3px"


class StillBox(widgets.VBox):
    """A column of widgets that leaves a picture of itself in the cell's output.

    Use it in place of a widget's outermost `VBox`. Answers go in `widgets.HTML`, and drawings in
    `pages.picture`, because an untrusted notebook loses inline SVG and style sheets.
    """

    def still(self) -> str:
        """The controls as they stand, in plain HTML."""
        frame = "border:1px solid #ddd;border-radius:4px;padding:0.7em;background:white;color:#111"
        caption = f'<div style="background:#fff6d6;font-size:14px;padding:0.3em 0.7em">{CAPTION}</div>'
        return f'<div class="synsem-still {NO_MATHS}" style="{frame}">{caption}{draw(self)}</div>'

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        bundle = super()._repr_mimebundle_(**options) or {}
        return {**bundle, "text/plain": "A widget: run this cell to use it.", "text/html": self.still()}


def draw(widget: widgets.Widget) -> str:
    """A widget and those in it. It uses inline styles alone, which survive in an untrusted notebook."""
    if isinstance(widget, widgets.Box):
        row = "display:flex;flex-wrap:wrap;align-items:center" if isinstance(widget, widgets.HBox) else ""
        return f'<div style="{row}">{"".join(map(draw, widget.children))}</div>'
    if isinstance(widget, widgets.Button):
        label, face = "", _button(widget.description, widget.button_style == "primary")
    else:
        label, face = getattr(widget, "description", "").strip(), _face(widget)
    if label:
        look = "display:inline-block;min-width:6.5em;margin-right:0.6em;text-align:right;font-size:14px"
        face = f'<span style="{look}">{escape(label)}</span>{face}'
    return f'<div style="margin:0.25em 0.5em 0.25em 0">{face}</div>'


def _face(widget: Any) -> str:
    if isinstance(widget, widgets.HTML):
        return widget.value
    if isinstance(widget, widgets.Label):
        return escape(widget.value)
    if isinstance(widget, widgets.Checkbox):
        return "☑" if widget.value else "☐"
    if isinstance(widget, widgets.Text | widgets.Textarea):
        colour = (widget.style.text_color or "#111") if widget.value else "#999"
        text = escape(widget.value or widget.placeholder.strip("\u200b")) or "&nbsp;"
        return f'<span style="{_FIELD};min-width:14em;white-space:pre-wrap;color:{colour}">{text}</span>'
    if isinstance(widget, widgets.FloatSlider | widgets.IntSlider):
        return _slider(widget)
    if isinstance(widget, widgets.ToggleButtons):
        labels = (option[0] if isinstance(option, tuple) else option for option in widget.options)
        return "".join(_button(str(label), index == widget.index) for index, label in enumerate(labels))
    chosen = getattr(widget, "label", None) or getattr(widget, "value", "")
    text = ", ".join(map(str, chosen)) if isinstance(chosen, list | tuple) else str(chosen)
    arrow = " ▾" if hasattr(widget, "options") else ""
    return f'<span style="{_FIELD};font-size:14px">{escape(text)}{arrow}</span>'


def _button(text: str, is_pressed: bool) -> str:
    colours = "background:#555;color:white" if is_pressed else "background:#eee"
    return f'<span style="{_BUTTON};font-size:14px;{colours}">{escape(text)}</span>'


def _slider(slider: Any) -> str:
    share = (slider.value - slider.min) / ((slider.max - slider.min) or 1)
    before, after = (
        f'<span style="display:inline-block;width:{12 * part:.1f}em;height:3px;background:#bbb;'
        'vertical-align:middle"></span>'
        for part in (share, 1 - share)
    )
    handle = f'<span style="color:{slider.style.handle_color or "#555"}">●</span>'
    return (
        f'{before}{handle}{after} <span style="font-size:14px">{slider.value:{slider.readout_format}}</span>'
    )
