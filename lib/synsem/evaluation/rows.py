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
    replicates: bool = False  # it has a paper's sizes, and the budget of the profile's `replication`
    like: tuple[str, ...] = ()  # the published tables whose settings it has; it stands beside no others
    length: int = 1  # times the budget's steps
    title: str = ""  # in tables, if not its name

    def doubled(self) -> "Row":
        """Its first seed at twice the length, which shows how far it is from converging."""
        name = f"{self.name}, twice as long"
        return self._replace(name=name, headline=False, protocols=(), like=(), length=2, title="")
