"""All that a Loom is scored on."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from synsem.corpora.controlled import BENCHMARKS, triples
from synsem.corpora.holdout import fingerprint
from synsem.corpora.rewrite_corpus import RewriteCorpus
from synsem.corpora.slices import split_name
from synsem.evaluation.challenges import score_details, score_roles
from synsem.evaluation.controlled import REVISION, score_controlled
from synsem.evaluation.pairs import Pairs, transfer_pairs
from synsem.evaluation.reconstruction import score_reconstruction
from synsem.evaluation.scored import Scored
from synsem.evaluation.strength import STRENGTHS, score_strengths
from synsem.evaluation.transfer import Outputs
from synsem.jobs.scoring import add_scores, score_outputs, score_vectors
from synsem.models.loom.model import STRENGTH, Loom
from synsem.training.records import Record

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
        pairs = transfer_pairs(sentences, split)
        outputs = cache(partial(_at_each_strength, model, pairs))
        score_outputs(partial(_at_default, model, outputs), record, sentences, fluency, [split])
        protocols: dict[str, Callable[[], Scored]] = {
            "strength": partial(lambda pairs, outputs: score_strengths(pairs, outputs()), pairs, outputs),
            "details": partial(score_details, model.transfer, split),
            "roles": partial(score_roles, model.transfer, split),
        }
        if split == "test":
            protocols["reconstruction"] = partial(score_reconstruction, model, sentences.test)
            protocols["reconstruction-vectors"] = partial(
                score_reconstruction, model, sentences.test, copying=False
            )
            protocols |= {
                name: partial(_controlled, model, record, corpus, name)
                for name in BENCHMARKS
                if not corpus.synthetic
            }
        for name, score in protocols.items():
            scores = record.scores.get(key := f"{name}/{split}")
            if scores is None or (name in BENCHMARKS and scores.get("revision") != REVISION):
                add_scores(record, key, score())
    score_vectors(model, record, corpus.benchmarks, splits)


def trained_on(corpus: RewriteCorpus) -> set[str]:
    """The fingerprint of every training sentence."""
    return {fingerprint("".join(side)) for rewrite in corpus.train for side in rewrite.sides}


def _at_each_strength(model: Loom, pairs: Pairs) -> list[list[str]]:
    content, syntax = map(model.encode, pairs.texts())
    return model.decode_along(content._replace(syntax=syntax.syntax), STRENGTHS)


def _at_default(model: Loom, outputs: Callable[[], list[list[str]]], pairs: Pairs) -> Outputs:
    return Outputs(outputs()[STRENGTHS.index(STRENGTH)], model.reconstruct(pairs.texts()[0]))


def _controlled(model: Loom, record: Record, corpus: RewriteCorpus, benchmark: str) -> Scored:
    rows = triples(benchmark, "test")[: split_name(corpus.name)[1]]
    content, templates = [row.source for row in rows], [row.template for row in rows]
    outputs = model.transfer(content=content, template=templates, keep_words=False)
    clean = record.items.get(f"{benchmark}/test", {}).get("clean")  # if it was scored before
    return score_controlled(rows, outputs, () if clean else trained_on(corpus), clean=clean)
