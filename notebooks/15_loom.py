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
# # Loom: my words, in that shape
#
# The papers' models either change a sentence's syntax only a little, or change it a lot and lose its words.
# What we would like is a model that can **say our sentence in a given shape, keep its words and its meaning,
# and write good English.** Loom is our own attempt at that. In this chapter we build its two central parts,
# see how it chooses among several drafts, train a small one, and then test the one that ships with the
# library.
#
# Three observations from the earlier chapters led to its design.
#
# 1. Adversarial losses do not keep words out of the syntax vector, or trees out of the content vector
#    ([08_latent_spaces](08_latent_spaces.ipynb)). So Loom has none. Instead, each encoder is never shown the
#    other side of a sentence.
# 2. An autoencoder only ever sees words together with their own tree, which is never the case in a transfer.
#    So Loom trains on words and trees that were made not to match.
# 3. Shape, content and fluency pull against each other. So Loom writes several drafts, and the user decides
#    how much of one to give up for another.

# %% tags=["parameters"]
profile = "quick"  # the file in params/ to start from; "cpu" trains the real one, in over an hour
# None keeps the profile's value. docs/parameters.md explains each key.
rewrites = None
seeds = None
models = None
repeats = None
device = None
devices = None
precision = None
threads = None
fluency = None
full_study = None
keep_records = None
output_dir = None
runs_dir = None

# %%
import numpy as np
import pandas as pd
import seaborn as sns
import torch
from matplotlib import pyplot as plt
from torch import Tensor
from torch.nn.functional import normalize, pad
from torch.testing import assert_close

import synsem
from synsem import text, trees
from synsem.data import Rewrite
from synsem.lab import corpora, evaluation, experiments, views
from synsem.lab.studies import decvae as li, loom as loom_study, ta_vae as lu
from synsem.models.loom import KEEPING, Candidate, Faults, Loom, candidates, costs, matching_loss

settings = experiments.Settings.from_notebook(globals())
loom = synsem.load("loom").requires_grad_(False)
_ = torch.manual_seed(0)

# %% [markdown]
# ## The plan
#
# A transfer takes the words of one sentence and the shape of another, which we call the *exemplar*. Unlike
# the papers' models, Loom is not a variational autoencoder (VAE). Its two vectors are plain points, with no
# noise.

# %%
views.loom_diagram()

# %% [markdown]
# Blue is syntax and orange is content. The decoder, which the library's code calls `writer`, produces several
# drafts, and the cheapest is returned. The dashed box is optional, and without it Loom writes from the two
# vectors alone.
#
# Loom never handles a word whole. The parser gives each word a part-of-speech tag, and spelling rules split
# the word into a *lemma*, which is its dictionary entry, and a *form*. Auxiliary verbs such as "were" stay as
# they are. A few rules on the tree also give each word its *role*: the *agent* acts, and the *patient* is
# acted on.

# %%
sentence = "The parcels were taken by a tired courier."
loom_study.word_table(loom, sentence)

# %% [markdown]
# The lemma and the role belong to the content, since they would be the same in an active sentence. The form
# belongs mostly to the syntax, since a passive needs "taken" where an active has "took". We return to the
# last column below.
#
# ## Content: a sum that can be undone
#
# Each lemma $w$ has a learned vector $e_w$, and the content vector of a sentence is the sum over its lemmas
# $w_t$:
#
# $$z_c = \sum_t e_{w_t}.$$
#
# We take the table of vectors from the shipped model, and check that our sum is what its `encode` returns.

# %%
e = loom.content.table * loom.content.gain  # (lemmas, dimensions)


def word_sum(sentence: str) -> Tensor:
    w = [loom.lexicon.ids[loom.lexicon.lemma(token)] for token in text.tokenise(sentence)]
    return e[w].sum(0)


z_c = word_sum(sentence)
assert_close(z_c, torch.from_numpy(loom.encode([sentence]).content[0]))
e.shape

# %% [markdown]
# A sum has no order, so it holds no more of the tree than words like "by" give away. The vectors learn from
# paraphrases alone, with the contrastive loss that we tried at the end of [11_vgvae](11_vgvae.ipynb). In a
# batch of $N$ pairs $(x_i, x'_i)$, each sentence must pick out its partner among all $N$ by their cosines. A
# small *temperature* $\tau$ sharpens the softmax:
#
# $$J_\text{meaning} = -\frac1N \sum_i \log \frac{\exp\big(\cos(z_c(x_i), z_c(x'_i)) / \tau\big)}{\sum_j \exp\big(\cos(z_c(x_i), z_c(x'_j)) / \tau\big)},$$
#
# and we average this with the same loss for the two sides swapped.


