"""The replication as a whole: running its rows, what they cost, and how they stand to the papers."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from operator import itemgetter
from statistics import median
from typing import NamedTuple

from matplotlib.figure import Figure

from synsem.config import unknown
from synsem.errors import InputError
from synsem.lab.evaluation import differences as by
from synsem.lab.experiments.rows import Row, row_changes, row_seeds, row_settings, run_row
from synsem.lab.experiments.runner import real_records
from synsem.lab.experiments.settings import Settings
from synsem.lab.studies.decvae import rows as li_rows
from synsem.lab.studies.decvae.rows import AS_STATED, DECVAE
from synsem.lab.studies.decvae.tables import f1_gap
from synsem.lab.studies.loom import runs as loom_rows
from synsem.lab.studies.published import published, published_by_li, published_by_lu
from synsem.lab.studies.scoreboard.claims import DECVAE_PAPER, THESIS, evidence_for
from synsem.lab.studies.ta_vae import rows as lu_rows
from synsem.lab.studies.ta_vae.rows import KL_SWEEP, TA_VAE, THESIS_TA_VAE
from synsem.lab.studies.ta_vae.tables import Measure, published_closure
from synsem.lab.views.runs import OURS, about, curve, named_systems, on_cpu, systems
from synsem.lab.views.scores import headlines, score_table
from synsem.lab.views.table import SYSTEM_COLOURS, Table, number_cell, panels
from synsem.models.base import SentenceModel
from synsem.training.config import TrainingConfig
from synsem.training.records import Record
from synsem.training.runs import Run

ROWS = {row.name: row for row in (*lu_rows.ROWS, *li_rows.ROWS)}


class Planned(NamedTuple):
    """One seed of one row."""

    row: Row
    seed: int


def planned_runs(settings: Settings, names: Sequence[str] = ()) -> list[Planned]:
    """Every seed of the named rows; or, with no names, each run of any row that has no record."""
    for name in names:
        if name not in ROWS:
            raise InputError(unknown("row", name, ROWS))
    planned = [
        Planned(ROWS[name], seed) for name in names or ROWS for seed in row_seeds(settings, ROWS[name])
    ]
    records = [] if names else real_records(settings)
    return [each for each in planned if not any(is_record_of(settings, each, r) for r in records)]


def is_record_of(settings: Settings, planned: Planned, record: Record) -> bool:
    """Whether the record is of this row and seed, under these settings."""
    row, seed = planned
    if row.name not in record.rows:
        return False
    local = row_settings(settings, row)
    config, training = local.configs(row.model, seed=seed, **row_changes(settings, row))
    stored = type(config)(**record.config), type(training).pick(record.training), record.corpus
    return stored == (config, training, local.corpus_of(row.model))


def cost_table(settings: Settings, planned: Sequence[Planned]) -> Table:
    """Core-minutes at the recorded rate of each row, or failing that of its model on its corpus."""
    runs = [record for record in real_records(settings) if record.kind == "run" and on_cpu(record)]
    counts = Counter(row.name for row, _ in planned)
    steps, minutes = [], []
    for name, count in counts.items():
        row, local = ROWS[name], row_settings(settings, ROWS[name])
        training = local.configs(row.model, **row_changes(settings, row))[1]
        of_model = [r for r in runs if r.model == row.model] or runs
        on_corpus = [r for r in of_model if r.corpus == local.corpus_of(row.model)]
        alike = [r for r in runs if name in r.rows] or on_corpus or of_model
        rate = median([r.cost["cpu_seconds"] / r.cost["sentences_seen"] for r in alike] or [float("nan")])
        steps.append(f"{training.steps:,}")
        minutes.append(count * training.steps * training.batch_size * rate / 60)
    columns = {
        "runs": [*map(str, counts.values())],
        "steps each": steps,
        "core-minutes": [f"{m:.0f}" for m in minutes],
    }
    note = (
        f"About {sum(minutes):,.0f} core-minutes of training, at the CPU rates in the records of like runs. "
        "Scoring adds about a minute a run."
    )
    return Table.of(columns, index=[*counts], note=note)


def run_planned(settings: Settings, planned: Planned) -> Run[SentenceModel]:
    """Train it if need be, score it, and keep its record."""
    row, seed = planned
    return run_row(settings, row, seeds=[seed])[0]


# An estimate of what a profile's whole study would cost, before anyone pays for it.


GPU_STEP = (0.01, 0.05)  # seconds; assumed for a model whose step has not been timed
Planning = Iterator[tuple[str, TrainingConfig]]  # each run's model, and its training


def estimate_table(records: Sequence[Record], profiles: Iterable[str] = ("gpu", "paper")) -> Table:
    """Runs and steps as the profile asks for them, and their hours at the recorded rates."""
    speed = next(record.scores for record in records if "speed/pair-training" in record.scores)
    loom = next(r.cost for r in records if (r.model, r.kind, r.rows) == ("loom", "run", []))
    timed = next((r.scores for r in records if r.name == "steps_gpu_cuda"), {})
    gpu_step = {key.removeprefix("steps/"): figures["median"] / 1000 for key, figures in timed.items()}
    parts: dict[str, tuple[Callable[[Settings], Planning], float]] = {
        "the thesis": (partial(_runs_of, lu_rows.ROWS), speed["speed/training"]["baseline"]),
        "Li et al.": (_paraphrase_runs, speed["speed/pair-training"]["shared"]),
        "Loom": (_loom_runs, loom["sentences_seen"] / loom["cpu_seconds"]),
    }
    rows = {}
    for profile in profiles:
        settings = Settings.of(profile=profile)
        for part, (planned, rate) in parts.items():
            runs = list(planned(settings))
            steps, seen = sum(t.steps for _, t in runs), sum(t.steps * t.batch_size for _, t in runs)
            on_gpu = sum(training.steps * gpu_step.get(model, GPU_STEP[1]) for model, training in runs)
            hours = f"{seen / rate / 3600:,.0f}", f"{on_gpu / 3600:,.0f}"
            rows[f"{profile}: {part}"] = (str(len(runs)), f"{steps:,}", *hours)
    headings = ("runs", "steps in all", "core-hours, estimated", "GPU hours, estimated")
    note = (
        "Estimates of training alone; none of these runs has been made. Core-hours are at the recorded rates "
        "of the `cpu` profile's sizes: TA-VAE's plain step, DecVAE's exact one, and the shipped Loom's. GPU "
        f"hours are for one run at a time, at the timed steps, or {1000 * GPU_STEP[1]:.0f} ms for a model "
        "that was not timed."
    )
    return Table.of_rows(rows, headings, note)


def _runs_of(rows: Iterable[Row], settings: Settings) -> Planning:
    for row in rows:
        training = row_settings(settings, row).configs(row.model, **row_changes(settings, row))[1]
        yield from [(row.model, training)] * len(row_seeds(settings, row))


def _paraphrase_runs(settings: Settings) -> Planning:
    short = [li_rows.shortened(row, settings.configs("decvae")[1].steps) for row in li_rows.SWEEP_ROWS]
    return _runs_of((*li_rows.ROWS, *short), settings)


def _loom_runs(settings: Settings) -> Planning:
    whole = settings.configs("loom")[1]
    short = whole.replace(steps=max(1, round(loom_rows.SHORT * whole.steps)))
    yield from [("loom", whole)] * len(settings.seeds_of("loom"))
    yield from [("loom", short)] * len(loom_rows.LESSONS)


# The papers' main figures as published, as we reproduce them, and for Loom.


class Line(NamedTuple):
    """One measure, on the paper's own model."""

    label: str
    row: Row
    protocol: str
    measure: Measure
    published_measure: Measure | None = None
    loom_protocol: str | None = None
    recipe: Row | None = None  # the row with the settings behind the published figure


