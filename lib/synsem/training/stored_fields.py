"""Filling a dataclass from a stored document, whose fields may be missing, unknown or of another type."""

from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from synsem.errors import InputError

Filled = TypeVar("Filled")

_checker: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def filled(kind: type[Filled], stored: Mapping[str, Any], complaint: str) -> Filled:
    """The dataclass with these values, or else an error that starts with `complaint`."""
    known = {each.name: each for each in fields(kind)}  # type: ignore[arg-type]
    for name, each in known.items():
        if name not in stored and each.default is each.default_factory is MISSING:
            raise InputError(f"{complaint}: it lacks {name}")
    for name, value in stored.items():
        if name not in known:
            raise InputError(
                f"{complaint}: {name!r:.40} is unknown (if a newer synsem wrote it, upgrade synsem)"
            )
        try:
            _checker(known[name].type).validate_python(value, strict=True)
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, [name, *problem["loc"]]))
            raise InputError(f"{complaint}: {place} cannot be {problem['input']!r:.40}") from None
    return kind(**stored)
