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
# # Similarity: where did the meaning go?
#
# If a model has parted syntax from meaning, two sentences that *mean* the same should have close content
# vectors, and their syntax vectors should tell us nothing about it. **Do they?** This notebook builds the
# test, and with it Table 1 of Li et al. (2021).

# %% tags=["parameters"]
profile = "quick"  # the file in params/ to start from; "cpu" trains on real paraphrases
# None keeps the profile's value. docs/parameters.md explains each key.
paraphrases = None
models = None  # for instance {"paraphrases": {"steps": 500, "wpl": 0}}
full_study = None
repeats = None
device = None
devices = None
threads = None
keep_records = None
output_dir = None
runs_dir = None
# %%
import numpy as np
import torch
from IPython.display import Markdown
from scipy import stats
from torch.testing import assert_close

import synsem
from synsem.lab.corpora import load_pair_corpus
from synsem.lab.evaluation import pair_cosines
from synsem.lab.experiments import Settings, real_records, run_row, run_study
from synsem.lab.studies import decvae as li
from synsem.lab.studies.decvae import cosine_table, meaning_verdict, plot_similarity, score_guest
from synsem.lab.views import Table, show
from synsem.metrics import pearson, pearson_replicates
from synsem.models import Whitening

settings = Settings.from_notebook(globals())

# %% [markdown]
# ## The idea, on four sentences
#
# Here is the shipped DecVAE. A cosine is 1 for vectors that point one way, and near 0 for unrelated ones. We
# compare one sentence with a paraphrase in another shape, with another meaning in the same shape, and with a
# sentence that shares neither. The content column should be high in the first row alone, and the syntax
# column in the second.

# %%
others = [
    "A storm destroyed that bridge.",
    "The letter was signed by a doctor.",
    "How can I learn to cook rice?",
]
cosine_table(synsem.load("decvae"), "The bridge was destroyed by a storm.", others)

# %% [markdown]
# ## From examples to a score
#
# In the *semantic textual similarity* (STS) sets, people rated pairs of sentences from 0, unrelated, to 5,
# the same meaning. The built-in corpus has no raters, but it knows its meanings: there, a pair's rating is
# how many of agent, verb, patient and place the two sentences share.

# %%
rated = load_pair_corpus(settings.paraphrases).benchmarks.similarity("dev")["benchmark"]
first, second, ratings = zip(*rated, strict=True)
Table.of({"first": first[:5], "second": second[:5], "rating": ratings[:5]})

# %% [markdown]
# For each pair $i$ we take the cosine $c_i$ of its two sentences' vectors in one space, and ask how closely
# the cosines follow the ratings $g_i$. Pearson's correlation is itself a cosine, between the two lists once
# each has lost its mean, $\bar c$ or $\bar g$:
#
# $$r = \frac{\sum_i (c_i - \bar c)(g_i - \bar g)}{\sqrt{\sum_i (c_i - \bar c)^2 \sum_i (g_i - \bar g)^2}}.$$
#
# We print $100\,r$: 100 for a rising straight line, and 0 for no trend. The score needs only `encode`, so it
# takes any model.

# %%
show(pair_cosines, pearson)

# %% [markdown]
# Another sample of pairs would give another $r$. To see by how much, we draw the pairs again with
# replacement, many times, and keep the middle 95% of the results: a *bootstrap* interval. For Gaussian data
# there is a formula too, which SciPy knows, so both can be checked.

# %%
x, noise = np.random.default_rng(0).normal(size=(2, 1000))
reference = stats.pearsonr(x, x + noise)
interval = np.percentile(pearson_replicates(x, x + noise, draws=2000, seed=0), [2.5, 97.5])
assert np.isclose(pearson(x, x + noise), 100 * reference.statistic)
assert np.allclose(interval, 100 * np.array(reference.confidence_interval()), atol=0.6)

# %% [markdown]
# ## Both spaces of a trained model
#
# This fetches the runs of the last two notebooks, or trains them. Each dot below is a dev pair. We hope for a
# rising band in orange and no trend in blue.

# %%
runs = run_row(settings, li.DECVAE)
plot_similarity(runs[0].model, rated)

