"""DecVAE (Li et al. 2021): VGVAE with each latent cut into K components, which attention feeds."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Self

import torch
from pydantic import Field, NonNegativeFloat, PositiveInt, model_validator
from torch import Tensor

from synsem.config import Config
from synsem.models.base import SPACES, tokens_of
from synsem.models.pair_decoders import Decoded
from synsem.models.pair_encoders import MaskAttention, Pooling, Reader, imbalance, mask_kl, usage
from synsem.models.paraphrase_model import PairBatch
from synsem.models.vgvae import VGVAE, Inferred, VGVAEConfig, syntax_pooling
from synsem.nn.gaussian import Gaussian
from synsem.nn.hardware import joined, mixed_precision
from synsem.text.vocabulary import PAD

# Total correlation from one minibatch: by Chen et al.'s (2018) split of the KL, or by a Gaussian fit.


class KLSplit(NamedTuple):
    """Nats per sentence. In expectation the three add up to KL(q(u|x) || N(0, I))."""

    mutual_information: Tensor
    total_correlation: Tensor
    dimension_kl: Tensor


def log_density(u: Tensor, q: Gaussian) -> Tensor:
    """log q(u_d) for each dimension d."""
    return -0.5 * ((u - q.mean) ** 2 * torch.exp(-q.log_var) + (q.log_var + math.log(2 * math.pi)))


def mixture_weights(size: int, corpus_size: int, device: torch.device) -> Tensor:
    """ln w_ij, (M, M): a sample's own sentence is 1 of N, and the other M - 1 stand for the other N - 1."""
    corpus_size = max(corpus_size, size)
    others = (corpus_size - 1) / (corpus_size * max(1, size - 1))
    return torch.full((size, size), others, device=device).fill_diagonal_(1 / corpus_size).log()


def split_kl(q: Gaussian, u: Tensor, corpus_size: int) -> KLSplit:
    """From M posteriors (M, K, D) and a sample u of each; every part is (M,), summed over the K groups."""
    log_q = log_density(u[:, None], q)  # (M, M, K, D): sample i under the posterior of sentence j
    log_w = mixture_weights(len(u), corpus_size, u.device)[..., None]
    own = log_density(u, q).sum((1, 2))  # log q(u | x)
    joint = (log_w + log_q.sum(-1)).logsumexp(1).sum(-1)  # log q(u)
    marginals = (log_w[..., None] + log_q).logsumexp(1).sum((1, 2))  # Σ_d log q(u_d)
    prior = log_density(u, Gaussian(u.new_zeros(()), u.new_zeros(()))).sum((1, 2))
    return KLSplit(own - joint, joint - marginals, marginals - prior)


def fitted_total_correlation(q: Gaussian) -> Tensor:
    """The TC of a Gaussian with the moments of the aggregate of M posteriors (M, K, D), summed over K.

    `split_kl` books all information past ln N as TC. This has no such ceiling, but sees only linear ties.
    """
    with mixed_precision(q.mean.device, False):
        centred = (q.mean - q.mean.mean(0)).transpose(0, 1)  # (K, M, D)
        covariance = centred.mT @ centred / len(q.mean) + q.log_var.exp().mean(0).diag_embed()
        root = torch.linalg.cholesky_ex(covariance).L
        variances, pivots = (matrix.diagonal(dim1=1, dim2=2) for matrix in (covariance, root))
        return (variances.log() / 2 - pivots.log()).sum()


class ComponentConfig(Config):
    """How a space is cut into components."""

    vector_size: int = Field(default=50, ge=2)
    components: PositiveInt = 5  # K
    attention: bool = True  # without it, every component gets an equal share of every token
    convolution: bool = True

    @model_validator(mode="after")
    def _components_fit(self) -> Self:
        if self.vector_size % self.components or self.vector_size < 2 * self.components:
            raise ValueError(
                f"vector_size, {self.vector_size}, must split evenly into {self.components} components "
                "of 2 or more dimensions"
            )
        return self


