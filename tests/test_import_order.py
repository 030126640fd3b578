"""A part of the library imports only from those before it. An import within a function counts too."""

import ast
import re
import subprocess
import sys
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LIBRARY = ROOT / "lib" / "synsem"
BASE = ["errors", "limits", "config", "storage"]
OWN = ["trees", "text", "files", "nn", "parsing", "data", "metrics", "models", "training", "rewriting"]
LAB = ["corpora", "evaluation", "experiments", "views", "studies", "widgets", "publishing"]
PARTS = [*OWN, *(f"lab/{name}" for name in LAB), "commands"]
ORDER = [*BASE, *PARTS, "lab/__init__", "cli", "_released", "__init__", "__main__"]


def part_of(names):
    """The place in ORDER of a path's parts, or of a module's."""
    return "/".join(names[: 1 + (names[0] == "lab")]).removesuffix(".py")


def modules_after(code):
    """What a fresh process has imported once it has run this."""
    program = f"import sys, synsem; {code}; print(*sys.modules)"
    return set(
        subprocess.run(
            [sys.executable, "-c", program], capture_output=True, text=True, check=True
        ).stdout.split()
    )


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
    part = part_of(path.parts)
    if part not in ORDER:
        return [f"{path}: give {part} a place in ORDER, and in docs/developing.md"]
    allowed = ORDER[: ORDER.index(part) + 1]
    return [
        f"{path}:{line} imports {name}"
        for line, name in imports(source, ".".join(["synsem", *path.parent.parts]))
        for top, *rest in [f"{name}.".split(".")]
        if top == "synsem" and (part_of(rest) if part_of(rest) in ORDER else "__init__") not in allowed
    ]


def test_the_library_keeps_its_order():
    paths = sorted(LIBRARY.rglob("*.py"))
    assert len(paths) > 100
    assert [x for path in paths for x in breaches(path.relative_to(LIBRARY), path.read_bytes())] == []


def test_the_docs_give_the_same_order():
    page = (ROOT / "docs" / "developing.md").read_text(encoding="utf-8")
    assert re.findall(r"^\| `([\w/]+?)(?:/|\.py)`", page, re.MULTILINE) == PARTS


def test_loading_a_model_imports_no_other_model_and_nothing_of_the_lab():
    loaded = modules_after("synsem.load('ta-vae')")
    assert "synsem.models.ta_vae" in loaded
    assert [name for name in loaded if re.match(r"synsem\.(lab|models\.(d|v|lo))", name)] == []


def test_a_transfer_with_loom_does_not_wait_for_what_the_rest_of_nltk_imports():
    loaded = modules_after(
        "synsem.load('loom').transfer(content=['Owls eat voles.'], syntax=['Is it late?'])"
    )
    assert "nltk.tree" in loaded
    assert not loaded & {"scipy.stats", "sklearn", "pandas"}


@pytest.mark.parametrize("module", ["cli", "training.prefetching"])
def test_what_must_start_quickly_waits_for_neither_torch_nor_nltk(module):
    assert not modules_after(f"import synsem.{module}") & {"torch", "nltk", "nltk.tree"}


def test_the_results_are_numbers_and_need_no_torch():
    loaded = modules_after("assert synsem.results().value.dtype == float")
    assert "pandas" in loaded
    assert "torch" not in loaded


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.py")), ids=lambda path: path.stem)
def test_a_notebook_imports_public_names_alone(path):
    for line, name in imports(path.read_bytes(), ""):
        package, _, member = name.rpartition(".")
        folder = LIBRARY.joinpath(*package.split(".")[1:])
        if package.startswith("synsem") and package.removeprefix("synsem.") not in (*BASE, "data"):
            is_exported = folder.is_dir() and member in getattr(import_module(package), "__all__", ())
            assert is_exported or (folder / member).is_dir(), f"line {line} imports {name}"


@pytest.mark.parametrize(
    "source",
    [
        "from synsem.models.base import Latents",
        "import synsem.lab.views.table as table",
        "from synsem import lab",
        "from synsem import load",
        "import synsem",
        "from ...training import loop",
        "def later():\n    from synsem.parsing.parse import parse",
        "if TYPE_CHECKING:\n    from synsem.cli import app",
        "importlib.import_module('synsem.lab.publishing.book')",
    ],
)
def test_an_import_from_below_is_caught(source):
    assert len(breaches(Path("nn/fused/new.py"), source)) == 1
    assert not breaches(Path("__main__.py"), source.replace("...", "."))


def test_a_new_folder_needs_a_place():
    assert breaches(Path("extras/new.py"), "")
