"""Finding the project's folder, since kernels start in different places."""

from pathlib import Path

NO_PROJECT = "there is no notebooks/ and params/ here: `synsem init DIR` lays them out, then work in DIR"


def is_project(folder: Path) -> bool:
    """Whether this is a clone, or a folder that `synsem init` laid out."""
    return (folder / "notebooks").is_dir() and (folder / "params").is_dir()


def project_root() -> Path:
    """The nearest folder with `notebooks/` and `params/`, above here or above the library; else here."""
    here = Path.cwd()
    return next(filter(is_project, (here, *here.parents, *Path(__file__).parents)), here)


def committed_records() -> Path:
    """Where the project's own real-data records are."""
    return project_root() / "outputs" / "records"
