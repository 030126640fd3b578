"""The `synsem` command: its list of commands, and how it reports trouble."""

import io
import re
import sys
import warnings
from functools import partial
from typing import Any

import click

from synsem.commands import book, sentences, styles
from synsem.commands.book import (
    benchmark as benchmark,
    docs as docs,
    run as run,
    ship as ship,
    silver as silver,
    with_settings as with_settings,
)
from synsem.errors import DivergedError, InputError
from synsem.lab.experiments.project import NO_PROJECT, is_project, project_root

# The readers' messages name Python's options; here each has a flag.
_FLAGS = (
    (r"\bheader=True\b", "--header"),
    (r"\bheader=False\b", "--no-header"),
    (r"\bsplit=True\b", "--split"),
    (r"\bcolumns=\((.+), (.+)\)$", r"--columns \1 \2"),
    (r"\b(column|sheet|encoding)=(?=['\"\d])", r"--\1 "),
    (r"\b(sheet|encoding)=$", r"--\1"),
)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="synsem")
def app() -> None:
    """Sentence autoencoders that keep syntax apart from content."""


for command in (each for module in (sentences, styles, book) for each in vars(module).values()):
    if isinstance(command, click.Command):
        app.add_command(command)


def main() -> None:
    """Run a command; bad input ends in one line and a non-zero exit."""
    warnings.formatwarning = partial(_warning_line, set())
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows takes one code page only
    try:
        sys.exit(app(sys.argv[1:] or ["--help"], prog_name="synsem", standalone_mode=False))
    except click.UsageError as error:
        hint = f" (see {error.ctx.command_path} --help)" if error.ctx else ""
        click.echo(_line(error.format_message() + hint), err=True)
        sys.exit(error.exit_code)
    except click.Abort:
        sys.exit(130)
    except DivergedError as error:
        sys.exit(_line(str(error)))
    except (InputError, OSError) as error:
        sys.exit(_line(_with_advice(str(error))))


def _with_advice(message: str) -> str:
    """Outside a project, a command on the book most likely failed for that reason."""
    is_on_the_book = any(
        command.name in sys.argv[1:2]
        for command in (run, book.fit, book.replicate, book.rescore, benchmark, ship, docs)
    )
    if is_on_the_book and NO_PROJECT not in message and not is_project(project_root()):
        return f"{message} ({NO_PROJECT})"
    return message


def _line(message: str) -> str:
    for option, flag in _FLAGS:
        message = re.sub(option, flag, message)
    return f"synsem: {' '.join(message.splitlines())}"


def _warning_line(said: set[str], message: Warning | str, *_: Any, **__: Any) -> str:
    """Each only once, though an input may be read in blocks, and twice."""
    line = "" if str(message) in said else _line(f"warning: {message}") + "\n"
    said.add(str(message))
    return line
