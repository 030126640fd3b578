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
# # Trees
#
# By a sentence's *syntax* we mean its constituency tree: which words form phrases, and of what kinds. To
# teach a model syntax and then judge it, we need three tools. **How do we get a sentence's tree, turn it
# into something that a network can predict, and say how far apart two trees are?**

# %% tags=["parameters"]
profile = "quick"  # the file in params/ to start from; "cpu" scores the parser on real SNLI
# None keeps the profile's value. docs/parameters.md explains each key.
corpus = None
output_dir = None

# %%
import math
from itertools import combinations

import numpy as np
from IPython.display import Markdown

import synsem
from synsem.lab.corpora import load_corpus, sentences_of_one_meaning
from synsem.lab.experiments import Settings, real_records, score_parser
from synsem.lab.studies import speed as speed_study
from synsem.lab.views import Table, draw_trees, merge_table, plot_distances, show
from synsem.parsing import SpanParser, best_phrases, best_splits, span_index
from synsem.trees import (
    binarise,
    merge_layers,
    merge_order,
    phrases,
    read_tree,
    reference_distance,
    template,
    write_binary,
    write_tree,
    zhang_shasha,
)

settings = Settings.from_notebook(globals())

# %% [markdown]
# ## A tree is a set of spans
#
# Just above each word is its part-of-speech tag: DT for a determiner, JJ for an adjective, NN and NNS for a
# singular and a plural noun, VBZ and VBP for verbs like "chases" and "chase". Above those are phrases: NP for
# a noun phrase, VP for a verb phrase, PP for a prepositional phrase, S for a clause.

# %%
[tree] = synsem.parse(["An old dog chases the cats."])
draw_trees({"the parser's tree": tree})

# %% [markdown]
# Number the gaps between words from 0. A phrase is then a label, a start and an end. Above the tags, the tree
# is nothing more than these *spans*. No two of them cross: either one holds the other, or they are apart.

# %%
phrases(tree)

# %% [markdown]
# ## Parsing
#
# That suggests a parser: score every span on its own, then pick the best set that does not cross. Ours
# reads the sentence with a bidirectional LSTM. It describes each gap by the states on both sides of it, and
# each span by its two gaps. For the span from gap $i$ to gap $j$, a softmax then gives $p(\ell \mid i, j)$
# over the labels $\ell$ and one more choice, $\varnothing$, for "not a phrase".

# %%
show(SpanParser.forward)

# %% [markdown]
# A tree's log-probability is the sum of $\log p(\ell \mid i, j)$ over its phrases, plus
# $\log p(\varnothing \mid i, j)$ over all other spans. Subtract the sum of $\log p(\varnothing \mid i, j)$
# over *all* spans, which is the same for every tree. Only the phrases are left. With its best label, each is
# worth the *gain*
#
# $$g(i, j) = \max_{\ell \ne \varnothing} \log p(\ell \mid i, j) - \log p(\varnothing \mid i, j).$$
#
# Any set of spans that do not cross fits inside some binary tree. So the best total within a span is its
# own gain, if that is positive, plus the best over the ways to split it in two. A single word has no split,
# and only the first term. Working from short spans to long ones is the CKY algorithm, which takes $O(n^3)$
# steps for $n$ words:
#
# $$\text{best}(i, j) = \max\big(g(i, j), 0\big) + \max_{i < k < j} \big[\text{best}(i, k) + \text{best}(k, j)\big].$$

# %%
show(best_splits)

# %% [markdown]
# Four words have ten spans, so we can try every set of them, with random gains. The span of the whole
# sentence is always a phrase.

# %%
gains = np.random.default_rng(0).normal(0.5, size=10).astype(np.float32)
gain = {(i, j): gains[span_index(i, j, 4)] for i, j in combinations(range(5), 2)}
subsets = (chosen for size in range(1, 11) for chosen in combinations(gain, size) if (0, 4) in chosen)
trees = (chosen for chosen in subsets if not any(a < c < b < d for a, b in chosen for c, d in chosen))
brute_force = max(sum(gain[span] for span in chosen) for chosen in trees)
found = best_phrases(gains, np.zeros(10, np.int64), 4)
assert math.isclose(sum(gain[i, j] for i, j, _ in found), brute_force, rel_tol=1e-6)

# %% [markdown]
# We will run this parser on what models write, which is often not English. Some set of spans is always the
# best, so it cannot fail. Unknown words are read by their endings, and letter case is never seen at all.

# %%
odd = ["The glorpish snarks were vorbling quietly.", "cats the chases dog dog ."]
draw_trees(dict(zip(odd, synsem.parse(odd), strict=True)))

# %% [markdown]
# How often is it right? *Bracket F1* is the harmonic mean of the share of its spans that are in the
# corpus's tree and the share of the corpus's spans that it finds, in percent. *Tags* is the share of words
# with the right tag. The check confirms that lower-casing changes neither. The parser was not trained on the
# built-in corpus, whose rarer constructions ("It was the dog that...") seldom occur in real text. Its scores
# on real test sets close this notebook.

# %%
sample = load_corpus(settings.corpus).dev[:1000]
scores = score_parser(synsem.parse, sample)
assert scores == score_parser(synsem.parse, sample, lower=True)
Table.of({"bracket F1": [scores["f1"]], "tags %": [scores["tags"]]}, index=[f"{settings.corpus} dev"])

