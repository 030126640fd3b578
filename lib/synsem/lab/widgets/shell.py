"""What the widgets share: controls, notices, layout, and still pictures for wherever no kernel runs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from synsem.errors import InputError
from synsem.lab.views.table import COLOURS, GREY, NO_MATHS
from synsem.models.base import SentenceModel
from synsem.models.loom.model import Loom
from synsem.models.registry import MODELS, load, model_class, shipped_models
from synsem.nn.trainable import MODEL_FORMAT
from synsem.storage import read_document
from synsem.text.tokens import tokenise


def wide(**style: str) -> dict[str, Any]:
    """Options that line a control up with the others."""
    return {
        "layout": widgets.Layout(width="42em", max_width="95%"),
        "style": {"description_width": "6em", **style},
    }


def as_text(text: str, tag: str = "span") -> str:
    """HTML that shows this text as it is, with no markup and no formulas."""
    return f'<{tag} class="{NO_MATHS}">{escape(text)}</{tag}>'


def empty_notice(texts: Mapping[str, str]) -> str:
    """What to type, if one of these named boxes is empty."""
    return next((f"Type the {name}." for name, text in texts.items() if not text.strip()), "")


def unknown_notice(model: SentenceModel, *texts: str) -> str:
    """The words of these sentences that the model does not know, if any."""
    unknown = dict.fromkeys(word for text in texts for word in model.unknown_words(text))
    return f"Words that it does not know: {', '.join(unknown)}" if unknown else ""


# Still pictures of widgets, for wherever no kernel runs: the site, a report, a code host.


CAPTION = "This is a still picture. To use the widget, run the cells in JupyterLab: Run → Run All Cells."
_FIELD = "display:inline-block;padding:0.15em 0.6em;border:1px solid #bbb;background:white"
_BUTTON = "display:inline-block;padding:0.2em 1em;margin-right:3px"


class StillBox(widgets.VBox):
    """A column of widgets that leaves a picture of itself in the cell's output.

    Use it in place of a widget's outermost `VBox`. Answers go in `widgets.HTML`, and drawings in
    `table.picture`, because an untrusted notebook loses inline SVG and style sheets.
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


# What the playground's widgets share: checking what is typed, and laying it out.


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
    style["background"] = "white" if colour else None  # the blue is too dim on a dark theme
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


# What the widgets say when an output could puzzle: it has not changed, or it is not what was typed.


def is_same(a: str, b: str) -> bool:
    """Whether two sentences differ in no more than capitals and spacing, which some models do not keep."""
    return tokenise(a.lower()) == tokenise(b.lower())


def why_unchanged(model: SentenceModel, edits: int) -> str:
    """Why a transfer gave back its sentence, which is `edits` from the wanted shape."""
    if edits == 0:
        return "The sentence is unchanged, because it already has this shape."
    if isinstance(model, Loom):
        return (
            "The sentence is unchanged, because Loom found no draft whose gain in shape was worth "
            "its cost in words, meaning or grammar."
        )
    return "The sentence is unchanged, because the new syntax vector did not change the decoder's choices."


def wrong_ends(typed: Sequence[str], written: Sequence[str]) -> list[str]:
    """A line for each end of a walk at which the model does not write the sentence that was typed."""
    return [
        f"The walk {verb} at “{end}”, not at your sentence: that is what the model makes of its vectors."
        for verb, text, end in zip(("starts", "ends"), typed, written, strict=False)
        if not is_same(text, end)
    ]


def why_unmoved(start: str, here: str, shares: Sequence[float]) -> str:
    """Why a walk's sentence is still its first, if it is, after these shares of the way."""
    if any(shares) and is_same(start, here):
        return (
            "This is still the walk's first sentence: the vectors have not changed enough to change a word."
        )
    return ""


# The models that the playground offers.


FIRST = ("loom", "ta-vae")


class Shelf:
    """The shipped models by title, then users' own by their folders' names. Each is opened when first used.

    `places` are models' folders, or folders of them such as `outputs/runs`.
    """

    def __init__(self, places: Iterable[str | PathLike[str]] = ()) -> None:
        names = dict.fromkeys([*FIRST, *shipped_models()])
        self._where: dict[str, str | Path] = {model_class(name).title: name for name in names}
        self._kinds = {model_class(name).title: model_class(name) for name in names}
        self._opened: dict[str, SentenceModel] = {}
        self.shipped = [*self._where]
        for place in (Path(place).expanduser() for place in places):
            for file in [*place.glob("config.json"), *sorted(place.glob("*/config.json"))]:
                self._add(file.parent)

    def __getitem__(self, name: str) -> SentenceModel:
        if name not in self._opened:
            self._opened[name] = load(self._where[name])
        return self._opened[name]

    def names(self, wanted: Callable[[type[SentenceModel]], bool] = lambda _: True) -> list[str]:
        """The models whose class passes this test."""
        return [name for name, kind in self._kinds.items() if wanted(kind)]

    def _add(self, folder: Path) -> None:
        try:
            kind = MODELS[read_document("model", MODEL_FORMAT, folder / "config.json")["model"]]
        except (InputError, KeyError):
            return
        name = folder.name if folder.name not in self._where else str(folder)
        self._where[name], self._kinds[name] = folder, kind
