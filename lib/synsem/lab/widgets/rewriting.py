"""Showing rewrites: the changed words marked and the refusals explained, on a page or in a widget."""

import re
from difflib import SequenceMatcher
from html import escape

import ipywidgets as widgets

from synsem.errors import InputError, MissingModelError
from synsem.lab.views.table import NO_MATHS
from synsem.lab.widgets.shell import StillBox, as_text, wide
from synsem.rewriting.calls import MIN_CONFIDENCE, Rewrite, rewrite
from synsem.rewriting.constructions import CONSTRUCTIONS
from synsem.rewriting.rewriter import shipped_rewriter

PARAGRAPH = (
    "A storm damaged the old footbridge last winter. The repairs cost £12,400. Volunteers have replaced "
    "most of the planks, and the path reopened in May. The council will inspect the railings every spring. "
    "Walkers often stop there to watch the herons."
)
_CELL = 'style="text-align:left;vertical-align:top;padding:0.2em 0.8em 0.2em 0"'


def missing_rewriter() -> str | None:
    """Why the rewriter cannot run on this machine, if its base model cannot be had."""
    try:
        shipped_rewriter()
    except MissingModelError as error:
        return f"The rewriter's examples are left out: {error}."
    return None


def marked(sentence: Rewrite) -> str:
    """The sentence as HTML, with the words that are new or have moved marked."""
    old, new = (re.findall(r"\w+\s*|\W\s*", text) for text in (sentence.source, sentence.text))
    before, after = ([word.strip().lower() for word in side] for side in (old, new))
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    parts = []
    for kind, _, _, start, end in matcher.get_opcodes():
        text = "".join(new[start:end])
        words, look = text.rstrip(), 'style="background-color:#cfe8f7;color:#111"'
        parts.append(
            escape(text)
            if kind == "equal" or not words
            else f"<mark {look}>{escape(words)}</mark>{text[len(words) :]}"
        )
    return "".join(parts)


def rewrite_html(done: Rewrite) -> str:
    """The whole text with its changes marked, and under it what became of each sentence."""
    parts, rows, at = [], [], 0
    for sentence in done.sentences:
        parts += [escape(done.source[at : sentence.start]), marked(sentence)]
        at = sentence.end
        note = (
            f"rewritten, with confidence {sentence.confidence:.2f}"
            if sentence.changed
            else f"left alone: {sentence.reason}"
        )
        look = "normal" if sentence.changed else "italic"  # a grey would fade into one theme or the other
        cells = "".join(f"<td {_CELL}>{escape(text)}</td>" for text in (sentence.source, note))
        rows.append(f'<tr style="font-style:{look}">{cells}</tr>')
    text = f'<p style="white-space:pre-wrap">{"".join(parts)}{escape(done.source[at:])}</p>'
    table = f"<table>{''.join(rows)}</table>" if rows else as_text(f"Nothing changed: {done.reason}.", "i")
    return f'<div class="{NO_MATHS}" style="line-height:1.5;max-width:60em">{text}{table}</div>'


def rewrite_widget(text: str = PARAGRAPH, to: str = "passive") -> StillBox:
    """Paste a paragraph, pick a construction, and see what is rewritten and what is refused."""
    box = widgets.Textarea(text, description="Text", rows=5, continuous_update=False, **wide())
    shape = widgets.Dropdown(options=CONSTRUCTIONS, value=to, description="Into", **wide())
    options = {"min": 0, "max": 1, "step": 0.01, "continuous_update": False}
    bar = widgets.FloatSlider(MIN_CONFIDENCE, description="Confidence", **options, **wide())
    button, answer = widgets.Button(description="Rewrite", button_style="primary"), widgets.HTML()

    def update(_change: object = None) -> None:
        try:
            answer.value = rewrite_html(rewrite(box.value, to=shape.value, min_confidence=bar.value))
        except InputError as error:
            answer.value = as_text(f"Nothing was rewritten: {error}.", "i")

    for control in (box, shape, bar):
        control.observe(update, "value")
    button.on_click(update)
    update()
    return StillBox([box, shape, bar, button, answer])
