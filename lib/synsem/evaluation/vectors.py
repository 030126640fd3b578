"""Encoding for the protocols that compare vectors."""

from collections.abc import Sequence

from synsem.models.base import SPACES, SentenceModel, Vectors


def vectors_by_space(model: SentenceModel, texts: Sequence[str]) -> dict[str, Vectors]:
    """A row per text for each space that the model has. A repeated text is encoded once."""
    places = {text: i for i, text in enumerate(dict.fromkeys(texts))}
    z, rows = model.encode(list(places)), [places[text] for text in texts]
    return {space: getattr(z, space)[rows] for space in SPACES if getattr(z, space).shape[1]}
