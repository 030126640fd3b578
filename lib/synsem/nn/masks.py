"""DecVAE's attention: a layer that shares each token out among K components."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from synsem.nn.ranks import joined


class TemporalConvolution(nn.Module):
    """SNAIL's block (Mishra et al. 2018): gated causal convolutions of kernel 2, dilated 1, 2 and 4.

    Each appends its channels to its input, so a token ends up seeing the seven before it.
    """

    def __init__(self, size: int, channels: int = 8, depth: int = 3) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(size + i * channels, 4 * channels) for i in range(depth))
        self.size = size + depth * channels

    def forward(self, states: Tensor) -> Tensor:
        """(B, T, E) to (B, T, `size`)."""
        for level, layer in enumerate(self.layers):
            now, before = layer(states).chunk(2, dim=-1)  # the kernel's two taps
            value, gate = (now + pad(before, (0, 0, 2**level, 0))[:, : states.shape[1]]).chunk(2, dim=-1)
            states = torch.cat([states, value.tanh() * gate.sigmoid()], dim=-1)
        return states


def attend(queries: Tensor, keys: Tensor, values: Tensor, real: Tensor) -> Tensor:
    """Scaled dot-product attention over (B, K, T, D). At these sizes torch's own takes twice as long."""
    scores = keys @ queries.mT / queries.shape[-1] ** 0.5 + real.float().log()[:, None, :, None]
    return scores.softmax(-2).mT @ values


class MaskAttention(nn.Module):
    """q(f | x): a temporal convolution, K-head self-attention, and a softmax over k for each token."""

    def __init__(self, size: int, components: int, *, convolution: bool, positions: int = 0) -> None:
        super().__init__()
        self.positions = nn.Parameter(0.1 * torch.randn(positions, size)) if positions else None
        self.convolution = TemporalConvolution(size) if convolution else None
        width = self.convolution.size if self.convolution else size
        self.components, head_size = components, max(1, size // components)
        self.queries_keys_values = nn.Linear(width, 3 * components * head_size)
        self.from_token = nn.Linear(width, components)
        self.from_heads = nn.Linear(components * head_size, components, bias=False)

    def forward(self, embedded: Tensor, real: Tensor) -> Tensor:
        """log f, (B, T, K), from embeddings (B, T, E). `real` (B, T) is false at padding."""
        states = embedded
        if self.positions is not None:
            places = torch.arange(real.shape[1], device=real.device)
            states = states + self.positions[places.clamp(max=len(self.positions) - 1)]
        if self.convolution is not None:
            states = self.convolution(states)
        parts = self.queries_keys_values(states).unflatten(-1, (3, self.components, -1))
        queries, keys, values = parts.permute(2, 0, 3, 1, 4)  # each (B, K, T, head size)
        heads = attend(queries, keys, values, real)
        logits = self.from_token(states) + self.from_heads(heads.transpose(1, 2).flatten(2))
        return logits.float().log_softmax(-1)


def mask_kl(log_masks: Tensor, log_predicted: Tensor, real: Tensor) -> Tensor:
    """mean_t KL(f_t || predicted f_t) in nats per token, (B,), from two (B, T, K) log-masks."""
    per_token = (log_masks.exp() * (log_masks - log_predicted)).sum(-1)
    return (per_token * real).sum(-1) / real.sum(-1)


def usage(log_masks: Tensor, real: Tensor) -> Tensor:
    """Each component's share of a sentence's tokens, (B, K)."""
    return (log_masks.exp() * real[..., None]).sum(1) / real.sum(-1, keepdim=True)


def imbalance(log_masks: Tensor, real: Tensor) -> Tensor:
    """KL(an even split || the components' shares of the whole batch), which is 0 if all are used alike."""
    return -(log_masks.shape[-1] * joined(usage(log_masks, real)).mean(0) + 1e-8).log().mean()
