"""A GRU language model that is started from a latent vector."""

from collections.abc import Sequence
from itertools import pairwise
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from synsem.nn.fused.gru import gru_states
from synsem.nn.fused.softmax import word_surprise
from synsem.nn.hardware import needs_fixed_shapes, noise, recur
from synsem.text.vocabulary import BOS, EOS, PAD, UNK


class WordSoftmax(nn.Module):
    """p(word | state), as an adaptive softmax (Grave et al. 2017). Ids must fall by frequency.

    The head chooses among the words below the first cutoff and one entry per tail; a tail chooses among
    its own rarer words from a narrower copy of the state. It is `nn.AdaptiveLogSoftmaxWithLoss`
    with biases in the tails, few distinct matrix shapes, and an exact mode, which has no tails.
    """

    def __init__(self, state_size: int, vocabulary_size: int, cutoffs: Sequence[int] = ()) -> None:
        super().__init__()
        self.edges = [*(cutoff for cutoff in cutoffs if 2 * cutoff < vocabulary_size), vocabulary_size]
        self.head = nn.Linear(state_size, self.edges[0] + len(self.edges) - 1)
        self.tails = nn.ModuleList()
        for depth, (low, high) in enumerate(pairwise(self.edges), 1):
            width = max(1, min(state_size, 128) >> depth)  # rare words have too few examples for more
            self.tails.append(
                nn.Sequential(nn.Linear(state_size, width, bias=False), nn.Linear(width, high - low))
            )

    def forward(self, states: Tensor, targets: Tensor) -> Tensor:
        """-log p(target | state) for states (N, H), touching a tail only where its words occur."""
        if needs_fixed_shapes(targets) and self.tails:  # finding those rows would cost a GPU more
            return -self.log_probs(states).gather(1, targets[:, None])[:, 0].float()
        in_head, tail_loss = targets, torch.zeros(len(targets), device=targets.device)
        for i, (tail, (low, high)) in enumerate(zip(self.tails, pairwise(self.edges), strict=True)):
            rows = ((targets >= low) & (targets < high)).nonzero()[:, 0]
            in_head = in_head.index_fill(0, rows, self.edges[0] + i)
            padded = pad(rows, (0, rounded_up(len(rows)) - len(rows)))
            narrow, output = cast(list[nn.Linear], [*tail.children()])
            wanted = pad(targets[rows] - low, (0, len(padded) - len(rows)))
            loss = word_surprise(output, narrow(states.index_select(0, padded)), wanted)[: len(rows)]
            tail_loss = tail_loss.index_add(0, rows, loss.float())
        return word_surprise(self.head, states, in_head) + tail_loss

    def log_probs(self, states: Tensor) -> Tensor:
        """log p of every word, (..., V)."""
        head, common = self.head(states).log_softmax(-1), self.edges[0]
        if not self.tails:
            return head
        rare = [
            tail(states).log_softmax(-1) + head[..., common + i, None] for i, tail in enumerate(self.tails)
        ]
        return torch.cat([head[..., :common], *rare], dim=-1)


def rounded_up(rows: int) -> int:
    """The next of a few sizes: 16, 24, 32, 48, 64, 96 and so on.

    The CPU's bfloat16 matrix product compiles a kernel for each new shape, which costs far more than
    some rows of padding.
    """
    step = 1 << max(3, (rows - 1).bit_length() - 2)
    return max(16, -(-rows // step) * step)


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
