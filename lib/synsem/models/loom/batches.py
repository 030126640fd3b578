"""From rewrites to batches of lessons. Each batch draws its lessons anew, by a seed of its own."""

import random
import zlib
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from synsem.corpora.rewrite_corpus import RESTATED, Rewrite
from synsem.models.loom.lessons import Lesson, Others, View, from_pair, from_sentence
from synsem.models.loom.words import Lexicon, Word
from synsem.nn.examples import Examples, Indices, Ragged, SlowBatches
from synsem.nn.queueing import sent
from synsem.nn.slot_code import OPENS, slot_ids
from synsem.text.vocabulary import EOS
from synsem.trees.brackets import read_tree, words_of
from synsem.trees.nearest import nearest_trees

_CLASSES = (
    "NNP",
    "NNS",
    "NN",
    "VB",
    "JJ",
    "RB",
    "CD",
    "PRP$",
    "PRP",
    "IN",
    "DT",
    "MD",
    "W",
    "CC",
    "TO",
    "RP",
)


class Sources(NamedTuple):
    """The fields of `writer.Given` that are ids, and the lemmas that the content vector sums."""

    lemmas: Tensor
    labels: Tensor
    features: Tensor
    is_content: Tensor
    signals: Tensor


class LoomBatch(NamedTuple):
    """B lessons, and a way to get paraphrase pairs for the content space."""

    sources: Sources
    slots: Tensor  # (B, K, 5)
    lemmas: Tensor  # (B, T): the targets, ending in </s>, padded with 0
    labels: Tensor  # (B, T)
    natural: Tensor  # (B,): whether a person wrote the target
    pairs: "PairPool"


class PairPool:
    """The lemma ids of the real paraphrases, or of all that there are if none is real."""

    def __init__(self, rewrites: Sequence[Rewrite], lexicon: Lexicon) -> None:
        pairs = [rewrite for rewrite in rewrites if len(rewrite.trees) == 2]
        pairs = [pair for pair in pairs if pair.source != RESTATED] or pairs
        self.sides = [
            Ragged(
                [lexicon.ids.get(lexicon.lemma(token), 0) for token in words_of(pair.trees[side])]
                for pair in pairs
            )
            for side in range(2)
        ]
        sources, sizes = np.unique([pair.source for pair in pairs], return_inverse=True, return_counts=True)[
            1:
        ]
        self.chances = torch.from_numpy(sizes[sources] ** -0.5)  # so that small sources are heard

    def draw(self, count: int, device: torch.device) -> list[Tensor]:
        """Both sides of up to `count` different pairs, (N, T) each."""
        drawn = torch.multinomial(self.chances, min(count, len(self.chances))).numpy()
        return sent([torch.from_numpy(side.padded(drawn)) for side in self.sides], device)


def numbered(lesson: Lesson, lexicon: Lexicon) -> tuple[list[Word], dict[str, int]]:
    """The source words as the writer gets them, and each lemma's id. Unknown ones get ids past the last."""
    ids: dict[str, int] = {}
    for word in (*lesson.source, *lesson.target):
        ids.setdefault(word.lemma, lexicon.ids.get(word.lemma, len(lexicon.vocabulary) + len(ids)))
    if lesson.view == View.BAG:
        return sorted(lesson.source, key=lambda word: ids[word.lemma]), ids
    return list(lesson.source), ids


def source_tensors(
    lessons: Sequence[Lesson], shown: Sequence[tuple[list[Word], dict[str, int]]], device: torch.device
) -> Sources:
    """Each view hides what it must: forms and tags in the loose one, and all but the lemmas in a bag."""

    def described(word: Word, lemma: int, view: View) -> tuple[int, ...]:
        if view == View.BAG:
            return lemma, 0, 0, 0, 1
        kind = next((i for i, start in enumerate(_CLASSES, 2) if word.tag.startswith(start)), 1)
        return lemma, 0 if view == View.LOOSE else 1 + word.label, kind, word.role, word.is_content

    rows = (
        [number for word in words for number in described(word, ids[word.lemma], lesson.view)]
        for lesson, (words, ids) in zip(lessons, shown, strict=True)
    )
    table = padded(rows, 5, device)
    signals = torch.tensor([[lesson.view, lesson.fit] for lesson in lessons], device=device)
    return Sources(table[..., 0], table[..., 1], table[..., 2:4], table[..., 4].bool(), signals)


def padded(rows: Iterable[Sequence[int]], width: int, device: torch.device, multiple: int = 4) -> Tensor:
    """Rows of `width` numbers an item, as (B, N, width). Few values of N mean few kernels to build."""
    ragged = Ragged(rows)
    table = ragged.padded(np.arange(len(ragged.lengths)))
    missing = -table.shape[1] % (width * multiple) if table.size else width * multiple
    return torch.from_numpy(np.pad(table, ((0, 0), (0, missing)))).view(len(table), -1, width).to(device)


def lesson_examples(rewrites: Sequence[Rewrite], lexicon: Lexicon, *, mismatch: bool) -> Examples[LoomBatch]:
    """A real pair is asked for in its own direction, and every other restated one backwards."""
    trees = [tree for rewrite in rewrites for tree in rewrite.trees]
    firsts = np.cumsum([0, *(len(rewrite.trees) for rewrite in rewrites)])
    near, far = nearest_trees(trees, [rewrite.source for rewrite in rewrites for _ in rewrite.trees])
    sizes = np.array([len(words_of(tree)) for tree in trees])
    pool = PairPool(rewrites, lexicon)
    is_restated = np.array([rewrite.source == RESTATED for rewrite in rewrites])
    turned = is_restated & (np.arange(len(rewrites)) % 2 == 0)
    givens, wanteds = np.where(turned, [firsts[1:] - 1, firsts[:-1]], [firsts[:-1], firsts[1:] - 1])
    plan = np.stack([givens, wanteds, near[wanteds], far[wanteds], turned | ~is_restated], axis=1)
    batches = SlowBatches(
        partial(_draft, trees, plan, lexicon, mismatch),
        lambda fields, device: LoomBatch._make([*sent(fields, device), pool]),
    )
    # A batch has targets of one length, and sources that are either about as long or much longer.
    return Examples(2 * sizes[wanteds] + (sizes[givens] > sizes[wanteds] + 3), batches)


def _draft(
    trees: Sequence[str], plan: Indices, lexicon: Lexicon, mismatch: bool, indices: Indices
) -> tuple[Any, ...]:
    """A batch's fields but the pairs. A row of `plan` names four trees, and says if a person wrote it."""
    rng, host = random.Random(zlib.crc32(indices.tobytes())), torch.device("cpu")
    lessons = []
    for given, wanted, near, far, _ in plan[indices]:
        tree, others = read_tree(trees[wanted]), Others(trees[near], trees[far])
        if wanted == given:
            lessons.append(from_sentence(tree, others, lexicon, rng, mismatch))
        else:
            lessons.append(from_pair(read_tree(trees[given]), tree, others, lexicon, rng, mismatch))
    shown = [numbered(lesson, lexicon) for lesson in lessons]
    rows = (
        [*(number for word in lesson.target for number in (ids[word.lemma], word.label)), EOS, 0]
        for lesson, (_, ids) in zip(lessons, shown, strict=True)
    )
    targets = padded(rows, 2, host, multiple=1)
    slots = padded((slot_ids(lesson.slots) for lesson in lessons), 2 + OPENS, host)
    natural = torch.from_numpy(plan[indices, -1]).bool()
    return source_tensors(lessons, shown, host), slots, targets[..., 0], targets[..., 1], natural
