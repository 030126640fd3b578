"""NLTK's own `Tree`, without the wait for the rest of NLTK.

`import nltk` also imports SciPy's statistics, scikit-learn and pandas, which takes longer than torch does.
So `nltk.tree` is imported into an empty package, which the first real `import nltk` then fills as usual.
"""

import sys
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Any

__all__ = ["Tree"]


class _SamePackage:
    """A finder that has NLTK's `__init__` run in the package that holds its trees already."""

    def __init__(self, spec: ModuleSpec, package: ModuleType) -> None:
        self._spec = spec
        vars(spec.loader)["create_module"] = lambda _: package

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return self._spec if name == "nltk" else None


if "nltk" not in sys.modules and (_spec := find_spec("nltk")) and isinstance(_spec.loader, SourceFileLoader):
    sys.modules["nltk"] = module_from_spec(_spec)
    try:
        with suppress(ImportError):  # trees that need more of the package get all of it below
            import_module("nltk.tree")
    finally:
        sys.meta_path.insert(0, _SamePackage(_spec, sys.modules.pop("nltk")))

from nltk.tree import Tree  # noqa: E402
