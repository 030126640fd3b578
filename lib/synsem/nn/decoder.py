"""A GRU language model that is started from a latent vector."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from synsem.nn.fused.gru import gru_states
from synsem.nn.precision import recur
from synsem.nn.ranks import noise
from synsem.nn.softmax import WordSoftmax
from synsem.text.vocabulary import BOS, EOS, PAD, UNK


def drop_words(inputs: Tensor, rate: float) -> Tensor:
    """Hide each input word behind `<unk>` with probability `rate`; the special symbols are spared."""
    hidden = (noise(torch.rand, inputs.shape, device=inputs.device) < rate) & (inputs > EOS)
    return inputs.masked_fill(hidden, UNK)


def inputs_and_targets(words: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """Teacher forcing: the decoder reads `<s>` and the words, and predicts the words and `</s>`."""
    return pad(words, (1, 0), value=BOS), pad(words, (0, 1), value=PAD).scatter(1, lengths[:, None], EOS)


def allowed_words(log_probs: Tensor, previous: Tensor) -> Tensor:
    """Rule out padding, a second `<s>` and an empty sentence, in place."""
    log_probs[:, [PAD, BOS]] = -torch.inf
    log_probs[:, EOS].masked_fill_(previous == BOS, -torch.inf)
    return log_probs


class Decoder(nn.Module):
    """p(x | z). It shares the encoder's word embeddings, which callers pass in."""

    def __init__(
        self,
        embedding: nn.Embedding,
        hidden_size: int,
        latent_size: int,
        cutoffs: Sequence[int],
        reminded: bool,
    ) -> None:
        super().__init__()
        self.start = nn.Linear(latent_size, hidden_size)
        self.reminder = nn.Linear(latent_size, embedding.embedding_dim) if reminded else None
        self.gru = nn.GRU(embedding.embedding_dim, hidden_size, batch_first=True)
        self.softmax = WordSoftmax(hidden_size, embedding.num_embeddings, cutoffs)

    def states(self, embedded: Tensor, z: Tensor, hidden: Tensor | None = None) -> Tensor:
        """The GRU's states (B, T, H) over embedded inputs (B, T, E), from `hidden` or else from z."""
        if self.reminder is not None:
            embedded = embedded + self.reminder(z)[:, None]
        hidden = self.start(z).to(embedded.dtype) if hidden is None else hidden
        return recur(self.gru, embedded, hidden[None].contiguous())[0]

    def nll(
        self, embedding: nn.Embedding, z: Tensor, words: Tensor, lengths: Tensor, dropout: float
    ) -> Tensor:
        """-log p(x | z) of each sentence, (B,), summed over its words and `</s>`."""
        inputs, targets = inputs_and_targets(words, lengths)  # (B, T + 1)
        shift = None if self.reminder is None else self.reminder(z)
        states = gru_states(
            self.gru, embedding, drop_words(inputs, dropout), shift=shift, start=self.start(z)
        )
        states, targets = states.transpose(0, 1), targets.T  # time first, as they lie in memory
        per_word = self.softmax(states.flatten(0, 1), targets.flatten()).view(targets.shape)
        return (per_word * (targets != PAD)).sum(0)

    def initial_state(self, z: Tensor) -> Tensor:
        """What a search starts from: z, then the GRU's state."""
        return torch.cat([z, self.start(z)], dim=-1)

    def step(self, embedding: nn.Embedding, words: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """One step of a search."""
        z, hidden = state.split([self.start.in_features, self.start.out_features], dim=-1)
        hidden = self.states(embedding(words)[:, None], z, hidden)[:, 0]
        return allowed_words(self.softmax.log_probs(hidden), words), torch.cat([z, hidden], dim=-1)
