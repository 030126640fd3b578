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
# # Asking people
#
# BLEU counts words and tree distance counts edits. Neither can tell whether a transfer is *good*. The thesis
# therefore had two people rank three systems on 25 pairs. **Which system do readers prefer, and do they
# agree?**
#
# This notebook is that study as a tool, ready for your own raters. **No person has rated our outputs, so this
# project has no human score**, and you will find none below until someone rates.

# %% tags=["parameters"]
profile = "quick"  # the file in params/ to start from; "cpu" rates pairs from real SNLI
# None keeps the profile's value. docs/parameters.md explains each key.
corpus = None
output_dir = None

# %%
import numpy as np

from synsem.lab.corpora import load_corpus, whole_name
from synsem.lab.evaluation import PAIRS, Ratings, Study, agreement, standings, transfer_pairs
from synsem.lab.experiments import Settings
from synsem.lab.views import RANKING_PAIRS, shipped_tree_models, show
from synsem.lab.widgets import RankingForm, ranking_table

settings = Settings.from_notebook(globals())

# %% [markdown]
# ## The study
#
# By default the pairs are 25 that we wrote, in the manner of photo captions. With `profile = "cpu"` they are
# the first 25 of SNLI's frozen test pairs. The systems are the shipped VAE, DSS-VAE and TA-VAE.
#
# The first answer freezes the sentences into the study's folder. From then on the folder counts, whatever the
# models or the code become. For a new study, change `folder`. To rank other systems, pass `Study(pairs,
# {"name": outputs, ...})` with any two or more.

# %%
if whole_name(settings.corpus) == "synthetic":
    pairs, folder = RANKING_PAIRS, settings.output / "ratings" / "captions"
else:
    pairs = list(zip(*transfer_pairs(load_corpus(settings.corpus), "test").texts(), strict=True))[:PAIRS]
    folder = settings.output / "ratings" / settings.corpus
ratings = Ratings(folder, Study.of(shipped_tree_models(), pairs))
f"{'A stored' if ratings.resumed else 'A new'} study of {len(ratings.study.pairs)} pairs"

# %% [markdown]
# ## Rate
#
# Type your name and press Enter. Give each sentence a place, where 1 is best; equal places are a tie. Each
# answer is on disk as soon as you save it, so you can stop at any time and come back under the same name.
# *Back* lets you change an answer. To hand over to another rater, type their name.
#
# The study is blind. No system is named, and each rater has an order of their own, for the pairs and for the
# sentences of each pair. Where systems wrote the same sentence it is shown once, and they tie. The form needs
# a running kernel: `./run lab` starts one.

# %%
RankingForm(ratings)

# %% [markdown]
# Raters can share the folder, or rate on their own machines. For that, save one answer, give each of them a
# copy of `study.json` in a folder of the same name, and copy their `rater-*.json` files back. A file that
# rates other sentences is refused.
#
# ## Scoring
#
# On each pair the best of three systems gets 3, the next 2 and the worst 1. Tied systems share the mean of
# the scores that they span, so a pair always hands out 6. A system's score is its mean over pairs, and 2 is
# what chance gives.

# %%
show(Study.scores)

# %% [markdown]
# Do the raters agree? For one system, each rater has given a list of scores, one for each pair. Spearman's
# $\rho$ is the correlation of two such lists once each is replaced by its ranks, $R_1$ and $R_2$. With
# $\sigma$ for the standard deviation,
#
# $$\rho = \frac{\operatorname{cov}(R_1, R_2)}{\sigma(R_1)\, \sigma(R_2)}.$$
#
# With more than two raters we average over each two of them.

# %%
show(agreement)

# %% [markdown]
# We check both on a made-up study with scripted answers, which rate nothing real. Without ties,
# $\rho = 1 - 6 \sum d^2 / (n^3 - n)$, where $n$ is the number of pairs, and $d$ the difference between the
# two ranks of a pair. For system A the scripts give 3, 2, 1 and 3, 1, 2. So $\sum d^2 = 2$, $\rho = \frac12$,
# and its mean score is 2.

# %%
toy = Study([("content", "exemplar")] * 3, {"A": ["a"] * 3, "B": ["b"] * 3, "C": ["c"] * 3})
scripts = {"script 1": ["abc", "bac", "bca"], "script 2": ["abc", "bca", "bac"]}  # best first
answers = {
    name: {
        pair: toy.scores(pair, {text: order.index(text) + 1 for text in order})
        for pair, order in enumerate(orders)
    }
    for name, orders in scripts.items()
}
found = standings(toy, answers)["A"]
assert np.allclose([found.score.value, found.agreement], [2, 0.5])
assert toy.scores(0, {"a": 1, "b": 1, "c": 2}) == {"A": 2.5, "B": 2.5, "C": 1}

# %% [markdown]
# ## Results (Table 4.13)
#
# Run this cell again whenever you like: it reads every rater's file. Keep it from raters who have not
# finished. The published columns are the thesis's two raters on its own models.

# %%
ranking_table(ratings)

# %% [markdown]
# ## Findings and limits
#
# - We have no finding of our own until someone rates. The thesis's raters put TA-VAE first and the VAE last,
#   and agreed only in part. Its models are not ours, so that order need not carry over.
# - 25 pairs are few. Random scores of 1, 2 and 3 have a standard deviation of $\sqrt{2/3}$. A 95% interval
#   for their mean is then $1.96 \sqrt{2/3} / \sqrt{25} \approx 0.3$ each way, so only a large lead will show.
# - A ranking says which output is least bad, not that any is good.
# - This agreement asks whether raters like a system on *the same pairs*. Two raters who both put it first
#   every time agree fully, yet have no correlation, and the cell stays empty.
# - The form hides the names, but the folder and the kernel hold them. It keeps an honest rater unbiased, and
#   does not stop a curious one.
