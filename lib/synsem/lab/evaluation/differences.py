"""Whether one system is ahead of another, given the luck of the test items and of the seeds."""

import math
from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from synsem.lab.evaluation.generation import perplexity
from synsem.lab.evaluation.neighbours import measures
from synsem.lab.evaluation.scored import Items
from synsem.lab.evaluation.transfer import MEASURES, output_length_slopes
from synsem.metrics.ngrams import cumulative_bleu
from synsem.metrics.statistics import replicates
from synsem.training.records import Record

SEED_DEVIATIONS = 2  # for `Difference.sign`; verdicts follow the stricter `Gap.sign`
FEWEST_SEEDS = 3  # on each side, to confirm or to refute


class Criterion(NamedTuple):
    """A measure for which more is better. `values` gives a record's, followed by its bootstrap replicates."""

    title: str
    key: str  # the "protocol/split" that it needs
    values: Callable[[Record], NDArray[np.float64]]
    digits: int = 1
    items: Sequence[str] = ()  # that it needs, under that key

    def fits(self, record: Record) -> bool:
        """Whether the record has been scored on it."""
        return self.key in record.scores and {*self.items} <= {*record.items.get(self.key, ())}


class Difference(NamedTuple):
    """Ours less theirs, where more is better; its 95% interval over the test items; and the seed noise."""

    value: float
    low: float
    high: float
    noise: float

    @property
    def sign(self) -> int:
        """1 or -1 for a clear difference, else 0."""
        clear = self.low * self.high > 0 and abs(self.value) > SEED_DEVIATIONS * self.noise
        return int(np.sign(self.value)) * int(clear)

    def spelt(self, digits: int = 1) -> str:
        """Such as "+1.5 (-0.2 to +3.1)"."""
        if self.low == self.high == self.value:  # a measure that cannot be resampled
            return f"{self.value:+.{digits}f}"
        return "{0:+.{3}f} ({1:+.{3}f} to {2:+.{3}f})".format(*self[:3], digits)


def difference(
    criterion: Criterion, ours: Sequence[Record], theirs: Sequence[Record], alike: Sequence[Record] = ()
) -> Difference:
    """Of the means over seeds, on the same draws of the items; with no `theirs`, from 0.

    A system with one seed is taken to vary as much as the other does, or failing that as `alike` does.
    """
    sides = [np.array([criterion.values(record) for record in side]) for side in (ours, theirs) if side]
    variances = [side[:, 0].var(ddof=1) for side in sides if len(side) > 1]
    if not variances and len(alike) > 1:
        variances = [np.var([criterion.values(record)[0] for record in alike], ddof=1)]
    noise = np.sqrt(np.mean(variances or [0.0]) * sum(1 / len(side) for side in sides))
    gaps = sides[0].mean(0) - sum(side.mean(0) for side in sides[1:])
    low, high = np.percentile(gaps[1:], [2.5, 97.5])
    return Difference(float(gaps[0]), float(low), float(high), float(noise))


def seed_margin(criterion: Criterion, *sides: Sequence[Record]) -> float:
    """Half of Welch's 95% interval for the difference of the sides' means. Each needs two seeds or more."""
    counts = np.array([*map(len, sides)])
    shares = np.array([np.var([criterion.values(r)[0] for r in side], ddof=1) for side in sides]) / counts
    if not shares.any():
        return 0.0
    freedom = shares.sum() ** 2 / (shares**2 / (counts - 1)).sum()
    return float(stats.t.ppf(0.975, freedom) * np.sqrt(shares.sum()))


class Gap(NamedTuple):
    """A difference, the fewest seeds on either of its sides, and how far their luck reaches."""

    difference: Difference
    seeds: int
    margin: float = 0.0

    @property
    def sign(self) -> int:
        """1 or -1 for a difference that neither the test items nor the seeds explain, else 0."""
        value, low, high, _ = self.difference
        is_clear = self.seeds >= FEWEST_SEEDS and low * high > 0 and abs(value) > self.margin
        return is_clear * (1 if value > 0 else -1)

    @property
    def uncertainty(self) -> float:
        """The wider of the two 95% margins."""
        return max(self.margin, (self.difference.high - self.difference.low) / 2)

    def spelt(self, digits: int = 1) -> str:
        """Such as "+1.5 ± 0.4, ahead"."""
        if self.seeds < FEWEST_SEEDS:
            return f"{self.difference.value:+.{digits}f}, too few seeds"
        word = {1: "ahead", -1: "behind", 0: "within noise"}[self.sign]
        return f"{self.difference.value:+.{digits}f} ± {self.uncertainty:.{digits}f}, {word}"


def compare(criterion: Criterion, ours: Sequence[Record], theirs: Sequence[Record] = ()) -> Gap:
    """Ours less theirs, or less 0. A baseline needs no seeds, since it is not trained."""
    trained = [side for side in (ours, theirs) if side and side[0].kind != "baseline"]
    seeds = min(map(len, trained))
    margin = seed_margin(criterion, *trained) if seeds > 1 else 0.0
    return Gap(difference(criterion, ours, theirs), seeds, margin)


def from_items(
    title: str, key: str, names: Sequence[str], measure: Callable[[Items], float], digits: int = 1
) -> Criterion:
    """A criterion that is a function of these items of a record, which have one length."""
    known: dict[bytes, NDArray[np.float64]] = {}  # by the items' hash: one run stands in many comparisons

    def values(record: Record) -> NDArray[np.float64]:
        items = {name: np.asarray(record.items[key][name]) for name in names}
        identity = sha256(b"".join(array.tobytes() for array in items.values())).digest()
        if identity not in known:  # the draws depend only on the number of items, so all runs share them
            known[identity] = replicates(
                lambda drawn: measure({name: array.take(drawn, axis=0) for name, array in items.items()}),
                len(items[names[0]]),
            )
        return known[identity]

    return Criterion(title, key, values, digits, names)


# The measures that verdicts rest on, each turned so that more is better.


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
