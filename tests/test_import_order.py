"""A part of the library imports only from those before it. An import within a function counts too."""

import ast
import re
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LIBRARY = ROOT / "lib" / "synsem"
BASE = ["errors", "limits", "config", "storage"]
FOLDERS = ["trees", "text", "nn", "parsing", "corpora", "metrics", "models", "training", "rewriting"]
FOLDERS += ["evaluation", "views", "jobs", "commands"]
ORDER = [*BASE, *FOLDERS, "cli", "__init__", "__main__"]


def called(function):
    return getattr(function, "attr", None) or getattr(function, "id", None)


def imports(source, package):
    """The line and the full name of all that this source imports."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from ((node.lineno, f"{module}.{alias.name}") for alias in node.names)
        elif isinstance(node, ast.Call) and called(node.func) in ("import_module", "__import__"):
            yield from ((node.lineno, x.value) for x in node.args[:1] if isinstance(x, ast.Constant))


def breaches(path, source):
    """`path` counts from the library's folder. A public name, such as `synsem.load`, comes last of all."""
    part = path.parts[0].removesuffix(".py")
    if part not in ORDER:
        return [f"{path}: give {part} a place in ORDER, and in docs/developing.md"]
    allowed = ORDER[: ORDER.index(part) + 1]
    return [
        f"{path}:{line} imports {name}"
        for line, name in imports(source, ".".join(["synsem", *path.parent.parts]))
        for top, target, *_ in [f"{name}.".split(".")]
        if top == "synsem" and (target if target in ORDER else "__init__") not in allowed
    ]


def test_the_library_keeps_its_order():
    paths = sorted(LIBRARY.rglob("*.py"))
    assert len(paths) > 100
    assert [x for path in paths for x in breaches(path.relative_to(LIBRARY), path.read_bytes())] == []


def test_the_docs_give_the_same_order():
    page = (ROOT / "docs" / "developing.md").read_text(encoding="utf-8")
    assert re.findall(r"^\| `(\w+)/`", page, re.MULTILINE) == FOLDERS


@pytest.mark.parametrize(
    "source",
    [
        "from synsem.models.base import Latents",
        "import synsem.views.table as table",
        "from synsem import jobs",
        "from synsem import load",
        "import synsem",
        "from ...training import loop",
        "def later():\n    from synsem.parsing.parse import parse",
        "if TYPE_CHECKING:\n    from synsem.cli import app",
        "importlib.import_module('synsem.jobs.book')",
    ],
)
def test_an_import_from_below_is_caught(source):
    assert len(breaches(Path("nn/fused/new.py"), source)) == 1
    assert not breaches(Path("__main__.py"), source.replace("...", "."))


def test_a_new_folder_needs_a_place():
    assert breaches(Path("extras/new.py"), "")
