"""The options that say how a command reads and where it writes."""

import functools
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import click

from synsem.errors import ColumnError, InputError
from synsem.storage import replacing
from synsem.text.files import Reading
from synsem.text.streams import STANDARD_INPUT, Source, open_source

Command = Callable[..., None]
INPUT_FORMATS = ("txt", "csv", "tsv", "jsonl", "trees", "conllu")

model_option = click.option(
    "-m", "--model", default="loom", show_default=True, help="A shipped model's name, or a model's folder."
)
parser_option = click.option(
    "--parser",
    type=click.Choice(["synsem", "bllip"]),
    default="synsem",
    show_default=True,
    help="Whose trees.",
)


class Input(NamedTuple):
    """What the options say about reading."""

    reading: Reading
    suffix: str | None

    def open(self, path: str, width: int) -> Source:
        """Open a file with `width` sentences a row."""
        if len(self.reading.columns or range(width)) != width:
            raise ColumnError(
                f"this reads {'pairs: use --columns' if width == 2 else 'sentences: use --column'}"
            )
        if path == STANDARD_INPUT and sys.stdin.isatty():
            click.echo("Reading standard input; an end of file (Ctrl-D) stops.", err=True)
        return open_source(path, width, self.reading, suffix=self.suffix)


class Output(NamedTuple):
    """What the options say about writing."""

    path: Path | None
    kind: str | None

    @contextmanager
    def open(self, *inputs: str) -> Iterator[BinaryIO]:
        """Standard output, or a file that appears only once it is whole."""
        if self.path is None:
            yield sys.stdout.buffer
        elif self.path.exists() and any(Path(p).exists() and self.path.samefile(p) for p in inputs):
            raise InputError(f"{self.path}: this is the input too; write to another file")
        elif self.path.exists() and not self.path.is_file():  # a device or a named pipe
            with self.path.open("wb") as file:
                yield file
        else:
            with replacing(self.path.resolve()) as file:
                yield file


def reads(command: Command) -> Command:
    """Give a command the readers' options, as its argument `given`."""

    @click.option(
        "--column", metavar="NAME", help="The column of sentences: its header, or its index from 0."
    )
    @click.option("--columns", nargs=2, metavar="A B", help="The two columns of a pair.")
    @click.option("--header/--no-header", default=None, help="Whether a table has one, if that is in doubt.")
    @click.option("--sheet", metavar="NAME", help="A workbook's sheet: its name, or its index from 0.")
    @click.option("--encoding", metavar="NAME", help="If not UTF-8, UTF-16 or Windows-1252.")
    @click.option("--split", is_flag=True, help="Cut paragraphs into sentences.")
    @click.option(
        "--from", "kind", type=click.Choice(INPUT_FORMATS), help="The format, if no file name tells."
    )
    @functools.wraps(command)
    def wrapped(**options: Any) -> None:
        column, pair, sheet, kind = (options.pop(name) for name in ("column", "columns", "sheet", "kind"))
        if column and pair:
            raise click.UsageError("give --column or --columns, not both")
        columns = [*map(_name_or_index, [column] if column else pair or ())] or None
        encoding, header, split = (options.pop(name) for name in ("encoding", "header", "split"))
        reading = Reading(columns, encoding, header, sheet and _name_or_index(sheet), split)
        command(given=Input(reading, kind and f".{kind}"), **options)

    return wrapped


def writes(kinds: Sequence[str]) -> Callable[[Command], Command]:
    """Give a command -o and --to, as its argument `output`."""

    def decorate(command: Command) -> Command:
        @click.option(
            "-o",
            "--output",
            type=click.Path(path_type=Path, dir_okay=False),
            help="Write here, not to standard output. The name's end picks the format.",
        )
        @click.option("--to", type=click.Choice(kinds), help="The output's format.")
        @functools.wraps(command)
        def wrapped(output: Path | None, to: str | None, **options: Any) -> None:
            path = None if str(output) == "-" else output
            kind = to or (path.suffix.lower().removeprefix(".") if path else None)
            if kind and kind not in kinds:
                raise InputError(
                    f"{path}: this command writes {', '.join(kinds)}; end the name so, or pass --to"
                )
            command(output=Output(path, kind), **options)

        return wrapped

    return decorate


def _name_or_index(text: str) -> str | int:
    return int(text) if text.isdecimal() and len(text) < 20 else text