# %%
def meaning_loss(first: Tensor, second: Tensor, tau: float) -> Tensor:
    logits = normalize(first) @ normalize(second).T / tau  # (N, N), with the true pairs on the diagonal
    return -(logits.log_softmax(1).diagonal().mean() + logits.log_softmax(0).diagonal().mean()) / 2


# %% [markdown]
# This should equal the library's loss. If all vectors were the same, the model could only guess, and the loss
# would have to be $\ln N$.

# %%
first, second = torch.randn(2, 8, 16)
assert_close(meaning_loss(first, second, tau=0.1), matching_loss(first, second, 0.1))
assert_close(meaning_loss(torch.ones(8, 16), torch.ones(8, 16), tau=0.1), torch.tensor(8.0).log())

# %% [markdown]
# A sentence has about a dozen lemmas and the vector has hundreds of dimensions, so the sum loses little but
# their order. Finding the few terms of a sum among many candidates is called *sparse recovery*. The library's
# `unpack` does it by a greedy method, *orthogonal matching pursuit*. It takes the lemma that best explains
# what is left of the sum, fits again how often each chosen lemma occurs, and repeats until nothing is left.

# %%
[amounts] = loom.content.unpack(z_c[None])
{loom.vocabulary.words[w].lower(): round(amount, 2) for w, amount in amounts.items() if abs(amount) > 0.01}

# %% [markdown]
# From the content vector alone, it has found each lemma of our sentence exactly once.
#
# ## Syntax: slots side by side
#
# The last column of the first table is the sentence's tree without its words, which we call a *template*. It
# has one *slot* for each leaf, and a slot records the leaf's label, the phrases that open before it, and how
# many close after it. Each of those has a short learned code, and the syntax vector $z_s$ is the codes of all
# slots in a row. So no word gets into $z_s$, and the tree can be read back from it.
#
# This is where Loom differs most from the papers. They ask an encoder to discover the tree, while Loom is
# handed the tree by a parser. In return, a slot may also stand for a whole phrase, so you can write a
# template by hand and use it as a syntax vector.

# %%
z = loom.encode(["A dog chased the cat.", "The cat chased a dog.", "A cook washed the plate."])
assert np.allclose(z.content[0], z.content[1], atol=1e-5)  # the same lemmas
assert np.array_equal(z.syntax[0], z.syntax[2])  # the same tree
z.syntax.shape, z.content.shape

# %% [markdown]
# The first assertion also shows what a sum forgets, which is who chased whom. That is why `encode` returns
# the words beside the vectors, and why the decoder reads them with their roles.
#
# ## The decoder: generate or copy
#
# The decoder writes its output $y$ one word at a time, as a lemma $w_t$ and a label $f_t$, which is the
# word's tag and form. At each step it attends to the slots and to the *source*, which is the list of the
# content sentence's lemmas $s_j$. It then has two ways to produce a lemma. It can *generate* one of a few
# thousand common lemmas $v$, for which it has logits $g_v$. Or it can *copy* the lemma at position $j$ of the
# source, for which it has logits $c_j$. One softmax runs over both kinds, and the probability of a lemma adds
# up all the ways that lead to it:
#
# $$p(w_t = w) = \frac{e^{g_w} + \sum_{j:\,s_j = w} e^{c_j}}{\sum_v e^{g_v} + \sum_j e^{c_j}}.$$
#
# A name that Loom has never seen has no $g_w$, but it has a position in the source, so it can be copied. In
# the code, the common lemmas have the first ids, and `size` counts all lemmas.


# %%
def copy_distribution(g: Tensor, c: Tensor, s: Tensor, size: int) -> Tensor:
    ways = torch.cat([g, c]).softmax(0)
    lemma_of_way = torch.cat([torch.arange(len(g)), s])
    return torch.zeros(size).index_add(0, lemma_of_way, ways)


# %% [markdown]
# We check it on a toy case with three common lemmas and two rare ones, by sampling the ways and counting
# where they lead.

