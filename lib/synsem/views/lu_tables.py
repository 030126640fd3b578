"""The thesis's tables of generation, and those that we add to it, from records."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from synsem.evaluation import lu_rows
from synsem.evaluation.criteria import GENERATION, TRANSFER
from synsem.evaluation.generation import JUDGED, REAL
from synsem.evaluation.probes import CLASSES, TASKS
from synsem.evaluation.published import published, published_by_lu
from synsem.evaluation.rows import Row
from synsem.evaluation.scored import items_from_json
from synsem.evaluation.transfer import output_length_slopes
from synsem.models.base import SPACES
from synsem.training.records import Record
from synsem.views.run_tables import kept_row
from synsem.views.systems import System, about, named_systems, spread, table_of, thesis_systems, with_ours
from synsem.views.table import Table
from synsem.views.tables import PUBLISHED, Rows

GENERATION_COLUMNS = {  # heading, digits, scale
    "forward_perplexity": ("forward PPL", 0, 1),
    "reverse_log10": ("reverse, −log10 p", 1, 1),
    "reverse_perplexity": ("reverse PPL", 0, 1),
    "reverse_perplexity_shared": ("reverse PPL, one vocabulary", 0, 1),
    "length": ("length", 1, 1),
    "sentence_diversity": ("sentence diversity", 2, 1),
    "ngram_diversity": ("n-gram diversity", 2, 1),
    "copy_share": ("copies %", 1, 100),
}


def generation_table(records: Sequence[Record], rows: Iterable[Row] = lu_rows.GENERATION) -> Table:
    """Table 4.4: real sentences, then each row's samples."""
    real = [System("Real sentences", [record]) for record in records if record.model == REAL]
    found = with_ours(records, rows, GENERATION)
    theirs = [published("generation", row.records[0].corpus).get(REAL, {}) for row in real]
    return _generation(
        real + found, theirs + [published_by_lu("generation", row.records[0]) for row in found]
    )


def kl_sweep_table(records: Sequence[Record]) -> Table:
    """Table 4.5."""
    found = named_systems(records, lu_rows.KL_SWEEP, GENERATION)
    return _generation(found, [published_by_lu("kl-sweep", row.records[0]) for row in found])


def kl_table(records: Sequence[Record]) -> Table:
    """Table 4.1's mean BLEU at each KL weight."""
    key, figures = "reconstruction/test", published("reconstruction", "snli")

    def cell(row: Row) -> str:
        return next((system.cell(key, "bleu") for system in named_systems(records, [row], key)), "not run")

    rows = {"DAE": [f"{figures['dae']['bleu']:.1f}", *[cell(lu_rows.SNLI_DAE)] * len(lu_rows.KL_WEIGHTS)]}
    for row in lu_rows.TRANSFER:
        ours = (cell(lu_rows.at_kl(row, weight)) for weight in lu_rows.KL_WEIGHTS)
        rows[row.name] = [f"{figures[row.model]['bleu']:.1f}", *ours]
    weights = (f"KL weight {w:g}" + ", as stated" * (w == lu_rows.STATED_KL) for w in lu_rows.KL_WEIGHTS)
    found = named_systems(records, lu_rows.SNLI, key)
    note = f"The mean of BLEU-1 to 4. {about(found, 'test')} The DAE has no KL term."
    columns = zip((PUBLISHED, *weights), zip(*rows.values(), strict=True), strict=True)
    return Table.of(dict(columns), index=[*rows], note=note)


def leaves_table(records: Sequence[Record]) -> Table:
    """The dev runs that decide what TA-VAE's composers read."""
    runs = [r for r in records if r.model == lu_rows.TA_VAE.model and r.rows == [lu_rows.LEAVES]]
    runs.sort(key=lambda r: (r.config["latent_size"], r.config["leaves"]))
    name = "latent {latent_size}, KL weight {kl_content}, leaves: {leaves}"
    found = [System(name.format(**record.config), [record]) for record in runs]
    columns = {
        "KL of content, nats": [f"{kept_row(record)['dev_kl_content']:.1f}" for record in runs],
        "reconstruction BLEU": [row.cell("reconstruction/dev", "bleu") for row in found],
        "closure %": [row.cell("transfer/dev", "closure", scale=100) for row in found],
        "BLEU to the content": [row.cell("transfer/dev", "bleu_trans_content") for row in found],
        "content F1": [row.cell("transfer/dev", "content_f1", 2) for row in found],
    }
    return table_of(found, columns, about(found, "dev"))


def probe_table(records: Sequence[Record], rows: Iterable[Row] = lu_rows.PROBED) -> Table:
    """Each probe's accuracy from each space, and from no vector at all."""
    key = "probes/test"
    found = with_ours(records, rows, key)
    columns = {
        (task.title, f"from {space}"): [row.cell(key, f"{name}_{space}") for row in found]
        + [row._replace(records=row.records[:1]).cell(key, f"{name}_chance") for row in found[:1]]
        for name, task in TASKS.items()
        for space in SPACES
    }
    note = f"Accuracy in percent, among at most {CLASSES} classes. Chance always guesses the commonest."
    return table_of(found + [System("Chance", [])] * bool(found), columns, f"{about(found, 'test')} {note}")


