"""The von Mises-Fisher distribution on the unit sphere, for `torch.distributions`."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch.distributions import Beta, Distribution, constraints, register_kl
from torch.nn.functional import normalize

from synsem.nn.hardware import joined, needs_fixed_shapes, noise, own

ASYMPTOTIC_ORDER = 40  # from here up, four terms of the expansion are good to about 1e-10
# Debye's polynomials u_k(t) = t^k (c_0 + c_1 t² + ...) / d, as (c, d).
DEBYE = (
    ((3, -5), 24),
    ((81, -462, 385), 1152),
    ((30375, -369603, 765765, -425425), 414720),
    ((4465125, -94121676, 349922430, -446185740, 185910725), 39813120),
)


def bessel_terms(order: float, kappa: Tensor) -> tuple[Tensor, Tensor]:
    """ln(I_ν(κ) e^-κ) and I_(ν+1)(κ) / I_ν(κ), for κ > 0 in float64, with gradients and without overflow.

    I_ν is the modified Bessel function. A low order is reached from a high one by the downward recurrence,
    which shrinks errors.
    """
    steps = max(0, math.ceil(ASYMPTOTIC_ORDER - order))
    log_scaled = _debye(order + steps, kappa)
    ratio = torch.exp(_debye(order + steps + 1, kappa) - log_scaled)
    for step in range(steps, 0, -1):
        ratio = kappa / (2 * (order + step) + kappa * ratio)
        log_scaled = log_scaled - ratio.log()
    return log_scaled, ratio


def _debye(order: float, kappa: Tensor) -> Tensor:
    """ln(I_ν(κ) e^-κ) by the expansion for large ν, which holds uniformly in κ."""
    radius = torch.sqrt(order**2 + kappa**2)
    t = order / radius
    series = torch.zeros_like(kappa)
    for k, (coefficients, divisor) in enumerate(DEBYE, 1):
        series = series + sum(c * t ** (2 * i) for i, c in enumerate(coefficients)) / (divisor * radius**k)
    exponent = order**2 / (radius + kappa) - order * torch.asinh(order / kappa)
    return exponent - 0.5 * torch.log(2 * math.pi * radius) + series.log1p()


BLIND_ROUNDS = 32  # of proposals; each is accepted with a chance of over 0.6, so under 1e-12 are left


class _Sphere(constraints.Constraint):
    event_dim = 1

    def check(self, value: Tensor) -> Tensor:
        return (torch.linalg.vector_norm(value, dim=-1) - 1).abs() < 1e-3


class VonMisesFisher(Distribution):
    """p(x) ∝ exp(κ μ·x) for unit vectors x in m dimensions.

    `loc` is the unit vector μ, (..., m), and `concentration` is κ > 0, (...). Values and gradients are
    finite for m from 2 to 1,024 and κ from 1e-3 to 1e5. Scalars are worked out in float64.
    """

    arg_constraints: ClassVar[dict[str, Any]] = {"loc": _Sphere(), "concentration": constraints.positive}
    support = _Sphere()
    has_rsample = True

    def __init__(self, loc: Tensor, concentration: Tensor | float, validate_args: bool | None = None) -> None:
        if loc.dim() < 1 or loc.shape[-1] < 2:
            raise ValueError(f"loc must end in an axis of 2 or more dimensions, not {tuple(loc.shape)}")
        concentration = torch.as_tensor(concentration, dtype=loc.dtype, device=loc.device)
        batch_shape = torch.broadcast_shapes(loc.shape[:-1], concentration.shape)
        self.loc, self.concentration = loc.expand(*batch_shape, -1), concentration.expand(batch_shape)
        self.dimensions = loc.shape[-1]
        super().__init__(batch_shape, loc.shape[-1:], validate_args)

    def expand(self, batch_shape: Sequence[int], _instance: Any = None) -> "VonMisesFisher":
        """The same distribution over a larger batch."""
        return VonMisesFisher(self.loc, self.concentration.expand(tuple(batch_shape)), self._validate_args)

    @property
    def mode(self) -> Tensor:
        """μ."""
        return self.loc

    @property
    def mean(self) -> Tensor:
        """A μ, which lies inside the sphere."""
        return self._rounded(self._scalars()[2])[..., None] * self.loc

    def log_prob(self, value: Tensor) -> Tensor:
        """The log-density with respect to the sphere's surface measure."""
        if self._validate_args:
            self._validate_sample(value)
        gap = (value - self.loc).square().sum(-1) / 2  # 1 - μ·x, without the cancellation near μ
        return self._rounded(self._scalars()[1]) - self.concentration * gap

    def entropy(self) -> Tensor:
        """In nats."""
        return self._rounded(self._entropy())

    def kl_to_uniform(self) -> Tensor:
        """KL to the uniform distribution on the sphere: its log-area, less this entropy."""
        half = self.dimensions / 2
        return self._rounded(math.log(2) + half * math.log(math.pi) - math.lgamma(half) - self._entropy())

    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        """Exact samples, by Wood's (1994) rejection scheme for w = μ·x and a uniform direction around μ.

        Gradients to μ are unbiased. Those to κ hold the accepted proposal fixed and leave out the term
        for the rejection step, as Chen et al. (2019) do. That makes d E[μ·x] / dκ too small, most of all
        where κ is near m: by up to about 30% at m = 3, 8% at m = 10 and 2% at m = 50.
        """
        shape = self._extended_shape(torch.Size(sample_shape))
        kappa, n = _precise(self.concentration).expand(shape[:-1]), self.dimensions - 1
        b = n / (2 * kappa + torch.sqrt(4 * kappa**2 + n**2))
        e = own(_accepted_proposals(joined(kappa.detach()), joined(b.detach()), n))
        scale = 1 - (1 - b) * e
        along, across = (1 - (1 + b) * e) / scale, 2 * b.sqrt() * (e * (1 - e)).sqrt() / scale  # w, √(1 - w²)
        around = noise(torch.randn, shape, dtype=self.loc.dtype, device=self.loc.device)
        for _ in range(2):  # the second pass mends rounding where the noise lay nearly along μ
            around = normalize(around - (around * self.loc).sum(-1, keepdim=True) * self.loc, dim=-1)
        return self._rounded(along)[..., None] * self.loc + self._rounded(across)[..., None] * around

    def _scalars(self) -> tuple[Tensor, Tensor, Tensor]:
        """κ, the log-density at the mode, and A = E[μ·x]."""
        kappa, half = _precise(self.concentration), self.dimensions / 2
        log_scaled, ratio = bessel_terms(half - 1, kappa)
        return kappa, (half - 1) * kappa.log() - half * math.log(2 * math.pi) - log_scaled, ratio

    def _entropy(self) -> Tensor:
        kappa, log_peak, ratio = self._scalars()
        return kappa * (1 - ratio) - log_peak

    def _rounded(self, precise: Tensor) -> Tensor:
        return precise.to(self.loc.dtype).to(self.loc.device)


