"""VGVAE (Chen et al. 2019): content on a sphere, syntax in a Gaussian, and three losses that part them."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Literal, NamedTuple

import torch
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import normalize, pad

from synsem.errors import InputError
from synsem.models.base import SPACES, Latents, Search
from synsem.models.pair_decoders import BagDecoder, Decoded, LSTMDecoder, SharedSoftmax, WordPosition
from synsem.models.pair_encoders import (
    BiLSTMAverage,
    NormalHead,
    Pooling,
    PositionalSum,
    Reader,
    Reading,
    content_vector,
    syntax_vector,
)
from synsem.models.paraphrase_model import PairBatch, ParaphraseConfig, ParaphraseModel, partners
from synsem.nn.gaussian import Gaussian, kl_to_standard_normal, reparameterise
from synsem.nn.von_mises_fisher import VonMisesFisher
from synsem.text.vocabulary import PAD, Vocabulary

FLOOR = 0.01  # added to each variance, as a share of their mean, so that idle directions stay small


class Whitening(nn.Module):
    """An invertible change of coordinates after which no few directions decide a cosine.

    It is the identity until it is fitted.
    """

    centre: Tensor  # (Z,)
    basis: Tensor  # (Z * Z,): flat, so that shipping does not round it

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(size))
        self.register_buffer("basis", torch.eye(size).flatten())

    def fit(self, vectors: Tensor) -> None:
        """Centre these vectors (n, Z), and give every direction about the same variance."""
        if len(vectors) < 2 or not vectors.var(0).any():
            raise InputError("whitening needs at least two sentences that differ")
        variances, directions = torch.linalg.eigh(vectors.cpu().double().T.cov())
        scales = (variances.clamp(min=0) + FLOOR * variances.mean()).rsqrt()
        self.centre.copy_(vectors.mean(0))
        # At length 1 on average, rounding errors stay as small as they were.
        self.basis.copy_(((directions * scales @ directions.T).flatten() / len(scales) ** 0.5).float())

    def forward(self, vectors: Tensor) -> Tensor:
        """(B, Z) to the new coordinates."""
        return (vectors - self.centre) @ self.basis.view(len(self.centre), -1)

    def inverse(self, vectors: Tensor) -> Tensor:
        """And back."""
        return vectors @ torch.linalg.inv(self.basis.view(len(self.centre), -1)) + self.centre


class VGVAEConfig(ParaphraseConfig):
    """A loss is switched off by giving it the weight 0."""

    encoder: Literal["average", "lstm", "positional"] = "lstm"  # of syntax; content is always an average
    pooling: Literal["mean", "positions"] = "mean"  # of the syntax BiLSTM's states
    decoder: Literal["bag", "lstm"] = "lstm"
    decoder_size: PositiveInt = 100  # of the LSTM, and of every ReLU layer
    output_size: PositiveInt = 100  # of the word vectors in the softmax
    normaliser: Literal["sampled", "exact"] = "sampled"  # of the softmax, in training
    previous_word_dropout: float = Field(default=0.0, ge=0, le=1)  # at 1, the LSTM never sees a word
    mask_sees_word: bool = True  # in a bag-of-words decoder of several components
    kl_syntax: NonNegativeFloat = 1e-3
    syntax_rate: NonNegativeFloat = 0.0  # nats; λ_z weighs |KL_z - this|, so that models can share a rate
    kl_content: NonNegativeFloat = 1e-4
    prl: NonNegativeFloat = 1.0
    wpl: NonNegativeFloat = 1.0


def syntax_pooling(config: VGVAEConfig) -> Pooling | None:
    """What the syntax encoder has in place of a plain average."""
    sizes = config.embedding_size, config.encoder_size
    if config.encoder == "lstm":
        return BiLSTMAverage(*sizes, config.max_length if config.pooling == "positions" else 0)
    return PositionalSum(*sizes, config.max_length) if config.encoder == "positional" else None


class Inferred(NamedTuple):
    """Both encoders' work on B sentences. A latent is (B, S, K, m), where VGVAE has S = K = 1."""

    readings: dict[str, Reading]
    q_content: VonMisesFisher
    q_syntax: Gaussian
    u: Tensor  # a sample of q_syntax