# %% [markdown]
# ## A tree as a series of merges
#
# The model of [05_ta_vae](05_ta_vae.ipynb) learns a tree by rebuilding it, merging two neighbours at a time.
# That needs a binary tree. We drop the labels, and group the children of a wide phrase from the right, which
# keeps an adjective with its noun.

# %%
write_binary(binarise(tree))

# %% [markdown]
# Several merges are often possible at once: "old dog" and "the cats" are both ready at the start. To have
# one right answer, we always take the leftmost. A tree over $n$ words is then just $n - 1$ small integers:
# the place of each merged pair in the row of nodes that remain, counted from 0.

# %%
show(merge_order)

# %% [markdown]
# Playing the merges back must end in the binary tree that we started from.

# %%
merges = merge_order(tree)
assert merge_layers(tree.leaves(), merges)[-1] == [binarise(tree)]
merge_table(tree.leaves(), merges)

# %% [markdown]
# ## The distance between two trees
#
# To compare shapes we remove the words, and keep the tags. What is left is a *template*. Cut at a *height*, a
# number of levels from the root, it names a construction.

# %%
Table.of(
    {"template": [write_tree(template(tree, height=h)) for h in (3, 4, None)]},
    index=["height 3", "height 4", "whole"],
)

# %% [markdown]
# The *tree edit distance* (TED) is the fewest edits that turn one template into another. An edit relabels a
# node, deletes one (its children move up to its parent), or inserts one. Each costs 1.
#
# Zhang and Shasha (1989) compute it on *forests*, ordered lists of trees. Let $v$ and $w$ be the roots of
# the last trees of the forests $F$ and $G$, and $F_v$ and $G_w$ those trees. In the best edit script,
# either $v$ is deleted, or $w$ is inserted, or $v$ becomes $w$. In the last case their descendants must
# match each other, and so must all the rest:
#
# $$d(F, G) = \min \begin{cases} d(F - v,\ G) + 1 \\ d(F,\ G - w) + 1 \\
#   d(F_v - v,\ G_w - w) + [\,v \ne w\,] + d(F - F_v,\ G - G_w). \end{cases}$$
#
# Here $F - v$ is $F$ with the node $v$ deleted, $F - F_v$ is $F$ without its last tree, and $[\,v \ne w\,]$
# is 1 if the labels differ and else 0. The recursion ends at an empty forest, whose distance from another is
# that one's number of nodes.
#
# Number the nodes in *post-order*: from left to right, children before their parent. Every forest that this
# recursion meets is then a run of consecutive nodes that starts at some leaf, so one table per pair of
# starting leaves holds them all. A *keyroot* is the highest node over such a leaf.

# %%
show(zhang_shasha)

# %% [markdown]
# First, a case to do by hand. Dropping "old" deletes one JJ, "dogs" relabels NN as NNS, and "chase"
# relabels VBZ as VBP: three edits.

# %%
singular = "(S (NP (DT the) (JJ old) (NN dog)) (VP (VBZ chases) (NP (NNS cats))))"
plural = "(S (NP (DT the) (NNS dogs)) (VP (VBP chase) (NP (NNS cats))))"
assert synsem.tree_distance(singular, plural) == 3

# %% [markdown]
# Second, the `zss` package, which is far slower but independent of our code. We compare every pair of a
# dozen constructions of one meaning.

# %%
forms = {sentence.source: read_tree(sentence.tree) for sentence in sentences_of_one_meaning()[::2]}
for a, b in combinations(forms.values(), 2):
    assert synsem.tree_distance(a, b) == reference_distance(a, b)
plot_distances(forms)

# %% [markdown]
# Every one of these sentences says the same thing, so the whole picture is syntax. It also sets a scale for
# later: changing the construction of a ten-word sentence costs from a few edits to about twenty.
#
# ## On real data
#
# The shipped parser beside BLLIP, a classic statistical parser trained on the Wall Street Journal. SNLI's
# own trees are automatic, from the Stanford parser, so its rows measure agreement and not truth. GUM and MASC
# are treebanks of mixed genres, and QuestionBank is one of questions. A blank was not measured.

# %%
real = real_records(settings)
parsers = speed_study.parser_table(real)
parsers

# %% [markdown]
# Scoring one transfer table takes thousands of parses and tens of thousands of distances, so speed matters.
# [18_speed](18_speed.ipynb) times both.
#
# ## Findings and limits

# %%
f1 = parsers.frame["ours", "bracket F1"].astype(float)
Markdown(
    f"The parser's bracket F1 is **{f1['SNLI test']:.1f}** on SNLI, where we use it most, and "
    f"**{f1.min():.1f}** on {f1.idxmin()}, its hardest test set."
)

# %% [markdown]
# - We have the three tools: a parser that always answers, a tree as $n - 1$ merges, and a distance. The
#   search and the distance are exact, so any error is in the parser's scores.
# - Ours has seen training trees from each of these corpora, and BLLIP none. So the table does not show which
#   is the better parser of new text.
# - Two parsers give slightly different trees for the very same sentence. Always parse outputs and
#   references with one.
# - The parser gives a tidy tree to nonsense, so a small distance does not show that a sentence is
#   grammatical.
# - TED grows with length, and counts a plural as it counts a missing phrase. It is a blunt measure, kept
#   because the literature uses it.
