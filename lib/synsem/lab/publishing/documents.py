"""Keeping the tables in the README and docs/ equal to the committed records."""

import re
from collections.abc import Callable
from pathlib import Path

from synsem.lab.experiments.project import committed_records, project_root
from synsem.lab.experiments.runner import tuning_records
from synsem.lab.studies import own_text
from synsem.lab.studies.decvae import tables as li_tables
from synsem.lab.studies.decvae.findings import decvae_verdict
from synsem.lab.studies.decvae.rows import SHIPPING_ROWS, SWEEP_ROWS
from synsem.lab.studies.loom import tables as loom_tables
from synsem.lab.studies.rewriter import tables as rewriter_tables
from synsem.lab.studies.scoreboard.claims import DECVAE_PAPER, THESIS, claims_table, rerun_table
from synsem.lab.studies.scoreboard.replication import estimate_table, papers_table
from synsem.lab.studies.speed import tables as speed_tables
from synsem.lab.studies.style import tables as style_tables
from synsem.lab.studies.ta_vae import rows as lu_rows, tables as lu_tables
from synsem.lab.studies.ta_vae.findings import difference_table
from synsem.lab.studies.ta_vae.tables import cost_table
from synsem.lab.views.examples import corpus_table, pair_table
from synsem.lab.views.table import Table
from synsem.storage import write_atomically
from synsem.training.records import Record, read_records

_BLOCK = re.compile(r"(<!-- records: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def _of_rewriter(view: Callable[[list[Record]], Table | str]) -> Callable[[list[Record]], str]:
    def block(_: list[Record]) -> str:
        shown = view(read_records([committed_records() / "rewriter"]))
        return shown if isinstance(shown, str) else shown.markdown()

    return block


BLOCKS: dict[str, Callable[[list[Record]], str]] = {
    "rewriter": _of_rewriter(rewriter_tables.headline_table),
    "rewriter-constructions": _of_rewriter(rewriter_tables.construction_table),
    "rewriter-baselines": _of_rewriter(rewriter_tables.baseline_table),
    "rewriter-calibration": _of_rewriter(rewriter_tables.calibration_verdict),
    "rewriter-paraphrases": _of_rewriter(rewriter_tables.paraphrase_verdict),
    "rewriter-dais": _of_rewriter(rewriter_tables.dais_table),
    "rewriter-blimp": _of_rewriter(rewriter_tables.blimp_table),
    "rewriter-augmentation": _of_rewriter(rewriter_tables.augmentation_table),
    "rewriter-speed": _of_rewriter(rewriter_tables.speed_table),
    "rewriter-parser": _of_rewriter(rewriter_tables.parser_table),
    "detection": _of_rewriter(style_tables.detection_table),
    "search": _of_rewriter(style_tables.search_table),
    "search-speed": _of_rewriter(style_tables.search_speed_table),
    "restyling": _of_rewriter(style_tables.restyling_table),
    "accurate-parser": lambda records: style_tables.accurate_parser_table(records).markdown(),
    "corpora": lambda records: corpus_table(records).markdown(),
    "tuning": lambda records: lu_tables.tuning_table(tuning_records()).markdown(),
    "papers": lambda records: papers_table(records).markdown(),
    "headline": lambda records: lu_tables.headline_table(records).markdown(),
    "shipped-transfer": lambda records: lu_tables.transfer_table(
        r for r in records if r.kind == "shipped"
    ).markdown(),
    "transfer": lambda records: lu_tables.transfer_table(records, rows=lu_rows.ALL_TRANSFER).markdown(),
    "differences": lambda records: difference_table(records, lu_rows.ALL_TRANSFER, lu_rows.TA_VAE).markdown(),
    "reconstruction": lambda records: lu_tables.reconstruction_table(
        records, rows=[*lu_rows.RECONSTRUCTION, *lu_rows.GENERATION, lu_rows.KL_SWEEP[0], *lu_rows.PTB]
    ).markdown(),
    "generation": lambda records: lu_tables.generation_table(records).markdown(),
    "kl-sweep": lambda records: lu_tables.kl_sweep_table(records).markdown(),
    "probes": lambda records: lu_tables.probe_table(records).markdown(),
    "induction": lambda records: lu_tables.induction_table(records).markdown(),
    "thesis-claims": lambda records: claims_table(records, THESIS).markdown(),
    "decvae-claims": lambda records: claims_table(records, DECVAE_PAPER).markdown(),
    "rerun": lambda records: rerun_table(records).markdown(),
    "cost": lambda records: cost_table(records, kind="shipped").markdown(),
    "parser": lambda records: speed_tables.parser_table(records).markdown(),
    "pairs": lambda records: pair_table(records).markdown(),
    "vectors": lambda records: li_tables.shipped_table(records).markdown(),
    "similarity": lambda records: li_tables.similarity_table(records).markdown(),
    "neighbours": lambda records: li_tables.neighbour_table(records).markdown(),
    "ablations": lambda records: li_tables.ablation_table(records).markdown(),
    "decvae-verdict": decvae_verdict,
    "sweeps": lambda records: li_tables.short_run_table(records, SWEEP_ROWS).markdown(),
    "candidates": lambda records: li_tables.candidate_table(
        [*tuning_records(), *(record for record in records if SHIPPING_ROWS[1].name in record.rows)]
    ).markdown(),
    "study-cost": lambda records: li_tables.study_cost_table(records).markdown(),
    "loom-goals": lambda records: "",
    "loom-strengths": lambda records: loom_tables.strength_table(records).markdown(),
    "loom-search": lambda records: loom_tables.search_table(records).markdown(),
    "loom-lessons": lambda records: loom_tables.lesson_table(records).markdown(),
    "qqp-pos": lambda records: loom_tables.controlled_table(records, "qqp-pos").markdown(),
    "paranmt": lambda records: loom_tables.controlled_table(records, "paranmt").markdown(),
    "own-text": lambda _: own_text.recorded_scores(*read_records([committed_records() / "own"])).markdown(),
    "playground": lambda records: speed_tables.playground_table(records).markdown(),
    "speed": lambda records: speed_tables.speed_table(records).markdown(),
    "growth": lambda records: speed_tables.growth_table(records).markdown(),
    "estimates": lambda records: estimate_table(records).markdown(),
    "time-to-loss": lambda records: speed_tables.loss_table(records).markdown(),
    "profile": lambda records: speed_tables.profile_table(records).markdown(),
}


def stale_documents() -> dict[Path, str]:
    """The pages whose tables differ from the records, each with the text that it should have."""
    records, root = read_records([committed_records()]), project_root()
    stale = {}
    for path in [root / "README.md", *sorted((root / "docs").glob("*.md"))]:
        text = path.read_text(encoding="utf-8")
        fresh = _BLOCK.sub(lambda block: f"{block[1]}{BLOCKS[block[2]](records)}\n{block[3]}", text)
        if fresh != text:
            stale[path] = fresh
    return stale


def refresh_documents() -> list[Path]:
    """Rewrite the stale pages, and return them."""
    stale = stale_documents()
    for path, text in stale.items():
        write_atomically(path, text)
    return list(stale)
