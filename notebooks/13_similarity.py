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
# If a model has separated syntax from meaning, then two sentences that mean the same should have close
# content vectors, and their syntax vectors should tell us nothing about how alike their meanings are. **Is
# that so for the models that we have trained?** In this chapter we build the test, and use it to make Table 1
# of Li et al. (2021) for [VGVAE](11_vgvae.ipynb) and [DecVAE](12_decvae.ipynb).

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
import pandas as pd
import torch
from IPython.display import Markdown
from matplotlib import pyplot as plt
from scipy import stats
from torch import Tensor
from torch.testing import assert_close

import synsem
from synsem import metrics
from synsem.lab import corpora, evaluation, experiments, views
from synsem.lab.studies import decvae as li  # the tables and figures of Li et al.
from synsem.models import Whitening

settings = experiments.Settings.from_notebook(globals())

# %% [markdown]
# ## The idea, on four sentences
#
# We start with the DecVAE that ships with the library. The cosine of two vectors is 1 if they point the same
# way, and near 0 if they are unrelated. We compare one sentence with three others: a paraphrase in another
# shape, a sentence with the same shape and another meaning, and a sentence that shares neither.

# %%
shipped = synsem.load("decvae")
others = [
    "A storm destroyed that bridge.",
    "The letter was signed by a doctor.",
    "How can I learn to cook rice?",
]
li.cosine_table(shipped, "The bridge was destroyed by a storm.", others)

# %% [markdown]
# The content cosine is high only for the paraphrase, and the syntax cosine only for the sentence with the
# same shape. That is what we hoped for, but we chose these sentences ourselves, so we need a proper score.
#
# ## From examples to a score
#
# In the *semantic textual similarity* (STS) data sets, people rated pairs of sentences from 0 (unrelated) to
# 5 (the same meaning). Nobody has rated the built-in corpus, but its grammar knows what each sentence means.
# There, the rating of a pair is how many of the agent, the verb, the patient and the place the two sentences
# share.

# %%
rated = corpora.load_pair_corpus(settings.paraphrases).benchmarks.similarity("dev")["benchmark"]
first, second, ratings = zip(*rated, strict=True)
views.Table.of({"first": first[:5], "second": second[:5], "rating": ratings[:5]})

# %% [markdown]
# These are five pairs from the development set. For each pair $i$ we take the cosine $c_i$ of its two
# sentences' vectors in one space, and we ask how closely the cosines follow the ratings $g_i$. The usual
# measure is Pearson's correlation. It is itself a cosine, between the two lists after we subtract their
# means, $\bar c$ and $\bar g$:
#
# $$r = \frac{\sum_i (c_i - \bar c)(g_i - \bar g)}{\sqrt{\sum_i (c_i - \bar c)^2 \sum_i (g_i - \bar g)^2}}.$$
#
# We report $100\,r$, which is 100 for a rising straight line and 0 for no trend.


# %%
def cosine(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a * b).sum(-1) / (np.linalg.norm(a, axis=-1) * np.linalg.norm(b, axis=-1))


def pearson(c: np.ndarray, g: np.ndarray) -> np.ndarray:
    return 100 * cosine(c - c.mean(-1, keepdims=True), g - g.mean(-1, keepdims=True))


# %% [markdown]
# The score needs only a model's `encode` method, so it works for any model. Here it is for the shipped
# DecVAE's content vectors, with a check against the library's two functions.

# %%
c, g = cosine(shipped.encode(first).content, shipped.encode(second).content), np.array(ratings)
assert np.allclose(c, evaluation.pair_cosines(shipped, rated)["content"], atol=1e-5)
assert np.isclose(pearson(c, g), metrics.pearson(c, g), atol=1e-3)
round(float(pearson(c, g)), 1)

# %% [markdown]
# Another sample of pairs would give another $r$. To see by how much it would vary, we draw from our pairs
# with replacement many times, and keep the middle 95% of the results. This is called a *bootstrap* interval.
# For Gaussian data SciPy has a formula for the interval, so we can check both our version and the library's.

