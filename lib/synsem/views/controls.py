"""The parts that the widgets share."""

from collections.abc import Mapping
from html import escape
from typing import Any

import ipywidgets as widgets

from synsem.models.base import SentenceModel
from synsem.views.table import NO_MATHS

STEPS = 11  # of a slider, ends included


def wide(**style: str) -> dict[str, Any]:
    """Options that line a control up with the others."""
    return {
        "layout": widgets.Layout(width="42em", max_width="95%"),
        "style": {"description_width": "6em", **style},
    }


def share_slider(description: str, **style: str) -> widgets.FloatSlider:
    """From 0% to 100%."""
    options = {"min": 0, "max": 1, "step": 1 / (STEPS - 1), "readout_format": ".0%"}
    return widgets.FloatSlider(0, description=description, **options, **wide(**style))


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
