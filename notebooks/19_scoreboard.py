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
from synsem.lab.studies import scoreboard, ta_vae as lu
from synsem.lab.studies.scoreboard import DECVAE_PAPER, THESIS
from synsem.lab.views import show
from synsem.training import Record

settings = Settings.from_notebook(globals())
real = real_records(settings)

# %% [markdown]
# ## What replicates, and what does not
#
# Each claim is in our words, and is followed by the comparison that is least in its favour. The figure after ±
# is a 95% margin. A claim holds or fails only on three seeds a side, and the rest of this chapter explains the
# rule. The thesis's claims are tested at its own sizes and weights, but at a lower KL weight where the stated
# one leaves too little in the vector.

# %%
Markdown(scoreboard.claims_summary(real, THESIS))

# %% [markdown]
# With the weights that its paper states, our DecVAE collapses. So that paper's claims are tested at settings that
# we tuned, with DecVAE and VGVAE at the same width and about the same rate, for two epochs.

# %%
Markdown(scoreboard.claims_summary(real, DECVAE_PAPER))

# %% [markdown]
# A claim can hold although the figures differ. Here are the papers' main figures beside ours. Only the column
# with the paper's recipe can be compared with the published one.

# %%
scoreboard.papers_table(real)

# %% [markdown]
# ## What the papers leave out
#
# - **The scale of the Kullback-Leibler (KL) term.** At the thesis's stated weight of 1, with both terms in nats
#   per sentence, each of its VAEs keeps too little of a sentence to reach its published score. They need a
#   lower weight ([06_reconstruction](06_reconstruction.ipynb)).
# - **A control at the same KL weight.** The thesis's plain VAE has twice TA-VAE's weight in the transfer tables,
#   which explains much of the gap in reconstruction between them ([09_transfer](09_transfer.ipynb)).
# - **Baselines that need no model.** Copying the content wins BLEU, and one constant sentence closes about a
#   third of the tree distance. Character $n$-grams with no training are a strong floor for similarity
#   ([13_similarity](13_similarity.ipynb)).
# - **The choice of negatives.** With the nearest sentence as each one's negative, our DecVAE's content vector
#   collapses, and VGVAE's does not. Semi-hard negatives prevent it ([12_decvae](12_decvae.ipynb)).
# - **Ablations of DecVAE's own parts.** Its penalty does lower the total correlation, and its components can
#   specialise, but neither clearly improves a score.
# - **Units.** The thesis's BLEU fits the mean of BLEU-1 to BLEU-4, its tree distance a cost of 10 for an edit,
#   and its reverse perplexity $-\log_{10} p$ per sentence. It states none of these.
# - **Seeds.** The thesis reports no spread between runs, and several of its differences are smaller than
#   the spread between our seeds.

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
show(scoreboard.weigh)

# %% [markdown]
# ## Have the runs converged?
#
# A comparison of unfinished runs may only show which model learns faster. The curves are each seed's dev loss
# once the KL weight has reached its full value. The learning rate falls to 0 at the last step.

# %%
scoreboard.plot_levelling(real, lu.GENERATION, [*lu.THESIS_TRANSFER, lu.CONTROL])

# %% [markdown]
# The curves are still falling, so these runs have not converged. To see what that costs, we train the first seed
# for twice as long. Where that moves a score by more than a gap on which a
# verdict rests, the verdict holds for our budget and might not for a larger one.

# %%
scoreboard.convergence_table(real)

# %% [markdown]
# The thesis's main comparisons deserve more than that, so we also train its three models for four times as long.

# %%
scoreboard.longer_table(real)

# %% [markdown]
# At the KL weight 0.25, TA-VAE now passes its published reconstruction score, so its shortfall there came from
# the short training. The order of the models does not change, and DSS-VAE still reconstructs best. Even these
# runs have not levelled off: their dev losses fall until the last step.

# %% [markdown]
# ## Every comparison: the TA-VAE thesis
#
# [06_reconstruction](06_reconstruction.ipynb) to [09_transfer](09_transfer.ipynb) define the rows and the
# measures. Each of the grounds names two rows and a measure. Then come the first row's lead, its bootstrap
# interval in brackets, the seeds' margin after the ±, and the seeds of the row that has fewer. Every measure is
# turned so that more is better, which is why perplexities stand as $-\ln$.

# %%
scoreboard.claims_table(real, THESIS)

# %% [markdown]
# ## Every comparison: the DecVAE paper
#
# [12_decvae](12_decvae.ipynb) to [14_neighbours](14_neighbours.ipynb) define these. The paper has no ablation
# of total correlation or of attention, so those two comparisons are ours.

# %%
scoreboard.claims_table(real, DECVAE_PAPER)

# %% [markdown]
# ## To check it yourself
#
# `synsem replicate params/cpu.yaml "TA-VAE, KL 0.25"` prints what one row will cost, trains its seeds, scores
# them and writes their records. With no row named, it does every run that has no record yet. The commands below
# each make a whole table. All of them resume if they are cut off.

# %%
scoreboard.rerun_table(real)

# %% [markdown]
# ## Limits
#
# - A verdict is about *our* runs, which train for a few epochs, on less text or on other text. "Does not hold" means
#   that the claim fails there, and not that the paper's figures are wrong.
# - A claim with too few seeds stays open, however large the difference in its grounds.
# - "Within noise" is no refutation. It says that three seeds cannot tell the two rows apart.
# - We chose the measure for each claim. `lab/studies/scoreboard/claims.py` has them all.
# - With over thirty claims, we should expect a few clear differences by luck alone.
