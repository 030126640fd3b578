"""Figures for the models that learn from paraphrases."""

from collections.abc import Sequence

import numpy as np
import seaborn as sns
import torch
from matplotlib.figure import Figure

from synsem.corpora.pair_corpus import Rated
from synsem.evaluation.neighbours import REFERENCES, measures
from synsem.evaluation.scored import items_from_json
from synsem.evaluation.similarity import correlations, pair_cosines
from synsem.models.base import SentenceModel
from synsem.models.decvae import DecVAE
from synsem.training.records import Record
from synsem.views.li_tables import NEIGHBOURS
from synsem.views.style import COLOURS, GREY, SYSTEM_COLOURS, panels
from synsem.views.systems import TITLES, System

LINES = ("-", "--", "-.")


def plot_training(record: Record) -> Figure:
    """The losses, and how well each space follows dev's ratings."""
    figure, (losses, similarity) = panels(2, width=4.2)
    steps = [row["step"] for row in record.curves]
    for name in ("nll", "prl", "wpl", "dpl"):
        if name in record.curves[-1]:
            line = ".--" if name == "prl" else ".-"  # PRL may lie right on the NLL
            losses.plot(steps, [row[name] for row in record.curves], line, label=name.upper())
    for space, colour in COLOURS.items():
        values = [row[f"dev_similarity_{space}"] for row in record.curves]
        similarity.plot(steps, values, color=colour, marker=".", label=space)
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
        entropies = [row[f"dev_mask_entropy_{space}"] for row in record.curves]
        sharpness.plot(steps, entropies, color=colour, marker=".", label=space)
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
