"""Whether DecVAE beats VGVAE, and what each of its parts is worth, in words that the records decide."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from synsem.evaluation.li_rows import ABLATIONS, DECVAE, VGVAE
from synsem.evaluation.neighbours import measures
from synsem.evaluation.scored import items_from_json
from synsem.evaluation.similarity import DRAWS
from synsem.training.records import Record
from synsem.views.li_tables import NEIGHBOURS, SIMILARITY, named_systems
from synsem.views.systems import System

SEED_DEVIATIONS = 2  # a difference counts if it is this many standard errors of the seeds, too


class Difference(NamedTuple):
    """Ours less theirs, where more is better; its 95% interval over the test items; and the seed noise."""

    value: float
    low: float
    high: float
    noise: float

    @property
    def sign(self) -> int:
        """1 or -1 for a clear difference, else 0."""
        clear = self.low * self.high > 0 and abs(self.value) > SEED_DEVIATIONS * self.noise
        return int(np.sign(self.value)) * clear


def _similarity(record: Record, name: str) -> NDArray[np.float64]:
    return np.array([record.scores[SIMILARITY][name], *record.items[SIMILARITY][name]])


def _f1_gap(record: Record) -> NDArray[np.float64]:
    items = items_from_json(record.items[NEIGHBOURS])
    size = len(items["tokens"])
    draws = [np.arange(size), *np.random.default_rng(0).integers(size, size=(DRAWS, size))]
    syntax, content = (
        np.array([measures(items[space][drawn], items["tokens"][drawn])["f1"] for drawn in draws])
        for space in ("syntax", "content")
    )
    return syntax - content


# Each gives a record's value, followed by its bootstrap replicates.
CRITERIA: dict[str, Callable[[Record], NDArray[np.float64]]] = {
    "meaning in the content vector": lambda record: _similarity(record, "content_benchmark"),
    "meaning kept out of the syntax vector": lambda record: -abs(_similarity(record, "syntax_benchmark")),
    "the parsing gap": _f1_gap,
}


def differences(ours: System, theirs: System) -> dict[str, Difference]:
    """By criterion. A system with one seed is taken to vary as much as the other does."""
    found = {}
    for name, criterion in CRITERIA.items():
        a, b = (np.array([criterion(record) for record in row.records]) for row in (ours, theirs))
        variances = [side[:, 0].var(ddof=1) for side in (a, b) if len(side) > 1] or [0.0]
        noise = np.sqrt(np.mean(variances) * (1 / len(a) + 1 / len(b)))
        gaps = a.mean(0) - b.mean(0)
        low, high = np.percentile(gaps[1:], [2.5, 97.5])
        found[name] = Difference(gaps[0], low, high, noise)
    return found


def decvae_verdict(records: Sequence[Record]) -> str:
    """Markdown: DecVAE against VGVAE, then against itself without each part."""
    full, rivals = named_systems(records, [DECVAE]), named_systems(records, [VGVAE])
    if not full or not rivals:
        return "There are no records to compare."
    gaps = differences(full[0], rivals[0])
    outcome = {
        (True, False): "beats VGVAE",
        (True, True): "does not simply beat VGVAE: it is ahead on some measures and behind on others",
        (False, True): "does not beat VGVAE: it is behind on some measures and ahead on none",
        (False, False): "does not beat VGVAE: every difference is within noise",
    }[tuple(any(gap.sign == sign for gap in gaps.values()) for sign in (1, -1))]  # type: ignore[index]
    lines = [f"**On {full[0].records[0].corpus}, at an equal number of steps, DecVAE {outcome}.**", ""]
    lines += [f"- {name.capitalize()}: {_spelt(gap)}" for name, gap in gaps.items()]
    if parts := named_systems(records, ABLATIONS):
        lines += ["", "What each part earns, as the full model less the model without it:", ""]
        lines += [_part(part.label, differences(full[0], part)) for part in parts]
    caveat = (
        "The measures are the content vector's r on STS-B, minus the size of the syntax vector's r, and the "
        "syntax vector's neighbour F1 less the content vector's. A difference counts if its 95% paired "
        f"bootstrap interval leaves out 0 and it is over {SEED_DEVIATIONS} standard errors of the seeds"
    )
    several = len(full[0].records) > 1
    return "\n".join([*lines, "", caveat + ("." if several else ", which one seed cannot show.")])


def _part(label: str, gaps: dict[str, Difference]) -> str:
    effects = [
        f"{'helps' if gap.sign > 0 else 'harms'} {name} ({gap.value:+.1f})"
        for name, gap in gaps.items()
        if gap.sign
    ]
    return f"- {label.removeprefix('without ').capitalize()}: {'; '.join(effects) or 'nothing beyond noise'}."


def _spelt(gap: Difference) -> str:
    word = {1: "ahead", -1: "behind", 0: "within noise"}[gap.sign]
    return f"{gap.value:+.1f} ({gap.low:+.1f} to {gap.high:+.1f}), {word}."
