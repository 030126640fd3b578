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
# # TA-VAE: teaching one space the tree
#
# A VAE squeezes a sentence into a vector, and mixes everything that it knows across all of that vector's
# dimensions. **Can we make one half hold how the sentence is built, and the other half what it says?**
#
# TA-VAE (Lu 2020, *Disentangled Syntax and Semantics for Stylized Text Generation*) answers with four extra
# losses. It is [DSS-VAE](04_dss_vae.ipynb) with another way to teach the tree. Two losses *pull* the right
# information into each half, and two *push* the wrong information out. We derive each, check it, and train
# the model beside a plain VAE. The ELBO comes from [03_vae](03_vae.ipynb), and merge orders from
# [02_trees](02_trees.ipynb).

# %% tags=["parameters"]
profile = "quick"  # the file in params/ to start from; "cpu" trains on real SNLI
# None keeps the profile's value. docs/parameters.md explains each key.
corpus = None
seeds = None
steps = None
batch_size = None
learning_rate = None
models = None  # for instance {"ta-vae": {"adversary_content": 0.05}}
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
import copy
from itertools import product

import torch
from IPython.display import Markdown
from torch.testing import assert_close

from synsem.lab import views
from synsem.lab.corpora import sentences_of_one_meaning
from synsem.lab.experiments import Settings, real_records, run_seeds
from synsem.lab.studies import ta_vae as lu
from synsem.lab.studies.speed import PlainStep, layer_by_layer
from synsem.lab.studies.ta_vae import verdict
from synsem.lab.views import (
    check,
    example_pairs,
    merge_table,
    outside_studies,
    plot_heads,
    plot_spaces,
    show,
    ta_vae_diagram,
    transfer_examples,
)
from synsem.models import (
    TAVAE,
    AdversarialVAE,
    Composer,
    TAVAEConfig,
    bag_of_words_loss,
    mean_surprise,
    merge_loss,
    tree_lstm,
)
from synsem.training import Stepper, TrainingConfig, untrained
from synsem.trees import Binary, merge_layers

settings = Settings.from_notebook(globals())
_ = torch.manual_seed(0)

# %% [markdown]
# ## The plan
#
# Each head has the colour of the space that it reads: blue is syntax and orange is content. The solid
# multitask heads work *with* the encoder. The dashed ones are adversaries: they try to read from a space what
# should not be there, and the encoder works against them. What is new is the *composer*, a head that builds
# the tree.

# %%
ta_vae_diagram()

# %% [markdown]
# Until we train, we check each part on an untrained toy model, and on one meaning from the built-in corpus
# in all its constructions. The sentences differ in length, so the checks cover padding too.

# %%
sentences = sentences_of_one_meaning()
toy_config = TAVAEConfig(embedding_size=16, hidden_size=16, latent_size=16, min_count=1, softmax="exact")
toy = untrained(TAVAE, toy_config, sentences)
batch = toy.batch_of(sentences)
words, lengths = batch.sentences  # (B, T) and (B,)
sentences[0].text

# %% [markdown]
# ## Two spaces
#
# A GRU reads the words $x_1 \dots x_n$ into states $h_1 \dots h_n$. Two linear maps turn each state into a
# syntax state $s_t = W_s h_t$ and a content state $c_t = W_c h_t$. Structure is spread over the whole
# sentence, so the syntax posterior reads the *mean* of its states. The content posterior reads the last:
#
# $$q(z_s \mid x) = \mathcal N\big(\mu_s(\bar s),\, \sigma_s^2(\bar s)\big), \quad \bar s = \tfrac1n \sum_t s_t,
# \qquad q(z_c \mid x) = \mathcal N\big(\mu_c(c_n),\, \sigma_c^2(c_n)\big).$$
#
# Each $\mu$ and $\log \sigma^2$ is a linear map. The two posteriors are independent given $x$, and so are
# their standard normal priors. The logarithm of a product is a sum, so the ELBO's KL term falls into two, and
# each can have its own weight $\lambda$. With the annealing factor $a$,
#
# $$J_\text{vae} = -\mathbb E_q\big[\log p(x \mid z_s, z_c)\big] + a\,\big(\lambda_s \text{KL}_s + \lambda_c \text{KL}_c\big).$$

