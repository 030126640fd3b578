"""From pooled components to posteriors. Each component has a local latent, and may have a global one."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, softplus

from synsem.nn.gaussian import Gaussian
from synsem.nn.von_mises_fisher import VonMisesFisher


class ComponentLinear(nn.Module):
    """A linear map per latent. A local latent reads its own component, a global one the mean of all."""

    def __init__(self, state_size: int, size: int, components: int, with_global: bool) -> None:
        super().__init__()
        scopes, bound = 1 + with_global, state_size**-0.5
        self.weight = nn.Parameter(torch.empty(scopes, components, state_size, size).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(scopes, components, size))

    def forward(self, pooled: Tensor) -> Tensor:
        """(B, K, H) to (B, S, K, size) in float32. Along S, the local latent comes before the global."""
        read = torch.stack([pooled, pooled.mean(1, keepdim=True).expand_as(pooled)][: len(self.weight)], 1)
        return torch.einsum("bskh,skhz->bskz", read, self.weight).float() + self.bias


class SphereHead(nn.Module):
    """von Mises-Fisher posteriors: μ is a unit-normalised linear map, and κ = 1 + scale softplus(linear)."""

    def __init__(self, state_size: int, size: int, components: int, with_global: bool, scale: float) -> None:
        super().__init__()
        self.linear, self.scale = ComponentLinear(state_size, size + 1, components, with_global), scale
        with torch.no_grad():  # a global direction starts near a constant, so the product follows the local
            self.linear.bias[1:, :, :-1] = 1

    def forward(self, pooled: Tensor) -> VonMisesFisher:
        """(B, K, H) to a batch (B, S, K) of distributions."""
        outputs = self.linear(pooled)
        concentration = 1 + self.scale * softplus(outputs[..., -1])
        return VonMisesFisher(normalize(outputs[..., :-1], dim=-1), concentration, validate_args=False)


class NormalHead(nn.Module):
    """Gaussian posteriors, behind one ReLU layer if `hidden`."""

    def __init__(self, state_size: int, size: int, components: int, with_global: bool, hidden: bool) -> None:
        super().__init__()
        self.hidden = nn.Sequential(nn.Linear(state_size, state_size), nn.ReLU()) if hidden else nn.Identity()
        self.linear = ComponentLinear(state_size, 2 * size, components, with_global)
        with torch.no_grad():  # at unit variance, the noise would drown an untrained mean
            self.linear.bias[..., size:] = -4

    def forward(self, pooled: Tensor) -> Gaussian:
        """(B, K, H) to means and log-variances (B, S, K, size)."""
        return Gaussian(*self.linear(self.hidden(pooled)).chunk(2, dim=-1))


def content_vector(directions: Tensor) -> Tensor:
    """Unit vectors (B, S, K, m) to (B, K m): local ⊙ global, scaled so that an entry is about 1."""
    return (directions * math.sqrt(directions.shape[-1])).prod(1).flatten(1)


def syntax_vector(values: Tensor) -> Tensor:
    """Gaussian values (B, S, K, m) to (B, K m): local + global."""
    return values.sum(1).flatten(1)
