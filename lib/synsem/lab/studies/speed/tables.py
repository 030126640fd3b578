"""The tables of speed, and of the parser's accuracy, from records."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import pandas as pd

from synsem.lab.views.runs import NOT_COMPUTED, TITLES, machine_note
from synsem.lab.views.table import Table, number_cell
from synsem.training.records import Record


class Race(NamedTuple):
    """A row: which entrants of which race."""

    title: str
    name: str
    rival: str
    goal: float | None = None  # a released field, which no table shows
    ours: str = "ours"
    theirs: str = "baseline"


RACES = (
    Race("TA-VAE training, sentences", "training", "the plain step"),
    Race("TA-VAE training in float32", "training", "the plain step", ours="ours_float32"),
    Race("DecVAE training, pairs", "pair-training", "the plain step"),
    Race("DecVAE training in float32", "pair-training", "the plain step", ours="ours_float32"),
    Race("The same", "pair-training", "exact, with our shared normaliser", theirs="shared"),
    Race("Beam search, sentences", "beam-search", "one at a time"),
    Race("Tree distance, pairs of trees", "tree-distance", "zss"),
    Race("Tree distance, pairs of arrays", "tree-kernel", "x-ted"),
    Race("Parsing, sentences", "parsing", "BLLIP"),
    Race("Loom's content vectors, sentences", "content-vectors", "all-MiniLM-L6-v2"),
)
STAGES = {
    "reading": "Read, sift, parse and split",
    "preparing": "Vocabulary, merges and batches",
    "training": "Some steps of TA-VAE",
    "searching": "Encode all, and find neighbours",
}


def speed_table(records: Iterable[Record]) -> Table:
    """Ours beside each baseline, from one benchmark run."""
    if (record := _benchmark(records)) is None:
        return Table(pd.DataFrame())
    rows = {}
    for race in RACES:
        if race.ours in (timed := record.scores.get(f"speed/{race.name}", {})):
            ratio = timed[race.ours] / timed[race.theirs]
            rates = _rate(timed, race.ours), race.rival, _rate(timed, race.theirs)
            rows[race.title] = [*rates, f"{ratio:,.1f}×"]
    if timed := record.scores.get("speed/start", {}):
        ratio = timed["baseline"] / timed["ours"]
        durations = _duration(timed, "ours"), "import torch", _duration(timed, "baseline")
        rows["Import, load Loom, one transfer"] = [*durations, f"{ratio:.1f}× as long"]
    headings = ["ours, a second", "baseline", "its rate", "speed-up"]
    note = f"On {record.corpus}: the median of the rounds, and their range. {machine_note(record)}"
    note += " A model with no float32 row was in float32 already." * record.hardware["bfloat16"]
    return Table.of_rows(rows, headings, note)


def step_table(records: Iterable[Record]) -> Table:
    """A training step of each model, from one run of that benchmark."""
    if (record := next((r for r in records if r.name.startswith("steps_")), None)) is None:
        return Table(pd.DataFrame())
    timed = {TITLES[key.removeprefix("steps/")]: figures for key, figures in record.scores.items()}
    spread = "{median:.1f} ({fastest:.1f} to {slowest:.1f})"
    rows = {title: (str(figures["batch_size"]), spread.format(**figures)) for title, figures in timed.items()}
    note = f"The median of the rounds, and their range. {machine_note(record)}"
    return Table.of_rows(rows, ("batch", "ms a step"), note)


def loss_table(records: Iterable[Record]) -> Table:
    """How long each step takes to bring TA-VAE to one dev loss."""
    record = _benchmark(records)
    if record is None or not (found := record.scores.get("speed/time-to-loss")):
        return Table(pd.DataFrame())
    forms = {"steps": ",.0f", "seconds": ",.0f", "loss": ".2f"}
    rows = {
        title: [format(found[f"{who}_{name}"], form) for name, form in forms.items()]
        for who, title in (("baseline", "The plain step"), ("ours", "Ours"))
    }
    ratio = found["baseline_seconds"] / found["ours_seconds"]
    reached = found["ours_loss"] <= found["baseline_loss"]
    note = f"{ratio:.1f}× as fast." if reached else "Ours did not reach the plain step's loss."
    note += f" After equally many steps, our loss is {found['equal_steps_loss']:.2f}. One run each."
    return Table.of_rows(rows, ("steps", "seconds", "dev loss"), note)


def profile_table(records: Iterable[Record]) -> Table:
    """Where the time of a TA-VAE step goes."""
    record = _benchmark(records)
    if record is None or not (found := record.scores.get("speed/profile")):
        return Table(pd.DataFrame())
    note = (
        f"In float32. Over the whole step it multiplies matrices at {found['gflops']:.0f} GFLOP/s, which is "
        f"{found['gflops'] / found['peak']:.0%} of the {found['peak']:.0f} that one large product reaches."
    )
    shares = [f"{100 * share:.0f}" for share in found["shares"].values()]
    return Table.of({"% of a step": shares}, index=[*found["shares"]], note=note)


def growth_table(records: Iterable[Record]) -> Table:
    """Each stage's cost for a sentence and its peak of memory, at each size of file."""
    record = next((r for r in records if any(key.startswith("growth/") for key in r.scores)), None)
    if record is None:
        return Table(pd.DataFrame())
    sizes = {f"{int(key.partition('/')[2]):,}": stages for key, stages in record.scores.items()}
    columns = {}
    for size, stages in sizes.items():
        found = [stages[name] for name in STAGES]
        columns[f"{size}: seconds"] = [f"{stage['seconds']:,.0f}" for stage in found]
        columns[f"{size}: µs a sentence"] = [f"{1e6 * s['seconds'] / s['sentences']:,.0f}" for s in found]
        columns[f"{size}: peak GB"] = [f"{s['peak']:.1f}" if "peak" in s else NOT_COMPUTED for s in found]
    note = f"Core-seconds, of one run each. A peak is the process's highest so far. {machine_note(record)}"
    return Table.of(columns, index=[*STAGES.values()], note=note)


def _benchmark(records: Iterable[Record]) -> Record | None:
    return next((record for record in records if "speed/training" in record.scores), None)


def _rate(timed: Mapping[str, float], name: str) -> str:
    return f"{timed[name]:,.0f} ({timed[f'{name}_slowest']:,.0f} to {timed[f'{name}_fastest']:,.0f})"


def _duration(timed: Mapping[str, float], name: str) -> str:
    return (
        f"{1 / timed[name]:.1f} s ({1 / timed[f'{name}_fastest']:.1f} to {1 / timed[f'{name}_slowest']:.1f})"
    )


# Tables about the tools: the parser's accuracy, and the playground's speed.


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
