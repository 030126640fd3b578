"""Every record as numbers. Nothing here imports torch."""

from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from synsem.errors import InputError
from synsem.lab.experiments.project import committed_records
from synsem.training.records import Record

COLUMNS = ["study", "row", "model", "corpus", "seed", "protocol", "split", "measure", "value", "kind", "run"]
STUDIES = {
    **dict.fromkeys(
        ("dae", "vae", "dss-vae", "ta-vae", "copy-content", "copy-exemplar", "constant", "real"), "ta_vae"
    ),
    **dict.fromkeys(
        ("lone-encoder", "vgvae", "decvae", "random", "oracle", "untrained", "n-grams"), "decvae"
    ),
}


def results(*folders: str | PathLike[str]) -> pd.DataFrame:
    """A line for each score of each record in or under these folders; by default, the project's own."""
    records = {}
    for folder in [Path(each).expanduser() for each in folders] or [committed_records()]:
        if not folder.is_dir():
            raise InputError(f"{folder}: there is no such folder of records")
        # A run's folder also holds its model's JSON files.
        paths = sorted(folder.rglob("record.json")) or sorted(folder.rglob("*.json"))
        for path in sorted(paths, key=lambda path: -len(path.parts)):  # a run counts over its own pilot
            record = Record.read(path, items=False)
            records[record.name] = record
    return results_of(records.values())


def results_of(records: Iterable[Record]) -> pd.DataFrame:
    """The same for records that are at hand."""
    lines = [line for record in records for line in _lines(record)]
    return pd.DataFrame(lines, columns=COLUMNS).astype({"seed": "Int64", "value": float})


def _lines(record: Record) -> Iterator[tuple[Any, ...]]:
    by_model = STUDIES.get(record.model, record.model)
    study = {"benchmark": "speed", "corpus": "corpora"}.get(record.kind, by_model)
    about = record.training.get("class", record.model), record.corpus, record.training.get("seed")
    for row in record.rows or [""]:
        for key, scores in record.scores.items():
            protocol, _, split = key.partition("/")
            for measure, value in _numbers(scores):
                yield study, row, *about, protocol, split, measure, value, record.kind, record.name


def _numbers(scores: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, float]]:
    for name, value in scores.items():
        if isinstance(value, Mapping):
            yield from _numbers(value, f"{prefix}{name}/")
        elif isinstance(value, int | float):
            yield prefix + name, value