# %%
g, c, s = torch.tensor([0.5, -1.0, 0.0]), torch.tensor([1.0, 0.0, -0.5]), torch.tensor([4, 1, 1])
drawn = torch.multinomial(torch.cat([g, c]).exp(), 100_000, replacement=True)
counted = torch.tensor([0, 1, 2, 4, 1, 1])[drawn].bincount() / len(drawn)
assert_close(copy_distribution(g, c, s, size=5), counted, atol=0.01, rtol=0)
copy_distribution(g, c, s, size=5)

# %% [markdown]
# Lemmas 3 and 4 are both rare. Lemma 4 is in the source and can be written, while lemma 3 has the
# probability 0. That is why Loom can keep a new name but cannot make one up.
#
# Now we run the shipped decoder on a real example, an active sentence that is to become a passive one. As in
# training, the decoder is given the true words so far. It is also told which source words have been used up,
# and which one it has just copied.

# %%
source, target = (
    "Marisol repaired the bicycles in Tromsø.",
    "The bicycles were repaired by Marisol in Tromsø.",
)
pair = Rewrite("example", tuple(map(trees.write_tree, synsem.parse([source, target]))), "ours")
# The library corrupts its examples at random, as the next section explains. Draw 3 leaves this one whole.
batch = loom.prepare([pair] * 4).batch(np.array([3]), loom.device)
w, s = batch.lemmas[0], batch.sources.lemmas[0]

memory = loom.remember(batch.sources, loom.syntax(batch.slots), (batch.slots[..., 0] != 0).sum(1))
same = (w[:, None] == s).long()[None]  # (1, steps, source positions); no lemma occurs twice here
used, last = pad(same.cumsum(1), (0, 0, 1, -1)).bool(), pad(same, (0, 0, 1, -1)).bool()
so_far = loom.heard(batch.lemmas, batch.labels)
_, [logits], _ = loom.writer.think(so_far, memory, used, last, torch.arange(len(w))[None])
g, c = logits[:, : loom.writer.writable], logits[:, loom.writer.writable :]

# %% [markdown]
# Our distribution gives each true lemma a probability. The sum of their negative logarithms must be the
# library's loss for the lemmas.

# %%
size = max(len(e), int(s.max()) + 1)  # a lemma that Loom has never seen gets an id past the last
p = torch.stack([copy_distribution(g[t], c[t], s, size)[w[t]] for t in range(len(w))])
assert_close(-p.log().sum(), loom.losses(batch)["lemmas"][0], atol=1e-4, rtol=0)

ways, words = logits.softmax(-1), text.tokenise(source)
shares = pd.DataFrame(ways[:, g.shape[1] :][:, : len(words)], [*text.tokenise(target), "(end)"], words)
shares["(generate)"] = ways[:, : g.shape[1]].sum(1)
figure, axis = plt.subplots(figsize=(6, 3.8), layout="constrained")
sns.heatmap(shares, vmin=0, vmax=1, cmap="Oranges", cbar_kws={"label": "probability"}, ax=axis)
axis.tick_params("x", rotation=45)
_ = axis.set(xlabel="source word to copy", ylabel="word to be written")

# %% [markdown]
# Each row is one step, and it adds up to 1. The decoder copies the source's words in a new order, including
# the two names. It generates "were" and "by", which the passive needs and the source lacks.
#
# The decoder's lowest layer sees only the words so far. With a softmax of its own, that layer is a language
# model $p_\text{LM}$, which will judge fluency and serve as the prior. So the loss for writing has three
# terms:
#
# $$J_\text{writing} = -\sum_t \Big[\log p(w_t \mid y_{<t}, z_s, z_c, s) + \log p(f_t \mid w_t, \dots) + \log p_\text{LM}(w_t, f_t \mid y_{<t})\Big].$$
#
# The library calls them `lemmas`, `forms` and `language`, and we have just rebuilt the first. Every training
# step lowers $J_\text{writing}$, and a share of the steps then lower $J_\text{meaning}$ too.
#
# ## Training examples that do not match
#
# A training example consists of a source, a template and a target. The target is nearly always a sentence
# that a person wrote, so the decoder learns to write good English. But its inputs are corrupted on purpose,
# and two signals tell it how:
#
# - The **view** says what was done to the source. An `ordered` source keeps its order. In a `loose` one,
#   phrases are moved, forms are hidden and function words are changed. A `bag` has only the lemmas, as the
#   content vector gives them. A `free` source is a real paraphrase, in other words.
# - The **fit** says whose template it is: the target's `own`, or that of another sentence whose tree is
#   `near` to the target's or `far` from it.
#
# We also remove modifiers from one side, so that there are too many words for the slots or too few. A
# template that then no longer fits the target counts as `far`. Finally, some templates are cut short, so that
# a slot stands for a whole phrase. Here are some training examples that were drawn for one sentence.

