"""Tables about the tools: the parser's accuracy, and the speed benchmark."""

from collections.abc import Iterable

import pandas as pd

from synsem.training.records import Record
from synsem.views.run_tables import machine_note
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


def speed_table(records: Iterable[Record]) -> Table:
    """Ours beside each baseline, from one benchmark run."""
    record = next((record for record in records if record.kind == "benchmark"), None)
    if record is None:
        return Table(pd.DataFrame())
    races = {
        "Tree distance, pairs": ("tree-distance", "ours", "zss"),
        "Parsing, sentences": ("parsing", "ours", "BLLIP"),
        "TA-VAE training, sentences": ("training", "ours", "the plain step"),
        "The same in float32": ("training", "ours_float32", "the plain step"),
    }
    rows = {
        title: [
            _rate(timed, ours),
            rival,
            _rate(timed, "baseline"),
            f"{timed[ours] / timed['baseline']:,.1f}×",
        ]
        for title, (race, ours, rival) in races.items()
        if (timed := record.scores.get(f"speed/{race}"))
    }
    frame = pd.DataFrame.from_dict(
        rows, "index", columns=["ours, a second", "baseline", "its rate", "speed-up"]
    )
    memory = (
        f" Peak memory, with the plain step and zss: {peak:,} MB."
        if (peak := record.cost.get("peak_megabytes"))
        else ""
    )
    return Table(
        frame,
        f"On {record.corpus}, with the range over rounds. {machine_note(record)}{memory}",
    )


def _rate(timed: dict[str, float], name: str) -> str:
    return f"{timed[name]:,.0f} ({timed[f'{name}_slowest']:,.0f} to {timed[f'{name}_fastest']:,.0f})"


def playground_table(records: Iterable[Record]) -> Table:
    """How long the widgets take to answer."""
    record = next(record for record in records if "playground" in record.scores)
    times, machine = record.scores["playground"], record.hardware
    headings = {"median": "median, ms", "slow": "90th percentile, ms"}
    columns = {heading: [row[key] for row in times.values()] for key, heading in headings.items()}
    return Table.of(columns, index=[*times], note=f"{machine['cpu']}, threads: {machine['threads']}.")
