"""What the playground's widgets share: checking what is typed, and laying it out."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from typing import Any

import ipywidgets as widgets

from synsem.errors import InputError
from synsem.models.base import SentenceModel
from synsem.models.loom.model import Loom
from synsem.text.tokens import tokenise
from synsem.views.controls import empty_notice, unknown_notice
from synsem.views.stills import StillBox
from synsem.views.style import COLOURS, GREY
from synsem.views.table import NO_MATHS

LONGEST = 30  # tokens: about what the shipped models were trained on
CELL = "padding:0.3em 0.7em;text-align:left;vertical-align:top;border-bottom:1px solid #ddd;background:white"


class Panel(StillBox):
    """Controls, and the answer that `view` gives for their values."""

    def __init__(self, view: Callable[..., str], rows: Sequence[Mapping[str, Any]], name: str) -> None:
        self.view, self.controls = view, {key: control for row in rows for key, control in row.items()}
        self.answer = widgets.HTML()
        wrapped = widgets.Layout(flex_flow="row wrap", align_items="center")
        super().__init__([*(widgets.HBox([*row.values()], layout=wrapped) for row in rows), self.answer])
        self.add_class(f"synsem-{name}")
        for control in self.controls.values():
            control.observe(self.update, "value")
        self.update()

    def update(self, _change: object = None) -> None:
        """Show the answer to the controls as they stand, or what is wrong with them."""
        try:
            html = self.view(**{key: control.value for key, control in self.controls.items()})
        except InputError as error:
            message = str(error).rstrip(".")
            html = notice(f"{message[:1].upper()}{message[1:]}.")
        style = "font-size:17px;line-height:1.45;background:white;color:#111;padding:0.5em"
        self.answer.value = f'<div class="{NO_MATHS}" style="{style}">{html}</div>'


class Clicks(widgets.Button, widgets.ValueWidget):
    """A button whose value counts its clicks."""

    def __init__(self, description: str) -> None:
        super().__init__(description=description, value=0, layout=widgets.Layout(margin="0 1em"))
        self.on_click(lambda _: setattr(self, "value", self.value + 1))


def sentence_box(description: str, text: str, colour: str = "") -> widgets.Text:
    """A box with type large enough for a projector."""
    style = {"description_width": "6.5em", "font_size": "17px", "text_color": COLOURS.get(colour)}
    return widgets.Text(text, description=description, style=style, layout=widgets.Layout(width="95%"))


def menu(description: str, options: Any, **more: Any) -> widgets.Dropdown:
    """A drop-down list that lines up with the boxes."""
    return widgets.Dropdown(
        description=description, options=options, style={"description_width": "6.5em"}, **more
    )


def slider(description: str, value: float, colour: str = "") -> widgets.FloatSlider:
    """From 0 to 1."""
    style = {"description_width": "6.5em", "handle_color": COLOURS.get(colour)}
    layout = widgets.Layout(width="30em")
    return widgets.FloatSlider(
        value, min=0, max=1, step=0.05, description=description, style=style, layout=layout
    )


def check_typed(texts: Mapping[str, str]) -> None:
    """Refuse an empty or an overlong box, by its name."""
    tokens = {name: tokenise(text) for name, text in texts.items()}
    if message := empty_notice({name: " ".join(found) for name, found in tokens.items()}):
        raise InputError(message)
    for name, found in tokens.items():
        if len(found) > LONGEST:
            raise InputError(
                f"the {name} has {len(found):,} words and marks, and {LONGEST} is the limit here"
            )


def in_haste(model: SentenceModel) -> dict[str, Any]:
    """The decoding options for a widget that shows many sentences at once."""
    return {"quick": True} if isinstance(model, Loom) else {}


def notice(text: str) -> str:
    """A line of explanation."""
    return f'<p style="color:{GREY};font-size:14px;margin:0.4em 0">{escape(text)}</p>' if text else ""


def unknown_lines(models: Mapping[str, SentenceModel], *texts: str) -> str:
    """A notice for each model that does not know some of these words."""
    found = {name: unknown_notice(model, *texts) for name, model in models.items()}
    return "".join(notice(f"{name}. {text}") for name, text in found.items() if text)


def grid(heads: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """A table. The headings are text, and the cells are HTML."""
    head = "".join(f'<th style="{CELL};font-size:14px;color:{GREY}">{escape(text)}</th>' for text in heads)
    body = ("".join(f'<td style="{CELL}">{cell}</td>' for cell in row) for row in rows)
    lines = "".join(f"<tr>{row}</tr>" for row in (head, *body))
    style = "border-collapse:collapse;font-size:17px;color:#111;margin:0;table-layout:auto"
    return f'<table style="{style}">{lines}</table>'
