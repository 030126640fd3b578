"""The base of every configuration: frozen, typed, and helpful about mistakes."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any, Self, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from synsem.errors import InputError


class ParameterError(InputError):
    """A parameter is unknown or has a wrong value; `keys` is the path to it."""

    def __init__(self, message: str, keys: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.keys = keys


def unknown(what: str, name: object, known: Iterable[str]) -> str:
    """A message about an unknown name, with the nearest known one or else the whole list."""
    choices = sorted(known)
    nearest = get_close_matches(str(name), choices, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(choices)}"
    return f"unknown {what} {name!r}: {hint}"


class Config(BaseModel):
    """Settings that reject unknown keys and wrong types. The string "1e-4" counts as a number."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            keys = tuple(map(str, problem["loc"]))
            if problem["type"] == "extra_forbidden":
                raise ParameterError(unknown("parameter", keys[0], type(self).model_fields), keys) from None
            cause = problem["msg"].removeprefix("Value error, ")
            subject = f"parameter {'.'.join(keys)!r} cannot be {problem['input']!r}: " if keys else ""
            raise ParameterError(subject + cause[0].lower() + cause[1:], keys) from None

    @field_validator("*", mode="before")
    @classmethod
    def _switches_are_not_numbers(cls, value: Any, info: ValidationInfo) -> Any:
        annotation = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, bool) and bool not in (annotation, *get_args(annotation)):
            raise ValueError("it is not a switch")
        return value

    def replace(self, **changes: Any) -> Self:
        """A validated copy with some values changed."""
        return type(self)(**(self.model_dump() | changes))

    @classmethod
    def pick(cls, values: Mapping[str, Any]) -> Self:
        """Build from those of `values` that belong to this class."""
        return cls(**{key: value for key, value in values.items() if key in cls.model_fields})