# %% [markdown]
# On test, we add the shipped VAE and TA-VAE as guests. They learnt from photo captions and never saw a
# paraphrase. The VAE's two spaces are just the halves of its vector, so it shows what no separation looks
# like.

# %%
records = run_study(settings, [*li.VGVAE_ROWS, *li.DECVAE_ROWS])
records = records or [run.record for run in runs + run_row(settings, li.VGVAE)]
guests = [score_guest(settings, name) for name in ("vae", "ta-vae")]
li.similarity_table(records + guests)

# %% [markdown]
# ## On real data
#
# *STS-B* is the test set of the STS Benchmark. *2012-16* is the plain mean over the subsets of the SemEval
# tasks of those years. The ratings are the work of those tasks' annotators.
#
# The papers pick their weights on STS 2017, but half of that set is in STS-B test. We pick on the pairs of
# STS-B dev that are in no yearly subset and share no sentence with STS-B test. No sentence of any STS set is
# trained on.
#
# ### Table 1
#
# *ALL* means the three losses of [11_vgvae](11_vgvae.ipynb): PRL, DPL and WPL. *WordAvg e&d* has word-average
# encoders and a bag-of-words decoder, *LSTM enc* a BiLSTM for syntax, and *LSTM e&d* the LSTM decoder as
# well. A row with a + has only the losses that it names. The lone encoders, *WordAvg* and *BLSTMAvg*, have
# one vector only. Loom is the model of [15_loom](15_loom.ipynb).

# %%
recorded = real_records(settings)
li.similarity_table(recorded)

# %% [markdown]
# Read the syntax columns with care. A vector of pure noise would score a perfect 0, so a low figure means
# something only if the vector is also good at syntax, which [14_neighbours](14_neighbours.ipynb) tests. And a
# perfect syntax vector need not score 0, since in these sets sentences with one meaning often do have one
# shape.
#
# ### Why the shipped rows differ
#
# The shipped VGVAE and DecVAE are our best attempt, and not the papers' recipe. They train their content
# embeddings on more pairs, and have a simpler syntax encoder, which [14_neighbours](14_neighbours.ipynb)
# explains; the rows marked *before shipping* are their runs. Shipping rounds the weights to 8 bits, and
# *whitens* the syntax vector. A few directions of that vector have most of its variance, so they decide every
# cosine, and the finer structure goes unheard. With $\bar z_s$ and $\Sigma$ its mean and covariance over
# training sentences, we return
#
# $$\tilde z_s \propto \Sigma^{-1/2} (z_s - \bar z_s).$$
#
# Its covariance is proportional to $\Sigma^{-1/2} \Sigma\, \Sigma^{-1/2} = I$, so no linear correlation is
# left among the dimensions, which is what DecVAE's total correlation term aims at. The map can be undone, so
# it removes no information: it changes what a *cosine* sees, and the decoder reads the same $z_s$ as before.
# Neither paper does it, so no row beside a published figure has it.

# %%
show(Whitening.fit)

# %% [markdown]
# We check both claims on correlated noise. The first holds only nearly, since the code adds a small `FLOOR`
# to each variance, so as not to blow up an idle direction.

# %%
noisy = torch.tensor(np.stack([x, x + noise], axis=1), dtype=torch.float32)
whitening = Whitening(2)
whitening.fit(noisy)
assert_close(whitening(noisy).T.corrcoef(), torch.eye(2), atol=0.05, rtol=0)
assert_close(whitening.inverse(whitening(noisy)), noisy)

# %% [markdown]
# ### Subset by subset
#
# An average hides a wide range. The intervals also show how little a difference of one point means.

# %%
li.subset_table([row for row in li.other_systems(recorded) if row.records[0].kind == "shipped"])

# %% [markdown]
# ## Findings and limits

# %%
Markdown(meaning_verdict(recorded))

# %% [markdown]
# - In Table 1, it is DPL that puts meaning into the content vector. A lone word average does about as well
#   as the full models.
# - We train on other pairs than the papers, and for far less time. Our mix is rich in photo captions and
#   questions, as some STS subsets are.
# - Our copy of STS 2013 lacks its SMT subset, and so does our average.
# - A correlation near zero does not show that the meaning is *absent*: a trained probe might still find it.
