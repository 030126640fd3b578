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
# # Reconstruction: how much of a sentence fits in a vector?
#
# Every later experiment decodes a vector that has been changed in some way. Before we change it, we should
# know what comes back when we do not. **How faithfully does each model rewrite a sentence that it has never
# seen, and where does it give out?**
#
# This notebook makes the thesis's Tables 4.1 to 4.3.

# %% tags=["parameters"]
profile = "quick"  # the file in params/ to start from; "cpu" trains on real SNLI
# None keeps the profile's value. docs/parameters.md explains each key.
corpus = None
seeds = None
steps = None
batch_size = None
learning_rate = None
models = None
study = None
full_study = None
repeats = None
device = None
devices = None
precision = None
threads = None
fluency = None
keep_records = None
output_dir = None
runs_dir = None

# %%
import math

import numpy as np
from IPython.display import Markdown

from synsem.lab import evaluation, views
from synsem.lab.experiments import Settings, keep_figure, real_records, run_row, run_study
from synsem.lab.studies import scoreboard, ta_vae as lu
from synsem.metrics import bleu_counts, cumulative_bleu
from synsem.text import lower_tokens

settings = Settings.from_notebook(globals())

# %% [markdown]
# ## The protocol
#
# We encode a test sentence, take the posterior's *mean* with no noise, and decode greedily. The score is BLEU,
# which counts the output's $n$-grams, or runs of $n$ tokens, that also stand in the input. Each $n$-gram of the
# input can be matched only once.
# With $p_n$ their share over the whole test set, and $c$ and $r$ the total lengths of outputs and inputs,
#
# $$\text{BLEU-}N = 100 \cdot \min\big(1,\ e^{1 - r/c}\big) \Big(\prod_{n=1}^N p_n\Big)^{1/N}.$$
#
# The minimum is a penalty for writing too little, which would make the shares easy to win. The thesis reports
# BLEU-1 to BLEU-4 and their mean. In our tables of its experiments, plain "BLEU" is that mean.

# %%
views.show(evaluation.score_reconstruction)

# %% [markdown]
# One case can be worked by hand. The output below has one wrong word among nine tokens. That word spoils 1 of
# 9 unigrams, 2 of 8 bigrams, 3 of 7 trigrams and 4 of 6 four-grams.

# %%
sentence, output = "A dog chases the cats in the garden.", "A dog chases the birds in the garden."
bleu = cumulative_bleu(bleu_counts([lower_tokens(output)], [lower_tokens(sentence)]))
shares = [8 / 9, 6 / 8, 4 / 7, 2 / 6]
assert np.allclose(bleu, [100 * math.prod(shares[:n]) ** (1 / n) for n in (1, 2, 3, 4)])
bleu.round(1)

# %% [markdown]
# So a single slip costs about a quarter of the mean. Keep that in mind below.
#
# ## What to expect
#
# A variational autoencoder (VAE) pays for what its vector holds, through the Kullback-Leibler (KL) term of its
# loss. The other term is the decoder's negative log-likelihood (NLL). Let $q(z)$ be the average of all sentences' posteriors, as in
# [03_vae](03_vae.ipynb). Add and subtract $\log q(z)$ inside the KL term, and average over sentences:
#
# $$\mathbb E_x\, \text{KL}\big(q(z \mid x) \,\|\, p(z)\big) = I(x; z) + \text{KL}\big(q(z) \,\|\, p(z)\big) \ge I(x; z).$$
#
# So the KL term is an upper bound on the information, in nats, that $z$ carries about $x$, and the loss is
# $\text{NLL} + \lambda\,\text{KL}$. One more nat in $z$ can save about one nat of NLL at best. At
# $\lambda = 1$ that is no gain, and the model is free to forget the sentence. Below 1 it is a gain, and the
# deterministic autoencoder (DAE) pays nothing at all.
#
# So we expect the DAE to lead, and the KL weight to matter more than anything else about a model. The table
# after the scores shows the nats that each half of the VAE's vector spends; the DAE has no posterior, so its
# cells are blank. Read the KL there, since the estimate of $I(x; z)$ stops at the logarithm of the number of
# sentences that it uses.

# %%
live = (lu.DAE, lu.VAE)
runs = {row.name: run_row(settings, row, protocols=[]) for row in live}
records = [run.record for seeds in runs.values() for run in seeds]
lu.reconstruction_table(records)

# %%
views.health_table(records)

# %% [markdown]
# Scores hide what the mistakes look like, so here are some reconstructions to read.

# %%
sentences = [content for content, _ in views.example_pairs(settings.corpus)]
views.reconstruction_examples({name: seeds[0].model for name, seeds in runs.items()}, sentences)

# %% [markdown]
# A record keeps each test sentence's counts, so we can score each length apart without the model. A vector
# has one size, so the score should fall when a sentence has more to put in it. In the built-in corpus, longer
# sentences mostly add function words, which cost little, so there the lines are nearly flat.

