"""The options that say how a command reads and where it writes."""

import functools
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import click

from synsem.errors import ColumnError, EmptyCellError, InputError
from synsem.files.reading import Reading
from synsem.files.resuming import resuming
from synsem.files.streams import STANDARD_INPUT, Entry, Source, name_of, open_checked, open_source, status_of
from synsem.storage import blaming, discard_leftovers, replacing

Command = Callable[..., None]
PATH = click.Path(path_type=Path)
INPUT_FORMATS = ("txt", "csv", "tsv", "jsonl", "trees", "conllu")


def _define_classes(_context: click.Context, _option: click.Parameter, names: tuple[str, ...]) -> None:
    for name in names:
        from synsem.models.registry import model_class

        model_class(name)


class_option = click.option(
    "--model-class",
    multiple=True,
    metavar="FILE.py:CLASS",
    expose_value=False,
    callback=_define_classes,
    help="Run this file first, to open a model that a class of your own saved.",
)


def model_option(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command --model and --model-class."""
    about = "A shipped model's name, or a model's folder."
    return click.option("-m", "--model", default="loom", show_default=True, help=about)(class_option(command))


base_option = click.option("--base-model", type=PATH, help="A folder with facebook/bart-base.")
parser_option = click.option(
    "--parser",
    type=click.Choice(["synsem", "accurate", "bllip"]),
    default="synsem",
    show_default=True,
    help="Whose trees.",
)


class Input(NamedTuple):
    """What the options say about reading."""

    reading: Reading
    suffix: str | None
    keep_empty: bool = False

    def open(
        self,
        path: str,
        width: int,
        *,
        check: Callable[[Entry], None] | None = None,
        data: bytes | None = None,
    ) -> Source:
        """Open a file with `width` sentences a row. `check` may refuse any of them, before work begins.

        `data` is what `read_whole` gave for `path`, if it has been read already.
        """
        if len(self.reading.columns or range(width)) != width:
            advice = "pairs: use --columns" if width == 2 else "sentences: use --column"
            raise ColumnError(f"this reads {advice}")
        if data is None and path == STANDARD_INPUT and sys.stdin.isatty():
            click.echo("Reading standard input; an end of file (Ctrl-D) stops.", err=True)
        opening = functools.partial(
            open_source, path, width, self.reading, suffix=self.suffix, keep_empty=self.keep_empty, data=data
        )
        return opening() if check is None else open_checked(path, opening, check)


class Output(NamedTuple):
    """What the options say about writing."""

    path: Path | None
    kind: str | None

    @contextmanager
    def open(self, *inputs: str) -> Iterator[BinaryIO]:
        """Standard output, or a file that appears only once it is whole."""
        self.check_apart(inputs)
        if self.path is None:
            yield sys.stdout.buffer
        elif not self._is_file():
            with blaming(self.path), self.path.open("wb") as file:
                yield file
        else:
            discard_leftovers(self.path.resolve())
            with _unwinding_on_signals(), replacing(self.path.resolve()) as file:
                yield file

    @contextmanager
    def resume(
        self, path: str, source: Source, *, every: int, model: str
    ) -> Iterator[tuple[BinaryIO, Source]]:
        """As `open`, but a file's finished rows outlast a stop. Also yields what of `source` is still to do.

        The source was opened from `path`, and is saved after `every` entries: write each block or batch
        before taking the next. Another `model`, given as any fingerprint, or other options do not resume.
        """
        if self.path is None or not self._is_file():
            with self.open(path) as file:
                yield file, source
            return
        self.check_apart([path])
        context = click.get_current_context()
        options = sorted(item for item in context.params.items() if item[0] not in ("file", "output"))
        job = repr((context.command.name, options, self.kind, model, source.names))
        with (
            _unwinding_on_signals(),
            resuming(self.path.resolve(), source, job, every=every, tell=_tell) as work,
        ):
            yield work

    def _is_file(self) -> bool:
        """Rather than standard output, a device or a named pipe."""
        return self.path is not None and (self.path.is_file() or not self.path.exists())

    def check_apart(self, inputs: Sequence[str]) -> None:
        """Refuse to write over one of the `inputs`, under whatever name it was given."""
        own = None
        with suppress(OSError, ValueError):  # it is not there yet
            own = self.path.stat() if self.path else os.fstat(sys.stdout.fileno())
        for path in inputs:
            if own and (other := status_of(path)) and os.path.samestat(own, other):
                raise InputError(
                    f"{self.path or name_of(path)}: this is the input too; write to another file"
                )


def _tell(news: str) -> None:
    click.echo(f"synsem: {news}", err=True)


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """A request to stop, or a closed terminal, ends the process only after the block has tidied up."""
    arrived: list[int] = []

    def unwind(number: int, _: Any) -> None:
        arrived.append(number)
        raise SystemExit(128 + number)

    stops = [
        s for s in signal.Signals if s.name in ("SIGTERM", "SIGHUP") and signal.getsignal(s) == signal.SIG_DFL
    ]
    stops *= threading.current_thread() is threading.main_thread()
    for stop in stops:
        signal.signal(stop, unwind)
    try:
        yield
    finally:
        for stop in stops:
            signal.signal(stop, signal.SIG_DFL)
        if arrived:
            signal.raise_signal(arrived[0])


def keeps_empty(command: Command) -> Command:
    """Give a command --keep-empty, as part of its argument `given`. This goes beneath `reads`."""

    @click.option("--keep-empty", is_flag=True, help="Pass on a table's rows that have no text.")
    @functools.wraps(command)
    def wrapped(given: Input, keep_empty: bool, **options: Any) -> None:
        try:
            command(given=given._replace(keep_empty=keep_empty), **options)
        except EmptyCellError as error:
            raise EmptyCellError(f"{error}; --keep-empty passes such rows through") from None

    return wrapped


def reads(command: Command) -> Command:
    """Give a command the readers' options, as its argument `given`."""

    @click.option(
        "--column", metavar="NAME", help="The column of sentences: its header, or its index from 0."
    )
    @click.option("--columns", nargs=2, metavar="A B", help="The two columns of a pair.")
    @click.option("--header/--no-header", default=None, help="Whether a table has one, if that is in doubt.")
    @click.option("--sheet", metavar="NAME", help="A workbook's sheet: its name, or its index from 0.")
    @click.option("--encoding", metavar="NAME", help="The input's, if it is not found or is found wrong.")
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
