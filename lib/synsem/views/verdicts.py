"""Whether one model beats another at transfer, in words that the records decide."""

from collections.abc import Iterable
from typing import NamedTuple

from synsem.evaluation.scored import items_from_json
from synsem.evaluation.transfer import compare
from synsem.metrics.bootstrap import Interval
from synsem.training.records import Record
from synsem.views.systems import System, systems

KEY = "transfer/test"


class Criterion(NamedTuple):
    """A measure for which more is better, and how to print it."""

    measure: str
    title: str
    scale: float
    digits: int


CRITERIA = (
    Criterion("closure", "closure, points", 100, 1),
    Criterion("exemplar_gain", "exemplar gain, points", 100, 1),
    Criterion("bleu_trans_content", "BLEU to the content", 1, 1),
    Criterion("content_f1", "content F1", 1, 3),
)


def verdict(records: Iterable[Record], challenger: str, baseline: str) -> str:
    """Markdown: a verdict, with its intervals, for each such pair of systems that share their data."""
    rows = systems((record for record in records if record.kind == "run"), KEY)
    matches = [
        (ours, theirs)
        for ours in rows
        for theirs in rows
        if (ours.records[0].model, theirs.records[0].model) == (challenger, baseline)
        and ours.records[0].corpus_digest == theirs.records[0].corpus_digest
    ]
    return "\n\n".join(_verdict(*match) for match in matches) or "There are no records to compare."


def _verdict(ours: System, theirs: System) -> str:
    items = [[items_from_json(record.items[KEY]) for record in row.records] for row in (ours, theirs)]
    gaps = {criterion: compare(criterion.measure, *items) for criterion in CRITERIA}
    ahead, behind = any(gap.low > 0 for gap in gaps.values()), any(gap.high < 0 for gap in gaps.values())
    outcome = {
        (True, False): "beats {}: it is ahead on some measures and behind on none",
        (True, True): "does not simply beat {}: it is ahead on some measures and behind on others",
        (False, True): "does not beat {}: it is behind on some measures and ahead on none",
        (False, False): "does not beat {}: every difference is within noise",
    }[ahead, behind].format(theirs.label)
    lines = [f"**On {ours.records[0].corpus}, {ours.label} {outcome}.**", ""]
    lines += [f"- {criterion.title}: {_spelt(gap, criterion)}" for criterion, gap in gaps.items()]
    caveat = "Differences, with 95% paired bootstrap intervals over the pairs, which leave out seed noise."
    return "\n".join([*lines, "", caveat])


def _spelt(gap: Interval, criterion: Criterion) -> str:
    value, low, high = (f"{criterion.scale * end:+.{criterion.digits}f}" for end in gap)
    return f"{value} ({low} to {high})"
