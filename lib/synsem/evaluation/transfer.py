"""Syntax transfer: the thesis's BLEU and tree distance, and the scores that cheating cannot win.

ConT is the content sentence and SynT the exemplar. Trans is the transfer, and Rec is ConT's reconstruction.
Outputs and references are parsed by one parser, since two parsers differ even on the same sentence.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from synsem.corpora.corpus import Corpus, stable_shuffle
from synsem.errors import InputError
from synsem.evaluation.pairs import Pairs
from synsem.evaluation.scored import Items, Scored
from synsem.metrics.bleu import bleu_counts, cumulative_bleu
from synsem.metrics.bootstrap import Interval, bootstrap
from synsem.metrics.transfer import closure, content_overlap, exemplar_gain, length_slopes
from synsem.models.base import SentenceModel
from synsem.parsing.parse import parse, parser_version
from synsem.text.tokens import lower_tokens
from synsem.trees.distance import tree_distances

OTHER_EXEMPLARS = 10  # exemplar gain compares each output with this many other pairs' exemplars
BASELINES = {
    "copy-content": "Copy the content",
    "copy-exemplar": "Copy the exemplar",
    "constant": "A constant sentence",
}


class Outputs(NamedTuple):
    """What a system wrote for each pair."""

    trans: Sequence[str]
    rec: Sequence[str]


def model_outputs(model: SentenceModel, pairs: Pairs) -> Outputs:
    """Greedy transfers and reconstructions."""
    content, syntax = pairs.texts()
    return Outputs(model.transfer(content=content, syntax=syntax), model.reconstruct(content))


def baseline_outputs(name: str, corpus: Corpus, pairs: Pairs) -> Outputs:
    """A way to cheat. Its Rec is its answer when the content is its own exemplar."""
    content, syntax = pairs.texts()
    if name == "constant":
        return Outputs(*[[typical_sentence(corpus)] * len(content)] * 2)
    return Outputs({"copy-content": content, "copy-exemplar": syntax}[name], content)


def typical_sentence(corpus: Corpus, sample: int = 200) -> str:
    """Of a sample of dev, the sentence whose tree is nearest to the others' on average."""
    texts = [sentence.text for sentence in stable_shuffle(corpus.dev, "typical")[:sample]]
    trees = parse(texts)
    return texts[int(np.argmin([tree_distances([tree] * len(trees), trees).mean() for tree in trees]))]


def score_transfer(pairs: Pairs, outputs: Outputs, *, backend: str = "synsem") -> Scored:
    """Score any system's outputs, with trees from the parser `backend`."""
    if len(pairs.content) < 2:
        raise InputError(f"scoring transfer needs at least 2 pairs, not {len(pairs.content)}")
    texts = dict(zip(("content", "syntax"), pairs.texts(), strict=True)) | outputs._asdict()
    tokens = {name: [lower_tokens(text) for text in column] for name, column in texts.items()}
    trees = {name: parse(column, backend=backend) for name, column in texts.items()}
    items: Items = {"ted_content_syntax": tree_distances(trees["content"], trees["syntax"])}
    for output in Outputs._fields:
        for reference in Pairs._fields:
            items[f"bleu_{output}_{reference}"] = bleu_counts(tokens[output], tokens[reference])
            items[f"ted_{output}_{reference}"] = tree_distances(trees[output], trees[reference])
    exemplars = trees["syntax"]
    shifts = range(1, min(OTHER_EXEMPLARS + 1, len(exemplars)))
    others = [tree_distances(trees["trans"], exemplars[shift:] + exemplars[:shift]) for shift in shifts]
    items["ted_trans_other"] = np.mean(others, axis=0)
    items["content_overlap"] = np.array([*map(content_overlap, trees["trans"], trees["content"])])
    scores = {name: measure(items) for name, measure in MEASURES.items()}
    parser = parser_version() if backend == "synsem" else backend
    return Scored(scores | {"pairs": pairs.digest, "parser": parser}, items)


def compare(measure: str, ours: Sequence[Items], theirs: Sequence[Items]) -> Interval:
    """Our mean over seeds less theirs, with a paired bootstrap interval over the pairs."""

    def mean_on(runs: Sequence[Items], drawn: np.ndarray) -> float:
        return float(np.mean([MEASURES[measure]({k: v[drawn] for k, v in run.items()}) for run in runs]))

    return bootstrap(
        lambda drawn: mean_on(ours, drawn) - mean_on(theirs, drawn), len(ours[0]["ted_trans_other"])
    )


def output_length_slopes(items: Items) -> tuple[float, float]:
    """`length_slopes` of the transfers. A row of BLEU counts starts with the two lengths."""
    output, exemplar = items["bleu_trans_syntax"][:, :2].T
    return length_slopes(output, exemplar, items["bleu_trans_content"][:, 1])


def _thesis_measures(column: str) -> dict[str, Callable[[Items], float]]:
    return {
        f"bleu_{column}": lambda items: float(cumulative_bleu(items[f"bleu_{column}"]).mean()),
        f"bleu4_{column}": lambda items: float(cumulative_bleu(items[f"bleu_{column}"])[-1]),
        f"ted_{column}": lambda items: float(items[f"ted_{column}"].mean()),
    }


MEASURES: dict[str, Callable[[Items], float]] = {
    "closure": lambda items: closure(items["ted_trans_syntax"], items["ted_content_syntax"]),
    "exemplar_gain": lambda items: exemplar_gain(items["ted_trans_syntax"], items["ted_trans_other"]),
    "content_precision": lambda items: float(items["content_overlap"][:, 0].mean()),
    "content_recall": lambda items: float(items["content_overlap"][:, 1].mean()),
    "content_f1": lambda items: float(items["content_overlap"][:, 2].mean()),
    **{
        name: measure
        for reference in Pairs._fields
        for output in Outputs._fields
        for name, measure in _thesis_measures(f"{output}_{reference}").items()
    },
}
