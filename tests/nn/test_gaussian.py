import math

import pytest
import torch
from torch.distributions import Normal, kl_divergence
from torch.testing import assert_close

from synsem.nn.gaussian import (
    Gaussian,
    GaussianHead,
    active_units,
    kl_to_standard_normal,
    mutual_information,
    reparameterise,
)


def normal(q):
    return Normal(q.mean, q.log_var.exp().sqrt())


def test_kl_equals_torch_distributions():
    q = Gaussian(*2 * torch.randn(2, 9, 5))
    assert_close(kl_to_standard_normal(q), kl_divergence(normal(q), Normal(0, 1)).sum(-1))


def test_samples_have_the_right_moments_and_carry_gradient():
    mean, log_var = torch.tensor([1.0, -2.0], requires_grad=True), torch.tensor([1.0, -1.0]).requires_grad_()
    z = reparameterise(Gaussian(mean.expand(100_000, 2), log_var.expand(100_000, 2)))
    assert_close(z.mean(0), mean, atol=0.02, rtol=0)
    assert_close(z.var(0), log_var.exp(), atol=0, rtol=0.02)
    gradients = torch.autograd.grad((z**2).mean(0).sum(), [mean, log_var])  # E z² = mean² + var
    assert_close(gradients, (2 * mean, log_var.exp()), atol=0.05, rtol=0)


def test_a_unit_is_active_when_its_mean_varies_by_more_than_a_hundredth():
    mean = 5 + torch.tensor([[1.0], [-1.0]]) * torch.tensor([0, 0.09, 0.11, 3, 1])
    assert active_units(Gaussian(mean, torch.zeros_like(mean))) == 3


def test_mutual_information_equals_the_mixture_written_out():
    q = Gaussian(*torch.randn(2, 30, 3))
    torch.manual_seed(1)
    log_q = normal(q).log_prob(reparameterise(q)[:, None]).sum(-1).double()
    torch.manual_seed(1)
    expected = (log_q.diagonal() - log_q.exp().mean(1).log()).mean()
    assert mutual_information(q).item() == pytest.approx(expected.item(), abs=1e-5)


@pytest.mark.parametrize("clusters", [1, 4, 32])
def test_separate_clusters_carry_the_log_of_their_number(clusters):
    mean = 100.0 * (torch.arange(32) % clusters)[:, None]
    information = mutual_information(Gaussian(mean, torch.zeros_like(mean)))
    assert information.item() == pytest.approx(math.log(clusters), abs=1e-5)


def test_mutual_information_of_a_gaussian_channel():
    mean = 2 * torch.randn(1500, 1)
    information = mutual_information(Gaussian(mean, torch.zeros_like(mean)))
    assert information.item() == pytest.approx(math.log(1 + 4) / 2, abs=0.07)


def test_posteriors_stay_in_float32_under_mixed_precision():
    with torch.autocast("cpu", torch.bfloat16):
        q = GaussianHead(4, 3)(torch.randn(2, 4))
    assert q.mean.dtype == q.log_var.dtype == torch.float32
