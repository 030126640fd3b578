"""Example sentences of our own, and tables of what models make of sentences."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from synsem.lab.corpora.registry import load_corpus
from synsem.lab.evaluation.transfer import transfer_pairs
from synsem.lab.views.table import SYSTEM_COLOURS, Table, panels
from synsem.models.base import SPACES, SentenceModel
from synsem.models.registry import load
from synsem.training.records import Record

# Content and exemplar, in the manner of the photo captions that the shipped models know.
# The first was picked because TA-VAE does well on it; the others show its usual faults.
ENGLISH_PAIRS = (
    ("The children are playing with a ball.", "A clown in a green wig is waving."),
    ("A girl is feeding a horse in a field.", "A nurse is drinking tea."),
    ("Three boys are kicking a ball on the beach.", "The baker opens his shop."),
    ("A woman paints a fence.", "There is a goat standing on the roof."),
    ("The dogs are swimming in a lake.", "A tired nurse drinking tea near a window."),
)
# Picked to show what Loom can do.
LOOM_PAIRS = (
    ("A storm damaged the old lighthouse.", "The letter was opened by a curious clerk."),
    ("Ingrid sold 47 paintings in Tromsø.", "After lunch, we visited the museum."),
    ("The children are playing with a ball.", "Is the shop closing at noon?"),
    ("A goat is standing on the roof.", "There is a nurse drinking tea."),
    ("We cancelled the picnic because it rained.", "When the bell rang, everyone left."),
)
# Picked to break it, by what is hard about them.
HARD_PAIRS = {
    "too few slots": ("The tall waiter who served us last night spilled soup on my new coat.", "Birds sing."),
    "too many slots": (
        "The baby sleeps.",
        "A man in a blue hat is reading a paper on a bench near the river.",
    ),
    "no such passive": ("The train arrived late.", "The cake was eaten by the guests."),
    "an idiom": ("The old clock finally gave up the ghost.", "The vase was knocked over by the cat."),
    "scope": ("Not every student passed a test.", "A song was sung by the choir."),
    "another mood": ("You locked the door.", "Why did the lights go out?"),
}
_CAPTIONS = (
    "A farmer is loading hay onto a truck.",
    "Two girls share a pizza by the pool.",
    "There are four kids waiting for the train.",
    "An old man with a cane feeds the birds.",
    "The wall is being painted by a student.",
    "On the bridge, a woman takes a picture.",
    "A brown horse pulls a cart through the snow.",
    "Several tourists are buying fruit at a stand.",
    "The cook in the white apron is cutting onions.",
    "Nobody is sitting on the red bench.",
    "A boy wearing a helmet rides down the hill.",
    "Three musicians play for a small crowd.",
    "There is a cat sleeping under the table.",
    "A mother and her son are washing the car.",
    "The runner drinks water after the race.",
    "A man fixing a boat near the dock.",
    "Some workers carry a ladder across the street.",
    "The little girl is afraid of the waves.",
    "A teacher reads while the children listen.",
    "Two dogs dig in the sand.",
    "A waiter brings coffee to the couple.",
    "The kite is flown by a boy in shorts.",
    "In the park, some friends throw a frisbee.",
    "A baby smiles.",
    "There is a crowd watching the parade.",
)
# For the ranking study when no corpus is at hand. No pair was chosen by its outputs.
RANKING_PAIRS = tuple(zip(_CAPTIONS, _CAPTIONS[7:] + _CAPTIONS[:7], strict=True))


def example_pairs(corpus: str, count: int = 5) -> list[tuple[str, str]]:
    """The first of a corpus's dev pairs: sentences like its own, which no model has trained on."""
    return list(zip(*transfer_pairs(load_corpus(corpus), "dev").texts(), strict=True))[:count]


def transfer_examples(
    models: Mapping[str, SentenceModel], pairs: Sequence[tuple[str, str]] = ENGLISH_PAIRS
) -> Table:
    """Each model's transfer for each (content, exemplar) pair."""
    content, syntax = ([*column] for column in zip(*pairs, strict=True))
    outputs = {name: model.transfer(content=content, syntax=syntax) for name, model in models.items()}
    return Table.of({"content": content, "exemplar": syntax, **outputs})


def reconstruction_examples(models: Mapping[str, SentenceModel], sentences: Sequence[str]) -> Table:
    """Each model's reconstruction of each sentence."""
    return Table.of({"sentence": sentences} | {name: m.reconstruct(sentences) for name, m in models.items()})


def variation_table(model: SentenceModel, sentence: str, *, n: int = 5, seed: int = 0) -> Table:
    """Table 4.6: draws from the prior of each space, with the other held at the sentence's."""
    columns = {f"new {space}": model.vary(sentence, space=space, n=n, seed=seed) for space in SPACES}
    return Table.of(columns, note=f"From: {sentence}")


def interpolation_table(model: SentenceModel, a: str, b: str, *, steps: int = 5) -> Table:
    """Table 4.7: from `a` to `b` in each space alone, and in both."""
    paths = {
        f"moving {space}": model.interpolate(a, b, space=space, steps=steps) for space in (*SPACES, "both")
    }
    return Table.of(paths, index=[f"{step / (steps - 1):.0%}" for step in range(steps)])


def shipped_tree_models() -> dict[str, SentenceModel]:
    """The thesis's three models as they ship, by title."""
    return {model.title: model for model in map(load, ("vae", "dss-vae", "ta-vae"))}


# Tables and plots of corpora, from their records.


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
