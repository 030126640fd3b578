"""Adding the scores of the common protocols to a record."""

import sys
from collections.abc import Callable, Sequence

from synsem.corpora.corpus import Corpus
from synsem.corpora.pair_corpus import Benchmarks
from synsem.evaluation.fluency import NoJudgeError, score_fluency
from synsem.evaluation.neighbours import lengths_of, score_neighbours
from synsem.evaluation.pairs import Pairs, transfer_pairs
from synsem.evaluation.scored import Scored, items_to_json
from synsem.evaluation.similarity import score_similarity
from synsem.evaluation.transfer import Outputs, score_transfer
from synsem.models.base import SentenceModel
from synsem.parsing.parse import parser_version
from synsem.training.records import Record


def add_scores(record: Record, key: str, scored: Scored) -> None:
    """Store a protocol's result under "protocol/split"."""
    record.scores[key] = {k: round(v, 4) if isinstance(v, float) else v for k, v in scored.scores.items()}
    if key.endswith("/test"):  # intervals are reported on test alone, and records must stay small
        record.items[key] = items_to_json(scored.items)


def score_outputs(
    write: Callable[[Pairs], Outputs], record: Record, corpus: Corpus, fluency: bool, splits: Sequence[str]
) -> None:
    """Add the transfer scores that the record lacks, or that an earlier parser gave."""
    for split in splits:
        if record.scores.get(key := f"transfer/{split}", {}).get("parser") != parser_version():
            pairs = transfer_pairs(corpus, split)
            add_scores(record, key, score_transfer(pairs, write(pairs)))
    if fluency and "test" in splits and "fluency/test" not in record.scores:
        pairs = transfer_pairs(corpus, "test")
        try:
            add_scores(record, "fluency/test", score_fluency(write(pairs).trans, pairs.texts()[0]))
        except NoJudgeError as error:
            sys.stderr.write(f"Fluency is not computed: {error}.\n")


def score_vectors(
    model: SentenceModel, record: Record, benchmarks: Benchmarks, splits: Sequence[str]
) -> None:
    """Add the similarity and neighbour scores that the record lacks. Any model will do."""
    for split in splits:
        if (key := f"similarity/{split}") not in record.scores:
            add_scores(record, key, score_similarity(model, benchmarks.similarity(split)))
        if (key := f"neighbours/{split}") not in record.scores:
            add_scores(record, key, score_neighbours(model, lengths_of(benchmarks, split)))
