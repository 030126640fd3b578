"""The tour's widget: type two sentences, see the transfer, and slide between them."""

from html import escape
from typing import NamedTuple

import ipywidgets as widgets

from synsem.errors import InputError
from synsem.models.base import SentenceModel
from synsem.views.style import COLOURS
from synsem.views.table import NO_MATHS

STEPS = 11


class TransferView(NamedTuple):
    """What the widget shows for one state of its controls."""

    transfer: str = ""
    between: str = ""
    notice: str = ""


def transfer_view(model: SentenceModel, content: str, exemplar: str, space: str, step: int) -> TransferView:
    """The transfer, and the sentence `step` tenths of the way to the exemplar; or what is wrong."""
    for name, text in (("content sentence", content), ("exemplar", exemplar)):
        if not text.strip():
            return TransferView(notice=f"Type the {name}.")
    try:
        [transfer] = model.transfer(content=[content], syntax=[exemplar])
        path = model.interpolate(content, exemplar, space=space, steps=STEPS)
    except InputError as error:
        return TransferView(notice=f"The model cannot read this: {error}.")
    unknown = dict.fromkeys(model.unknown_words(content) + model.unknown_words(exemplar))
    return TransferView(
        transfer, path[step], f"Words that it does not know: {', '.join(unknown)}" if unknown else ""
    )


def transfer_widget(model: SentenceModel, content: str, exemplar: str) -> widgets.VBox:
    """The controls and their answers."""
    wide = {"layout": widgets.Layout(width="42em", max_width="95%"), "style": {"description_width": "6em"}}
    boxes = [
        widgets.Text(
            text, description=name.capitalize(), **wide | {"style": wide["style"] | {"text_color": colour}}
        )
        for name, text, colour in (
            ("content", content, COLOURS["content"]),
            ("exemplar", exemplar, COLOURS["syntax"]),
        )
    ]
    space = widgets.ToggleButtons(options=["syntax", "content", "both"], description="Move", **wide)
    space.style.button_width = "8em"
    slider = widgets.FloatSlider(
        0, min=0, max=1, step=1 / (STEPS - 1), description="How far", readout_format=".0%", **wide
    )
    transfer, between = (widgets.HTML(description=name, **wide) for name in ("Transfer", "On the way"))
    notice = widgets.HTML(description=" ", **wide)

    def update(_change: object = None) -> None:
        view = transfer_view(
            model, boxes[0].value, boxes[1].value, space.value, round(slider.value * (STEPS - 1))
        )
        for label, text, tag in zip((transfer, between, notice), view, ("b", "b", "i"), strict=True):
            label.value = f'<{tag} class="{NO_MATHS}">{escape(text)}</{tag}>'

    for control in (*boxes, space, slider):
        control.observe(update, "value")
    update()
    return widgets.VBox([*boxes, transfer, space, slider, between, notice])
