"""From the two vectors to a sentence: draft it in several ways, and keep the draft with the least cost."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from synsem.models.base import Search
from synsem.models.loom.faults import Faults, Wording, torn, wording_faults
from synsem.models.loom.lessons import Fit, Lesson, View, padded
from synsem.models.loom.network import LoomNetwork
from synsem.models.loom.search import Draft, Steering, search
from synsem.models.loom.words import Word, keeps_literals, with_bare_literals, written
from synsem.nn.examples import groups_of_one_length
from synsem.parsing.parse import parse
from synsem.text.layout import Layout
from synsem.text.vocabulary import EOS, UNK
from synsem.trees.distance import tree_distances
from synsem.trees.nltk_tree import Tree
from synsem.trees.roles import child_of, is_tagged_word, roles, verb_chain
from synsem.trees.templates import is_partial, slots_of, template, trimmed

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


HYPOTHESIS_WORDS = 12_000  # at once, so that memory does not follow the input


class Way(NamedTuple):
    """One way to ask the writer."""

    view: View
    fit: Fit = Fit.OWN
    height: int | None = None  # at which the template is cut first
    keep_number: bool = False  # of the source's nouns


class Recipe(NamedTuple):
    """How to draft and how to choose."""

    ways: Sequence[Way]
    steering: Steering
    weights: Faults
    width: int = 4
    offers_source: bool = True  # whether the source as it stands is a draft too


# All of these were chosen on dev.
KEEPING = Recipe(
    [
        Way(View.LOOSE, keep_number=True),
        Way(View.LOOSE),
        Way(View.ORDERED, keep_number=True),
        Way(View.FREE),
        Way(View.ORDERED, Fit.NEAR, keep_number=True),
        *(Way(View.LOOSE, height=height, keep_number=True) for height in (4, 5)),
        Way(View.ORDERED, height=4, keep_number=True),
    ],
    Steering(keep=1.0, keep_detail=2.0, invent=1.0),
    Faults(
        distance=1.9,
        excess=1.25,
        outline=1,
        voice=6,
        size=4.2,
        content=30,
        core=6,
        small_words=2.8,
        new_small_words=2.7,
        details=1000,
        roles=30,
        links=5.5,
        torn=9,
        number=8,
        tense=4,
        grammar=10,
        stutter=1000,
        surprise=0.35,
        length=-1.8,
        doubt=0.35,
    ),
)
REWORDING = Recipe(
    [Way(View.FREE, fit) for fit in Fit],
    Steering(keep=0.6, keep_detail=1.0, invent=0.0),
    Faults(distance=0.5, content=6, details=2, roles=3, torn=0.5, grammar=3, stutter=100, length=-1, doubt=1),
    offers_source=False,
)


def narrowed(recipe: Recipe) -> Recipe:
    """Its closest and its loosest way, with two drafts each."""
    return recipe._replace(ways=[recipe.ways[0], recipe.ways[-1]], width=2)


def bag_of(network: LoomNetwork, amounts: dict[int, float]) -> list[Word]:
    """The lemmas that `WordSum.unpack` found.

    Each rounds a fraction at a point of its own, so a blend of two sentences changes word by word.
    """
    words = []
    for lemma_id, amount in amounts.items():
        word = network.lexicon.known(lemma_id)
        point = 0.25 + 0.5 * zlib.crc32(word.lemma.encode(errors="replace")) / 2**32
        words += [word] * min(int(max(0.0, amount) + point), 8)
    return words or [network.lexicon.known(max(amounts, key=amounts.__getitem__))]


def drafts(
    network: LoomNetwork,
    jobs: Sequence[Job],
    recipe: Recipe,
    *,
    temperature: float = 0.0,
    generator: torch.Generator | None = None,
) -> list[list[Draft]]:
    """Each job's drafts, way by way. A bag can be shown in one view only."""
    tasks = [
        (i, Lesson(job.source, view, (), fit), height, keep_number)
        for i, job in enumerate(jobs)
        for view, fit, height, keep_number in dict.fromkeys(
            Way(View.BAG, way.fit) if job.is_bag else way for way in recipe.ways
        )
    ]
    tasks.sort(key=lambda task: len(task[1].source))  # so that little is padding
    found: list[list[Draft]] = [[] for _ in jobs]
    longest = max((len(job.source) for job in jobs), default=1)
    size = max(1, HYPOTHESIS_WORDS // (recipe.width * max(longest, 16)))
    for start in range(0, len(tasks), size):
        owners, lessons, heights, keep_numbers = zip(*tasks[start : start + size], strict=True)
        codes = torch.stack(
            [
                network.codes_of([template(jobs[i].wanted, height=height)])[0] if height else jobs[i].codes
                for i, height in zip(owners, heights, strict=True)
            ]
        )
        content = torch.stack([jobs[i].content for i in owners])
        written = search(
            network,
            lessons,
            codes,
            content,
            width=recipe.width,
            steering=recipe.steering,
            keep_number=keep_numbers,
            temperature=temperature,
            generator=generator,
        )
        for i, some in zip(owners, written, strict=True):
            found[i] += [d._replace(words=with_bare_literals(d.words, jobs[i].source)) for d in some]
    return found


def candidates(network: LoomNetwork, jobs: Sequence[Job], recipe: Recipe) -> list[list[Candidate]]:
    """Each job's different drafts, parsed and measured. Of those that spoil a literal, none is kept."""
    distinct: list[dict[tuple[str, ...], tuple[list[str], Draft]]] = []
    for job, some in zip(jobs, drafts(network, jobs, recipe), strict=True):
        best_first = sorted(
            (draft for draft in some if keeps_literals(draft.words, job.source)), key=lambda d: -d.log_prob
        )
        if (recipe.offers_source and not job.is_bag) or not best_first:
            best_first.append(Draft(list(job.source), 0.0))
        distinct.append({})
        for draft in best_first:
            tokens = _tokens(draft, job)
            literals = (word.lemma for word in draft.words if word.is_literal)
            distinct[-1].setdefault((*tokens, *literals), (tokens, draft))
    groups = [[*group.values()] for group in distinct]
    trees = iter(parse([tokens for group in groups for tokens, _ in group]))
    nats = iter(surprises(network, [draft.words for group in groups for _, draft in group]))
    found = []
    for job, group in zip(jobs, groups, strict=True):
        own = [next(trees) for _ in group]
        faults = measure(job, [draft for _, draft in group], own)
        found.append(
            [
                Candidate(tokens, tree, measured._replace(surprise=next(nats)))
                for (tokens, _), tree, measured in zip(group, own, faults, strict=True)
            ]
        )
    return found


def costs(options: Sequence[Candidate], weights: Faults, strength: float) -> NDArray[np.float64]:
    """Each candidate's weighted faults. `strength` sets the price of a tree edit."""
    price = strength / (1.05 - strength) / 2
    of_shape = ("distance", "excess", "outline", "voice", "size")
    weights = weights._replace(**{name: price * getattr(weights, name) for name in of_shape})
    return np.array([option.faults for option in options]) @ np.array(weights)


def weave(
    network: LoomNetwork, jobs: Sequence[Job], recipe: Recipe, strengths: Sequence[float], how: Search
) -> list[list[list[str]]]:
    """Each job's tokens at each strength. For the source's own template, one draft may be enough."""
    plain = recipe._replace(ways=[Way(View.ORDERED)], width=1, offers_source=False)
    if how.temperature:
        first_way = plain._replace(ways=recipe.ways[:1])
        sampled = drafts(network, jobs, first_way, temperature=how.temperature, generator=how.generator)
        return [[_tokens(draft, job)] * len(strengths) for job, (draft,) in zip(jobs, sampled, strict=True)]
    chosen: dict[int, list[list[str]]] = {}
    easy = [i for i, job in enumerate(jobs) if recipe.offers_source and _may_be_own(job)]
    for i, (draft,) in zip(easy, drafts(network, [jobs[i] for i in easy], plain), strict=True):
        if _is_whole(draft, jobs[i]):
            chosen[i] = [_tokens(draft, jobs[i])] * len(strengths)
    hard = [i for i in range(len(jobs)) if i not in chosen]
    for i, options in zip(hard, candidates(network, [jobs[i] for i in hard], recipe), strict=True):
        chosen[i] = [
            options[costs(options, recipe.weights, strength).argmin()].tokens for strength in strengths
        ]
    return [chosen[i] for i in range(len(jobs))]


def _tokens(draft: Draft, job: Job) -> list[str]:
    """The draft's, or the source's if the draft spoils a literal."""
    words = draft.words if keeps_literals(draft.words, job.source) else job.source
    return written(words, job.source, job.layout)


def _tags(job: Job) -> list[str]:
    return [slot.label for slot in slots_of(job.wanted)]


def _may_be_own(job: Job) -> bool:
    tags = _tags(job)
    return len(job.source) == len(tags) if job.is_bag else [word.tag for word in job.source] == tags


def _is_whole(draft: Draft, job: Job) -> bool:
    """Whether it has the template's tags, and the source's words: in their order, if they have one."""
    if [word.tag for word in draft.words] != _tags(job):
        return False
    if job.is_bag:
        return sorted(word.lemma for word in draft.words) == sorted(word.lemma for word in job.source)
    return [word.spelling for word in draft.words] == [word.spelling for word in job.source]
