"""A row of a paper's table, as changes to a model's settings."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Row(NamedTuple):
    """A named system. A headline row runs with every seed, and the rest with the first."""

    name: str
    model: str
    changes: Mapping[str, Any]
    headline: bool = False
    corpus: str | None = None  # if not the settings' own
    protocols: tuple[str, ...] = ()  # beyond those that every model of its family is scored on
    published: str | None = None  # its key among the published figures, if not its name
