"""An output layer whose logits are a position's part plus a component's part, so K softmaxes cost one."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, linear, pad

from synsem.nn.precision import mixed_precision
from synsem.nn.queueing import needs_fixed_shapes
from synsem.nn.ranks import joined, own


def log_normalisers(a: Tensor, b: Tensor) -> Tensor:
    """log Σ_w exp(a_tw + b_kw), (B, T, K), from a (B, T, V) and b (B, K, V), which it overwrites.

    The sum is the matrix product of exp(a) and exp(b), so nothing of size T K V is ever made.
    """
    a_peak, b_peak = a.detach().amax(-1, keepdim=True), b.detach().amax(-1, keepdim=True)
    totals = a.sub_(a_peak).exp_() @ b.sub_(b_peak).exp_().mT
    return totals.clamp(min=1e-30).log() + a_peak + b_peak.mT


def _distinct(tokens: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The words in order, each token's place among them, and which are repeats. Only a GPU keeps those."""
    words = tokens.flatten().sort().values if needs_fixed_shapes(tokens) else tokens.unique()
    return words, torch.searchsorted(words, tokens.contiguous()), pad(words[1:] == words[:-1], (1, 0))


class SharedSoftmax(nn.Module):
    """p(w | state, context) ∝ exp(v_w · (state + context) + bias_w).

    If `sampled`, training sums the normaliser over the batch's own words only, each weighted by one over
    its chance of being there (Jean et al. 2015). Outside training the sum is always exact.
    """

    frequencies: Tensor

    def __init__(self, size: int, counts: Sequence[int], sampled: bool) -> None:
        super().__init__()
        frequencies = torch.tensor(counts) + 1.0
        self.register_buffer("frequencies", frequencies / frequencies.sum(), persistent=False)
        self.weight = nn.Parameter(0.05 * torch.randn(len(counts), size))
        self.bias, self.sampled = nn.Parameter(self.frequencies.log()), sampled

    def forward(self, states: Tensor | None, contexts: Tensor, targets: Tensor, related: Tensor) -> Tensor:
        """log p(target_t | state_t, context_k), (B, T, K). With no states it is a bag of words.

        `related` (B, T) are the targets of another row that this row's words come with: its paraphrase.
        """
        weight: Tensor = self.weight
        bias, places = self.bias[None], targets
        if self.sampled and self.training:
            words, places, is_repeat = _distinct(joined(torch.cat([targets, related], dim=1)))
            draws, places = places.numel() // 2, own(places)
            log_chance = torch.log(-torch.expm1(-draws * self.frequencies[words]))
            log_chance = log_chance.masked_fill(is_repeat, torch.inf)  # which takes it out of the sum
            log_chance = log_chance.expand(len(targets), -1).scatter(1, places, 0)  # its own are certain
            weight, bias = weight.index_select(0, words), self.bias.index_select(0, words) - log_chance
            places = places[:, : targets.shape[1]]
        with mixed_precision(targets.device, False):  # the exponentials need float32
            contexts, wanted = contexts.float(), embedding(places, weight)  # (B, K, H) and (B, T, H)
            logits = wanted @ contexts.mT + embedding(targets, self.bias[:, None])  # (B, T, K)
            by_component = (contexts @ weight.T).add_(bias[:, None])
            if states is None:
                return logits - by_component.logsumexp(-1)[:, None]
            logits = logits + (wanted * states).sum(-1, keepdim=True)
            return (logits - log_normalisers(states.float() @ weight.T, by_component)).clamp(max=0)

    def log_probs(self, states: Tensor, contexts: Tensor) -> Tensor:
        """log p of every word, (B, K, V), at one position: `states` is (B, H)."""
        return ((states[:, None] + contexts) @ self.weight.T + self.bias).log_softmax(-1)


class SeparateSoftmaxes(SharedSoftmax):
    """The same distributions, each normalised by itself as the equation reads: the baseline for speed."""

    def forward(self, states: Tensor | None, contexts: Tensor, targets: Tensor, related: Tensor) -> Tensor:
        """log p(target_t | state_t, context_k), (B, T, K)."""
        by_position = self.bias if states is None else linear(states, self.weight, self.bias)
        by_component = (contexts @ self.weight.T).unbind(1)
        log_probs = ((by_position + logits[:, None]).log_softmax(-1) for logits in by_component)
        wanted = (part.expand(*targets.shape, -1).gather(2, targets[..., None]) for part in log_probs)
        return torch.cat([*wanted], dim=-1)
