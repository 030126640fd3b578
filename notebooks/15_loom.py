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
# The papers' models move a sentence a little, or move it far and lose its words. People want something else:
# **say my sentence in that shape, keep my words and meaning, and write good English.** Loom is this project's
# answer. We build it part by part, train a small one, and then put the shipped one to the test.
#
# Three observations from the earlier notebooks set the design.
#
# 1. Adversaries leak ([08_latent_spaces](08_latent_spaces.ipynb)). So Loom has none: each encoder is simply
#    *blind* to the other side of a sentence.
# 2. An autoencoder only ever sees words with their own tree, and a transfer never has that. So Loom trains on
#    words and trees that were made not to match.
# 3. Shape, content and fluency pull against each other. So Loom writes several drafts, and the user sets the
#    price at which one is traded for another.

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
import torch
from IPython.display import Markdown
from torch import Tensor

import synsem
from synsem.lab.corpora import challenge, load_rewrite_corpus
from synsem.lab.evaluation import transfer_pairs
from synsem.lab.experiments import Settings, keep, keep_figure, real_records, train_model
from synsem.lab.studies import decvae as li, loom as loom_study, ta_vae as lu
from synsem.lab.studies.loom import loom_verdict, run_study
from synsem.lab.studies.ta_vae import plot_trade_off
from synsem.lab.views import (
    HARD_PAIRS,
    LOOM_PAIRS,
    Table,
    check,
    interpolation_table,
    loom_diagram,
    show,
    transfer_examples,
)
from synsem.models import loom as loom_parts
from synsem.models.loom import Candidate, Faults, WordSum, matching_loss

settings = Settings.from_notebook(globals())
loom = synsem.load("loom")

# %% [markdown]
# ## The plan
#
# Blue is syntax and orange is content. The dashed box is optional: without it, Loom writes from the two
# vectors alone. The *writer* is its decoder. Loom is no VAE: its vectors are points, and it has no KL term.

# %%
loom_diagram()

# %% [markdown]
# Loom never handles a word whole. The parser gives each a tag, and spelling rules split it into a *lemma*,
# its dictionary word, and a *form*. (Helping verbs such as "were" stay as they are.) The lemma is content.
# The form is mostly syntax, since a passive needs "taken" where an active had "took". A few rules on the tree
# give a word its *role*, which is the same in either voice: the *agent* acts, and the *patient* is acted on.

# %%
sentence = "The parcels were taken by a tired courier."
loom_study.word_table(loom, sentence)

# %% [markdown]
# ## Content: a sum that can be undone
#
# Each lemma $w$ has a vector $e_w$, and a sentence's content vector is their sum,
#
# $$z_c = \sum_t e_{w_t}.$$
#
# A sum has no order, so it holds no more of the tree than words like "by" give away. It learns from
# paraphrases alone. In a batch of $N$ pairs $(x_i, x'_i)$, each sentence must pick out its partner by cosine
# among all $N$. A small *temperature* $\tau$ sharpens the softmax:
#
# $$J_\text{meaning} = -\frac1N \sum_i \log \frac{\exp\big(\cos(z_c(x_i), z_c(x'_i)) / \tau\big)}{\sum_j \exp\big(\cos(z_c(x_i), z_c(x'_j)) / \tau\big)},$$
#
# and the same with the sides swapped.

# %%
show(matching_loss)

# %% [markdown]
# A sentence has about a dozen lemmas and the shipped vector has hundreds of numbers, so the sum loses little
# but their order. Finding the few terms of a sum among many candidates is *sparse recovery*, and a greedy
# method does it: take the lemma that best explains what is left, fit again the *amounts*, how often each
# lemma occurs, and repeat.

# %%
show(WordSum.unpack)

# %% [markdown]
# From our sentence's content vector alone, it should find each lemma of the table above, once.

# %%
with torch.no_grad():
    [amounts] = loom.content.unpack(torch.from_numpy(loom.encode([sentence]).content))
{loom.vocabulary.words[i].lower(): round(amount, 2) for i, amount in amounts.items() if abs(amount) > 0.01}

# %% [markdown]
# ## Syntax: slots side by side
#
# The last column of the first table is the sentence's tree without its words, one *slot* for each leaf: its
# label, the phrases that open before it, and how many close after it. Each of those has a short learnt code,
# and the syntax vector $z_s$ is all slots' codes in a row. No word gets in, and the tree can be read back.
#
# This is where Loom differs most from the papers. They ask an encoder to discover the tree; Loom is handed
# it by a parser. In return, a slot may also be a whole phrase, so a bracketed template is a syntax vector
# too.