class DecVAEConfig(ComponentConfig, VGVAEConfig):
    """Li et al. give γ alone; K and β are our reading."""

    beta: NonNegativeFloat = 5.0  # β, on the total correlation; at 1 the KL is the ordinary one
    gamma: NonNegativeFloat = 0.2  # γ, on the mask KL
    balance: NonNegativeFloat = 0.0  # our addition, on a penalty for leaving components unused
    estimator: Literal["split", "fit"] = "split"  # of the total correlation; the split saturates
    estimator_size: int = Field(default=60, ge=2)  # sentences in the KL split, whose cost is their square


def masked_reader(config: Any, words: int, pooling: Pooling | None, *, positions: bool) -> Reader:
    """A reader of K components. `config` is a `ComponentConfig` and a `ParaphraseConfig`."""
    attention = None
    if config.attention and config.components > 1:
        attention = MaskAttention(
            config.embedding_size,
            config.components,
            convolution=config.convolution,
            positions=config.max_length if positions else 0,
        )
    return Reader(words, config.embedding_size, pooling, config.components, attention)


class DecVAE(VGVAE):
    """Each component has a local and a global latent in each space, and explains its own share of words."""

    name, title = "decvae", "DecVAE"
    config_class = DecVAEConfig
    with_global = True

    @staticmethod
    def readers(config: VGVAEConfig, words: int) -> tuple[Reader, Reader]:
        """Two attention layers. Only the syntax one is told where a word stands."""
        content = masked_reader(config, words, None, positions=False)
        return content, masked_reader(config, words, syntax_pooling(config), positions=True)

    def penalty(self, batch: PairBatch, q: Inferred, decoded: Decoded) -> tuple[Tensor, dict[str, Tensor]]:
        """γ (mask KL of both spaces) + λ_z (β - 1) TC. The closed-form KL already holds one TC."""
        real = batch.words != PAD
        masks = torch.add(
            *(mask_kl(q.readings[space].log_masks, decoded.log_masks, real) for space in SPACES)
        )
        terms = self.total_correlation(q, batch.corpus_size)
        extra = self.config.kl_syntax * (self.config.beta - 1) * terms["total_correlation"].mean()
        if self.config.balance:
            unevenness = sum(imbalance(q.readings[space].log_masks, real) for space in SPACES)
            extra = extra + self.config.balance * unevenness
        return self.config.gamma * masks + extra, {"mask_kl": masks, **terms}

    def total_correlation(self, q: Inferred, corpus_size: int) -> dict[str, Tensor]:
        """That of u = (z^k, z0^k), summed over k, with the rest of the KL split if that is the estimator."""
        mean, log_var, u = (joined(part).transpose(1, 2).flatten(2) for part in (*q.q_syntax, q.u))
        if self.config.estimator == "fit":
            return {"total_correlation": fitted_total_correlation(Gaussian(mean, log_var)).expand(len(q.u))}
        chosen = slice(self.config.estimator_size)
        return split_kl(Gaussian(mean[chosen], log_var[chosen]), u[chosen], corpus_size)._asdict()

    def report(self, batch: PairBatch) -> dict[str, Tensor]:
        """Also each component's share of the tokens, and the masks' entropy in nats."""
        terms, real = super().report(batch), batch.words != PAD
        for space, log_masks in self.infer_masks(batch.words).items():
            terms |= {f"usage_{space}_{k}": share for k, share in enumerate(usage(log_masks, real).T, 1)}
            entropies = -(log_masks.exp() * log_masks).sum(-1)
            terms[f"mask_entropy_{space}"] = (entropies * real).sum(-1) / real.sum(-1)
        return terms

    @torch.inference_mode()
    def masks(self, sentence: str) -> tuple[Sequence[str], dict[str, Any]]:
        """The sentence's tokens, and for each space an array (T, K) whose rows add up to 1."""
        tokens = tokens_of(sentence, 0)
        readings = self.infer_masks(torch.tensor([self.vocabulary.encode(tokens)], device=self.device))
        return tokens, {space: log_masks[0].exp().cpu().numpy() for space, log_masks in readings.items()}

    def infer_masks(self, words: Tensor) -> dict[str, Tensor]:
        """log f (B, T, K) by space."""
        return {space: getattr(self, f"{space}_reader")(words).log_masks for space in SPACES}
