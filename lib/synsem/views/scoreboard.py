"""Each claim of the papers with a verdict that the records decide, and what each table costs to rerun."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from synsem.evaluation import li_rows, lu_rows
from synsem.evaluation.claims import SPOKEN, Claim, Comparison, Paper
from synsem.evaluation.differences import FEWEST_SEEDS, Criterion, Difference, Gap, compare
from synsem.evaluation.rows import Row
from synsem.training.records import Record
from synsem.views.run_tables import machine_note
from synsem.views.systems import TITLES, named_systems
from synsem.views.table import Table

HOLDS, FAILS, NOISE, UNTESTED = "holds", "does not hold", "within noise", "not testable"
OPEN = "too few seeds"
SEEDS_TO_REFUTE = FEWEST_SEEDS
FEW_SEEDS = "A row that it needs has fewer than three seeds."  # a released name

# What each table needs: the notebooks that train and score its rows, and those rows.
TABLES: dict[str, tuple[str, Sequence[Row]]] = {
    "Lu 4.1, 4.2: reconstruction": (
        "06_reconstruction",
        (*lu_rows.SNLI, *lu_rows.RECONSTRUCTION, *lu_rows.PTB),
    ),
    "Lu 4.4, 4.5: generation": ("07_generation", (*lu_rows.GENERATION, *lu_rows.KL_SWEEP, *lu_rows.TRANSFER)),
    "Lu Figure 4.1, and probes": ("08_latent_spaces", lu_rows.PROBED),
    "Lu 4.9 to 4.12: transfer": ("09_transfer", (*lu_rows.ALL_TRANSFER, *lu_rows.BUILT_IN)),
    "Li 1: similarity": ("13_similarity", (*li_rows.VGVAE_ROWS, *li_rows.DECVAE_ROWS)),
    "Li 2, Figure 3: neighbours": ("14_neighbours", (*li_rows.VGVAE_ROWS, *li_rows.DECVAE_ROWS)),
    "DecVAE's ablations and sweeps": ("12_decvae", (li_rows.DECVAE, *li_rows.ABLATIONS, *li_rows.SWEEP_ROWS)),
}


class Evidence(NamedTuple):
    """One comparison's result, the fewest seeds on either of its sides, and how far their luck reaches."""

    comparison: Comparison
    gap: Difference
    seeds: int
    margin: float = 0.0

    @property
    def sign(self) -> int:
        """1 or -1 for a difference that neither the test items nor the seeds explain, else 0."""
        return Gap(*self[1:]).sign

    @property
    def strength(self) -> float:
        """The difference in units of its margin. A claim's weakest comparison decides it."""
        return self.gap.value / max(Gap(*self[1:]).uncertainty, 1e-9)


def weigh(evidence: Sequence[Evidence]) -> str:
    """A claim needs every comparison, so one that is clearly against it refutes it."""
    if any(found.sign < 0 for found in evidence):
        return FAILS
    if any(found.seeds < SEEDS_TO_REFUTE for found in evidence):
        return OPEN
    return HOLDS if all(found.sign for found in evidence) else NOISE


def judge(claim: Claim, records: Sequence[Record], typical: Row) -> tuple[str, str]:
    """A claim's verdict, and its grounds in words. `typical` is not used: no row borrows another's noise."""
    if not (evidence := evidence_for(claim, records)):
        return UNTESTED, claim.obstacle or "A run that it needs has no record."
    return weigh(evidence), " ".join(map(_spelt, evidence))


def evidence_for(claim: Claim, records: Sequence[Record]) -> list[Evidence]:
    """One for each comparison; or none, if a run is missing."""
    found = [_compare(comparison, records) for comparison in claim.comparisons]
    return [*filter(None, found)] if all(found) else []


def verdict_in_brief(claim: Claim, records: Sequence[Record]) -> tuple[str, str]:
    """A claim's verdict, and one sentence with the figure that decides it."""
    if not (evidence := evidence_for(claim, records)):
        return UNTESTED, claim.obstacle or "A run that it needs has no record."
    decisive = min(evidence, key=lambda each: (each.sign, each.strength))
    (criterion, *rows), gap = decisive.comparison, Gap(*decisive[1:])
    ours, *theirs = (SPOKEN.get(row.name) or TITLES[row.model] for row in rows if row)
    value, digits = gap.difference.value, criterion.digits
    margin = f" ± {gap.uncertainty:.{digits}f}" * (gap.seeds >= FEWEST_SEEDS)
    lead = f"{'leads' if value > 0 else 'trails'} {theirs[0]} by {abs(value):.{digits}f}" if theirs else ""
    figure = lead or f"scores {value:+.{digits}f}"
    return weigh(evidence), f"{ours[0].upper()}{ours[1:]} {figure}{margin} ({criterion.title})."


