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
# # VGVAE: learning from paraphrases
#
# TA-VAE needs a tree for every training sentence. A pair of paraphrases teaches the same lesson with no
# tree: what the two sentences share is content, and what differs is syntax. **Can a model pull the two apart
# from such pairs alone?**
#
# VGVAE (Chen et al. 2019, *A Multi-Task Approach for Disentangling Syntax and Semantics in Sentence
# Representations*) is the baseline on which [DecVAE](12_decvae.ipynb) builds. Its name says that one latent
# follows a **v**on Mises-Fisher distribution and the other a **G**aussian. The ELBO and the Gaussian KL come
# from [03_vae](03_vae.ipynb).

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
import torch
from IPython.display import Markdown
from scipy import optimize, stats
from torch import Tensor
from torch.nn.functional import cosine_similarity, cross_entropy, normalize
from torch.testing import assert_close

from synsem.lab import views
from synsem.lab.experiments import Settings, real_records, run_row, run_study
from synsem.lab.studies import decvae as li
from synsem.lab.studies.decvae import (
    VGVAE as FULL_VGVAE,
    VGVAE_ROWS,
    describe_pairs,
    plot_training,
    vgvae_verdict,
)
from synsem.lab.views import (
    check,
    config_table,
    example_pairs,
    pair_table,
    show,
    transfer_examples,
    vgvae_diagram,
)
from synsem.models import VGVAE, MegaBatch, SharedSoftmax, WordPosition, hinge, partners
from synsem.nn import VonMisesFisher

settings = Settings.from_notebook(globals())
_ = torch.manual_seed(0)

# %% [markdown]
# ## The plan
#
# Two encoders read the sentence, each with word embeddings of its own. The content encoder *averages* its
# embeddings, so it cannot see word order at all. The syntax encoder is a bidirectional LSTM, or BiLSTM (in
# the cheapest variant, another average). Three extra losses, PRL, DPL and WPL, then tell the two latents
# what to hold. The dashed box is no adversary here: it comes from the pair's other sentence.
#
# As before, $z_c$ is the content and $z_s$ the syntax. The papers call them $y$ and $z$, and so does the
# code in this notebook and the next.

# %%
vgvae_diagram()

# %% [markdown]
# ## Content lives on a sphere
#
# We will compare meanings by cosine, which ignores a vector's length. So let $z_c$ have no length to learn:
# make it a unit vector in $m$ dimensions. The sphere's counterpart of the Gaussian is the von Mises-Fisher
# (vMF) distribution, with a mean direction $\mu$ and a concentration $\kappa > 0$:
#
# $$q(z_c) = C_m(\kappa)\, e^{\kappa\, \mu \cdot z_c}, \qquad
# C_m(\kappa) = \frac{\kappa^{m/2-1}}{(2\pi)^{m/2}\, I_{m/2-1}(\kappa)}.$$
#
# The encoder gives both $\mu$ and $\kappa$ for each sentence. $C_m$ makes the density integrate to 1, and
# $I_\nu$ is the modified Bessel function of order $\nu$, of which we need only one property, below. Here are
# samples for $m = 3$. The arrow is $\mu$.

# %%
views.plot_sphere()

