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

from synsem.lab import views
from synsem.lab.evaluation import score_reconstruction
from synsem.lab.experiments import Settings, keep_figure, real_records, run_row, run_study
from synsem.lab.studies import ta_vae as lu
from synsem.lab.studies.scoreboard import THESIS, claims_summary
from synsem.lab.studies.ta_vae import plot_bleu_by_length
from synsem.lab.views import (
    example_pairs,
    named_systems,
    outside_studies,
    reconstruction_examples,
    shipped_tree_models,
    show,
)
from synsem.metrics import bleu_counts, cumulative_bleu
from synsem.text import lower_tokens

settings = Settings.from_notebook(globals())

# %% [markdown]
# ## The protocol
#
# We encode a test sentence, take the posterior's *mean* with no noise, and decode greedily. Then we count the
# output's $n$-grams, or runs of $n$ tokens, that stand in the input; each of the input's can be matched once.
# With $p_n$ their share over the whole test set, and $c$ and $r$ the total lengths of outputs and inputs,
#
# $$\text{BLEU-}N = 100 \cdot \min\big(1,\ e^{1 - r/c}\big) \Big(\prod_{n=1}^N p_n\Big)^{1/N}.$$
#
# The minimum is a penalty for writing too little, which would make the shares easy to win. The thesis reports
# BLEU-1 to BLEU-4 and their mean. In our tables of its experiments, plain "BLEU" is that mean.

# %%
show(score_reconstruction)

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
# A VAE pays for what its vector holds. Let $q(z)$ be the average of all sentences' posteriors, as in
# [03_vae](03_vae.ipynb). Add and subtract $\log q(z)$ inside the KL term, and average over sentences:
#
# $$\mathbb E_x\, \text{KL}\big(q(z \mid x) \,\|\, p(z)\big) = I(x; z) + \text{KL}\big(q(z) \,\|\, p(z)\big) \ge I(x; z).$$
#
# So the KL term is an upper bound on the information, in nats, that $z$ carries about $x$, and the loss is
# $\text{NLL} + \lambda\,\text{KL}$. One more nat in $z$ can save about one nat of NLL at best. At
# $\lambda = 1$ that is no gain, and the model is free to forget the sentence. Below 1 it is a gain, and the
# DAE pays nothing at all.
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

# %%
sentences = [content for content, _ in example_pairs(settings.corpus)]
reconstruction_examples({name: seeds[0].model for name, seeds in runs.items()}, sentences)

# %% [markdown]
# A record keeps each test sentence's counts, so we can score each length apart without the model. A vector
# has one size, so the score should fall when a sentence has more to put in it. In the built-in corpus, longer
# sentences mostly add function words, which cost little, so there the lines are nearly flat.

# %%
plot_bleu_by_length(records, live)

# %% [markdown]
# ## On real data
#
# With `full_study`, the next cell trains every row below. Otherwise they are read from the project's records.
# `synsem run params/cpu.yaml 06_reconstruction` makes them.

# %%
run_study(settings, [*lu.RECONSTRUCTION, *lu.PTB], protocols=[])
real = real_records(settings)

# %% [markdown]
# ### Table 4.1: SNLI
#
# The first four models have the same sizes, data and steps. The three VAEs have the low KL weights that we
# chose for transfer, so they are not like-for-like with the published ones. Loom, the model of
# [15_loom](15_loom.ipynb), stands in the SNLI tables as a landmark. It may copy words from its input, so its
# figure from the vectors alone, under the table, is the one to compare.

# %%
lu.reconstruction_table(real, rows=lu.RECONSTRUCTION)

# %% [markdown]
# The next three rows are nearer to the thesis: its 64 dimensions for $z$, its word dropout, its loss weights,
# and a KL weight of 0.25. The fourth is TA-VAE at the weight that the thesis states, 1.

# %%
lu.reconstruction_table(real, rows=[*lu.GENERATION, lu.KL_SWEEP[0]])

# %% [markdown]
# That fourth row is far under the published one. Is it a bug? The DAE, which shares the encoder, the decoder
# and the scoring, lands near its published figure. What differs is the price of information. The table below
# shows how few nats the vector keeps at that price: far too few to name a sentence's words, and next to none
# in the content space, which has collapsed. Its last row is the TA-VAE of Table 4.1. The thesis does not say
# how it scales NLL against KL, and its figures suggest a lower price than the one that it states.

# %%
sweep = named_systems(real, [*lu.KL_SWEEP, lu.TA_VAE], "reconstruction/test")
views.health_table([row.records[0] for row in sweep], [row.records[0].rows[0] for row in sweep])

# %% [markdown]
# The recorded runs are short. The shipped models are wider and train for longer: set them beside Table 4.1 to
# see what the short runs lose.

# %%
lu.reconstruction_table(record for record in outside_studies(real) if record.kind == "shipped")

# %% [markdown]
# ### Table 4.2: the Penn Treebank
#
# Its sentences are newspaper text, twice as long as SNLI's, and there are far fewer of them. Rare words are
# already `<unk>` in the corpus, so writing `<unk>` there counts as right. The recorded models have half the
# thesis's hidden size here, and see each sentence under five times.

# %%
lu.reconstruction_table(real, rows=lu.PTB)

# %% [markdown]
# ### By length
#
# Length is only part of the gap between the corpora. At each length PTB is still much harder: its words are
# less predictable, so a sentence needs more nats, and the model has seen fewer like it.

# %%
keep_figure(settings, "reconstruction", plot_bleu_by_length(real, lu.RECONSTRUCTION, lu.PTB))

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
reconstruction_examples(shipped_tree_models(), ours)

# %% [markdown]
# ## Findings and limits
#
# The records give these verdicts on the thesis's claims. [19_scoreboard](19_scoreboard.ipynb) has the rules
# and the grounds.

# %%
Markdown(claims_summary(real, THESIS, "reconstruction"))

# %% [markdown]
# - Length and the KL weight decide reconstruction. The choice among the three VAEs matters less.
# - Reconstruction says nothing about whether the spaces are apart. A model that copies well may hold
#   everything in one of them.
# - BLEU treats "a man" for "a woman" like "a" for "the".
