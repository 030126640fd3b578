"""Print the library's public surface: `python tests/stored/list_surface.py > FOLDER/surface.txt`.

Under `[MODULE]` stand its constants, functions and classes; a class's own members are indented. `=` marks an
optional parameter, and braces hold parameter keys. Under `[commands]` stand each command's arguments.
"""

import ast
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


def constants(source):
    """The public names that a module assigns."""
    statements = [node for node in ast.parse(source).body if isinstance(node, ast.Assign | ast.AnnAssign)]
    targets = [target for node in statements for target in getattr(node, "targets", None) or [node.target]]
    names = [node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)]
    return {name for name in names if name[0] != "_"}


def surface():
    """Every line."""
    yield from ["[synsem]", *synsem.__all__]
    for found in pkgutil.walk_packages(synsem.__path__, "synsem."):
        if "._" in found.name:
            continue
        module, lines = import_module(found.name), []
        source = inspect.getsource(module)
        passed_on, assigned = {*re.findall(r"import (\w+) as \1\b", source)}, constants(source)
        for name, value in vars(module).items():
            if name in passed_on or name in getattr(module, "__all__", ()):
                lines.append(name)
            elif callable(value) and getattr(value, "__module__", "") == found.name and name[0] != "_":
                lines += lines_of(name, value)
            elif name in assigned:
                lines.append(name)
        yield from [f"[{found.name}]", *lines]
    yield "[commands]"
    for name, command in app.commands.items():
        yield " ".join([name, *(flag for p in command.params for flag in (*p.opts, *p.secondary_opts))])


if __name__ == "__main__":
    print("\n".join(surface()))  # noqa: T201
