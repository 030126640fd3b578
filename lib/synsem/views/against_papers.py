"""The papers' main figures as published, as we reproduce them, and for Loom."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from synsem.evaluation.li_rows import AS_STATED, DECVAE
from synsem.evaluation.lu_rows import KL_SWEEP, TA_VAE, THESIS_TA_VAE
from synsem.evaluation.published import published, published_by_li, published_by_lu
from synsem.evaluation.rows import Row
from synsem.training.records import Record
from synsem.views.li_tables import f1_gap
from synsem.views.systems import OURS, named_systems, systems
from synsem.views.table import Table, number_cell
from synsem.views.tables import published_closure

Measure = Callable[[dict[str, Any]], float]


class Line(NamedTuple):
    """One measure, on the paper's own model."""

    label: str
    row: Row
    protocol: str
    measure: Measure
    published_measure: Measure | None = None
    loom_protocol: str | None = None
    recipe: Row | None = None  # the row with the settings behind the published figure


LINES = (
    Line(
        "reconstruction BLEU",
        TA_VAE,
        "reconstruction",
        itemgetter("bleu"),
        None,
        "reconstruction-vectors",
        KL_SWEEP[0],
    ),
    Line(
        "transfer: closure %",
        TA_VAE,
        "transfer",
        lambda s: 100 * s["closure"],
        published_closure,
        recipe=THESIS_TA_VAE,
    ),
    Line(
        "transfer: BLEU to the content",
        TA_VAE,
        "transfer",
        itemgetter("bleu_trans_content"),
        recipe=THESIS_TA_VAE,
    ),
    Line("STS-B: content", DECVAE, "similarity", itemgetter("content_benchmark"), recipe=AS_STATED[1]),
    Line(
        "STS-B: syntax, best at 0", DECVAE, "similarity", itemgetter("syntax_benchmark"), recipe=AS_STATED[1]
    ),
    Line("neighbour F1: syntax less content", DECVAE, "neighbours", f1_gap, recipe=AS_STATED[1]),
)
PAPERS = {"ta-vae": ("TA-VAE", published_by_lu), "decvae": ("DecVAE", published_by_li)}


def papers_table(records: Sequence[Record]) -> Table:
    """A row for each of `LINES`."""
    shipped = [record for record in records if record.model == OURS and record.kind != "run"]
    rows, seeds = {}, set()
    for line in LINES:
        key, loom_key = f"{line.protocol}/test", f"{line.loom_protocol or line.protocol}/test"
        [ours], [loom] = named_systems(records, [line.row], key), systems(shipped, loom_key)
        title, by_model = PAPERS[line.row.model][0], published(line.protocol, "snli")
        figures = by_model.get(line.row.model) or published(line.protocol, "paranmt")[line.row.name]
        theirs = (line.published_measure or line.measure)(figures)
        cells = ours.cell(key, line.measure), loom.cell(loom_key, line.measure)
        alike = named_systems(records, [line.recipe], key) if line.recipe else []
        recipe = alike[0].cell(key, line.measure) if alike else "not run"
        rows[line.label] = (title, number_cell(theirs), recipe, *cells)
        seeds.add(str(len(ours.records)))
    headings = ("the paper's model", "published", "ours, the paper's recipe", "ours, tuned", "Loom")
    note = (
        "On test. Only the paper's recipe is comparable with a published figure: the tuned runs have other "
        "weights, sizes and dropout. "
        f"± is the standard deviation over {' or '.join(sorted(seeds))} seeds; other cells have one. Loom "
        "reconstructs here from its vectors alone. Our training data, transfer pairs and neighbours differ "
        "from the papers', and the published closure is worked out from the thesis's tree distances."
    )
    return Table.of(
        dict(zip(headings, zip(*rows.values(), strict=True), strict=True)), index=[*rows], note=note
    )
