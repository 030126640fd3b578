import pytest
import torch
from torch.distributions import Normal, kl_divergence
from torch.testing import assert_close

from synsem.models.autoencoder import annealing
from synsem.models.vae import VAE


@pytest.mark.parametrize("steps", [10_000, 25_000])
def test_annealing_is_baos_sigmoid(steps):
    at = torch.arange(0, steps, 250, dtype=torch.float64)
    ours = [annealing(step / steps, 5000 / steps) for step in at.tolist()]
    assert ours == pytest.approx(torch.sigmoid(0.0025 * (at - 5000)).tolist())


@pytest.mark.parametrize(
    ("training", "midpoint", "factor"), [(True, 0.3, 0.5), (True, 0, 1.0), (False, 0.3, 1.0)]
)
def test_the_loss_is_the_weighted_elbo_annealed_only_in_training(
    tiny_model, small_corpus, training, midpoint, factor
):
    model = tiny_model(VAE, kl_syntax=2, kl_content=7, anneal_midpoint=midpoint).train(training)
    batch = model.batch_of(small_corpus.train[:4])
    kl = {
        space: kl_divergence(Normal(q.mean, q.log_var.exp().sqrt()), Normal(0, 1)).sum(-1)
        for space, q in model.posteriors(batch).items()
    }
    terms = model.report(batch, 0.3)
    assert_close(terms["loss"], terms["nll"] + factor * (2 * kl["syntax"] + 7 * kl["content"]))
