"""The HTML report that ends a job: its results, the shipped model at work, and links to the notebooks."""

from collections.abc import Mapping
from html import escape
from pathlib import Path

from nbconvert.filters import markdown2html

from synsem.corpora.builtin import NAME as SYNTHETIC
from synsem.corpora.slices import whole_name
from synsem.evaluation.lu_rows import RECONSTRUCTION
from synsem.jobs.experiments import real_records
from synsem.jobs.settings import Settings
from synsem.models.registry import load, model_class, shipped_models
from synsem.rewriting import rewrite
from synsem.storage import write_atomically
from synsem.training.records import Record, read_records
from synsem.views.examples import transfer_examples
from synsem.views.li_tables import neighbour_table, similarity_table
from synsem.views.pages import STYLE as STYLE
from synsem.views.pages import page
from synsem.views.rewrite_widget import PARAGRAPH, missing_rewriter, rewrite_html
from synsem.views.tables import reconstruction_table, thesis_table, transfer_table
from synsem.views.verdicts import verdict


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
    return _transfer(records) + _vectors(records)


def _vectors(records: list[Record]) -> list[str]:
    tables = {"Similarity": similarity_table(records), "Neighbours": neighbour_table(records)}
    return [f"<h3>{title}</h3>{table.html()}" for title, table in tables.items() if not table.frame.empty]


def _transfer(records: list[Record]) -> list[str]:
    records = [record for record in records if {*record.rows} <= {row.name for row in RECONSTRUCTION}]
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