# %%
loom_study.lesson_examples(
    loom,
    "A young courier carries two heavy parcels up the stairs.",
    near="A tall waiter brings three plates to the table.",
    far="My sister is reading in the garden.",
    n=8,
)

# %% [markdown]
# In every row the target is good English, however the inputs were corrupted. No row is `free`, since that
# takes a pair of sentences, and a `bag` is printed in an order that the decoder never sees.
#
# People seldom paraphrase by turning a clause round. So a few rules restate the corpus's simple clauses as
# passives, questions, clefts and the like, and we train on those pairs too.
#
# ## Choosing among drafts
#
# To make a transfer, Loom runs several small beam searches. They differ in the view, in the fit, and in how
# much of the template they show, because a template with only its top levels leaves the words the room that
# they need. Each search gets a bonus for every source word that it uses. It may not use a content word twice,
# and it may not invent a name, a number or a negation. The unchanged source counts as a draft too.
#
# Each draft is then parsed, and we measure a list of *faults* $\phi_i$. Its cost is their weighted sum, and
# the cheapest draft wins. These are the weights $\lambda_i$, which were chosen on the development set.

# %%
measures = {
    "distance": "tree edits between the draft and the template",
    "excess": "those edits beyond the first few",
    "outline": "tree edits in the top levels alone",
    "voice": "1 if it is active where a passive is wanted, or the reverse",
    "size": "tokens, beyond two, by which its length differs from the template's",
    "content": "1 less the F1 of its content lemmas against the source's",
    "core": "verbs, agents and patients lost",
    "small_words": "pronouns, prepositions and the like lost",
    "new_small_words": "such words added",
    "details": "names, numbers and negations lost or added",
    "roles": "agents and patients, or causes and effects, that changed places",
    "links": "source words that are newly tied together, or change their word class",
    "torn": "source phrases whose words no longer stand together",
    "number": "nouns that changed between singular and plural",
    "tense": "1 if it went into the past tense, or out of it",
    "grammar": "errors of agreement, and phrases left hanging",
    "stutter": "words that it repeats and the source does not",
    "surprise": "the language model's negative log-likelihood, in nats",
    "length": "tokens",
    "doubt": "the decoder's negative log-likelihood, in nats",
}
weights = pd.Series(KEEPING.weights._asdict())
views.Table(pd.DataFrame({"weight": weights.map("{:g}".format), "what it counts": pd.Series(measures)}))

# %% [markdown]
# The two largest weights are in effect rules: a draft must not lose a name, a number or a negation, and it
# must not repeat itself. The weight on length is negative, so it is a small bonus for each word. Without it
# we would prefer short drafts, because every extra word lowers a sentence's probability.
#
# The first five faults concern the shape. The user's `strength` $\sigma$, from 0 to 1, scales their weights
# and leaves the others alone:
#
# $$\text{cost} = \frac{\sigma}{2\,(1.05 - \sigma)} \sum_{i \in \text{shape}} \lambda_i \phi_i + \sum_{i \notin \text{shape}} \lambda_i \phi_i.$$


# %%
def cost_terms(phi: pd.DataFrame, sigma: float) -> pd.DataFrame:
    terms = phi * weights  # a row for each draft, and a column for each fault
    terms[["distance", "excess", "outline", "voice", "size"]] *= sigma / (2 * (1.05 - sigma))
    return terms


# %% [markdown]
# We ask the library for the drafts of one transfer, and price them ourselves at the default strength of 0.7.
# Our costs must be the library's, and our cheapest draft must be what `transfer` returns.

