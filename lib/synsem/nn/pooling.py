"""From word embeddings to one vector per component: an average, a sum by position, or a BiLSTM's mean."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from synsem.nn.masks import MaskAttention
from synsem.nn.precision import recur
from synsem.text.vocabulary import PAD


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