# %%
z = loom.encode(["A dog chased the cat.", "The cat chased a dog.", "A cook washed the plate."])
assert np.allclose(z.content[0], z.content[1], atol=1e-5)  # the same lemmas
assert np.array_equal(z.syntax[0], z.syntax[2])  # the same tree
z.syntax.shape, z.content.shape

# %% [markdown]
# The first assertion also shows what a sum forgets: who chased whom. That is why `encode` returns the words
# beside the vectors, and the writer reads them with their roles.
#
# ## The writer
#
# The writer spells its output $y$ as lemmas $w_t$, each with a label $f_t$: its tag and its form. At each
# step it attends to the slots and to the *source*, the content sentence's lemmas $x_j$, and knows which of
# those are used up. One softmax runs over the common lemmas $v$, with logits $g_v$ for *generating*, and over
# the source's places $j$, with logits $c_j$ for *copying*. A lemma's probability adds up all the ways to it:
#
# $$p(w_t = w) = \frac{e^{g_w} + \sum_{j:\,x_j = w} e^{c_j}}{\sum_v e^{g_v} + \sum_j e^{c_j}}.$$
#
# A name that Loom has never seen has no $g_w$, but it has a place, so it can be copied. The writer's lowest
# layer sees only the words so far. With a softmax of its own it is a language model $p_\text{LM}$, which will
# judge fluency and serve as the prior. The loss is
#
# $$J_\text{writing} = -\sum_t \Big[\log p(w_t \mid y_{<t}, z_s, z_c, x) + \log p(f_t \mid w_t, \dots) + \log p_\text{LM}(w_t, f_t \mid y_{<t})\Big].$$
#
# The code returns the three terms as `lemmas`, `forms` and `language`; `ways` holds the numerator's terms.
# Every training step lowers $J_\text{writing}$, and a share of them then lowers $J_\text{meaning}$ too.

# %%
show(type(loom).losses)

# %% [markdown]
# ## Lessons that do not match
#
# A *lesson* is one training example: a source, a template and a target. The target is nearly always a
# sentence that a person wrote, so the writer learns good English. What it is *given* is spoiled on purpose,
# and two signals tell it how:
#
# - The **view** of the source: `ordered`, as it stands; `loose`, with phrases moved, forms hidden and
#   function words changed; a `bag`, as the content vector gives it; or `free`, a real paraphrase in other
#   words.
# - The **fit** of the template: the target's `own`, or that of a `near` or a `far` other sentence.
#
# Modifiers are also pruned from one side, so that there are too many words for the slots, or too few; a
# template that then no longer fits the target counts as `far`. And some templates are cut, so that a slot is
# a whole phrase. Here are lessons drawn for one sentence. None is `free`, which takes a pair, and a `bag` is
# printed in an order that the writer never sees.

# %%
loom_study.lesson_examples(
    loom,
    "A young courier carries two heavy parcels up the stairs.",
    near="A tall waiter brings three plates to the table.",
    far="My sister is reading in the garden.",
    n=8,
)

# %% [markdown]
# People seldom paraphrase by turning a clause round. So a few rules restate the corpus's simple clauses as
# passives, questions, clefts and the like, and those pairs are lessons too.
#
# ## Drafts, and a choice
#
# To transfer, Loom runs a small beam search in each of several ways, which differ in view, in fit, and in how
# much of the template they show: with only its top levels, the words get the room that they need. The search
# is *steered*: it gets a bonus for each source word that it uses. It may not use a content word twice, and
# may not invent a name, a number or a negation. The source as it stands is a draft too. Each draft is then
# parsed and measured. Its cost is a weighted sum of its faults, in which `strength` sets the price of an edit
# between its tree and the template.

# %%
show(loom_parts.costs)

# %% [markdown]
# Here are the cheapest drafts of one transfer, with five of their faults. *Distance* is the tree edit
# distance to the template, and *content* is 1 less the F1 of the content lemmas against the source's.
# *Details* counts names, numbers and negations lost or added, *roles* counts parties that changed places, and
# *surprise* is the language model's loss in nats. A draft need not have the nearest tree to win. Each word
# earns a rebate, or short drafts would always be the least surprising, so a cost can be negative.

# %%
content, exemplar = LOOM_PAIRS[0]
loom_study.draft_table(loom, content, exemplar)

# %% [markdown]
# So the choice optimises close relatives of our own scores: tree distance by our parser, and the overlap of
# content lemmas. That is fair only if others check it. Another parser, BLLIP, parses the outputs again below;
# fluency is judged by distilgpt2, which Loom never sees; and two benchmarks have references that people
# wrote.
#
# ## Train one
#
# On the defaults this is a tiny Loom on the built-in corpus, for well under a minute. The panels are the
# three terms of $J_\text{writing}$. The language model's stays high, since it is given neither words nor
# tree.