# %% [markdown]
# ### Its KL, step by step
#
# The prior is uniform: one over the sphere's area, $p(z_c) = \Gamma(m/2) \,/\, (2\pi^{m/2})$, where $\Gamma$
# is the gamma function.
#
# **1. Put both densities into the definition.** Only $\mu \cdot z_c$ depends on $z_c$. Call its mean
# $A = \mathbb E_q[\mu \cdot z_c]$: the average cosine between a sample and $\mu$. Then
#
# $$\text{KL} = \mathbb E_q[\ln q(z_c) - \ln p(z_c)] = \kappa A + \ln C_m(\kappa) + \ln \frac{2\pi^{m/2}}{\Gamma(m/2)}.$$
#
# **2. Find $A$ without integrating.** We know that $1/C_m(\kappa) = \int e^{\kappa\, \mu \cdot z_c}\, dz_c$.
# Differentiating in $\kappa$ brings down a factor $\mu \cdot z_c$, so
#
# $$\frac{d}{d\kappa} \ln \frac1{C_m(\kappa)} = C_m(\kappa) \int (\mu \cdot z_c)\, e^{\kappa\, \mu \cdot z_c}\, dz_c = A.$$
#
# By the formula for $C_m$, that logarithm is $\ln I_\nu(\kappa) - \nu \ln \kappa$ plus a constant, with
# $\nu = m/2 - 1$. Bessel functions obey $I_\nu' = I_{\nu+1} + \frac{\nu}{\kappa} I_\nu$, so
#
# $$A = -\frac{\nu}{\kappa} + \frac{I_\nu'(\kappa)}{I_\nu(\kappa)} = \frac{I_{m/2}(\kappa)}{I_{m/2-1}(\kappa)}.$$
#
# **3. Write out $C_m$.** The powers of $\pi$ cancel, and the powers of 2 gather under $\kappa$:
#
# $$\text{KL} = \kappa A + \big(\tfrac m2 - 1\big) \ln \frac\kappa2 - \ln I_{m/2-1}(\kappa) - \ln \Gamma\big(\tfrac m2\big).$$
#
# Note that $\mu$ is gone. Sentences may spread over the sphere for free, and pay only for being precise.
# The code uses step 1, read as the sphere's log-area less the entropy $-\mathbb E_q[\ln q]$. There `ratio` is
# $A$, and `log_peak` is $\ln q(\mu) = \ln C_m(\kappa) + \kappa$.

# %%
show(VonMisesFisher.kl_to_uniform, VonMisesFisher._entropy)

# %% [markdown]
# Two independent checks. SciPy has the entropy, and the definition of the KL can be estimated from samples.
# For the uniform density we use a vMF that is all but flat.

# %%
mu = normalize(torch.randn(10, dtype=torch.float64), dim=0)
q, flat = VonMisesFisher(mu, 10.0), VonMisesFisher(mu, 1e-6)
assert_close(q.entropy().item(), float(stats.vonmises_fisher(mu.numpy(), 10.0).entropy()))
z_c = q.sample((50_000,))
assert_close(q.kl_to_uniform(), (q.log_prob(z_c) - flat.log_prob(z_c)).mean(), atol=0.03, rtol=0)

# %% [markdown]
# $I_\nu(\kappa)$ overflows for large $\kappa$ and underflows for large $m$, which is where most
# implementations turn to NaN. Ours only ever forms $\ln(I_\nu e^{-\kappa})$ and the ratio $A$, so the far
# corners stay finite, gradients included.

# %%
for size in (3, 1024):
    kappa = torch.tensor([1e-3, 1e5], requires_grad=True)
    corner = VonMisesFisher(torch.eye(size)[0], kappa)
    total = corner.kl_to_uniform().sum() + corner.rsample().sum()
    assert total.isfinite() and torch.autograd.grad(total, kappa)[0].isfinite().all()

# %% [markdown]
# Here are $A$ and the KL for three sizes of sphere. Precision costs more in more dimensions.

# %%
views.plot_kl()

# %% [markdown]
# The left panel matters in practice: a sample resembles $\mu$ only once $\kappa$ is about as large as $m$.
# Chen et al. have $m = 50$ and set $\kappa = 1 + \text{softplus}(\cdot)$, which starts below 2, so for a long
# time the decoder receives little but noise. Our short runs cannot wait, and multiply the softplus by
# `concentration_scale`.
#
# ### Sampling with a gradient
#
# As with the Gaussian, we must move the randomness aside. A sample is $z_c = w\mu + \sqrt{1 - w^2}\, v$,
# where $v$ is a random unit vector at right angles to $\mu$. Only the scalar $w = \mu \cdot z_c$ is hard.
# Wood (1994) draws a number $e$ from a Beta distribution, and sets
#
# $$w = \frac{1 - (1 + b)\, e}{1 - (1 - b)\, e}, \qquad b = \frac{m - 1}{2\kappa + \sqrt{4\kappa^2 + (m - 1)^2}}.$$
#
# That is nearly the right distribution, and a random test that *rejects* some $e$, to be drawn again, makes
# it exact. The formula is smooth in $\kappa$, so the gradient can flow with $e$ held fixed. (In the code,
# `joined` and `own` do nothing unless several devices share a batch.)

# %%
show(VonMisesFisher.rsample)

