"""Figures that others published, kept apart as data. They appear only in columns or rows marked so."""

import json
from collections.abc import Iterable
from pathlib import Path

from synsem.lab.corpora.builtin import NAME as SYNTHETIC
from synsem.lab.corpora.registry import whole_name
from synsem.lab.experiments.rows import Row
from synsem.lab.studies.decvae.rows import AS_STATED
from synsem.lab.studies.ta_vae.rows import ROWS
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
    """The published scores of a run's row; none unless the run has the settings behind them."""
    return _beside(published(protocol, record.corpus), protocol, record, ROWS)


def published_by_li(protocol: str, record: Record) -> dict[str, float]:
    """The same for a run on real paraphrases."""
    is_real = record.corpus != SYNTHETIC and record.corpus == whole_name(record.corpus)
    return _beside(published(protocol, "paranmt") if is_real else {}, protocol, record, AS_STATED)


def _beside(
    table: dict[str, dict[str, float]], protocol: str, record: Record, rows: Iterable[Row]
) -> dict[str, float]:
    # A stored record may bear a row's name from a release in which that row had other settings.
    stored = record.config | record.training
    for row in rows:
        if row.name in record.rows and protocol in row.like and row.changes.items() <= stored.items():
            return table.get(row.name) or table.get(row.published or "", {})
    return {}


# The thesis does not state it. Its unrelated sentences are about 150 apart and ours about 15, and the
# scorer of Bao et al., whose protocol it follows, charges 10.
THESIS_EDIT_COST = 10
