"""Turning next-word probabilities into sentences: greedily, by sampling, or with a beam."""

from collections.abc import Callable

import torch
from torch import Tensor

from synsem.text.vocabulary import BOS, EOS

# From the last words (N,) and states (N, S) to the next words' log-probabilities (N, V) and new states.
Step = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]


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
    first_rows = torch.arange(size, device=device)[:, None] * width
    state = state.repeat_interleave(width, dim=0)  # (B * width, S)
    written = torch.full((size * width, 1), BOS, device=device)
    scores = torch.full((size, width), -torch.inf, device=device)
    scores[:, 0] = 0  # the copies start equal, so only one may grow
    for _ in range(limit):
        log_probs, state = step(written[:, -1], state)
        finished = written[:, -1] == EOS
        log_probs = log_probs.masked_fill(finished[:, None], -torch.inf)
        log_probs[finished, EOS] = 0  # a finished hypothesis keeps its place and its score
        scores, choice = (scores.view(-1, 1) + log_probs).view(size, -1).topk(width)
        parents = (first_rows + choice // log_probs.shape[1]).flatten()
        written = torch.cat([written[parents], (choice % log_probs.shape[1]).view(-1, 1)], dim=1)
        state = state[parents]
        if (written[::width, -1] == EOS).all():  # scores only fall, so no leader can be overtaken
            break
    return _until_the_end(written[::width, 1:])


def _until_the_end(written: Tensor) -> list[list[int]]:
    return [row[: row.index(EOS)] if EOS in row else row for row in written.tolist()]
