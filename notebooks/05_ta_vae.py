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

import torch
from IPython.display import Markdown
from torch.testing import assert_close

from synsem.corpora.builtin import sentences_of_one_meaning
from synsem.jobs.experiments import real_records, run_seeds
from synsem.jobs.settings import Settings
from synsem.models.adversarial import AdversarialVAE
from synsem.models.ta_vae import TAVAE, TAVAEConfig
from synsem.nn.bag_of_words import bag_of_words_loss, mean_surprise
from synsem.nn.composer import Composer, merge_loss, tree_lstm
from synsem.training.config import TrainingConfig
from synsem.training.plain_step import PlainStep, layer_by_layer
from synsem.training.runs import untrained
from synsem.training.stepper import Stepper
from synsem.views import run_tables, tables
from synsem.views.curves import plot_heads, plot_spaces
from synsem.views.diagrams import ta_vae_diagram
from synsem.views.drawings import merge_table
from synsem.views.examples import example_pairs, transfer_examples
from synsem.views.source import show
from synsem.views.systems import outside_studies
from synsem.views.verdicts import verdict

settings = Settings.from_notebook(globals())
_ = torch.manual_seed(0)

# %% [markdown]
# ## The plan
#
# Blue is syntax and orange is content, here and in every figure. Solid heads work *with* the encoder.
# Dashed heads are adversaries: they try to read from a space what should not be there, and the encoder
# works against them.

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
# The two are independent given $x$, and so are their standard normal priors. The logarithm of a product is
# a sum, so the ELBO's KL term falls into two, and each can have its own weight $\lambda$. With the
# annealing factor $a$,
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
# $t_w = \text{count}(w) / n$ of each word $w$. A linear layer and a softmax predict it from $z_c$, and the
# loss is the cross-entropy
#
# $$\text{BoW}(z) = -\sum_{w \in V} t_w \log p(w \mid z) = -\frac1n \sum_{t=1}^n \log p(x_t \mid z).$$
#
# The two forms are equal because word $w$ turns up $\text{count}(w)$ times in the second sum. That one
# touches $n$ words, not the whole vocabulary $V$, so it is the one that we implement.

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
# small choices: *which neighbouring pair merges next?* Here are the right answers for our sentence.

# %%
tokens = sentences[0].tokens
merge_table(tokens, batch.merges[0, : len(tokens) - 1].tolist())

# %% [markdown]
# To choose, the *composer* builds the parent of every neighbouring pair, and asks how good a phrase each
# is. A node is a state $h$ and a memory cell $c$, as in an LSTM; leaves start with $c = 0$. A parent has
# two children, so it has two forget gates:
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
# choice. At layer $k$, with $j_k$ the gold pair,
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
# then only a look-up of scores and a softmax.

# %%
show(Composer.forward, merge_loss)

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
# follow the prose. With `leaves: latent`, leaf $t$ is $\text{MLP}([z_s; t; n])$: the tree has to pass
# through $z_s$ itself.
#
# ## Pushing the wrong information out
#
# Pulling is not enough: nothing stops $z_c$ from holding the tree *as well*, and then the decoder may
# ignore the exemplar. So a second composer tries to parse from the content side, and a second bag-of-words
# head tries to name the words from $z_s$. If a well-trained adversary fails, the information is not there,
# or at least not in a form that it can read. The encoder therefore wants their losses *high*.
#
# The thesis simply subtracts them. But a cross-entropy has no upper limit: an encoder can gain for ever by
# making an adversary confidently wrong, which hides nothing. We cap each loss at its value under no
# information. For the tree that is a uniform guess among $n-1$ pairs, then $n-2$, and so on, $\ln (n-1)!$
# in all. For the words it is the surprise under the corpus's word frequencies.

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
# In the code, each `yield` hands a loss to the training loop, which moves that group's weights and no
# others before the function goes on. The first two updates leave the encoder as it is, so it runs only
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
# These are the settings in force, beside the thesis's, which are the library's defaults.

# %%
run_tables.config_table(settings.configs("ta-vae")[0])

# %% [markdown]
# The VAE gets the same sizes, data and number of steps. A run is named by a hash of its settings and data,
# so running this cell again fetches the result, and an interrupted run resumes.

# %%
ta_vae_runs = run_seeds(settings, "ta-vae")
vae_runs = run_seeds(settings, "vae")
run = ta_vae_runs[0]
records = [each.record for each in vae_runs + ta_vae_runs]

# %% [markdown]
# First, is either space dead? A collapsed space has its KL, its mutual information with the sentence, and
# its count of active units all near zero. The estimate of the information cannot exceed the logarithm of
# the number of dev sentences that it uses (7.6 nats for 2,000), so a healthy space may sit flat at that
# ceiling.

# %%
plot_spaces(run.record)

# %% [markdown]
# Second, are the spaces apart? Each panel sets a multitask head against the adversary with the same task.
# The gap between them is the separation. No adversary falls to zero: frequent words and the commonest
# merges can be guessed with no information at all.

# %%
plot_heads(run.record)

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
tables.transfer_table(records)

# %%
Markdown(verdict(records, "ta-vae", "vae"))

# %% [markdown]
# ## On real data
#
# Everything below is read from the records of the project's runs on SNLI, which `synsem run params/cpu.yaml
# 05_ta_vae` makes. They train on `snli-partial`, about a quarter of the thesis's sentences, and
# are scored on the official test set. These are the long runs that ship, with one seed each;
# [09_transfer](09_transfer.ipynb) compares the models at one size, with three.

# %%
real = outside_studies(real_records(settings))
tables.reconstruction_table(real)

# %%
tables.transfer_table(real)

# %%
Markdown(verdict(real, "ta-vae", "vae"))

# %% [markdown]
# ## Limits
#
# - The composer predicts brackets without labels. Two trees of one shape look alike to it, although tree
#   edit distance counts their different tags.
# - A bag of words holds function words too. The word adversary therefore pushes "is" and "by" out of the
#   syntax space, which is where a transfer needs them.
# - A failed adversary shows that *it* cannot read the information. The decoder is a stronger reader.
# - The thesis leaves out its optimiser, its schedules and how trees become merges. `docs/models.md` lists
#   what we chose, and where the recorded runs depart from the thesis.
