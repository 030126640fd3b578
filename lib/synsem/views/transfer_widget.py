"""The tour's widget: type two sentences, see the transfer, and slide between them."""

from typing import NamedTuple

import ipywidgets as widgets

from synsem.errors import InputError
from synsem.models.base import SentenceModel, shares_of
from synsem.parsing.parse import parse
from synsem.trees.distance import tree_distance
from synsem.views.controls import STEPS as STEPS
from synsem.views.controls import as_text, empty_notice, share_slider, unknown_notice, wide
from synsem.views.explanations import is_same, why_unchanged, why_unmoved, wrong_ends
from synsem.views.stills import StillBox
from synsem.views.style import COLOURS


class TransferView(NamedTuple):
    """What the widget shows for one state of its controls."""

    transfer: str = ""
    between: str = ""
    notice: str = ""


def transfer_view(model: SentenceModel, content: str, exemplar: str, space: str, step: int) -> TransferView:
    """The transfer, and the sentence `step` tenths of the way to the exemplar; or what is wrong."""
    if notice := empty_notice({"content sentence": content, "exemplar": exemplar}):
        return TransferView(notice=notice)
    try:
        [transfer] = model.transfer(content=[content], syntax=[exemplar])
        shares = shares_of(space, step / (STEPS - 1))
        there, start, end = model.decode(model.encode([content, exemplar]).between([shares, (0, 0), (1, 1)]))
    except InputError as error:
        return TransferView(notice=f"The model cannot read this: {error}.")
    lines = [
        why_unchanged(model, tree_distance(*parse([content, exemplar])))
        if is_same(transfer, content)
        else "",
        why_unmoved(start, there, shares),
        *wrong_ends((content, exemplar), (start, end) if space == "both" else (start,)),
        unknown_notice(model, content, exemplar),
    ]
    return TransferView(transfer, there, " ".join(filter(None, lines)))


def transfer_widget(model: SentenceModel, content: str, exemplar: str) -> StillBox:
    """The controls and their answers."""
    boxes = [
        widgets.Text(content, description="Content", **wide(text_color=COLOURS["content"])),
        widgets.Text(exemplar, description="Exemplar", **wide(text_color=COLOURS["syntax"])),
    ]
    space = widgets.ToggleButtons(
        options=["syntax", "content", "both"], description="Move", **wide(button_width="8em")
    )
    slider = share_slider("How far")
    transfer, between, notice = (
        widgets.HTML(description=name, **wide()) for name in ("Transfer", "On the way", " ")
    )

    def update(_change: object = None) -> None:
        view = transfer_view(
            model, boxes[0].value, boxes[1].value, space.value, round(slider.value * (STEPS - 1))
        )
        for label, text, tag in zip((transfer, between, notice), view, ("b", "b", "i"), strict=True):
            label.value = as_text(text, tag)

    for control in (*boxes, space, slider):
        control.observe(update, "value")
    update()
    return StillBox([*boxes, transfer, space, slider, between, notice])