# %%
content, exemplar = "A storm damaged the old lighthouse.", "The letter was opened by a curious clerk."
z = loom.encode([content])._replace(syntax=loom.encode([exemplar]).syntax)
[drafts] = candidates(loom, loom.jobs(z), KEEPING)
names = [text.detokenise(draft.tokens).capitalize() for draft in drafts]
phi = pd.DataFrame([draft.faults for draft in drafts], names, dtype=float)
terms = cost_terms(phi, sigma=0.7)
cost = terms.sum(axis=1)
assert np.allclose(cost, costs(drafts, KEEPING.weights, 0.7))
assert [cost.idxmin()] == loom.transfer(content=[content], syntax=[exemplar], strength=0.7)

cheapest = terms.assign(cost=cost).nsmallest(6, "cost")
views.Table(cheapest.loc[:, cheapest.any()].round(1))

# %% [markdown]
# Each cell is a fault times its weight, and we have left out the faults that none of these six drafts has.
# The winner does not have the nearest tree. A draft that drops "old" saves a tree edit, but it pays more than
# that for the lost word.
#
# So the choice optimises close relatives of our own scores, namely the tree distance according to our parser
# and the overlap of content lemmas. Those scores are therefore fair only if something independent confirms
# them. Below, another parser parses the outputs again, a language model that Loom never sees (distilgpt2)
# judges their fluency, and two benchmarks compare them with references that people wrote.
#
# ## Training a small one
#
# On the defaults, the next cell trains a tiny Loom on the built-in corpus, in well under a minute.

# %%
run = experiments.train_model(settings, "loom")
experiments.keep(settings, run.record)
curves = pd.DataFrame(run.record.curves).set_index("step")[["dev_lemmas", "dev_forms", "dev_language"]]
curves = curves.rename(columns=lambda name: name.removeprefix("dev_"))
_ = curves.plot(ylabel="development loss,\nnats per sentence", marker=".", figsize=(5.5, 3.2))

# %% [markdown]
# The lines are the three terms of $J_\text{writing}$. The language model's stays high, because it is given
# neither the words nor the tree. Here are this model's first five transfers on the development set.

# %%
pairs = evaluation.transfer_pairs(corpora.load_rewrite_corpus(settings.rewrites).sentences(), "dev")
views.transfer_examples({"this run": run.model}, list(zip(*pairs.texts(), strict=True))[:5])

# %% [markdown]
# When none of the decoder's drafts costs less than the source, the sentence comes back unchanged. That
# happens often with a small Loom.
#
# ## The shipped Loom at work
#
# We picked the next pairs to show what the shipped model can do. Its failures come further down.

# %%
views.transfer_examples({"Loom": loom, "TA-VAE": synsem.load("ta-vae")}, views.LOOM_PAIRS)

# %% [markdown]
# Loom keeps the words and takes the exemplar's construction. The TA-VAE of [05_ta_vae](05_ta_vae.ipynb) has
# to write from its two vectors alone, and it knows only the words of photo captions.
#
# A template can stand in for the exemplar. A label with nothing inside it leaves that phrase to Loom.

# %%
templates = [
    "(S (PP) (,) (NP) (VP) (.))",
    "(S NP (VP VBD (VP VBN PP PP)) .)",
    "(SQ VBD NP VP .)",
    "(S (NP PRP) (VP VBD NP SBAR) .)",
]
outputs = loom.transfer(content=["Marisol repaired 14 bicycles in the shed."] * 4, template=templates)
views.Table.of({"template": templates, "Loom": outputs})

# %% [markdown]
# The four templates ask for a fronted phrase, a passive, a question and a cleft. Next we vary `strength` on
# one pair.

# %%
content = "A tired courier delivered the heavy parcel to our office this morning."
loom_study.strength_examples(loom, content, "The window was broken by a stone.", [0, 0.3, 0.7])

# %% [markdown]
# At 0 the shape costs nothing, so the draft with the fewest other faults wins. That is often the source,
# although not here. As the strength rises, Loom gives up more words to match the exemplar's short tree.
#
# With no exemplar at all, `paraphrase` tries the common constructions and ranks the results.

# %%
found = loom.paraphrase("The council did not approve the new bridge in 2031.", 4)
views.Table.of(
    {"rewrite": [rewrite.text for rewrite in found], "score": [rewrite.score for rewrite in found]}
)

# %% [markdown]
# The score starts at 1, and falls with each loss of meaning or of fluency.
#
# We can also interpolate in the two spaces, as with any other model.

# %%
views.interpolation_table(loom, "A girl feeds the horse.", "The old fence was painted by two students.")

