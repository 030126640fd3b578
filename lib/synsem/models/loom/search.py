"""Beam search for Loom's writer, steered to use each source word once and to invent no detail."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor
from torch.nn.functional import pad

from synsem.models.loom.lessons import Lesson, View, numbered, source_tensors
from synsem.models.loom.network import LoomNetwork
from synsem.models.loom.words import Word, relabelled
from synsem.models.loom.writer import Memory
from synsem.text.inflection import Form
from synsem.text.vocabulary import BOS, EOS, PAD
from synsem.trees.brackets import TAGS

NEVER = -1e4
SPARE_STEPS = 8
NUMBER_OF_TAG = {"NN": 1, "NNS": -1}
_CONTENT_LABELS = torch.tensor([Word("", "", tag=tag).is_content for tag in TAGS]).repeat_interleave(
    len(Form)
)
_LABEL_NUMBERS = torch.tensor([NUMBER_OF_TAG.get(tag, 0) for tag in TAGS]).repeat_interleave(len(Form))
_SINGULAR, _PLURAL = Word("", "", Form.PLAIN, "NN").label, Word("", "", Form.S, "NNS").label
_RENUMBERED = torch.where(_LABEL_NUMBERS > 0, _PLURAL, _SINGULAR)  # by a noun's label


class Steering(NamedTuple):
    """Nats that the search adds to the writer's own log-probabilities."""

    keep: float  # for a content word of the source
    keep_detail: float  # and further for a name, a number or a negation
    invent: float  # taken off for a content word that the source lacks


class Draft(NamedTuple):
    """A written sentence, and its log-probability under the writer alone."""

    words: list[Word]
    log_prob: float


class _Rules(NamedTuple):
    """For each of N sentences' S source words, (N, S), unless said otherwise."""

    bonus: Tensor
    once: Tensor  # may not be written again
    joined: Tensor  # a part of a name that must follow the part before it
    number: Tensor  # 1 for a noun that must stay singular, -1 plural, and else 0
    limit: Tensor  # (N,): the most steps


class _Beam(NamedTuple):
    """W hypotheses for each of N sentences."""

    scores: Tensor  # (N, W, 2): steered, and the writer's own
    steps: Tensor  # (N, W, T, 3): lemma, label, and the source word's place or -1
    used: Tensor  # (N, W, S)
    states: Tensor  # (N, W, 4, H): both LSTMs' two states


_Rows = TypeVar("_Rows", Memory, _Rules, _Beam)


def search(
    network: LoomNetwork,
    lessons: Sequence[Lesson],
    codes: Tensor,
    content: Tensor,
    *,
    width: int,
    steering: Steering,
    keep_number: Sequence[bool] = (),
    temperature: float = 0.0,
    generator: torch.Generator | None = None,
) -> list[list[Draft]]:
    """Up to `width` drafts for each lesson, best first. `codes` (N, K, WIDTH) stand for its slots.

    In the lessons that `keep_number` marks, a copied noun stays singular or plural whatever its slot says.
    """
    device, size = network.device, len(lessons)
    shown = [numbered(lesson, network.lexicon) for lesson in lessons]
    slot_counts = network.syntax.lengths(codes)
    codes = codes[:, : max(1, int(slot_counts.max()))]
    memory = network.remember(source_tensors(lessons, shown, device), codes, slot_counts, content)
    sources = [words for words, _ in shown]
    rules = _rules(lessons, sources, memory.lemmas.shape[1], slot_counts, steering)
    rules.number.mul_(torch.tensor(keep_number or [False], device=device)[:, None])
    beam = _Beam(
        torch.zeros(size, 1, 2, device=device),
        torch.tensor([BOS, -1, -1], device=device).expand(size, 1, 1, 3),
        torch.zeros(size, 1, memory.lemmas.shape[1], dtype=torch.bool, device=device),
        torch.zeros(size, 1, 4, network.config.memory, device=device),
    )
    drafts: list[list[Draft]] = [[] for _ in lessons]
    rows = torch.arange(size, device=device)
    while len(rows):
        states, logits, beam = _step(network, memory, beam)
        own, steered = _choices(network, memory, rules, beam, logits)
        if temperature:
            noise = -torch.empty(steered.shape).exponential_(generator=generator).log().to(device)
            drawn = (steered + temperature * noise).argmax(-1, keepdim=True)
            steered = torch.full_like(steered, NEVER).scatter(2, drawn, 0)
        beam = _extend(network, memory, rules, beam, states, own, steered, width, steering)
        done = ((beam.steps[:, :, -1, 0] == EOS) | (beam.scores[..., 0] < NEVER / 2)).all(1)
        if done.any():
            for row, scores, steps in zip(
                *(x[done].tolist() for x in (rows, beam.scores, beam.steps)), strict=True
            ):
                drafts[row] = [
                    Draft(_words(network, sources[row], path[1:]), own_score)
                    for rank, ((score, own_score), path) in enumerate(zip(scores, steps, strict=True))
                    if score > NEVER / 2 or not rank
                ]
            rows = rows[~done]
            memory, rules, beam = _without(memory, done), _without(rules, done), _without(beam, done)
    return drafts


