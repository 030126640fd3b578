"""Whether DecVAE beats VGVAE, and what each of its parts is worth, in words that the records decide."""

from collections.abc import Sequence

from synsem.evaluation.criteria import MEANING, NO_MEANING, PARSING_GAP
from synsem.evaluation.differences import SEED_DEVIATIONS, difference
from synsem.evaluation.differences import Difference as Difference
from synsem.evaluation.li_rows import ABLATIONS, DECVAE, VGVAE
from synsem.training.records import Record
from synsem.views.systems import System, named_systems
from synsem.views.verdicts import outcome

_CRITERIA = (MEANING, NO_MEANING, PARSING_GAP)
CRITERIA = {criterion.title: criterion.values for criterion in _CRITERIA}


def differences(ours: System, theirs: System) -> dict[str, Difference]:
    """By criterion."""
    return {c.title: difference(c, ours.records, theirs.records) for c in _CRITERIA}


def decvae_verdict(records: Sequence[Record]) -> str:
    """Markdown: DecVAE against VGVAE, then against itself without each part."""
    full, rivals = named_systems(records, [DECVAE]), named_systems(records, [VGVAE])
    if not full or not rivals:
        return "There are no records to compare."
    gaps = differences(full[0], rivals[0])
    corpus, result = full[0].records[0].corpus, outcome(gaps.values(), "VGVAE")
    lines = [f"**On {corpus}, at an equal number of steps, DecVAE {result}.**", ""]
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
    return f"{gap.spelt()}, {word}."
