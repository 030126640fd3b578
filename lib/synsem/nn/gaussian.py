"""Diagonal Gaussian posteriors against the prior N(0, I). Information is in nats per sentence."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

from synsem.nn.hardware import noise


class Gaussian(NamedTuple):
    """One diagonal Gaussian per sentence."""

    mean: Tensor  # (B, Z)
    log_var: Tensor  # (B, Z)


class GaussianHead(nn.Linear):
    """A linear map from a state to a posterior, which stays in float32 under mixed precision."""

    def __init__(self, state_size: int, latent_size: int) -> None:
        super().__init__(state_size, 2 * latent_size)

    def forward(self, state: Tensor) -> Gaussian:  # type: ignore[override]
        """(B, H) to B Gaussians."""
        return Gaussian(*super().forward(state).float().chunk(2, dim=-1))


def reparameterise(q: Gaussian) -> Tensor:
    """One sample per sentence, as a differentiable function of the mean and the variance."""
    return q.mean + torch.exp(q.log_var / 2) * noise(torch.randn, q.mean.shape, device=q.mean.device)


def kl_to_standard_normal(q: Gaussian) -> Tensor:
    """KL(q || N(0, I)) of each sentence, (B,)."""
    return 0.5 * (q.mean**2 + q.log_var.exp() - 1 - q.log_var).sum(-1)


def active_units(q: Gaussian, threshold: float = 0.01) -> int:
    """How many dimensions have a mean that varies from sentence to sentence (Burda et al. 2016)."""
    return int((q.mean.var(dim=0, correction=0) > threshold).sum())


def mutual_information(q: Gaussian) -> Tensor:
    """I(x; z) = E[log q(z|x) - log q(z)], with q(z) the mixture of these B posteriors: at most ln B."""
    z, precision = reparameterise(q).double(), torch.exp(-q.log_var.double())
    mean = q.mean.double()
    squares = z**2 @ precision.T - 2 * z @ (mean * precision).T + (mean**2 * precision).sum(-1)
    log_q = -0.5 * (squares + q.log_var.sum(-1))  # (B, B): sample i under posterior j, less a constant
    return (log_q.diagonal() - log_q.logsumexp(dim=1)).mean() + math.log(len(z))
