"""Figures that others published, kept apart as data. They appear only in columns or rows marked so."""

import json
from pathlib import Path

from synsem.corpora.builtin import NAME as SYNTHETIC
from synsem.corpora.slices import whole_name
from synsem.evaluation.lu_rows import ROWS
from synsem.training.records import Record


def published(protocol: str, corpus: str) -> dict[str, dict[str, float]]:
    """The published scores by model, under our names for the measures; none for other corpora.

    Tree distances are as printed, which is most likely at `THESIS_EDIT_COST` per edit.
    """
    tables = json.loads(Path(__file__).with_name("published.json").read_bytes())
    table = tables.get(f"{protocol}/{corpus.removesuffix('-partial')}")
    if table is None:
        return {}
    return {model: dict(zip(table["measures"], row, strict=True)) for model, row in table["rows"].items()}


def published_by_lu(protocol: str, record: Record) -> dict[str, float]:
    """The published scores of the row that a run stands in, or of its model if it stands in none."""
    rows = published(protocol, record.corpus)
    names = [name for row in ROWS if row.name in record.rows for name in (row.name, row.published)]
    return next((rows[name] for name in names or [record.model] if name in rows), {})


def published_by_li(protocol: str, record: Record) -> dict[str, float]:
    """The published scores of the row that a real-data run stands in; none if the paper has no such row."""
    is_real = record.corpus != SYNTHETIC and record.corpus == whole_name(record.corpus)
    rows = published(protocol, "paranmt") if record.kind == "run" and is_real else {}
    return next((rows[name] for name in record.rows if name in rows), {})


# The thesis does not state it. Its unrelated sentences are about 150 apart and ours about 15, and the
# scorer of Bao et al., whose protocol it follows, charges 10.
THESIS_EDIT_COST = 10
