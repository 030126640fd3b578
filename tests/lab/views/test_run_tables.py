"""The views that explain a VAE and its heads."""

import math

import numpy as np
import pytest
import torch

from synsem.lab.studies.ta_vae.rows import DSS_VAE, TA_VAE
from synsem.lab.views.drawings import plot_posteriors
from synsem.lab.views.runs import heads_table, heads_verdict
from synsem.nn.gaussian import Gaussian
from synsem.training.records import Record


def record(seed, tree):
    """A run whose kept step is not its last."""
    losses = {"tree": tree, "tree_adversary": 15, "tree_chance": 20}
    losses |= {"words": 3, "words_adversary": 5.5, "words_chance": 5}
    kept = {"step": 1} | {f"dev_{name}": value for name, value in losses.items()}
    return Record(
        *(f"run{seed}", "run", "ta-vae", "synthetic", "digest"),
        training={"seed": seed},
        rows=[TA_VAE.name],
        curves=[kept, dict.fromkeys(kept, 9)],
        cost={"best_step": 1},
        scores={"transfer/test": {}},
    )


def test_the_heads_table_reads_the_kept_step():
    cells = heads_table(record(0, tree=2)).frame.to_numpy().tolist()
    assert cells == [["2.00", "15.00", "20.00"], ["3.00", "5.50", "5.00"]]


def test_the_heads_verdict_averages_the_seeds_of_its_row():
    records = [record(0, tree=2), record(1, tree=6)]
    assert heads_verdict(records, TA_VAE).split("**")[1::2] == ["80%", "25%", "40%", "-10%"]
    assert "no records" in heads_verdict(records, DSS_VAE)


def test_posteriors_are_drawn_as_densities_under_their_mean_kl():
    q = Gaussian(torch.tensor([[-1.0], [0.0]]), torch.full((2, 1), math.log(0.25)))
    [axis] = plot_posteriors({"two": q}).axes
    for line, mean in zip(axis.lines, (-1, 0), strict=True):
        z, density = line.get_xydata().T
        assert z[density.argmax()] == pytest.approx(mean, abs=0.01)
        assert np.sum(density[1:] * np.diff(z)) == pytest.approx(1, abs=0.001)
    assert axis.get_title() == "two: KL 0.57 nats"  # (0.5 + 0.25 - 1 + log 4) / 2
