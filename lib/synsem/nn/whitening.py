"""An invertible change of coordinates after which no few directions decide a cosine."""

import torch
from torch import Tensor, nn

from synsem.errors import InputError

FLOOR = 0.01  # added to each variance, as a share of their mean, so that idle directions stay small


class Whitening(nn.Module):
    """The identity until it is fitted."""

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
