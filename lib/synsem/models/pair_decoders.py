"""The decoders of VGVAE and DecVAE: a distribution over words per component, and the predicted masks."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, linear, pad

from synsem.models.paraphrase_model import partners
from synsem.nn.decoder import allowed_words, drop_words, inputs_and_targets
from synsem.nn.hardware import joined, mixed_precision, needs_fixed_shapes, own, recur
from synsem.text.vocabulary import PAD

# An output layer whose logits are a position's part plus a component's part, so K softmaxes cost one.


def log_normalisers(a: Tensor, b: Tensor) -> Tensor:
    """log Σ_w exp(a_tw + b_kw), (B, T, K), from a (B, T, V) and b (B, K, V), which it overwrites.

    The sum is the matrix product of exp(a) and exp(b), so nothing of size T K V is ever made.
    """
    a_peak, b_peak = a.detach().amax(-1, keepdim=True), b.detach().amax(-1, keepdim=True)
    totals = a.sub_(a_peak).exp_() @ b.sub_(b_peak).exp_().mT
    return totals.clamp(min=1e-30).log() + a_peak + b_peak.mT


# Dropping repeats makes the host wait for a GPU, but keeping them costs the square of the batch in memory.
MOST_WITH_REPEATS = 4096


def _distinct(tokens: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The words in order, each token's place among them, and which are repeats. Only a GPU keeps those."""
    keeps_repeats = needs_fixed_shapes(tokens) and tokens.numel() <= MOST_WITH_REPEATS
    words = tokens.flatten().sort().values if keeps_repeats else tokens.unique()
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


# The word position loss, WPL: from a word's embedding and z, say where in the sentence it stands.


def relu_layers(*sizes: int) -> nn.Sequential:
    """Linear maps between these sizes, with a ReLU after each but the last."""
    layers: list[nn.Module] = []
    for source, target in pairwise(sizes):
        layers += [nn.Linear(source, target), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers[:-1])


class WordPosition(nn.Module):
    """Three ReLU layers. The last of the `positions` classes also stands for every later position."""

    def __init__(self, embedding_size: int, latent_size: int, size: int, positions: int) -> None:
        super().__init__()
        self.from_word, self.from_latent = nn.Linear(embedding_size, size), nn.Linear(latent_size, size)
        self.layers, self.positions = relu_layers(size, size, size, positions), positions

    def forward(self, embedded: Tensor, z: Tensor, real: Tensor) -> Tensor:
        """mean_t -log softmax(f([e_t; z]))_t in nats per token, (B,), with no position past the end."""
        logits = self.layers((self.from_word(embedded) + self.from_latent(z)[:, None]).relu()).float()
        lengths = real.sum(-1)
        past_the_end = torch.arange(self.positions, device=z.device) >= lengths[:, None, None]
        log_probs = logits.masked_fill(past_the_end, -1e9).log_softmax(-1)  # (B, T, positions)
        places = torch.arange(real.shape[1], device=z.device).clamp(max=self.positions - 1)
        right = log_probs.gather(2, places.expand_as(real)[..., None])[..., 0]
        return -(right * real).sum(-1) / lengths


class Decoded(NamedTuple):
    """How well R readings of each sentence, such as its own content and its paraphrase's, explain it."""

    log_probs: Tensor  # (B, T', R, K): log p_k(x_t). T' is T + 1 if the decoder also predicts </s>
    real: Tensor  # (B, T'), false at padding
    log_masks: Tensor  # (B, T, K), predicted from the first reading


class ComponentDecoder(nn.Module):
    """What both decoders share: one network that makes a context of component k's latents and of k."""

    def __init__(self, sizes: Sequence[int], components: int, softmax: SharedSoftmax, key_size: int) -> None:
        super().__init__()
        self.components, self.softmax = components, softmax
        self.layers = relu_layers(sizes[0] + components, *sizes[1:], softmax.weight.shape[1] + key_size)

    def contexts(self, *latents: Tensor) -> tuple[Tensor, Tensor]:
        """Vectors (..., Z) to each component's context for words (..., K, H), and its key for the masks."""
        parts = [vector.unflatten(-1, (self.components, -1)) for vector in latents]
        which = torch.eye(self.components, device=parts[0].device).expand(*parts[0].shape[:-1], -1)
        outputs, size = self.layers(torch.cat([*parts, which], dim=-1)), self.softmax.weight.shape[1]
        return outputs[..., :size], outputs[..., size:]

    def _explain(
        self, states: Tensor | None, contexts: Tensor, targets: Tensor, mask_logits: Tensor
    ) -> Decoded:
        real = targets != PAD
        targets = targets.where(real, targets[:, :1])  # so that padding never counts as a word of the batch
        log_probs = self.softmax(states, contexts.flatten(1, 2), targets, partners(targets))
        return Decoded(log_probs.unflatten(2, contexts.shape[1:3]), real, mask_logits.float().log_softmax(-1))


