"""What differs between models of sentences, of paraphrases and of rewrites: data, validation, scores."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from synsem.data import Corpus, PairCorpus, RewriteCorpus, stable_shuffle
from synsem.lab.corpora.benchmarks import BENCHMARK, BENCHMARKS
from synsem.lab.corpora.registry import load_corpus, load_pair_corpus, load_rewrite_corpus
from synsem.lab.evaluation.protocols import TEST, VECTORS, score_missing
from synsem.lab.evaluation.similarity import correlations
from synsem.models.base import SentenceModel
from synsem.models.paraphrase_model import ParaphraseModel
from synsem.training.loop import Validation
from synsem.training.records import Record
from synsem.training.validation import validate

TRANSFER = ("transfer", "fluency")
LIMITS = (
    "It reads trees with synsem's parser, and inherits its mistakes. English only.",
    "An exemplar with too few slots makes it drop words, and one with too many makes it add some.",
    "No pretrained model was distilled into it, and no person has rated its output.",
)


def score_loom(
    model: Any, record: Record, corpus: RewriteCorpus, fluency: bool, splits: Sequence[str]
) -> None:
    """Add the scores that are missing or outdated. Dev gets the quick protocols only."""
    score_missing(record, model, corpus, (*TRANSFER, "strength", "details", "roles"), splits, fluency=fluency)
    if TEST in splits:
        benchmarks = () if corpus.synthetic else BENCHMARKS
        score_missing(record, model, corpus, ("reconstruction", "reconstruction-vectors", *benchmarks))
    score_missing(record, model, corpus, VECTORS, splits)


SPLITS = ("dev", "test")
WHITENING_PAIRS = 10_000
UNKNOWN_WORDS = "A word outside its vocabulary is read, and may be written, as `<unk>`."
DEV_PAIRS = 128  # for the losses alone, which need the exact softmax


class Family(NamedTuple):
    """How one kind of model is fed and judged. `score` adds to a record the scores that it lacks."""

    load: Callable[[str], Any]
    validate: Callable[[Any, SentenceModel], Validation]
    score: Callable[[SentenceModel, Record, Any, bool, Sequence[str]], None]
    finish: Callable[[Any, Any], Sequence[str]]  # readies a model to ship, and gives its card's limits
    unrounded_splits: Sequence[str] = SPLITS  # on which a run is scored before it is shipped


def validate_on_similarity(corpus: PairCorpus, model: SentenceModel) -> Validation:
    """The usual figures, but the weights kept are those whose content follows dev's ratings best."""
    usual = validate(model, corpus.dev[:DEV_PAIRS])
    found = correlations(model, corpus.benchmarks.similarity("dev")[BENCHMARK])
    values = {**usual.values, **{f"similarity_{space}": r for space, r in found.items()}}
    return Validation(-found["content"], values, usual.warnings)


def _validate_on_loss(corpus: Corpus | RewriteCorpus, model: SentenceModel) -> Validation:
    return validate(model, corpus.dev)


def _score_writing(
    model: SentenceModel, record: Record, corpus: Corpus, fluency: bool, splits: Sequence[str]
) -> None:
    score_missing(record, model, corpus, ["reconstruction"], splits)
    score_missing(record, model, corpus, TRANSFER, splits, fluency=fluency)


def _finish_on_pairs(model: ParaphraseModel, corpus: PairCorpus) -> list[str]:
    sample = stable_shuffle(corpus.train, "whitening")[:WHITENING_PAIRS]
    return [UNKNOWN_WORDS, *model.finish([text for pair in sample for text in pair.texts])]


FAMILIES = {
    "sentences": Family(load_corpus, _validate_on_loss, _score_writing, lambda *_: [UNKNOWN_WORDS]),
    "paraphrases": Family(
        load_pair_corpus,
        validate_on_similarity,
        lambda model, record, corpus, _, splits: score_missing(record, model, corpus, VECTORS, splits),
        _finish_on_pairs,
    ),
    "rewrites": Family(load_rewrite_corpus, _validate_on_loss, score_loom, lambda *_: LIMITS, ("dev",)),
}
