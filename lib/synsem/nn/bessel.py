"""The modified Bessel function I_ν(κ), with gradients and without overflow."""

import math

import torch
from torch import Tensor

ASYMPTOTIC_ORDER = 40  # from here up, four terms of the expansion are good to about 1e-10
# Debye's polynomials u_k(t) = t^k (c_0 + c_1 t² + ...) / d, as (c, d).
DEBYE = (
    ((3, -5), 24),
    ((81, -462, 385), 1152),
    ((30375, -369603, 765765, -425425), 414720),
    ((4465125, -94121676, 349922430, -446185740, 185910725), 39813120),
)


def bessel_terms(order: float, kappa: Tensor) -> tuple[Tensor, Tensor]:
    """ln(I_ν(κ) e^-κ) and I_(ν+1)(κ) / I_ν(κ), for κ > 0 in float64.

    A low order is reached from a high one by the downward recurrence, which shrinks errors.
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
