"""The measures that verdicts rest on, each turned so that more is better."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from synsem.evaluation.differences import Criterion, from_items
from synsem.evaluation.fluency import perplexity
from synsem.evaluation.neighbours import measures
from synsem.evaluation.scored import Items
from synsem.evaluation.transfer import MEASURES, output_length_slopes
from synsem.metrics.bleu import cumulative_bleu
from synsem.training.records import Record

TRANSFER, GENERATION = "transfer/test", "generation/test"
SIMILARITY, NEIGHBOURS = "similarity/test", "neighbours/test"
SHORT = 10  # tokens


class TransferMeasure(NamedTuple):
    """One of `transfer.MEASURES`, and how to print it."""

    measure: str
    title: str
    scale: float
    digits: int

    def of(self, *names: str) -> Criterion:
        """As a criterion that resamples these items."""
        return from_items(
            self.title, TRANSFER, names, lambda x: self.scale * MEASURES[self.measure](x), self.digits
        )


TRANSFER_MEASURES = _closure, _gain, _bleu, _overlap = (
    TransferMeasure("closure", "closure, points", 100, 1),
    TransferMeasure("exemplar_gain", "exemplar gain, points", 100, 1),
    TransferMeasure("bleu_trans_content", "BLEU to the content", 1, 1),
    TransferMeasure("content_f1", "content F1", 1, 3),
)
TRANSFER_CRITERIA = CLOSURE, GAIN, CONTENT_BLEU, CONTENT_F1 = (
    _closure.of("ted_trans_syntax", "ted_content_syntax"),
    _gain.of("ted_trans_syntax", "ted_trans_other"),
    _bleu.of("bleu_trans_content"),
    _overlap.of("content_overlap"),
)
LENGTH_FOLLOWING = from_items(
    "tokens per token of the exemplar",
    TRANSFER,
    ["bleu_trans_syntax", "bleu_trans_content"],
    lambda items: output_length_slopes(items)[0],
    2,
)
RECONSTRUCTION = from_items(
    "reconstruction BLEU",
    "reconstruction/test",
    ["bleu_counts"],
    lambda items: float(cumulative_bleu(items["bleu_counts"]).mean()),
)


def _low_perplexity(title: str, name: str) -> Criterion:
    return from_items(title, GENERATION, [name], lambda items: -math.log(perplexity(items[name])), 2)


FLUENT_SAMPLES = _low_perplexity("−ln forward perplexity", "forward")
COVERAGE = _low_perplexity("−ln reverse perplexity", "reverse")
# A share of distinct things has no bootstrap: drawing with replacement makes repeats.
DIVERSITY = Criterion(
    "n-gram diversity", GENERATION, lambda record: np.full(2, record.scores[GENERATION]["ngram_diversity"]), 2
)


def _lead(title: str, key: str, first: str, second: str, scale: float, digits: int) -> Criterion:
    return from_items(title, key, [first, second], lambda x: scale * (x[first] - x[second]).mean(), digits)


TEMPLATE_PROBE = _lead(
    "template probe, syntax less content", "probes/test", "template_syntax", "template_content", 100, 1
)
NOUN_PROBE = _lead("noun probe, content less syntax", "probes/test", "noun_content", "noun_syntax", 100, 1)
SILHOUETTE = _lead(
    "silhouette, syntax less content", "clusters/test", "silhouette_syntax", "silhouette_content", 1, 2
)


def _similarity(title: str, combine: Callable[..., NDArray[np.float64]]) -> Criterion:
    def values(record: Record) -> NDArray[np.float64]:
        found = record.scores[SIMILARITY]
        names = [name for name in ("content_benchmark", "syntax_benchmark") if name in found]
        return combine(*(np.array([found[name], *record.items[SIMILARITY][name]]) for name in names))

    return Criterion(title, SIMILARITY, values)


def _f1(items: Items, space: str, rows: slice | NDArray[np.bool_] = slice(None)) -> float:
    return measures(items[space][rows], items["tokens"][rows])["f1"]


MEANING = _similarity("meaning in the content vector", lambda content, *_: content)
NO_MEANING = _similarity("meaning kept out of the syntax vector", lambda _, syntax: -abs(syntax))
MEANING_GAP = _similarity("STS-B, content less syntax", lambda content, syntax: content - syntax)
PARSING = from_items("the syntax vector's F1", NEIGHBOURS, ["syntax", "tokens"], lambda x: _f1(x, "syntax"))
PARSING_GAP = from_items(
    "the parsing gap",
    NEIGHBOURS,
    ["syntax", "content", "tokens"],
    lambda x: _f1(x, "syntax") - _f1(x, "content"),
)
SHORT_LEAD = from_items(
    f"F1 up to {SHORT} tokens less F1 beyond",
    NEIGHBOURS,
    ["syntax", "tokens"],
    lambda x: _f1(x, "syntax", x["tokens"] <= SHORT) - _f1(x, "syntax", x["tokens"] > SHORT),
)
