"""How far to trust a draft: the parser must be sure of the source, and find the same links in the rewrite."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

from synsem.rewriting.drafts import Draft
from synsem.rewriting.syntax import Sentence

FLOOR = 1e-3  # of one link's probability


class Doubts(NamedTuple):
    """Each is 0 when there is no cause for doubt, and grows with it."""

    source: float  # that the source's words are linked as the rule assumed
    words: float  # that the words which it relied on have those tags and labels
    rewrite: float  # that a reader of the rewrite links its words in the same way
    reach: float  # a word that moves far passes more that it might seem to belong to


def doubts_about(draft: Draft, reparsed: Sentence) -> Doubts:
    """From the parser's probabilities for the source and for the rewrite."""
    sentence, order = draft.sentence, [piece.i for piece in draft.pieces()]
    runs, places = _runs(order), {i: at for at, i in enumerate(order) if i is not None}
    tree = sentence.tree
    chances = [tree.certainty[node.i] for node in draft.evidence]
    chances += [tree.tag_certainty[i] for i in draft.respelt]
    return Doubts(
        _squashed(_link_chances(sentence, runs, tree.chances, {i: i for i in places}, ())),
        _squashed(chances),
        _squashed(_link_chances(sentence, runs, reparsed.tree.chances, places, draft.rebuilt)),
        math.log1p(max(abs(at - i) for i, at in places.items())),
    )


def confidence(doubts: Doubts, weights: Sequence[float]) -> float:
    """A logistic model, whose first weight is its intercept."""
    logit = weights[0] + sum(weight * doubt for weight, doubt in zip(weights[1:], doubts, strict=True))
    return 1 / (1 + math.exp(-logit))


def _runs(order: Sequence[int | None]) -> dict[int, list[int]]:
    """For each source word that is kept, the unbroken run of source words in which it ends up."""
    runs: dict[int, list[int]] = {}
    last = None
    for i in (i for i in order if i is not None):
        runs[i] = runs[i - 1] if last == i - 1 else []
        runs[i].append(last := i)
    return runs


def _link_chances(
    sentence: Sentence,
    runs: dict[int, list[int]],
    chances: Sequence[Sequence[float]],
    places: dict[int, int],
    rebuilt: Collection[int],
) -> list[float]:
    """The probability of each word's link. Within a run any head will do, since nothing there has moved."""
    found = []
    for node in (sentence.nodes[i] for i in runs):
        head, row = node.head.i if node.head else -1, chances[places[node.i]]
        if node.label == "punct" or node.i in rebuilt or head in rebuilt or (head >= 0 and head not in runs):
            continue
        allowed = runs[node.i] if head in runs[node.i] else [head]
        found.append(sum(row[places.get(i, -1)] for i in allowed))
    return found


def _squashed(chances: Sequence[float]) -> float:
    """The chance that any of these fails, on a scale that tells 1% from 10% and 10% from 50%."""
    return math.sqrt(max(0.0, 1 - math.prod(max(FLOOR, float(chance)) for chance in chances)))
