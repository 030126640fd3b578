"""Print the library's public surface: `python tests/stored/list_surface.py > FOLDER/surface.txt`.

Under `[MODULE]` stand its functions and classes, and a class's own members are indented. `=` marks an
optional parameter, and braces hold parameter keys. Under `[commands]` stand each command's arguments.
"""

import inspect
import pkgutil
import re
from functools import cached_property
from importlib import import_module

import synsem
from synsem.cli import app
from synsem.config import Config

METHODS = (classmethod, staticmethod)


def parameters(function):
    """Such as "(z,*,beam=)"; nothing where there is no signature."""
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return ""
    bare = [
        p.replace(annotation=p.empty, default=p.empty if p.default is p.empty else None)
        for p in found
        if p.name != "self"
    ]
    return str(inspect.Signature(bare)).replace("=None", "=").replace(" ", "")


def lines_of(name, value):
    """One function or class."""
    if inspect.isclass(value) and issubclass(value, Config):
        yield f"{name}{{{','.join(value.model_fields)}}}"
    else:
        yield name + parameters(value)
    for key, member in vars(value).items() if inspect.isclass(value) else ():
        if key.startswith("_"):
            continue
        if isinstance(member, property | cached_property):
            yield f" {key}"
        elif inspect.isfunction(member) or isinstance(member, METHODS):
            yield f" {key}{parameters(getattr(value, key))}"


def surface():
    """Every line."""
    yield from ["[synsem]", *synsem.__all__]
    for found in pkgutil.walk_packages(synsem.__path__, "synsem."):
        if "._" in found.name:
            continue
        module, lines = import_module(found.name), []
        passed_on = {*re.findall(r"import (\w+) as \1\b", inspect.getsource(module))}
        for name, value in vars(module).items():
            if name in passed_on or name in getattr(module, "__all__", ()):
                lines.append(name)
            elif callable(value) and getattr(value, "__module__", "") == found.name and name[0] != "_":
                lines += lines_of(name, value)
        yield from [f"[{found.name}]", *lines]
    yield "[commands]"
    for name, command in app.commands.items():
        yield " ".join([name, *(flag for p in command.params for flag in (*p.opts, *p.secondary_opts))])


if __name__ == "__main__":
    print("\n".join(surface()))  # noqa: T201
