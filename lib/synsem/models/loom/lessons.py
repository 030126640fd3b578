"""Loom's exercises. Each asks for a real sentence, from words and a template that were made not to match."""

import random
import zlib
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from synsem.data import RESTATED, Rewrite
from synsem.models.loom.spaces import OPENS, slot_ids
from synsem.models.loom.words import NEGATIONS, Lexicon, Word
from synsem.nn.examples import Examples, Indices, Ragged, SlowBatches
from synsem.nn.hardware import sent
from synsem.text.inflection import AUXILIARIES, Form
from synsem.text.vocabulary import EOS
from synsem.trees.brackets import read_tree, words_of
from synsem.trees.distance import nearest_trees
from synsem.trees.nltk_tree import Tree
from synsem.trees.roles import Role, is_tagged_word
from synsem.trees.templates import Slot, slots_of


class View(IntEnum):
    """How the source is shown to the writer. Stored models number views and fits in this order."""

    ORDERED = 0  # as it stands, to be said with the same words
    FREE = 1  # as it stands, to be said in other words
    LOOSE = 2  # without forms, in an order and with function words that cannot be trusted
    BAG = 3  # its lemmas and nothing else, as the content vector gives them


class Fit(IntEnum):
    """Whose template it is."""

    OWN = 4  # the target's
    NEAR = 5  # that of a sentence much like it
    FAR = 6  # that of a sentence a little like it


class Lesson(NamedTuple):
    """What the writer is given, and what it should write."""

    source: Sequence[Word]
    view: View
    slots: Sequence[Slot]
    fit: Fit
    target: Sequence[Word] = ()


class Others(NamedTuple):
    """The bracketed trees of other sentences, to take a template from."""

    near: str
    far: str


_FILLERS = [
    Word(word, word, tag=tag)
    for tag, words in {
        "DT": "a a the the",
        "VBZ": "is is has does",
        "VBP": "are are do",
        "VBD": "was were did",
        "EX": "there",
        ",": ",",
        "WDT": "that",
        "IN": "by",
        "PRP": "it",
    }.items()
    for word in words.split()
]
_OPTIONAL = ("PP", "SBAR", "ADVP", "S", "VP", "JJ", "RB", "ADJP")


def is_glue(word: Word) -> bool:
    """Whether a construction, and not the meaning, calls for this word."""
    return (
        word.lemma in AUXILIARIES
        or word.lemma in ("a", "the", ",", ".", "?", "by")
        or word.tag in ("EX", "WDT")
    )


def pruned(tree: Tree, rng: random.Random) -> Tree:
    """The tree without one of the modifiers that a sentence can do without, if it has any."""
    places: list[tuple[Tree, int, int]] = []  # a node, and the run of its children that may go
    for node in tree.subtrees(lambda node: len(node) > 1):
        labels = [child.label() for child in node]
        for i, label in enumerate(labels):
            if label == "CC" and 0 < i < len(labels) - 1 and labels[i - 1] == labels[i + 1]:
                places.append((node, i, i + 2))
            elif label in _OPTIONAL and "CC" not in labels and _is_modifier(node.label(), labels, i):
                places.append((node, i, i + 1 + (labels[i + 1 : i + 2] == [","])))
    places = [
        (n, i, j)
        for n, i, j in places
        if j - i < len(n) and n[i].leaves()[0].lower() not in (*NEGATIONS, "n't", "of")
    ]
    if not places:
        return tree
    parent, start, end = rng.choice(places)

    def rebuilt(node: Tree) -> Tree:
        if is_tagged_word(node):
            return node
        children = [*node[:start], *node[end:]] if node is parent else [*map(rebuilt, node)]
        if node is parent and len(children) == 1 and children[0].label() == node.label():
            return children[0]
        return Tree(node.label(), children)

    return rebuilt(tree)


def _is_modifier(parent: str, labels: list[str], i: int) -> bool:
    label = labels[i]
    if parent == "NP":
        return label in ("JJ", "ADJP") if i < len(labels) - 1 else labels[0] == "NP"
    if parent == "VP":  # a verb's first dependent is often one that it needs
        return (
            label == "ADVP"
            or (i > 1 and label in ("PP", "SBAR", "S"))
            or (label == "PP" and labels[0] == "VBG")
        )
    if parent == "S":
        return label in ("PP", "ADVP", "SBAR") and "NP" in labels
    return (parent, label) == ("ADJP", "RB")


def _chunks(words: Sequence[Word]) -> list[list[Word]]:
    """Runs that end with a noun or a verb, so that a preposition stays with its object."""
    chunks: list[list[Word]] = []
    closed = True
    for word in words:
        last = chunks[-1][-1].tag[0] if chunks else ""
        clings = (last, word.tag[:2]) == ("N", "NN") or (last in ("N", "V") and word.tag in ("RP", "POS"))
        if closed and not clings:
            chunks.append([])
        chunks[-1].append(word)
        is_head = word.tag.startswith(("NN", "VB", "RP", ".")) or word.tag == "PRP"
        closed = is_head and word.lemma not in AUXILIARIES
    return chunks


