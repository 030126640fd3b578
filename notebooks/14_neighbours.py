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
# # Neighbours: parsing with no parser
#
# [13_similarity](13_similarity.ipynb) asked whether meaning stayed out of the syntax vector. **Did syntax get
# in?** VGVAE and DecVAE never saw a tree, so we cannot ask them for one. But if sentences with close syntax
# vectors are built alike, a sentence can *borrow* the tree of its nearest neighbour. This notebook makes
# Tables 2 to 4 and Figure 3 of Li et al. (2021).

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
from itertools import combinations

import numpy as np
from IPython.display import Markdown

import synsem
from synsem.data import Neighbourhood
from synsem.lab import views
from synsem.lab.corpora import load_pair_corpus, sentences_of_one_meaning
from synsem.lab.evaluation import by_length, measures, score_neighbours
from synsem.lab.experiments import Settings, keep_figure, real_records, run_row, run_study
from synsem.lab.studies import decvae as li
from synsem.lab.studies.decvae import (
    parsing_verdict,
    planted_table,
    plot_by_length,
    score_guest,
    score_references,
    sentence_table,
    word_table,
)
from synsem.lab.views import show
from synsem.metrics import bracket_f1, tag_accuracy
from synsem.models import PositionalSum
from synsem.trees import read_tree

settings = Settings.from_notebook(globals())

# %% [markdown]
# ## Look first
#
# ### Table 3: nearest words
#
# These are the paper's five words, with their neighbours in the shipped DecVAE. Each word is encoded as a
# sentence of its own. We hope for related meanings under *content*, and for words that could fill the same
# slot under *syntax*.

# %%
ready = {name: synsem.load(name) for name in ("decvae", "vgvae", "ta-vae")}
word_table(ready["decvae"])

# %% [markdown]
# That is noise: our short run met those words only a few times, if at all. For commoner words the first
# content neighbours are mostly good. The syntax neighbours are patchy, and a one-word sentence is unlike
# anything in training.

# %%
word_table(ready["decvae"], ["dog", "walking", "quickly", "under", "bigger", "why", "bought"])

# %% [markdown]
# ### Table 4: nearest sentences
#
# We wrote ten queries. For each we planted two sentences in a pool: one with its meaning in another shape,
# and one with its shape and another meaning. The content vector should find the first, and the syntax
# vector the second.

# %%
sentence_table(ready["decvae"])

# %% [markdown]
# Here is how often they do, for three shipped models.

# %%
planted_table(list(ready.values()))

# %% [markdown]
# A pool of twenty is easy. For a real test we need many sentences, and a score.
#
# ## Borrowing a tree
#
# For each query, find the sentence **of the same length** whose vector is nearest, and lay its tree over the
# query's words. The equal length makes the tree fit, and takes away the easiest cue.
#
# A tree is a multiset of *brackets* (label, start, end), leaving out the root and the tags. Say that query
# $i$ has the brackets $G_i$ and borrows $P_i$, so that $|G_i \cap P_i|$ are right. *Precision* is the share
# of all borrowed brackets that are right, and *recall* the share of all true ones that were found. Their
# harmonic mean is
#
# $$F_1 = \frac{2 \sum_i |G_i \cap P_i|}{\sum_i \big(|G_i| + |P_i|\big)}.$$
#
# *Tagging accuracy* is the share of words whose borrowed part-of-speech tag is right. The counts for each
# query and candidate do not depend on the model, so they are worked out once, and a model only chooses among
# them. The code's `UNPAIRED` scores bar each query's own paraphrase; we come back to those.

# %%
show(score_neighbours, measures)

# %% [markdown]
# We check those counts against the scorer of [02_trees](02_trees.ipynb), on two constructions of one length.

# %%
couples = combinations(sentences_of_one_meaning(), 2)
*_, (query, other) = ((a, b) for a, b in couples if len(a.tokens) == len(b.tokens))
[group] = by_length(Neighbourhood([query], [other], {}))
ours = measures(group.counts[:, 0], np.array([group.tokens]))
borrowed, own = [read_tree(other.tree)], [read_tree(query.tree)]
assert np.allclose([ours["f1"], ours["tags"]], [bracket_f1(borrowed, own), tag_accuracy(borrowed, own)])
query.text, other.text, ours

