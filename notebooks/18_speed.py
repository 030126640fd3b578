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
# # Speed: where does the time go?
#
# Written straight from Lu's thesis, the model of [05_ta_vae](05_ta_vae.ipynb) takes hours to train on one
# core, and this book needs over a hundred runs. **What makes them affordable, and do the shortcuts change the
# result?**
#
# We go through the shortcuts one at a time, and check each against the plain version. Then we time the
# library's tools, each beside a baseline.

# %% tags=["parameters"]
profile = "quick"  # the file in params/ to start from; "cpu" runs the whole benchmark, in twenty minutes
# None keeps the profile's value. docs/parameters.md explains each key.
corpus = None
models = None
precision = None
fluency = None
full_study = None
keep_records = None
output_dir = None

# %%
import copy

import torch
from IPython.display import Markdown
from torch.testing import assert_close

from synsem.lab import corpora, experiments, views
from synsem.lab.studies import speed
from synsem.models import TAVAE, Composer, SharedSoftmax, TAVAEConfig, log_normalisers, merge_loss
from synsem.nn import WordSoftmax, joined, unfused
from synsem.training import Stepper, TrainingConfig, untrained

settings = experiments.Settings.from_notebook(globals())
_ = torch.manual_seed(0)

# %% [markdown]
# ## Doing less arithmetic
#
# Our baseline is the *plain step*: one training step of TA-VAE as the thesis describes it, with PyTorch's own
# layers and 32-bit numbers (float32). The library's step has the same sizes, vocabulary and batch size, and
# leaves out work in three ways. Here $V$ is the size of the vocabulary, and $n$ the length of a sentence.
#
# | The plain step | The library's step | Same result? |
# | --- | --- | --- |
# | Pads each batch to its longest sentence | Makes batches of one length | A sentence has the same loss, but the batches differ |
# | Scores all $V$ words at each position | Scores the 510 commonest, and a group of rare words only where one occurs | No: it is another model, of a similar size |
# | Rescores every pair of neighbours after each merge | Scores each pair once | Yes |
#
# The first needs no more explanation, so we turn to the other two.
#
# ### The adaptive softmax
#
# Most of the decoder's work is the softmax over the vocabulary, and most tokens are among a few hundred
# common words. So we choose in two steps. A small *head* picks a common word or a group of rare ones, and
# only then does a *tail* pick within the group. For a rare word $w$ and the decoder's state $h$,
#
# $$p(w \mid h) = p_\text{head}(\text{group of } w \mid h)\; p_\text{tail}(w \mid h).$$
#
# This *adaptive softmax* (Grave et al. 2017) is no approximation, only a cheaper model. Its probabilities
# must sum to 1. In training it touches a tail only where one of its words occurs, and that must give the same
# loss as writing all the probabilities out.

# %%
softmax, states = WordSoftmax(16, 1000, cutoffs=(50, 200)), torch.randn(64, 16)
targets = torch.randint(1000, (64,))
log_probs = softmax.log_probs(states)  # (64, 1000)
assert_close(log_probs.exp().sum(-1), torch.ones(64))
assert_close(softmax(states, targets), -log_probs[range(64), targets])

# %% [markdown]
# ### Scoring each pair once
#
# The composer of [05_ta_vae](05_ta_vae.ipynb) makes the parent of every neighbouring pair at every layer.
# That is $(n-1) + (n-2) + \dots \approx n^2/2$ parents, and most of them are made again and again, because a
# merge changes only the two pairs that touch it. A sentence has fewer than $3n$ *distinct* candidates.
#
# Since training follows the gold merges, we know all these candidates before we do any arithmetic. A *plan*
# lists them for the whole batch, grouped by height so that children come before their parents. Each group is
# one matrix product, and each decision is then only a look-up of scores and a softmax.

# %%
views.show(Composer.scores)

# %% [markdown]
# The planned loss must agree with the one that goes layer by layer, in value and in gradient. We check it on
# sentences of different lengths.

# %%
sentences = corpora.sentences_of_one_meaning()
config = TAVAEConfig(embedding_size=16, hidden_size=16, latent_size=16, min_count=1, softmax="exact")
toy = untrained(TAVAE, config, sentences)
batch = toy.batch_of(sentences)
words, lengths = batch.sentences  # (B, T) and (B,)

composer, leaves = Composer(8), torch.randn(*words.shape, 8, requires_grad=True)
planned = merge_loss(composer(leaves, batch.plan), batch.plan.leftmost)
plain = speed.layer_by_layer(composer, leaves, lengths, batch.merges)
assert_close(planned, plain)
assert_close(torch.autograd.grad(planned.sum(), leaves), torch.autograd.grad(plain.sum(), leaves))

