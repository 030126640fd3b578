"""Sentences written for this project, to try what no corpus tests. A language model wrote them."""

import csv
from pathlib import Path

SETS = ("details", "roles", "everyday")


def challenge(name: str, split: str | None = None) -> list[dict[str, str]]:
    """The rows of one set, or of one of its splits."""
    lines = Path(__file__).with_name(f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    return [row for row in rows if split is None or row["split"] == split]


def challenge_sentences() -> list[str]:
    """Every sentence of every set: training must hold none of them."""
    columns = ("sentence", "exemplar", "active", "passive")
    return [row[column] for name in SETS for row in challenge(name) for column in columns if column in row]