# %% [markdown]
# Two references frame the result. A *random* neighbour is the floor: sentences of one length share some
# brackets by chance. The *best* neighbour, picked by looking at the query's tree, is the ceiling for this
# pool. Both are in the note under the table. The shipped VAE and TA-VAE are guests again.

# %%
runs = run_row(settings, li.DECVAE)
records = run_study(settings, [*li.VGVAE_ROWS, *li.DECVAE_ROWS])
records = records or [run.record for run in runs + run_row(settings, li.VGVAE)]
records += [*score_references(settings), *(score_guest(settings, name) for name in ("vae", "ta-vae"))]
li.neighbour_table(records)

# %% [markdown]
# The built-in corpus has few constructions, so its pool nearly always holds a perfect match. These are the
# neighbours that our live model finds in the corpus's own pool, here at any length.

# %%
queries, pool, _ = load_pair_corpus(settings.paraphrases).benchmarks.neighbours("dev")
sentence_table(runs[0].model, [s.text for s in queries[:20:2]], [s.text for s in pool])

# %% [markdown]
# ## On real data
#
# The queries are 2,000 sentences of the ParaNMT sample, of up to 29 tokens, which no model trained on. The
# pool is the rest of that sample. All trees are automatic parses.
#
# ### Table 2
#
# Scores rise with the size of the pool, and ours is not the papers'. So compare the *gap* between the two
# spaces with theirs, and not the levels. The rows are those of Table 1.

# %%
recorded = real_records(settings)
li.neighbour_table(recorded)

# %% [markdown]
# Our pool holds each query's own paraphrase. Where the two are equally long, the content vector finds it, and
# paraphrases often share much of their tree. The last column shows the gap without that help.

# %%
full = [li.VGVAE, li.DECVAE, *li.SHIPPING_ROWS]
li.summary_table(views.named_systems(recorded, full) + li.other_systems(recorded))

# %% [markdown]
# ### The shipped models' syntax encoder
#
# The losses ask that $z_s$ *hold* the order of the words, not that its cosines *show* it. Our longer runs
# reconstructed better but parsed no better, probably because the vector fills up with which word stands
# where. So the shipped VGVAE and DecVAE train briefly, and swap the BiLSTM for a plain sum that has little
# room for packing. Each word's embedding $e_t$ passes through one layer, and is multiplied elementwise by a
# learned vector $p_t$ for its position:
#
# $$r = \frac1{\sqrt n} \sum_{t=1}^n \tanh(W e_t) \odot p_t.$$
#
# The dot product of two such sums has a term for every two words, one from each sentence. The $p_t$ start
# out random, so the terms for different positions mostly cancel, and what is left counts like words in like
# places. In the code, `weights` are DecVAE's masks.

# %%
show(PositionalSum.forward)

# %% [markdown]
# ### Figure 3
#
# The same scores by the length of the query: solid lines are DecVAE, and dashed ones VGVAE. Short sentences
# come in few shapes, so the pool often holds a perfect match. As sentences grow, even the best neighbour
# falls, because the pool no longer holds anything like them. The shortest lengths have few queries, and are
# noisy.

# %%
compared = views.named_systems(recorded, [li.DECVAE, li.VGVAE])
keep_figure(settings, "neighbours", plot_by_length(compared, recorded, settings.paraphrases))

# %% [markdown]
# ## Findings and limits

# %%
Markdown(parsing_verdict(recorded))

# %% [markdown]
# - Some syntax does get in with no tree, but the syntax vectors stay far under the best neighbour. Their
#   lead is widest on short sentences.
# - In Table 2, every row that has a syntax vector but lacks WPL shows no lead worth the name.
# - A bracket counts only if both its ends are exactly right. One extra adjective early in a sentence shifts
#   every later bracket, so the score rewards knowing what stands *where* more than knowing the construction.
# - The recorded runs train on sentences of up to 20 tokens, while queries have up to 29.
# - The pool's sentences, though not its trees, are in the training set.
