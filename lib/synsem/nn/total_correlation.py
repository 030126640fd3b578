"""Total correlation from one minibatch: by Chen et al.'s (2018) split of the KL, or by a Gaussian fit."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from synsem.nn.gaussian import Gaussian
from synsem.nn.precision import mixed_precision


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
