"""Either space as a scikit-learn transformer."""

from collections.abc import Iterable
from os import PathLike
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from synsem.config import unknown
from synsem.errors import InputError
from synsem.metrics.statistics import unit
from synsem.models.base import SPACES, Vectors
from synsem.models.registry import load


class SentenceVectors(TransformerMixin, BaseEstimator):
    """Raw sentences to one space's vectors, for a `Pipeline`. Fitting only opens the model.

    `model` is a shipped model's name or a folder. With `normalise`, each vector has length 1.
    """

    def __init__(
        self, model: str | PathLike[str] = "loom", *, space: str = "content", normalise: bool = True
    ) -> None:
        self.model = model
        self.space = space
        self.normalise = normalise

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        """Open the model. It learns nothing from these sentences."""
        if self.space not in SPACES:
            raise InputError(unknown("space", self.space, SPACES))
        self.model_ = load(self.model)
        return self

    def transform(self, X: Iterable[str]) -> Vectors:
        """A row per sentence. `X` is a list, an array or a Series, or a table of one column."""
        if not hasattr(self, "model_"):
            self.fit(X)
        if getattr(X, "shape", ())[1:] == (1,):
            X = np.asarray(X)[:, 0]
        vectors = self.model_.encode_space(X, self.space)
        return unit(vectors).astype(np.float32) if self.normalise else vectors

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Such as "content0"."""
        size = self.model_.space_sizes[SPACES.index(self.space)]
        return np.array([f"{self.space}{i}" for i in range(size)], dtype=object)