def _without(group: _Rows, rows: Tensor) -> _Rows:
    return type(group)(*(part[~rows] for part in group))


def _rules(
    lessons: Sequence[Lesson],
    sources: Sequence[Sequence[Word]],
    width: int,
    slot_counts: Tensor,
    steering: Steering,
) -> _Rules:
    table = torch.zeros(len(lessons), width, 4)
    for row, (lesson, words) in enumerate(zip(lessons, sources, strict=True)):
        is_bag = lesson.view == View.BAG
        table[row, : len(words)] = torch.tensor(
            [
                (
                    steering.keep * (word.is_content or is_bag) + steering.keep_detail * word.is_detail,
                    word.is_content or word.is_detail,
                    i > 0 and word.is_name and words[i - 1].is_name and not is_bag,
                    NUMBER_OF_TAG.get(word.tag, 0),
                )
                for i, word in enumerate(words)
            ]
        )
    bonus, once, joined, number = table.to(slot_counts.device).unbind(-1)
    lengths = torch.tensor([*map(len, sources)], device=slot_counts.device)
    return _Rules(
        bonus, once.bool(), joined.bool(), number, torch.maximum(lengths, slot_counts) + SPARE_STEPS
    )


def _last(beam: _Beam) -> Tensor:
    return beam.steps[:, :, -1, 2:] == torch.arange(beam.used.shape[2], device=beam.used.device)


def _step(network: LoomNetwork, memory: Memory, beam: _Beam) -> tuple[Tensor, Tensor, _Beam]:
    lemmas, labels, _ = beam.steps[:, :, -1].flatten(0, 1).split(1, dim=1)
    h1, c1, h2, c2 = beam.states.flatten(0, 1).transpose(0, 1).contiguous().split(1)
    heard, first = network.writer.listen(lemmas, labels + 1, (h1, c1))
    place = torch.tensor([[beam.steps.shape[2] - 1]], device=heard.device)
    heard = heard.view(*beam.used.shape[:2], -1)
    states, logits, second = network.writer.think(heard, memory, beam.used, _last(beam), place, (h2, c2))
    moved = torch.cat([*first, *second]).transpose(0, 1).reshape_as(beam.states)
    return states, logits, beam._replace(states=moved)


