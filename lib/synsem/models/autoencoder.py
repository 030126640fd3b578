"""What the models that learn from single sentences share: a GRU that reads, and one that writes back."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor, nn

from synsem.models.base import ROWS_AT_ONCE, SPACES, Latents, Search, SentenceModel
from synsem.nn.decoder import Decoder
from synsem.nn.examples import Examples, Indices, Ragged, groups_of_one_length
from synsem.nn.fused.gru import gru_states
from synsem.nn.gaussian import Gaussian, kl_to_standard_normal
from synsem.nn.trainable import ModelConfig, Parsed
from synsem.text.vocabulary import Vocabulary
from synsem.trees.brackets import words_of

ADAPTIVE_CUTOFFS = (510, 2558)


class AutoencoderConfig(ModelConfig):
    """Sizes. The latent is the total, half for each space."""

    embedding_size: PositiveInt = 128
    hidden_size: PositiveInt = 128
    latent_size: int = Field(default=128, gt=0, multiple_of=2)
    word_dropout: float = Field(default=0.0, ge=0, le=1)
    softmax: Literal["adaptive", "exact"] = "adaptive"
    latent_at_every_step: bool = False  # the thesis uses z only to start the decoder


class WordBatch(NamedTuple):
    """Sentences as ids."""

    words: Tensor  # (B, T), padded with 0
    lengths: Tensor  # (B,)


def last_state(states: Tensor, lengths: Tensor) -> Tensor:
    """Each sentence's state at its final word: (B, T, H) to (B, H)."""
    return states[torch.arange(len(states), device=states.device), lengths - 1]


class Autoencoder(SentenceModel):
    """Subclasses say how the encoder's states become z, and what the loss is."""

    def __init__(self, config: AutoencoderConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        cutoffs = ADAPTIVE_CUTOFFS if config.softmax == "adaptive" else ()
        self.embedding = nn.Embedding(len(vocabulary), config.embedding_size)
        nn.init.normal_(self.embedding.weight, std=0.3)
        self.encoder = nn.GRU(config.embedding_size, config.hidden_size, batch_first=True)
        self.decoder = Decoder(
            self.embedding, config.hidden_size, config.latent_size, cutoffs, config.latent_at_every_step
        )

    @abstractmethod
    def latent_mean(self, batch: WordBatch) -> Tensor:
        """The sentence's vector with no noise, (B, Z): the syntax half, then the content half."""

    @property
    def space_sizes(self) -> tuple[int, int]:
        """Half of the latent each."""
        return self.config.latent_size // 2, self.config.latent_size // 2

    def read(self, batch: WordBatch) -> Tensor:
        """The encoder's state after each word, (B, T, H)."""
        return gru_states(self.encoder, self.embedding, batch.words)

    def nll(self, z: Tensor, batch: WordBatch) -> Tensor:
        """-log p(x | z) in nats per sentence, (B,), with word dropout while training."""
        dropout = self.config.word_dropout if self.training else 0.0
        return self.decoder.nll(self.embedding, z, batch.words, batch.lengths, dropout)

    def prepare(self, sentences: Sequence[Parsed]) -> Examples[Any]:
        """Word ids."""
        words = Ragged(self.vocabulary.encode(words_of(sentence.tree)) for sentence in sentences)
        return Examples(words.lengths, partial(word_batch, words))

    def batch_of(self, sentences: Sequence[Parsed]) -> Any:
        """These sentences as one padded batch, for looking at a loss by hand."""
        return self.prepare(sentences).batch(np.arange(len(sentences)), self.device)

    def _encode(self, sentences: list[list[str]]) -> Latents:
        words = Ragged(map(self.vocabulary.encode, sentences))
        z = np.empty((len(sentences), self.config.latent_size), np.float32)
        for group in groups_of_one_length(words.lengths, ROWS_AT_ONCE):
            z[group] = self.latent_mean(word_batch(words, group, self.device)).cpu().numpy()
        return halves(z)

    def _decode(self, z: Latents, search: Search) -> list[str]:
        joined = torch.from_numpy(np.concatenate([z.syntax, z.content], axis=1))
        state = self.decoder.initial_state(joined.to(self.device))
        return self._write(partial(self.decoder.step, self.embedding), state, search)


def halves(z: np.ndarray) -> Latents:
    """A joint latent (n, Z) as its two spaces."""
    syntax, content = np.split(z, 2, axis=1)
    return Latents(syntax.copy(), content.copy())


def word_batch(words: Ragged, indices: Indices, device: torch.device) -> WordBatch:
    """The chosen rows of word ids, padded."""
    arrays = (words.padded(indices), words.lengths[indices])
    return WordBatch(*(torch.from_numpy(array).to(device) for array in arrays))


# What the VAE, DSS-VAE and TA-VAE share: two Gaussian spaces, their prior, and the annealed ELBO.


class VariationalConfig(AutoencoderConfig):
    """The defaults are the thesis's."""

    word_dropout: float = Field(default=0.5, ge=0, le=1)
    kl_syntax: NonNegativeFloat = 1.0  # λ_s
    kl_content: NonNegativeFloat = 1.0  # λ_c
    anneal_midpoint: float = Field(default=0.2, ge=0, le=1)  # share of the steps; 0 turns annealing off


def annealing(progress: float, midpoint: float) -> float:
    """The factor β on the KL terms: a sigmoid from 0 to 1 that passes 1/2 at `midpoint`.

    With the midpoint at step 5,000 it is Bao et al.'s sigmoid(0.0025 (step - 5000)).
    """
    return 1 / (1 + math.exp(-12.5 * (progress / midpoint - 1))) if midpoint else 1.0


class VariationalAutoencoder(Autoencoder):
    """Subclasses say how the encoder's states become the two posteriors."""

    @abstractmethod
    def posteriors(self, batch: Any) -> dict[str, Gaussian]:
        """q(z | x) for "syntax" and for "content"."""

    def latent_mean(self, batch: WordBatch) -> Tensor:
        """The posterior means, joined."""
        q = self.posteriors(batch)
        return torch.cat([q[space].mean for space in SPACES], dim=-1)

    def elbo_terms(
        self, batch: WordBatch, q: Mapping[str, Gaussian], z: Mapping[str, Tensor], progress: float
    ) -> dict[str, Tensor]:
        """J_vae = NLL + β (λ_s KL_s + λ_c KL_c) as "loss", and its parts; nats per sentence, each (B,)."""
        nll = self.nll(torch.cat([z["syntax"], z["content"]], dim=-1), batch)
        kl_syntax, kl_content = kl_to_standard_normal(q["syntax"]), kl_to_standard_normal(q["content"])
        beta = annealing(progress, self.config.anneal_midpoint) if self.training else 1.0
        loss = nll + beta * (self.config.kl_syntax * kl_syntax + self.config.kl_content * kl_content)
        return {"loss": loss, "nll": nll, "kl_syntax": kl_syntax, "kl_content": kl_content}

    def _prior(self, n: int, generator: torch.Generator) -> Latents:
        return halves(torch.randn(n, self.config.latent_size, generator=generator).numpy())
