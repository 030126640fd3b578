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

from synsem.evaluation.claims import DECVAE_PAPER, THESIS
from synsem.evaluation.differences import Difference, difference, from_items
from synsem.jobs.experiments import real_records
from synsem.jobs.settings import Settings
from synsem.training.records import Record
from synsem.views.scoreboard import claims_summary, claims_table, rerun_table, weigh
from synsem.views.source import show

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
# test set can see that. If runs vary with a standard deviation $s$, a mean of $n$ seeds has the variance
# $s^2/n$, and the variances of independent means add. So the difference between means of $n_A$ and $n_B$
# seeds has the standard error
#
# $$\text{SE} = s\,\sqrt{1/n_A + 1/n_B}.$$
#
# A row with one seed borrows $s$ from its rival. If both have one, they borrow it from their paper's main
# model. A difference is *clear* if its interval leaves out 0 and it is larger than $2\,\text{SE}$.

# %%
show(difference, Difference.sign.fget)

# %% [markdown]
# A made-up case shows why both are needed. Two systems are equally good, but each seed shifts all of a run's
# scores by some amount. With one seed a side, the bootstrap alone nearly always finds a winner. With three
# and their spread, false alarms become rare.

# %%
rng, score = np.random.default_rng(0), from_items("score", "toy", ["x"], lambda items: items["x"].mean())


def made_up(seeds: int) -> list[Record]:
    scores = rng.normal(size=(seeds, 1)) + rng.normal(size=(seeds, 200))
    return [Record("", "run", "", "", "", commit=None, items={"toy": {"x": row}}) for row in scores]


alarms = {
    n: np.mean([difference(score, made_up(n), made_up(n)).sign != 0 for _ in range(40)]) for n in (1, 3)
}
assert alarms[1] > 0.7 > 0.25 > alarms[3]
{f"false alarms, seeds: {n}": f"{share:.0%}" for n, share in alarms.items()}

# %% [markdown]
# Rare is not never. With $s$ known exactly, $2\,\text{SE}$ would be passed by luck about one time in twenty.
# Three seeds a side give only a rough $s$, which makes it about one time in nine (Student's $t$ with four
# degrees of freedom). The few trials above only roughly show that rate.
#
# ## Four verdicts
#
# A claim is one or more comparisons, and needs them all.
#
# | Verdict | When |
# | --- | --- |
# | holds | Every comparison is clearly in its favour |
# | does not hold | One is clearly against it, with three seeds on each side |
# | within noise | None is clearly against it, but not all are clearly for it |
# | not testable | Our data or budget cannot say: there is no such run, or what speaks against it has too few seeds |

# %%
show(weigh)

# %% [markdown]
# ## The TA-VAE thesis
#
# The comparisons use runs of one size, data and length. [06_reconstruction](06_reconstruction.ipynb) to
# [09_transfer](09_transfer.ipynb) define the rows and the measures.
#
# Each of the grounds names two rows and a measure. Then come the first row's lead, its bootstrap interval in
# brackets, $2\,\text{SE}$ after the ±, and the seeds of the row that has fewer. Every measure is turned so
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
# - The rules favour the papers: one seed, with a borrowed $s$, can confirm a claim, but it takes three to
#   refute one.
# - "Within noise" is no refutation. Many of the published differences are smaller than our seed noise.
# - The claims are in our words, and we chose the measure for each. `evaluation/claims.py` has them all.
# - With over thirty claims, expect a few clear differences by luck alone.
