"""What every protocol returns."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Items = dict[str, NDArray[Any]]  # one row per sentence or pair, and never any text


class Scored(NamedTuple):
    """Corpus-level scores, and the per-item numbers from which they can be computed again."""

    scores: dict[str, Any]
    items: Items


def items_to_json(items: Items) -> dict[str, Any]:
    """Rounded lists, for a record."""
    return {name: values.round(3).tolist() for name, values in items.items()}


def items_from_json(items: dict[str, Any]) -> Items:
    """Arrays again."""
    return {name: np.array(values) for name, values in items.items()}
