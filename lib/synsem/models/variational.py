"""What the VAE, DSS-VAE and TA-VAE share: two Gaussian spaces, their prior, and the annealed ELBO."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

import torch
from pydantic import Field, NonNegativeFloat
from torch import Tensor

from synsem.models.autoencoder import Autoencoder, AutoencoderConfig, WordBatch, halves
from synsem.models.base import SPACES, Latents
from synsem.nn.gaussian import Gaussian, kl_to_standard_normal
from synsem.nn.trainable import means as means


class VariationalConfig(AutoencoderConfig):
    """The defaults are the thesis's."""

    word_dropout: float = Field(default=0.5, ge=0, le=1)
    kl_syntax: NonNegativeFloat = 1.0  # λ_s
    kl_content: NonNegativeFloat = 1.0  # λ_c
    anneal_midpoint: float = Field(default=0.2, ge=0, le=1)  # share of the steps; 0 turns annealing off


def annealing(progress: float, midpoint: float) -> float:
    """The factor a on the KL terms: a sigmoid from 0 to 1 that passes 1/2 at `midpoint`.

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
        """J_vae = NLL + a (λ_s KL_s + λ_c KL_c) as "loss", and its parts; nats per sentence, each (B,)."""
        nll = self.nll(torch.cat([z["syntax"], z["content"]], dim=-1), batch)
        kl_syntax, kl_content = kl_to_standard_normal(q["syntax"]), kl_to_standard_normal(q["content"])
        a = annealing(progress, self.config.anneal_midpoint) if self.training else 1.0
        loss = nll + a * (self.config.kl_syntax * kl_syntax + self.config.kl_content * kl_content)
        return {"loss": loss, "nll": nll, "kl_syntax": kl_syntax, "kl_content": kl_content}

    def _prior(self, n: int, generator: torch.Generator) -> Latents:
        return halves(torch.randn(n, self.config.latent_size, generator=generator).numpy())