class BagDecoder(ComponentDecoder):
    """Words in no order, from [y; z] through three ReLU layers.

    If `sees_word`, a mask logit belongs to a word type, which gives the target away for up to ln K nats.
    """

    def __init__(
        self,
        embedding_size: int,
        latent_size: int,
        size: int,
        components: int,
        softmax: SharedSoftmax,
        sees_word: bool = True,
    ) -> None:
        sizes = (2 * latent_size // components, size, size, size)
        super().__init__(sizes, components, softmax, embedding_size if sees_word else 1)
        self.sees_word = sees_word

    def forward(self, embedding: nn.Embedding, y: Tensor, z: Tensor, words: Tensor) -> Decoded:
        """From R content vectors (B, R, Z) and the syntax vector (B, Z)."""
        contexts, keys = self.contexts(y, z[:, None].expand_as(y))
        word_types = embedding(words).detach() if self.sees_word else keys.new_ones(*words.shape, 1)
        return self._explain(None, contexts, words, word_types @ keys[:, 0].transpose(1, 2))


class LSTMDecoder(ComponentDecoder):
    """An LSTM reads [the previous word; z] at each step, and y joins its state at the output."""

    def __init__(
        self,
        embedding_size: int,
        latent_size: int,
        size: int,
        components: int,
        softmax: SharedSoftmax,
        word_dropout: float,
    ) -> None:
        output_size = softmax.weight.shape[1]
        super().__init__((latent_size // components, size), components, softmax, output_size)
        self.lstm = nn.LSTM(embedding_size + latent_size, size, batch_first=True)
        self.to_output, self.word_dropout = nn.Linear(size, output_size), word_dropout

    def forward(self, embedding: nn.Embedding, y: Tensor, z: Tensor, words: Tensor) -> Decoded:
        """From R content vectors (B, R, Z) and the syntax vector (B, Z). All readings share the states."""
        inputs, targets = inputs_and_targets(words, (words != PAD).sum(-1))
        states, _ = self._states(embedding, inputs, z)
        contexts, keys = self.contexts(y)
        return self._explain(states, contexts, targets, states[:, :-1] @ keys[:, 0].transpose(1, 2))

    def initial_state(self, y: Tensor, z: Tensor) -> Tensor:
        """What a search starts from: y, z, and the LSTM's two states."""
        return torch.cat([y, z, y.new_zeros(len(y), 2 * self.lstm.hidden_size)], dim=-1)

    def step(self, embedding: nn.Embedding, words: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """One step of a search, through Σ_k (predicted f^k) p_k."""
        latents, memory = state.tensor_split([-2 * self.lstm.hidden_size], dim=-1)
        (y, z), (hidden, cell) = latents.chunk(2, dim=-1), memory[None].chunk(2, dim=-1)
        states, (hidden, cell) = self._states(
            embedding, words[:, None], z, (hidden.contiguous(), cell.contiguous())
        )
        contexts, keys = self.contexts(y)
        log_masks = (keys @ states.transpose(1, 2)).log_softmax(1)  # (B, K, 1)
        log_probs = (log_masks + self.softmax.log_probs(states[:, 0], contexts)).logsumexp(1)
        return allowed_words(log_probs, words), torch.cat([latents, hidden[0], cell[0]], dim=-1)

    def _states(
        self, embedding: nn.Embedding, inputs: Tensor, z: Tensor, memory: tuple[Tensor, Tensor] | None = None
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        if self.training or self.word_dropout == 1:  # one that never saw a previous word is never shown one
            inputs = drop_words(inputs, self.word_dropout)
        joined = torch.cat([embedding(inputs), z[:, None].expand(-1, inputs.shape[1], -1)], dim=-1)
        states, memory = recur(self.lstm, joined, memory)
        return self.to_output(states), memory