# %% [markdown]
# Both spaces are nearly discrete, so the output changes in jumps. A point between two content vectors is a
# mix of two bags of lemmas with no roles, and that is often nonsense.
#
# Finally, we can sample. Loom's prior is not a Gaussian. To draw from it, the language model makes up a
# sentence, and we take that sentence's two vectors.

# %%
loom.sample(5, seed=0)

# %% [markdown]
# The samples resemble the questions and captions that Loom learnt from, and not all are grammatical.
#
# ## On real data
#
# This section reads recorded results. To make them again, `synsem ship params/cpu.yaml loom` trains and
# scores the shipped Loom, and `synsem run params/cpu.yaml 15_loom` adds the baselines and the ablations.
#
# [09_transfer](09_transfer.ipynb) defines the scores. In short, *closure* and *exemplar gain* say how far the
# output's tree has moved towards the exemplar's. *BLEU* (bilingual evaluation understudy) and *content F1*
# say how much of the content sentence is kept. We begin with the tree-based models of the earlier chapters,
# on the same pairs.

# %%
loom_study.run_study(settings)
recorded = experiments.real_records(settings)
experiments.keep_figure(settings, "loom", lu.plot_trade_off(recorded, rows=lu.TRANSFER))

# %% [markdown]
# The line through Loom is traced by varying `strength`. The dotted line is what we would get by tossing a
# coin between copying the content sentence and copying the exemplar, which takes no learning at all. Here are
# the same systems in numbers.

# %%
lu.transfer_table(recorded, rows=lu.TRANSFER)

# %% [markdown]
# At its default strength, Loom moves the tree a long way and still keeps most of the content words. This is
# not a like-for-like comparison, because Loom has a parser, may copy words, and trains for longer on more
# text. The next table varies the strength. A *stutter* is a word or a short run of words that the output
# repeats and the source does not.

# %%
loom_study.strength_table(recorded)

# %% [markdown]
# Each step up in strength buys syntax with content. Since Loom chooses its drafts with the help of our own
# parser, we also score its outputs with an independent one, the BLLIP parser of Charniak and Johnson.

# %%
scores = synsem.results().query("model == 'loom' and kind == 'shipped' and split == 'test'")
scores = scores.pivot_table("value", "protocol", "measure").rename_axis(index=None, columns=None)
parsers = {"transfer": "our parser", "transfer-bllip": "BLLIP"}
moved = 100 * scores.loc[[*parsers], ["closure", "exemplar_gain"]].rename(parsers)
moved.set_axis(["closure %", "exemplar gain %"], axis=1).round(1)

# %% [markdown]
# The scores are a few points lower under BLLIP. So part of the movement that our parser sees is a bias in
# Loom's favour, but most of it is real.
#
# None of these scores can see who does what to whom. So we take *reversible* sentences, such as "the dog
# chased the cat", which would still make sense with the agent and the patient swapped. We turn each from
# active to passive and back, with another sentence as its exemplar.

# %%
loom_study.role_table(recorded)

# %% [markdown]
# Loom nearly always changes the voice and keeps the roles. The worst outcome is *swapped*, because such a
# sentence reads well and says the opposite.
#
# ### Against references
#
# Two benchmarks have right answers. QQP-Pos is made from Quora question pairs, and ParaNMT from
# machine-translated paraphrases. Each gives a source, an exemplar's template, and a reference paraphrase in
# that shape. The references use other words than the source, so Loom runs with `keep_words=False`. The
# exemplars' words are not public, so there is no row for copying the exemplar.
#
# BLEU and ROUGE (recall-oriented understudy for gisting evaluation) both measure the overlap with the
# reference. ROUGE-1 counts words, ROUGE-2 counts pairs of words, and ROUGE-L uses the longest common
# subsequence. As in the papers' scorer, ROUGE-L raises precision and recall to the power 1/1.2, which lifts
# it by several points. TED is the tree edit distance, and *top matches* is how often the top levels of the
# output's tree are those of the template.

# %%
loom_study.controlled_table(recorded, "qqp-pos")

# %% [markdown]
# On QQP-Pos, Loom is well above copying the source, and well below the best published systems. Most of the
# test pairs share a sentence with the official training set, on which Loom and the published systems all
# train. The *clean* pairs share none.

# %%
loom_study.controlled_table(recorded, "paranmt")

