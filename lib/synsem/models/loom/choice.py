"""Measuring Loom's drafts: by shape, by what they keep, and by how well they read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from nltk import Tree
from torch import Tensor

from synsem.models.loom.batches import padded
from synsem.models.loom.faults import Faults, Wording, torn, wording_faults
from synsem.models.loom.network import LoomNetwork
from synsem.models.loom.search import Draft
from synsem.models.loom.words import Word
from synsem.nn.examples import groups_of_one_length
from synsem.text.layout import Layout
from synsem.text.vocabulary import EOS, UNK
from synsem.trees.distance import tree_distances
from synsem.trees.roles import child_of, is_tagged_word, roles, verb_chain
from synsem.trees.slots import is_partial, slots_of, trimmed
from synsem.trees.templates import template

OUTLINE = 4  # levels, with the root
NEAR_MISS = 7  # edits


class Job(NamedTuple):
    """One sentence to write."""

    source: Sequence[Word]  # without tags if it came out of the content vector
    content: Tensor  # (D,)
    codes: Tensor  # (K, WIDTH)
    wanted: Tree  # the template that the codes spell
    phrases: Sequence[tuple[int, int]] = ()  # spans of the source that should stay together
    is_passive: bool | None = None  # the source's voice, which holds where the template leaves that open
    layout: Layout | None = None  # of the source's text

    @property
    def is_bag(self) -> bool:
        """Whether the source is lemmas in no order."""
        return not self.source[0].tag


class Candidate(NamedTuple):
    """A draft, parsed."""

    tokens: list[str]
    tree: Tree
    faults: Faults


def measure(job: Job, drafts: Sequence[Draft], trees: Sequence[Tree]) -> list[Faults]:
    """The faults of one job's drafts, given their parses. `surprise` is left at 0."""
    is_open, slots = is_partial(job.wanted), len(slots_of(job.wanted))
    shapes = [trimmed(tree, job.wanted) for tree in trees] if is_open else trees
    distances = tree_distances(shapes, [job.wanted] * len(trees)).tolist()
    tops = [*map(_outline, shapes)]
    outlines = tree_distances(tops, [_outline(job.wanted)] * len(trees)).tolist()
    wanted_voice = looks_passive(job.wanted)
    keeps_voice = is_open and wanted_voice is None and job.is_passive is not None
    source, found = Wording(job.source), []
    for draft, tree, shape, distance, outline in zip(drafts, trees, shapes, distances, outlines, strict=True):
        parsed = zip(draft.words, tree.pos(), roles(tree), strict=True)
        words = [word._replace(tag=tag, role=role) for word, (_, tag), role in parsed]
        voice, wanted = (
            (looks_passive(tree), job.is_passive) if keeps_voice else (looks_passive(shape), wanted_voice)
        )
        found.append(
            wording_faults(source, Wording(words))._replace(
                distance=distance,
                excess=max(0, distance - NEAR_MISS),
                outline=outline,
                voice=bool(voice) != bool(wanted),
                size=0 if is_open else max(0, abs(len(words) - slots) - 2),
                torn=torn(job.source, job.phrases, words),
                doubt=-draft.log_prob,
            )
        )
    return found


def surprises(network: LoomNetwork, sentences: Sequence[Sequence[Word]]) -> list[float]:
    """The language model's nats for each sentence."""
    ids, found = network.lexicon.ids, np.zeros(len(sentences))
    for group in groups_of_one_length([*map(len, sentences)], 128) if sentences else ():
        rows = ([*(n for w in sentences[i] for n in (ids.get(w.lemma, UNK), w.label)), EOS, 0] for i in group)
        lemmas, labels = padded(rows, 2, network.device, multiple=1).unbind(-1)
        with torch.inference_mode():
            found[group] = network.surprise(network.heard(lemmas, labels), lemmas, labels).cpu().numpy()
    return found.tolist()


def _outline(tree: Tree) -> Tree:
    """The top levels, with singular and plural alike: number is no part of a construction."""
    top = template(tree, height=OUTLINE)
    for node in top.subtrees():
        node.set_label({"NNS": "NN", "VBP": "VBZ"}.get(node.label(), node.label()))
    return top


def looks_passive(tree: Tree) -> bool | None:
    """From labels alone: whether the main verb is a participle with no object. None if it is not shown."""
    if not len(tree) or is_tagged_word(tree[0]):
        return None
    verbs, phrase = verb_chain(tree[0])
    if not verbs or not len(phrase):
        return None
    return verbs[-1].label() == "VBN" and child_of(phrase, "NP") is None
