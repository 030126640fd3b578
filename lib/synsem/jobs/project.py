"""Finding the project's folder, since kernels start in different places."""

from pathlib import Path


def project_root() -> Path:
    """The nearest folder with `notebooks/` and `params/`, above here or above the library; else here."""
    here = Path.cwd()
    for folder in (here, *here.parents, *Path(__file__).parents):
        if (folder / "notebooks").is_dir() and (folder / "params").is_dir():
            return folder
    return here


def committed_records() -> Path:
    """Where the project's own real-data records are."""
    return project_root() / "outputs" / "records"
