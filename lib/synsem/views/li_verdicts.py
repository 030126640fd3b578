"""What the models that learn from paraphrases achieve, and how, in words that the records decide."""

import re
from collections.abc import Sequence

from synsem.evaluation.criteria import MEANING, MEANING_GAP, NO_MEANING, PARSING_GAP
from synsem.evaluation.differences import FEWEST_SEEDS, Criterion, Gap, compare, difference
from synsem.evaluation.differences import Difference as Difference
from synsem.evaluation.li_rows import ABLATIONS, DECVAE, DECVAE_AVERAGES, LOSS_ROWS, LOSSES, VGVAE, VGVAE_ROWS
from synsem.training.records import Record
from synsem.views.li_tables import other_systems
from synsem.views.systems import System, named_systems
from synsem.views.verdicts import CAVEAT, CLEAR, outcome

_CRITERIA = (MEANING, NO_MEANING, PARSING_GAP)
CRITERIA = {criterion.title: criterion.values for criterion in _CRITERIA}
_NOTHING = "There are no records to compare."
_INTERVALS = f"{CAVEAT} {CLEAR}"
_MEANING_LEAD = "On STS-B (r × 100), the content vector against the syntax vector"
_PARSING_LEAD = "At parsing by neighbours (F1), the syntax vector against the content vector"


def differences(ours: System, theirs: System) -> dict[str, Difference]:
    """By criterion."""
    return {c.title: difference(c, ours.records, theirs.records) for c in _CRITERIA}


def _gaps(ours: System, theirs: System) -> dict[str, Gap]:
    return {c.title: compare(c, ours.records, theirs.records) for c in _CRITERIA}


def decvae_verdict(records: Sequence[Record]) -> str:
    """Markdown: DecVAE against VGVAE, then against itself without each part."""
    full, rivals = named_systems(records, [DECVAE]), named_systems(records, [VGVAE])
    if not full or not rivals:
        return _NOTHING
    gaps = _gaps(full[0], rivals[0])
    corpus, result = full[0].records[0].corpus, outcome(gaps.values(), "VGVAE")
    lines = [f"**On {corpus}, at an equal number of steps, DecVAE {result}.**", ""]
    lines += [f"- {name.capitalize()}: {gap.spelt()}." for name, gap in gaps.items()]
    if parts := named_systems(records, ABLATIONS):
        lines += ["", "What each part earns, as the full model less the model without it:", ""]
        lines += [_part(part.label, _gaps(full[0], part)) for part in parts]
    caveat = (
        "The measures are the content vector's r on STS-B, minus the size of the syntax vector's r, and the "
        f"syntax vector's neighbour F1 less the content vector's. {_INTERVALS}"
    )
    return "\n".join([*lines, "", caveat])


def vgvae_verdict(records: Sequence[Record]) -> str:
    """Markdown: whether each of VGVAE's vectors is the better at its job, and beats a plain word average."""
    found = named_systems(records, [VGVAE])
    if not found:
        return _NOTHING
    ours = found[0].records
    gaps = {
        _MEANING_LEAD: compare(MEANING_GAP, ours),
        _PARSING_LEAD: compare(PARSING_GAP, ours),
    }
    result = "parts" if all(gap.sign > 0 for gap in gaps.values()) else "does not clearly part"
    for average in named_systems(records, VGVAE_ROWS[:1]):
        title = "On STS-B, the content vector against a lone word average"
        gaps[title] = compare(MEANING, ours, average.records)
    return _listed(f"On {ours[0].corpus}, VGVAE {result} the two spaces.", gaps)


def meaning_verdict(records: Sequence[Record]) -> str:
    """Markdown: for each full or shipped model, whether its content vector holds more of the meaning."""
    return _leads(records, MEANING_GAP, _MEANING_LEAD)


def parsing_verdict(records: Sequence[Record]) -> str:
    """Markdown: for each full or shipped model, whether its syntax vector is the better parser."""
    return _leads(records, PARSING_GAP, _PARSING_LEAD)


def loss_verdict(records: Sequence[Record]) -> str:
    """Markdown: DecVAE with all three auxiliary losses, against the same without each."""
    lines = [
        _part(loss.upper(), _gaps(full, without))
        for full in named_systems(records, [DECVAE_AVERAGES])
        for loss in LOSSES
        for without in named_systems(records, [r for r in LOSS_ROWS if {*r.changes} & {*LOSSES} == {loss}])
    ]
    title = "What each auxiliary loss earns, as the model with all three less the one without it:"
    return "\n".join([title, "", *lines]) if lines else _NOTHING


def _leads(records: Sequence[Record], criterion: Criterion, title: str) -> str:
    found = named_systems(records, [VGVAE, DECVAE], criterion.key) + other_systems(records, criterion.key)
    gaps = {row.label: compare(criterion, row.records) for row in found}
    return _listed(f"{title}:", gaps) if gaps else _NOTHING


def _listed(title: str, gaps: dict[str, Gap]) -> str:
    lines = [f"- {name}: {gap.spelt()}." for name, gap in gaps.items()]
    return "\n".join([f"**{title}**", "", *lines, "", _INTERVALS])


def _part(label: str, gaps: dict[str, Gap]) -> str:
    name = re.sub(r"^without | \(\d+ seeds\)", "", label)
    if any(gap.seeds < FEWEST_SEEDS for gap in gaps.values()):
        figures = "; ".join(f"{title} {gap.difference.value:+.1f}" for title, gap in gaps.items())
        return f"- {name[0].upper()}{name[1:]}, with too few seeds for a verdict: {figures}."
    effects = [
        f"{'helps' if gap.sign > 0 else 'harms'} {title} ({gap.difference.value:+.1f})"
        for title, gap in gaps.items()
        if gap.sign
    ]
    return f"- {name[0].upper()}{name[1:]}: {'; '.join(effects) or 'nothing beyond noise'}."
