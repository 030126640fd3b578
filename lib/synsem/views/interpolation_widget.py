"""Walking between two sentences, with a slider for each space."""

import ipywidgets as widgets

from synsem.errors import InputError
from synsem.models.base import SPACES, SentenceModel
from synsem.views.controls import as_text, empty_notice, share_slider, unknown_notice, wide
from synsem.views.explanations import why_unmoved, wrong_ends
from synsem.views.stills import StillBox
from synsem.views.style import COLOURS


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
