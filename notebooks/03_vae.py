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
# # From an autoencoder to a VAE
#
# We want to edit sentences by editing vectors. So a sentence must fit in a vector, and the vectors
# *between* sentences must mean something too. **How do we learn such a space, and why does the attempt so
# often collapse?**
#
# We build a plain autoencoder, derive the *variational* autoencoder (VAE), watch it fail, and cure it.

# %% tags=["parameters"]
profile = "quick"  # the file in params/ to start from; "cpu" trains on real SNLI
# None keeps the profile's value. docs/parameters.md explains each key.
corpus = None
seeds = None
steps = None
batch_size = None
learning_rate = None
models = None  # for instance {"vae": {"kl_syntax": 0.5, "kl_content": 0.5}}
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
import math

import torch
from IPython.display import Markdown
from torch import Tensor
from torch.distributions import Normal, kl_divergence
from torch.testing import assert_close

from synsem.lab import views
from synsem.lab.experiments import Settings, real_records, run_seeds, train_model
from synsem.lab.studies import ta_vae as lu
from synsem.lab.views import (
    Table,
    check,
    example_pairs,
    plot_collapse,
    plot_posteriors,
    reconstruction_examples,
    show,
    vae_diagram,
)
from synsem.models import DAE, VAE, annealing
from synsem.nn import (
    Decoder,
    Gaussian,
    WordSoftmax,
    drop_words,
    kl_to_standard_normal,
    mutual_information,
    reparameterise,
)

settings = Settings.from_notebook(globals())
_ = torch.manual_seed(0)

# %% [markdown]
# ## The deterministic autoencoder
#
# An *encoder*, a GRU, reads the words $x_1 \dots x_n$, and a linear map of its last state is the vector
# $z$, called the *latent*. A *decoder*, another GRU, starts from $z$ and predicts each word $x_t$ from the
# ones before it, $x_{<t}$. A sentence's probability is the product of its words', so with $x_{n+1}$ the end
# symbol, the loss is the negative log-likelihood
#
# $$\text{NLL} = -\log p(x \mid z) = -\sum_{t=1}^{n+1} \log p(x_t \mid x_{<t}, z).$$
#
# Logarithms are natural, so its unit is the *nat*: a fair guess among $k$ words costs $\log k$ nats. In
# training the decoder is given the true earlier words, which is called *teacher forcing*. This model is the
# DAE: D for deterministic, not for denoising.
#
# Two details of the code can wait. Word dropout comes later in this notebook. The `reminder`, if
# `latent_at_every_step` is set, adds a linear map of $z$ to every input, so that $z$ cannot be forgotten.

# %%
show(DAE.latent_mean, Decoder.nll)

# %% [markdown]
# Most of the work in that loss is the softmax over the vocabulary, and most tokens are a few hundred common
# words. So we choose in two steps. A small *head* picks a common word or a group of rare ones, and only
# then does a *tail* pick within the group. For a rare word $w$ and the decoder's state $h$,
#
# $$p(w \mid h) = p_\text{head}(\text{group of } w \mid h)\; p_\text{tail}(w \mid h).$$
#
# This *adaptive softmax* is no approximation, only a cheaper model. Its probabilities must sum to 1, and
# the short cut that it takes in training must give the same loss as writing them all out.

# %%
softmax, states = WordSoftmax(16, 1000, cutoffs=(50, 200)), torch.randn(64, 16)
targets = torch.randint(1000, (64,))
log_probs = softmax.log_probs(states)  # (64, 1000)
assert_close(log_probs.exp().sum(-1), torch.ones(64))
assert_close(softmax(states, targets), -log_probs[range(64), targets])

# %% [markdown]
# We train the DAE, and read its *reconstructions* of sentences that it has not seen: each is encoded, and
# then decoded with no help from the true words.

# %%
dae_runs = run_seeds(settings, "dae")
sentences = [content for content, _ in example_pairs(settings.corpus)]
reconstruction_examples({"DAE": dae_runs[0].model}, sentences)

