"""What differs between models of sentences, of paraphrases and of rewrites: data, validation, scores."""

import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from synsem.data import Corpus, PairCorpus, RewriteCorpus, fingerprint, stable_shuffle
from synsem.lab.corpora.benchmarks import BENCHMARK, BENCHMARKS, triples
from synsem.lab.corpora.registry import load_corpus, load_pair_corpus, load_rewrite_corpus, split_name
from synsem.lab.evaluation.controlled import REVISION, STRENGTHS, score_controlled, score_strengths
from synsem.lab.evaluation.generation import NoJudgeError, score_fluency
from synsem.lab.evaluation.protocols import TEST, VECTORS, add_missing, score_missing
from synsem.lab.evaluation.scored import Scored
from synsem.lab.evaluation.similarity import correlations
from synsem.lab.evaluation.transfer import Outputs, Pairs, model_outputs, score_transfer, transfer_pairs
from synsem.models.base import SentenceModel
from synsem.models.loom.model import STRENGTH, Loom
from synsem.models.paraphrase_model import ParaphraseModel
from synsem.parsing.parse import parser_version
from synsem.training.loop import Validation
from synsem.training.records import Record
from synsem.training.validation import validate


def score_outputs(
    write: Callable[[Pairs], Outputs], record: Record, corpus: Corpus, fluency: bool, splits: Sequence[str]
) -> None:
    """Add the transfer scores that the record lacks, or that an earlier parser gave.

    It needs only outputs, so it also scores the baselines that have no model.
    """

    @cache
    def written(split: str) -> tuple[Pairs, Outputs]:
        return (pairs := transfer_pairs(corpus, split)), write(pairs)

    def transfer(split: str) -> Scored:
        return score_transfer(*written(split))

    def fluent() -> Scored:
        pairs, outputs = written("test")
        return score_fluency(outputs.trans, pairs.texts()[0])

    for split in splits:
        add_missing(record, f"transfer/{split}", partial(transfer, split), parser=parser_version())
    if fluency and "test" in splits:
        try:
            add_missing(record, "fluency/test", fluent)
        except NoJudgeError as error:
            sys.stderr.write(f"Fluency is not computed: {error}.\n")


LIMITS = (
    "It reads trees with synsem's parser, and inherits its mistakes. English only.",
    "An exemplar with too few slots makes it drop words, and one with too many makes it add some.",
    "No pretrained model was distilled into it, and no person has rated its output.",
)


def score_loom(
    model: Any, record: Record, corpus: RewriteCorpus, fluency: bool, splits: Sequence[str]
) -> None:
    """Add the scores that are missing or outdated. Dev gets the quick protocols only."""
    sentences = corpus.sentences()
    for split in splits:
        _score_loom_transfers(model, record, sentences, fluency, split)
        score_missing(record, model, sentences, ("details", "roles"), [split])
    if TEST in splits:
        score_missing(record, model, sentences, ("reconstruction", "reconstruction-vectors"))
        for name in () if corpus.synthetic else BENCHMARKS:
            score = partial(_controlled, model, record, corpus, name)
            add_missing(record, f"{name}/{TEST}", score, revision=REVISION)
    score_missing(record, model, corpus, VECTORS, splits)


def trained_on(corpus: RewriteCorpus) -> set[str]:
    """The fingerprint of every training sentence."""
    return {fingerprint("".join(side)) for rewrite in corpus.train for side in rewrite.sides}


def _score_loom_transfers(model: Loom, record: Record, corpus: Corpus, fluency: bool, split: str) -> None:
    pairs = transfer_pairs(corpus, split)

    @cache
    def at_each_strength() -> list[list[str]]:
        content, syntax = map(model.encode, pairs.texts())
        return model.decode_along(content._replace(syntax=syntax.syntax), STRENGTHS)

    def at_default(pairs: Pairs) -> Outputs:
        return Outputs(at_each_strength()[STRENGTHS.index(STRENGTH)], model.reconstruct(pairs.texts()[0]))

    score_outputs(at_default, record, corpus, fluency, [split])
    add_missing(record, f"strength/{split}", lambda: score_strengths(pairs, at_each_strength()))


def _controlled(model: Loom, record: Record, corpus: RewriteCorpus, benchmark: str) -> Scored:
    rows = triples(benchmark, "test")[: split_name(corpus.name)[1]]
    content, templates = [row.source for row in rows], [row.template for row in rows]
    outputs = model.transfer(content=content, template=templates, keep_words=False)
    clean = record.items.get(f"{benchmark}/test", {}).get("clean")  # if it was scored before
    return score_controlled(rows, outputs, () if clean else trained_on(corpus), clean=clean)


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
    score_outputs(partial(model_outputs, model), record, corpus, fluency, splits)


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
