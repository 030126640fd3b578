# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: kernelspec,jupytext,-jupytext.text_representation
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The scoreboard
#
# Each paper makes claims, and each claim rests on a comparison that we have now run again. **Which of them
# hold?**
#
# No verdict here is typed. Each is computed from the records in `outputs/records/`, so it changes if you add
# seeds or rerun a table with a larger budget.

# %% tags=["parameters"]
profile = "quick"  # the file in params/ to start from
# None keeps the profile's value. docs/parameters.md explains each key.
output_dir = None

# %%
import numpy as np
from IPython.display import Markdown

from synsem.lab.evaluation import difference, from_items, seed_margin
from synsem.lab.experiments import Settings, real_records
from synsem.lab.studies.scoreboard import (
    DECVAE_PAPER,
    THESIS,
    claims_summary,
    claims_table,
    rerun_table,
    weigh,
)
from synsem.lab.views import show
from synsem.training import Record

settings = Settings.from_notebook(globals())

# %% [markdown]
# ## Two kinds of luck
#
# Suppose that system A scores higher than system B. It may have been lucky in two ways.
#
# **The test items.** Other sentences would give other scores. We draw the items again with replacement, the
# same draw for both systems, and keep the middle 95% of the differences: a *paired bootstrap* interval.
#
# **The seed.** Another start and another order of batches would give another model, and no resampling of the
# test set can see that. If a row's runs vary with a standard deviation $s$, a mean of $n$ seeds has the variance
# $s^2/n$, and the variances of independent means add. So the difference between means of $n_A$ and $n_B$
# seeds has the standard error
#
# $$\text{SE} = \sqrt{s_A^2/n_A + s_B^2/n_B}.$$
#
# A few seeds give only a rough $s$, so the 95% margin is not $2\,\text{SE}$ but $t\,\text{SE}$, with a
# quantile of Student's distribution (Welch 1947). For three seeds a side, $t$ lies between 2.8 and 4.3. A
# difference is *clear* if each side has three seeds, its bootstrap interval leaves out 0, and it is larger than
# that margin.

# %%
show(difference, seed_margin)

# %% [markdown]
# A made-up case shows why both are needed. Two systems are equally good, but each seed shifts all of a run's
# scores by some amount. The bootstrap alone nearly always finds a winner. With the seeds' margin, false alarms
# become rare: about one in twenty, which these few trials show only roughly.

# %%
rng, score = np.random.default_rng(0), from_items("score", "toy", ["x"], lambda items: items["x"].mean())


def made_up(seeds: int) -> list[Record]:
    scores = rng.normal(size=(seeds, 1)) + rng.normal(size=(seeds, 200))
    return [Record("", "run", "", "", "", commit=None, items={"toy": {"x": row}}) for row in scores]


trials = [(made_up(3), made_up(3)) for _ in range(40)]
gaps = [(difference(score, *sides), seed_margin(score, *sides)) for sides in trials]
by_items = np.array([gap.low * gap.high > 0 for gap, _ in gaps])
by_both = by_items & [abs(gap.value) > margin for gap, margin in gaps]
assert by_items.mean() > 0.7 > 0.15 > by_both.mean()
{"false alarms, bootstrap alone": f"{by_items.mean():.0%}", "with the seeds": f"{by_both.mean():.0%}"}

# %% [markdown]
# ## Five verdicts
#
# A claim is one or more comparisons, and needs them all.
#
# | Verdict | When |
# | --- | --- |
# | holds | Every comparison is clearly in its favour |
# | does not hold | One is clearly against it |
# | within noise | None is clearly against it, but not all are clearly for it |
# | too few seeds | None is clearly against it, and a row that it needs has fewer than three seeds |
# | not testable | It needs people, or a run that we do not have |

# %%
show(weigh)

# %% [markdown]
# ## The TA-VAE thesis
#
# The comparisons use runs of one size, data and length. [06_reconstruction](06_reconstruction.ipynb) to
# [09_transfer](09_transfer.ipynb) define the rows and the measures.
#
# Each of the grounds names two rows and a measure. Then come the first row's lead, its bootstrap interval in
# brackets, the seeds' margin after the ±, and the seeds of the row that has fewer. Every measure is turned so
# that more is better, which is why perplexities stand as $-\ln$.

# %%
real = real_records(settings)
claims_table(real, THESIS)

# %% [markdown]
# ## The DecVAE paper
#
# [12_decvae](12_decvae.ipynb) to [14_neighbours](14_neighbours.ipynb) define these. The paper has no ablation
# of total correlation or of attention, so those two comparisons are ours.

# %%
claims_table(real, DECVAE_PAPER)

# %% [markdown]
# ## To check it yourself
#
# Each command trains a table's rows from nothing, scores them, and writes their records. It resumes if it is
# cut off. Add `-p study.seeds "[0,1,2,3,4]"` for more seeds of the thesis's main rows, or use
# `params/gpu.yaml` for the papers' own sizes.

# %%
rerun_table(real)

# %% [markdown]
# ## Findings and limits

# %%
Markdown("\n\n".join(claims_summary(real, paper) for paper in (THESIS, DECVAE_PAPER)))

# %% [markdown]
# - A verdict is about *our* runs: minutes of training, on less text or on other text, with settings that we
#   tuned on dev. "Does not hold" means that the claim fails there, not that the paper's figures are wrong.
# - Most ablations have one seed, so their claims stay open, however large the difference in the grounds.
# - "Within noise" is no refutation. Many of the published differences are smaller than our seed noise.
# - The claims are in our words, and we chose the measure for each. `lab/studies/scoreboard/claims.py` has them all.
# - With over thirty claims, expect a few clear differences by luck alone.
