"""The commands that run the book and keep the project's own results."""

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from synsem.jobs.settings import Settings


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command a parameter file and -p, and hand it the validated settings."""

    @click.argument("parameters", type=click.Path(path_type=Path))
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
        from synsem.jobs.parameter_files import read_overrides
        from synsem.jobs.settings import Settings

        command(Settings.from_file(parameters, read_overrides(overrides)), **arguments)

    return wrapped


@click.command()
@with_settings
@click.argument("notebooks", nargs=-1)
@click.option("--refresh", is_flag=True, help="Also store the outputs in notebooks/*.ipynb.")
def run(settings: "Settings", notebooks: tuple[str, ...], refresh: bool) -> None:
    """Run notebooks with papermill, and print the path of an HTML report.

    PARAMETERS is a file such as params/quick.yaml. NOTEBOOKS are names such as 05_ta_vae; the default is
    the whole book, in order.
    """
    from synsem.jobs.book import NotebookError, run_book

    try:
        click.echo(run_book(settings, notebooks, refresh=refresh))
    except NotebookError as error:
        sys.exit(f"synsem: {error}")


@click.command()
@with_settings
@click.option("--playground", is_flag=True, help="Time the playground's answers instead.")
def benchmark(settings: "Settings", playground: bool = False) -> None:
    """Time tree distance, training and parsing beside their baselines."""
    from synsem.jobs.benchmark import benchmark, benchmark_playground
    from synsem.views.tool_tables import playground_table, speed_table

    if playground:
        click.echo(playground_table([benchmark_playground(settings)]))
    else:
        click.echo(speed_table([benchmark(settings)]))


@click.command()
@with_settings
@click.argument("model")
def ship(settings: "Settings", model: str) -> None:
    """Replace the package's own weights for MODEL, or for "parser".

    It trains the model if need be, rounds it to 8 bits, scores it, and writes its card.
    """
    from synsem.jobs.shipping import ship_model, ship_parser

    click.echo((ship_parser(settings) if model == "parser" else ship_model(settings, model)).name)


@click.command()
@click.argument("sentences", type=click.Path(path_type=Path))
@click.argument("output", type=click.Path(path_type=Path))
def silver(sentences: Path, output: Path) -> None:
    """Parse a file of SENTENCES with BLLIP, into `sentence TAB tree` lines."""
    from synsem.corpora.silver import write_silver
    from synsem.text.files import read_sentences

    texts = read_sentences(sentences)
    click.echo(f"{write_silver(texts, output)} of {len(texts)} sentences parsed into {output}")


@click.command()
def docs() -> None:
    """Rewrite the tables in the README and docs/ from the committed records."""
    from synsem.jobs.documents import refresh_documents

    for path in refresh_documents():
        click.echo(path)
