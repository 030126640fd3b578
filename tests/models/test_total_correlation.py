import math

import pytest
import torch
from torch.distributions import Normal
from torch.testing import assert_close

from synsem.models.decvae import fitted_total_correlation, mixture_weights, split_kl
from synsem.nn.gaussian import Gaussian, kl_to_standard_normal, reparameterise


def correlated_posteriors(size, rho, noise):
    """Posteriors N(m, noise I) whose aggregate is N(0, C), with C the equicorrelation matrix."""
    covariance = torch.full((3, 3), rho).fill_diagonal_(1)
    means = torch.randn(size, 3) @ torch.linalg.cholesky(covariance - noise * torch.eye(3)).T
    return Gaussian(means[:, None], torch.full((size, 1, 3), math.log(noise))), covariance


@pytest.mark.parametrize("rho", [0.0, 0.4, 0.7])
def test_each_part_is_that_of_a_gaussian_aggregate(rho):
    q, covariance = correlated_posteriors(2000, rho, noise=0.25)
    information, correlation, dimensions = (
        part.mean().item() for part in split_kl(q, reparameterise(q), 10**6)
    )
    assert correlation == pytest.approx(-covariance.logdet().item() / 2, abs=0.06)
    assert information == pytest.approx((covariance.logdet().item() - 3 * math.log(0.25)) / 2, abs=0.1)
    assert dimensions == pytest.approx(0, abs=0.02)  # each marginal is the prior


@pytest.mark.parametrize("rho", [0.0, 0.5, 0.9])
def test_at_a_high_rate_the_fit_is_right_where_the_split_saturates(rho):
    covariance = torch.full((20, 20), rho).fill_diagonal_(1)
    means = torch.randn(2000, 20) @ torch.linalg.cholesky(covariance).T
    q, truth = Gaussian(means[:, None], torch.full((2000, 1, 20), -11.0)), -covariance.logdet().item() / 2
    assert kl_to_standard_normal(q).mean() > 100
    assert fitted_total_correlation(q).item() == pytest.approx(truth, abs=0.1 + 0.03 * truth)
    few = Gaussian(q.mean[:60], q.log_var[:60])
    assert split_kl(few, reparameterise(few), 10**5).total_correlation.mean() > truth + 20


def test_the_parts_add_up_to_the_log_ratio_and_so_to_the_kl():
    q = Gaussian(torch.randn(600, 2, 3), torch.randn(600, 2, 3) / 2)
    u = reparameterise(q)
    total = sum(split_kl(q, u, 5000))
    ratio = Normal(q.mean, (q.log_var / 2).exp()).log_prob(u) - Normal(0, 1).log_prob(u)
    assert_close(total, ratio.sum((1, 2)), atol=1e-4, rtol=1e-4)
    assert total.mean().item() == pytest.approx(kl_to_standard_normal(q).sum(1).mean().item(), abs=0.3)


def test_groups_are_split_apart_and_summed():
    q = Gaussian(torch.randn(20, 2, 3), torch.randn(20, 2, 3))
    u = reparameterise(q)
    alone = [split_kl(Gaussian(q.mean[:, [k]], q.log_var[:, [k]]), u[:, [k]], 99) for k in range(2)]
    assert_close(torch.stack(split_kl(q, u, 99)), torch.stack(alone[0]) + torch.stack(alone[1]))


@pytest.mark.parametrize(("size", "corpus_size"), [(5, 100), (5, 5), (5, 2)])
def test_the_mixture_weights_add_up_to_one(size, corpus_size):
    assert_close(mixture_weights(size, corpus_size, "cpu").exp().sum(1), torch.ones(size))