def verdict_table(records: Sequence[Record], paper: Paper) -> Table:
    """A row per claim, with the comparison that is least in its favour."""
    verdicts, figures = zip(*(verdict_in_brief(claim, records) for claim in paper.claims), strict=True)
    tally = ", ".join(f"{verdict}: {count}" for verdict, count in Counter(verdicts).most_common())
    columns = {"claim": [c.text for c in paper.claims], "verdict": verdicts, "what decides it": figures}
    return Table.of(columns, note=f"{paper.title}. {tally.capitalize()}.")


def claims_table(records: Sequence[Record], paper: Paper) -> Table:
    """A row per claim."""
    verdicts, grounds = zip(*(judge(claim, records, paper.typical) for claim in paper.claims), strict=True)
    tally = ", ".join(f"{verdict}: {count}" for verdict, count in Counter(verdicts).most_common())
    note = (
        f"{paper.title}. {tally.capitalize()}. A positive figure supports the claim. In brackets is its 95% "
        "paired bootstrap interval; after ± stands the margin of its 95% t interval over the seeds."
    )
    return Table.of(
        {"claim": [c.text for c in paper.claims], "verdict": verdicts, "grounds": grounds}, note=note
    )


def claims_summary(records: Sequence[Record], paper: Paper, *protocols: str) -> str:
    """Markdown: the claims by verdict. With `protocols`, such as "transfer", only claims about those."""
    groups: dict[str, list[str]] = {verdict: [] for verdict in (HOLDS, FAILS, NOISE, OPEN, UNTESTED)}
    for claim in paper.claims:
        needed = {criterion.key.partition("/")[0] for criterion, *_ in claim.comparisons}
        if not protocols or needed & {*protocols}:
            verdict, sentence = verdict_in_brief(claim, records)
            groups[verdict].append(f"- {claim.text}. *{sentence}*")
    return "\n\n".join(
        f"**{verdict.capitalize()}** ({paper.title})\n\n" + "\n".join(lines)
        for verdict, lines in groups.items()
        if lines
    )


def rerun_table(records: Sequence[Record]) -> Table:
    """For each table, the command that makes it from nothing, and the training time in its records."""
    runs = [
        [r for r in records if r.kind == "run" and {*r.rows} & {row.name for row in rows}]
        for _, rows in TABLES.values()
    ]
    columns = {
        "command": [f"synsem run params/cpu.yaml {notebook}" for notebook, _ in TABLES.values()],
        "runs": [str(len(found)) for found in runs],
        "core-minutes": [f"{sum(r.cost['cpu_seconds'] for r in found) / 60:.0f}" for found in runs],
    }
    machines = " ".join(sorted({machine_note(record) for found in runs for record in found}))
    note = (
        f"Training alone; scoring adds about a minute a run. Tables share runs, which train once. {machines}"
    )
    return Table.of(columns, index=list(TABLES), note=note)


def _compare(comparison: Comparison, records: Sequence[Record]) -> Evidence | None:
    criterion, *rows = comparison
    sides = [_seeds(records, row, criterion) for row in rows if row]
    return Evidence(comparison, *compare(criterion, *sides)) if all(sides) else None


def _seeds(records: Sequence[Record], row: Row, criterion: Criterion) -> Sequence[Record]:
    """Of a row's systems, if it was run with several settings, the one with the most seeds."""
    if row == li_rows.RANDOM:  # its neighbours stand in for those of a syntax vector
        found = [r for r in records if r.model == row.model and not r.corpus.startswith("synthetic")][:1]
        items = [r.items[criterion.key] for r in found]
        return [replace(found[0], items={criterion.key: i | {"syntax": i["reference"]}}) for i in items]
    usable = [record for record in records if row.name in record.rows and criterion.fits(record)]
    return max(
        (system.records for system in named_systems(usable, [row], criterion.key)), key=len, default=()
    )


def _spelt(evidence: Evidence) -> str:
    (criterion, ours, theirs), gap, seeds, margin = evidence
    subject = f"{ours.name} against {theirs.name}" if theirs else ours.name
    noise = f" ± {margin:.{criterion.digits}f}" if margin else ""
    return f"{subject}; {criterion.title}: {gap.spelt(criterion.digits)}{noise}; seeds: {seeds}."
