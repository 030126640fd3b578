"""What the two papers claim, each as comparisons between rows, and the verdicts that the records give."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from synsem.lab.evaluation import differences as by
from synsem.lab.evaluation.differences import FEWEST_SEEDS, Criterion, Difference, Gap, compare
from synsem.lab.experiments.rows import Row
from synsem.lab.studies.decvae import rows as li
from synsem.lab.studies.ta_vae import rows as lu
from synsem.lab.views.runs import TITLES, machine_note, named_systems, on_cpu
from synsem.lab.views.table import Table
from synsem.training.records import Record


class Comparison(NamedTuple):
    """`ours` should be ahead of `theirs`; or, if there is none, above 0."""

    criterion: Criterion
    ours: Row
    theirs: Row | None = None


class Claim(NamedTuple):
    """A paper's claim in our words. It holds if every comparison does; with none, `obstacle` says why."""

    text: str
    comparisons: Sequence[Comparison] = ()
    obstacle: str = ""


def _ahead(text: str, criteria: Sequence[Criterion], ours: Row, *rivals: Row) -> Claim:
    return Claim(text, [Comparison(c, ours, rival) for rival in rivals or [None] for c in criteria])


def _controlled(text: str, criterion: Criterion, ours: Row, control: Row) -> Claim:
    """It must be above 0, and above a row that lacks what the paper gives the credit to."""
    return Claim(text, [Comparison(criterion, ours), Comparison(criterion, ours, control)])


def _li(name: str) -> Row:
    return next(row for row in (*li.VGVAE_ROWS, *li.DECVAE_ROWS) if row.name == name)


_TRANSFER = (by.CONTENT_BLEU, by.CLOSURE)  # the thesis's own two measures
_HEAVY, _LIGHT = lu.KL_SWEEP[0], lu.KL_SWEEP[-1]
_SEPARATION = (by.NO_MEANING, by.PARSING_GAP)
_VAE, _DSS_VAE, _TA_VAE = lu.THESIS_TRANSFER
*_PTB_RIVALS, _ON_PTB = lu.PTB_AT_CHOSEN_KL

# How a verdict's sentence names a row, where its model's name does not say enough.
SPOKEN = {
    _HEAVY.name: "TA-VAE at KL weight 1",
    _LIGHT.name: "TA-VAE at KL weight 0.25",
    lu.CONTROL.name: "the VAE at the same KL weight",
    lu.NO_ADVERSARIES.name: "TA-VAE without adversaries",
    lu.NO_TREE_ADVERSARY.name: "TA-VAE with the content adversary alone",
    lu.NO_WORD_ADVERSARY.name: "TA-VAE with the syntax adversary alone",
    lu.NO_WORD_LOSS.name: "TA-VAE without the bag-of-words loss",
    lu.NO_TREE_LOSS.name: "TA-VAE without the tree loss",
    li.DECVAE_AVERAGES.name: "DecVAE with word averages",
    li.SPECIALISED.name: "DecVAE with sharp masks",
    li.RANDOM.name: "a random neighbour",
    "DecVAE WordAvg": "the word average with components",
    "VGVAE WordAvg": "the plain word average",
    "DecVAE+DPL+WPL": "the same without PRL",
    "DecVAE+PRL+WPL": "the same without DPL",
    "DecVAE+PRL+DPL": "the same without WPL",
    **{row.name: f"the same {row.name}" for row in li.ABLATIONS},
}

