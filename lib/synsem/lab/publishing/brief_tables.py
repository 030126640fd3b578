"""The docs' narrow tables, each of which answers one question. The notebooks have the full ones."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from synsem.lab.evaluation.differences import (
    NEIGHBOURS,
    SIMILARITY,
    TRANSFER,
)
from synsem.lab.experiments.rows import Row
from synsem.lab.studies.decvae import rows as li_rows
from synsem.lab.studies.decvae.tables import other_systems
from synsem.lab.studies.published import published_by_li, published_by_lu
from synsem.lab.studies.ta_vae import rows as lu_rows
from synsem.lab.studies.ta_vae.tables import published_closure
from synsem.lab.views.runs import OURS, TITLES, System, about, named_systems, systems, table_of
from synsem.lab.views.table import Table, number_cell
from synsem.training.records import Record


class Column(NamedTuple):
    """Where a measure stands in a record, and how it is shown."""

    key: str
    measure: str
    digits: int = 1
    scale: float = 1


RECONSTRUCTION = Column("reconstruction/test", "bleu")
MOVED = {
    "closure %": Column(TRANSFER, "closure", scale=100),
    "exemplar gain %": Column(TRANSFER, "exemplar_gain", scale=100),
}
KEPT = {"BLEU to the content": Column(TRANSFER, "bleu_trans_content")}
MEANING = {
    "content STS-B": Column(SIMILARITY, "content_benchmark"),
    "syntax STS-B": Column(SIMILARITY, "syntax_benchmark"),
}
HELD = MEANING | {
    "content neighbour F1": Column(NEIGHBOURS, "content_f1"),
    "syntax neighbour F1": Column(NEIGHBOURS, "syntax_f1"),
}


def _cells(found: Sequence[System], columns: Mapping[str, Column]) -> dict[str, list[str]]:
    return {heading: [row.cell(*column) for row in found] for heading, column in columns.items()}


def _by_title(found: Sequence[System]) -> list[System]:
    """Labelled by their models alone, for a table whose rows are all of one kind."""
    return [row._replace(label=TITLES[row.records[0].model]) for row in found]


def _rows(records: Sequence[Record], rows: Iterable[Row], key: str = SIMILARITY) -> list[System]:
    """Labelled with no count of seeds, which a ± already tells of."""
    found = named_systems(records, rows, key)
    return [row._replace(label=row.label.removesuffix(f" ({len(row.records)} seeds)")) for row in found]


def _shipped(records: Sequence[Record], key: str) -> list[System]:
    return _by_title(systems((record for record in records if record.kind in ("shipped", "baseline")), key))


def shipped_transfer(records: Sequence[Record]) -> Table:
    """How well do the shipped models transfer, beside systems that cheat?"""
    found = _shipped(records, TRANSFER)
    more = {"content F1": Column(TRANSFER, "content_f1", 2), "fluency": Column("fluency/test", "fluency", 2)}
    note = "On 1,000 SNLI test pairs, with one seed."
    for loom in (row for row in found if row.records[0].model == OURS):
        note += (
            f" With BLLIP's trees, Loom's closure is {loom.cell('transfer-bllip/test', 'closure', 1, 100)}. "
            "From its vectors alone, it reconstructs at "
            f"{loom.cell('reconstruction-vectors/test', 'bleu')} BLEU."
        )
    return table_of(found, _cells(found, MOVED | KEPT | more), note)


def controlled(records: Sequence[Record]) -> Table:
    """Does Loom beat copying on the benchmarks of controlled paraphrase?"""
    found = _shipped(records, "qqp-pos/test")
    columns = {
        "QQP-Pos": Column("qqp-pos/test", "bleu"),
        "its clean pairs": Column("qqp-pos/test", "clean_bleu"),
        "ParaNMT": Column("paranmt/test", "bleu"),
    }
    note = "BLEU-4 to the reference paraphrase, from the exemplar's template with `keep_words=False`."
    return table_of(found, _cells(found, columns), note)


def vectors(records: Sequence[Record]) -> Table:
    """Which of a shipped model's vectors holds the meaning, and which the tree?"""
    found = _by_title(other_systems(records))
    return table_of(found, _cells(found, HELD), "On test, with one seed. Syntax STS-B is best at 0.")


def thesis_transfer(records: Sequence[Record]) -> Table:
    """How do the thesis's three models transfer at its own settings, beside its figures?"""
    found = named_systems(records, lu_rows.THESIS_TRANSFER, TRANSFER)
    theirs = [published_by_lu("transfer", row.records[0]) for row in found]
    columns = _cells(found, MOVED | KEPT) | {
        "published closure %": [number_cell(published_closure(s) if s else None) for s in theirs],
        "published BLEU": [number_cell(s.get("bleu_trans_content")) for s in theirs],
    }
    note = f"{about(found, 'test')} The published closure is worked out from the thesis's tree distances."
    return table_of(_by_title(found), columns, note)


def tuned(records: Sequence[Record]) -> Table:
    """How do the thesis's three models do at the settings that we tuned?"""
    found = named_systems(records, lu_rows.TRANSFER, TRANSFER)
    columns = _cells(found, {"reconstruction BLEU": RECONSTRUCTION} | MOVED | KEPT)
    return table_of(_by_title(found), columns, about(found, "test"))


def ablations(records: Sequence[Record]) -> Table:
    """Does the tuned DecVAE beat VGVAE, or itself with one part taken out?"""
    found = _by_title(named_systems(records, [li_rows.VGVAE, li_rows.DECVAE]))
    found += _rows(records, [*li_rows.ABLATIONS, li_rows.SPECIALISED])
    return table_of(found, _cells(found, HELD), about(found, "test"))


def recipe(records: Sequence[Record]) -> Table:
    """What do Li et al.'s own weights score, beside their figures?"""
    found = _rows(records, [*li_rows.AS_STATED, *li_rows.SEMI_HARD])
    theirs = [published_by_li("similarity", row.records[0]) for row in found]
    columns = _cells(found, MEANING) | {
        f"published {space}": [number_cell(s.get(f"{space}_benchmark")) for s in theirs]
        for space in ("content", "syntax")
    }
    return table_of(found, columns, about(found, "test"))


def ptb(records: Sequence[Record]) -> Table:
    """How well is the Penn Treebank reconstructed at the thesis's sizes?"""
    found = _rows(records, lu_rows.THESIS_PTB, RECONSTRUCTION.key)
    theirs = [published_by_lu("reconstruction", row.records[0]).get("bleu") for row in found]
    columns = _cells(found, {"reconstruction BLEU": RECONSTRUCTION}) | {
        "published": [*map(number_cell, theirs)]
    }
    return table_of(found, columns, about(found, "test"))


def bllip_sentence(records: Sequence[Record]) -> str:
    """BLLIP's accuracy on the sentences that the shipped parsers are scored on."""
    [scores] = (r.scores for r in records if (r.model, r.kind) == ("parser", "shipped"))
    masc, gum, questions = (
        f"{scores[f'bllip-parsing-{part}/test']['f1']:.1f}" for part in ("masc", "gum", "questionbank")
    )
    return (
        f"BLLIP scores {masc} on MASC, {gum} on GUM and {questions} on QuestionBank. On SNLI test, the quick "
        f"parser agrees with the Stanford parser's trees at an F1 of {scores['parsing/test']['f1']:.1f}."
    )
