"""The encoders of VGVAE and DecVAE: attention masks, pooling, and the heads that give posteriors."""

import math
from functools import reduce
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, normalize, pad, softplus

from synsem.nn.gaussian import Gaussian
from synsem.nn.hardware import joined, recur
from synsem.nn.von_mises_fisher import VonMisesFisher
from synsem.text.vocabulary import PAD

# DecVAE's attention: a layer that shares each token out among K components.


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


# From word embeddings to one vector per component: an average, a sum by position, or a BiLSTM's mean.


class Reading(NamedTuple):
    """What a `Reader` makes of B sentences."""

    embedded: Tensor  # (B, T, E)
    log_masks: Tensor  # (B, T, K)
    pooled: Tensor  # (B, K, H)


def weighted_average(embedded: Tensor, weights: Tensor) -> Tensor:
    """r^k = Σ_t f_t^k e_t / Σ_t f_t^k, (B, K, E). `weights` (B, T, K) are 0 at padding."""
    return weights.transpose(1, 2) @ embedded / (weights.sum(1)[..., None] + 1e-6)


class BiLSTMAverage(nn.Module):
    """The mean over a sentence of both directions' states. Padding reaches neither direction.

    With `positions`, each state is first multiplied by a learned vector for its place in the direction of
    reading, and the sum is divided by √n. Word order then shows in the result from the first step on.
    """

    embedding_spread = 0.3  # at the start; with less, the LSTM's states are too faint

    def __init__(self, input_size: int, size: int, positions: int = 0) -> None:
        super().__init__()
        self.size = 2 * size
        self.positions = nn.Parameter(torch.randn(2, positions, size)) if positions else None
        self.forwards, self.backwards = (nn.LSTM(input_size, size) for _ in range(2))

    def forward(self, embedded: Tensor, weights: Tensor, real: Tensor) -> Tensor:
        """(B, K, 2 size). Component k reads K f_t^k e_t, so an even split leaves e_t as it is."""
        lengths, components = real.sum(-1, keepdim=True), weights.shape[-1]
        places = torch.arange(real.shape[1], device=real.device)
        mirror = (lengths - 1 - places).clamp(min=0)[..., None]
        mirrored = (part.take_along_dim(mirror, 1) for part in (embedded, weights))  # far faster than packing
        shares = (real / lengths).T[..., None, None].expand(2, -1, -1, -1, -1)  # (2, T, B, 1, 1)
        if self.positions is not None:
            by_place = self.positions[:, places.clamp(max=self.positions.shape[1] - 1), None, None]
            shares = shares * lengths.sqrt()[..., None] * by_place
        means = []
        directions = zip(
            (self.forwards, self.backwards), ((embedded, weights), mirrored), shares, strict=True
        )
        for lstm, (words, masks), share in directions:
            inputs = (components * masks).transpose(0, 1)[..., None] * words.transpose(0, 1)[:, :, None]
            states = recur(lstm, inputs.flatten(1, 2))[0].unflatten(1, (-1, components))  # (T, B, K, size)
            means.append((states * share).sum(0))
        return torch.cat(means, dim=-1)


class PositionalSum(nn.Module):
    """Σ_t K f_t^k tanh(W e_t) ⊙ p_t / √n, where p_t stands for position t counted from both ends.

    Being a sum, it keeps two sentences close if they have like words in like places. An LSTM is free to pack
    the same information in a way that a cosine cannot read.
    """

    embedding_spread = 0.03  # so that a rare word starts as nothing in particular, and not as a random code

    def __init__(self, input_size: int, size: int, positions: int) -> None:
        super().__init__()
        self.size = 2 * size
        self.linear = nn.Linear(input_size, self.size)
        self.positions = nn.Parameter(torch.randn(2, positions, size))

    def forward(self, embedded: Tensor, weights: Tensor, real: Tensor) -> Tensor:
        """(B, K, 2 size)."""
        lengths, last = real.sum(-1, keepdim=True), self.positions.shape[1] - 1
        places = torch.arange(real.shape[1], device=real.device).expand_as(real)
        both = zip((places, lengths - 1 - places), self.positions, strict=True)
        by_place = torch.cat([embedding(index.clamp(0, last), table) for index, table in both], dim=-1)
        sums = weights.mT @ (self.linear(embedded).tanh() * by_place)
        return weights.shape[-1] * sums / lengths.sqrt()[..., None]


