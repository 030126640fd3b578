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
# [13_similarity](13_similarity.ipynb) asked whether meaning stayed out of the syntax vector. Now we ask the
# other question: **did syntax get into it?** [VGVAE](11_vgvae.ipynb) and [DecVAE](12_decvae.ipynb) never saw
# a parse tree, so we cannot ask them for one. But if sentences with close syntax vectors are built alike,
# then a sentence can borrow the tree of its nearest neighbour, and we can score the borrowed tree. In this
# chapter we use that idea to make Tables 2 to 4 and Figure 3 of Li et al. (2021).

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
from collections import Counter
from itertools import combinations

import numpy as np
import torch
from IPython.display import Markdown
from torch import Tensor
from torch.testing import assert_close

import synsem
from synsem import metrics, trees
from synsem.data import Neighbourhood
from synsem.lab import corpora, evaluation, experiments, views
from synsem.lab.studies import decvae as li  # the tables and figures of Li et al.

settings = experiments.Settings.from_notebook(globals())

# %% [markdown]
# ## A first look at the neighbours
#
# ### Table 3: nearest words
#
# We begin with the paper's five words, and their neighbours in the DecVAE that ships with the library. Each
# word is encoded as a sentence of its own. We hope to see related meanings under *content*, and words that
# could fill the same place in a sentence under *syntax*.

# %%
shipped = {name: synsem.load(name) for name in ("decvae", "vgvae", "ta-vae")}
li.word_table(shipped["decvae"])

# %% [markdown]
# These neighbours are noise, because the model's short training met those words only a few times, if at all.
# Let us try some more common words.

# %%
li.word_table(shipped["decvae"], ["dog", "walking", "quickly", "under", "bigger", "why", "bought"])

# %% [markdown]
# Now the first content neighbours are mostly good. The syntax neighbours are right for only some of the
# words, perhaps because a sentence of one word is unlike anything that the model saw in training.
#
# ### Table 4: nearest sentences
#
# We wrote ten queries, and for each one we put two sentences into a pool. One has the query's meaning in
# another shape, and the other has its shape with another meaning. The content vector should find the first,
# and the syntax vector should find the second.

# %%
li.sentence_table(shipped["decvae"])

# %% [markdown]
# In nearly every row, each vector finds the sentence that we wrote for it. The next table counts those
# successes for three shipped models, among them the TA-VAE of [05_ta_vae](05_ta_vae.ipynb).

# %%
li.planted_table(list(shipped.values()))

# %% [markdown]
# The two models that learnt from paraphrases do well. TA-VAE learnt only from photo captions, which are
# unlike most of these sentences. But a pool of twenty is easy, and for a real test we need many sentences and
# a score.
#
# ## Borrowing a tree
#
# For each query, we find the sentence **of the same length** whose vector is nearest, and lay its tree over
# the query's words. The equal length makes the tree fit, and it also takes away the easiest cue.
#
# We describe a tree by its *brackets*, each of which is a label, a start and an end. We leave out the root
# and the part-of-speech tags. Suppose that query $i$ has the true brackets $G_i$ and borrows the brackets
# $P_i$, so that $|G_i \cap P_i|$ of them are right. *Precision* is the share of all borrowed brackets that
# are right, and *recall* is the share of all true brackets that were found. Their harmonic mean is
#
# $$F_1 = \frac{2 \sum_i |G_i \cap P_i|}{\sum_i \big(|G_i| + |P_i|\big)}.$$
#
# The same bracket can occur twice in a tree, so $G_i$ and $P_i$ are multisets, which Python calls `Counter`.
# We also report *tagging accuracy*, the share of words whose borrowed part-of-speech tag is right.


# %%
def f1(G: list[Counter], P: list[Counter]) -> float:
    right = sum((G_i & P_i).total() for G_i, P_i in zip(G, P, strict=True))
    return 100 * 2 * right / sum(brackets.total() for brackets in G + P)


# %% [markdown]
# We try it on two constructions of the same length. The library counts the shared brackets of every query and
# every sentence of the pool once, for all models. Its result should equal ours, and that of the scorer in
# [02_trees](02_trees.ipynb).

# %%
couples = combinations(corpora.sentences_of_one_meaning(), 2)
*_, (query, other) = ((a, b) for a, b in couples if len(a.tokens) == len(b.tokens))
own, borrowed = trees.read_tree(query.tree), trees.read_tree(other.tree)
[group] = evaluation.by_length(Neighbourhood([query], [other], {}))
scores = evaluation.measures(group.counts[:, 0], np.array([group.tokens]))

assert np.isclose(scores["f1"], f1([Counter(trees.phrases(own))], [Counter(trees.phrases(borrowed))]))
assert np.isclose(scores["f1"], metrics.bracket_f1([borrowed], [own]))
assert np.isclose(scores["tags"], metrics.tag_accuracy([borrowed], [own]))
print(query.text, other.text, f"F1: {scores['f1']:.1f}, tagging accuracy: {scores['tags']:.1f}", sep="\n")

# %% [markdown]
# The two sentences differ in only a few words, and yet most of their brackets differ, so this is a strict
# score.
#
# Two references help us to read it. A *random* neighbour is the floor, since sentences of one length share
# some brackets by chance. The *best* neighbour, which we pick by looking at the query's true tree, is the
# ceiling for this pool. Both are in the note under the table. As in the last chapter, we add the shipped
# variational autoencoder (VAE) and TA-VAE for comparison.

