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
# # Inside the two spaces
#
# We call one vector *syntax* and the other *content*, but those are only our hopes for them. **What does each
# really hold?**
#
# We ask in four ways, from the most vivid to the most exact: change one vector and read the result, walk
# between two sentences, draw a map, and train a classifier to read each vector.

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
import numpy as np
from IPython.display import Markdown

import synsem
from synsem.lab import views, widgets
from synsem.lab.evaluation import probe
from synsem.lab.experiments import Settings, keep_figure, real_records, run_row, run_study
from synsem.lab.studies import scoreboard, ta_vae as lu
from synsem.models import SentenceModel
from synsem.trees import outline

settings = Settings.from_notebook(globals())

# %% [markdown]
# ## Hold one, draw the other (Table 4.6)
#
# Keep a sentence's content vector $z_c$, and draw its syntax vector $z_s$ from the prior. If the spaces are
# apart, we should get the same words in new shapes. The other way round, we should get the same shape with
# new words.

# %%
views.show(SentenceModel.vary)

# %% [markdown]
# We train TA-VAE, or fetch it from [05_ta_vae](05_ta_vae.ipynb), and score it for the sections below.

# %%
runs = run_row(settings, lu.TA_VAE, protocols=["probes", "clusters", "map"])
[(first, second)] = views.example_pairs(settings.corpus, 1)
views.variation_table(runs[0].model, first)

# %% [markdown]
# Here is the shipped TA-VAE on real English. Its KL weights are low, so a draw from the prior can land where
# no sentence ever was, and the English suffers. Look past that, at which column keeps the nouns.

# %%
ta_vae = synsem.load("ta-vae")
a, b = views.ENGLISH_PAIRS[0]
views.variation_table(ta_vae, a)

# %% [markdown]
# ## Walk between two sentences (Table 4.7)
#
# A straight line between two sentences' vectors stays nearer to what the decoder knows than a draw from the
# prior does. Write $z(a)$ for the mean of the posterior of sentence $a$. At a share $t$ of the way,
#
# $$z(t) = (1 - t)\, z(a) + t\, z(b).$$
#
# Each space can have its own $t$. The ends have known answers: no move is the reconstruction of $a$, the
# whole move in syntax is a transfer, and the whole move in both is the reconstruction of $b$.

# %%
start, transferred = ta_vae.interpolate(a, b, space="syntax", steps=2)
assert [start, transferred] == ta_vae.reconstruct([a]) + ta_vae.transfer(content=[a], syntax=[b])
assert ta_vae.interpolate(a, b, space="both", steps=2)[1:] == ta_vae.reconstruct([b])
views.interpolation_table(ta_vae, a, b)

# %% [markdown]
# The vectors move smoothly, but words cannot: a sentence holds for a while and then jumps. With a running
# kernel you can type your own two sentences, and move each space with its own slider. The widget opens on
# Loom ([15_loom](15_loom.ipynb)), which can copy the words that you type. Choose TA-VAE to continue the walk
# above. It has learnt only from photo captions, and the widget says when it cannot write your sentence.

# %%
widgets.interpolation_panel(widgets.Shelf(), a, b)

# %% [markdown]
# ## A map of each space (Figure 4.1)
#
# The t-SNE method (t-distributed stochastic neighbour embedding) places vectors in a plane so that neighbours stay neighbours. Only that can be read from it: the sizes
# of islands and the gaps between them mean nothing.
#
# The thesis sees six clusters in its syntax space, and reads them by eye. We let k-means, which puts each
# point with the nearest of $k$ centres, find six among the *vectors*, not on the map. We name each by its
# commonest *template*. That is a tree without its words, as in [02_trees](02_trees.ipynb), here cut to its
# top three levels:

# %%
outline(synsem.parse([a])[0])

# %% [markdown]
# A sentence has the colour of its syntax cluster in both panels. If the content space knew nothing of the
# syntax vector, the colours in its panel would be mixed at random. The legend says how many of each cluster's sentences have its
# commonest template.

# %%
lu.plot_maps(runs[0].record)