LINES = (
    Line(
        "reconstruction BLEU",
        TA_VAE,
        "reconstruction",
        itemgetter("bleu"),
        None,
        "reconstruction-vectors",
        KL_SWEEP[0],
    ),
    Line(
        "transfer: closure %",
        TA_VAE,
        "transfer",
        lambda s: 100 * s["closure"],
        published_closure,
        recipe=THESIS_TA_VAE,
    ),
    Line(
        "transfer: BLEU to the content",
        TA_VAE,
        "transfer",
        itemgetter("bleu_trans_content"),
        recipe=THESIS_TA_VAE,
    ),
    Line("STS-B: content", DECVAE, "similarity", itemgetter("content_benchmark"), recipe=AS_STATED[1]),
    Line(
        "STS-B: syntax, best at 0", DECVAE, "similarity", itemgetter("syntax_benchmark"), recipe=AS_STATED[1]
    ),
    Line("neighbour F1: syntax less content", DECVAE, "neighbours", f1_gap, recipe=AS_STATED[1]),
)
PAPERS = {"ta-vae": ("TA-VAE", published_by_lu), "decvae": ("DecVAE", published_by_li)}


def papers_table(records: Sequence[Record]) -> Table:
    """A row for each of `LINES`."""
    shipped = [record for record in records if record.model == OURS and record.kind != "run"]
    rows, seeds = {}, set()
    for line in LINES:
        key, loom_key = f"{line.protocol}/test", f"{line.loom_protocol or line.protocol}/test"
        [ours], [loom] = named_systems(records, [line.row], key), systems(shipped, loom_key)
        title, by_model = PAPERS[line.row.model][0], published(line.protocol, "snli")
        figures = by_model.get(line.row.model) or published(line.protocol, "paranmt")[line.row.name]
        theirs = (line.published_measure or line.measure)(figures)
        cells = ours.cell(key, line.measure), loom.cell(loom_key, line.measure)
        alike = named_systems(records, [line.recipe], key) if line.recipe else []
        recipe = alike[0].cell(key, line.measure) if alike else "not run"
        rows[line.label] = (title, number_cell(theirs) if alike else "no like run", recipe, *cells)
        seeds.add(str(len(ours.records)))
    headings = ("the paper's model", "published", "ours, the paper's recipe", "ours, tuned", "Loom")
    note = (
        "On test. Only the paper's recipe is comparable with a published figure: the tuned runs have other "
        "weights, sizes and dropout. "
        f"± is the standard deviation over {' or '.join(sorted(seeds))} seeds; other cells have one. Loom "
        "reconstructs here from its vectors alone. Our training data, transfer pairs and neighbours differ "
        "from the papers', and the published closure is worked out from the thesis's tree distances."
    )
    return Table.of_rows(rows, headings, note)


