"""Turning next-word probabilities into sentences: greedily, by sampling, or with a beam."""

from collections.abc import Callable

import torch
from torch import Tensor

from synsem.text.vocabulary import BOS, EOS

# From the last words (N,) and states (N, S) to the next words' log-probabilities (N, V) and new states.
Step = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]
BLOCK = 64  # words


def roll_out(
    step: Step,
    state: Tensor,
    limit: int,
    *,
    temperature: float = 0.0,
    generator: torch.Generator | None = None,
) -> list[list[int]]:
    """One word at a time: the likeliest at temperature 0, else a sample. Finished rows drop out."""
    written = torch.full((len(state), limit), EOS, device=state.device)
    rows = torch.arange(len(state), device=state.device)
    words = torch.full_like(rows, BOS)
    for position in range(limit):
        log_probs, state = step(words, state)
        if temperature:
            weights = ((log_probs - log_probs.amax(-1, keepdim=True)) / max(temperature, 1e-30)).softmax(-1)
            words = torch.multinomial(weights.cpu(), 1, generator=generator)[:, 0].to(state.device)
        else:
            words = log_probs.max(-1).indices
        written[rows, position] = words
        going = words != EOS
        rows, words, state = rows[going], words[going], state[going]
        if not len(rows):
            break
    return _until_the_end(written)


def beam_search(step: Step, state: Tensor, limit: int, *, width: int) -> list[list[int]]:
    """The likeliest sentence among `width` running hypotheses, for all B states at once."""
    size, device = len(state), state.device
    found = torch.full((size, limit), EOS, device=device)
    rows = torch.arange(size, device=device)
    state, scores = state[:, None], torch.zeros(size, 1, device=device)  # one hypothesis each, at first
    written = torch.full((size, 1, 1), BOS, device=device)
    for length in range(1, limit + 1):
        going = written[..., -1] != EOS  # a finished hypothesis keeps its place and its score
        log_probs, moved = step(written[..., -1][going], state[going])
        gains, offered = _likeliest(log_probs, width)
        totals = gains.new_full((*scores.shape, gains.shape[1]), -torch.inf)
        totals[..., 0], totals[going] = scores, scores[going][:, None] + gains
        words = torch.full_like(totals, EOS, dtype=torch.long).index_put_((going,), offered)
        scores, choice = totals.flatten(1).topk(min(width, totals[0].numel()))
        parents = torch.arange(len(rows), device=device)[:, None], choice // gains.shape[1]
        written = torch.cat([written[parents], words.flatten(1).gather(1, choice)[..., None]], dim=-1)
        state = state.index_put((going,), moved)[parents]
        found[rows, :length] = written[:, 0, 1:]
        undecided = written[:, 0, -1] != EOS  # scores only fall, so a finished leader stays the leader
        rows, written, scores, state = (part[undecided] for part in (rows, written, scores, state))
        if not len(rows):
            break
    return _until_the_end(found)


def _likeliest(log_probs: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Each row's `topk`. A block's maximum is far cheaper to find, and the best lie in the best blocks."""
    blocks = log_probs.shape[1] // BLOCK
    if blocks <= count:
        return log_probs.topk(min(count, log_probs.shape[1]))
    best = log_probs[:, : blocks * BLOCK].unflatten(1, (blocks, BLOCK)).amax(-1).topk(count).indices
    inside = (BLOCK * best[..., None] + torch.arange(BLOCK, device=best.device)).flatten(1)
    rest = torch.arange(blocks * BLOCK, log_probs.shape[1], device=best.device).expand(len(best), -1)
    words = torch.cat([inside, rest], dim=1)
    values, places = log_probs.gather(1, words).topk(count)
    return values, words.gather(1, places)


def _until_the_end(written: Tensor) -> list[list[int]]:
    return [row[: row.index(EOS)] if EOS in row else row for row in written.tolist()]
