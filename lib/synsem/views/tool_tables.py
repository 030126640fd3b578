"""Tables about the tools: the parser's accuracy, and the playground's speed."""

from collections.abc import Iterable

import pandas as pd

from synsem.training.records import Record
from synsem.views.speed_tables import speed_table as speed_table
from synsem.views.table import Table, number_cell


def parser_table(records: Iterable[Record]) -> Table:
    """The shipped parser and BLLIP, on each test set."""
    parts = {"": "SNLI test", "-lower-case": "SNLI test, lower-cased"}
    parts |= {"-gum": "GUM", "-masc": "MASC", "-questionbank": "QuestionBank"}
    scores = next((r.scores for r in records if (r.model, r.kind) == ("parser", "shipped")), {})
    columns = {
        (parser, heading): [
            number_cell(scores.get(f"{prefix}parsing{part}/test", {}).get(measure)) for part in parts
        ]
        for parser, prefix in (("ours", ""), ("BLLIP", "bllip-"))
        for measure, heading in (("f1", "bracket F1"), ("tags", "tags %"))
    }
    note = "Labelled brackets with punctuation, on each corpus's own tokens and held-out sentences."
    return Table(pd.DataFrame(columns, index=list(parts.values())) if scores else pd.DataFrame(), note)


def playground_table(records: Iterable[Record]) -> Table:
    """How long the widgets take to answer."""
    record = next(record for record in records if "playground" in record.scores)
    times, machine = record.scores["playground"], record.hardware
    headings = {"median": "median, ms", "slow": "90th percentile, ms"}
    columns = {heading: [row[key] for row in times.values()] for key, heading in headings.items()}
    return Table.of(columns, index=[*times], note=f"{machine['cpu']}, threads: {machine['threads']}.")