# %% [markdown]
# That gradient ignores one thing: *which* $e$ get accepted also depends on $\kappa$. How much does this cost?
# We know $\mathbb E[w] = A$ exactly, so we can compare the gradient of the samples' mean with $dA/d\kappa$.

# %%
views.gradient_bias_table()

# %% [markdown]
# Errors of about 1% or less are sampling noise. The gradient is too small where $\kappa$ is near $m$, but it
# still points the right way, and the error fades as $m$ grows.
#
# ## Three losses that part the spaces
#
# So far we have a VAE with two latents and no reason to use them differently. For a pair of paraphrases
# $x_1, x_2$, VGVAE adds three. We write $z_c(x_1)$ for the content of $x_1$, and so on.
#
# ### PRL: swap the contents
#
# If $z_c$ holds only what the two sentences share, then $x_2$'s content should serve to rebuild $x_1$. The
# *paraphrase reconstruction loss* asks for just that:
#
# $$\text{PRL} = \text{NLL}\big(x_1 \mid z_c(x_2), z_s(x_1)\big) + \text{NLL}\big(x_2 \mid z_c(x_1), z_s(x_2)\big).$$
#
# Anything that differs between the two is now useless in $z_c$, and has to move to $z_s$. A batch holds all
# first sides and then all second sides, so the swap is one rotation.

# %%
show(partners)

# %% [markdown]
# ### DPL: paraphrases lie close
#
# The *discriminative paraphrase loss* wants each sentence nearer to its paraphrase than to a *negative*
# $x_i^-$, some other sentence, by a margin $\delta = 0.4$. It compares mean directions, not samples. Each
# term is a *hinge*, which is 0 once the margin is won:
#
# $$\text{DPL} = \sum_{i=1,2} \max\Big(0,\ \delta - \cos\big(\mu(x_1), \mu(x_2)\big) + \cos\big(\mu(x_i), \mu(x_i^-)\big)\Big).$$

# %%
show(hinge)

# %% [markdown]
# This is a triplet loss under the distance $1 - \cos$, which PyTorch also has.

# %%
vectors, negatives = torch.randn(2, 8, 50)
triplet = torch.nn.TripletMarginWithDistanceLoss(
    distance_function=lambda a, b: 1 - cosine_similarity(a, b), margin=0.4, reduction="none"
)
assert_close(hinge(vectors, negatives, 0.4), triplet(vectors, partners(vectors), negatives))

# %% [markdown]
# A random negative is soon too easy, and teaches nothing. So we keep a queue of recent pairs, the
# *mega-batch*, and take the nearest sentence in it.

# %%
show(MegaBatch.nearest)

# %% [markdown]
# The nearest can also be too hard. Two captions of one photo are loose paraphrases, and another photo's
# caption is often closer than the true partner. When that is the rule, the hinge is above $\delta$, and the
# cheapest way to lower it is to give *all* such sentences one vector, where it is exactly $\delta$. With
# `negatives: semi-hard` we take the nearest sentence that is still farther than the partner, and collapsing
# no longer pays.
#
# ### WPL: where does each word stand?
#
# Nothing yet draws word order *into* $z_s$ in particular. The *word position loss* gives a small network $f$
# one word's syntax embedding $e_t$, with no context, and $z_s$. It has to name the word's position $t$ among
# the sentence's $n$:
#
# $$\text{WPL} = -\frac1n \sum_{t=1}^n \log \text{softmax}\big(f([e_t; z_s])\big)_t.$$

# %%
show(WordPosition.forward)

# %% [markdown]
# A network that says nothing must score $\ln n$, whatever the padding.

# %%
head = WordPosition(embedding_size=4, latent_size=4, size=8, positions=32)
for weight in head.layers[-1].parameters():
    torch.nn.init.zeros_(weight)
lengths = torch.tensor([1, 5, 9])
real = torch.arange(9) < lengths[:, None]
assert_close(head(torch.randn(3, 9, 4), torch.randn(3, 4), real), lengths.log())