# %% [markdown]
# Nothing in its loss cares about vectors that no sentence maps to. The DAE may scatter its sentences
# anywhere, and we have no distribution to draw new vectors from.
#
# ## The evidence lower bound
#
# So we start from the other end, with a story of how sentences arise. Draw $z$ from a *prior*
# $p(z) = \mathcal N(0, I)$, a standard normal in each dimension, then let the decoder write $x$ from
# $p(x \mid z)$. A good story makes the training sentences likely, so we would like to maximise the *evidence*
#
# $$p(x) = \int p(x \mid z)\, p(z)\, dz.$$
#
# We could estimate that by averaging $p(x \mid z)$ over draws from the prior. But almost every $z$ writes
# some other sentence, so we would wait for ever for a draw that counts.
#
# The draws that count are those from the *true posterior* $p(z \mid x)$: the vectors that could have written
# $x$. We cannot compute it, so the encoder guesses it. In place of one point, it now returns a distribution
# $q(z \mid x)$, which we call simply the *posterior*. Three steps turn that guess into a loss.
#
# **1. Bayes' rule** says $p(x) = p(x \mid z)\, p(z) / p(z \mid x)$, for every $z$.
#
# **2. Multiply and divide by $q$,** and take logarithms:
#
# $$\log p(x) = \log p(x \mid z) - \log \frac{q(z \mid x)}{p(z)} + \log \frac{q(z \mid x)}{p(z \mid x)}.$$
#
# **3. Average over $z$ drawn from $q$,** which we write $\mathbb E_q$. The left side has no $z$, and stays as
# it is. Each ratio becomes a *Kullback-Leibler divergence*, $\text{KL}(q \,\|\, p) = \mathbb E_q[\log q -
# \log p]$, which is 0 if the two distributions are equal and positive otherwise:
#
# $$\log p(x) = \underbrace{\mathbb E_q[\log p(x \mid z)] - \text{KL}\big(q(z \mid x) \,\|\, p(z)\big)}_{\text{ELBO}}
#   + \text{KL}\big(q(z \mid x) \,\|\, p(z \mid x)\big).$$
#
# We cannot compute the last term, but it is never negative. So dropping it leaves a lower bound on the
# evidence, the ELBO, and the better the encoder's guess, the tighter the bound. Its first part is minus the
# autoencoder's NLL, from a noisy $z$. Its second is a price, in nats, for moving the posterior off the prior.
# From here on, "the KL" is that price.
#
# ### The KL term
#
# For each dimension the encoder gives a mean $\mu$ and a variance $\sigma^2$, and $q = \mathcal N(\mu,
# \sigma^2)$. Its log-density is
#
# $$\log q(z \mid x) = -\tfrac12 \log 2\pi - \tfrac12 \log \sigma^2 - \frac{(z - \mu)^2}{2\sigma^2},$$
#
# and the prior's is the same with $\mu = 0$ and $\sigma = 1$. In their difference the constants cancel, and
#
# $$\text{KL} = \mathbb E_q\Big[-\tfrac12 \log \sigma^2 - \frac{(z - \mu)^2}{2\sigma^2} + \frac{z^2}{2}\Big]
#   = \tfrac12\big(\mu^2 + \sigma^2 - 1 - \log \sigma^2\big),$$
#
# since $\mathbb E_q[(z - \mu)^2] = \sigma^2$ and $\mathbb E_q[z^2] = \mu^2 + \sigma^2$. Dimensions are
# independent, so their KLs add. The network outputs $\log \sigma^2$, `log_var`, which is free to take any
# sign.
#
# ### The expectation
#
# One sample of $z$ estimates the ELBO's first part, but a gradient cannot pass through the act of sampling.
# So we move the randomness aside: $z = \mu + \sigma \varepsilon$ with $\varepsilon \sim \mathcal N(0, I)$ has
# the same distribution, and is a smooth function of $\mu$ and $\sigma$. This is the *reparameterisation
# trick*.

# %%
show(kl_to_standard_normal, reparameterise)

# %% [markdown]
# One check covers both functions: the closed form should match the definition, averaged over our own
# samples.

# %%
mean, log_var = torch.tensor([1.0, -0.5]), torch.tensor([-1.0, 0.5])
z = reparameterise(Gaussian(mean.expand(200_000, 2), log_var.expand(200_000, 2)))
estimate = (Normal(mean, (log_var / 2).exp()).log_prob(z) - Normal(0, 1).log_prob(z)).sum(-1).mean()
assert_close(kl_to_standard_normal(Gaussian(mean, log_var)), estimate, atol=0.02, rtol=0)

# %% [markdown]
# And is it really a bound? Take a toy story in which $x$ and $z$ are single numbers, and the decoder only
# adds noise: $p(x \mid z) = \mathcal N(z, 1)$. The two variances add, so $p(x) = \mathcal N(0, 2)$, and
# Bayes' rule gives $p(z \mid x) = \mathcal N(x/2, 1/2)$. With that true posterior as $q$, the ELBO should
# equal $\log p(x)$. With any other, such as the prior, it should be lower.


# %%
def elbo(x: float, mean: float, variance: float) -> Tensor:
    q = Gaussian(torch.full((200_000, 1), mean), torch.full((200_000, 1), math.log(variance)))
    return (Normal(reparameterise(q)[:, 0], 1).log_prob(torch.tensor(x)) - kl_to_standard_normal(q)).mean()


