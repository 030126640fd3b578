"""What differs between models that learn from sentences and from paraphrases: data, validation, scores."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from synsem.corpora.corpus import Corpus, stable_shuffle
from synsem.corpora.pair_corpus import Benchmarks, PairCorpus
from synsem.corpora.registry import load_corpus, load_pair_corpus, load_rewrite_corpus
from synsem.corpora.sts import BENCHMARK
from synsem.evaluation.fluency import NoJudgeError, score_fluency
from synsem.evaluation.neighbours import lengths_of, score_neighbours
from synsem.evaluation.pairs import Pairs, transfer_pairs
from synsem.evaluation.reconstruction import score_reconstruction
from synsem.evaluation.scored import Scored, items_to_json
from synsem.evaluation.similarity import correlations, score_similarity
from synsem.evaluation.transfer import Outputs, model_outputs, score_transfer
from synsem.models.base import SentenceModel
from synsem.models.vgvae import VGVAE
from synsem.parsing.parse import parser_version
from synsem.training.loop import Validation
from synsem.training.records import Record
from synsem.training.validation import validate

SPLITS = ("dev", "test")
WHITENING_PAIRS = 10_000
DEV_PAIRS = 128  # for the losses alone, which need the exact softmax


class Family(NamedTuple):
    """How one kind of model is fed and judged. `score` adds to a record the scores that it lacks."""

    load: Callable[[str], Any]
    validate: Callable[[Any, SentenceModel], Validation]
    score: Callable[[SentenceModel, Record, Any, bool, Sequence[str]], None]
    finish: Callable[[Any, Any], Sequence[str]]  # readies a model to ship, and gives its card's limits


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


def validate_on_similarity(corpus: PairCorpus, model: SentenceModel) -> Validation:
    """The usual figures, but the weights kept are those whose content follows dev's ratings best."""
    usual = validate(model, corpus.dev[:DEV_PAIRS])
    found = correlations(model, corpus.benchmarks.similarity("dev")[BENCHMARK])
    values = {**usual.values, **{f"similarity_{space}": r for space, r in found.items()}}
    return Validation(-found["content"], values, usual.warnings)


def _score_writing(
    model: SentenceModel, record: Record, corpus: Corpus, fluency: bool, splits: Sequence[str]
) -> None:
    for split in splits:
        if (key := f"reconstruction/{split}") not in record.scores:
            add_scores(record, key, score_reconstruction(model, corpus.splits[split]))
    score_outputs(partial(model_outputs, model), record, corpus, fluency, splits)


def _whiten(model: VGVAE, corpus: PairCorpus) -> list[str]:
    sample = stable_shuffle(corpus.train, "whitening")[:WHITENING_PAIRS]
    model.whiten_syntax([text for pair in sample for text in pair.texts])
    return [
        "Its syntax vectors are whitened on training sentences, which neither paper does.",
        "It was tuned for its vectors. It can write, but loses words and often writes poor English.",
    ]


FAMILIES = {
    "sentences": Family(
        load_corpus, lambda corpus, model: validate(model, corpus.dev), _score_writing, lambda *_: []
    ),
    "paraphrases": Family(
        load_pair_corpus,
        validate_on_similarity,
        lambda model, record, corpus, _, splits: score_vectors(model, record, corpus.benchmarks, splits),
        _whiten,
    ),
    "rewrites": Family(
        load_rewrite_corpus, lambda corpus, model: validate(model, corpus.dev), _score_writing, lambda *_: []
    ),
}