# %%
show(TAVAE.spaces, TAVAE.summarise, TAVAE.elbo_terms)

# %% [markdown]
# Nothing in $J_\text{vae}$ says which space should hold what. That is the job of the rest of the loss.
#
# ## Pulling words into the content space
#
# What is left of a sentence when its structure is gone? Roughly, its *bag of words*: the share
# $t_w = \text{count}(w) / n$ of each word $w$ in the vocabulary $V$. A linear layer and a softmax predict
# this target from $z_c$, and the loss is the cross-entropy
#
# $$\text{BoW}(z) = -\sum_{w \in V} t_w \log p(w \mid z) = -\frac1n \sum_{i=1}^n \log p(x_i \mid z).$$
#
# The two forms are equal because word $w$ turns up $\text{count}(w)$ times in the second sum. That one
# touches $n$ words, not the whole vocabulary, so it is the one that we implement.

# %%
show(bag_of_words_loss, mean_surprise)

# %% [markdown]
# The check builds the first form's target $t$ by counting, and hands it to PyTorch's own cross-entropy.

# %%
logits = torch.randn(len(words), len(toy.vocabulary))
counts = [torch.bincount(row[:n], minlength=logits.shape[1]) for row, n in zip(words, lengths, strict=True)]
expected = torch.nn.functional.cross_entropy(logits, torch.stack(counts) / lengths[:, None], reduction="none")
assert_close(bag_of_words_loss(logits, words), expected)

# %% [markdown]
# ## Pulling the tree into the syntax space
#
# A binary tree over $n$ words is $n - 1$ merges of neighbours. Predicting the tree is therefore a series of
# small choices: *which neighbouring pair merges next?* Here are the right, or *gold*, answers for our
# sentence. Pairs are counted from 0.

# %%
tokens = sentences[0].tokens
merge_table(tokens, batch.merges[0, : len(tokens) - 1].tolist())

# %% [markdown]
# To choose, the *composer* builds the parent of every neighbouring pair, and asks how good a phrase each
# is. A node is a state $h$ and a memory cell $c$, as in an LSTM; these are the composer's own, not the
# encoder's $h_t$ and $c_t$. There is one leaf for each word, with $c = 0$. A parent has an input gate $i$, an
# output gate $o$ and new content $g$. It has a left and a right child, $l$ and $r$, so it has two forget
# gates. With $\odot$ for the product entry by entry, and $\sigma$ here the sigmoid:
#
# $$[\,i;\ f_l;\ f_r;\ o;\ g\,] = W [h_l; h_r] + b,$$
# $$c = \sigma(f_l) \odot c_l + \sigma(f_r) \odot c_r + \sigma(i) \odot \tanh g, \qquad h = \sigma(o) \odot \tanh c.$$

# %%
show(tree_lstm)

# %% [markdown]
# If the right child's cell is empty, the $f_r$ term vanishes, and what remains should be an ordinary LSTM
# step that continues the left child. PyTorch's `LSTMCell` can confirm it. It orders its gates $i, f, g, o$.

# %%
cell = torch.nn.LSTMCell(4, 4, bias=False)
h_left, c_left, h_right = torch.randn(3, 1, 4)
i, f, g, o = (h_right @ cell.weight_ih.T + h_left @ cell.weight_hh.T).chunk(4, dim=-1)
gates = torch.cat([i, f, torch.randn(1, 4), o, g], dim=-1)  # f_r may be anything
assert_close(tree_lstm(gates, c_left, torch.zeros(1, 4)), cell(h_right, (h_left, c_left)))

# %% [markdown]
# A learned query vector $u$ scores each candidate parent, and a softmax over the row turns scores into a
# choice. A *layer* is one row of the table above. At layer $k$, with $h_j$ the state of pair $j$'s parent and
# $j_k$ the gold pair,
#
# $$p_k(j) = \frac{\exp(u \cdot h_j)}{\sum_{j'} \exp(u \cdot h_{j'})}, \qquad \text{Tree} = -\sum_{k=1}^{n-2} \log p_k(j_k).$$
#
# The sum stops at $n - 2$ because the last merge has no rival. After each layer one pair is replaced by its
# parent. The thesis's pseudocode takes the likeliest pair. We take the gold pair in training, since after
# one wrong merge the later gold pairs may no longer exist. Written out layer by layer:

