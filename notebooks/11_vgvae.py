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
from scipy import stats
from torch.nn.functional import cosine_similarity, normalize
from torch.testing import assert_close

from synsem.evaluation.li_rows import VGVAE as FULL_VGVAE
from synsem.evaluation.li_rows import VGVAE_ROWS
from synsem.jobs.experiments import real_records
from synsem.jobs.li_study import describe_pairs, run_row, run_study
from synsem.jobs.settings import Settings
from synsem.models.vgvae import VGVAE
from synsem.nn.mega_batch import MegaBatch, hinge, partners
from synsem.nn.shared_softmax import SharedSoftmax
from synsem.nn.von_mises_fisher import VonMisesFisher
from synsem.nn.word_position import WordPosition
from synsem.views import li_tables, sphere
from synsem.views.corpus_views import pair_table
from synsem.views.diagrams import vgvae_diagram
from synsem.views.examples import example_pairs, transfer_examples
from synsem.views.li_plots import plot_training
from synsem.views.run_tables import config_table
from synsem.views.source import show

settings = Settings.from_notebook(globals())
_ = torch.manual_seed(0)

# %% [markdown]
# ## The plan
#
# Two encoders read the sentence, each with word embeddings of its own. The content encoder *averages* its
# embeddings, so it cannot see word order at all. The syntax encoder is a bidirectional LSTM (or, in the
# cheapest variant, another average). Three extra losses then tell the two latents what to hold. Following
# the papers, we write $y$ for the content and $z$ for the syntax.

# %%
vgvae_diagram()

# %% [markdown]
# ## Content lives on a sphere
#
# We will compare meanings by cosine, which ignores a vector's length. So let $y$ have no length to learn:
# make it a unit vector in $m$ dimensions. The sphere's counterpart of the Gaussian is the von Mises-Fisher
# (vMF) distribution, with a mean direction $\mu$ and a concentration $\kappa > 0$:
#
# $$q(y) = C_m(\kappa)\, e^{\kappa\, \mu \cdot y}, \qquad
# C_m(\kappa) = \frac{\kappa^{m/2-1}}{(2\pi)^{m/2}\, I_{m/2-1}(\kappa)}.$$
#
# $C_m$ makes the density integrate to 1, and $I_\nu$ is the modified Bessel function of order $\nu$. Here
# are samples for $m = 3$. The arrow is $\mu$.

# %%
sphere.plot_sphere()

# %% [markdown]
# ### Its KL, step by step
#
# The prior is uniform: one over the sphere's area, $p(y) = \Gamma(m/2) \,/\, 2\pi^{m/2}$.
#
# **1. Put both densities into the definition.** Only $\mu \cdot y$ depends on $y$, so with
# $A = \mathbb E_q[\mu \cdot y]$,
#
# $$\text{KL} = \mathbb E_q[\ln q(y) - \ln p(y)] = \kappa A + \ln C_m(\kappa) + \ln \frac{2\pi^{m/2}}{\Gamma(m/2)}.$$
#
# **2. Find $A$ without integrating.** We know that $1/C_m(\kappa) = \int e^{\kappa\, \mu \cdot y}\, dy$.
# Differentiating in $\kappa$ brings down a factor $\mu \cdot y$, so $A = -\frac{d}{d\kappa} \ln C_m(\kappa)$.
# Bessel functions obey $I_\nu' = I_{\nu+1} + \frac{\nu}{\kappa} I_\nu$. With $\nu = m/2 - 1$,
#
# $$A = -\frac{\nu}{\kappa} + \frac{I_\nu'(\kappa)}{I_\nu(\kappa)} = \frac{I_{m/2}(\kappa)}{I_{m/2-1}(\kappa)}.$$
#
# **3. Write out $C_m$.** The powers of $\pi$ cancel, and the powers of 2 gather under $\kappa$:
#
# $$\text{KL} = \kappa A + \big(\tfrac m2 - 1\big) \ln \frac\kappa2 - \ln I_{m/2-1}(\kappa) - \ln \Gamma\big(\tfrac m2\big).$$
#
# Note that $\mu$ is gone. Sentences may spread over the sphere for free, and pay only for being precise.
# The code uses step 1, read as the sphere's log-area less the entropy.

# %%
show(VonMisesFisher.kl_to_uniform, VonMisesFisher._entropy)

# %% [markdown]
# Two independent checks. SciPy has the entropy, and the definition of the KL can be estimated from samples.
# For the uniform density we use a vMF that is all but flat.

# %%
mu = normalize(torch.randn(10, dtype=torch.float64), dim=0)
q, flat = VonMisesFisher(mu, 10.0), VonMisesFisher(mu, 1e-6)
assert_close(q.entropy().item(), float(stats.vonmises_fisher(mu.numpy(), 10.0).entropy()))
y = q.sample((50_000,))
assert_close(q.kl_to_uniform(), (q.log_prob(y) - flat.log_prob(y)).mean(), atol=0.03, rtol=0)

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

# %%
sphere.plot_kl()