@register_kl(VonMisesFisher, VonMisesFisher)
def _kl(p: VonMisesFisher, q: VonMisesFisher) -> Tensor:
    ratio, (kappa, log_peak, _) = p._scalars()[2], q._scalars()
    gap = (_precise(p.loc) - _precise(q.loc)).square().sum(-1) / 2
    return p._rounded(kappa * (1 - ratio * (1 - gap)) - log_peak - p._entropy())


def _precise(values: Tensor) -> Tensor:
    return (values.cpu() if values.is_mps else values).double()  # MPS has no float64


def _accepted_proposals(kappa: Tensor, b: Tensor, n: int) -> Tensor:
    a = (n + 2 * kappa + torch.sqrt(4 * kappa**2 + n**2)) / 4
    d = 4 * a * b / (1 + b) - n * math.log(n)
    proposal = Beta(kappa.new_full((), n / 2), kappa.new_full((), n / 2), validate_args=False)

    def is_rejected(e: Tensor) -> Tensor:
        t = 2 * a * b / (1 - (1 - b) * e)
        return n * t.log() - t + d <= torch.rand_like(t).log()

    if needs_fixed_shapes(kappa):  # all rounds at once, with no look at how they went
        rounds = proposal.sample((BLIND_ROUNDS, *kappa.shape))
        return rounds.take_along_dim(is_rejected(rounds).int().argmin(0, keepdim=True), 0)[0]
    e, waiting = torch.full_like(kappa, 0.5), kappa.isfinite()  # a NaN would never be accepted
    while waiting.any():
        e = torch.where(waiting, proposal.sample(kappa.shape), e)
        waiting = waiting & is_rejected(e)
    return e
