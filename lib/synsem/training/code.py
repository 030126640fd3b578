"""A hash of a user's model class, so that an edited model never gets the old one's weights."""

import dis
import inspect
import sys
import sysconfig
from collections.abc import Iterator
from functools import cached_property, partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

from pydantic import BaseModel

from synsem.data import digest

_INSTALLED = tuple(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib"))
_PLAIN = (bool, int, float, complex, str, bytes, type(None))


def code_digest(kind: type) -> str:
    """Of its bytecode, and that of the user's functions, classes and constants which it uses.

    Bytecode is what runs, also in a notebook or after its file has changed, and it has no comments.
    """
    packages = {base.__module__.partition(".")[0] for base in kind.__mro__} - {"synsem", "torch"}
    return digest(_parts(kind, packages - sys.stdlib_module_names, set()))[:8]


def _is_users(module: str | None, packages: set[str]) -> bool:
    top, file = str(module).partition(".")[0], getattr(sys.modules.get(str(module)), "__file__", None)
    return top in packages or (top != "synsem" and file is not None and not file.startswith(_INSTALLED))


def _parts(value: Any, packages: set[str], seen: set[int]) -> Iterator[str]:
    if isinstance(value, _PLAIN):
        yield repr(value)
    elif isinstance(value, set | frozenset):
        yield from sorted(part for each in value for part in _parts(each, packages, seen))
    elif isinstance(value, type | FunctionType | ModuleType) and not _is_users(_module_of(value), packages):
        yield value.__name__
    elif id(value) not in seen:
        for each in _contents(value, packages):
            yield from _parts(each, packages, seen | {id(value)})


def _module_of(value: Any) -> str | None:
    return value.__name__ if isinstance(value, ModuleType) else value.__module__


def _contents(value: Any, packages: set[str]) -> list[Any]:
    if isinstance(value, type) and issubclass(value, BaseModel):  # run names leave defaults out
        return [(name, field.default) for name, field in value.model_fields.items()]
    if isinstance(value, type):
        members = {
            key: each for key, each in vars(value).items() if not key.startswith("__") or callable(each)
        }
        return [value.__name__, *value.__bases__, members]
    if isinstance(value, FunctionType):
        names = [*dict.fromkeys(_names(value.__code__, ("LOAD_ATTR", "LOAD_METHOD")))]
        # An attribute such as `x.shape` must not bring in a notebook's variable of that name.
        read = dict.fromkeys(_names(value.__code__, ("LOAD_GLOBAL", "LOAD_NAME")))
        used = [value.__globals__[name] for name in read if name in value.__globals__]
        used += inspect.getclosurevars(value).nonlocals.values()
        modules = [vars(m) for m in used if isinstance(m, ModuleType) and _is_users(m.__name__, packages)]
        used += [members[name] for members in modules for name in names if name in members]
        wrapped = getattr(value, "__wrapped__", None)
        return [value.__code__, value.__defaults__, value.__kwdefaults__, wrapped, *used]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, value.co_consts]
    if isinstance(value, property | cached_property | classmethod | staticmethod | partial):
        return [getattr(value, key, None) for key in ("fget", "func", "__func__", "args", "keywords")]
    if isinstance(value, dict):
        return [*value.items()]
    if isinstance(value, list | tuple):
        return [*value]
    return [value.tolist()] if hasattr(value, "tolist") else [getattr(value, "__wrapped__", None)]


def _names(code: CodeType, operations: tuple[str, ...]) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname in operations)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner, operations)
