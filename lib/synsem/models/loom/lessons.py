"""Loom's exercises. Each asks for a real sentence, from words and a template that were made not to match."""

import random
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from nltk import Tree

from synsem.models.loom.words import NEGATIONS, Lexicon, Word
from synsem.text.inflection import Form
from synsem.text.irregular import AUXILIARIES
from synsem.trees.brackets import read_tree
from synsem.trees.roles import Role, is_tagged_word
from synsem.trees.slots import Slot, slots_of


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
    }.items()
    for word in words.split()
] + [
    Word(word, word, tag=tag)
    for word, tag in (("there", "EX"), (",", ","), ("that", "WDT"), ("by", "IN"), ("it", "PRP"))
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
    return (parent == "S" and label in ("PP", "ADVP", "SBAR") and "NP" in labels) or (parent, label) == (
        "ADJP",
        "RB",
    )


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
        closed = (
            word.tag.startswith(("NN", "VB", "RP", ".")) or word.tag == "PRP"
        ) and word.lemma not in AUXILIARIES
    return chunks


def loosened(words: Sequence[Word], rng: random.Random) -> list[Word]:
    """The words as another sentence might have had them: phrases moved, glue changed, some words gone."""
    chunks = _chunks(words)
    for _ in range(rng.choice((0, 1, 1, 2, 3))):
        chunks.insert(rng.randrange(len(chunks)), chunks.pop(rng.randrange(len(chunks))))
    lose_glue, lose_other, lose_content = (
        rng.choice((0.2, 0.6, 0.9)),
        rng.choice((0, 0, 0.5)),
        rng.choice((0, 0, 0, 0.25)),
    )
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
    if (
        mismatch
        and view != View.ORDERED
        and fit == Fit.OWN
        and rng.random() < (0.5 if view == View.LOOSE else 0.15)
    ):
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
    view = (
        View.FREE
        if new > 1 or (is_real and rng.random() < 0.6)
        else rng.choice((View.ORDERED, View.ORDERED, View.LOOSE))
    )
    shapes = ((wanted, Fit.OWN), (others.near, Fit.NEAR), (others.far, Fit.FAR))
    shape, fit = rng.choices(shapes, (0.5, 0.4, 0.1) if mismatch else (1, 0, 0))[0]
    return Lesson(
        source, view, cut_slots(read_tree(shape), rng, 0.65 if view == View.FREE else 0.3), fit, target
    )
