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
from synsem import parsing, trees
from synsem.lab import corpora, views
from synsem.lab.experiments import Settings, score_parser
from synsem.lab.views import Table, draw_trees, show

settings = Settings.from_notebook(globals())

# %% [markdown]
# ## A tree is a set of spans
#
# A *parser* takes a sentence and returns its tree. Let us look at one.

# %%
[tree] = synsem.parse(["An old dog chases the cats."])
draw_trees({"the parser's tree": tree})

# %% [markdown]
# Just above each word is its *part-of-speech tag*. DT marks a determiner and JJ an adjective. NN and NNS mark
# a singular and a plural noun, and VBZ and VBP mark verbs like "chases" and "chase". Above the tags are the
# phrases: NP is a noun phrase, VP a verb phrase, PP a prepositional phrase, and S a clause.
#
# If we number the gaps between words from 0, we can describe a phrase by its label, its start and its end.
# Above the tags, the tree is nothing more than a list of these *spans*.

# %%
trees.phrases(tree)

# %% [markdown]
# No two of these spans cross. Either one of them contains the other, or they do not overlap at all.
#
# ## Parsing
#
# This suggests a way to parse: we score every span on its own, and then pick the best set of spans that do
# not cross. Our parser reads the sentence in both directions with a long short-term memory (LSTM), a network
# that takes one word at a time and keeps a vector, its *state*, that sums up what it has read. The parser
# describes each gap by the states on both sides of it, and each span by its two gaps. For the span from gap
# $i$ to gap $j$, a softmax then gives the probability $p(\ell \mid i, j)$ of each label $\ell$. One extra
# label, $\varnothing$, means "not a phrase".
#
# In the code's comments, `B` is the number of sentences in the batch, `T` the number of tokens, `H` the size
# of a state, and `S` the number of spans. You do not need the details to follow the rest of the chapter.

# %%
show(parsing.SpanParser.forward)

# %% [markdown]
# A tree's log-probability is the sum of $\log p(\ell \mid i, j)$ over its phrases, plus the sum of
# $\log p(\varnothing \mid i, j)$ over all other spans. We may subtract the sum of
# $\log p(\varnothing \mid i, j)$ over *all* spans, because that is the same for every tree. Then only the
# phrases are left, and each of them, with its best label, adds the *gain*
#
# $$g(i, j) = \max_{\ell \ne \varnothing} \log p(\ell \mid i, j) - \log p(\varnothing \mid i, j).$$
#
# Any set of spans that do not cross fits inside some binary tree. So the best total within a span is the
# span's own gain, if that is positive, plus the best total over all the places $k$ where we could split it in
# two. A single word cannot be split, so it has only the first term. We compute this for short spans first and
# then for longer ones. That is the Cocke–Kasami–Younger (CKY) algorithm, and it takes $O(n^3)$ steps for $n$
# words:
#
# $$\text{best}(i, j) = \max\big(g(i, j), 0\big) + \max_{i < k < j} \big[\text{best}(i, k) + \text{best}(k, j)\big].$$

# %%
show(parsing.best_splits)

# %% [markdown]
# We can check the algorithm by brute force. Four words have only ten spans, so we give them random gains and
# try every set of spans that do not cross. The span of the whole sentence always counts as a phrase.

# %%
gains = np.random.default_rng(0).normal(0.5, size=10).astype(np.float32)
g = {(i, j): gains[parsing.span_index(i, j, 4)] for i, j in combinations(range(5), 2)}
subsets = (chosen for size in range(1, 11) for chosen in combinations(g, size) if (0, 4) in chosen)
nested = (chosen for chosen in subsets if not any(a < c < b < d for a, b in chosen for c, d in chosen))
brute_force = max(sum(g[span] for span in chosen) for chosen in nested)
found = parsing.best_phrases(gains, np.zeros(10, np.int64), 4)
assert math.isclose(sum(g[i, j] for i, j, _ in found), brute_force, rel_tol=1e-6)

