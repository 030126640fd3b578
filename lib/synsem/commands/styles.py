"""The commands that describe and search a body of text."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from synsem.commands.options import Input, Output, base_option, model_option, reads, writes
from synsem.errors import InputError
from synsem.files.encodings import decode_as_saved
from synsem.files.formats import suffix_of
from synsem.files.streams import name_of, read_whole
from synsem.files.writing import ROW_FORMATS, RowWriter

if TYPE_CHECKING:
    from synsem.rewriting.styles import Style


@click.command()
@click.argument("bodies", nargs=-1, required=True)
@base_option
@writes(("html", "json", "txt", "csv", "tsv", "jsonl"))
@reads
def style(bodies: tuple[str, ...], base_model: Path | None, given: Input, output: Output) -> None:
    """Describe how the sentences of one or more BODIES of text are built.

    Each is a file, a folder, or a style that was saved with -o NAME.json. By default it prints the rates, and
    writes a report to style.html.

    \b
    synsem style letters/ essays.md
    synsem style essays.md -o essays.json
    """
    from synsem.lab.studies.style.report import rates_table, style_report
    from synsem.rewriting.styles import distinct_names

    output = output if output.kind else Output(Path("style.html"), "html")
    if output.kind == "json" and (len(bodies) > 1 or not output.path):
        raise click.UsageError("a saved style is of one body of text, and needs -o NAME.json")
    output.check_apart(bodies)
    styles = [style_of(body, given, base_model) for body in bodies]
    shown = "\n".join([*(each.summary() for each in styles), str(rates_table(styles))])
    if output.kind == "json":
        styles[0].save(str(output.path))
    else:
        with output.open() as target:
            if output.kind in ("html", "txt"):
                text = style_report(styles) if output.kind == "html" else shown
                target.write(f"{text}\n".encode(errors="backslashreplace"))
            else:
                RowWriter(target, str(output.kind), ["body", "construction", "rate", "low", "high"]).write(
                    [name, *row]
                    for name, each in zip(distinct_names(styles), styles, strict=True)
                    for row in each.intervals.round(4).itertuples()
                )
    if output.path:
        click.echo(f"{shown}\n{output.path}")


@click.command()
@click.argument("body", default="-")
@click.option("--like", metavar="SENTENCE", help="Rank the sentences by how near they are to this one.")
@click.option("--has", multiple=True, metavar="NAME", help="A construction, such as passive. Repeatable.")
@click.option("-t", "--template", metavar="TREE", help='A shape, as in "(S PP , NP VP .)".')
@click.option(
    "--by", type=click.Choice(["syntax", "meaning"]), default="syntax", help="What --like compares."
)
@click.option("-k", type=click.IntRange(1), default=20, show_default=True, help="At most this many.")
@model_option
@base_option
@writes(ROW_FORMATS)
@reads
def search(body: str, base_model: Path | None, given: Input, output: Output, **query: Any) -> None:
    """Find the sentences of a file or a folder that are built in some way.

    The first search of a BODY parses it, and later ones reuse that from the cache folder. The output is a
    line for each sentence; as a table it also has the file and the score.

    \b
    synsem search letters/ --like "When it rains, we stay in."
    synsem search essays.md --has passive --has question --to csv
    """
    from synsem.lab.corpora.files import cache_folder
    from synsem.rewriting import searching

    if query["like"] is None and not query["has"] and query["template"] is None:
        raise click.UsageError("give --like, --has or --template")
    searching.check_query(*(query[key] for key in ("like", "has", "template", "by", "k")))
    with output.open(body) as target:
        files, sentences = zip(*sentences_under(body, given), strict=True)
        index = searching.Index(
            sentences, cache=cache_folder() / "search", base_model=base_model, progress=True
        )
        found = searching.search(index, **query)
        rows = [[text, files[i], round(score, 3)] for i, text, score in found.itertuples()]
        names = ["sentence", "file", "score"][: 1 if output.kind in (None, "txt") else 3]
        RowWriter(target, output.kind or "txt", names).write(row[: len(names)] for row in rows)
    click.echo(f"synsem: {len(rows):,} of {len(index):,} sentences", err=True)


def style_of(body: str, given: Input, base_model: Path | None) -> "Style":
    """A saved style, or else that of a file or a folder."""
    from synsem.rewriting.styles import Style, style_of_sentences

    if Path(body).suffix.lower() == ".json" and b'"synsem style"' in read_whole(body)[:200]:
        return Style.load(body)
    sentences = [sentence for _, sentence in sentences_under(body, given)]
    name = name_of(body) if body == "-" else Path(body).resolve().stem
    try:
        return style_of_sentences(sentences, name, base_model, progress=True)
    except InputError as error:
        raise type(error)(f"{name_of(body)}: {error}") from None


def sentences_under(body: str, given: Input) -> list[tuple[str, str]]:
    """Each sentence of a document, a table or a folder of them, after the name of its file."""
    from synsem.commands.documents import files_under, is_table
    from synsem.text.documents import sentences_in

    found = []
    for file in map(str, files_under(Path(body)) if Path(body).is_dir() else [body]):
        data, suffix = read_whole(file), given.suffix or suffix_of(file)
        if is_table(data, suffix, given):
            with warnings.catch_warnings():  # the cells are cut into sentences below
                warnings.filterwarnings("ignore", ".*several sentences are read as one")
                source = given._replace(keep_empty=True).open(file, 1, data=data)
                texts = [entry.texts[0] for block in source.blocks for entry in block]
        else:
            texts = [decode_as_saved(name_of(file), data, encoding=given.reading.encoding)]
        found += [(name_of(file), s) for text in texts for s in sentences_in(text, markdown=suffix != ".txt")]
    if not found:
        raise InputError(f"{name_of(body)}: it holds no sentence of prose")
    return found