# %% [markdown]
# k-means finds clusters even in noise, so we add two numbers. With $d$ a point's mean distance to its own
# cluster and $d'$ that to the next nearest, its *silhouette* is $(d' - d) / \max(d, d')$: near 1 for clear
# clusters, and near 0 for none. And *adjusted mutual information* says how far the clusters agree with the
# templates: 1 if they are the same groups, and 0 if they agree only by chance. For this table, k-means runs
# in each space on its own.

# %%
records = [run.record for run in runs]
lu.cluster_table(records)

# %% [markdown]
# ## Probes
#
# A map shows only what dominates the distances. A *probe* finds what is there at all, if it can be read off
# linearly. We freeze the model, fit a logistic regression from a vector to a label on dev sentences, and
# score it on test.

# %%
views.show(probe)

# %% [markdown]
# A toy case shows that a probe sees what a map would miss. The label is the sign of one dimension, a thousand
# times smaller than the rest. With that dimension the probe should be nearly perfect, and without it at
# chance.

# %%
vectors = np.random.default_rng(0).normal(size=(2000, 8)) * [0.001, *[1] * 7]
labels = np.where(vectors[:, 0] > 0, "up", "down")
hits = [probe(x[:1000], labels[:1000], x[1000:]) == labels[1000:] for x in (vectors, vectors[:, 1:])]
assert hits[0].mean() > 0.97
assert abs(hits[1].mean() - 0.5) < 0.06

# %% [markdown]
# Two of our four tasks are about syntax: which of the 20 commonest templates a sentence has, and which of the
# 20 commonest lengths. Two are about content: which of the 20 commonest nouns it holds, and which of the 20
# commonest verbs. A task uses the sentences that have exactly one answer.
#
# Perfect separation would be a high score in the right space, and chance in the other.

# %%
lu.probe_table(records)

# %% [markdown]
# ## On real data
#
# With `full_study`, the next cell trains every row below. Otherwise they are read from the project's records.
# `synsem run params/cpu.yaml 08_latent_spaces` makes them. The map is of the tuned TA-VAE on SNLI. Its
# syntax space is one cloud with regions, not six islands, and most regions share the corpus's commonest
# template.

# %%
run_study(settings, lu.PROBED, protocols=["probes", "clusters"])
real = real_records(settings)
mapped = views.named_systems(real, [lu.TA_VAE], "map/test")[-1].records[0]
keep_figure(settings, "spaces", lu.plot_maps(mapped))

# %% [markdown]
# The next two tables start with the rows at the thesis's settings, and go on to those that we tuned. The plain
# variational autoencoder (VAE) is the control, since its spaces are only the two halves of one vector. *sc_mul* is
# TA-VAE with no adversaries, and *cmul+sc_adv* is TA-VAE with no tree loss; [09_transfer](09_transfer.ipynb)
# has all such rows, and explains *no trees*, a TA-VAE that never sees a parse. Loom is the model of
# [15_loom](15_loom.ipynb).

# %%
lu.cluster_table(real)

# %% [markdown]
# The map misled us. Its content panel showed no pattern, yet the tuned TA-VAE's *content* clusters agree with the
# templates more than its syntax clusters do. The colours showed only that the two spaces group the sentences
# differently. The probes ask about the tree itself.

# %%
lu.probe_table(real)

# %% [markdown]
# ## Findings and limits
#
# The records give these verdicts on the thesis's claims. [19_scoreboard](19_scoreboard.ipynb) has the rules
# and the grounds.

# %%
Markdown(scoreboard.claims_summary(real, scoreboard.THESIS, "probes", "clusters"))

# %% [markdown]
# - On real text the probes of DSS-VAE and TA-VAE lean the right way, but the spaces are far from apart: in
#   the thesis's three models, each probe is well above chance in the *wrong* space too.
#   [Loom](15_loom.ipynb), whose encoders are blind to the other side, comes much nearer to chance there.
# - The two halves of a plain VAE's vector can differ in what they hold, with no loss that asks for it. A
#   probe's score therefore means little until it is set beside that control.
# - An adversary that fails in training proves little. It reads a noisy sample, from an encoder that keeps
#   moving against it. The probes read the means, which are what transfer decodes.
# - Some leak cannot be avoided, since words and shapes go together: a verb decides whether an object follows.
#   So chance is a floor that no model could reach.
# - A probe shows that information is present, not that the decoder uses it.
