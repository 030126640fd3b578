"""Rewrites with no exemplar: try the common constructions, and rank what comes out."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from synsem.models.loom.faults import Faults
from synsem.models.loom.lessons import View
from synsem.models.loom.network import LoomNetwork
from synsem.models.loom.weaving import KEEPING, Candidate, Job, Way, candidates, surprises
from synsem.models.loom.words import Word, readable, written
from synsem.text.tokens import lower_tokens
from synsem.trees.nltk_tree import Tree
from synsem.trees.templates import template

WAYS = (Way(View.ORDERED, keep_number=True), Way(View.FREE, keep_number=True))
WEIGHTS = Faults(
    distance=0.1,
    content=7,
    core=0.5,
    small_words=0.7,
    new_small_words=0.7,
    details=5,
    roles=3,
    links=0.5,
    torn=1,
    number=0.8,
    tense=0.8,
    grammar=2,
    stutter=3,
    surprise=0.06,
    doubt=0.04,
)
SAME_OPENING = 0.7  # what a rewrite's score is multiplied by for each better one that opens as it does
FAIR = 0.2  # the score from which a sentence among several is better rewritten than left
QUESTIONS = (
    "(SBARQ WHNP SQ .)",
    "(SBARQ WHADVP SQ .)",
    "(SBARQ PP , WHNP SQ .)",
    "(SBARQ PP , WHADVP SQ .)",
    "(SBARQ SBAR , WHNP SQ .)",
    "(SQ MD NP VP .)",
    "(SQ VBZ NP VP .)",
    "(SQ VBD NP VP .)",
)
STATEMENTS = (  # V stands for the tag of the sentence's own first verb
    "(S NP VP .)",
    "(S PP , NP VP .)",
    "(S ADVP , NP VP .)",
    "(S NP , NP VP .)",
    "(S SBAR , NP VP .)",
    "(S NP (VP V (VP VBN PP)) .)",
    "(S NP (VP V (VP VBN PP PP)) .)",
    "(S NP (VP V (VP VBG (VP VBN PP))) .)",
    "(S NP (VP V NP PP) .)",
    "(S NP (VP V NP) .)",
    "(S (NP EX) (VP V NP) .)",
    "(S (NP PRP) (VP V NP SBAR) .)",
    "(S (SBAR WHNP S) (VP V NP) .)",
)


class Paraphrased(NamedTuple):
    """A rewrite. Its score falls from 1 with each loss of meaning or of fluency."""

    text: str
    score: float


def in_tense(shape: str, tags: Sequence[str]) -> str:
    """A template with each V replaced by the first finite verb among a sentence's tags."""
    return shape.replace(" V ", f" {next((tag for tag in tags if tag in ('VBD', 'VBZ', 'VBP')), 'VBZ')} ")


def shapes_for(source: Sequence[Word], own: Tree) -> list[str | Tree]:
    """The templates worth trying: a question stays a question."""
    tags = [word.tag for word in source]
    common = QUESTIONS if source[-1].lemma == "?" else (in_tense(shape, tags) for shape in STATEMENTS)
    return [template(own, height=3), *common]


def ranked(network: LoomNetwork, jobs: Sequence[Job], n: int) -> list[Paraphrased]:
    """The best `n` drafts of jobs that share one source, without the source itself."""
    source = jobs[0].source
    (known,) = surprises(network, [source])
    recipe = KEEPING._replace(ways=WAYS, width=max(KEEPING.width, n), offers_source=False)
    is_question = source[-1].lemma == "?"

    def score(option: Candidate) -> float:
        faults = option.faults._replace(surprise=max(0.0, option.faults.surprise - known))
        return math.exp(-np.dot(faults, WEIGHTS) - 3 * (is_question != (option.tokens[-1] == "?")))

    options = sorted(
        (o for group in candidates(network, jobs, recipe) for o in group), key=score, reverse=True
    )
    seen, openings = {_key(written(source, source, jobs[0].layout))}, Counter[tuple[str, ...]]()
    found = []
    for option in options:
        if (key := _key(option.tokens)) not in seen:
            seen.add(key)
            discount = SAME_OPENING ** openings[key[:2]]
            found.append(Paraphrased(readable(option.tokens), score(option) * discount))
            openings[key[:2]] += 1
    return sorted(found, key=lambda rewrite: -rewrite.score)[:n]


def joined(sentences: Sequence[str], rewrites: Sequence[Sequence[Paraphrased]]) -> list[Paraphrased]:
    """Rewrites of a text, from those of its sentences: the best of each, then the second best, and so on.

    A sentence with no fair rewrite stays, unless none has one. The score is that of the worst change.
    """
    found = []
    for row in zip_longest(*rewrites):
        least = min(FAIR, max(rewrite.score for rewrite in row if rewrite))
        changes = {i: rewrite for i, rewrite in enumerate(row) if rewrite and rewrite.score >= least}
        text = "".join(changes[i].text if i in changes else own for i, own in enumerate(sentences))
        found.append(Paraphrased(text, min(rewrite.score for rewrite in changes.values())))
    return sorted(found, key=lambda rewrite: -rewrite.score)


def _key(tokens: Sequence[str]) -> tuple[str, ...]:
    """Two rewrites are the same if they differ only in case or punctuation."""
    return tuple(token for token in lower_tokens(readable(tokens)) if any(map(str.isalnum, token)))