# How far the replication's runs are from converging.


KEY = by.RECONSTRUCTION.key
HEADLINES = (
    *((row, by.RECONSTRUCTION) for row in lu_rows.DOUBLED[:-1]),
    *((lu_rows.THESIS_TA_VAE, criterion) for criterion in (by.CONTENT_BLEU, by.CLOSURE)),
    *((row, criterion) for row in li_rows.DOUBLED[:2] for criterion in (by.MEANING, by.PARSING_GAP)),
    (li_rows.DOUBLED[2], by.MEANING),  # a lone encoder has no syntax vector
)


def convergence_table(records: Sequence[Record]) -> Table:
    """What twice the steps do to a row's first seed, beside the clear differences that involve that row."""
    claims = (*THESIS.claims, *DECVAE_PAPER.claims)
    clear = [each for claim in claims for each in evidence_for(claim, records) if each.sign]
    cells = {}
    for row, criterion in HEADLINES:
        found = named_systems(records, [row, row.doubled()], criterion.key)
        if len(found) != 2:
            continue
        short, long = (criterion.values(system.records[0])[0] for system in found)
        gaps = [
            abs(e.gap.value) for e in clear if e.comparison.criterion is criterion and row in e.comparison
        ]
        moved = "yes" if gaps and abs(long - short) >= min(gaps) else "no"
        least = f"{min(gaps):.1f}" if gaps else "none"
        cells[f"{row.name}: {criterion.title}"] = (f"{short:.1f}", f"{long:.1f}", least, moved)
    headings = ("as in the tables", "twice the steps", "smallest gap in a verdict", "moves by more than that")
    return Table.of_rows(cells, headings, "The first seed, on test.")


def longer_table(records: Sequence[Record]) -> Table:
    """The thesis's three models with four times the steps of the other tables."""
    found = named_systems(records, lu_rows.LONG, KEY)
    columns = headlines("reconstruction BLEU", "closure %", "BLEU to the content")
    return score_table(found, columns, about(found, "test"))


def plot_levelling(records: Sequence[Record], *tables: Iterable[Row]) -> Figure:
    """A panel for each table of rows: the dev loss of every seed, once the KL weight has been annealed."""
    figure, axes = panels(len(tables), width=4.4, height=4.4)
    for axis, rows in zip(axes, tables, strict=True):
        for system, colour in zip(named_systems(records, rows, KEY), SYSTEM_COLOURS, strict=False):
            for i, record in enumerate(system.records):
                steps, losses = curve(record, "dev_loss")
                axis.plot(steps[2:], losses[2:], ".-", color=colour, label=None if i else system.label)
        axis.set(xlabel="step", ylabel="dev loss, nats per sentence")
        if axis.lines:
            axis.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), fontsize="small")
    return figure