# %%
run = train_model(settings, "loom")
keep(settings, run.record)
loom_study.plot_lessons(run.record)

# %% [markdown]
# Where none of the writer's drafts costs less than the source, the sentence comes back unchanged. A small
# Loom does that often.

# %%
pairs = transfer_pairs(load_rewrite_corpus(settings.rewrites).sentences(), "dev")
transfer_examples({"this run": run.model}, list(zip(*pairs.texts(), strict=True))[:5])

# %% [markdown]
# ## The shipped Loom at work
#
# These pairs were picked to show what it can do. The failures come further down.

# %%
transfer_examples({"Loom": loom, "TA-VAE": synsem.load("ta-vae")}, LOOM_PAIRS)

# %% [markdown]
# A template can stand in for the exemplar. A label with nothing inside it leaves that phrase to Loom.

# %%
templates = [
    "(S (PP) (,) (NP) (VP) (.))",
    "(S NP (VP VBD (VP VBN PP PP)) .)",
    "(SQ VBD NP VP .)",
    "(S (NP PRP) (VP VBD NP SBAR) .)",
]
outputs = loom.transfer(content=["Marisol repaired 14 bicycles in the shed."] * 4, template=templates)
Table.of({"template": templates, "Loom": outputs})

# %% [markdown]
# `strength` runs from 0 to 1. At 0 the tree is free, so the draft with the fewest other faults wins: often
# the source, but not always. As it rises, words are given up for the exemplar's tree.

# %%
loom_study.strength_examples(
    loom,
    "A tired courier delivered the heavy parcel to our office this morning.",
    "The window was broken by a stone.",
    [0, 0.3, 0.7],
)

# %% [markdown]
# With no exemplar, `paraphrase` tries the common constructions and ranks what comes out. A score falls from 1
# with each loss of meaning or of fluency.

# %%
found = loom.paraphrase("The council did not approve the new bridge in 2031.", 4)
Table.of({"rewrite": [rewrite.text for rewrite in found], "score": [rewrite.score for rewrite in found]})

# %% [markdown]
# The two spaces can be walked like any other model's. Both are nearly discrete, so a walk moves in steps.
# Between two content vectors lies a mix of two bags of lemmas, with no roles, and that is often nonsense.

# %%
interpolation_table(loom, "A girl feeds the horse.", "The old fence was painted by two students.")

# %% [markdown]
# They can be sampled too. The prior is not a Gaussian: a draw is the pair of vectors of a sentence that the
# language model makes up.

# %%
loom.sample(5, seed=0)

# %% [markdown]
# ## On real data
#
# `synsem ship params/cpu.yaml loom` trains and scores the shipped Loom, and then
# `synsem run params/cpu.yaml 15_loom` makes the baselines and the ablations. Otherwise they are read from the
# project's records. First, the goals that were set before it was built. [09_transfer](09_transfer.ipynb)
# defines closure, exemplar gain, content F1 and fluency. A *stutter* is a word or a short run of words that
# the output repeats and the source does not. The other tests follow below.

# %%
run_study(settings)
real = real_records(settings)
loom_study.goal_table(real)

# %% [markdown]
# Beside the thesis's models, on the same pairs. The line through Loom is what `strength` draws. The dotted
# one is a coin toss between copying the content and copying the exemplar, which takes no learning at all.

# %%
keep_figure(settings, "loom", plot_trade_off(real, rows=lu.TRANSFER))

# %% [markdown]
# The same in figures: first every system, and then Loom at each strength.

# %%
lu.transfer_table(real, rows=lu.TRANSFER)

# %%
loom_study.strength_table(real)

# %% [markdown]
# None of those scores sees who does what to whom. So we take *reversible* sentences, which would make sense
# with agent and patient swapped, as "the dog chased the cat" does. Each goes from active to passive, and
# back, with another sentence as its exemplar.

# %%
loom_study.role_table(real)

# %% [markdown]
# ### Against references
#
# The thesis wished for a test with right answers. QQP-Pos and ParaNMT have them: a source, an exemplar's
# template, and a paraphrase in that shape. Their references use other words, so Loom runs with
# `keep_words=False`. Most QQP-Pos test pairs share a sentence with its official training set, on which Loom
# and the published systems all train; the clean pairs share none. The exemplars' words are not public, so
# there is no row for copying them.
#
# BLEU and ROUGE both measure overlap with the reference: ROUGE-1 and 2 in words and pairs of words, and
# ROUGE-L in the longest common subsequence. As in the papers' scorer, ROUGE-L raises precision and recall to
# the power 1/1.2, which lifts it by several points. TED is tree edit distance, and *top matches* is how often
# the output's top levels are the template's. First, QQP-Pos, whose sentences are questions.

