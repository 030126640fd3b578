"""Tables and plots of corpora, from their records."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from synsem.training.records import Record
from synsem.views.style import SYSTEM_COLOURS, panels
from synsem.views.table import Table


def corpus_table(records: Iterable[Record]) -> Table:
    """Sizes of each corpus."""
    corpora = _corpora(records)
    columns = {
        split: [f"{scores[f'corpus/{split}']['sentences']:,}" for scores in corpora.values()]
        for split in ("train", "dev", "test")
    }
    train, test = ([scores[f"corpus/{split}"] for scores in corpora.values()] for split in ("train", "test"))
    columns["distinct words"] = [f"{split['words']:,}" for split in train]
    columns["mean tokens: train"] = [f"{split['mean_length']:.1f}" for split in train]
    columns["mean tokens: test"] = [f"{split['mean_length']:.1f}" for split in test]
    columns["test tokens unseen"] = [f"{split['unseen_tokens']:.1%}" for split in test]
    return Table.of(columns, index=list(corpora))


def dropped_table(records: Iterable[Record]) -> Table:
    """Training candidates left out, by reason."""
    dropped = {name: scores["corpus/train"]["dropped"] for name, scores in _corpora(records).items()}
    reasons = sorted({reason for counts in dropped.values() for reason in counts})
    columns = {reason: [f"{counts.get(reason, 0):,}" for counts in dropped.values()] for reason in reasons}
    return Table.of(columns, index=list(dropped), note="Each occurrence of a sentence is counted.")


def pair_table(records: Iterable[Record]) -> Table:
    """Each paraphrase corpus by source, with what was dropped and the sizes of its evaluation sets."""
    rows, notes = {}, []
    for record in (record for record in records if "pairs/train" in record.scores):
        train, dev, test = (record.scores[f"pairs/{split}"] for split in ("train", "dev", "test"))
        for source, count in train["sources"].items():
            rows[source] = (f"{count:,}", f"{train['mean_lengths'][source]:.1f}")
        dropped = "; ".join(f"{reason}, {count:,}" for reason, count in train["dropped"].items())
        notes += [
            f"{record.corpus} has {sum(train['sources'].values()):,} pairs. Dropped: {dropped or 'none'}.",
            f"Rated pairs: {sum(dev['rated'].values()):,} in dev, {sum(test['rated'].values()):,} in test.",
            f"Neighbours: {test['queries']:,} test queries and a pool of {test['pool']:,}.",
        ]
    columns = dict(zip(("pairs", "mean tokens"), zip(*rows.values(), strict=True), strict=False))
    return Table.of(columns, index=list(rows), note=" ".join(notes))


def plot_corpus(records: Iterable[Record]) -> Figure:
    """Sentence lengths in train and test, and how much of train its commonest words cover."""
    figure, (lengths, coverage) = panels(2, width=4.4)
    for (name, scores), colour in zip(_corpora(records).items(), SYSTEM_COLOURS, strict=False):
        for split, style in (("train", "-"), ("test", "--")):
            counts = np.array(scores[f"corpus/{split}"]["lengths"])
            lengths.plot(100 * counts / counts.sum(), style, color=colour, label=f"{name} {split}")
        curve = scores["corpus/train"]["coverage"]
        coverage.semilogx(
            curve["ranks"], 100 * np.array(curve["shares"]), color=colour, label=f"{name} train"
        )
    lengths.set(xlabel="length, tokens", ylabel="sentences, %")
    coverage.set(xlabel="number of commonest words", ylabel="training tokens covered, %", ylim=(0, 102))
    if lengths.lines:
        lengths.legend()
        coverage.legend()
    return figure


def _corpora(records: Iterable[Record]) -> dict[str, dict[str, Any]]:
    return {record.corpus: record.scores for record in records if "corpus/train" in record.scores}
