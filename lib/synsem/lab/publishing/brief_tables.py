"""The docs' narrow tables, each of which answers one question. The notebooks have the full ones."""

from collections.abc import Iterable, Sequence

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
from synsem.lab.views.runs import OURS, TITLES, System, about, named_systems, systems
from synsem.lab.views.scores import Column, headlines, score_table
from synsem.lab.views.table import Table, number_cell
from synsem.training.records import Record

RECONSTRUCTION = headlines("reconstruction BLEU")
MOVED_AND_KEPT = headlines("closure %", "exemplar gain %", "BLEU to the content")
MEANING = {
    "content STS-B": Column(SIMILARITY, "content_benchmark"),
    "syntax STS-B": Column(SIMILARITY, "syntax_benchmark"),
}
HELD = MEANING | {
    "content neighbour F1": Column(NEIGHBOURS, "content_f1"),
    "syntax neighbour F1": Column(NEIGHBOURS, "syntax_f1"),
}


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
    note = "On 1,000 SNLI test pairs, with one seed."
    for loom in (row for row in found if row.records[0].model == OURS):
        note += (
            f" With BLLIP's trees, Loom's closure is {loom.cell('transfer-bllip/test', 'closure', 1, 100)}. "
            "From its vectors alone, it reconstructs at "
            f"{loom.cell('reconstruction-vectors/test', 'bleu')} BLEU."
        )
    return score_table(found, MOVED_AND_KEPT | headlines("content F1", "fluency"), note)


def controlled(records: Sequence[Record]) -> Table:
    """Does Loom beat copying on the benchmarks of controlled paraphrase?"""
    found = _shipped(records, "qqp-pos/test")
    columns = {
        "QQP-Pos": Column("qqp-pos/test", "bleu"),
        "its clean pairs": Column("qqp-pos/test", "clean_bleu"),
        "ParaNMT": Column("paranmt/test", "bleu"),
    }
    note = "BLEU-4 to the reference paraphrase, from the exemplar's template with `keep_words=False`."
    return score_table(found, columns, note)


def vectors(records: Sequence[Record]) -> Table:
    """Which of a shipped model's vectors holds the meaning, and which the tree?"""
    found = _by_title(other_systems(records))
    return score_table(found, HELD, "On test, with one seed. Syntax STS-B is best at 0.")


def thesis_transfer(records: Sequence[Record]) -> Table:
    """How do the thesis's three models transfer at its own settings, beside its figures?"""
    found = named_systems(records, lu_rows.THESIS_TRANSFER, TRANSFER)
    theirs = [published_by_lu("transfer", row.records[0]) for row in found]
    beside = {
        "published closure %": [number_cell(published_closure(s) if s else None) for s in theirs],
        "published BLEU": [number_cell(s.get("bleu_trans_content")) for s in theirs],
    }
    note = f"{about(found, 'test')} The published closure is worked out from the thesis's tree distances."
    return score_table(_by_title(found), MOVED_AND_KEPT, note, beside)


def tuned(records: Sequence[Record]) -> Table:
    """How do the thesis's three models do at the settings that we tuned?"""
    found = named_systems(records, lu_rows.TRANSFER, TRANSFER)
    return score_table(_by_title(found), RECONSTRUCTION | MOVED_AND_KEPT, about(found, "test"))


def ablations(records: Sequence[Record]) -> Table:
    """Does the tuned DecVAE beat VGVAE, or itself with one part taken out?"""
    found = _by_title(named_systems(records, [li_rows.VGVAE, li_rows.DECVAE]))
    found += _rows(records, [*li_rows.ABLATIONS, li_rows.SPECIALISED])
    return score_table(found, HELD, about(found, "test"))


def recipe(records: Sequence[Record]) -> Table:
    """What do Li et al.'s own weights score, beside their figures?"""
    found = _rows(records, [*li_rows.AS_STATED, *li_rows.SEMI_HARD])
    theirs = [published_by_li("similarity", row.records[0]) for row in found]
    beside = {
        f"published {space}": [number_cell(s.get(f"{space}_benchmark")) for s in theirs]
        for space in ("content", "syntax")
    }
    return score_table(found, MEANING, about(found, "test"), beside)


def ptb(records: Sequence[Record]) -> Table:
    """How well is the Penn Treebank reconstructed at the thesis's sizes?"""
    found = _rows(records, lu_rows.THESIS_PTB, "reconstruction/test")
    theirs = [published_by_lu("reconstruction", row.records[0]).get("bleu") for row in found]
    return score_table(
        found, RECONSTRUCTION, about(found, "test"), {"published": [*map(number_cell, theirs)]}
    )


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