evidence = Normal(0, math.sqrt(2)).log_prob(torch.tensor(3.0))
assert_close(elbo(3.0, mean=1.5, variance=0.5), evidence, atol=0.02, rtol=0)
assert elbo(3.0, mean=0.0, variance=1.0) < evidence - 1

# %% [markdown]
# ### What the two parts want
#
# Picture four sentences, with a latent of one dimension. The KL is happiest on the left, where all four have
# the prior as their posterior, and a sample says nothing of which sentence it came from. The NLL is happiest
# on the right, where a sample names its sentence, but most draws from the prior fall in gaps that the decoder
# has never seen. We want the middle: posteriors that differ, and together fill the prior.

# %%
places = torch.tensor([[-1.2], [-0.4], [0.4], [1.2]])
shapes = {"collapsed": (0.0, 1.0), "in between": (1.0, 0.4), "nearly a DAE": (1.5, 0.05)}  # spread, sigma
cases = {
    name: Gaussian(spread * places, torch.full((4, 1), 2 * math.log(sigma)))
    for name, (spread, sigma) in shapes.items()
}
plot_posteriors(cases)

# %% [markdown]
# ## The sentence VAE
#
# The model is the DAE with a posterior in place of the point $z$. It samples $z$ in training. Afterwards, a
# sentence's vector is simply its mean $\mu$.

# %%
vae_diagram()

# %% [markdown]
# Ready for later models, we cut $z$ into two halves, or *spaces*: syntax $z_s$ and content $z_c$. So far
# these are only names, since nothing says which should hold what. Each half has its own KL, and we minimise
#
# $$J_\text{vae} = \text{NLL} + a\,\big(\lambda_s \text{KL}_s + \lambda_c \text{KL}_c\big).$$
#
# With the weights $\lambda$ and the factor $a$ all at 1, this is the negative ELBO. The next section shows
# why we need them.

# %%
show(VAE.posteriors, VAE.elbo_terms)

# %% [markdown]
# ## Posterior collapse
#
# The decoder sees the earlier words, so it can do a fair job with no $z$ at all. Early in training $z$ is
# noise, so the cheapest move is to set $q(z \mid x) = p(z)$ and pay no KL. Then $z$ says nothing, the decoder
# learns to ignore it, and the encoder gets no gradient to do better. That is the left panel above.
#
# We watch three signs, on the dev set. The KL itself goes to 0. So does the count of *active units*, the
# dimensions whose $\mu$ varies between sentences, with a variance above 0.01. And so does the *mutual
# information* between a sentence and its vector: how many nats a sample of $z$ tells us about which sentence
# it came from. With $q(z)$ the average of all sentences' posteriors,
#
# $$I(x; z) = \mathbb E_x \mathbb E_{q(z \mid x)}\big[\log q(z \mid x) - \log q(z)\big].$$
#
# The code averages $B$ posteriors to get $q(z)$. At best a sample then picks out one sentence in $B$, so the
# estimate cannot pass $\log B$: 7.6 nats for the 2,000 dev sentences that we use at most.

# %%
show(mutual_information)

# %% [markdown]
# Two cases have known answers. Equal posteriors carry nothing, and eight that do not overlap carry $\log 8$
# nats.

# %%
same, apart = torch.zeros(8, 1), 100 * torch.arange(8.0)[:, None]
assert_close(mutual_information(Gaussian(same, torch.zeros(8, 1))).item(), 0.0)
assert_close(mutual_information(Gaussian(apart, torch.zeros(8, 1))).item(), math.log(8))

# %% [markdown]
# Now we train on the ELBO exactly as derived: $\lambda = 1$ and $a = 1$ from the first step. Half of the
# usual steps are enough to see what happens. The training loop watches those signs, and warns when a space
# collapses.

# %%
short = {"steps": math.ceil(settings.steps / 2)}
pure_elbo = {"kl_syntax": 1.0, "kl_content": 1.0, "anneal_midpoint": 0.0, "word_dropout": 0.0}
runs = {"the pure ELBO": train_model(settings, "vae", **short, **pure_elbo)}
reconstruction_examples({"collapsed VAE": runs["the pure ELBO"].model}, sentences)

# %% [markdown]
# A collapsed model gives much the same answer whatever we put in. There are three standard cures.
#
# 1. **KL annealing** (Bowman et al. 2016). Let $a$ rise from 0 to 1 as training goes on, so that $z$ becomes
#    useful before it has to be paid for.
# 2. **Word dropout.** Hide some of the decoder's input words, so that it cannot get by without $z$.
# 3. **A weight $\lambda < 1$.** Make information cheaper. The loss is then no longer a bound on
#    $\log p(x)$: we are choosing a point between the VAE and the DAE.