# %% [markdown]
# ### The sampled softmax
#
# The decoders of [11_vgvae](11_vgvae.ipynb) and [12_decvae](12_decvae.ipynb) use another shortcut. In training,
# the softmax's denominator is summed over the batch's own words only.
# With $\ell_v$ the logit of word $v$, and $\pi_v$ its chance of being in a batch,
#
# $$\sum_{v \in V} e^{\ell_v} \approx \sum_{v \in \text{batch}} \frac{e^{\ell_v}}{\pi_v}.$$
#
# Each term turns up with chance $\pi_v$ and is divided by it, so the sum is right on average, as we can
# check. Validation and decoding always use the exact one.

# %%
softmax = SharedSoftmax(8, counts=[10_000 // rank for rank in range(1, 2001)], sampled=True)
context, ratios = 5 * torch.randn(1, 1, 8).expand(32, 1, 8), []
for _ in range(100):
    drawn = torch.multinomial(softmax.frequencies, 320, replacement=True).view(32, 10)
    sampled, exact = (softmax.train(mode)(None, context, drawn, drawn) for mode in (True, False))
    ratios.append((exact - sampled).exp().mean().item())  # the sampled denominator over the exact one
assert abs(sum(ratios) / len(ratios) - 1) < 0.05

# %% [markdown]
# ### One normaliser for all components
#
# Taken literally, DecVAE needs $K$ decoders and $K$ softmaxes for every token, one for each component.
# We run one LSTM, which reads all of
# $z_s$, and make component $k$'s logits a sum $a_t + b_k$: one part from the LSTM's state, and one from the
# component's content. The denominators, which are sums over the words $w$, then factor,
#
# $$\sum_w e^{a_{tw} + b_{kw}} = \sum_w e^{a_{tw}}\, e^{b_{kw}},$$
#
# and all of them together are one small matrix product.

# %%
views.show(log_normalisers)

# %% [markdown]
# The check forms every sum $a_t + b_k$, and normalises each by itself.

# %%
a, b = torch.randn(2, 7, 1000), torch.randn(2, 5, 1000)  # (B, T, V) and (B, K, V)
one_by_one = (a[:, :, None] + b[:, None]).logsumexp(-1)
assert_close(log_normalisers(a.clone(), b.clone()), one_by_one)

# %% [markdown]
# ## Moving less memory
#
# After that, much of a step's time is no longer spent on matrix products. It goes to the bookkeeping of
# *autograd*, PyTorch's automatic differentiation, which makes an array for each small operation and another
# for its gradient.
#
# Take the decoder's last layer. From a state $h$ it makes the logits $\ell = Wh + b$, one for each word, and
# the probabilities $p = \operatorname{softmax}(\ell)$. Write the true word as a one-hot vector $y$. Autograd
# stores $\ell$ and $\log p$, and on the way back it fills two more arrays of that size. But
# $\log p_i = \ell_i - \log \sum_j e^{\ell_j}$, and $y$ sums to 1, so the gradient is known:
#
# $$\frac{\partial}{\partial \ell}\big(-y \cdot \log p\big) = p - y.$$
#
# One array can therefore hold $\ell$, then $p$, and then $p - y$. The library writes the gradients of the
# gated recurrent units and the composer by hand in the same way, and calls these layers *fused*. Some
# processors are faster in *bfloat16*, a 16-bit format with float32's range but only two or three digits.
# There the large products use that format, and all else stays in float32.
#
# A gradient that is written by hand must be checked. Here is the gradient of TA-VAE's whole loss, first from
# the fused layers and then from autograd.

# %%
examples = corpora.load_corpus("synthetic").train[:64]
ta_vae = untrained(TAVAE, settings.configs("ta-vae")[0], examples)


def gradient() -> torch.Tensor:
    torch.manual_seed(0)  # the same noise both times
    *_, stage = ta_vae.stages(ta_vae.batch_of(examples), 0.5)
    parts = torch.autograd.grad(stage.loss, ta_vae.parameter_groups()["model"])
    return torch.cat([part.flatten() for part in parts])


by_hand = gradient()
with unfused():
    by_autograd = gradient()
error = ((by_hand - by_autograd).norm() / by_autograd.norm()).item()
assert error < 1e-4
Markdown(f"Over {len(by_hand):,} weights, the relative difference is {error:.0e}, which is only rounding.")

# %% [markdown]
# Last, we check the whole step, with its three updates. We take two copies of the small model, which has an
# exact softmax, and train one with the plain step and one with the library's. They should stay the same
# model.

# %%
training = TrainingConfig(steps=5, learning_rate=1e-3, precision="float32")
fast_step, plain_step = Stepper(copy.deepcopy(toy), training), speed.PlainStep(copy.deepcopy(toy), training)
for step in range(training.steps):
    assert_close(fast_step(batch, step)["loss"], plain_step(batch.sentences, batch.merges, step))
assert_close(fast_step.model.state_dict(), plain_step.model.state_dict(), atol=1e-4, rtol=0)

# %% [markdown]
# ## Sharing a batch between devices
#
# With `devices = 2`, two processes each take half of every batch and average their gradients. That is enough
# if the loss is a mean over sentences, as TA-VAE's is. But some losses of [11_vgvae](11_vgvae.ipynb) and
# [12_decvae](12_decvae.ipynb) look at the *whole* batch. They call `joined`, in which each process puts its
# rows in their places among zeros, and all processes add up the result. The gradient of that sum is another
# sum.

# %%
views.show(joined)

# %% [markdown]
# ## Timing on this machine
#
# A machine's speed drifts. So the library and the baseline take turns for five rounds, in one process and on
# one thread, and we report the median round with the range. On the defaults, this cell runs three short
# benchmarks. Beam search decodes many sentences together, and its baseline decodes one at a time. The tree
# edit distance is compiled, and its baseline is the Python package `zss`.

# %%
speed.speed_table([speed.benchmark(settings, brief=not settings.full_study)])

# %% [markdown]
# Each row gives two rates and their ratio. Other programs that share the machine lower both rates. The
# built-in corpus has a small vocabulary, so its exact softmax is cheap, and training gains less there than on
# real text.
#
# ## Timing on real data
#
# The next tables come from the record of `synsem benchmark params/cpu.yaml`, which was made on an idle
# machine.

# %%
real = experiments.real_records(settings)
speed.speed_table(real)

# %% [markdown]
# The first row is the combined effect of all the shortcuts on TA-VAE's training. A row in float32 shows what
# remains without bfloat16. The other rows time the models and tools of other chapters.
#
# More sentences a second would be worth little if the model learnt less from each. So the plain step trains a
# short run, and the library's step trains until it ends with a loss on the dev set that is no higher.

# %%
speed.loss_table(real)

# %% [markdown]
# The ratio of the two times is the speed-up that matters in practice. Next, PyTorch's profiler shows where
# the time of the library's step still goes.

# %%
speed.profile_table(real)

# %% [markdown]
# The larger the share of matrix products, the less there is left to gain from better code for the rest.
#
# ## On a GPU
#
# The next table times one step of each model on a GPU, at the papers' sizes. These batches are small, so the time
# goes to starting hundreds of little kernels, and not to arithmetic. A larger batch, or several runs at once,
# uses the GPU better.

# %%
speed.step_table(real)

# %% [markdown]
# ## Ten times the text
#
# Does the cost grow in proportion to the text? This is the record of `synsem benchmark params/cpu.yaml
# --growth`, which takes files of two sizes from their raw lines to a search for similar sentences.

# %%
speed.growth_table(real)

# %% [markdown]
# A stage grows in proportion if its time for one sentence is about the same at both sizes.
#
# ## Findings and limits

# %%
scores = next(record.scores for record in real if "speed/profile" in record.scores)
rates, products = scores["speed/training"], scores["speed/profile"]["shares"]["matrix products"]
Markdown(
    f"- On real text, the library trains TA-VAE **{rates['ours'] / rates['baseline']:.1f} times** as fast as the "
    f"plain step.\n- In float32, matrix products take **{products:.0%}** of its step. Even if all the rest took no "
    f"time, the step would be only {1 / products:.1f} times as fast."
)

# %% [markdown]
# - The plan and the fused layers change the result only by rounding. The adaptive softmax and the batches of one
#   length change the run, and we have compared their loss with the plain step's only over a short one.
# - The speed-ups are for one core, and come from two machines of one make, so compare rates only within a row.
#   The fused layers serve only CPUs; a GPU uses PyTorch's own layers.
#
# ## An exercise
#
# **Fewer than $3n$.** Count exactly how many distinct parents the composer scores for one sentence, from its
# $n - 1$ gold merges. The last merge has no rival, so its parent is never built. The check counts those in
# the library's plan, for every sentence of the batch.


# %% tags=["exercise"]
def count_parents(merges: list[int]) -> int | None:
    return None  # your answer


# %% tags=["check"]
answers = [count_parents(gold[: n - 1].tolist()) for gold, n in zip(batch.merges, lengths, strict=True)]
in_plan = [len(choices[choices >= 0].unique()) for choices in batch.plan.choices]
hint = "A merge makes a new pair on each side that has a neighbour. Stop when two nodes are left."
views.check(None if None in answers else answers, in_plan, hint=hint)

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
