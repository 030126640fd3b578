"""The command that rewrites users' documents and tables."""

from pathlib import Path
from typing import Any

import click

from synsem.commands.options import Input, Output, reads, writes
from synsem.text.formats import STRUCTURED_SUFFIXES, suffix_of
from synsem.text.rows import has_csv_header
from synsem.text.streams import name_of, read_whole
from synsem.text.workbooks import is_workbook
from synsem.text.writing import ROW_FORMATS

DOCUMENTS = ("txt", "md", "markdown", "text")


@click.command()
@click.argument("file", default="-")
@click.option("--into", multiple=True, metavar="NAME", help="A construction. Repeat it to apply several.")
@click.option("--like", metavar="SENTENCE", help="Take as much of this one's shape as the meaning allows.")
@click.option("-n", type=click.IntRange(1), help="Give up to this many paraphrases of each, as a table.")
@click.option("--min-confidence", type=click.FloatRange(0, 1), help="Refuse rewrites that are less sure.")
@click.option("--diff", is_flag=True, help="Show only what would change.")
@click.option("--base-model", type=click.Path(path_type=Path), help="A folder with facebook/bart-base.")
@writes((*DOCUMENTS, *ROW_FORMATS[1:], "diff"))
@reads
def rewrite(
    file: str, into: tuple[str, ...], n: int | None, diff: bool, given: Input, output: Output, **options: Any
) -> None:
    """Say sentences in another shape with the same meaning, or leave them alone.

    The constructions are passive, active, front, back, question, statement, cleft, dative, particle,
    existential and extraposed. A document in FILE or on standard input, plain or Markdown, comes back with
    only its rewritten sentences changed. A table keeps its other columns, and gains source, confidence and
    reason. With --to csv, a document becomes such a table, with a row for each sentence.

    \b
    echo "Owls have eaten the voles." | synsem rewrite --into passive
    synsem rewrite notes.md --into active --diff
    synsem rewrite reviews.csv --column text -n 2 -o more.csv
    """
    from synsem.jobs import rewriting
    from synsem.rewriting.calls import AT_ONCE, MIN_CONFIDENCE, check_request
    from synsem.rewriting.constructions import CONSTRUCTIONS
    from synsem.rewriting.rewriter import shipped_rewriter

    if bool(into) + (options["like"] is not None) + bool(n) != 1:
        raise click.UsageError(f"give one of --into ({', '.join(CONSTRUCTIONS)}), --like and -n")
    options = {key: value for key, value in (options | {"to": into or None}).items() if value is not None}
    if not n:
        check_request(options.get("to"), options.get("like"), MIN_CONFIDENCE)
    output.check_apart([file])
    suffix, name, data = given.suffix or suffix_of(file), name_of(file), read_whole(file)
    job = rewriting.Job(options | {"markdown": suffix != ".txt"}, n)
    kind = "diff" if diff else "txt" if output.kind in DOCUMENTS else output.kind
    if _is_table(data, suffix, given):
        source = given._replace(keep_empty=True).open(file, 1, data=data)
    elif n or kind not in (None, "txt", "diff"):
        source = rewriting.sentences_of(name, data, given.reading.encoding, markdown=suffix != ".txt")
    else:
        source = None
    if source:
        kind = kind or {".tsv": "tsv", ".jsonl": "jsonl"}.get(suffix, "csv")
        model = shipped_rewriter(options.get("base_model")).parser.fingerprint()
        with output.resume(file, source, every=AT_ONCE, model=model) as (target, rest):
            rewriting.rewrite_rows(job, rest, target, kind)
    else:
        with output.open(file) as target:
            target.write(
                rewriting.rewrite_document(job, name, data, given.reading.encoding, diff=kind == "diff")
            )
            target.flush()
    click.echo(f"synsem: {job.summary()}", err=True)


def _is_table(data: bytes, suffix: str, given: Input) -> bool:
    """By its name, by the options, or by a first line such as "id,text". All else is a document."""
    if suffix in STRUCTURED_SUFFIXES or given.reading.columns or given.reading.header or is_workbook(data):
        return True
    return not suffix and (has_csv_header(data[:4096].decode(errors="replace")) or data.startswith(b'{"'))
