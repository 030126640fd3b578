"""What differs between models of sentences, of paraphrases and of rewrites: data, validation, scores."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from synsem.corpora.corpus import Corpus, stable_shuffle
from synsem.corpora.pair_corpus import PairCorpus
from synsem.corpora.registry import load_corpus, load_pair_corpus, load_rewrite_corpus
from synsem.corpora.rewrite_corpus import RewriteCorpus
from synsem.corpora.sts import BENCHMARK
from synsem.evaluation.reconstruction import score_reconstruction
from synsem.evaluation.similarity import correlations
from synsem.evaluation.transfer import model_outputs
from synsem.jobs.loom_scores import LIMITS as LOOM_LIMITS
from synsem.jobs.loom_scores import score_loom
from synsem.jobs.scoring import add_scores as add_scores
from synsem.jobs.scoring import score_outputs as score_outputs
from synsem.jobs.scoring import score_vectors as score_vectors
from synsem.models.base import SentenceModel
from synsem.models.paraphrase_model import ParaphraseModel
from synsem.training.loop import Validation
from synsem.training.records import Record
from synsem.training.validation import validate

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
    for split in splits:
        if (key := f"reconstruction/{split}") not in record.scores:
            add_scores(record, key, score_reconstruction(model, corpus.splits[split]))
    score_outputs(partial(model_outputs, model), record, corpus, fluency, splits)


def _finish_on_pairs(model: ParaphraseModel, corpus: PairCorpus) -> list[str]:
    sample = stable_shuffle(corpus.train, "whitening")[:WHITENING_PAIRS]
    return [UNKNOWN_WORDS, *model.finish([text for pair in sample for text in pair.texts])]


FAMILIES = {
    "sentences": Family(
        load_corpus,
        _validate_on_loss,
        _score_writing,
        lambda *_: [UNKNOWN_WORDS],
    ),
    "paraphrases": Family(
        load_pair_corpus,
        validate_on_similarity,
        lambda model, record, corpus, _, splits: score_vectors(model, record, corpus.benchmarks, splits),
        _finish_on_pairs,
    ),
    "rewrites": Family(
        load_rewrite_corpus,
        _validate_on_loss,
        score_loom,
        lambda *_: LOOM_LIMITS,
        ("dev",),
    ),
}
