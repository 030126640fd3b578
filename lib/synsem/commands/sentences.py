"""The commands that work on users' sentences, documents and tables."""

from pathlib import Path
from typing import Any

import click

from synsem.commands.options import (
    PATH,
    Input,
    Output,
    base_option,
    class_option,
    keeps_empty,
    model_option,
    parser_option,
    reads,
    writes,
)
from synsem.commands.styles import style_of
from synsem.errors import ColumnError, InputError
from synsem.files.formats import suffix_of
from synsem.files.reading import Reading
from synsem.files.streams import name_of, read_whole
from synsem.files.writing import ROW_FORMATS, RowWriter
from synsem.limits import MAX_PARAPHRASES, MAX_PARSED_TOKENS

DOCUMENTS = ("txt", "md", "markdown", "text")
_TABLE_FORMATS = {".tsv": "tsv", ".jsonl": "jsonl"}  # by the input's suffix; any other gives CSV
_file = click.argument("file", default="-")


@click.command()
@_file
@click.option("--into", multiple=True, metavar="NAME", help="A construction. Repeat it to apply several.")
@click.option("--like", metavar="SENTENCE", help="Take as much of this one's shape as the meaning allows.")
@click.option("--style", metavar="BODY", help="Move towards the style of this file, folder or saved style.")
@click.option("-n", type=click.IntRange(1), help="Give up to this many paraphrases of each, as a table.")
@click.option("--min-confidence", type=click.FloatRange(0, 1), help="Refuse rewrites that are less sure.")
@click.option("--diff", is_flag=True, help="Show only what would change.")
@base_option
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
    synsem rewrite notes.md --style essays/ -o restyled.md
    synsem rewrite reviews.csv --column text -n 2 -o more.csv
    """
    from synsem.commands import documents as rewriting
    from synsem.rewriting.calls import MIN_CONFIDENCE, check_request
    from synsem.rewriting.constructions import CONSTRUCTIONS
    from synsem.rewriting.detection import AT_ONCE
    from synsem.rewriting.rewriter import shipped_rewriter

    style = options.pop("style")
    if sum([bool(into), options["like"] is not None, style is not None, bool(n)]) != 1:
        raise click.UsageError(f"give one of --into ({', '.join(CONSTRUCTIONS)}), --like, --style and -n")
    if style is not None:
        output.check_apart([file, style])
        options["like"] = style_of(style, Input(Reading(), None), options["base_model"])
    options = {key: value for key, value in (options | {"to": into or None}).items() if value is not None}
    if not n:
        check_request(options.get("to"), options.get("like"), MIN_CONFIDENCE)
    output.check_apart([file])
    suffix, name, data = given.suffix or suffix_of(file), name_of(file), read_whole(file)
    markdown, encoding = suffix != ".txt", given.reading.encoding
    job = rewriting.Job(options | {"markdown": markdown}, n)
    kind = "diff" if diff else "txt" if output.kind in DOCUMENTS else output.kind
    if rewriting.is_table(data, suffix, given):
        source = given._replace(keep_empty=True).open(file, 1, data=data)
    elif n or kind not in (None, "txt", "diff"):
        source = rewriting.sentences_of(name, data, encoding, markdown=markdown)
    else:
        source = None
    if source:
        kind = kind or _TABLE_FORMATS.get(suffix, "csv")
        if style is not None:  # all rows move together, so there is no point to resume from
            with output.open(file) as target:
                rewriting.rewrite_rows(job, source, target, kind)
        else:
            model = shipped_rewriter(options.get("base_model")).parser.fingerprint()
            with output.resume(file, source, every=AT_ONCE, model=model) as (target, rest):
                rewriting.rewrite_rows(job, rest, target, kind)
    else:
        with output.open(file) as target:
            target.write(rewriting.rewrite_document(job, name, data, encoding, diff=kind == "diff"))
            target.flush()
    click.echo(f"synsem: {job.summary()}", err=True)


@click.command()
@_file
@click.option("-e", "--exemplar", metavar="SENTENCE", help="Say every sentence in this one's shape.")
@click.option(
    "-t", "--template", metavar="TREE", help='Or in this shape, as in "(S (PP) (,) (NP) (VP) (.))".'
)
@model_option
@click.option("--strength", type=click.FloatRange(0, 1), help="Loom's: from a light touch to the whole tree.")
@click.option("--other-words", is_flag=True, help="Let Loom use words that the sentence lacks.")
@click.option("--beam", type=int, default=1, help="The width of the search.")
@writes(ROW_FORMATS)
@reads
@keeps_empty
def transfer(file: str, model: str, other_words: bool, given: Input, output: Output, **options: Any) -> None:
    """Say sentences in the shape of others.

    FILE, or standard input, holds pairs of a sentence and its exemplar; with -e or -t, just sentences. The
    output is a line for each, or as a table the input's columns and one named output.

    \b
    echo "A storm damaged the roof." | synsem transfer -e "The door was opened by a child."
    synsem transfer pairs.csv --strength 0.5 -o said.csv
    """
    from synsem.commands.filters import WRITTEN_AT_ONCE, check_entry, transfer_rows
    from synsem.models.registry import load

    shapes = [shape for shape in (options["exemplar"], options["template"]) if shape is not None]
    if len(shapes) > 1 or not all(map(str.strip, shapes)):
        raise click.UsageError("give one --exemplar or one --template, and not an empty one")
    options = {name: value for name, value in options.items() if value is not None}
    options |= {"keep_words": False} if other_words else {}
    try:
        source = given.open(file, 2 - len(shapes), check=check_entry)
    except ColumnError as error:
        if shapes:
            raise
        raise InputError(f"with no --exemplar or --template, the input must hold pairs; {error}") from None
    loaded = load(model)
    with output.resume(file, source, every=WRITTEN_AT_ONCE, model=loaded.fingerprint()) as (target, rest):
        transfer_rows(loaded, rest, target, output.kind or "txt", **options)


@click.command()
@_file
@click.option(
    "-n",
    type=click.IntRange(1, MAX_PARAPHRASES),
    default=3,
    show_default=True,
    help="Rewrites of each sentence.",
)
@click.option(
    "--min-score", type=click.FloatRange(0, 1), default=0.0, help="Leave out rewrites that score less."
)
@model_option
@writes(ROW_FORMATS)
@reads
@keeps_empty
def paraphrase(file: str, n: int, min_score: float, model: str, given: Input, output: Output) -> None:
    """Rewrite sentences, with no exemplar.

    Each rewrite is a copy of its row in FILE, or in standard input, with the text replaced and two more
    columns: source_row, from 1, and score, from 0 to 1. A text of several sentences is rewritten sentence by
    sentence, and stays one row. The output is CSV, unless the input is TSV or JSON Lines.

    \b
    synsem paraphrase reviews.csv --column text -n 2 --min-score 0.3 -o more.csv
    """
    from synsem.commands.filters import check_entry, paraphrase_rows
    from synsem.models.registry import load

    kind = output.kind or _TABLE_FORMATS.get(given.suffix or suffix_of(file), "csv")
    by_sentence = given._replace(reading=given.reading._replace(split=True))  # as Loom will take it
    source, loaded = by_sentence.open(file, 1, check=check_entry), load(model)
    with output.resume(file, source, every=1, model=loaded.fingerprint()) as (target, rest):
        paraphrase_rows(loaded, rest, target, kind, n=n, min_score=min_score)


@click.command()
@_file
@click.option("--space", type=click.Choice(["syntax", "content", "both"]), default="both", show_default=True)
@model_option
@writes(("jsonl", "csv", "tsv", "npy", "npz"))
@reads
@keeps_empty
def encode(file: str, space: str, model: str, given: Input, output: Output) -> None:
    """Turn sentences into vectors.

    The output is JSON Lines by default: each row of FILE, or of standard input, with a list for each space.
    An npy file holds one space's float32 matrix, and an npz file holds them by name.

    \b
    synsem encode notes.txt --space content -o vectors.npy
    """
    from synsem.commands.filters import READ_AT_ONCE, check_entry, encode_rows
    from synsem.models.base import SPACES
    from synsem.models.registry import load

    spaces = SPACES if space == "both" else [space]
    source, loaded = given.open(file, 1, check=check_entry), load(model)
    if output.kind in ("npy", "npz"):
        with output.open(file) as target:
            encode_rows(loaded, source, target, str(output.kind), spaces)
        return
    with output.resume(file, source, every=READ_AT_ONCE, model=loaded.fingerprint()) as (target, rest):
        encode_rows(loaded, rest, target, output.kind or "jsonl", spaces)


@click.command()
@_file
@parser_option
@writes(ROW_FORMATS)
@reads
@keeps_empty
def parse(file: str, parser: str, given: Input, output: Output) -> None:
    """Give each sentence a bracketed tree.

    The output is a line for each sentence of FILE, or of standard input; or as a table the input's columns
    and one named tree.

    \b
    echo "A woman paints a fence." | synsem parse
    """
    from synsem.commands.filters import READ_AT_ONCE, check_entry, parse_rows
    from synsem.parsing.parse import parser_version

    source = given.open(file, 1, check=lambda entry: check_entry(entry, MAX_PARSED_TOKENS))
    with output.resume(file, source, every=READ_AT_ONCE, model=parser_version()) as (target, rest):
        parse_rows(rest, target, output.kind or "txt", backend=parser)


@click.command()
@click.argument("corpus")
@model_option
@click.option(
    "--fine-tune/--from-scratch", default=None, help="By default it fine-tunes, if there are weights."
)
@click.option("-o", "--output", type=PATH, help="The folder to save in.  [default: CORPUS-MODEL]")
@click.option("--steps", type=int, help="By default, as many as suit the corpus.")
@click.option(
    "-p", "overrides", nargs=2, multiple=True, metavar="KEY VALUE", help="Set a model's or training's key."
)
@click.option("--device", default="auto", show_default=True, help="Or cpu, mps, cuda, cuda:N.")
@click.option("--runs-dir", type=PATH, help="For checkpoints.  [default: runs, in the folder]")
@reads
def train(
    corpus: str,
    model: str,
    fine_tune: bool | None,
    output: Path | None,
    steps: int | None,
    overrides: list[tuple[str, str]],
    device: str,
    runs_dir: Path | None,
    given: Input,
) -> None:
    """Train a model on your own text.

    CORPUS is a file or a folder. It is read, parsed and split; the model is trained and scored; and the
    folder that is printed holds it, with report.html. If it is stopped, the same command resumes.

    \b
    synsem train letters.txt -o letters-loom
    synsem train reviews.csv --column text -m ta-vae --from-scratch -p hidden_size 64
    synsem train letters.txt -m my_file.py:MyModel
    """
    from synsem.lab.corpora.own import corpus_name
    from synsem.lab.experiments.parameter_files import read_overrides
    from synsem.lab.studies.own_text import OwnJob, train_on_own_text

    folder = output or Path(f"{corpus_name(corpus)}-{Path(model).name.rpartition(':')[2]}")
    changes = read_overrides(overrides) | ({} if steps is None else {"steps": steps})
    job = OwnJob(
        corpus, model, folder, runs_dir or folder / "runs", fine_tune, given.reading, changes, device
    )
    click.echo(train_on_own_text(job, lambda text: click.echo(text, err=True)))


@click.command()
@click.argument("pairs")
@click.argument("outputs", nargs=-1)
@click.option("-m", "--model", "models", multiple=True, help="Score this model too. Repeatable.")
@class_option
@parser_option
@click.option("--fluency", is_flag=True, help="Also fluency, which needs transformers and distilgpt2.")
@writes(ROW_FORMATS)
@reads
def evaluate(
    pairs: str,
    outputs: list[str],
    models: list[str],
    given: Input,
    output: Output,
    parser: str,
    fluency: bool,
) -> None:
    """Score any system, beside the floors and the shipped models.

    For syntax transfer, PAIRS is a file of sentences and their exemplars, or a corpus's name, for its test
    pairs. It may also be qqp-pos, paranmt or rewriting; or, for vectors, sts, sts-b, neighbours or probes.
    Each of OUTPUTS is one system's file, with a line or an .npy row for each line of `synsem pairs`; a column
    of PAIRS named output counts too. For standard input, write -.

    \b
    synsem evaluate pairs.tsv theirs.txt -m loom
    synsem pairs snli-partial | their-system | synsem evaluate snli-partial -
    synsem evaluate sts vectors.npy
    """
    from synsem.commands import judging
    from synsem.lab.studies.outside import BENCHMARKS, with_intervals

    if given.reading.columns and len(given.reading.columns) != 2:
        raise click.UsageError("this reads pairs: use --columns")
    is_named, is_read = pairs in BENCHMARKS and not Path(pairs).is_file(), output.kind in (None, "txt")
    if is_named and (fluency or parser != "synsem"):
        raise click.UsageError("--fluency and --parser are for syntax transfer")
    with output.open(pairs, *outputs) as target:
        if is_named:
            frame = judging.protocol_frame(pairs, outputs, models)
        elif is_read:
            frame = judging.transfer_frame(pairs, outputs, models, given, parser, fluency)
        else:  # programs rely on these columns and units
            scores = judging.evaluate(
                pairs, outputs, models, given.reading, suffix=given.suffix, backend=parser, fluency=fluency
            )
            rows = ([name, *row.values()] for name, row in scores.items())
            RowWriter(target, str(output.kind), ["system", *judging.as_cells(scores)]).write(rows)
            return
        if is_read:
            target.write(f"{with_intervals(frame)}\n".encode(errors="backslashreplace"))
        else:
            cells = frame.round(3).astype(object).where(frame.notna(), None)
            RowWriter(target, str(output.kind), ["system", *frame]).write(map(list, cells.itertuples()))


@click.command("pairs")
@click.argument("corpus")
@writes(ROW_FORMATS)
def list_pairs(corpus: str, output: Output) -> None:
    """List what another system is to read, for `synsem evaluate`.

    CORPUS is a name such as snli-partial, for its test pairs, or a protocol's, such as qqp-pos or sts. By
    default a line holds a sentence, and then a tab and its exemplar, template or construction if it has one.
    """
    from synsem.lab.corpora.registry import load_corpus
    from synsem.lab.evaluation.transfer import transfer_pairs
    from synsem.lab.studies.outside import BENCHMARKS

    if corpus in BENCHMARKS:
        columns = BENCHMARKS[corpus].inputs()
    else:
        content, exemplars = transfer_pairs(load_corpus(corpus), "test").texts()
        columns = {"content": content, "exemplar": exemplars}
    rows = zip(*columns.values(), strict=True)
    with output.open() as target:
        if output.kind in (None, "txt"):
            RowWriter(target, "txt", ["pair"]).write(["\t".join(row)] for row in rows)
        else:
            RowWriter(target, str(output.kind), [*columns]).write(rows)