LU = (
    _ahead("The DAE reconstructs best", [by.RECONSTRUCTION], lu.SNLI_DAE, *lu.GENERATION),
    _ahead("Of the VAEs, TA-VAE reconstructs SNLI best", [by.RECONSTRUCTION], _LIGHT, *lu.GENERATION[:-1]),
    _ahead("Of the VAEs, TA-VAE reconstructs PTB best", [by.RECONSTRUCTION], _ON_PTB, *_PTB_RIVALS),
    _ahead("TA-VAE's samples are the most fluent", [by.FLUENT_SAMPLES], _LIGHT, *lu.GENERATION[:-1]),
    _ahead("TA-VAE's samples cover the corpus best", [by.COVERAGE], _LIGHT, *lu.GENERATION[:-1]),
    _ahead("More KL weight, more fluency", [by.FLUENT_SAMPLES], _HEAVY, _LIGHT),
    _ahead("Less KL weight, more diversity", [by.DIVERSITY], _LIGHT, _HEAVY),
    _controlled(
        "TA-VAE's losses draw the tree into its syntax space", by.TEMPLATE_PROBE, _TA_VAE, lu.CONTROL
    ),
    _controlled("TA-VAE's losses draw the words into its content space", by.NOUN_PROBE, _TA_VAE, lu.CONTROL),
    _controlled("The tree loss makes syntax vectors cluster", by.SILHOUETTE, _TA_VAE, lu.NO_TREE_LOSS),
    _ahead(
        "TA-VAE keeps more content and moves more syntax than the VAE", _TRANSFER, _TA_VAE, _VAE, lu.CONTROL
    ),
    _ahead("Tree composition beats the linearised tree on both counts", _TRANSFER, _TA_VAE, _DSS_VAE),
    _ahead("DSS-VAE takes on more of the exemplar's length", [by.LENGTH_FOLLOWING], _DSS_VAE, _TA_VAE),
    _ahead("The adversaries are crucial to keeping content", [by.CONTENT_BLEU], _TA_VAE, lu.NO_ADVERSARIES),
    _ahead("The content adversary keeps content", [by.CONTENT_BLEU], lu.NO_TREE_ADVERSARY, lu.NO_ADVERSARIES),
    _ahead("The syntax adversary moves syntax", [by.CLOSURE], lu.NO_WORD_ADVERSARY, lu.NO_ADVERSARIES),
    _ahead("The tree loss moves syntax", [by.CLOSURE], _TA_VAE, lu.NO_TREE_LOSS),
    _ahead("The bag-of-words loss keeps content", [by.CONTENT_BLEU], _TA_VAE, lu.NO_WORD_LOSS),
    Claim("People rank TA-VAE's transfers first", obstacle="No person has rated our outputs."),
)
LI = (
    _ahead("DecVAE's content vector holds more meaning than its syntax vector", [by.MEANING_GAP], li.DECVAE),
    _ahead("DecVAE's syntax vector parses better than its content vector", [by.PARSING_GAP], li.DECVAE),
    _ahead("DecVAE's best content vector beats VGVAE's", [by.MEANING], li.DECVAE_AVERAGES, li.VGVAE),
    _ahead("DecVAE's syntax vector holds less meaning than VGVAE's", [by.NO_MEANING], li.DECVAE, li.VGVAE),
    _ahead("DecVAE's syntax vector parses better than VGVAE's", [by.PARSING], li.DECVAE, li.VGVAE),
    _ahead("Components improve a word average", [by.MEANING], _li("DecVAE WordAvg"), _li("VGVAE WordAvg")),
    _ahead("PRL adds meaning", [by.MEANING], li.DECVAE_AVERAGES, _li("DecVAE+DPL+WPL")),
    _ahead("DPL adds meaning", [by.MEANING], li.DECVAE_AVERAGES, _li("DecVAE+PRL+WPL")),
    _ahead("WPL helps to keep the spaces apart", [by.PARSING_GAP], li.DECVAE_AVERAGES, _li("DecVAE+PRL+DPL")),
    _ahead("LSTMs keep the spaces further apart than averages", _SEPARATION, li.DECVAE, li.DECVAE_AVERAGES),
    _ahead("Total correlation helps to keep the spaces apart", _SEPARATION, li.DECVAE, li.ABLATIONS[0]),
    # Flat masks do nothing, so attention is tested where they are sharp.
    _ahead("Attention helps to keep the spaces apart", _SEPARATION, li.SPECIALISED, li.ABLATIONS[1]),
    _controlled("DecVAE is especially good at parsing short sentences", by.SHORT_LEAD, li.DECVAE, li.RANDOM),
    Claim(
        "Trained on ParaNMT, DecVAE reaches the published scores",
        obstacle="We have only 10,000 of ParaNMT's pairs.",
    ),
)


