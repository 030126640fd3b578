"""The import paths of earlier releases. `homes.json` says where each module, and any stray name, is now."""

import json
import sys
import warnings
from functools import cache
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

PREFIX = "synsem."


@cache
def homes() -> dict[str, str]:
    """By old module, the new one; and by `old.module.name`, its `new.module:name`."""
    return json.loads(Path(__file__).with_name("homes.json").read_bytes())


class Moved(ModuleType):
    """Stands in for a module that has moved: reading or setting a name does so in its new home."""

    def _home(self, name: str) -> tuple[ModuleType, str]:
        old = self.__name__.removeprefix(PREFIX)
        stray = homes().get(f"{old}.{name}", "")
        module, name = stray.split(":") if ":" in stray else (homes()[old], name)
        return import_module(PREFIX + module), name

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return [each for each in dir(self) if not each.startswith("_")]
        if name.startswith("__") or self._holds(name):
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        return getattr(*self._home(name))

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("__") or self._holds(name):
            super().__setattr__(name, value)
        else:
            vars(self).setdefault("__before__", {}).setdefault(name, getattr(self, name, None))
            setattr(*self._home(name), value)

    def __delattr__(self, name: str) -> None:
        """This is how `mock.patch` undoes the setting of a name that it did not find in the module itself."""
        setattr(*self._home(name), vars(self)["__before__"].pop(name))

    def __dir__(self) -> list[str]:
        start = f"{self.__name__.removeprefix(PREFIX)}."
        strays = (old.removeprefix(start) for old in homes() if old.startswith(start) and ":" in homes()[old])
        return [*dir(self._home("")[0]), *(name for name in strays if "." not in name)]

    def _holds(self, name: str) -> bool:
        """Whether this was a folder, and that a module in it."""
        return ":" not in homes().get(f"{self.__name__.removeprefix(PREFIX)}.{name}", ":")


class OldPaths(MetaPathFinder, Loader):
    """Python asks it last, for the modules that no file holds."""

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """One for each moved module."""
        is_moved = fullname.startswith(PREFIX) and ":" not in homes().get(fullname.removeprefix(PREFIX), ":")
        return ModuleSpec(fullname, self, is_package=True) if is_moved else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        """Its stand-in."""
        return Moved(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """Say where it has gone."""
        home = PREFIX + homes()[module.__name__.removeprefix(PREFIX)]
        warnings.warn(f"{module.__name__} has moved to {home}", DeprecationWarning, stacklevel=2)


def serve_old_paths() -> None:
    """From now on, an old path imports."""
    sys.meta_path.append(OldPaths())