class VGVAE(ParaphraseModel):
    """y ~ vMF holds the content, and z ~ Gaussian the syntax."""

    name, title = "vgvae", "VGVAE"
    config_class = VGVAEConfig
    with_global = False

    def __init__(self, config: VGVAEConfig, vocabulary: Vocabulary) -> None:
        content, syntax = self.readers(config, len(vocabulary))
        super().__init__(config, vocabulary, content, self.with_global)
        self.syntax_reader, components = syntax, syntax.components
        hidden = config.encoder == "lstm" and config.pooling == "mean"
        self.syntax_head = NormalHead(
            syntax.size, config.vector_size // components, components, self.with_global, hidden
        )
        softmax = SharedSoftmax(config.output_size, vocabulary.counts, config.normaliser == "sampled")
        sizes = config.embedding_size, config.vector_size, config.decoder_size
        self.decoder = (
            LSTMDecoder(*sizes, components, softmax, config.previous_word_dropout)
            if config.decoder == "lstm"
            else BagDecoder(*sizes, components, softmax, config.mask_sees_word)
        )
        self.word_position = WordPosition(*sizes, config.max_length)
        self.whitening = Whitening(config.vector_size)

    @staticmethod
    def readers(config: VGVAEConfig, words: int) -> tuple[Reader, Reader]:
        """The content reader and the syntax reader, each with embeddings of its own."""
        size = config.embedding_size
        return Reader(words, size), Reader(words, size, syntax_pooling(config))

    @property
    def space_sizes(self) -> tuple[int, int]:
        """`vector_size` each."""
        return self.config.vector_size, self.config.vector_size

    def infer(self, words: Tensor) -> Inferred:
        """Read the sentences twice, once for each space."""
        content, syntax = self.content_reader(words), self.syntax_reader(words)
        q_syntax = self.syntax_head(syntax.pooled)
        readings = {"content": content, "syntax": syntax}
        return Inferred(readings, self.content_head(content.pooled), q_syntax, reparameterise(q_syntax))

    def losses(self, batch: PairBatch) -> tuple[dict[str, Tensor], Tensor]:
        """NLL + λ_y KL_y + λ_z KL_z + PRL + WPL for each sentence, from one sample of each latent."""
        config, q = self.config, self.infer(batch.words)
        y, z = content_vector(q.q_content.rsample()), syntax_vector(q.u)
        contents = torch.stack([y, partners(y)] if config.prl else [y], dim=1)  # its own, its paraphrase's
        decoded = self.decoder(self.syntax_reader.embedding, contents, z, batch.words)
        terms = dict(zip(("nll", "prl"), self.surprise(decoded, q).T, strict=False))
        terms["kl_content"] = q.q_content.kl_to_uniform().sum((1, 2))
        terms["kl_syntax"] = kl_to_standard_normal(q.q_syntax).sum((1, 2))
        if config.wpl:
            terms["wpl"] = self.word_position(q.readings["syntax"].embedded, z, batch.words != PAD)
        costs = terms | {"kl_syntax": (terms["kl_syntax"] - config.syntax_rate).abs()}
        loss = sum(value * (1 if name == "nll" else getattr(config, name)) for name, value in costs.items())
        penalty, others = self.penalty(batch, q, decoded)
        return {"loss": penalty + loss, **terms, **others}, content_vector(q.q_content.loc)

    def surprise(self, decoded: Decoded, q: Inferred) -> Tensor:
        """-mean_t Σ_k g_t^k log p_k(x_t) in nats per token, (B, R). g is the mean of both spaces' masks."""
        g = (q.readings["content"].log_masks.exp() + q.readings["syntax"].log_masks.exp()) / 2
        words = decoded.real[:, 1:] if decoded.real.shape[1] > g.shape[1] else decoded.real
        g = g.where(words[..., None], 1 / g.shape[2])  # </s> has no mask, so it is shared out evenly
        g = pad(g, (0, 0, 0, decoded.real.shape[1] - g.shape[1]), value=1 / g.shape[2])
        per_token = (decoded.log_probs * g[:, :, None]).sum(-1)  # (B, T', R)
        return -(per_token * decoded.real[..., None]).sum(1) / decoded.real.sum(1, keepdim=True)

    def penalty(self, batch: PairBatch, q: Inferred, decoded: Decoded) -> tuple[Tensor, dict[str, Tensor]]:
        """What a subclass adds to the loss, and its terms for the log."""
        return q.u.new_zeros(()), {}

    def syntax_mean(self, words: Tensor) -> Tensor:
        """(B, Z), whitened if `whiten_syntax` was called."""
        return self.whitening(syntax_vector(self.syntax_head(self.syntax_reader(words).pooled).mean))

    def whiten_syntax(self, sentences: Iterable[str]) -> None:
        """From now on, give syntax vectors in coordinates in which these sentences' are uncorrelated.

        Cosines change. What the model writes does not, since decoding maps the vectors back.
        """
        vectors = torch.from_numpy(self.encode(sentences).syntax).to(self.device)
        self.whitening.fit(self.whitening.inverse(vectors))

    def finish(self, sentences: Sequence[str]) -> list[str]:
        """Whiten the syntax vectors."""
        self.whiten_syntax(sentences)
        return [
            "Its syntax vectors are whitened on training sentences, which neither paper does.",
            "It was tuned for its vectors. It can write, but loses words and often writes poor English.",
        ]

    def posteriors(self, batch: PairBatch) -> dict[str, Gaussian]:
        """The syntax space, as the only Gaussian one."""
        q = self.syntax_head(self.syntax_reader(batch.words).pooled)
        return {"syntax": Gaussian(q.mean.flatten(1), q.log_var.flatten(1))}

    def _prior(self, n: int, generator: torch.Generator) -> Latents:
        components = self.syntax_reader.components
        shape = (n, 1 + self.with_global, components, self.config.vector_size // components)
        syntax, content = (torch.randn(shape, generator=generator) for _ in SPACES)
        whitened = self.whitening(syntax_vector(syntax).to(self.device)).cpu()
        return Latents(whitened.numpy(), content_vector(normalize(content, dim=-1)).numpy())

    def _decode(self, z: Latents, search: Search) -> list[str]:
        if not isinstance(self.decoder, LSTMDecoder):
            raise InputError(
                f"this {self.title} has a bag-of-words decoder, which cannot put words in order: "
                "train one with decoder: lstm to write sentences"
            )
        y, syntax = (torch.from_numpy(vectors).to(self.device) for vectors in (z.content, z.syntax))
        step = partial(self.decoder.step, self.syntax_reader.embedding)
        return self._write(step, self.decoder.initial_state(y, self.whitening.inverse(syntax)), search)