class Paper(NamedTuple):
    """Its claims, and the row of its main model."""

    title: str
    claims: Sequence[Claim]
    typical: Row


THESIS, DECVAE_PAPER = Paper("Lu 2020", LU, _TA_VAE), Paper("Li et al. 2021", LI, li.DECVAE)


# Each claim of the papers with a verdict that the records decide, and what each table costs to rerun.


HOLDS, FAILS, NOISE, UNTESTED = "holds", "does not hold", "within noise", "not testable"
OPEN = "too few seeds"
SEEDS_TO_REFUTE = FEWEST_SEEDS
FEW_SEEDS = "A row that it needs has fewer than three seeds."  # a released name

# What each table needs: the notebooks that train and score its rows, and those rows.
TABLES: dict[str, tuple[str, Sequence[Row]]] = {
    "Lu 4.1, 4.2: reconstruction": (
        "06_reconstruction",
        (*lu.SNLI, *lu.RECONSTRUCTION, *lu.THESIS_PTB, *lu.PTB),
    ),
    "Lu 4.4, 4.5: generation": ("07_generation", (*lu.GENERATION, *lu.KL_SWEEP, *lu.TRANSFER)),
    "Lu Figure 4.1, and probes": ("08_latent_spaces", lu.PROBED),
    "Lu 4.9 to 4.12: transfer": ("09_transfer", (*lu.ALL_TRANSFER, *lu.BUILT_IN)),
    "Li 1: similarity": ("13_similarity", li.TABLE_ROWS),
    "Li 2, Figure 3: neighbours": ("14_neighbours", li.TABLE_ROWS),
    "DecVAE's ablations and sweeps": (
        "12_decvae",
        (li.DECVAE, *li.ABLATIONS, li.SPECIALISED, *li.SWEEP_ROWS),
    ),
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
    return _by_claim(paper, [verdict_in_brief(claim, records) for claim in paper.claims], "what decides it")


def claims_table(records: Sequence[Record], paper: Paper) -> Table:
    """A row per claim."""
    note = (
        " A positive figure supports the claim. In brackets is its 95% paired bootstrap interval; after ± "
        "stands the margin of its 95% t interval over the seeds."
    )
    return _by_claim(paper, [judge(claim, records, paper.typical) for claim in paper.claims], "grounds", note)


def _by_claim(paper: Paper, judged: Sequence[tuple[str, str]], heading: str, note: str = "") -> Table:
    verdicts, reasons = zip(*judged, strict=True)
    tally = ", ".join(f"{verdict}: {count}" for verdict, count in Counter(verdicts).most_common())
    columns = {"claim": [claim.text for claim in paper.claims], "verdict": verdicts, heading: reasons}
    return Table.of(columns, note=f"{paper.title}. {tally.capitalize()}.{note}")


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
        "core-minutes": [
            f"{sum(r.cost['cpu_seconds'] for r in found if on_cpu(r)) / 60:.0f}" for found in runs
        ],
        "minutes on a GPU": [
            f"{sum(r.cost['seconds'] for r in found if not on_cpu(r)) / 60:.0f}" for found in runs
        ],
    }
    machines = " ".join(sorted({machine_note(record) for found in runs for record in found}))
    note = (
        "Training alone; scoring adds about a minute a run. Tables share runs, which train once. A run "
        f"counts under the device that it used, and several may have shared a GPU. {machines}"
    )
    return Table.of(columns, index=list(TABLES), note=note)


def _compare(comparison: Comparison, records: Sequence[Record]) -> Evidence | None:
    criterion, *rows = comparison
    sides = [_seeds(records, row, criterion) for row in rows if row]
    return Evidence(comparison, *compare(criterion, *sides)) if all(sides) else None


def _seeds(records: Sequence[Record], row: Row, criterion: Criterion) -> Sequence[Record]:
    """Of a row's systems, if it was run with several settings, the one with the most seeds."""
    if row == li.RANDOM:  # its neighbours stand in for those of a syntax vector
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