# %%
show(annealing, drop_words)

# %% [markdown]
# We train two more VAEs. One has the first two cures, which are the recipe of Lu's thesis (2020), the source
# of [05_ta_vae](05_ta_vae.ipynb). The other has the profile's own settings, and all of its steps. In `quick`
# and `cpu` those are annealing and a small $\lambda$, with no word dropout.

# %%
bowman = pure_elbo | {"anneal_midpoint": 0.3, "word_dropout": 0.5}
runs["annealing and word dropout"] = train_model(settings, "vae", **short, **bowman)
vae_runs = run_seeds(settings, "vae")
runs[f"KL weight {vae_runs[0].model.config.kl_content}"] = vae_runs[0]
plot_collapse({name: run.record for name, run in runs.items()})

# %% [markdown]
# Both spaces are added up here. Read the KL panel first; its scale is logarithmic above 1. Under annealing
# the KL starts high, while it is free, and falls as $a$ rises. What matters is where it stops: a few nats can
# say roughly what kind of sentence this is, but naming its words takes dozens.
#
# The table has each space on its own. Trust the KL and the information before the active units, since a
# dimension can vary a little, count as active, and say almost nothing.

# %%
views.health_table([run.record for run in runs.values()], list(runs))

# %% [markdown]
# So "not collapsed" is a low bar, and the reconstructions show how low. Word dropout has a price too. A
# decoder that was trained half blind learns slowly to use the previous word, so after a short run its NLL can
# be worse than the collapsed model's, and it may repeat one likely word over and over.

# %%
reconstruction_examples({name: run.model for name, run in runs.items()}, sentences)

# %% [markdown]
# ## What the prior buys
#
# The VAE can do what the DAE cannot: decode vectors drawn from the prior. Here the trade runs the other
# way. The lower the KL weight, the further the posteriors stray from the prior, and the less a random
# vector looks like anything that the decoder has seen. A collapsed model has the opposite fault: it ignores
# the vector, so its sentences are well formed but much alike.

# %%
Table.of({name: run.model.sample(4, seed=1) for name, run in runs.items()})

# %% [markdown]
# Decoding so far took the likeliest word at each step, which is called *greedy*. A *beam* keeps several
# partial sentences and returns the likeliest whole one that it finds. With a *temperature*, each word is
# drawn at random, from the softmax of the logits divided by it. Here the last VAE reconstructs in all three
# ways.

# %%
model = vae_runs[0].model
options = {"greedy": {}, "beam of 5": {"beam": 5}, "temperature 1": {"temperature": 1.0}}
Table.of({name: model.reconstruct(sentences[:3], **option) for name, option in options.items()})

# %% [markdown]
# Reconstruction is scored by BLEU against the input. BLEU-$N$ measures how many runs of up to $N$ words the
# two share, and 100 is perfect; [06_reconstruction](06_reconstruction.ipynb) defines it. The gap between the
# two rows is what the noise and the prior cost.

# %%
lu.reconstruction_table([run.record for run in dae_runs + vae_runs])

# %% [markdown]
# ## On real data
#
# These rows come from the project's records: the same two models on SNLI, with equal sizes and steps. The
# thesis's have half our latent size, a far higher KL weight, and four times our training text, so the
# published columns are a landmark and not a like-for-like rival. [06_reconstruction](06_reconstruction.ipynb)
# has the full tables.

# %%
rows = (lu.DAE, lu.VAE)
real = [record for record in real_records(settings) if any(row.name in record.rows for row in rows)]
lu.reconstruction_table(real, rows=rows)

# %% [markdown]
# The VAE's seeds again, one by one. An information of 7.6 is the estimate's ceiling, not the space's.

# %%
views.health_table(record for record in real if record.model == "vae")

# %% [markdown]
# ## Findings and limits

# %%
kept = {name: views.kept_row(run.record) for name, run in runs.items()}
found = (
    f"- With {name}, the KL is **{row['dev_kl_syntax'] + row['dev_kl_content']:.1f}** nats a sentence, "
    f"and the NLL **{row['dev_nll']:.1f}**."
    for name, row in kept.items()
)
Markdown(f"In this run, on {settings.corpus} dev:\n\n" + "\n".join(found))

