"""Released ways to score, which the registry of protocols has superseded."""

from collections.abc import Callable, Sequence
from types import SimpleNamespace

from synsem.data import Benchmarks, Corpus
from synsem.lab.evaluation.families import TRANSFER
from synsem.lab.evaluation.protocols import VECTORS, score_missing
from synsem.lab.evaluation.transfer import Outputs, Pairs
from synsem.models.base import SentenceModel
from synsem.training.records import Record


def score_vectors(
    model: SentenceModel, record: Record, benchmarks: Benchmarks, splits: Sequence[str]
) -> None:
    """Add the similarity and neighbour scores that the record lacks. Any model will do."""
    score_missing(record, model, SimpleNamespace(benchmarks=benchmarks), VECTORS, splits)


def score_outputs(
    write: Callable[[Pairs], Outputs], record: Record, corpus: Corpus, fluency: bool, splits: Sequence[str]
) -> None:
    """Add the transfer scores that the record lacks, or that an earlier parser gave."""
    score_missing(record, None, corpus, TRANSFER, splits, fluency=fluency, write=write)