# %% [markdown]
# ## The whole loss
#
# With the NLL in nats *per token*, and so with very small weights $\lambda$ on the KL terms,
#
# $$J = \text{NLL} + \lambda_c \text{KL}_c + \lambda_s \text{KL}_s + w_\text{prl} \text{PRL} + w_\text{dpl} \text{DPL} + w_\text{wpl} \text{WPL}.$$
#
# Every term is averaged over the batch's sentences, which halves the sums over a pair above. A weight of 0
# switches a loss off. The decoder is either a bag of words, or an LSTM that reads $z_s$ and the previous word
# at each step while $z_c$ joins only at the output. So the NLL and PRL of a sentence, which differ only in
# $z_c$, share one pass of the LSTM.
#
# In the code, `penalty` is 0 until DecVAE fills it in, and `extra` holds further pairs that get DPL alone, if
# `extra_pairs` asks for any.

# %%
show(VGVAE.losses, VGVAE.stages)

# %% [markdown]
# One shortcut makes this affordable. In training, the softmax's denominator is summed over the batch's own
# words only. With $\ell_v$ the logit of word $v$, and $\pi_v$ its chance of being in a batch,
#
# $$\sum_{v \in V} e^{\ell_v} \approx \sum_{v \in \text{batch}} \frac{e^{\ell_v}}{\pi_v}.$$
#
# Each term turns up with chance $\pi_v$ and is divided by it, so the sum is right on average, as we can
# check. Validation and decoding always use the exact one.

