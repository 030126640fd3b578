"""Loom's transfers across its range of strengths."""

from collections.abc import Sequence

import numpy as np

from synsem.evaluation.pairs import Pairs
from synsem.evaluation.scored import Scored
from synsem.evaluation.transfer import Outputs, score_transfer
from synsem.metrics.stutter import stutters
from synsem.models.loom.model import STRENGTH
from synsem.parsing.parse import parse

LIGHT = 0.5  # the lower strength that the tables report; chosen on dev, like the default
STRENGTHS = tuple(sorted({0.0, 0.15, 0.3, 0.4, LIGHT, 0.6, STRENGTH, 0.85, 1.0}))
MEASURES = ("closure", "exemplar_gain", "bleu_trans_content", "content_f1")


def score_briefly(pairs: Pairs, outputs: Sequence[str]) -> dict[str, float]:
    """The main transfer scores, and the share of outputs with a stutter."""
    content = pairs.texts()[0]
    scores = score_transfer(pairs, Outputs(outputs, content)).scores
    stutter = float(np.mean([*map(stutters, parse(outputs), parse(content))]))
    return {name: round(scores[name], 4) for name in MEASURES} | {"stutter": round(stutter, 4)}


def score_strengths(pairs: Pairs, outputs: Sequence[Sequence[str]]) -> Scored:
    """`score_briefly` under each of `STRENGTHS`, written as text."""
    by_strength = zip(STRENGTHS, outputs, strict=True)
    return Scored({f"{strength:g}": score_briefly(pairs, texts) for strength, texts in by_strength}, {})
