"""What notebooks show besides results: the library's source, and exercises that check themselves."""

import inspect
import textwrap
from collections.abc import Callable
from html import escape
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from IPython.display import Markdown

from synsem.lab.views.table import GREY, SYSTEM_COLOURS


def show(*functions: Callable[..., Any]) -> Markdown:
    """The source of these functions, as a highlighted block, so that the book cannot drift from the code."""
    sources = (textwrap.dedent(inspect.getsource(getattr(f, "py_func", f))) for f in functions)
    return Markdown("```python\n" + "\n\n".join(sources) + "```")


# Exercises that check themselves. A wrong answer gets a remark, never an exception: the notebook runs on.


Result = Literal["Not answered yet", "Right", "Not yet"]
_COLOURS = {"Not answered yet": GREY, "Right": SYSTEM_COLOURS[0], "Not yet": SYSTEM_COLOURS[2]}


class Mark(NamedTuple):
    """What an answer earned, shown as the value of a cell."""

    result: Result
    remark: str = ""

    def __repr__(self) -> str:
        return f"{self.result}. {self.remark}".strip()

    def _repr_html_(self) -> str:
        return f'<b style="color: {_COLOURS[self.result]}">{self.result}.</b> {escape(self.remark)}'


def check(answer: Any, expected: Any, *, tolerance: float = 1e-4, hint: str = "") -> Mark:
    """Compare an answer with what another route gives. None is no answer. `tolerance` is absolute."""
    if answer is None or answer is ...:
        return Mark("Not answered yet")
    fault = _fault(answer, expected, tolerance)
    return Mark("Right") if fault is None else Mark("Not yet", f"{fault} {hint}".strip())


def _fault(answer: Any, expected: Any, tolerance: float) -> str | None:
    ours, theirs = _numbers(expected), _numbers(answer)
    if ours is None:
        return None if theirs is None and answer == expected else f"It is not {answer!r}."
    if theirs is None:
        return "The answer should be made of numbers."
    if theirs.shape != ours.shape:
        return f"Its shape is {theirs.shape}, and should be {ours.shape}."
    if np.allclose(theirs, ours, rtol=0, atol=tolerance):
        return None
    return f"It is off by up to {np.abs(theirs - ours).max():.3g}."


def _numbers(value: Any) -> np.ndarray | None:
    if isinstance(value, torch.Tensor):
        return value.detach().cpu().double().numpy()
    if isinstance(value, list | tuple) and value:
        parts = [_numbers(part) for part in value]
        is_even = len({None if part is None else part.shape for part in parts}) == 1
        return np.array(parts) if is_even and parts[0] is not None else None
    return np.asarray(value, dtype=float) if isinstance(value, int | float | np.number | np.ndarray) else None