# %%
lu.plot_bleu_by_length(records, live)

# %% [markdown]
# ## On real data
#
# With `full_study`, the next cell trains every row below. Otherwise the rows are read from the project's
# records. `synsem run params/cpu.yaml 06_reconstruction` makes them.

# %%
run_study(settings, [*lu.SNLI, *lu.RECONSTRUCTION, *lu.PTB, *lu.THESIS_PTB], protocols=[])
for row in lu.LEAF_CHOICES if settings.full_study else ():
    run_row(settings, row, splits=["dev"])
real = real_records(settings)

# %% [markdown]
# ### Table 4.1: SNLI
#
# These models have the thesis's sizes, word dropout and loss weights. The thesis states a KL weight of 1, and
# we also give each model the same two lower weights.

# %%
lu.kl_table(real)

# %% [markdown]
# At the stated weight, all our VAEs are under the published figures. Part of that is our smaller corpus and short
# training, since the DAE falls short too. The rest is the price of information.
# The next table shows how few nats TA-VAE's vector keeps at that price, which are far too few to
# name a sentence's words. As the weight falls, the vector keeps more. The thesis does not say how it scales
# the NLL against the KL term, and its figures suggest a lower price than the one that it states.

# %%
sweep = views.named_systems(real, lu.KL_SWEEP, "reconstruction/test")
views.health_table([row.records[0] for row in sweep], [row.label for row in sweep])

# %% [markdown]
# A second choice matters too. The thesis's equations let the composers read $z$, but one can also give
# them the encoder's token states as leaves. In that case nothing asks $z$ itself for the tree. We compared the two on the dev set.

# %%
lu.leaves_table(real)

# %% [markdown]
# With token states as leaves, the content vector holds little and reconstruction suffers. Every row at the
# thesis's settings therefore has `leaves: latent`, as in [05_ta_vae](05_ta_vae.ipynb).
#
# ### Tuned models
#
# The next rows have settings that we tuned on dev for transfer: a larger $z$, no word dropout, and KL weights
# under 0.1. They cannot be compared with the published figures. Loom, the model of [15_loom](15_loom.ipynb),
# stands beside them as a landmark. It may copy words from its input, so the figure to compare is the one from
# its vectors alone, under the table.

# %%
lu.reconstruction_table(real, rows=lu.RECONSTRUCTION)

# %% [markdown]
# A cheaper vector reconstructs better, whichever model holds it. The shipped models are also wider and train
# for longer, and the next table shows what that adds.

# %%
lu.reconstruction_table(record for record in views.outside_studies(real) if record.kind == "shipped")

# %% [markdown]
# ### Table 4.2: the Penn Treebank
#
# The Penn Treebank (PTB) is newspaper text. Its sentences are twice as long as SNLI's, and there are far fewer
# of them. Rare words are already `<unk>` in the corpus, so writing `<unk>` there counts as right. The first
# rows have the thesis's sizes, and those marked as tuned have half of its hidden size. Each run sees every
# sentence under five times.

# %%
lu.reconstruction_table(real, rows=[*lu.THESIS_PTB, *lu.PTB])

# %% [markdown]
# Every model does much worse here than on SNLI. Length is only part of the reason, as the next figure shows.
# At each length PTB is still much harder. Its words are less predictable, so a sentence needs more nats, and
# the model has seen fewer sentences like it.

# %%
keep_figure(settings, "reconstruction", lu.plot_bleu_by_length(real, lu.RECONSTRUCTION, lu.PTB))

# %% [markdown]
# ### Table 4.3: examples
#
# Here are the shipped models on sentences of our own, from short to long, and then on one that is no photo
# caption. Look at *what* goes wrong first: the common words and the frame, or the rare words that carry the
# news.

# %%
ours = [
    "A woman paints a fence.",
    "Three boys are kicking a ball on the beach.",
    "An old man in a green coat feeds the birds near a fountain.",
    "While two girls watch from the steps, a tall clown in red shoes juggles knives beside an empty cart.",
    "The committee postponed its decision until spring.",
]
views.reconstruction_examples(views.shipped_tree_models(), ours)

# %% [markdown]
# ## Findings and limits
#
# The records give these verdicts on the thesis's claims. [19_scoreboard](19_scoreboard.ipynb) has the rules
# and the grounds.

# %%
Markdown(scoreboard.claims_summary(real, scoreboard.THESIS, "reconstruction"))

# %% [markdown]
# - Length and the KL weight decide reconstruction. The choice among the three VAEs matters less.
# - Reconstruction says nothing about whether the spaces are apart. A model that copies well may hold
#   everything in one of them.
# - BLEU charges as much for writing "a" in place of "the" as for writing "man" in place of "woman".
