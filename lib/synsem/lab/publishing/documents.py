"""Keeping the tables in the README and docs/ equal to the committed records."""

import re
from collections.abc import Callable
from pathlib import Path

from synsem.lab.experiments.project import committed_records, project_root
from synsem.lab.publishing import brief_tables as brief
from synsem.lab.studies.loom.tables import strength_table
from synsem.lab.studies.rewriter import tables as rewriter_tables
from synsem.lab.studies.scoreboard.claims import DECVAE_PAPER, THESIS, verdict_table
from synsem.lab.studies.scoreboard.replication import (
    convergence_table,
    estimate_table,
    longer_table,
    papers_table,
)
from synsem.lab.studies.speed.tables import playground_table, speed_table, step_table
from synsem.lab.studies.style import tables as style_tables
from synsem.lab.studies.ta_vae.tables import kl_table, leaves_table
from synsem.lab.views.examples import corpus_table
from synsem.lab.views.table import Table
from synsem.storage import write_atomically
from synsem.training.records import Record, read_records

_BLOCK = re.compile(r"(<!-- records: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


View = Callable[[list[Record]], Table | str]
NO_RECORDS = "This has no records yet."


def _block(view: View, folder: str = "") -> Callable[[list[Record]], str]:
    """A view as Markdown. It shows the main records, or else those in a folder among them."""

    def block(records: list[Record]) -> str:
        shown = view(read_records([committed_records() / folder]) if folder else records)
        if isinstance(shown, str):
            return shown
        return NO_RECORDS if shown.frame.empty else shown.markdown()

    return block


BLOCKS: dict[str, Callable[[list[Record]], str]] = {
    "rewriter": _block(rewriter_tables.headline_table, "rewriter"),
    "rewriter-constructions": _block(rewriter_tables.construction_table, "rewriter"),
    "rewriter-baselines": _block(rewriter_tables.baseline_table, "rewriter"),
    "rewriter-calibration": _block(rewriter_tables.calibration_verdict, "rewriter"),
    "rewriter-paraphrases": _block(rewriter_tables.paraphrase_verdict, "rewriter"),
    "rewriter-speed": _block(rewriter_tables.speed_table, "rewriter"),
    "detection": _block(style_tables.detection_table, "rewriter"),
    "search": _block(style_tables.search_table, "rewriter"),
    "search-speed": _block(style_tables.search_speed_table, "rewriter"),
    "restyling": _block(style_tables.restyling_table, "rewriter"),
    "accurate-parser": _block(style_tables.accurate_parser_table),
    "bllip": _block(brief.bllip_sentence),
    "shipped-transfer": _block(brief.shipped_transfer),
    "loom-strengths": _block(strength_table),
    "controlled": _block(brief.controlled),
    "vectors": _block(brief.vectors),
    "papers": _block(papers_table),
    "kl": _block(kl_table),
    "leaves": _block(leaves_table),
    "transfer": _block(brief.thesis_transfer),
    "convergence": _block(convergence_table),
    "longer": _block(longer_table),
    "ptb": _block(brief.ptb),
    "recipe": _block(brief.recipe),
    "tuned": _block(brief.tuned),
    "ablations": _block(brief.ablations),
    "thesis-claims": _block(lambda records: verdict_table(records, THESIS)),
    "decvae-claims": _block(lambda records: verdict_table(records, DECVAE_PAPER)),
    "speed": _block(speed_table),
    "steps": _block(step_table),
    "playground": _block(playground_table),
    "estimates": _block(estimate_table),
    "corpora": _block(corpus_table),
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