# %%
show(layer_by_layer)

# %% [markdown]
# ### The same loss with far less work
#
# That version builds $(n-1) + (n-2) + \dots \approx n^2/2$ parents, and most of them again and again: a
# merge changes only the two pairs that touch it. So a sentence has fewer than $3n$ *distinct* candidates.
# And since training follows the gold merges, we know them all before doing any arithmetic. A plan lists
# them for the whole batch, grouped by height so that children come before their parents. Each decision is
# then only a look-up of scores and a softmax. (The `fusing` branch is a faster form of `scores`, which
# [18_speed](18_speed.ipynb) explains.)

# %%
show(Composer.scores, Composer.forward, merge_loss)

# %% [markdown]
# The two must agree, in value and in gradient.

# %%
composer, leaves = Composer(8), torch.randn(*words.shape, 8, requires_grad=True)
fast = merge_loss(composer(leaves, batch.plan), batch.plan.leftmost)
plain = layer_by_layer(composer, leaves, lengths, batch.merges)
assert_close(fast, plain)
assert_close(torch.autograd.grad(fast.sum(), leaves), torch.autograd.grad(plain.sum(), leaves))

# %% [markdown]
# ### What are the leaves?
#
# The thesis says two things. Its prose gives the composer the token states $s_t$, while its loss conditions
# the tree on $z_s$. The difference matters. The states can parse perfectly while their *mean* keeps almost
# none of the tree, and only the mean reaches the decoder. So there is a switch. With `leaves: states` we
# follow the prose. With `leaves: latent`, as in the diagram, a small network makes leaf $t$
# from $z_s$, the position $t$ and the length $n$: the tree has to pass through $z_s$ itself. The `quick`
# profile uses `latent`. The runs on real data use `states`.
#
# ## Pushing the wrong information out
#
# Pulling is not enough: nothing stops $z_c$ from holding the tree *as well*, and then the decoder may
# ignore the exemplar. So a second composer tries to parse from the content side, and a second bag-of-words
# head tries to name the words from $z_s$. If a well-trained adversary fails, the information is not there,
# or at least not in a form that it can read. The encoder therefore wants their losses *high*.
#
# The thesis simply subtracts them. But a cross-entropy has no upper limit: an encoder can gain for ever by
# making an adversary confidently wrong, which hides nothing. As in [04_dss_vae](04_dss_vae.ipynb), we cap
# each loss at its value under no information. For the tree that is a uniform guess among $n-1$ pairs, then
# $n-2$, and so on, which costs $\log (n-1) + \log (n-2) + \dots = \log\,(n-1)!$ in all. For the words it is
# the surprise under the corpus's word frequencies.

# %%
show(TAVAE.confusion, TAVAE.chance)

# %% [markdown]
# A composer whose query is zero gives every pair the same score, so its loss should be exactly the cap.

# %%
with torch.no_grad():
    composer.query.zero_()
assert_close(merge_loss(composer(leaves, batch.plan), batch.plan.leftmost), toy.chance(batch)[0])

# %% [markdown]
# ## Three updates for each batch
#
# 1. The tree adversary lowers its loss, on a content side that is cut off from the gradient.
# 2. The word adversary does the same on $z_s$.
# 3. With the adversaries frozen, everything else lowers
#
# $$J = J_\text{vae} + m_s \text{Tree}(\text{syntax}) + m_c \text{BoW}(z_c)
#   - a_s \text{Tree}_\text{adv}(\text{content}) - a_c \text{BoW}_\text{adv}(z_s).$$
#
# The weights are DSS-VAE's: $m$ for the multitask heads, and $a_s, a_c$ for the adversaries, named for what
# they predict. In the code, each `yield` hands a loss to the training loop, which moves that group's weights
# and no others before the function goes on. The first two updates leave the encoder as it is, so it runs only
# once.

# %%
show(AdversarialVAE.multitask_heads, AdversarialVAE.adversaries, TAVAE.stages)

# %% [markdown]
# The library also holds the whole step written the plain way, with none of the shortcuts. Two copies of the
# toy model, one trained by each, should stay the same model.