# %%
rng = np.random.default_rng(0)
x, noise = rng.normal(size=(2, 1000))
y, draws = x + noise, rng.integers(1000, size=(2000, 1000))
reference = stats.pearsonr(x, y)
assert np.allclose([pearson(x, y), metrics.pearson(x, y)], 100 * reference.statistic)
for replicates in (pearson(x[draws], y[draws]), metrics.pearson_replicates(x, y, draws=2000, seed=0)):
    interval = np.percentile(replicates, [2.5, 97.5])
    assert np.allclose(interval, 100 * np.array(reference.confidence_interval()), atol=0.6)

# %% [markdown]
# ## Both spaces of a trained model
#
# The next cell fetches the DecVAE that we trained in the last chapter, or trains it if need be.

# %%
runs = experiments.run_row(settings, li.DECVAE)
li.plot_similarity(runs[0].model, rated)

# %% [markdown]
# Each dot is a pair from the development set. If the model has separated the spaces, the orange dots form a
# rising band, and the blue dots show no trend.
#
# A score means little until we know what can be had for free, so on the test set we add two *floors* that
# involve no training at all. One is a VGVAE with its random initial weights. The other describes a sentence
# by which sequences of two to four characters it contains. We also add the shipped variational autoencoder
# (VAE) of [03_vae](03_vae.ipynb) and the shipped TA-VAE of [05_ta_vae](05_ta_vae.ipynb), which learnt from
# photo captions and never saw a paraphrase.

# %%
records = experiments.run_study(settings, li.TABLE_ROWS)
records = records or [run.record for run in runs + experiments.run_row(settings, li.VGVAE)]
records += [*(li.score_guest(settings, name) for name in ("vae", "ta-vae")), *li.score_floors(settings)]
li.similarity_table(records)

# %% [markdown]
# The floors are far above 0, because sentences that mean the same tend to share words, and even an average of
# random word vectors notices that. The character floor can even beat the trained models, above all on the
# built-in corpus, whose ratings come close to counting shared words. So judge a content score against the
# floors, and not against 0. The plain VAE's two spaces are just the two halves of its vector, and its row
# shows what no separation looks like.
#
# ## On real data
#
# *STS-B* is the test set of the STS Benchmark, and *2012-16* is the plain mean over the subsets of the
# SemEval tasks of those years. The ratings are the work of those tasks' annotators.
#
# The papers choose their weights on STS 2017, but half of that set is in the STS-B test set. We choose ours
# on the STS-B development pairs that are in no yearly subset and share no sentence with the test set. We
# train on no sentence of any STS set.
#
# ### Table 1
#
# The rows have the paper's names:
#
# | Name | Meaning |
# | --- | --- |
# | WordAvg, BLSTMAvg | A word average or a bidirectional long short-term memory network (BiLSTM) alone, with one vector and no decoder |
# | +PRL, +DPL, +WPL | Trained with only the auxiliary losses named: the paraphrase reconstruction loss, the discriminative paraphrase loss or the word position loss |
# | ALL | Trained with all three |
# | WordAvg e&d | Both encoders are word averages, and the decoder predicts a bag of words |
# | LSTM enc | The syntax encoder is a BiLSTM, and the decoder predicts a bag of words |
# | LSTM e&d | The decoder is an LSTM as well |
#
# Each run lasts two epochs. The rows named "the paper's recipe" have the paper's own weights, so they alone have
# published figures beside them. DecVAE collapses under that recipe, for the reason that
# [12_decvae](12_decvae.ipynb) gives. The other rows are tuned. Loom is the model of [15_loom](15_loom.ipynb).

# %%
recorded = experiments.real_records(settings)
li.similarity_table(recorded)