# %% [markdown]
# On ParaNMT, Loom's BLEU is close to the best published figure. But read it against the row for copying the
# source, which already scores higher than most of the published systems.
#
# ### The two vectors
#
# How much do the two vectors hold by themselves? We encode a sentence and decode it again, once with its
# words available for copying and once without.

# %%
inputs = {"reconstruction": "with the words", "reconstruction-vectors": "from the two vectors alone"}
scores.loc[[*inputs], "bleu"].rename(inputs).to_frame("reconstruction BLEU").round(1)

# %% [markdown]
# With the words the task is trivial. Without them Loom still recovers most of a sentence, because the sum
# gives it the lemmas and the slots tell it where they go. The next table has the scores of
# [13_similarity](13_similarity.ipynb) on the semantic textual similarity benchmark (STS-B), and those of
# [14_neighbours](14_neighbours.ipynb).

# %%
li.shipped_table(recorded)

# %% [markdown]
# Loom's plain sum follows ratings of meaning better than the other content vectors do, although it also had
# more training. The high neighbour score of its syntax vector is to be expected, since a parser made that
# vector.
#
# ### What each part contributes
#
# First we keep the shipped weights, and take out one part of the search or of the choice. *Steering* is the
# bonus for using source words. For fluency and stutter, lower is better.

# %%
loom_study.search_table(recorded)

# %% [markdown]
# The choice among drafts matters most. A single greedy draft follows the tree best, but it loses names and
# numbers, repeats itself, and reads far worse.
#
# To take out a kind of training example we have to train again, so the next runs are short. Compare them with
# their own first row. They were scored before Loom kept literals, such as addresses, whole, so they do not compare
# with the tables above.

# %%
loom_study.lesson_table(recorded)

# %% [markdown]
# Without the roles and the restated clauses, Loom can hardly turn a sentence into another voice. The
# mismatched examples help with that too, and with fluency. Both findings rest on one seed.
#
# ## Where it fails
#
# These are everyday sentences that nobody picked. They are the first eight of a list that was written before
# Loom was first run.

# %%
everyday = [(row["sentence"], row["exemplar"]) for row in corpora.challenge("everyday")[:8]]
views.transfer_examples({"Loom": loom}, everyday)

# %% [markdown]
# Some are right, but others come back unchanged, miss the construction, or lose words that matter. The next
# pairs were picked to break it.

# %%
hard = views.transfer_examples({"Loom": loom}, list(views.HARD_PAIRS.values()))
views.Table(hard.frame.set_axis(list(views.HARD_PAIRS)))

# %% [markdown]
# Loom follows a shape even where the words do not suit it. It drops words when there are too few slots, and
# it makes words up when there are too many.
#
# ## Findings and limits
#
# - Loom keeps far more of a sentence's content than the papers' models do, for the same movement of the tree.
#   It owes that to a parser, to copying, and to its choice among drafts, none of which they have.
# - By BLEU to the content sentence, Loom is barely above the coin toss, and it is below it at low strengths.
#   BLEU counts runs of words, which any new shape breaks. Content F1 does not, and there the gap is wide.
# - On QQP-Pos it is well below the best published systems.
# - Nothing in Loom knows what a sentence means. It drops modifiers, makes up words for empty slots, and
#   garbles long sentences, so always read what it writes. [20_rewriting](20_rewriting.ipynb) builds a
#   rewriter that refuses when it is unsure.
#
# ## Change it
#
# The third term of $J_\text{writing}$ trains the language model. Is it worth having? We subclass Loom and
# stop the gradient of that term, so that it is still logged but teaches nothing.


# %%
class LoomWithoutLanguageModel(Loom):
    def losses(self, batch: tuple) -> dict[str, Tensor]:
        terms = super().losses(batch)
        return terms | {"language": terms["language"].detach()}


# %% [markdown]
# We train it on the built-in corpus. Loom's full evaluation takes longer than this training, so we skip it
# with `splits=[]`, and score the transfers of a few development pairs ourselves.

# %%
small, count = ("smoke", 2) if settings.profile == "smoke" else ("quick", 60)
budget = {"profile": small, "output_dir": settings.output_dir, "runs_dir": settings.runs_dir, "splits": []}
few = evaluation.transfer_pairs(corpora.load_rewrite_corpus("synthetic").sentences(), "dev")
few = few._replace(content=few.content[:count], syntax=few.syntax[:count])
sources, exemplars = few.texts()

