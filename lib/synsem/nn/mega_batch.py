"""The discriminative paraphrase loss, DPL, and the queue of recent pairs that supplies its negatives."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity, embedding_bag, normalize, pad

from synsem.text.vocabulary import PAD


def partners(rows: Tensor) -> Tensor:
    """Each sentence's paraphrase, in a batch that holds all first sides and then all second sides."""
    return rows.roll(len(rows) // 2, dims=0)


def hinge(vectors: Tensor, negatives: Tensor, margin: float) -> Tensor:
    """max(0, δ - cos(x, its paraphrase) + cos(x, its negative)) for each sentence, (B,)."""
    paraphrase, negative = (cosine_similarity(vectors, other) for other in (partners(vectors), negatives))
    return (margin - paraphrase + negative).clamp(min=0)


def average_dpl(embedding: nn.Embedding, words: Tensor, margin: float) -> Tensor:
    """DPL (B,) on plain word averages, with the nearest of the batch as the negative. It is very cheap."""
    vectors = normalize(embedding_bag(words, embedding.weight, mode="sum", padding_idx=PAD).float())
    first, second = vectors.detach().chunk(2)
    cosines = (first @ second.T).fill_diagonal_(-2)
    nearest = torch.cat([len(first) + cosines.argmax(1), cosines.argmax(0)])
    return hinge(vectors, vectors.index_select(0, nearest), margin)


class MegaBatch(nn.Module):
    """The last `size` pairs, with the vectors that they had then. Checkpoints keep it; models do not."""

    words: Tensor  # (2, size, T), by side
    vectors: Tensor  # (2, size, Z), of unit length
    identities: Tensor  # (2, size): equal sentences have equal numbers, and an empty place has -1

    def __init__(self, size: int, max_length: int, vector_size: int) -> None:
        super().__init__()
        self.register_buffer("words", torch.zeros(2, size, max_length, dtype=torch.long), persistent=False)
        self.register_buffer("vectors", torch.zeros(2, size, vector_size), persistent=False)
        self.register_buffer("identities", torch.full((2, size), -1), persistent=False)

    @torch.no_grad()
    def nearest(self, vectors: Tensor, identities: Tensor, semi_hard: bool) -> tuple[Tensor, Tensor]:
        """For each sentence, the nearest queued one of the other side, (B, T), and whether there is one.

        A queued pair that shares a sentence with this pair is a paraphrase of it, so it is passed over.
        If `semi_hard`, so is every sentence that is nearer than the true paraphrase (Schroff et al. 2015).
        """
        vectors = normalize(vectors)
        cosines = vectors.unflatten(0, (2, -1)) @ self.vectors.flip(0).transpose(1, 2)  # (2, B / 2, size)
        barred = (self.identities[0] < 0).repeat(len(vectors) // 2, 1)
        for ours in identities.view(2, -1, 1):
            barred |= (ours == self.identities[0]) | (ours == self.identities[1])
        if semi_hard:
            barred = barred | (cosines >= (vectors * partners(vectors)).sum(-1).view(2, -1, 1))
        best, places = cosines.masked_fill_(barred, -torch.inf).max(-1)
        return torch.cat([self.words[1, places[0]], self.words[0, places[1]]]), best.isfinite().flatten()

    @torch.no_grad()
    def push(self, words: Tensor, vectors: Tensor, identities: Tensor) -> None:
        """Queue a batch; the oldest pairs drop out. Sentences past the queue's width are cut."""
        words = pad(words, (0, self.words.shape[2] - words.shape[1]))
        for name, rows in (("words", words), ("vectors", normalize(vectors)), ("identities", identities)):
            queue = getattr(self, name)
            queue.copy_(torch.cat([rows.unflatten(0, (2, -1)), queue], dim=1)[:, : queue.shape[1]])