# %% [markdown]
# Among the tuned rows, the content scores fall into two groups, and the rows that have DPL make up the
# higher one. The two untrained floors are the last rows, and a trained model has gained only what it scores
# above them. On the yearly sets, character $n$-grams beat every row of the paper.
#
# Read the syntax columns with care. A vector of pure noise would
# score a perfect 0, so a low figure means something only if the vector is also good at syntax, which
# [14_neighbours](14_neighbours.ipynb) tests. Nor need a perfect syntax vector score 0, since in these data
# sets two sentences with one meaning often do have one shape.
#
# ### Why the shipped rows differ
#
# The shipped VGVAE and DecVAE are meant for use, and do not follow the papers' recipe. They train their
# content embeddings on more pairs, and they have a simpler syntax encoder, which
# [14_neighbours](14_neighbours.ipynb) explains. The rows marked *before shipping* are their training runs.
#
# Shipping rounds the weights to 8 bits, and it *whitens* the syntax vector $z_s$. A few directions of that
# vector have most of its variance, so they decide every cosine and hide the finer structure. With $\bar z_s$
# and $\Sigma$ for its mean and its covariance over the training sentences, we return
#
# $$\tilde z_s \propto \Sigma^{-1/2} (z_s - \bar z_s).$$
#
# The covariance of $\tilde z_s$ is proportional to $\Sigma^{-1/2} \Sigma\, \Sigma^{-1/2} = I$. So no linear
# correlation is left among the dimensions, which is also the aim of DecVAE's total correlation term. The map
# can be undone, so it removes no information. It changes only what a cosine sees, and the decoder reads the
# same $z_s$ as before. Neither paper whitens its vectors.
#
# In the code we add a little to each variance, so that a direction which the model does not use is not blown
# up.


# %%
def whiten(z_s: Tensor) -> Tensor:
    variances, directions = torch.linalg.eigh(z_s.T.cov())
    inverse_root = directions * (variances + 0.01 * variances.mean()).rsqrt() @ directions.T
    return (z_s - z_s.mean(0)) @ inverse_root / z_s.shape[1] ** 0.5  # of length 1 on average


# %% [markdown]
# We check on correlated noise that this equals the library's map, that it leaves almost no correlation, and
# that it can be undone.

# %%
z_s, whitening = torch.tensor(np.stack([x, y], axis=1), dtype=torch.float32), Whitening(2)
whitening.fit(z_s)
assert_close(whiten(z_s), whitening(z_s), atol=1e-4, rtol=0)
assert_close(whiten(z_s).T.corrcoef(), torch.eye(2), atol=0.05, rtol=0)
assert_close(whitening.inverse(whitening(z_s)), z_s)

# %% [markdown]
# ### Subset by subset
#
# An average can hide a wide range, so here is the shipped DecVAE on each subset, with its 95% bootstrap
# interval.

# %%
record = next(record for record in recorded if (record.kind, record.model) == ("shipped", "decvae"))
figure, axis = plt.subplots(figsize=(7, 6.5), layout="constrained")
for space, colour in {"syntax": "tab:blue", "content": "tab:orange"}.items():
    subsets = pd.DataFrame(record.scores["similarity/test"]["subsets"][space])
    r, low, high = subsets.to_numpy()
    axis.errorbar(r, subsets.columns, xerr=[r - low, high - r], fmt="o", color=colour, label=space)
axis.set(xlabel="Pearson's r × 100", ylabel="STS subset", ylim=(len(r), -1))
_ = figure.legend(loc="outside upper center", ncols=2)

# %% [markdown]
# The row *benchmark* is STS-B. The content vector does best on descriptions of images and videos, which
# resemble its training data, and much worse on some other subsets. Most intervals are several points wide, so
# a difference of one point between two models means little.
#
# ## Findings and limits

# %%
Markdown(li.meaning_verdict(recorded))

# %% [markdown]
# - In Table 1, it is DPL that puts meaning into the content vector. A word average trained with DPL alone
#   does about as well as the full models.
# - We train on other pairs than the papers do, and for far less time. Our mix is rich in photo captions and
#   questions, and so are some of the STS subsets.
# - Our copy of STS 2013 lacks its subset on statistical machine translation (SMT), so our average lacks it
#   too.
# - A correlation near zero does not show that meaning is absent from a vector. A classifier that was trained
#   to look for it might still find it.