def _choices(
    network: LoomNetwork, memory: Memory, rules: _Rules, beam: _Beam, logits: Tensor
) -> tuple[Tensor, Tensor]:
    """Own and steered log-probabilities, (N, W, writable + S), with one entry for all ways to a lemma."""
    writable, source = network.writer.writable, memory.lemmas[:, None].expand_as(beam.used)
    writing, copying = logits.softmax(-1).split([writable, source.shape[2]], dim=-1)
    common = source.masked_fill(source >= writable, PAD)
    same = memory.lemmas[:, :, None] == memory.lemmas[:, None]
    copying = copying @ same.float() + writing.gather(2, common) * (common != PAD)
    own = torch.cat([writing.scatter(2, common, 0), copying], dim=-1).log().clamp(min=NEVER)

    turn = (beam.used.float() @ same.float()).clamp(max=same.sum(-1)[:, None] - 1)
    is_next = (turn == memory.ranks[:, None]) & (source != PAD) & ~(beam.used & rules.once[:, None])
    follows = pad(_last(beam), (1, -1))
    previous = beam.steps[:, :, -1, :1]
    is_next &= (source != previous) | follows
    by_copy = torch.where(is_next, rules.bonus[:, None] * ~beam.used, NEVER)
    repeated = previous.masked_fill(previous >= writable, PAD)
    by_writing = (NEVER * network.unwritable).expand_as(writing).scatter(2, repeated, NEVER)
    steered = own + torch.cat([by_writing, by_copy], dim=-1)
    forced = pad(follows & rules.joined[:, None] & is_next, (writable, 0))
    steered = torch.where(forced.any(-1, keepdim=True), torch.where(forced, steered, NEVER), steered)

    written = beam.steps.shape[2] - 1
    if not written:
        steered[..., EOS] = NEVER
    ends = (previous[..., 0] == EOS) | (written >= rules.limit[:, None])
    steered[ends] = NEVER
    steered[..., EOS] = steered[..., EOS].masked_fill(ends, 0) - 20 * (ends & (previous[..., 0] != EOS))
    own[..., EOS] = own[..., EOS].masked_fill(previous[..., 0] == EOS, 0)
    return own, steered


def _extend(
    network: LoomNetwork,
    memory: Memory,
    rules: _Rules,
    beam: _Beam,
    states: Tensor,
    own: Tensor,
    steered: Tensor,
    width: int,
    steering: Steering,
) -> _Beam:
    """Take the best lemmas, give each its likeliest form, and keep the best of those."""
    writable, options = network.writer.writable, own.shape[2]
    totals = (beam.scores[..., :1] + steered).flatten(1)
    totals, picks = totals.topk(min(2 * width + 2, totals.shape[1]))
    parents, choice = picks // options, picks % options
    places = (choice - writable).clamp(min=-1)
    lemmas = torch.where(places < 0, choice, memory.lemmas.gather(1, places.clamp(min=0)))
    marks = places[..., None] == torch.arange(beam.used.shape[2], device=own.device)
    rows = torch.arange(len(own), device=own.device)[:, None]
    fresh = marks & ~beam.used[rows, parents]
    logits = network.writer.label_logits(states[rows, parents], lemmas, memory, fresh)
    renumbers = (marks * rules.number[:, None]).sum(-1, keepdim=True) * _LABEL_NUMBERS.to(own.device) < 0
    forms = logits.log_softmax(-1).amax(-1)  # a noun that keeps its number takes the other one's chance
    labels = logits.argmax(-1)
    labels = torch.where(
        renumbers.gather(2, labels[..., None])[..., 0], _RENUMBERED.to(own.device)[labels], labels
    )
    forms = forms * (lemmas != EOS)
    is_content = _CONTENT_LABELS.to(own.device)[labels] & ~network.auxiliary[choice.clamp(max=writable - 1)]
    invented = (places < 0) & (lemmas != EOS) & is_content
    own_totals = beam.scores[rows, parents, 1] + own.flatten(1).gather(1, picks)
    scores = torch.stack([totals - steering.invent * invented, own_totals], dim=-1) + forms[..., None]
    best = scores[..., 0].topk(min(width, scores.shape[1])).indices
    parents = parents.gather(1, best)
    step = torch.stack([lemmas, labels, places], dim=-1)[rows, best]
    return _Beam(
        scores[rows, best],
        torch.cat([beam.steps[rows, parents], step[:, :, None]], dim=2),
        beam.used[rows, parents] | marks[rows, best],
        beam.states[rows, parents],
    )


def _words(network: LoomNetwork, source: Sequence[Word], path: list[list[int]]) -> list[Word]:
    return [
        relabelled(source[place] if place >= 0 else network.lexicon.known(lemma), label, network.lexicon)
        for lemma, label, place in path
        if lemma > EOS
    ]
