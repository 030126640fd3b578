"""The interpolation widget: a grid of syntax by content between two sentences, and a slider for each."""

from collections.abc import Sequence
from functools import lru_cache
from html import escape
from itertools import product

import numpy as np

from synsem.lab.views.table import COLOURS
from synsem.lab.widgets import shell
from synsem.lab.widgets.shell import Shelf, why_unmoved, wrong_ends
from synsem.models.base import SentenceModel


def blends(model: SentenceModel, a: str, b: str, shares: Sequence[tuple[float, float]]) -> list[str]:
    """The sentence at each (syntax, content) share of the way from `a` to `b`."""
    return model.decode(model.encode([a, b]).between(shares), **shell.in_haste(model))


@lru_cache(maxsize=8)
def blend_grid(model: SentenceModel, a: str, b: str, size: int) -> list[list[str]]:
    """Syntax moves along each row, and content down each column."""
    steps = np.linspace(0, 1, size).tolist()
    texts = blends(model, a, b, [(syntax, content) for content, syntax in product(steps, steps)])
    return [texts[row * size : (row + 1) * size] for row in range(size)]


def interpolation_html(
    shelf: Shelf, name: str, a: str, b: str, syntax: float, content: float, size: int
) -> str:
    """The sliders' sentence, and the grid with the nearest cell marked."""
    shell.check_typed({"first sentence": a, "second sentence": b})
    model, nearest = shelf[name], (round(content * (size - 1)), round(syntax * (size - 1)))
    cells, labels = blend_grid(model, a, b, size), [f"{share:.0%}" for share in np.linspace(0, 1, size)]
    is_on_grid = np.allclose(nearest, np.array([content, syntax]) * (size - 1))
    here = cells[nearest[0]][nearest[1]] if is_on_grid else blends(model, a, b, [(syntax, content)])[0]
    rows = (
        [
            f'<b style="font-size:14px;white-space:nowrap;color:{COLOURS["content"]}">content {label}</b>',
            *(f"<b>{escape(text)}</b>" if (i, j) == nearest else escape(text) for j, text in enumerate(row)),
        ]
        for i, (label, row) in enumerate(zip(labels, cells, strict=True))
    )
    ends = cells[0][0], cells[-1][-1]
    return (
        f'<p class="synsem-here" style="font-size:21px;margin:0.2em 0 0.5em">{escape(here)}</p>'
        + shell.notice(why_unmoved(ends[0], here, (syntax, content)))
        + "".join(map(shell.notice, wrong_ends((a, b), ends)))
        + shell.grid(["", *(f"syntax {label}" for label in labels)], rows)
        + shell.unknown_lines({name: model}, a, b)
    )


def interpolation_panel(shelf: Shelf, a: str, b: str, name: str = "Loom") -> shell.Panel:
    """Two sentences, a model, and a slider for each space."""
    rows = [
        {"a": shell.sentence_box("From", a)},
        {"b": shell.sentence_box("To", b)},
        {
            "name": shell.menu("Model", shelf.names(), value=name),
            "size": shell.menu("Grid", [2, 3, 5], value=3),
        },
        {space: shell.slider(space.capitalize(), 0, space) for space in COLOURS},
    ]
    return shell.Panel(lambda **values: interpolation_html(shelf, **values), rows, "interpolation")
