"""Showing the library's own source in a notebook, so that the book cannot drift from the code."""

import inspect
import textwrap
from collections.abc import Callable
from typing import Any

from IPython.display import Markdown


def show(*functions: Callable[..., Any]) -> Markdown:
    """The source of these functions, as a highlighted block."""
    sources = (textwrap.dedent(inspect.getsource(getattr(f, "py_func", f))) for f in functions)
    return Markdown("```python\n" + "\n\n".join(sources) + "```")