# %%
training = TrainingConfig(steps=5, learning_rate=1e-3, precision="float32")
fast_step, plain_step = Stepper(copy.deepcopy(toy), training), PlainStep(copy.deepcopy(toy), training)
for step in range(training.steps):
    assert_close(fast_step(batch, step)["loss"], plain_step(batch.sentences, batch.merges, step))
assert_close(fast_step.model.state_dict(), plain_step.model.state_dict(), atol=1e-4, rtol=0)

# %% [markdown]
# ## Training
#
# These are the settings in force, beside the library's defaults, whose loss weights are the thesis's. The
# keys `kl_*` are the $\lambda$, `multitask_*` the $m$, and `adversary_*` the $a_s$ and $a_c$ of the loss.

# %%
views.config_table(settings.configs("ta-vae")[0])

# %% [markdown]
# The VAE gets the same sizes, data and number of steps. A run is named by a hash of its settings and data,
# so running this cell again fetches the result, and an interrupted run resumes.

# %%
ta_vae_runs = run_seeds(settings, "ta-vae")
vae_runs = run_seeds(settings, "vae")
run = ta_vae_runs[0]
records = [each.record for each in vae_runs + ta_vae_runs]

# %% [markdown]
# First, has either space collapsed? A collapsed space has its KL, its mutual information with the sentence,
# and its count of active units all near zero. The estimate of the information cannot exceed the logarithm of
# the number of dev sentences that it uses (7.6 nats for 2,000), so a healthy space may sit flat at that
# ceiling.

# %%
plot_spaces(run.record)

# %% [markdown]
# Second, are the spaces apart? Each panel sets a multitask head against the adversary with the same task.
# The gap between them is the separation. No adversary falls to zero: frequent words and the commonest
# merges can be guessed with no information at all. A *decision* is now one merge.

# %%
plot_heads(run.record)

# %% [markdown]
# Here are their losses, beside the caps. The tree's cap is a uniform guess, which an adversary can beat just
# by knowing what trees are usually like. So its lead over the cap overstates the leak.

# %%
views.heads_table(run.record)

# %% [markdown]
# The composer was only ever shown gold merges. Left to itself, it takes its likeliest pair at every layer.
# This is the tree that it builds for our sentence, to compare with the gold one above.

# %%
merge_table(tokens, run.model.predict_merges(tokens))

# %% [markdown]
# Last, the point of it all. Each row decodes the content sentence's $z_c$ with the exemplar's $z_s$. For
# the VAE we swap half of its vector.

# %%
transfer_examples({"VAE": vae_runs[0].model, "TA-VAE": run.model}, example_pairs(settings.corpus))

# %% [markdown]
# A few examples prove little. [09_transfer](09_transfer.ipynb) explains these scores on 1,000 test pairs;
# in short, a model should move the syntax *and* keep the content.

# %%
lu.transfer_table(records)

# %%
Markdown(verdict(records, "ta-vae", "vae"))

# %% [markdown]
# ## On real data
#
# Everything below is read from the records of the project's runs on SNLI, which `synsem run params/cpu.yaml
# 05_ta_vae` makes. They train on `snli-partial`, about a quarter of the thesis's sentences, and
# are scored on the official test set. These are the long runs that ship, with one seed each;
# [09_transfer](09_transfer.ipynb) compares the models at one size, with three. A *shipped* row is its run
# with the weights rounded, as `synsem.load` gives them.

# %%
all_real = real_records(settings)
real = [record for record in outside_studies(all_real) if record.model != "loom"]
lu.reconstruction_table(real)

# %%
lu.transfer_table(real)

# %% [markdown]
# ## Findings and limits
#
# The verdicts are on the short runs with three seeds, and on the long ones above.

# %%
Markdown(verdict(all_real, "ta-vae", "vae") + "\n\n" + views.heads_verdict(all_real, lu.TA_VAE))

