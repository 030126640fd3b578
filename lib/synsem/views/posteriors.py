"""A picture of what a one-dimensional posterior can look like."""

from collections.abc import Mapping

import torch
from matplotlib.figure import Figure
from torch.distributions import Normal

from synsem.nn.gaussian import Gaussian, kl_to_standard_normal
from synsem.views.style import GREY, SYSTEM_COLOURS, panels


def plot_posteriors(cases: Mapping[str, Gaussian]) -> Figure:
    """A panel per case: each sentence's posterior over the prior, with their mean KL. Each is (B, 1)."""
    figure, axes = panels(len(cases), width=3.3, height=2.4)
    z = torch.linspace(-3.5, 3.5, 701)
    for axis, (name, q) in zip(axes, cases.items(), strict=True):
        prior = axis.fill_between(z, Normal(0, 1).log_prob(z).exp(), color=GREY, alpha=0.3, linewidth=0)
        densities = Normal(q.mean, (q.log_var / 2).exp()).log_prob(z).exp()  # (B, points)
        lines = axis.plot(z, densities.T, color=SYSTEM_COLOURS[0])
        axis.set(
            xlabel="$z$", ylabel="density", title=f"{name}: KL {kl_to_standard_normal(q).mean():.2f} nats"
        )
    labels = ["prior $p(z)$", "posterior $q(z \\mid x)$ of each sentence"]
    figure.legend([prior, lines[0]], labels, loc="outside upper center", ncols=2)
    return figure