Pooling = BiLSTMAverage | PositionalSum


class Reader(nn.Module):
    """One space's word embeddings, masks and pooling. By default, even masks and a weighted average."""

    def __init__(
        self,
        vocabulary_size: int,
        embedding_size: int,
        pooling: Pooling | None = None,
        components: int = 1,
        attention: MaskAttention | None = None,
    ) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary_size, embedding_size)
        nn.init.normal_(self.embedding.weight, std=pooling.embedding_spread if pooling else 0.1)
        self.components, self.attention, self.pooling = components, attention, pooling
        self.size = pooling.size if pooling else embedding_size

    def forward(self, words: Tensor) -> Reading:
        """Read word ids (B, T), padded with 0."""
        embedded, real = self.embedding(words), words != PAD
        if self.attention is not None:
            log_masks = self.attention(embedded, real)
        else:
            log_masks = embedded.new_full((*words.shape, self.components), -math.log(self.components))
        weights = log_masks.exp() * real[..., None]
        pooled = (
            self.pooling(embedded, weights, real) if self.pooling else weighted_average(embedded, weights)
        )
        return Reading(embedded, log_masks, pooled)


# From pooled components to posteriors. Each component has a local latent, and may have a global one.


class ComponentLinear(nn.Module):
    """A linear map per latent. A local latent reads its own component, a global one the mean of all."""

    def __init__(self, state_size: int, size: int, components: int, with_global: bool) -> None:
        super().__init__()
        scopes, bound = 1 + with_global, state_size**-0.5
        self.weight = nn.Parameter(torch.empty(scopes, components, state_size, size).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(scopes, components, size))

    def forward(self, pooled: Tensor) -> Tensor:
        """(B, K, H) to (B, S, K, size) in float32. Along S, the local latent comes before the global."""
        read = torch.stack([pooled, pooled.mean(1, keepdim=True).expand_as(pooled)][: len(self.weight)], 1)
        return torch.einsum("bskh,skhz->bskz", read, self.weight).float() + self.bias


class SphereHead(nn.Module):
    """von Mises-Fisher posteriors: μ is a unit-normalised linear map, and κ = 1 + scale softplus(linear)."""

    def __init__(self, state_size: int, size: int, components: int, with_global: bool, scale: float) -> None:
        super().__init__()
        self.linear, self.scale = ComponentLinear(state_size, size + 1, components, with_global), scale
        with torch.no_grad():  # a global direction starts near a constant, so the product follows the local
            self.linear.bias[1:, :, :-1] = 1

    def forward(self, pooled: Tensor) -> VonMisesFisher:
        """(B, K, H) to a batch (B, S, K) of distributions."""
        outputs = self.linear(pooled)
        concentration = 1 + self.scale * softplus(outputs[..., -1])
        return VonMisesFisher(normalize(outputs[..., :-1], dim=-1), concentration, validate_args=False)


class NormalHead(nn.Module):
    """Gaussian posteriors, behind one ReLU layer if `hidden`."""

    def __init__(self, state_size: int, size: int, components: int, with_global: bool, hidden: bool) -> None:
        super().__init__()
        self.hidden = nn.Sequential(nn.Linear(state_size, state_size), nn.ReLU()) if hidden else nn.Identity()
        self.linear = ComponentLinear(state_size, 2 * size, components, with_global)
        with torch.no_grad():  # at unit variance, the noise would drown an untrained mean
            self.linear.bias[..., size:] = -4

    def forward(self, pooled: Tensor) -> Gaussian:
        """(B, K, H) to means and log-variances (B, S, K, size)."""
        return Gaussian(*self.linear(self.hidden(pooled)).chunk(2, dim=-1))


def content_vector(directions: Tensor) -> Tensor:
    """Unit vectors (B, S, K, m) to (B, K m): local ⊙ global, scaled so that an entry is about 1."""
    scopes = (directions * math.sqrt(directions.shape[-1])).unbind(1)
    return reduce(torch.mul, scopes).flatten(1)  # the gradient of `prod` would make the host wait for a GPU


def syntax_vector(values: Tensor) -> Tensor:
    """Gaussian values (B, S, K, m) to (B, K m): local + global."""
    return values.sum(1).flatten(1)
