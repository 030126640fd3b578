"""A released way to score, which the registry of protocols has superseded."""

from collections.abc import Sequence
from types import SimpleNamespace

from synsem.data import Benchmarks
from synsem.lab.evaluation.protocols import VECTORS, score_missing
from synsem.models.base import SentenceModel
from synsem.training.records import Record


def score_vectors(
    model: SentenceModel, record: Record, benchmarks: Benchmarks, splits: Sequence[str]
) -> None:
    """Add the similarity and neighbour scores that the record lacks. Any model will do."""
    score_missing(record, model, SimpleNamespace(benchmarks=benchmarks), VECTORS, splits)
