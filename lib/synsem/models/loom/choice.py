"""Choosing among Loom's drafts: by shape, by what they keep, and by how well they read."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from nltk import Tree

from synsem.metrics.stutter import repeats_at_once
from synsem.models.loom.batches import padded
from synsem.models.loom.lessons import is_glue
from synsem.models.loom.network import LoomNetwork
from synsem.models.loom.words import Word
from synsem.nn.examples import groups_of_one_length
from synsem.text.vocabulary import EOS, UNK
from synsem.trees.distance import tree_distances
from synsem.trees.roles import Role
from synsem.trees.slots import is_partial, trimmed


class Faults(NamedTuple):
    """What is measured of a draft; or the weight of each of those in its cost."""

    distance: float  # its tree's from the template
    content: float  # 1 - F1 of its content lemmas against the source's
    small_words: float  # pronouns, prepositions and the like that it loses or adds
    details: float  # names, numbers and negations that it loses or adds
    roles: float  # nouns that went from agent to patient, or back
    links: float  # words of the source that it ties to one another anew
    grammar: float  # nouns that changed number, and a change of tense
    stutter: float
    surprise: float  # the language model's, in nats
    length: float  # in tokens: a negative weight here offsets the surprise that any word brings
    doubt: float  # the writer's own surprise


class Candidate(NamedTuple):
    """A draft, parsed."""

    tokens: list[str]
    tree: Tree
    faults: Faults


def measure(
    network: LoomNetwork, source: Sequence[Word], wanted: Tree, trees: Sequence[Tree], doubts: Sequence[float]
) -> list[Faults]:
    """The faults of the parsed drafts for one source and one template. `surprise` is left at 0."""
    shapes = [trimmed(tree, wanted) for tree in trees] if is_partial(wanted) else trees
    distances = tree_distances(shapes, [wanted] * len(trees)).tolist()
    return [
        _faults(source, network.lexicon.words(tree), distance, doubt)
        for tree, distance, doubt in zip(trees, distances, doubts, strict=True)
    ]


def surprises(network: LoomNetwork, sentences: Sequence[Sequence[Word]]) -> list[float]:
    """The language model's nats for each sentence."""
    ids, found = network.lexicon.ids, np.zeros(len(sentences))
    for group in groups_of_one_length([*map(len, sentences)], 128) if sentences else ():
        rows = ([*(n for w in sentences[i] for n in (ids.get(w.lemma, UNK), w.label)), EOS, 0] for i in group)
        lemmas, labels = padded(rows, 2, network.device, multiple=1).unbind(-1)
        with torch.inference_mode():
            found[group] = network.surprise(network.heard(lemmas, labels), lemmas, labels).cpu().numpy()
    return found.tolist()


def _faults(source: Sequence[Word], words: Sequence[Word], distance: float, doubt: float) -> Faults:
    is_bag = not source[0].tag  # so nothing tells its content words from the others
    theirs, ours = (_lemmas(w for w in side if w.is_content or is_bag) for side in (source, words))
    shared = (ours & theirs).total()
    small = [_lemmas(w for w in side if not (w.is_content or is_glue(w))) for side in (source, words)]
    details = {word.lemma for word in (*source, *words) if word.is_detail}
    kept = [_lemmas(word for word in side if word.lemma in details) for side in (source, words)]
    swapped = sum(
        len((_nouns(source, a) - _nouns(source, b)) & (_nouns(words, b) - _nouns(words, a)))
        for a, b in ((Role.AGENT, Role.PATIENT), (Role.PATIENT, Role.AGENT))
    )
    lemmas = {word.lemma for word in source} | {role.name for role in Role}
    numbers = [{(w.lemma, w.form) for w in side if w.tag in ("NN", "NNS")} for side in (source, words)]
    renumbered = {lemma for lemma, _ in numbers[1] - numbers[0]} & {lemma for lemma, _ in numbers[0]}
    tenses = {any(word.tag == "VBD" for word in side) for side in (source, words)}
    stutters = repeats_at_once([w.spelling.lower() for w in words]) - repeats_at_once(
        [w.spelling.lower() for w in source]
    )
    return Faults(
        distance=distance,
        content=1 - 2 * shared / (ours.total() + theirs.total()) if ours or theirs else 0.0,
        small_words=0 if is_bag else _differing(*small),
        details=_differing(*kept),
        roles=swapped,
        links=0 if is_bag else sum(a in lemmas and b in lemmas for a, b in _links(words) - _links(source)),
        grammar=0 if is_bag else len(renumbered) + len(tenses) - 1,
        stutter=len(stutters) + sum(n > max(1, theirs[lemma]) for lemma, n in ours.items()),
        surprise=0.0,
        length=len(words),
        doubt=doubt,
    )


def _lemmas(words: Iterable[Word]) -> Counter[str]:
    return Counter(word.lemma for word in words)


def _differing(a: Counter[str], b: Counter[str]) -> int:
    return (a - b).total() + (b - a).total()


def _nouns(words: Sequence[Word], role: Role) -> set[str]:
    return {word.lemma for word in words if word.role == role and word.tag.startswith(("NN", "PRP"))}


def _links(words: Sequence[Word]) -> set[tuple[str, str]]:
    """Each noun with its role, and with the preposition and the modifiers that lead up to it."""
    links: set[tuple[str, str]] = set()
    waiting: list[str] = []
    for word, after in zip(words, [*words[1:], None], strict=False):
        is_noun = word.tag.startswith("NN") or word.tag == "PRP"
        if is_noun and not (after and word.tag != "PRP" and after.tag.startswith("NN")):
            links |= {(lemma, word.lemma) for lemma in waiting}
            if word.role:
                links.add((word.role.name, word.lemma))
            waiting = []
        elif word.tag in ("IN", "TO"):
            waiting = [] if word.lemma == "by" else [word.lemma]
        elif is_noun or word.tag.startswith(("JJ", "CD", "PRP$")):
            waiting.append(word.lemma)
        elif word.tag != "DT":
            waiting = []
    return links
