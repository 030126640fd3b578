"""The check that lists of sentences pass on their way into the public API."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from synsem.errors import InputError

Item = TypeVar("Item")


def as_list(sentences: Iterable[Item], name: str = "sentences") -> list[Item]:
    """Any ordered collection as a list. A bare string is refused, since it would be read letter by letter."""
    if isinstance(sentences, str | bytes | Mapping | set) or not isinstance(sentences, Iterable):
        raise InputError(
            f"{name} must be a list of sentences, not a {type(sentences).__name__}; "
            'write ["A sentence."] for a single one'
        )
    if getattr(sentences, "ndim", 1) != 1:
        raise InputError(f"{name} must be one column of sentences, not a whole {type(sentences).__name__}")
    return list(sentences)
