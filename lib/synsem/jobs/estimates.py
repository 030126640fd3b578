"""An estimate of what a profile's whole study would cost, before anyone pays for it."""

from collections.abc import Iterable, Iterator, Sequence

from synsem.evaluation import li_rows, loom_rows, lu_rows
from synsem.jobs.lu_study import row_changes, row_seeds, row_settings
from synsem.jobs.settings import Settings
from synsem.training.config import TrainingConfig
from synsem.training.records import Record
from synsem.views.table import Table

GPU_STEP = (0.01, 0.05)  # seconds; a guess for steps that are hundreds of small kernels, not a measurement


def estimate_table(records: Sequence[Record], profiles: Iterable[str] = ("gpu", "paper")) -> Table:
    """Runs and steps as the profile asks for them, and their hours at a measured and at an assumed rate."""
    speed = next(record.scores for record in records if "speed/pair-training" in record.scores)
    loom = next(r.cost for r in records if (r.model, r.kind, r.rows) == ("loom", "run", []))
    parts = {
        "the thesis": (_thesis_runs, speed["speed/training"]["baseline"]),
        "Li et al.": (_paraphrase_runs, speed["speed/pair-training"]["shared"]),
        "Loom": (_loom_runs, loom["sentences_seen"] / loom["cpu_seconds"]),
    }
    rows = {}
    for profile in profiles:
        settings = Settings.of(profile=profile)
        for part, (planned, rate) in parts.items():
            runs = list(planned(settings))
            steps, seen = sum(run.steps for run in runs), sum(run.steps * run.batch_size for run in runs)
            low, high = (steps * seconds / 3600 for seconds in GPU_STEP)
            hours = f"{seen / rate / 3600:,.0f}", f"{low:,.1f} to {high:,.1f}"
            rows[f"{profile}: {part}"] = (str(len(runs)), f"{steps:,}", *hours)
    headings = ("runs", "steps in all", "core-hours, estimated", "GPU hours, estimated")
    note = (
        "Estimates of training alone; none of these runs has been made. Core-hours are at the recorded rates "
        "of the `cpu` profile's sizes: TA-VAE's plain step, DecVAE's exact one, and the shipped Loom's. GPU "
        f"hours assume {1000 * GPU_STEP[0]:.0f} to {1000 * GPU_STEP[1]:.0f} ms a step, which no run has "
        "confirmed."
    )
    return Table.of(
        dict(zip(headings, zip(*rows.values(), strict=True), strict=True)), index=[*rows], note=note
    )


def _thesis_runs(settings: Settings) -> Iterator[TrainingConfig]:
    for row in lu_rows.ROWS:
        training = row_settings(settings, row).configs(row.model, **row_changes(settings, row))[1]
        yield from [training] * len(row_seeds(settings, row))


def _paraphrase_runs(settings: Settings) -> Iterator[TrainingConfig]:
    short = [li_rows.shortened(row, settings.configs("decvae")[1].steps) for row in li_rows.SWEEP_ROWS]
    for row in (*li_rows.VGVAE_ROWS, *li_rows.DECVAE_ROWS, *li_rows.ABLATIONS, *short):
        seeds = len(settings.seeds_of(row.model)) if row.headline else 1
        yield from [settings.configs(row.model, **row.changes)[1]] * seeds


def _loom_runs(settings: Settings) -> Iterator[TrainingConfig]:
    whole = settings.configs("loom")[1]
    yield from [whole] * len(settings.seeds_of("loom"))
    yield from [whole.replace(steps=max(1, round(loom_rows.SHORT * whole.steps)))] * len(loom_rows.LESSONS)