# %%
runs = experiments.run_row(settings, li.DECVAE)
records = experiments.run_study(settings, li.TABLE_ROWS)
records = records or [run.record for run in runs + experiments.run_row(settings, li.VGVAE)]
records += [
    *li.score_references(settings),
    *(li.score_guest(settings, name) for name in ("vae", "ta-vae")),
]
li.neighbour_table(records)

# %% [markdown]
# A model has separated the spaces if its syntax vector is near the ceiling and its content vector is near the
# floor. The built-in corpus has few constructions, so its pool nearly always holds a perfect match. Here are
# some of the neighbours that our trained DecVAE finds in the corpus's own pool, this time at any length.

# %%
queries, pool, _ = corpora.load_pair_corpus(settings.paraphrases).benchmarks.neighbours("dev")
li.sentence_table(runs[0].model, [s.text for s in queries[:20:2]], [s.text for s in pool])

# %% [markdown]
# Read along a row. The syntax neighbour should have the query's construction with other words, and the
# content neighbour should have some of its words in any construction.
#
# ## On real data
#
# The queries are 2,000 sentences of up to 29 tokens from a public sample of the ParaNMT paraphrase corpus,
# and no model trained on them. The pool is the rest of that sample. All trees come from an automatic parser.
#
# ### Table 2
#
# The rows are those of Table 1 in [13_similarity](13_similarity.ipynb), which explains their names. A
# published figure stands only beside a row with the paper's recipe.
# Scores rise with the size of the pool, and our pool is not the papers'. So when
# you compare with the papers, look at the gap between the two spaces and not at the levels.

# %%
recorded = experiments.real_records(settings)
li.neighbour_table(recorded)

# %% [markdown]
# The syntax vector leads clearly only in rows that were trained with the word position loss (WPL), and it
# leads by more when the syntax encoder can see word order. Loom is far ahead, but its syntax vector is made
# by a parser.
#
# Our pool holds each query's own paraphrase. Where the two are equally long, the content vector finds it, and
# paraphrases often share much of their tree. So we score the main models again with that paraphrase taken
# out.

# %%
main = views.named_systems(recorded, [li.VGVAE, li.DECVAE, *li.AS_STATED, *li.SHIPPING_ROWS])
li.summary_table(main + li.other_systems(recorded))

# %% [markdown]
# The last column shows that the gap is a little wider once the content vector has lost that help. The first
# two columns repeat the scores on the semantic textual similarity benchmark (STS-B) from the last chapter.
#
# ### The syntax encoder of the shipped models
#
# The losses ask the syntax vector to hold the order of the words, but they do not ask its cosines to show
# that order. A recurrent network is free to pack the information in a way that a cosine cannot read. So the
# shipped VGVAE and DecVAE replace their recurrent encoder by a plain sum, which has little room for such
# packing. Each word's embedding $e_t$ passes through one layer, and is then multiplied elementwise by a
# learned vector $\rho_t$ for its position among the $n$ words:
#
# $$r = \frac1{\sqrt n} \sum_{t=1}^n \tanh(W e_t + b) \odot \rho_t.$$
#
# The dot product of two such sums has a term for every pair of words, with one word from each sentence. The
# vectors $\rho_t$ start out random, so the terms for different positions mostly cancel. What is left counts
# the similar words that stand in the same places.


# %%
def positional_sum(e: Tensor, W: Tensor, b: Tensor, rho: Tensor) -> Tensor:
    return ((e @ W.T + b).tanh() * rho).sum(0) / len(e) ** 0.5


# %% [markdown]
# We check this against the shipped VGVAE. Half of its $\rho_t$ counts positions from the start of the
# sentence, and the other half counts them from the end.

# %%
reader = shipped["vgvae"].syntax_reader
x = torch.tensor(shipped["vgvae"].vocabulary.encode(query.tokens))
from_start, from_end = reader.pooling.positions[:, : len(x)]
rho = torch.cat([from_start, from_end.flip(0)], dim=-1)
r = positional_sum(reader.embedding(x), reader.pooling.linear.weight, reader.pooling.linear.bias, rho)
assert_close(r, reader(x[None]).pooled[0, 0])

# %% [markdown]
# ### Figure 3
#
# Finally, we split the scores of Table 2 by the length of the query. The solid lines are DecVAE, and the
# dashed lines are VGVAE.

# %%
compared = views.named_systems(recorded, [li.DECVAE, li.VGVAE])
experiments.keep_figure(settings, "neighbours", li.plot_by_length(compared, recorded, settings.paraphrases))

# %% [markdown]
# Short sentences come in few shapes, so the pool often holds a perfect match for them. As the sentences grow,
# even the best neighbour gets worse, because the pool no longer holds anything like them. The shortest
# lengths have few queries, so their scores are noisy.
#
# ## Findings and limits

# %%
Markdown(li.parsing_verdict(recorded))

# %% [markdown]
# - Some syntax does get into the syntax vectors without any tree, but they stay far below the best neighbour.
#   Their lead over the content vectors is widest on short sentences.
# - In Table 2, no row that was trained without WPL gives its syntax vector a clear lead.
# - A bracket counts only if both of its ends are exactly right. One extra adjective early in a sentence
#   shifts every later bracket, so the score rewards knowing what stands where more than it rewards knowing
#   the construction.
# - The recorded runs train on sentences of up to 20 tokens, while the queries have up to 29.
# - The pool's sentences are in the training set, although their trees are not.