# %% [markdown]
# - On real text, what the extra losses buy is content kept. The output moves only a small part of the way to
#   the exemplar's tree, however well the composer parses.
# - The composer predicts brackets without labels. Two trees of one shape look alike to it, although tree
#   edit distance counts their different tags.
# - A bag of words holds function words too. The word adversary therefore pushes "is" and "by" out of the
#   syntax space, which is where a transfer needs them.
# - A failed adversary shows that *it* cannot read the information. The decoder is a stronger reader.
# - The thesis leaves out its optimiser, its schedules and how trees become merges. `docs/models.md` lists
#   what we chose, and where the recorded runs depart from the thesis.
#
# ## Exercises
#
# **1. The floor of the word loss.** Even a head that knows the sentence cannot bring $\text{BoW}$ to 0. What
# is the lowest loss for a sentence with these word ids? The check trains a row of logits on that sentence
# alone.


# %% tags=["exercise"]
def lowest_word_loss(ids: list[int]) -> float | None:
    return None  # your answer


# %% tags=["check"]
row, free = words[:1, : lengths[0]], torch.zeros(1, len(toy.vocabulary), requires_grad=True)
for _ in range(300):
    loss = bag_of_words_loss(free, row).sum()
    free.data -= 5 * torch.autograd.grad(loss, free)[0]
hint = "A cross-entropy is lowest when the prediction is the target. Some words occur more than once."
check(lowest_word_loss(row[0].tolist()), loss, tolerance=0.01, hint=hint)

# %% [markdown] tags=["solution"]
# <details><summary>A solution</summary>
#
# ```python
# import math
#
#
# def lowest_word_loss(ids):
#     return -sum(math.log(ids.count(word) / len(ids)) for word in ids) / len(ids)
# ```
#
# This is the entropy of the bag, which is $\log n$ if no word repeats. Judge the word head's loss in the
# table above against that, not against 0. </details>

# %% [markdown]
# **2. Fewer than $3n$.** Count exactly how many distinct parents the composer scores for one sentence, from
# its $n - 1$ gold merges. The last merge has no rival, so its parent is never built. The check counts those
# in the library's plan, for every sentence of the batch.


# %% tags=["exercise"]
def count_parents(merges: list[int]) -> int | None:
    return None  # your answer


# %% tags=["check"]
answers = [count_parents(gold[: n - 1].tolist()) for gold, n in zip(batch.merges, lengths, strict=True)]
planned = [len(choices[choices >= 0].unique()) for choices in batch.plan.choices]
hint = "A merge makes a new pair on each side that has a neighbour. Stop when two nodes are left."
check(None if None in answers else answers, planned, hint=hint)

# %% [markdown] tags=["solution"]
# <details><summary>A solution</summary>
#
# ```python
# def count_parents(merges):
#     pairs = len(merges)  # in the first layer; each layer has one fewer
#     return pairs + sum((j > 0) + (j < pairs - k - 1) for k, j in enumerate(merges[:-2]))
# ```
#
# There are $n - 1$ pairs at first, and each of the next $n - 3$ layers brings one or two more: $3n - 7$ at
# most. </details>

# %% [markdown]
# **3. One tree, many orders.** The gold order always takes the leftmost pair that is ready, and the loss
# counts any other as wrong. How many of the $(n-1)!$ orders of merges build a given tree? A tree is a word,
# or a pair of trees. The check plays every order.


# %% tags=["exercise"]
def count_orders(tree: Binary) -> int | None:
    return None  # your answer


# %% tags=["check"]
target = (("The", ("old", "dog")), (("chased", ("the", "cats")), "."))
orders = product(*(range(pairs) for pairs in range(6, 0, -1)))
built = [merge_layers(["The", "old", "dog", "chased", "the", "cats", "."], order)[-1][0] for order in orders]
hint = "The root merges last. Before that, the two children's merges may be interleaved in any way."
check(count_orders(target), built.count(target), hint=hint)

# %% [markdown] tags=["solution"]
# <details><summary>A solution</summary>
#
# ```python
# import math
#
#
# def count_merges(tree):
#     return 0 if isinstance(tree, str) else 1 + sum(map(count_merges, tree))
#
#
# def count_orders(tree):
#     if isinstance(tree, str):
#         return 1
#     left, right = map(count_merges, tree)
#     return math.comb(left + right, left) * count_orders(tree[0]) * count_orders(tree[1])
# ```
#
# So part of what the composer learns is our convention, not the tree. With `merge_target: valid`, any pair
# that is ready counts as right. </details>
