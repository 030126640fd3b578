"""Pictures of the von Mises-Fisher distribution."""

from collections.abc import Sequence

import numpy as np
import torch
from matplotlib.figure import Figure
from torch.nn.functional import normalize

from synsem.nn.von_mises_fisher import VonMisesFisher
from synsem.views.style import COLOURS, GREY, panels
from synsem.views.table import Table


def plot_sphere(concentrations: Sequence[float] = (1, 10, 100), samples: int = 400) -> Figure:
    """Samples in three dimensions around one mean direction."""
    figure, axes = panels(len(concentrations), width=3, height=3, subplot_kw={"projection": "3d"})
    around, down = np.meshgrid(np.linspace(0, 2 * np.pi, 25), np.linspace(0, np.pi, 13))
    mean = normalize(torch.tensor([0.8, -0.4, 0.7]), dim=0)
    for axis, kappa in zip(axes, concentrations, strict=True):
        shell = np.cos(around) * np.sin(down), np.sin(around) * np.sin(down), np.cos(down)
        axis.plot_wireframe(*shell, color=GREY, linewidth=0.3, alpha=0.5)
        axis.scatter(*VonMisesFisher(mean, kappa).sample((samples,)).T, s=5, color=COLOURS["content"])
        axis.quiver(0, 0, 0, *1.4 * mean, color="black", linewidth=1.2, arrow_length_ratio=0.12)
        axis.set_box_aspect((1, 1, 1), zoom=1.4)
        axis.set(title=f"κ = {kappa:g}")
        axis.axis("off")
    return figure


def plot_kl(dimensions: Sequence[int] = (3, 10, 50)) -> Figure:
    """How near a sample lies to the mean direction, and the KL, against the concentration."""
    figure, (nearness, kl) = panels(2, width=4)
    kappa = torch.logspace(-1, 4, 100)
    for size in dimensions:
        q = VonMisesFisher(torch.eye(size)[0], kappa)
        nearness.semilogx(kappa, q.mean[:, 0], label=f"m = {size}")
        kl.semilogx(kappa, q.kl_to_uniform())
    nearness.set(xlabel="concentration κ", ylabel="$A$, the mean of $\\mu \\cdot z_c$")
    kl.set(xlabel="concentration κ", ylabel="KL to the uniform prior, nats")
    nearness.legend()
    return figure


def gradient_bias(size: int, kappa: float, samples: int = 100_000) -> float:
    """The sampler's estimate of d E[μ·y] / dκ over the exact value, less 1."""
    concentration = torch.tensor(float(kappa), dtype=torch.float64, requires_grad=True)
    q = VonMisesFisher(torch.eye(size, dtype=torch.float64)[0], concentration)
    sampled, exact = (
        torch.autograd.grad(x.mean(), concentration)[0] for x in (q.rsample((samples,))[:, 0], q.mean[0])
    )
    return float(sampled / exact - 1)


def gradient_bias_table(
    dimensions: Sequence[int] = (3, 10, 50), kappas: Sequence[int] = (1, 10, 100, 1000)
) -> Table:
    """`gradient_bias` over a grid."""
    columns = {f"κ = {k}": [f"{gradient_bias(m, k, 30_000):+.1%}" for m in dimensions] for k in kappas}
    note = "The relative error of the sampled gradient of A with respect to κ, from 30,000 samples each."
    return Table.of(columns, index=[f"m = {m}" for m in dimensions], note=note)
