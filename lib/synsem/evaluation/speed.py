"""Timing ours beside a baseline, alternating, so that a busy moment hurts both alike."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import count

import numpy as np
import torch
from tqdm import trange

from synsem.corpora.corpus import Sentence
from synsem.models.autoencoder import word_batch
from synsem.models.ta_vae import TAVAE, TAVAEConfig
from synsem.nn.examples import Ragged
from synsem.parsing.bllip import parse_with_bllip
from synsem.parsing.parse import parse
from synsem.training.batches import epoch_batches
from synsem.training.config import TrainingConfig
from synsem.training.memory import return_free_memory
from synsem.training.plain_step import PlainStep
from synsem.training.runs import untrained
from synsem.training.stepper import Stepper
from synsem.trees.brackets import read_tree
from synsem.trees.distance import reference_distance, tree_distances
from synsem.trees.merges import merge_order

ROUNDS = 5
PLAIN_STEPS = 10  # per round; a whole epoch of them would take a quarter of an hour

Work = Callable[[int], int]  # does one round's share, and returns how many items that was


def race(label: str, entrants: Mapping[str, Work]) -> dict[str, float]:
    """Items a second over all rounds, with the slowest and fastest round, and ours over the baseline."""
    laps: dict[str, list[tuple[int, float]]] = {name: [] for name in entrants}
    for lap in trange(ROUNDS, desc=label, unit="round"):
        for name, work in entrants.items():
            return_free_memory()
            start = time.perf_counter()
            items = work(lap)
            laps[name].append((items, time.perf_counter() - start))
    figures: dict[str, float] = {}
    for name, timed in laps.items():
        items, seconds = np.array(timed).T
        figures[name] = items.sum() / seconds.sum()
        figures |= {f"{name}_slowest": min(items / seconds), f"{name}_fastest": max(items / seconds)}
    figures["speedup"] = figures["ours"] / figures["baseline"]
    return {name: round(float(value), 1) for name, value in figures.items()}


def time_tree_distance(sentences: Sequence[Sentence]) -> dict[str, float]:
    """Pairs a second against zss, both starting from `nltk.Tree`s."""
    trees = [read_tree(sentence.tree) for sentence in sentences]
    first, second = trees[: len(trees) // 2], trees[::-1][: len(trees) // 2]
    tree_distances(first[:1], second[:1])  # compile
    every = max(ROUNDS, len(first) // 100)
    return race(
        "tree distance",
        {
            "ours": lambda lap: len(tree_distances(first, second)),
            "baseline": lambda lap: len([*map(reference_distance, first[lap::every], second[lap::every])]),
        },
    )


def time_parsing(sentences: Sequence[Sentence]) -> dict[str, float]:
    """Sentences a second against BLLIP, both from tokens to `nltk.Tree`s."""
    tokens = [sentence.tokens for sentence in sentences]
    parse(tokens[:1]), parse_with_bllip(tokens[:1])  # load
    every = max(ROUNDS, len(tokens) // 300)
    return race(
        "parsing",
        {
            "ours": lambda lap: len(parse(tokens)),
            "baseline": lambda lap: len(parse_with_bllip(tokens[lap::every])),
        },
    )


def time_training(
    sentences: Sequence[Sentence], config: TAVAEConfig, training: TrainingConfig
) -> dict[str, float]:
    """Sentences a second over one whole fast epoch, against the plain step on random batches."""
    cpu, steps = torch.device("cpu"), count()
    training = training.replace(steps=10 * len(sentences))  # only so that the schedule cannot run out
    fast = Stepper(untrained(TAVAE, config, sentences), training)
    fast_float32 = Stepper(untrained(TAVAE, config, sentences), training.replace(precision="float32"))
    plain = PlainStep(untrained(TAVAE, config.replace(softmax="exact"), sentences), training)
    examples = fast.model.prepare(sentences)
    epoch = epoch_batches(examples.lengths, np.ones(len(sentences)), training.batch_size, 0, 0)
    words = Ragged(plain.model.vocabulary.encode(sentence.tokens) for sentence in sentences)
    merges = Ragged(merge_order(read_tree(sentence.tree)) for sentence in sentences)
    rng = np.random.default_rng(0)

    def fast_steps(stepper: Stepper, every: int, lap: int) -> int:
        for indices in epoch[lap::every]:
            stepper(examples.batch(indices, cpu), next(steps))
        return sum(map(len, epoch[lap::every]))

    def plain_steps(lap: int) -> int:
        for indices in rng.integers(len(sentences), size=(PLAIN_STEPS, training.batch_size)):
            plain(word_batch(words, indices, cpu), torch.from_numpy(merges.padded(indices)), next(steps))
        return PLAIN_STEPS * training.batch_size

    entrants: dict[str, Work] = {
        "ours": partial(fast_steps, fast, ROUNDS),
        "ours_float32": partial(fast_steps, fast_float32, 10 * ROUNDS),
        "baseline": plain_steps,
    }
    return race("TA-VAE training", entrants)
