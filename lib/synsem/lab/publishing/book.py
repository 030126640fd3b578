"""Running the book's notebooks with papermill, from their `.py` sources, and the report that ends a job."""

import logging
import re
import shutil
import sys
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, wait
from functools import partial
from html import escape
from pathlib import Path

import jupytext
import nbformat
import papermill
from nbconvert.filters import markdown2html
from nbconvert.preprocessors import CoalesceStreamsPreprocessor
from nbformat import NotebookNode
from traitlets.config import Config

from synsem.config import unknown
from synsem.errors import InputError
from synsem.lab.corpora.builtin import NAME as SYNTHETIC
from synsem.lab.corpora.registry import whole_name
from synsem.lab.experiments.project import project_root
from synsem.lab.experiments.runner import real_records
from synsem.lab.experiments.settings import Settings
from synsem.lab.experiments.workers import WHOLE, Shard, job_pool, threads_for
from synsem.lab.publishing.reading import notebook_page
from synsem.lab.studies.decvae.tables import neighbour_table, similarity_table
from synsem.lab.studies.ta_vae.findings import verdict
from synsem.lab.studies.ta_vae.rows import LEAVES, RECONSTRUCTION, THESIS_TRANSFER
from synsem.lab.studies.ta_vae.tables import reconstruction_table, thesis_table, transfer_table
from synsem.lab.views.examples import transfer_examples
from synsem.lab.views.table import page
from synsem.lab.widgets.rewriting import PARAGRAPH, missing_rewriter, rewrite_html
from synsem.models.registry import load, model_class, shipped_models
from synsem.rewriting.calls import rewrite
from synsem.storage import write_atomically
from synsem.training.devices import gpu_shares
from synsem.training.records import Record, read_records

SUMMARY = "19_scoreboard"  # it reads what the others record
_CODE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def tagged(notebook: NotebookNode, tag: str) -> list[NotebookNode]:
    """The cells with this tag. An exercise is three: `exercise`, `check` and `solution`."""
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", ())]


def solve(notebook: NotebookNode, name: str) -> None:
    """Put the code of each `solution` cell in the place of its `exercise` cell."""
    exercises = tagged(notebook, "exercise")
    solutions = [code for cell in tagged(notebook, "solution") for code in _CODE.findall(cell.source)]
    if len(exercises) != len(solutions):
        raise InputError(f"{name} has {len(exercises)} exercises, but {len(solutions)} solutions")
    for cell, code in zip(exercises, solutions, strict=True):
        cell.source = code.rstrip()


def write_report(settings: Settings, seconds: Mapping[str, float]) -> Path:
    """Write the report of a job whose notebooks took `seconds`, and return its path."""
    links = (f'<li><a href="{name}.html">{name}</a> ({taken:.0f} s)</li>' for name, taken in seconds.items())
    parts = [f"<h1>synsem: the {escape(settings.profile)} profile</h1>", f"<ul>{''.join(links)}</ul>"]
    if records := read_records([settings.book / "records"]):
        corpora = sorted({record.corpus for record in records})
        parts.append(f"<h2>This job, on {escape(' and '.join(corpora))}</h2>")
        if SYNTHETIC in map(whole_name, corpora):
            parts.append("<p>Scores on the <b>synthetic</b> corpus say nothing about real text.</p>")
        parts += _results(records)
    models = {model_class(name).title: load(name) for name in shipped_models()}
    parts += ["<h2>The shipped models on real English</h2>", transfer_examples(models).html()]
    if whole_name(settings.corpus) == SYNTHETIC:
        parts += ["<h2>The project's recorded results on real data</h2>", *_results(real_records(settings))]
    parts.append(rewriting_section())
    write_atomically(path := settings.book / "report.html", page("synsem report", parts))
    return path


def rewriting_section() -> str:
    """A paragraph rewritten in two ways; or, with no base model, why that is left out."""
    parts = ["<h2>The rewriter on ordinary prose</h2>"]
    if missing := missing_rewriter():
        return f"{parts[0]}<p>{escape(missing)}</p>"
    for name in ("passive", "front"):
        parts += [f'<h3><code>to="{name}"</code></h3>', rewrite_html(rewrite(PARAGRAPH, to=name))]
    return "".join(parts)


def _results(records: list[Record]) -> list[str]:
    tables = {"Similarity": similarity_table(records), "Neighbours": neighbour_table(records)}
    vectors = [f"<h3>{title}</h3>{table.html()}" for title, table in tables.items() if not table.frame.empty]
    return _transfer(records) + vectors


def _transfer(records: list[Record]) -> list[str]:
    shown = {LEAVES, *(row.name for row in (*RECONSTRUCTION, *THESIS_TRANSFER))}
    records = [record for record in records if {*record.rows} <= shown and record.rows != [LEAVES]]
    if not any("transfer/test" in record.scores for record in records):
        return []
    return [
        "<h3>Syntax transfer</h3>",
        transfer_table(records).html(),
        markdown2html(verdict(records, "ta-vae", "vae")),
        "<h3>The thesis's tables</h3>",
        "<p>ConT is the content sentence and SynT the exemplar. "
        "Trans is the transfer, and Rec the reconstruction of ConT.</p>",
        thesis_table(records, "bleu").html(),
        thesis_table(records, "ted").html(),
        "<h3>Reconstruction</h3>",
        reconstruction_table(records).html(),
    ]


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
    html = notebook_page(notebook, source.stem, beside=beside)
    write_atomically(settings.book / f"{source.stem}.html", html)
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
            parameters=settings.for_notebook(),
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
