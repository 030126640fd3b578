"""Laying the book out in a user's folder, so that an installed synsem can do all that a clone can."""

from pathlib import Path
from typing import NamedTuple

from synsem.errors import InputError
from synsem.lab.experiments.project import is_project
from synsem.lab.publishing.book_files import PACKED, book_files
from synsem.storage import write_atomically

MAIN_JOB = "synsem run params/quick.yaml 00_tour 01_data 05_ta_vae 09_transfer --jobs 2"


class Layout(NamedTuple):
    """The files that were written, and the user's own that stand where ours would go."""

    written: list[Path]
    kept: list[Path]


def book_home() -> Path:
    """Where this installation has the book: inside the package, or in the checkout if it is editable."""
    packages = Path(__file__).parents[3]
    for folder in (packages / PACKED, packages.parent):
        if is_project(folder):
            return folder
    raise InputError(f"{packages / PACKED} is missing: install synsem again, from a wheel or a clone")


def lay_out(folder: Path) -> Layout:
    """Copy into `folder` those of the book's files that it lacks. No file that is there is changed."""
    home = book_home()
    names = book_files(home)
    for parent in sorted({parent for name in names for parent in (folder / name).parents}):
        if _is_taken(parent) and not parent.is_dir():
            raise InputError(f"{parent}: this is a file, and a folder must go there; nothing was written")
    present = {name for name in names if _is_taken(folder / name)}
    kept = sorted(name for name in present if not _is_copy(folder / name, home / name))
    # Given our half of a changed notebook, jupytext would put its cells in the place of the user's.
    changed = {name.with_suffix("") for name in kept}
    written = [name for name in names if name not in present and name.with_suffix("") not in changed]
    for name in written:
        write_atomically(folder / name, (home / name).read_bytes())
    return Layout(written, kept)


def _is_taken(path: Path) -> bool:
    return path.exists() or path.is_symlink()


def _is_copy(path: Path, original: Path) -> bool:
    return path.is_file() and path.read_bytes() == original.read_bytes()
