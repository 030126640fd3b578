"""The commands that run the book and keep the project's own results."""

import functools
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from synsem.commands.options import PATH, Output
from synsem.lab.publishing.workspace import MAIN_JOB, lay_out

if TYPE_CHECKING:
    from synsem.lab.experiments.settings import Settings


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command a parameter file and -p, and hand it the validated settings."""

    @click.argument("parameters", type=PATH)
    @click.option(
        "-p",
        "overrides",
        nargs=2,
        multiple=True,
        metavar="KEY VALUE",
        help="Set one parameter, as in -p steps 500 or -p models.vae.kl_syntax 0.2. Repeatable.",
    )
    @functools.wraps(command)
    def wrapped(parameters: Path, overrides: list[tuple[str, str]], **arguments: Any) -> None:
        from synsem.lab.experiments.parameter_files import read_overrides
        from synsem.lab.experiments.settings import Settings

        command(Settings.from_file(parameters, read_overrides(overrides)), **arguments)

    return wrapped


@click.command()
@with_settings
@click.argument("notebooks", nargs=-1)
@click.option("--refresh", is_flag=True, help="Also store the outputs in notebooks/*.ipynb.")
@click.option(
    "--jobs", type=click.IntRange(1), default=1, metavar="N", help="Do N runs, or N notebooks, at a time."
)
@click.option("--shard", default="1/1", metavar="I/N", help="Do only the Ith of N shares; I starts at 1.")
@click.option("--solutions", is_flag=True, help="Fill in the exercises.")
def run(
    settings: "Settings",
    notebooks: tuple[str, ...],
    refresh: bool,
    jobs: int = 1,
    shard: str = "1/1",
    solutions: bool = False,
) -> None:
    """Run notebooks with papermill, or a sweep, and print the path of an HTML report.

    PARAMETERS is a file such as params/quick.yaml. NOTEBOOKS are names such as 05_ta_vae; the default is
    the whole book, in order. If the file has a `grid`, its runs are trained and scored instead.
    """
    from synsem.lab.experiments.workers import Shard
    from synsem.lab.publishing.book import NotebookError, run_book
    from synsem.lab.studies.sweeps import run_sweep

    if settings.grid:
        if notebooks or refresh:
            raise click.UsageError("a file with a grid runs no notebook: leave out the grid or the notebooks")
        report, failures = run_sweep(settings, jobs=jobs, shard=Shard.read(shard))
        click.echo(report)
        if failures:
            sys.exit(f"synsem: {len(failures)} of the runs failed; the first was {failures[0]}")
        return
    share = Shard.read(shard)
    try:
        report = run_book(settings, notebooks, refresh=refresh, jobs=jobs, shard=share, solutions=solutions)
    except NotebookError as error:
        sys.exit(f"synsem: {error}")
    click.echo(report)


@click.command()
@with_settings
@click.argument("model")
def fit(settings: "Settings", model: str) -> None:
    """Train and score MODEL's first seed with no notebook, and print the run's folder.

    MODEL is a name, or FILE.py:CLASS. Under torchrun, the processes of all machines share each batch.
    """
    from synsem.lab.evaluation.families import SPLITS
    from synsem.lab.experiments.runner import fit_as_member, run_scored

    run = (fit_as_member if "WORLD_SIZE" in os.environ else run_scored)(settings, model, splits=SPLITS)
    if run is not None:
        click.echo(run.folder)


@click.command()
@with_settings
@click.argument("rows", nargs=-1)
@click.option("--cost", is_flag=True, help="Print the cost, and train nothing.")
@click.option("--shard", default="1/1", metavar="I/N", help="Do only the Ith of N shares; I starts at 1.")
def replicate(settings: "Settings", rows: tuple[str, ...], cost: bool, shard: str) -> None:
    """Train and score ROWS of the papers' tables, such as "TA-VAE, KL 0.25". It prints their cost first.

    With no ROWS, it does every run that has no record yet. It resumes if it is cut off.
    """
    from synsem.lab.experiments.workers import Shard
    from synsem.lab.studies.scoreboard.replication import cost_table, planned_runs, run_planned

    planned = Shard.read(shard).of(planned_runs(settings, rows))
    click.echo(cost_table(settings, planned) if planned else "Every row has its records.")
    for each in () if cost else planned:
        click.echo(run_planned(settings, each).folder)


@click.command()
@with_settings
@click.option("--playground", is_flag=True, help="Time the playground's answers instead.")
@click.option("--only", multiple=True, metavar="RACE", help="Run this race alone, such as beam-search.")
@click.option("--growth", is_flag=True, help="Measure 150,000 and 1.5 million sentences instead.")
@click.option("--steps", is_flag=True, help="Time each model's training step on the device instead.")
def benchmark(
    settings: "Settings",
    playground: bool = False,
    only: tuple[str, ...] = (),
    growth: bool = False,
    steps: bool = False,
) -> None:
    """Time training, decoding, parsing and more, each beside its baseline."""
    from synsem.lab.studies.speed.races import benchmark, benchmark_growth, benchmark_steps
    from synsem.lab.studies.speed.tables import growth_table, playground_table, speed_table, step_table
    from synsem.lab.widgets.timing import benchmark_playground

    if playground:
        click.echo(playground_table([benchmark_playground(settings)]))
    elif steps:
        click.echo(step_table([benchmark_steps(settings)]))
    elif growth:
        click.echo(growth_table([benchmark_growth(settings)]))
    else:
        click.echo(speed_table([benchmark(settings, only=only)]))


@click.command()
@with_settings
@click.argument("model")
def ship(settings: "Settings", model: str) -> None:
    """Replace the package's own weights for MODEL, or for "parser", "accurate-parser" or "rewriter".

    It trains the model if need be, rounds it to 8 bits, scores it, and writes its card.
    """
    from synsem.lab.experiments.shipping import ship_accurate_parser, ship_model, ship_parser
    from synsem.lab.studies.rewriter.runs import ship_rewriter

    own = {"parser": ship_parser, "accurate-parser": ship_accurate_parser, "rewriter": ship_rewriter}
    click.echo((own[model](settings) if model in own else ship_model(settings, model)).name)


@click.command()
@with_settings
@click.option(
    "--only", multiple=True, metavar="PROTOCOL", help="Renew just this, such as qqp-pos. Repeatable."
)
def rescore(settings: "Settings", only: tuple[str, ...]) -> None:
    """Score the shipped Loom again, with no training, and rewrite its records and its card."""
    from synsem.lab.studies.loom.runs import rescore_loom

    for record in rescore_loom(settings, only):
        click.echo(record.name)


@click.command("measure-rewriter")
@with_settings
@click.argument(
    "study", type=click.Choice(["cases", "references", "acceptability", "augmentation", "speed", "memory"])
)
def measure_rewriter(settings: "Settings", study: str) -> None:
    """Run one STUDY of the shipped rewriter, and print the path of its record."""
    from synsem.lab.studies.rewriter import runs as rewriter_study

    click.echo(rewriter_study.measure_rewriter(settings, study))


@click.command("measure-style")
@with_settings
@click.argument("study", type=click.Choice(["finding", "restyling", "search-speed"]))
def measure_style(settings: "Settings", study: str) -> None:
    """Run one STUDY of constructions, search or restyling, and print the path of its record."""
    from synsem.lab.studies.style import runs as style_study

    click.echo(style_study.measure_style(settings, study))


@click.command()
@click.argument("sentences", type=PATH)
@click.argument("output", type=PATH)
def silver(sentences: Path, output: Path) -> None:
    """Parse a file of SENTENCES with BLLIP, into `sentence TAB tree` lines."""
    from synsem.files.reading import read_sentences
    from synsem.lab.corpora.trees import write_silver

    Output(output, None).check_apart([str(sentences)])
    texts = read_sentences(sentences)
    click.echo(f"{write_silver(texts, output)} of {len(texts)} sentences parsed into {output}")


@click.command()
def docs() -> None:
    """Rewrite the tables in the README and docs/ from the committed records."""
    from synsem.lab.publishing.documents import refresh_documents

    for path in refresh_documents():
        click.echo(path)


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
def init(folder: Path) -> None:
    """Lay out the notebooks, parameters, records and docs in DIR.

    A file that is there already is never changed, so running it again only adds what is missing.
    """
    folder = folder.expanduser()
    written, kept = lay_out(folder)
    for name in kept:
        click.echo(f"Kept your {folder / name}, which differs from synsem's.", err=True)
    files = "file" if len(written) == 1 else "files"
    click.echo(f"Wrote {len(written)} {files} in {folder.resolve()}. In that folder:\n")
    click.echo(f"  {MAIN_JOB}\n      trains and scores two models, and prints the path of a report")
    click.echo("  jupyter lab\n      opens the book; start with notebooks/00_tour.ipynb")


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=PATH)
def site(folder: Path | None) -> None:
    """Build the book and the docs as a static site, and print the path of its contents.

    Nothing is run: the pages show the outputs stored in notebooks/*.ipynb. They need no network and no
    server. DIR is outputs/book/site by default.
    """
    from synsem.lab.publishing.site import build_site

    click.echo(build_site(folder and folder.expanduser()))
