"""Whether the rewriter refuses what people dislike: DAIS's datives and BLiMP's passives."""

import io
import json
import tarfile
from collections.abc import Sequence
from typing import Any

import pandas as pd
from sklearn.metrics import roc_auc_score

from synsem.corpora.files import read_bytes
from synsem.rewriting.rewriter import Rewriter

BANDS = (0, 10, 20, 30, 40, 50, 101)  # of people's preference for the double object
PAIRS = 2000  # of DAIS's 5,000


def score_dais(rewriter: Rewriter, at_least: float) -> dict[str, Any]:
    """How often a sentence with "to" is turned into the double object, by how much people like that form."""
    table = pd.read_csv(io.BytesIO(read_bytes("dais/generated_pairs_with_results.csv")))
    table = table.sample(PAIRS, random_state=0)
    table["done"] = _is_done(rewriter, [f"{text}." for text in table["PDsentence"]], "dative", at_least)
    liked = table["BehavDOpreference"]
    bands = table.groupby(pd.cut(liked, BANDS, right=False, labels=BANDS[:-1]), observed=True)["done"]
    return {
        "bands": [[int(low), len(done), int(done.sum())] for low, done in bands],
        "preference_when_rewritten": round(liked[table["done"]].mean(), 1),
        "preference_when_refused": round(liked[~table["done"]].mean(), 1),
        "auc": round(roc_auc_score(table["done"], liked), 3),
    }


def score_blimp(rewriter: Rewriter, at_least: float) -> dict[str, int]:
    """How many good and bad passives with an agent are made active; and the same from active to passive.

    The active sources are the rules' own forced drafts, so that the bad ones have a verb with no passive.
    """
    with tarfile.open(fileobj=io.BytesIO(read_bytes("blimp/data.tar"))) as archive:
        file = archive.extractfile("data/passive_1.jsonl")
        pairs = [json.loads(line) for line in file or ()]
    counts = {"pairs": len(pairs)}
    forcing = Rewriter(rewriter.parser, rewriter.lexicon, rewriter.weights, heed=False)
    for kind in ("good", "bad"):
        texts = [pair[f"sentence_{kind}"] for pair in pairs]
        states = rewriter.read(texts)
        counts[f"{kind}_made_active"] = sum(
            bool(s.applied) for s in rewriter.apply(states, ["active"] * len(texts), at_least)
        )
        forced = [
            s.sentence.text
            for s in forcing.apply(states, ["active"] * len(texts), 0)
            if s.applied and s.sentence
        ]
        counts[f"{kind}_actives"] = len(forced)
        counts[f"{kind}_made_passive"] = sum(_is_done(rewriter, forced, "passive", at_least))
    return counts


def _is_done(rewriter: Rewriter, texts: Sequence[str], name: str, at_least: float) -> list[bool]:
    return [
        bool(state.applied) for state in rewriter.apply(rewriter.read(texts), [name] * len(texts), at_least)
    ]