# %%
softmax = SharedSoftmax(8, counts=[10_000 // rank for rank in range(1, 2001)], sampled=True)
context, ratios = 5 * torch.randn(1, 1, 8).expand(32, 1, 8), []
for _ in range(100):
    words = torch.multinomial(softmax.frequencies, 320, replacement=True).view(32, 10)
    sampled, exact = (softmax.train(mode)(None, context, words, words) for mode in (True, False))
    ratios.append((exact - sampled).exp().mean().item())  # the sampled denominator over the exact one
assert abs(sum(ratios) / len(ratios) - 1) < 0.05

# %% [markdown]
# ## Training
#
# Here is the corpus, and then the settings in force beside the library's defaults, which are mostly Chen et
# al.'s. In the built-in corpus, a pair is one meaning in two constructions.

# %%
pair_table([describe_pairs(settings)])

# %%
config_table(settings.configs("vgvae")[0])

# %% [markdown]
# One setting needs a word. The plain mean of a BiLSTM's states is nearly blind to order until the LSTM has
# learnt to count, which takes longer than our runs. With `pooling: positions`, each state is first
# multiplied by a learned vector for its position. DecVAE gets the same help.
#
# Dev has pairs that are rated for how alike their meanings are. We score a space by how well its cosines
# follow those ratings: by their correlation $r$, which [13_similarity](13_similarity.ipynb) explains. As in
# the papers, we keep the weights whose content vectors score best.

# %%
runs = run_row(settings, FULL_VGVAE)
plot_training(runs[0].record)

# %% [markdown]
# The gap between PRL and the NLL is what is lost by using the paraphrase's content. In the built-in corpus,
# whose paraphrases share every content word, the two lines coincide. On the right, a model has parted the
# spaces if the orange line is high and the blue one near zero.
#
# With the LSTM decoder, the model can also write. It was never asked to combine *unrelated* sentences, but
# we can try. Expect the exemplar's shape to come through better than the content sentence's words.

# %%
transfer_examples({"VGVAE": runs[0].model}, example_pairs(settings.corpus))

# %% [markdown]
# Li et al. also list two *lone encoders*: a word average and a BiLSTM average, with no syntax vector and no
# decoder, trained with DPL alone. With `full_study`, the next cell trains those and VGVAE's cheaper variants.
#
# The rows have the paper's names. *WordAvg* and *BLSTMAvg* are the lone encoders, and *ALL* means PRL, DPL
# and WPL. *WordAvg e&d* has word-average encoders and the bag-of-words decoder, *LSTM enc* a BiLSTM for
# syntax, and *LSTM e&d* the LSTM decoder as well. *STS-B* and *2012-16* are test sets of rated pairs.

# %%
records = run_study(settings, VGVAE_ROWS) or [run.record for run in runs]
li.similarity_table(records, VGVAE_ROWS)

# %% [markdown]
# ## On real data
#
# The rest is read from the records of the project's runs. Chen et al. train on 500,000 pairs of ParaNMT,
# which is a manual download. We train on a mix of public sets, in which no source has more than 50,000
# pairs, so the published columns are landmarks and not like-for-like rivals.

# %%
real = real_records(settings)
pair_table(real)

# %%
li.similarity_table(real, VGVAE_ROWS)

# %% [markdown]
# Compare the first row with the last: for *meaning*, a word average trained with DPL is all that it takes.
# What the rest of VGVAE adds is a second vector, which [14_neighbours](14_neighbours.ipynb) puts to work.
#
# ## Where we depart from Chen et al.
#
# | Theirs | Ours | Why |
# | --- | --- | --- |
# | The queue is encoded afresh at every step, and lacks the current batch | It keeps each vector from when it was queued, and includes the current batch | Speed. The fresh entries stop the model from escaping stale ones by drifting |
# | Negatives also incur NLL, KL and WPL | They incur DPL alone | They were training sentences a moment ago, and it halves the cost |
# | The LSTM decoder sees no previous word | It does, as in Li et al.; `previous_word_dropout: 1` hides it | So that it can write |
# | An exact softmax | A sampled denominator in training; `normaliser: exact` undoes it | Speed |
# | All three weights are 1, the nearest negative, plain pooling | The settings above | Short runs on looser pairs |

# %% [markdown]
# ## Findings and limits

# %%
Markdown(vgvae_verdict(real))

# %% [markdown]
# - Paraphrases can stand in for trees as a teacher of *vectors*. Nothing in the loss asks for a transfer
#   between unrelated sentences, and VGVAE writes one poorly.
# - PRL sends *everything* that two paraphrases do not share into $z_s$. With loose pairs, that includes
#   words.
# - WPL can be solved by remembering which word stands where, which is more than syntax.
# - An average cannot tell "the dog chases the cat" from "the cat chases the dog". Who does what is left to
#   $z_s$.

# %% [markdown]
# ## Exercises
#
# **1. Read $\kappa$ off a cloud of samples.** For $m = 3$ there is no need of Bessel functions:
# $1/C_3(\kappa) = 2\pi\,(e^\kappa - e^{-\kappa})/\kappa$. Use step 2 to find $A$, and drop $e^{-\kappa}$,
# since $\kappa$ is large here. Then estimate $\kappa$ from samples of shape $(N, 3)$. You are not told $\mu$.


# %% tags=["exercise"]
def concentration_of(samples: Tensor) -> Tensor | None:
    return None  # your answer


# %% tags=["check"]
cloud = VonMisesFisher(normalize(torch.randn(3), dim=0), 17.0).sample((50_000,))
check(concentration_of(cloud), 17.0, tolerance=0.5, hint="The samples' mean is A μ. How long is it?")

# %% [markdown] tags=["solution"]
# <details><summary>A solution</summary>
#
# ```python
# def concentration_of(samples: Tensor) -> Tensor:
#     return 1 / (1 - samples.mean(0).norm())
# ```
#
# $\ln(1/C_3) \approx \kappa - \ln \kappa$ plus a constant, so $A \approx 1 - 1/\kappa$. The tighter the
# cloud, the nearer to the surface its mean lies. </details>

# %% [markdown]
# **2. How low can WPL go?** Suppose that $z_s$ holds the whole sentence, and that the network is as strong as
# you like. The loss still cannot always reach 0. Give its lowest value in closed form, for a row of word ids.
# The check searches for it numerically.


# %% tags=["exercise"]
def lowest_wpl(words: Tensor) -> Tensor | None:
    return None  # your answer


# %% tags=["check"]
ids, places = torch.tensor([0, 1, 2, 0, 3, 4, 0, 3]), torch.arange(8)
best = optimize.minimize(lambda x: cross_entropy(torch.tensor(x).view(5, 8)[ids], places).item(), [0.0] * 40)
check(lowest_wpl(ids), best.fun, tolerance=0.01, hint="What does the network see of two equal words?")

# %% [markdown] tags=["solution"]
# <details><summary>A solution</summary>
#
# ```python
# def lowest_wpl(words: Tensor) -> Tensor:
#     return words.bincount()[words].log().mean()
# ```
#
# Equal words give the network equal inputs, so it can only split its bet evenly among their places. A word
# that occurs $c$ times costs $\ln c$ each time.
# </details>