def cluster_table(records: Sequence[Record], rows: Iterable[Row] = lu_rows.PROBED) -> Table:
    """How clear each space's clusters are, and how much they say about the template."""
    key = "clusters/test"
    found = with_ours(records, rows, key)
    headings = {"silhouette": "silhouette", "templates": "agreement with the template"}
    columns = {
        (heading, space): [row.cell(key, f"{name}_{space}", 2) for row in found]
        for name, heading in headings.items()
        for space in SPACES
    }
    note = "Both are near 0 for no structure, and at most 1. Agreement is adjusted mutual information."
    return table_of(found, columns, f"{about(found, 'test')} {note}")


def length_table(records: Sequence[Record], rows: Rows = None) -> Table:
    """Whose length a transfer takes on."""
    found = thesis_systems(records, TRANSFER, rows)
    slopes = [
        np.array([output_length_slopes(items_from_json(r.items[TRANSFER])) for r in row.records])
        for row in found
    ]
    columns = {
        f"slope on the {name}": [spread(each[:, i], 2) for each in slopes]
        for i, name in enumerate(("exemplar", "content"))
    }
    note = "Tokens that the output gains for each further token of the exemplar, and of the content."
    return table_of(found, columns, f"{about(found, 'test')} {note}")


def induction_table(records: Sequence[Record]) -> Table:
    """The composer's own trees, with and without gold trees to learn from, beside trivial ones."""
    key = "brackets/test"
    found = named_systems(records, (lu_rows.TA_VAE, lu_rows.NO_TREES), key)
    cells = {row.label: row.cell(key, "composer") for row in found}
    trivial = {"left": "Left-branching", "right": "Right-branching", "ceiling": "The gold tree, binarised"}
    for row in found[:1]:
        cells |= {title: f"{row.records[0].scores[key][name]:.1f}" for name, title in trivial.items()}
    note = "Against the corpus's trees, with punctuation, single words and whole sentences left out."
    return Table.of(
        {"unlabelled F1": [*cells.values()]}, index=[*cells], note=f"{about(found, 'test')} {note}"
    )


def adversary_table(records: Sequence[Record]) -> Table:
    """Each adversary's dev loss beside its chance level: with the cap, without it, and unopposed."""
    rows = (
        lu_rows.THESIS_TA_VAE,
        lu_rows.AS_PRINTED,
        lu_rows.NO_ADVERSARIES,
        lu_rows.TA_VAE,
        lu_rows.UNCLAMPED,
    )
    found = named_systems(records, rows, TRANSFER)
    columns = {
        (heading, part): [
            spread(np.array([kept_row(r)[f"dev_{task}_{part}"] for r in row.records]), 2) for row in found
        ]
        for task, heading in (("tree", "the tree, from content"), ("words", "the words, from syntax"))
        for part in ("adversary", "chance")
    }
    return table_of(found, columns, f"{about(found, 'dev')} Nats per tree, and per word.")


def exact_match_table(records: Sequence[Record]) -> Table:
    """On the built-in corpus: how often each model writes the one right answer."""
    key = "exact/test"
    found = named_systems(records, lu_rows.BUILT_IN, key)
    names = [*found[0].records[0].scores[key]] if found else []
    columns = {row.label: [row.cell(key, name) for name in names] for row in found}
    note = "Percent of pairs, by the exemplar's construction."
    return Table.of(columns, index=names, note=f"{about(found, 'test')} {note}")


def _generation(found: Sequence[System], theirs: Sequence[Mapping[str, float]]) -> Table:
    columns = {
        ("ours", heading): [row.cell(GENERATION, name, digits, scale) for row in found]
        for name, (heading, digits, scale) in GENERATION_COLUMNS.items()
    }
    for name, (heading, digits, _) in GENERATION_COLUMNS.items():
        if any(name in scores for scores in theirs):
            values = (scores.get(name) for scores in theirs)
            columns[PUBLISHED, heading] = ["" if value is None else f"{value:.{digits}f}" for value in values]
    counts = " or ".join(sorted({f"{row.records[0].scores[GENERATION]['samples']:,}" for row in found}))
    judge = (
        f", of which distilgpt2 judges {JUDGED:,}: its perplexities do not compare with the thesis's, "
        "from another judge"
    ) * any(row.values(GENERATION, "forward_perplexity") for row in found)
    note = f"{counts} samples{judge}. Lower is better for every perplexity. −log10 p is per sentence."
    return table_of(found, columns, f"{about(found, 'its training set')} {note}")