# %% [markdown]
# - The ELBO does not ask for a useful $z$. Annealing and word dropout can keep the KL off zero, but to hold a
#   whole sentence, our short runs need a small $\lambda$.
# - Reconstruction and sampling pull against each other, and the KL weight chooses between them.
# - The three live runs differ in several settings and in length. They show the symptoms, and do not rank the
#   cures.
# - Nothing sorts syntax from content in $z$. [04_dss_vae](04_dss_vae.ipynb) and [05_ta_vae](05_ta_vae.ipynb)
#   try to.
#
# ## Exercises
#
# Replace `None` with your answer, and run the cell after it.
#
# **1. Another prior.** Redo the derivation of the KL term for any two Gaussians in one dimension,
# $q = \mathcal N(\mu_q, \sigma_q^2)$ and $p = \mathcal N(\mu_p, \sigma_p^2)$. The arguments are means and
# variances.


# %% tags=["exercise"]
def kl_between(mean_q: Tensor, var_q: Tensor, mean_p: Tensor, var_p: Tensor) -> Tensor | None:
    return None  # your answer


# %% tags=["check"]
q, p = (Normal(torch.randn(5), torch.rand(5) + 0.5) for _ in range(2))
hint = "Under q, the mean of (z - mean_p)² is var_q + (mean_q - mean_p)²."
check(kl_between(q.mean, q.variance, p.mean, p.variance), kl_divergence(q, p), hint=hint)

# %% [markdown] tags=["solution"]
# <details><summary>A solution</summary>
#
# ```python
# def kl_between(mean_q, var_q, mean_p, var_p):
#     return 0.5 * ((var_q + (mean_q - mean_p) ** 2) / var_p - 1 - torch.log(var_q / var_p))
# ```
#
# Put in the toy story's prior as $q$ and its true posterior as $p$, and you have exactly the gap between that
# ELBO and the evidence.
# </details>

# %% [markdown]
# **2. What the KL weight does.** In the toy story, the NLL of $x$ is $\frac12 (x - z)^2$ plus a constant.
# Which mean and variance of $q$ minimise $\mathbb E_q[\text{NLL}] + \lambda\, \text{KL}$? Work them out on
# paper, as functions of $x$ and $\lambda$. The check searches a grid.


# %% tags=["exercise"]
def best_posterior(x: float, weight: float) -> tuple[float, float] | None:
    return None  # your answer


# %% tags=["check"]
grid = torch.cartesian_prod(torch.linspace(0, 3, 301), torch.linspace(0.005, 1, 200))  # mean, variance
draws = grid[:, :1] + grid[:, 1:].sqrt() * torch.tensor([-1.0, 1.0])  # two points are exact for a quadratic
nll, kl = ((3.0 - draws) ** 2 / 2).mean(-1), kl_to_standard_normal(Gaussian(grid[:, :1], grid[:, 1:].log()))
hint = "Write the expectation in the mean and the variance, and set both derivatives to 0."
check(best_posterior(3.0, weight=0.25), grid[(nll + 0.25 * kl).argmin()], tolerance=0.01, hint=hint)

# %% [markdown] tags=["solution"]
# <details><summary>A solution</summary>
#
# ```python
# def best_posterior(x, weight):
#     return x / (1 + weight), weight / (1 + weight)
# ```
#
# At $\lambda = 1$ this is the true posterior. As $\lambda$ falls to 0 it shrinks to the point $x$, which is a
# DAE, and as $\lambda$ grows it collapses onto the prior.
# </details>

# %% [markdown]
# **3. Closing the gap.** Even a poor $q$ can give the evidence itself, if we draw many times. Write $p(x)$ as
# an average over $q$, and estimate $\log p(x)$ from $K$ draws. Each argument has one entry per draw:
# $\log p(x \mid z)$, $\log p(z)$ and $\log q(z \mid x)$.


# %% tags=["exercise"]
def log_evidence(log_likelihood: Tensor, log_prior: Tensor, log_q: Tensor) -> Tensor | None:
    return None  # your answer


# %% tags=["check"]
poor = Normal(0.5, 1.2)
z = poor.sample((200_000,))
logs = Normal(z, 1).log_prob(torch.tensor(3.0)), Normal(0, 1).log_prob(z), poor.log_prob(z)
hint = "Multiply and divide by q inside the integral. Average first, and only then take the logarithm."
check(log_evidence(*logs), evidence, tolerance=0.02, hint=hint)

# %% [markdown] tags=["solution"]
# <details><summary>A solution</summary>
#
# ```python
# def log_evidence(log_likelihood, log_prior, log_q):
#     return (log_likelihood + log_prior - log_q).logsumexp(0) - math.log(len(log_q))
# ```
#
# This is *importance sampling*. The ELBO has the same terms, but takes the logarithm before the average, and
# that order is the whole of its gap.
# </details>