def loosened(words: Sequence[Word], rng: random.Random) -> list[Word]:
    """The words as another sentence might have had them: phrases moved, glue changed, some words gone."""
    chunks = _chunks(words)
    for _ in range(rng.choice((0, 1, 1, 2, 3))):
        chunks.insert(rng.randrange(len(chunks)), chunks.pop(rng.randrange(len(chunks))))
    lose_glue = rng.choice((0.2, 0.6, 0.9))
    lose_other = rng.choice((0, 0, 0.5))
    lose_content = rng.choice((0, 0, 0, 0.25))
    kept = [
        word
        for chunk in chunks
        for word in chunk
        if word.is_detail
        or rng.random() >= (lose_glue if is_glue(word) else lose_content if word.is_content else lose_other)
    ] or [*words]
    for _ in range(rng.choice((0, 0, 1, 2))):
        word = kept.pop(rng.randrange(len(kept)))
        kept.insert(rng.randrange(len(kept) + 1), word._replace(role=Role.NONE))
    for filler in rng.choices(_FILLERS, k=rng.choice((0, 1, 1, 2, 3))):
        kept.insert(rng.randrange(len(kept) + 1), filler)
    if rng.random() < 0.3:  # an exemplar may ask for another number
        kept = [
            w._replace(tag=rng.choice(("NN", "NNS")), form=Form.PLAIN)
            if w.tag in ("NN", "NNS") and rng.random() < 0.3
            else w
            for w in kept
        ]
    return kept


def cut_slots(tree: Tree, rng: random.Random, share: float) -> list[Slot]:
    """The whole template, or for a `share` of calls one cut at a random height or at random phrases."""
    if rng.random() >= share:
        return slots_of(tree)
    if rng.random() < 0.2:
        return slots_of(tree, lambda level: level > 2 and rng.random() < 0.35)
    height = rng.choice((2, 3, 3, 3, 4, 4, 5, 5, 5, 5, 5, 5, 6))
    return slots_of(tree, lambda level: level >= height)


def from_sentence(tree: Tree, others: Others, lexicon: Lexicon, rng: random.Random, mismatch: bool) -> Lesson:
    """An exercise on one sentence. Without `mismatch`, words and template are always the target's own."""
    view = rng.choices((View.LOOSE, View.ORDERED, View.BAG), (0.6, 0.22, 0.18))[0]
    given, wanted, shape, fit = tree, tree, tree, Fit.OWN
    draw = rng.random() if mismatch else 1.0
    if view != View.BAG and draw < (0.85 if view == View.ORDERED else 0.35):
        shorter = pruned(tree, rng)
        shorter = pruned(shorter, rng) if rng.random() < 0.4 else shorter
        kind = rng.random()
        if kind < 0.55:  # more words than slots: leave some out
            wanted = shape = shorter
        elif kind < 0.7:  # or say them all the same
            shape, fit = shorter, Fit.FAR
        elif kind < 0.85:  # more slots than words: leave some empty
            given, wanted, fit = shorter, shorter, Fit.FAR
        else:  # or fill them
            given = shorter
    may_borrow = mismatch and view != View.ORDERED and fit == Fit.OWN
    if may_borrow and rng.random() < (0.5 if view == View.LOOSE else 0.15):
        other, fit = rng.choice(((others.near, Fit.NEAR), (others.far, Fit.FAR)))
        shape = read_tree(other)
    target = lexicon.words(wanted)
    source = target if given is wanted else lexicon.words(given)
    if view == View.LOOSE and mismatch:
        source = loosened(source, rng)
    return Lesson(source, view, cut_slots(shape, rng, 0.2), fit, target)


def from_pair(
    given: Tree, wanted: Tree, others: Others, lexicon: Lexicon, rng: random.Random, mismatch: bool
) -> Lesson:
    """An exercise on two sentences that say the same."""
    source, target = lexicon.words(given), lexicon.words(wanted)
    lemmas = {word.lemma for word in source}
    new = sum(word.is_content and word.lemma not in lemmas for word in target)
    is_real = new or len(lemmas - {word.lemma for word in target}) > 1
    is_free = new > 1 or (is_real and rng.random() < 0.6)
    view = View.FREE if is_free else rng.choice((View.ORDERED, View.ORDERED, View.LOOSE))
    shapes = ((wanted, Fit.OWN), (others.near, Fit.NEAR), (others.far, Fit.FAR))
    shape, fit = rng.choices(shapes, (0.5, 0.4, 0.1) if mismatch else (1, 0, 0))[0]
    return Lesson(
        source, view, cut_slots(read_tree(shape), rng, 0.65 if view == View.FREE else 0.3), fit, target
    )


# From rewrites to batches of lessons. Each batch draws its lessons anew, by a seed of its own.


_CLASSES: tuple[str, ...] = ("NNP", "NNS", "NN", "VB", "JJ", "RB", "CD")  # a tag takes the first that fits
_CLASSES += ("PRP$", "PRP", "IN", "DT", "MD", "W", "CC", "TO", "RP")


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
        _, sources, sizes = np.unique([p.source for p in pairs], return_inverse=True, return_counts=True)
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
