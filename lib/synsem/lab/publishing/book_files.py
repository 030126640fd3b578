"""Which of the project's files travel in a wheel. `setup.py` runs this file, so it imports no other."""

from pathlib import Path

PACKED = Path("synsem", "book")  # their place in a wheel
PATTERNS = (
    "README.md",
    "LICENSE",
    "docs/*.md",
    "notebooks/[0-9]*.ipynb",  # first: jupytext refuses an .ipynb that is newer than its .py
    "notebooks/[0-9]*.py",
    "params/*.yaml",
    "outputs/figures/*.png",
    "outputs/records/**/*.json",
)


def book_files(root: Path) -> list[Path]:
    """The book's files in this folder, relative to it. Hidden ones, as editors leave, do not count."""
    found = (path.relative_to(root) for pattern in PATTERNS for path in sorted(root.glob(pattern)))
    return [path for path in found if not any(part.startswith(".") for part in path.parts)]
