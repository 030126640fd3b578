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
# Our automatic scores count shared words and tree edits, and neither can tell whether a transfer is *good*.
# Lu's thesis (2020) therefore asked two people to rank the outputs of three systems on 25 pairs of sentences.
# **Which system do readers prefer, and do they agree?**
#
# This chapter gives you the tools to run that study with your own raters. **No person has rated our
# outputs**, so you will find no score for our models below until someone does.

# %% tags=["parameters"]
profile = "quick"  # the file in params/ to start from; "cpu" rates pairs from real SNLI
# None keeps the profile's value. docs/parameters.md explains each key.
corpus = None
output_dir = None

# %%
import numpy as np

from synsem.lab import corpora, views
from synsem.lab.evaluation import PAIRS, Ratings, Study, agreement, standings, transfer_pairs
from synsem.lab.experiments import Settings
from synsem.lab.widgets import RankingForm, ranking_table

settings = Settings.from_notebook(globals())

# %% [markdown]
# ## The study
#
# Each pair is a content sentence and an exemplar. By default we use 25 pairs that were written for this book,
# in the manner of photo captions. With `profile = "cpu"`, we use the first 25 test pairs of the Stanford
# Natural Language Inference corpus (SNLI). The systems are the three variational autoencoders of chapters 3
# to 5, as they come with synsem: the plain VAE, DSS-VAE and TA-VAE.
#
# When the first answer is saved, the study's sentences are written into its folder. From then on they are
# read from there, so every rater sees the same sentences even if the models change. To start a new study,
# change `folder`. To rank other systems, pass `Study(pairs, {"name": outputs, ...})` with two or more of
# them.

# %%
if corpora.whole_name(settings.corpus) == "synthetic":
    pairs, folder = views.RANKING_PAIRS, settings.output / "ratings" / "captions"
else:
    contents, exemplars = transfer_pairs(corpora.load_corpus(settings.corpus), "test").texts()
    pairs = list(zip(contents, exemplars, strict=True))[:PAIRS]
    folder = settings.output / "ratings" / settings.corpus
ratings = Ratings(folder, Study.of(views.shipped_tree_models(), pairs))
f"{'A stored' if ratings.resumed else 'A new'} study of {len(ratings.study.pairs)} pairs"

# %% [markdown]
# ## Rating
#
# Run the cells, type your name into the form and press Enter. Give each sentence a place, where 1 is the
# best, and give two sentences the same place if they are equally good. Each answer is written to disk as soon
# as you save it, so you can stop at any time and come back under the same name. The *Back* button lets you
# change an answer. To hand over to another rater, type their name.
#
# The study is *blind*, which means that the form never names a system. Each rater also sees the pairs, and
# the sentences of each pair, in an order of their own. If several systems wrote the same sentence, it is
# shown once and those systems tie.

# %%
RankingForm(ratings)

# %% [markdown]
# Raters can share the folder, or work on their own machines. In the second case, save one answer first, and
# give each rater a copy of `study.json` in a folder of the same name. When they have finished, copy their
# `rater-*.json` files back. A file that rates other sentences is refused.
#
# ## Scoring
#
# On each pair, the best of the three systems gets 3 points, the next gets 2 and the worst gets 1. Systems
# that tie share their points equally, so every pair hands out 6 points in all. A system's score is its mean
# over the pairs, and random rankings would give each system about 2.

# %%
views.show(Study.scores)

# %% [markdown]
# We also want to know whether the raters agree. For one system, each rater has given a list of scores, one
# for each pair. We replace the scores in two raters' lists by their ranks, $R_1$ and $R_2$. The correlation
# of those ranks is Spearman's $\rho$, which is 1 for the same order and near 0 for unrelated orders. With
# $\operatorname{cov}$ for the covariance and $\sigma$ for the standard deviation,
#
# $$\rho = \frac{\operatorname{cov}(R_1, R_2)}{\sigma(R_1)\, \sigma(R_2)}.$$
#
# With more than two raters, we average $\rho$ over every two of them.

# %%
views.show(agreement)

# %% [markdown]
# We check both functions on a toy study whose answers are scripted, so that we can work out the result by
# hand. When there are no ties, $\rho = 1 - 6 \sum d^2 / (n^3 - n)$, where $n$ is the number of pairs and $d$
# is the difference between the two ranks of a pair. One script gives system A the scores 3, 2 and 1, and the
# other gives it 3, 1 and 2. So $\sum d^2 = 2$ and $\rho = \frac12$, and A's mean score is 2.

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
# ## Results
#
# The next cell reads every rater's file, so you can run it again whenever there are new answers. It names the
# systems, so do not show it to raters who have not finished.

# %%
ranking_table(ratings)

# %% [markdown]
# The columns on the left are your study's, and they stay empty until someone rates. The published columns are
# from Table 4.13 of the thesis. Its two raters put TA-VAE first and the plain VAE last, and they agreed only
# in part.
#
# ## Findings and limits
#
# - We have no finding of our own until someone rates. The thesis's raters judged its models and not ours, so
#   their order need not carry over.
# - A study of 25 pairs is small. Random scores of 1, 2 and 3 have a standard deviation of $\sqrt{2/3}$, so a
#   95% interval for their mean reaches $1.96 \sqrt{2/3} / \sqrt{25} \approx 0.3$ to each side. Only a large
#   lead will stand out from chance.
# - A ranking tells us which output is the least bad. It does not tell us that any of them is good.
# - Spearman's $\rho$ asks whether the raters like a system on *the same pairs*. If two raters both put a
#   system first every time, they agree fully, but constant scores have no correlation and the table's cell
#   stays empty.
# - The form hides the systems' names, but they are still in the folder and in the notebook's variables. This
#   keeps an honest rater unbiased, but it will not stop a curious one.