# %% [markdown]
# The left panel matters in practice. In 50 dimensions, a sample only begins to resemble $\mu$ once $\kappa$
# passes 50. Chen et al. set $\kappa = 1 + \text{softplus}(\cdot)$, which starts below 2, so for a long time
# the decoder receives pure noise. Our short runs cannot wait, and multiply the softplus by
# `concentration_scale`.
#
# ### Sampling with a gradient
#
# A sample is $y = w\mu + \sqrt{1 - w^2}\, v$, where $v$ is a random unit vector at right angles to $\mu$.
# Only the scalar $w = \mu \cdot y$ is hard. It comes from a Beta variable $e$ by rejection (Wood 1994),
# through a formula that is smooth in $\kappa$, so the gradient can flow with $e$ held fixed.

# %%
show(VonMisesFisher.rsample)

# %% [markdown]
# That gradient ignores one thing: *which* $e$ get accepted also depends on $\kappa$. How much does this cost?
# We know $\mathbb E[\mu \cdot y] = A$ exactly, so we can compare the sampled gradient with $dA/d\kappa$.

# %%
sphere.gradient_bias_table()

# %% [markdown]
# Entries under 1% are within sampling noise. The gradient is too small where $\kappa$ is near $m$, but never
# of the wrong sign, and the error fades as $m$ grows.
#
# ## Three losses that part the spaces
#
# So far we have a VAE with two latents and no reason to use them differently. For a pair of paraphrases
# $x_1, x_2$, VGVAE adds three.
#
# ### PRL: swap the contents
#
# If $y$ holds only what the two sentences share, then $x_2$'s content should serve to rebuild $x_1$. The
# *paraphrase reconstruction loss* asks for just that:
#
# $$\text{PRL} = \text{NLL}(x_1 \mid y_2, z_1) + \text{NLL}(x_2 \mid y_1, z_2).$$
#
# Anything that differs between the two is now useless in $y$, and has to move to $z$. A batch holds all
# first sides and then all second sides, so the swap is one rotation.

# %%
show(partners)

# %% [markdown]
# ### DPL: paraphrases lie close
#
# The *discriminative paraphrase loss* wants each sentence nearer to its paraphrase than to a *negative*
# $n_i$, some other sentence, by a margin $\delta = 0.4$. It compares mean directions, not samples:
#
# $$\text{DPL} = \sum_{i=1,2} \max\big(0,\ \delta - \cos(\mu_1, \mu_2) + \cos(\mu_i, \mu(n_i))\big).$$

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
# Nothing yet draws anything *into* $z$. The *word position loss* gives a small network $h$ one word's syntax
# embedding $e_t$, with no context, and $z$. It has to name the word's position among the sentence's $n$:
#
# $$\text{WPL} = -\frac1n \sum_{t=1}^n \log \text{softmax}\big(h([e_t; z])\big)_t.$$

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
# $$J = \text{NLL} + \lambda_y \text{KL}_y + \lambda_z \text{KL}_z + w_\text{prl} \text{PRL} + w_\text{dpl} \text{DPL} + w_\text{wpl} \text{WPL}.$$
#
# A weight of 0 switches a loss off. The decoder is either a bag of words, or an LSTM that reads $z$ and the
# previous word at each step while $y$ joins only at the output. Both readings of a sentence, with $y_1$ and
# with $y_2$, therefore share one pass of the LSTM.

# %%
show(VGVAE.losses, VGVAE.stages)

# %% [markdown]
# One shortcut makes this affordable. In training, the softmax's denominator is summed over the batch's own
# words, each divided by its chance of being there. That is right on average if the batch's words are drawn
# by frequency, as we can check against the exact sum. Validation and decoding always use the exact one.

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
# Here are the pairs, and the settings in force beside the library's defaults, which are Chen et al.'s. In the
# built-in corpus, a pair is one meaning in two constructions.

# %%
pair_table([describe_pairs(settings)])

# %%
config_table(settings.configs("vgvae")[0])

# %% [markdown]
# One setting needs a word. The plain mean of a BiLSTM's states is nearly blind to order until the LSTM has
# learnt to count, which takes longer than our runs. With `pooling: positions`, each state is first
# multiplied by a learned vector for its position. DecVAE gets the same help.
#
# As in the papers, we keep the weights whose content vectors best follow dev's similarity ratings.
# [13_similarity](13_similarity.ipynb) explains that score.

# %%
runs = run_row(settings, FULL_VGVAE)
plot_training(runs[0].record)

# %% [markdown]
# The gap between PRL and the NLL is what is lost by using the paraphrase's content. In the built-in corpus,
# whose paraphrases share every content word, the two lines coincide. On the right, a model has parted the
# spaces if the orange line is high and the blue one near zero.
#
# With the LSTM decoder, the model can also write. It was never asked to combine *unrelated* sentences, but
# we can try.

# %%
transfer_examples({"VGVAE": runs[0].model}, example_pairs(settings.corpus))

# %% [markdown]
# Li et al. also list two *lone encoders*: a word average and a BiLSTM average, with no syntax vector and no
# decoder, trained with DPL alone. With `full_study`, the next cell trains those and VGVAE's cheaper variants.

# %%
records = run_study(settings, VGVAE_ROWS) or [run.record for run in runs]
li_tables.similarity_table(records, VGVAE_ROWS)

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
li_tables.similarity_table(real, VGVAE_ROWS)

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
#
# ## Limits
#
# - PRL sends *everything* that two paraphrases do not share into $z$. With loose pairs, that includes words.
# - WPL can be solved by remembering which word stands where, which is more than syntax.
# - An average cannot tell "the dog chases the cat" from "the cat chases the dog". Who does what is left to
#   $z$.
