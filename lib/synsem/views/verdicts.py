"""Whether one model beats another at transfer, in words that the records decide."""

from collections.abc import Iterable

from synsem.evaluation import lu_rows
from synsem.evaluation.criteria import TRANSFER, TRANSFER_CRITERIA, TRANSFER_MEASURES, TransferMeasure
from synsem.evaluation.differences import FEWEST_SEEDS, Difference, Gap, compare
from synsem.evaluation.rows import Row
from synsem.training.records import Record
from synsem.views.systems import System, named_systems, outside_studies, systems, table_of
from synsem.views.table import Table

KEY, Criterion, CRITERIA = TRANSFER, TransferMeasure, TRANSFER_MEASURES  # released under these names
CAVEAT = "After ± stands the wider of two 95% margins, over the test items and over the seeds."
CLEAR = "A difference counts only if it exceeds both, and each side has three seeds."


def verdict(records: Iterable[Record], challenger: str, baseline: str) -> str:
    """Markdown: a verdict, with its intervals, for each such pair of systems that share their data.

    Ablations are left out, and so are pairs with unequal steps if there are any with equal.
    """
    runs = [record for record in records if record.kind == "run"]
    studies = [named_systems(runs, rows, TRANSFER) for rows in (lu_rows.THESIS_TRANSFER, lu_rows.TRANSFER)]
    matches = [
        (ours, theirs)
        for rows in (*studies, systems(outside_studies(runs), TRANSFER))
        for ours in rows
        for theirs in rows
        if (ours.records[0].model, theirs.records[0].model) == (challenger, baseline)
        and ours.records[0].corpus_digest == theirs.records[0].corpus_digest
    ]
    fair = [match for match in matches if len({row.records[0].training.get("steps") for row in match}) == 1]
    return "\n\n".join(_verdict(*match) for match in fair or matches) or "There are no records to compare."


def outcome(gaps: Iterable[Gap | Difference], rival: str) -> str:
    """How a system with these differences stands to its rival, as the end of a sentence."""
    gaps = list(gaps)
    if few := [gap.difference.value for gap in gaps if isinstance(gap, Gap) and gap.seeds < FEWEST_SEEDS]:
        leads = f"{sum(value > 0 for value in few)} of {len(few)} measures"
        return f"scores above {rival} on {leads}, but there are too few seeds for a verdict"
    if (signs := {gap.sign for gap in gaps}) == {1}:
        return f"beats {rival}: it is ahead on every measure"
    return {
        (True, False): f"is ahead of {rival} on some measures, and within noise on the others",
        (True, True): f"does not simply beat {rival}: it is ahead on some measures and behind on others",
        (False, True): f"does not beat {rival}: it is behind on some measures and ahead on none",
        (False, False): f"does not beat {rival}: every difference is within noise",
    }[1 in signs, -1 in signs]


def difference_table(records: Iterable[Record], rows: Iterable[Row], reference: Row) -> Table:
    """Each row's transfer scores less those of the reference."""
    records = list(records)
    theirs = named_systems(records, [reference], TRANSFER)
    found = named_systems(records, (row for row in rows if row != reference), TRANSFER) if theirs else []
    columns = {}
    for criterion in TRANSFER_CRITERIA:
        gaps = (compare(criterion, row.records, theirs[0].records) for row in found)
        columns[criterion.title] = [gap.spelt(criterion.digits) for gap in gaps]
    return table_of(found, columns, f"Each row less {reference.title or reference.name}. {CAVEAT} {CLEAR}")


def _verdict(ours: System, theirs: System) -> str:
    gaps = [compare(criterion, ours.records, theirs.records) for criterion in TRANSFER_CRITERIA]
    steps = {row.records[0].training.get("steps", 0) for row in (ours, theirs)}
    budget = f" after {max(steps):,} steps" if len(steps) == 1 and all(steps) else ""
    lines = [f"**On {ours.records[0].corpus}{budget}, {ours.label} {outcome(gaps, theirs.label)}.**", ""]
    for criterion, gap in zip(TRANSFER_CRITERIA, gaps, strict=True):
        lines.append(f"- {criterion.title}: {gap.spelt(criterion.digits)}")
    return "\n".join(lines + ["", f"{CAVEAT} {CLEAR}"] * (gaps[0].seeds >= FEWEST_SEEDS))