runs = [synsem.train("loom", **budget), synsem.train(LoomWithoutLanguageModel, **budget)]
for run in runs:
    outputs = evaluation.Outputs(run.model.transfer(content=sources, syntax=exemplars), rec=sources)
    run.record.scores = {"transfer/dev": evaluation.score_transfer(few, outputs).scores}
synsem.compare(*runs).round(1)

# %% [markdown]
# The language model acts in two places. It shares its layer with the decoder, and it supplies the fault
# `surprise` when Loom chooses among drafts. An untrained one charges a high price for every word, so it
# favours short drafts whatever they say. The table shows what that does to the movement of the tree and to
# the content. It rests on few pairs and one seed, so try `seed=1`, and read some of the transfers as well.

# %% [markdown]
# ## Exercises
#
# **1. Undo a sum.** Suppose that the search has found the right lemmas, whose vectors are the rows of
# `vectors`. Given $z_c$, how often does each occur? The rows are not at right angles.


# %% tags=["exercise"]
def amounts_of(vectors: Tensor, z_c: Tensor) -> Tensor | None:
    return None  # your answer


# %% tags=["check"]
table, lemmas = torch.randn(4, 16), torch.tensor([0, 1, 2, 0, 3, 0, 2])
views.check(amounts_of(table, table[lemmas].sum(0)), lemmas.bincount(), hint="It is a linear system.")

# %% [markdown] tags=["solution"]
# <details><summary>A solution</summary>
#
# ```python
# def amounts_of(vectors: Tensor, z_c: Tensor) -> Tensor:
#     return torch.linalg.solve(vectors @ vectors.T, vectors @ z_c)
# ```
#
# This least-squares fit is the inner step of `unpack`. It is exact as long as the rows are linearly
# independent, so a vector with more numbers can hold more lemmas.
# </details>

# %% [markdown]
# **2. How likely is a copy?** Some other models first decide whether to copy, with a *gate* between 0 and 1,
# and then use one of two separate softmaxes. Our single softmax implies such a gate. Write the probability
# that the next lemma is copied as the sigmoid of a function of $g$ and $c$. The check samples the ways, and
# counts the copies.


# %% tags=["exercise"]
def copy_gate(g: Tensor, c: Tensor) -> Tensor | None:
    return None  # your answer


# %% tags=["check"]
g, c = torch.tensor([0.5, -1.0, 0.0]), torch.tensor([1.0, 0.0, -0.5])
copies = torch.multinomial(torch.cat([g, c]).exp(), 100_000, replacement=True) >= len(g)
views.check(copy_gate(g, c), copies.float().mean(), tolerance=0.01, hint="Add up the ways of each kind.")

# %% [markdown] tags=["solution"]
# <details><summary>A solution</summary>
#
# ```python
# def copy_gate(g: Tensor, c: Tensor) -> Tensor:
#     return torch.sigmoid(c.logsumexp(0) - g.logsumexp(0))
# ```
#
# The odds of copying are $\sum_j e^{c_j} / \sum_v e^{g_v}$. So the gate needs no weights of its own, and it
# opens by itself whenever some word of the source fits the next slot well.
# </details>

# %% [markdown]
# **3. When does the choice flip?** One draft keeps every word, but is `edits` away from the template. Another
# fits the template, but its other faults cost `loss`. With a weight of 1 on an edit, use the cost equation to
# find the strength at which the second takes over. The check tries a thousand strengths.


# %% tags=["exercise"]
def turning_strength(edits: float, loss: float) -> float | None:
    return None  # your answer


# %% tags=["check"]
drafts = [Candidate([], None, Faults(distance=4)), Candidate([], None, Faults(content=3))]
prices = Faults(distance=1, content=1)
turn = next(s for s in np.linspace(0, 1, 1001) if costs(drafts, prices, s).argmin() == 1)
views.check(turning_strength(4, 3), turn, tolerance=0.002, hint="Set the two costs equal.")

# %% [markdown] tags=["solution"]
# <details><summary>A solution</summary>
#
# ```python
# def turning_strength(edits: float, loss: float) -> float:
#     price = loss / edits
#     return 1.05 * 2 * price / (1 + 2 * price)
# ```
#
# The drafts do not depend on the strength, only the choice does. So the output changes in jumps, and one set
# of drafts serves every strength.
# </details>
