"""The commands that lay the book out: as a folder to work in, and as a site to read."""

from pathlib import Path

import click

from synsem.jobs.workspace import MAIN_JOB, lay_out


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def init(folder: Path) -> None:
    """Lay out the notebooks, parameters, records and docs in DIR.

    A file that is there already is never changed, so running it again only adds what is missing.
    """
    folder = folder.expanduser()
    written, kept = lay_out(folder)
    for name in kept:
        click.echo(f"Kept your {folder / name}, which differs from synsem's.", err=True)
    click.echo(
        f"Wrote {len(written)} file{'s' * (len(written) != 1)} in {folder.resolve()}. In that folder:\n"
    )
    click.echo(f"  {MAIN_JOB}\n      trains and scores two models, and prints the path of a report")
    click.echo("  jupyter lab\n      opens the book; start with notebooks/00_tour.ipynb")


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
def site(folder: Path | None) -> None:
    """Build the book and the docs as a static site, and print the path of its contents.

    Nothing is run: the pages show the outputs stored in notebooks/*.ipynb. They need no network and no
    server. DIR is outputs/book/site by default.
    """
    from synsem.jobs.site import build_site

    click.echo(build_site(folder and folder.expanduser()))
