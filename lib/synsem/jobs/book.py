"""Running the book's notebooks with papermill, from their `.py` sources."""

import logging
import re
import shutil
import sys
import time
from collections.abc import Sequence
from concurrent.futures import Future, wait
from functools import partial
from pathlib import Path

import jupytext
import nbformat
import papermill
from nbconvert.preprocessors import CoalesceStreamsPreprocessor
from nbformat import NotebookNode
from traitlets.config import Config

from synsem.config import unknown
from synsem.errors import InputError
from synsem.jobs.project import project_root
from synsem.jobs.report import write_report
from synsem.jobs.settings import Settings
from synsem.jobs.shards import WHOLE, Shard, job_pool
from synsem.jobs.solutions import solve
from synsem.jobs.workers import threads_for
from synsem.storage import write_atomically
from synsem.training.devices import gpu_shares
from synsem.views.reading import notebook_page

SUMMARY = "19_scoreboard"  # it reads what the others record


class NotebookError(RuntimeError):
    """A notebook's cell raised."""


def find_notebooks(names: Sequence[str] = ()) -> list[Path]:
    """The sources of the named notebooks, or of all, in the book's order. "05" is enough of a name."""
    sources = {path.stem: path for path in sorted((project_root() / "notebooks").glob("[0-9]*.py"))}
    numbers = {stem.partition("_")[0]: stem for stem in sources}
    wanted = {numbers.get(name, Path(name).stem) for name in names}
    for name in wanted - sources.keys():
        raise InputError(unknown("notebook", name, sources))
    return [path for stem, path in sources.items() if stem in wanted or not names]


def run_book(
    settings: Settings,
    names: Sequence[str] = (),
    *,
    refresh: bool = False,
    jobs: int = 1,
    shard: Shard = WHOLE,
    solutions: bool = False,
) -> Path:
    """Run notebooks, `jobs` at a time, and return the report's path. `refresh` also rewrites their `.ipynb`.

    One job runs them in order, and stops at a failure. Several run them all, and then raise the first.
    With `solutions`, the exercises are filled in.
    """
    sources = shard.of(find_notebooks(names))
    if refresh and {settings.corpus, settings.paraphrases, settings.rewrites} != {"synthetic"}:
        raise InputError(
            "--refresh would put corpus sentences into committed notebooks: use params/quick.yaml"
        )
    if refresh and solutions:
        raise InputError("--refresh would store the solved exercises: leave out --solutions")
    for folder in project_root(), settings.output:
        _check_is_text(str(folder))
    if shard == WHOLE:
        shutil.rmtree(settings.book / "records", ignore_errors=True)  # the report is of this job alone
    settings.book.mkdir(parents=True, exist_ok=True)
    run_one = partial(
        _run_one, beside=[source.stem for source in sources], refresh=refresh, solutions=solutions
    )
    if jobs == 1:
        return write_report(settings, {source.stem: run_one(source, settings) for source in sources})
    each = settings.replace(threads=settings.threads or threads_for(jobs * settings.devices))
    runs: dict[str, Future[float]] = {}
    with job_pool(gpu_shares(settings.device, jobs, settings.devices)) as pool:
        for source in sources:
            if source.stem == SUMMARY:
                wait(runs.values())
            runs[source.stem] = pool.submit(run_one, source, each)
    return write_report(settings, {name: run.result() for name, run in runs.items()})


def _check_is_text(path: str) -> None:
    """Bytes that the locale could not decode stay in a path as surrogates, which no notebook can hold."""
    if re.search("[\ud800-\udfff]", path):
        raise InputError(f"{path!a}: this path is not text in your locale; use a UTF-8 one, or rename it")


def _run_one(source: Path, settings: Settings, *, beside: list[str], refresh: bool, solutions: bool) -> float:
    """Returns its seconds."""
    sys.stderr.write(f"Running {source.stem}\n")
    start = time.perf_counter()
    notebook = _execute(source, settings, solutions)
    seconds = time.perf_counter() - start
    write_atomically(
        settings.book / f"{source.stem}.html", notebook_page(notebook, source.stem, beside=beside)
    )
    if refresh:
        write_atomically(source.with_suffix(".ipynb"), nbformat.writes(_for_commit(notebook, source)) + "\n")
    return seconds


def _execute(source: Path, settings: Settings, solutions: bool) -> NotebookNode:
    executed = settings.book / f"{source.stem}.ipynb"
    notebook = jupytext.read(source)
    del notebook.metadata["jupytext"]  # or JupyterLab would pair the copy with a new .py
    if solutions:
        solve(notebook, source.stem)
    nbformat.write(notebook, executed)
    logging.getLogger("papermill").setLevel(logging.ERROR)  # it warns of each key that a notebook ignores
    try:
        notebook = papermill.execute_notebook(
            executed,
            executed,
            parameters=settings.model_dump(mode="json"),
            cwd=project_root(),
            config=Config({"KernelManager": {"transport_encryption": "auto"}}),
            extra_arguments=["--IPKernelApp.log_level=CRITICAL"],  # it logs its own shutdown as an error
            progress_bar=False,
            stderr_file=sys.stderr,  # training's own progress bars
        )
    except papermill.PapermillExecutionError as error:
        raise NotebookError(
            f"{source.stem} stopped with {error.ename}: {error.evalue} (see {executed})"
        ) from None
    _keep_stills(notebook)
    return CoalesceStreamsPreprocessor().preprocess(notebook, {})[0]


def _keep_stills(notebook: NotebookNode) -> None:
    """A widget is dead without its kernel, so one that has a still picture leaves only that."""
    for output in (output for cell in notebook.cells for output in cell.get("outputs", ())):
        if "text/html" in output.get("data", ()):
            output.data.pop("application/vnd.jupyter.widget-view+json", None)


def _for_commit(executed: NotebookNode, source: Path) -> NotebookNode:
    """The source's cells with this run's outputs, and none of papermill's paths or clock times."""
    notebook = jupytext.read(source)
    ran = [cell for cell in executed.cells if "injected-parameters" not in cell.metadata.get("tags", ())]
    for number, (cell, result) in enumerate(zip(notebook.cells, ran, strict=True)):
        cell.id = f"cell-{number}"
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = result.outputs, result.execution_count
    notebook.metadata["language_info"] = executed.metadata["language_info"]
    return notebook