# %% [markdown]
# We will run this parser on what our models write, which is often not English. It always returns a tree,
# because some set of spans is always the best. It guesses an unknown word's role from its spelling, and it
# ignores letter case.

# %%
odd = ["The glorpish snarks were vorbling quietly.", "cats the chases dog dog ."]
draw_trees(dict(zip(odd, synsem.parse(odd), strict=True)))

# %% [markdown]
# The invented words get sensible tags. The scrambled sentence gets a tidy tree too, so having a tree is no
# sign that a sentence is grammatical.
#
# How often is the parser right? Its *precision* is the share of its spans that are in the corpus's own tree,
# and its *recall* is the share of the corpus's spans that it finds. *Bracket F1* is the harmonic mean of the
# two, in percent. We also count the share of words that get the right tag, and check that lower-casing the
# text changes neither score.

# %%
sample = corpora.load_corpus(settings.corpus).dev[:1000]
scores = score_parser(synsem.parse, sample)
assert scores == score_parser(synsem.parse, sample, lower=True)
Table.of({"bracket F1": [scores["f1"]], "tags %": [scores["tags"]]}, index=[f"{settings.corpus} dev"])

# %% [markdown]
# The parser finds most of the phrases, and gets nearly all of the tags right. It was not trained on the
# built-in corpus, whose rarer constructions, such as "It was the dog that...", seldom occur in real text. Its
# scores on real test sets come at the end of this chapter.
#
# ## A tree as a series of merges
#
# The model of [05_ta_vae](05_ta_vae.ipynb) learns a tree by rebuilding it, merging two neighbours at a time.
# For that we need a *binary* tree, in which every phrase has two parts. We drop the labels, and where a
# phrase has more than two children we group them from the right, which keeps an adjective with its noun.

# %%
trees.write_binary(trees.binarise(tree))

# %% [markdown]
# Several merges are often possible at once. Here "old dog" and "the cats" are both ready at the start. So
# that there is one right answer, we always take the leftmost. A tree over $n$ words is then a list of $n - 1$
# small integers, each of which gives the position of the merged pair among the nodes that remain, counted
# from 0.

# %%
show(trees.merge_order)

# %% [markdown]
# If we replay the merges, we must end with the binary tree that we started from.

# %%
merges = trees.merge_order(tree)
assert trees.merge_layers(tree.leaves(), merges)[-1] == [trees.binarise(tree)]
views.merge_table(tree.leaves(), merges)

# %% [markdown]
# Each row has one node fewer than the row above it, and the last column is the list that a network must
# predict.
#
# ## The distance between two trees
#
# To compare shapes, we remove the words and keep the tags and labels. What is left is called a *template*. We
# can also cut a template off at a *height*, which is a number of levels counted from the root.

# %%
Table.of(
    {"template": [trees.write_tree(trees.template(tree, height=h)) for h in (3, 4, None)]},
    index=["height 3", "height 4", "whole"],
)

# %% [markdown]
# A low template describes only the broad construction, so many sentences share it. The whole template records
# every tag, and it is the one that we compare.
#
# The *tree edit distance* (TED) is the smallest number of edits that turn one template into another. An edit
# relabels a node, inserts one, or deletes one, in which case its children move up to its parent.
#
# Zhang and Shasha (1989) compute it on *forests*, ordered lists of trees. Let $v$ and $w$ be the roots of
# the last trees of the forests $F$ and $G$, and $F_v$ and $G_w$ those trees. In the shortest list of edits,
# either $v$ is deleted, or $w$ is inserted, or $v$ becomes $w$. In the last case their descendants must
# match each other, and so must all the rest:
#
# $$d(F, G) = \min \begin{cases} d(F - v,\ G) + 1 \\ d(F,\ G - w) + 1 \\
#   d(F_v - v,\ G_w - w) + [\,v \ne w\,] + d(F - F_v,\ G - G_w). \end{cases}$$
#
# Here $F - v$ is $F$ with the node $v$ deleted, $F - F_v$ is $F$ without its last tree, and $[\,v \ne w\,]$
# is 1 if the labels differ and else 0. The recursion ends at an empty forest, whose distance from another is
# the other's number of nodes.
#
# To avoid solving the same subproblem twice, we number the nodes in *post-order*: from left to right, with
# children before their parent. Every forest that the recursion meets is then a run of consecutive nodes that
# starts at some leaf, so one table for each pair of starting leaves holds all the distances. The code finds
# those leaves through the *keyroots*. A keyroot is the highest node that has a given leaf as its leftmost
# leaf.

