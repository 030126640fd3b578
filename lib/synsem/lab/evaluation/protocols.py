"""The protocols that score a model on a corpus, by name, and adding their scores to a record."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import product
from typing import Any

from synsem.lab.evaluation.controlled import score_details, score_roles
from synsem.lab.evaluation.generation import score_reconstruction
from synsem.lab.evaluation.neighbours import lengths_of, score_neighbours
from synsem.lab.evaluation.scored import Scored, items_to_json
from synsem.lab.evaluation.similarity import score_similarity
from synsem.lab.evaluation.spaces import (
    map_spaces,
    score_clusters,
    score_components,
    score_induction,
    score_probes,
)
from synsem.lab.evaluation.transfer import score_exact_match
from synsem.training.records import Record

TEST = "test"
VECTORS = ("similarity", "neighbours")  # of any model, on a corpus that has benchmarks

# Each takes a model and a corpus. One that can score dev as well takes the split too.
PROTOCOLS: dict[str, Callable[..., Scored]] = {
    "reconstruction": lambda model, corpus, split=TEST: score_reconstruction(model, corpus.splits[split]),
    "reconstruction-vectors": lambda model, corpus: score_reconstruction(model, corpus.test, copying=False),
    "details": lambda model, _, split=TEST: score_details(model.transfer, split),
    "roles": lambda model, _, split=TEST: score_roles(model.transfer, split),
    "similarity": lambda model, corpus, split=TEST: score_similarity(
        model, corpus.benchmarks.similarity(split)
    ),
    "neighbours": lambda model, corpus, split=TEST: score_neighbours(
        model, lengths_of(corpus.benchmarks, split)
    ),
    "probes": score_probes,
    "clusters": score_clusters,
    "map": map_spaces,
    "exact": score_exact_match,
    "brackets": lambda model, corpus: score_induction(model.predict_merges, corpus.test),
    "components": lambda model, corpus: score_components(model, corpus.benchmarks.neighbours(TEST).queries),
}


def score_missing(
    record: Record, model: Any, corpus: Any, names: Iterable[str], splits: Sequence[str] = (TEST,)
) -> None:
    """Add the scores of those of these protocols that the record lacks."""
    for split, name in product(splits, names):
        score = partial(PROTOCOLS[name], model, corpus)
        add_missing(record, f"{name}/{split}", score if split == TEST else partial(score, split))


def add_missing(record: Record, key: str, score: Callable[[], Scored], **current: Any) -> None:
    """Score a protocol, unless the record has it already, with these values among its scores."""
    if key not in record.scores or any(record.scores[key].get(k) != value for k, value in current.items()):
        add_scores(record, key, score())


def add_scores(record: Record, key: str, scored: Scored) -> None:
    """Store a protocol's result under "protocol/split"."""
    record.scores[key] = {k: round(v, 4) if isinstance(v, float) else v for k, v in scored.scores.items()}
    if key.endswith("/test"):  # intervals are reported on test alone, and records must stay small
        record.items[key] = items_to_json(scored.items)
