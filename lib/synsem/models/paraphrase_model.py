"""What every model that learns from paraphrase pairs shares: its batches, its content encoder, and DPL.

DPL is the discriminative paraphrase loss. A queue of recent pairs supplies its negatives.
"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity, embedding_bag, normalize, pad

from synsem.data import Paraphrase
from synsem.models.base import ROWS_AT_ONCE, Latents, SentenceModel
from synsem.models.pair_encoders import Reader, SphereHead, content_vector
from synsem.nn.examples import Examples, Indices, Ragged, groups_of_one_length
from synsem.nn.hardware import joined, needs_fixed_shapes, own, whole_batch, whole_size
from synsem.nn.trainable import ModelConfig, Stage, means
from synsem.text.vocabulary import PAD, SPECIALS, Vocabulary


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


LENGTH_GROUPS = 3  # negatives come in all lengths, so they are encoded in a few groups with less padding


class ParaphraseConfig(ModelConfig):
    """The defaults are those of Chen et al.'s code."""

    vocabulary_size: int = Field(default=50_000, gt=len(SPECIALS))
    max_length: PositiveInt = 32
    embedding_size: PositiveInt = 50
    vector_size: int = Field(default=50, ge=2)  # of each space
    encoder_size: PositiveInt = 50  # of each direction of a BiLSTM
    concentration_scale: PositiveFloat = 1.0  # κ = 1 + scale softplus(linear)
    dpl: NonNegativeFloat = 1.0
    margin: PositiveFloat = 0.4  # δ
    mega_batch: PositiveInt = 600  # pairs
    negatives: Literal["nearest", "semi-hard"] = "nearest"
    dpl_start: float = Field(default=0.04, ge=0, lt=1)  # share of the steps: 2 of 50 epochs
    extra_pairs: NonNegativeInt = 0  # our addition: random pairs per step that train the content embeddings


class PairBatch(NamedTuple):
    """B / 2 pairs as B sentences: all first sides, then all second sides."""

    words: Tensor  # (B, T), padded with 0
    identities: Tensor  # (B,): equal sentences have equal numbers
    corpus_size: int  # in sentences
    extra: Tensor | None = None  # the words of further pairs of any length, laid out alike


class ParaphraseModel(SentenceModel):
    """Subclasses supply the content reader, and say what the loss is besides DPL."""

    learns_from = "paraphrases"

    def __init__(
        self, config: ParaphraseConfig, vocabulary: Vocabulary, reader: Reader, with_global: bool
    ) -> None:
        super().__init__(config, vocabulary)
        self.content_reader, size = reader, config.vector_size // reader.components
        self.content_head = SphereHead(
            reader.size, size, reader.components, with_global, config.concentration_scale
        )
        self.queue = MegaBatch(config.mega_batch, config.max_length, config.vector_size)
        if config.extra_pairs:  # start the head as the identity, so that it passes on what they teach
            identity = torch.eye(reader.size, config.vector_size).unflatten(1, (reader.components, size))
            self.content_head.linear.weight.data[0, ..., :size] = identity.transpose(0, 1)

    @abstractmethod
    def losses(self, batch: PairBatch) -> tuple[dict[str, Tensor], Tensor]:
        """Per-sentence terms, whose "loss" is all but DPL, and the content vectors (B, Z)."""

    @abstractmethod
    def syntax_mean(self, words: Tensor) -> Tensor:
        """The syntax vector with no noise."""

    def content_mean(self, words: Tensor) -> Tensor:
        """The content vector with no noise, (B, Z)."""
        return content_vector(self.content_head(self.content_reader(words).pooled).loc)

    def stages(self, batch: PairBatch, progress: float) -> Iterator[Stage]:
        """One update. Each term is a mean over the sentences, so half the papers' sum over a pair."""
        terms, vectors = self.losses(batch)
        if self.config.dpl:
            self.queue.push(*map(joined, (batch.words, vectors.detach(), batch.identities)))
            on = progress >= self.config.dpl_start
            terms["dpl"] = self.discriminative_loss(batch, vectors) if on else 0 * vectors[:, 0]
            terms["loss"] = terms["loss"] + self.config.dpl * terms["dpl"]
        if batch.extra is not None:  # an extra sentence counts as much as one of the batch
            terms["extra_dpl"] = average_dpl(self.content_reader.embedding, batch.extra, self.config.margin)
            extra = terms["extra_dpl"].sum() / whole_size(len(vectors))
            terms["loss"] = terms["loss"] + self.config.dpl * extra
        yield Stage("model", terms["loss"].mean(), means(terms))

    def discriminative_loss(self, batch: PairBatch, vectors: Tensor) -> Tensor:
        """DPL, (B,). The queue picks the negatives, which are then encoded again, with gradient."""
        negatives, found = self.queue.nearest(vectors, batch.identities, self.config.negatives == "semi-hard")
        negatives[:, 0].masked_fill_(~found, len(SPECIALS) - 1)  # any one token: its loss is not counted
        if needs_fixed_shapes(negatives):
            return hinge(vectors, self.content_mean(negatives), self.config.margin) * found
        lengths, order = (negatives != PAD).sum(-1).sort(stable=True)
        groups = zip(negatives[order].chunk(LENGTH_GROUPS), lengths.chunk(LENGTH_GROUPS), strict=True)
        encoded = torch.cat([self.content_mean(words[:, : int(longest[-1])]) for words, longest in groups])
        return hinge(vectors, encoded[order.argsort()], self.config.margin) * found

    def report(self, batch: PairBatch) -> dict[str, Tensor]:
        """Every term but DPL, which needs the queue."""
        return self.losses(batch)[0]

    def finish(self, sentences: Sequence[str]) -> list[str]:
        """Get ready to ship, given a sample of the training text. Returns the limits that its card adds."""
        return []

    def prepare(self, sentences: Sequence[Paraphrase]) -> Examples[Any]:
        """Word ids. A pair's length is that of its longer side."""
        numbers: dict[str, int] = {}
        sides = [[numbers.setdefault(side.lower(), len(numbers)) for side in p.texts] for p in sentences]
        words, identities = Ragged(self.vocabulary.encode(text.split()) for text in numbers), np.array(sides)

        def batch(indices: Indices, device: torch.device) -> PairBatch:
            indices = whole_batch(indices)  # so that every process pads to the same width
            rows = identities[indices].T.ravel()
            ids, which = (own(torch.from_numpy(array)).to(device) for array in (words.padded(rows), rows))
            if not (extra_pairs := min(self.config.extra_pairs, len(identities))):
                return PairBatch(ids, which, len(numbers))
            # Seeded by the batch, so that a resumed run draws the same.
            drawn = np.random.default_rng(indices).choice(len(identities), extra_pairs, replace=False)
            extra = torch.from_numpy(words.padded(identities[drawn].T.ravel())).to(device)
            return PairBatch(ids, which, len(numbers), extra)

        return Examples(words.lengths[identities].max(1), batch)

    def _encode(self, sentences: list[list[str]]) -> Latents:
        words = Ragged(map(self.vocabulary.encode, sentences))
        syntax, content = (np.empty((len(sentences), size), np.float32) for size in self.space_sizes)
        for group in groups_of_one_length(words.lengths, ROWS_AT_ONCE):
            # Attention's memory grows with the square of the length.
            for rows in np.array_split(group, min(len(group), 1 + words.lengths[group[0]] ** 2 // 4096)):
                ids = torch.from_numpy(words.padded(rows)).to(self.device)
                syntax[rows] = self.syntax_mean(ids).cpu().numpy()
                content[rows] = self.content_mean(ids).cpu().numpy()
        return Latents(syntax, content)
