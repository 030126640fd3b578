"""The released widgets for one model, which `transfer_panel` and `interpolation_panel` supersede."""

from typing import NamedTuple

import ipywidgets as widgets

from synsem.errors import InputError
from synsem.lab.views.table import COLOURS
from synsem.lab.widgets.shell import (
    StillBox,
    as_text,
    empty_notice,
    is_same,
    unknown_notice,
    why_unchanged,
    why_unmoved,
    wide,
    wrong_ends,
)
from synsem.models.base import SPACES, SentenceModel, shares_of
from synsem.parsing.parse import parse
from synsem.trees.distance import tree_distance

STEPS = 11  # of a slider, ends included


def share_slider(description: str, **style: str) -> widgets.FloatSlider:
    """From 0% to 100%."""
    options = {"min": 0, "max": 1, "step": 1 / (STEPS - 1), "readout_format": ".0%"}
    return widgets.FloatSlider(0, description=description, **options, **wide(**style))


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


def between(model: SentenceModel, a: str, b: str, syntax: float, content: float) -> tuple[str, str]:
    """The sentence that lies these shares of the way from `a` to `b`, and a notice if anything is amiss."""
    if notice := empty_notice({"first sentence": a, "second sentence": b}):
        return "", notice
    try:
        ends = model.encode([a, b])
    except InputError as error:
        return "", f"The model cannot read this: {error}."
    here, start, end = model.decode(ends.between([(syntax, content), (0, 0), (1, 1)]))
    lines = [why_unmoved(start, here, (syntax, content)), *wrong_ends((a, b), (start, end))]
    return here, " ".join(filter(None, [*lines, unknown_notice(model, a, b)]))


def interpolation_widget(model: SentenceModel, a: str, b: str) -> StillBox:
    """Two sentences to type, two sliders, and what lies there."""
    boxes = [widgets.Text(text, description=name, **wide()) for name, text in (("From", a), ("To", b))]
    sliders = [share_slider(space.capitalize(), handle_color=COLOURS[space]) for space in SPACES]
    answer, notice = (widgets.HTML(description=name, **wide()) for name in ("There", " "))

    def update(_change: object = None) -> None:
        text, trouble = between(model, *(control.value for control in boxes + sliders))
        answer.value, notice.value = as_text(text, "b"), as_text(trouble, "i")

    for control in boxes + sliders:
        control.observe(update, "value")
    update()
    return StillBox([*boxes, *sliders, answer, notice])
