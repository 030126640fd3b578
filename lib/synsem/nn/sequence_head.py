"""A small decoder with its own embeddings, which spells a sequence of symbols from one vector."""

from collections.abc import Sequence
from functools import partial

from torch import Tensor, nn

from synsem.nn.decoder import Decoder, inputs_and_targets
from synsem.nn.search import roll_out
from synsem.text.vocabulary import PAD


class SequenceHead(nn.Module):
    """p(symbols | vector). Symbols are (B, T) ids, padded with 0."""

    def __init__(self, symbols: int, vector_size: int, size: int, cutoffs: Sequence[int] = ()) -> None:
        super().__init__()
        self.embedding = nn.Embedding(symbols, max(1, size // 2))
        self.decoder = Decoder(self.embedding, size, vector_size, cutoffs, reminded=True)

    def forward(self, vector: Tensor, symbols: Tensor, lengths: Tensor) -> Tensor:
        """-log p of each sequence and its end, (B,)."""
        return self.decoder.nll(self.embedding, vector, symbols, lengths, dropout=0.0)

    def accuracy(self, vector: Tensor, symbols: Tensor, lengths: Tensor) -> Tensor:
        """The share of each sequence's symbols that are the likeliest, given the true ones before."""
        inputs, targets = inputs_and_targets(symbols, lengths)
        guesses = self.decoder.softmax.log_probs(self.decoder.states(self.embedding(inputs), vector)).argmax(
            -1
        )
        return ((guesses == targets) & (targets != PAD)).sum(-1) / (lengths + 1)

    def write(self, vector: Tensor, limit: int) -> list[list[int]]:
        """Each vector's greedy sequence."""
        return roll_out(partial(self.decoder.step, self.embedding), self.decoder.initial_state(vector), limit)
