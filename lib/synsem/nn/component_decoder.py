"""The decoders of VGVAE and DecVAE: a distribution over words per component, and the predicted masks."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from synsem.nn.decoder import allowed_words, drop_words, inputs_and_targets
from synsem.nn.mega_batch import partners
from synsem.nn.precision import recur
from synsem.nn.shared_softmax import SharedSoftmax
from synsem.nn.word_position import relu_layers
from synsem.text.vocabulary import PAD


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
