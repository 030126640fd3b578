"""Filling in a notebook's exercises from the solutions that are folded away under them."""

import re

from nbformat import NotebookNode

from synsem.errors import InputError

_CODE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def tagged(notebook: NotebookNode, tag: str) -> list[NotebookNode]:
    """The cells with this tag. An exercise is three: `exercise`, `check` and `solution`."""
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", ())]


def solve(notebook: NotebookNode, name: str) -> None:
    """Put the code of each `solution` cell in the place of its `exercise` cell."""
    exercises = tagged(notebook, "exercise")
    solutions = [code for cell in tagged(notebook, "solution") for code in _CODE.findall(cell.source)]
    if len(exercises) != len(solutions):
        raise InputError(f"{name} has {len(exercises)} exercises, but {len(solutions)} solutions")
    for cell, code in zip(exercises, solutions, strict=True):
        cell.source = code.rstrip()