# %%
show(trees.zhang_shasha)

# %% [markdown]
# We check the code in two ways. The first is a case that we can work out by hand. Dropping "old" deletes one
# JJ, "dogs" relabels NN as NNS, and "chase" relabels VBZ as VBP, which makes three edits.

# %%
singular = "(S (NP (DT the) (JJ old) (NN dog)) (VP (VBZ chases) (NP (NNS cats))))"
plural = "(S (NP (DT the) (NNS dogs)) (VP (VBP chase) (NP (NNS cats))))"
assert synsem.tree_distance(singular, plural) == 3

# %% [markdown]
# The second is the `zss` package, an independent implementation that `reference_distance` calls. We say one
# meaning in a dozen constructions, and compare the two implementations on every pair of them.

# %%
forms = {s.source: trees.read_tree(s.tree) for s in corpora.sentences_of_one_meaning()[::2]}
for a, b in combinations(forms.values(), 2):
    assert synsem.tree_distance(a, b) == trees.reference_distance(a, b)
views.plot_distances(forms)

# %% [markdown]
# All of these sentences have the same content, so every distance in the picture is due to syntax. The picture
# gives us a scale for later chapters: a small change, such as active to perfect, costs a few edits, and a
# thorough rearrangement costs several times as many.
#
# ## On real data
#
# The next table sets our parser's bracket F1 beside that of BLLIP, the classic statistical parser of the
# Brown Laboratory for Linguistic Information Processing, which was trained on the Wall Street Journal. The
# trees of the Stanford Natural Language Inference corpus (SNLI) were made by another parser, so its row
# measures agreement rather than correctness. The Georgetown University Multilayer corpus (GUM) and the
# Manually Annotated Sub-Corpus (MASC) mix many genres, and QuestionBank holds questions.

# %%
found = synsem.results().query("model == 'parser' and kind == 'shipped' and split == 'test'")
found = found.query("measure == 'f1'").set_index("protocol")["value"]
suffixes = {"SNLI": "", "GUM": "-gum", "MASC": "-masc", "QuestionBank": "-questionbank"}
prefixes = {"our parser": "parsing", "BLLIP": "bllip-parsing"}
f1 = {name: [found[prefix + suffix] for suffix in suffixes.values()] for name, prefix in prefixes.items()}
parsers = Table.of(f1, index=suffixes, note="Labelled brackets with punctuation, on held-out sentences.")
parsers

# %%
ours = parsers.frame["our parser"]
Markdown(
    f"Our parser's bracket F1 is **{ours['SNLI']:.1f}** on SNLI, where we use it most, and "
    f"**{ours.min():.1f}** on {ours.idxmin()}, its hardest test set. It has seen training trees from each of "
    "these corpora and BLLIP has not, so the table does not show which is the better parser of new text."
)

# %% [markdown]
# ## Findings and limits
#
# - We now have the three tools: a parser that always answers, a way to write a tree as $n - 1$ merges, and a
#   distance between trees. The search and the distance are exact, so any error comes from the probabilities
#   that the parser gives to spans. [18_speed](18_speed.ipynb) times the parser and the distance.
# - Two parsers give slightly different trees for the very same sentence. When you compare two sentences,
#   always parse both with the same parser.
# - The parser gives a tidy tree to nonsense, so a small distance does not show that a sentence is
#   grammatical.
# - TED grows with the length of the sentences, and it charges as much for a plural as for a missing phrase
#   node. It is a blunt measure, and we use it because the papers that we follow do.
