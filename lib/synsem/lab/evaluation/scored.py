"""What every protocol returns, and the encoding that those which compare vectors share."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from synsem.models.base import SPACES, SentenceModel, Vectors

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


def vectors_by_space(model: SentenceModel, texts: Sequence[str]) -> dict[str, Vectors]:
    """A row per text for each space that the model has. A repeated text is encoded once."""
    places = {text: i for i, text in enumerate(dict.fromkeys(texts))}
    z, rows = model.encode(list(places)), [places[text] for text in texts]
    return {space: getattr(z, space)[rows] for space in SPACES if getattr(z, space).shape[1]}