# %%
loom_study.controlled_table(real, "qqp-pos")

# %% [markdown]
# Then ParaNMT. Read it against the row for copying, whose BLEU is over that of most published systems.

# %%
loom_study.controlled_table(real, "paranmt")

# %% [markdown]
# ### The two vectors
#
# These are the scores of [13_similarity](13_similarity.ipynb) and [14_neighbours](14_neighbours.ipynb). The
# neighbour score of Loom's syntax vector is no surprise, since a parser made it.

# %%
li.shipped_table(real)

# %% [markdown]
# ### What each part earns
#
# First the shipped weights, with one part of the search or of the choice taken out. For fluency and
# stutter, lower is better.

# %%
loom_study.search_table(real)

# %% [markdown]
# Taking out a kind of lesson means training again, so these runs are short. Compare them with their own
# first row.

# %%
loom_study.lesson_table(real)

# %% [markdown]
# ## Where it fails
#
# First, everyday sentences that nobody picked: the first eight of a list that was written before Loom ran.

# %%
transfer_examples({"Loom": loom}, [(row["sentence"], row["exemplar"]) for row in challenge("everyday")[:8]])

# %% [markdown]
# And some that were picked to break it.

# %%
Table(transfer_examples({"Loom": loom}, list(HARD_PAIRS.values())).frame.set_axis(list(HARD_PAIRS)))

# %% [markdown]
# ## Findings and limits

# %%
Markdown(loom_verdict(real))

# %% [markdown]
# - That is no like-for-like race: Loom has a parser, may copy words, and trains for longer on more text.
# - The choice among drafts matters most. One greedy draft follows the tree best, but loses names and numbers,
#   stutters, and reads far worse.
# - Roles and restated clauses are what turn a voice the right way round. The mismatched lessons help with
#   that too, and with fluency. Both findings are from short runs with one seed.
# - By BLEU to the content, Loom is barely over the coin toss, and under it at low strengths. BLEU counts runs
#   of words, which any new shape breaks. Content F1 does not, and there the gap is wide.
# - On QQP-Pos it is well under the best published systems.
# - It follows a shape even where the words do not suit it, and nothing in it knows what a sentence means. So
#   it drops modifiers, makes up words for empty slots, and garbles long sentences. Read what it writes.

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
check(amounts_of(table, table[lemmas].sum(0)), lemmas.bincount(), hint="It is a linear system.")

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
# **2. Generate or copy.** Turn the logits $g$ of the common lemmas, and $c$ of the source's places, into
# $p(w_t = w)$ for all `size` lemmas. The common ones have the first ids, and `source` gives the id at each
# place. The check samples the ways, and counts where they lead.


# %% tags=["exercise"]
def lemma_probabilities(g: Tensor, c: Tensor, source: Tensor, size: int) -> Tensor | None:
    return None  # your answer


# %% tags=["check"]
g, c, source = torch.tensor([0.5, -1.0, 0.0]), torch.tensor([1.0, 0.0, -0.5]), torch.tensor([4, 1, 1])
ways = torch.multinomial(torch.cat([g, c]).exp(), 100_000, replacement=True)
shares = torch.cat([torch.arange(3), source])[ways].bincount() / len(ways)
check(lemma_probabilities(g, c, source, 5), shares, tolerance=0.01, hint="A lemma may have several places.")

# %% [markdown] tags=["solution"]
# <details><summary>A solution</summary>
#
# ```python
# def lemma_probabilities(g: Tensor, c: Tensor, source: Tensor, size: int) -> Tensor:
#     lemma_of_way = torch.cat([torch.arange(len(g)), source])
#     return torch.zeros(size).index_add(0, lemma_of_way, torch.cat([g, c]).softmax(0))
# ```
#
# Lemmas 3 and 4 are both rare. The one in the source can be written, and the other cannot: that is why Loom
# can keep a new name, but cannot make one up.
# </details>

# %% [markdown]
# **3. When does the choice flip?** One draft keeps every word, but is `edits` away from the template. Another
# fits the template, but its other faults cost `loss`. With a weight of 1 on an edit, read from `costs` the
# strength at which the second takes over. The check tries a thousand strengths.


# %% tags=["exercise"]
def turning_strength(edits: float, loss: float) -> float | None:
    return None  # your answer


# %% tags=["check"]
drafts = [Candidate([], None, Faults(distance=4)), Candidate([], None, Faults(content=3))]
prices = Faults(distance=1, content=1)
turn = next(s for s in np.linspace(0, 1, 1001) if loom_parts.costs(drafts, prices, s).argmin() == 1)
check(turning_strength(4, 3), turn, tolerance=0.002, hint="Set the two costs equal.")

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
