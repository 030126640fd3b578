"""The figures of the models that learn from paraphrases, and what they achieve, from records."""

import re
from collections.abc import Sequence

import numpy as np
import seaborn as sns
import torch
from matplotlib.figure import Figure

from synsem.data import Rated
from synsem.lab.evaluation.differences import (
    FEWEST_SEEDS,
    MEANING,
    MEANING_GAP,
    NEIGHBOURS,
    NO_MEANING,
    PARSING_GAP,
    Criterion,
    Difference,
    Gap,
    compare,
    difference,
)
from synsem.lab.evaluation.neighbours import REFERENCES, measures
from synsem.lab.evaluation.scored import items_from_json
from synsem.lab.evaluation.similarity import correlations, pair_cosines
from synsem.lab.studies.decvae.rows import (
    ABLATIONS,
    DECVAE,
    DECVAE_AVERAGES,
    LOSS_ROWS,
    LOSSES,
    VGVAE,
    VGVAE_ROWS,
)
from synsem.lab.studies.decvae.tables import other_systems
from synsem.lab.studies.ta_vae.findings import CAVEAT, CLEAR, outcome
from synsem.lab.views.runs import TITLES, System, curve, named_systems
from synsem.lab.views.table import COLOURS, GREY, SYSTEM_COLOURS, panels
from synsem.models.base import SentenceModel
from synsem.models.decvae import DecVAE
from synsem.training.records import Record

LINES = ("-", "--", "-.")


def plot_training(record: Record) -> Figure:
    """The losses, and how well each space follows dev's ratings."""
    figure, (losses, similarity) = panels(2, width=4.2)
    for name in ("nll", "prl", "wpl", "dpl"):
        if name in record.curves[-1]:
            line = ".--" if name == "prl" else ".-"  # PRL may lie right on the NLL
            losses.plot(*curve(record, name), line, label=name.upper())
    for space, colour in COLOURS.items():
        similarity.plot(*curve(record, f"dev_similarity_{space}"), color=colour, marker=".", label=space)
    losses.set(xlabel="step", ylabel="loss, nats per token\n(DPL: cosine)", ylim=(0, None))
    similarity.set(xlabel="step", ylabel="cosine against rating on dev,\nPearson's r × 100")
    losses.legend(ncols=2), similarity.legend()
    figure.suptitle(f"{TITLES.get(record.model, record.model)} on {record.corpus}")
    return figure


def plot_masks(model: DecVAE, sentence: str) -> Figure:
    """Each token's share in each component, for both spaces."""
    tokens, masks = model.masks(sentence)
    figure, axes = panels(2, width=min(5, 1.5 + 0.32 * len(tokens)), height=2.6)
    for axis, (space, colour) in zip(axes, COLOURS.items(), strict=True):
        sns.heatmap(
            masks[space].T,
            ax=axis,
            vmin=0,
            vmax=1,
            cmap=sns.light_palette(colour, as_cmap=True),
            xticklabels=[token.replace("$", r"\$") for token in tokens],
            yticklabels=list(range(1, masks[space].shape[1] + 1)),
            cbar_kws={"label": "share of the token"},
        )
        axis.set(title=f"{space} masks", ylabel="component")
        axis.tick_params("x", rotation=60), axis.tick_params("y", rotation=0)
    return figure


def plot_usage(record: Record) -> Figure:
    """Each component's share of dev's tokens, and how sharp the masks are, over training."""
    figure, (*usage, sharpness) = panels(3, width=3.2)
    steps, count = [row["step"] for row in record.curves], record.config["components"]
    for axis, (space, colour) in zip(usage, COLOURS.items(), strict=True):
        shares = [[row[f"dev_usage_{space}_{k}"] for row in record.curves] for k in range(1, count + 1)]
        axis.stackplot(steps, shares, colors=sns.light_palette(colour, count + 1)[1:], edgecolor="white")
        axis.set(xlabel="step", ylabel="share of tokens", title=space, ylim=(0, 1))
        sharpness.plot(*curve(record, f"dev_mask_entropy_{space}"), color=colour, marker=".", label=space)
    sharpness.axhline(np.log(count), color=GREY, linestyle=":", label="an even split")
    sharpness.set(xlabel="step", ylabel="mask entropy, nats", ylim=(0, 1.1 * np.log(max(count, 2))))
    sharpness.legend()
    figure.suptitle(f"{TITLES.get(record.model, record.model)} on {record.corpus} dev")
    return figure


def plot_similarity(model: SentenceModel, pairs: Sequence[Rated]) -> Figure:
    """Each pair's cosine against its rating, in both spaces."""
    figure, axes = panels(2, width=4, sharey=True)
    jitter = 0.08 * torch.randn(len(pairs), generator=torch.Generator().manual_seed(0)).numpy()
    ratings, found = np.array([pair.similarity for pair in pairs]) + jitter, correlations(model, pairs)
    for axis, (space, cosines) in zip(axes, pair_cosines(model, pairs).items(), strict=False):
        axis.scatter(ratings, cosines, s=6, alpha=0.4, linewidths=0, color=COLOURS[space])
        axis.set(
            xlabel="rated similarity, jittered",
            ylabel="cosine",
            title=f"{space}: r × 100 = {found[space]:z.0f}",
        )
    return figure


def plot_by_length(found: Sequence[System], records: Sequence[Record], corpus: str = "") -> Figure:
    """Figure 3 of Li et al.: each system's mean over seeds, and the references that `records` hold.

    Each corpus has its own pool, so only one is drawn: `corpus` if it has systems, else the first system's.
    """
    corpora = [row.records[0].corpus for row in found]
    if corpora and corpus not in corpora:
        corpus = corpora[0]
    found = [row for row in found if row.records[0].corpus == corpus]
    figure, axes = panels(2, width=4.6, height=3.9)
    curves = [
        (f"{row.label}: {space}", row.records, space, {"color": colour, "linestyle": line})
        for row, line in zip(found, LINES, strict=False)
        for space, colour in COLOURS.items()
    ]
    for (name, title), colour in zip(REFERENCES.items(), (GREY, SYSTEM_COLOURS[0]), strict=True):
        references = [record for record in records if (record.model, record.corpus) == (name, corpus)]
        curves += [(title, references, "reference", {"color": colour, "linestyle": ":"})] * bool(references)
    headings = {"f1": "labelled-bracket F1, %", "tags": "tagging accuracy, %"}
    for axis, (measure, heading) in zip(axes, headings.items(), strict=True):
        for label, seeds, space, style in curves:
            lengths, values = np.mean([scores_by_length(record, space, measure) for record in seeds], axis=0)
            axis.plot(lengths, values, label=label, **style)
        axis.set(xlabel="sentence length, tokens", ylabel=heading, ylim=(0, 102))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def scores_by_length(record: Record, space: str, measure: str) -> tuple[list[int], list[float]]:
    """The query lengths, and a measure at each."""
    items = items_from_json(record.items[NEIGHBOURS])
    lengths = np.unique(items["tokens"]).tolist()
    groups = (items["tokens"] == length for length in lengths)
    return lengths, [measures(items[space][rows], items["tokens"][rows])[measure] for rows in groups]


# What the models that learn from paraphrases achieve, and how, in words that the records decide.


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
    gaps = {_MEANING_LEAD: compare(MEANING_GAP, ours), _PARSING_LEAD: compare(PARSING_GAP, ours)}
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
