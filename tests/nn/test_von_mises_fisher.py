import math

import numpy as np
import pytest
import torch
from scipy import integrate, special, stats
from torch.distributions import kl_divergence
from torch.nn.functional import normalize
from torch.testing import assert_close

from synsem.nn.von_mises_fisher import VonMisesFisher, bessel_terms

KAPPAS = torch.logspace(-3, 5, 17, dtype=torch.float64)


def direction(*shape, dtype=torch.float64):
    return normalize(torch.randn(shape, dtype=dtype), dim=-1)


@pytest.mark.parametrize("order", [0, 0.5, 4, 24, 39.5, 40, 511])
def test_bessel_terms_equal_scipys_wherever_scipy_does_not_underflow(order):
    log_scaled, ratio = bessel_terms(order, KAPPAS)
    below, above = special.ive(order, KAPPAS.numpy()), special.ive(order + 1, KAPPAS.numpy())
    usable = above > 1e-290
    assert usable.sum() >= 6
    np.testing.assert_allclose(log_scaled[usable], np.log(below[usable]), atol=1e-8)
    np.testing.assert_allclose(ratio[usable], above[usable] / below[usable], rtol=1e-9)


@pytest.mark.parametrize(
    ("m", "kappa", "length", "kl"),
    [(50, 10, 0.192831, 0.946649), (50, 100, 0.783661, 23.570718), (10, 10, 0.633668, 2.484470)],
)
def test_values_from_the_power_series(m, kappa, length, kl):
    q = VonMisesFisher(direction(m), kappa)
    assert (q.mean.norm().item(), q.kl_to_uniform().item()) == pytest.approx((length, kl), abs=1e-6)


@pytest.mark.parametrize("m", [3, 50, 1024])
def test_a_weak_concentration_has_the_leading_term_of_its_series(m):
    assert VonMisesFisher(direction(m), 0.05).kl_to_uniform().item() == pytest.approx(
        0.05**2 / (2 * m), rel=0.01
    )


@pytest.mark.parametrize("m", [2, 3, 10, 50])
@pytest.mark.parametrize("kappa", [0.01, 5.0, 2000.0])
def test_density_and_entropy_equal_scipys(m, kappa):
    loc, points = direction(m), direction(20, m)
    ours, theirs = VonMisesFisher(loc, kappa), stats.vonmises_fisher(loc.numpy(), kappa)
    np.testing.assert_allclose(ours.log_prob(points), theirs.logpdf(points.numpy()), atol=1e-7)
    np.testing.assert_allclose(ours.entropy(), theirs.entropy(), atol=1e-6)


@pytest.mark.parametrize(
    ("m", "kappa"), [(2, 1.0), (3, 0.001), (3, 30.0), (50, 11.0), (50, 1e5), (1024, 500.0)]
)
def test_samples_follow_the_density_of_their_angle(m, kappa):
    q = VonMisesFisher(direction(m), kappa)
    samples = q.sample((3000,))
    assert_close(samples.norm(dim=-1), torch.ones(3000, dtype=torch.float64))
    grid = np.linspace(1e-9, math.pi - 1e-9, 200_001)
    log_density = kappa * np.cos(grid) + (m - 2) * np.log(np.sin(grid))
    cumulative = integrate.cumulative_trapezoid(np.exp(log_density - log_density.max()), grid, initial=0)
    shares = np.interp(torch.acos(samples @ q.loc).numpy(), grid, cumulative / cumulative[-1])
    assert stats.kstest(shares, "uniform").pvalue > 0.001
    assert (samples.mean(0) - q.mean).norm() < 4 / math.sqrt(3000)


def test_kl_between_two_equals_monte_carlo():
    p, q = VonMisesFisher(direction(2, 5), torch.tensor([3.0, 20.0])), VonMisesFisher(direction(5), 4.0)
    samples = p.sample((100_000,))
    assert_close(kl_divergence(p, q), (p.log_prob(samples) - q.log_prob(samples)).mean(0), atol=0.03, rtol=0)


@pytest.mark.parametrize("m", [3, 50, 1024])
def test_the_kl_gradient_is_the_closed_form(m):
    kappa = KAPPAS[4:-2].clone().requires_grad_()
    q = VonMisesFisher(direction(m), kappa)
    length = q.mean.norm(dim=-1).detach()
    expected = kappa.detach() * (1 - length**2) - (m - 1) * length
    assert_close(torch.autograd.grad(q.kl_to_uniform().sum(), kappa)[0], expected, rtol=1e-4, atol=1e-8)


@pytest.mark.parametrize("device", ["cpu", "cuda", "mps"])
@pytest.mark.parametrize("m", [3, 50, 1024])
def test_everything_is_finite_in_float32(device, m):
    if not {"cpu": True, "cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}[device]:
        pytest.skip(f"no {device} device")
    raw = (
        torch.stack([torch.eye(m)[0], -torch.eye(m)[0], torch.randn(m)])[:, None].to(device).requires_grad_()
    )
    kappa = KAPPAS.float().to(device).requires_grad_()
    q = VonMisesFisher(normalize(raw, dim=-1), kappa)
    samples = q.rsample((8,))
    assert samples.shape == (8, 3, len(KAPPAS), m)
    values = [samples, q.log_prob(samples), q.entropy(), q.kl_to_uniform(), kl_divergence(q, q), q.mean]
    for value in values:
        assert (value.dtype, value.device.type) == (torch.float32, device)
        gradients = torch.autograd.grad(value.sum(), [raw, kappa], retain_graph=True, materialize_grads=True)
        assert all(tensor.isfinite().all() for tensor in (value, *gradients))


def test_the_direction_gradient_is_unbiased():
    raw, target = direction(5).requires_grad_(), direction(5)
    q = VonMisesFisher(normalize(raw, dim=-1), 6.0)
    sampled = torch.autograd.grad((q.rsample((100_000,)) @ target).mean(), raw, retain_graph=True)
    assert_close(sampled, torch.autograd.grad(q.mean @ target, raw), atol=0.01, rtol=0)


@pytest.mark.parametrize(("m", "least"), [(3, 0.65), (10, 0.9), (50, 0.97)])
@pytest.mark.parametrize("kappa", [0.01, 3.0, 10.0, 30.0, 1e4])
def test_the_concentration_gradient_is_too_small_by_no_more_than_is_documented(m, least, kappa):
    kappa = torch.tensor(kappa, dtype=torch.float64, requires_grad=True)
    q = VonMisesFisher(direction(m), kappa)
    sampled = torch.autograd.grad((q.rsample((20_000,)) @ q.loc).mean(), kappa, retain_graph=True)[0]
    assert least < sampled / torch.autograd.grad(q.mean @ q.loc, kappa)[0] < 1.02


def test_bad_arguments_are_refused_and_a_nan_cannot_hang_the_sampler():
    for loc, kappa in [(torch.ones(3), 1.0), (direction(3), 0.0), (torch.ones(1), 1.0)]:
        with pytest.raises(ValueError, match=r"loc|concentration"):
            VonMisesFisher(loc, kappa)
    assert VonMisesFisher(direction(3), math.nan, validate_args=False).sample().isnan().all()
