"""Packs the notebooks, parameters, records and docs into the wheel. All else is in pyproject.toml."""

import runpy
import shutil
from pathlib import Path

from setuptools import Command, setup
from setuptools.command.build import build

BOOK = runpy.run_path("lib/synsem/lab/publishing/book_files.py")


class BuildBook(Command):
    """A build step in setuptools' `SubCommand` protocol. An editable install reads the checkout instead."""

    editable_mode = False

    def initialize_options(self) -> None:
        """Part of the protocol."""
        self.build_lib = None

    def finalize_options(self) -> None:
        """Build where the library is built."""
        self.set_undefined_options("build_py", ("build_lib", "build_lib"))

    def get_source_files(self) -> list[str]:
        """What an sdist must hold."""
        return [path.as_posix() for path in BOOK["book_files"](Path())]

    def run(self) -> None:
        """Copy the files, and drop those of an earlier build."""
        if self.editable_mode:
            return
        packed = self.build_lib / BOOK["PACKED"]
        shutil.rmtree(packed, ignore_errors=True)
        for name in self.get_source_files():
            (packed / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(name, packed / name)


build.sub_commands.append(("build_book", None))
setup(cmdclass={"build_book": BuildBook})
