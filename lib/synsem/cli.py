"""The `synsem` command: its list of commands, and how it reports trouble."""

import re
import sys
import warnings
from typing import Any

import click

from synsem.commands import book, sentences
from synsem.commands.book import benchmark as benchmark
from synsem.commands.book import docs as docs
from synsem.commands.book import run as run
from synsem.commands.book import ship as ship
from synsem.commands.book import silver as silver
from synsem.commands.book import with_settings as with_settings
from synsem.errors import InputError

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


for command in (*vars(sentences).values(), *vars(book).values()):
    if isinstance(command, click.Command):
        app.add_command(command)


def main() -> None:
    """Run a command; bad input ends in one line and a non-zero exit."""
    warnings.formatwarning = _warning_line
    try:
        sys.exit(app(sys.argv[1:] or ["--help"], prog_name="synsem", standalone_mode=False))
    except click.UsageError as error:
        hint = f" (see {error.ctx.command_path} --help)" if error.ctx else ""
        click.echo(_line(error.format_message() + hint), err=True)
        sys.exit(error.exit_code)
    except click.Abort:
        sys.exit(130)
    except (InputError, OSError) as error:
        sys.exit(_line(str(error)))


def _line(message: str) -> str:
    for option, flag in _FLAGS:
        message = re.sub(option, flag, message)
    return f"synsem: {' '.join(message.splitlines())}"


def _warning_line(message: Warning | str, *_: Any, **__: Any) -> str:
    return _line(f"warning: {message}") + "\n"
