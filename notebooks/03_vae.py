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
# We build a plain autoencoder, derive the variational one, watch it fail, and cure it.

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
from torch.distributions import Normal
from torch.testing import assert_close

from synsem.jobs.experiments import real_records, run_seeds, train_model
from synsem.jobs.settings import Settings
from synsem.models.dae import DAE
from synsem.models.vae import VAE
from synsem.models.variational import annealing
from synsem.nn.decoder import Decoder, drop_words
from synsem.nn.gaussian import Gaussian, kl_to_standard_normal, mutual_information, reparameterise
from synsem.nn.softmax import WordSoftmax
from synsem.views import run_tables, tables
from synsem.views.curves import plot_collapse
from synsem.views.diagrams import vae_diagram
from synsem.views.examples import example_pairs, reconstruction_examples
from synsem.views.source import show
from synsem.views.systems import outside_studies
from synsem.views.table import Table

settings = Settings.from_notebook(globals())
_ = torch.manual_seed(0)

# %% [markdown]
# ## The deterministic autoencoder
#
# An *encoder*, a GRU, reads the words $x_1 \dots x_n$, and a linear map of its last state is the vector
# $z$. A *decoder*, another GRU, starts from $z$ and predicts each word from the ones before it. By the
# chain rule of probability, with $x_{n+1}$ the end symbol, the loss is the negative log-likelihood
#
# $$\text{NLL} = -\log p(x \mid z) = -\sum_{t=1}^{n+1} \log p(x_t \mid x_{<t}, z).$$
#
# In training the decoder is given the true earlier words, which is called *teacher forcing*. This model is
# the DAE: D for deterministic, not for denoising.

# %%
show(DAE.latent_mean, Decoder.nll)

# %% [markdown]
# Most of the work in that loss is the softmax over the vocabulary, and most tokens are a few hundred common
# words. So we choose in two steps. A small *head* picks a common word or a group of rare ones, and only
# then does a *tail* pick within the group:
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
# We train it, and read what it makes of sentences that it has not seen.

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
# $p(z) = \mathcal N(0, I)$, then write $x$ from $p(x \mid z)$. We would like to maximise
# $p(x) = \int p(x \mid z)\, p(z)\, dz$, but almost every $z$ gives almost nothing to that integral, so
# sampling from the prior is hopeless.
#
# Let the encoder suggest where to look, as a distribution $q(z \mid x)$ called the *posterior*. Bayes' rule
# says $p(x) = p(x \mid z)\, p(z) / p(z \mid x)$ for every $z$. Take logarithms, add and subtract $\log q$,
# and average over $q$:
#
# $$\log p(x) = \underbrace{\mathbb E_q[\log p(x \mid z)] - \text{KL}\big(q(z \mid x) \,\|\, p(z)\big)}_{\text{ELBO}}
#   + \text{KL}\big(q(z \mid x) \,\|\, p(z \mid x)\big).$$
#
# Here $\text{KL}(q \,\|\, p) = \mathbb E_q[\log q - \log p]$, which is never negative. We cannot compute
# the last term, but dropping it leaves a lower bound, the ELBO. Its first part is the autoencoder's loss.
# Its second is a price, in nats, for moving the posterior off the prior.
#
# ### The KL term
#
# Take $q = \mathcal N(\mu, \sigma^2)$ in each dimension. The constants in the two log-densities cancel, and
#
# $$\text{KL} = \mathbb E_q\Big[-\tfrac12 \log \sigma^2 - \frac{(z - \mu)^2}{2\sigma^2} + \frac{z^2}{2}\Big]
#   = \tfrac12\big(\mu^2 + \sigma^2 - 1 - \log \sigma^2\big),$$
#
# since $\mathbb E_q[(z - \mu)^2] = \sigma^2$ and $\mathbb E_q[z^2] = \mu^2 + \sigma^2$. Dimensions are
# independent, so their KLs add.
#
# ### The expectation
#
# One sample estimates the first part, but a gradient cannot pass through the act of sampling. So we move
# the randomness aside: $z = \mu + \sigma \varepsilon$ with $\varepsilon \sim \mathcal N(0, I)$ has the same
# distribution, and is a smooth function of $\mu$ and $\sigma$.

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
# And is it really a bound? In a toy story where $x = z + \text{unit noise}$, we know that
# $p(x) = \mathcal N(0, 2)$ and $p(z \mid x) = \mathcal N(x/2, 1/2)$. With that true posterior as $q$, the
# ELBO should equal $\log p(x)$. With any other it should be lower.


# %%
def elbo(x: float, mean: float, variance: float) -> torch.Tensor:
    q = Gaussian(torch.full((200_000, 1), mean), torch.full((200_000, 1), math.log(variance)))
    return (Normal(reparameterise(q)[:, 0], 1).log_prob(torch.tensor(x)) - kl_to_standard_normal(q)).mean()


evidence = Normal(0, math.sqrt(2)).log_prob(torch.tensor(3.0))
assert_close(elbo(3.0, mean=1.5, variance=0.5), evidence, atol=0.02, rtol=0)
assert elbo(3.0, mean=0.0, variance=1.0) < evidence - 1

# %% [markdown]
# ## The sentence VAE
#
# The model is the DAE with a posterior in place of the point $z$. We minimise the negative ELBO, with two
# factors on the KL that the next section explains: a weight $\lambda$ and a schedule $a$. The code calls
# the two halves of $z$ syntax and content, ready for later models, but nothing here makes them differ.

# %%
vae_diagram()

# %%
show(VAE.posteriors, VAE.elbo_terms)

# %% [markdown]
# ## Posterior collapse
#
# The decoder is a language model, and can do a fair job with no $z$ at all. Early in training $z$ is noise,
# so the cheapest move is to set $q(z \mid x) = p(z)$ and pay no KL. Then $z$ says nothing, the decoder
# learns to ignore it, and the encoder gets no gradient to do better.
#
# We watch three signs. The KL itself goes to 0. So does the count of *active units*, the dimensions whose
# mean varies between sentences. And so does the *mutual information* between a sentence and its vector,
# where $q(z)$ is the average of all sentences' posteriors:
#
# $$I(x; z) = \mathbb E_x \mathbb E_{q(z \mid x)}\big[\log q(z \mid x) - \log q(z)\big].$$

# %%
show(mutual_information)

# %% [markdown]
# Two cases have known answers. Equal posteriors carry nothing, and eight that do not overlap carry $\ln 8$
# nats.

# %%
same, apart = torch.zeros(8, 1), 100 * torch.arange(8.0)[:, None]
assert_close(mutual_information(Gaussian(same, torch.zeros(8, 1))).item(), 0.0)
assert_close(mutual_information(Gaussian(apart, torch.zeros(8, 1))).item(), math.log(8))

# %% [markdown]
# Now we train on the ELBO exactly as derived: $\lambda = 1$ and $a = 1$ from the first step. The training
# loop watches those signs, and says so when a space dies.

# %%
short = {"steps": math.ceil(settings.steps / 2)}
pure_elbo = {"kl_syntax": 1.0, "kl_content": 1.0, "anneal_midpoint": 0.0, "word_dropout": 0.0}
runs = {"the pure ELBO": train_model(settings, "vae", **short, **pure_elbo)}
reconstruction_examples({"collapsed VAE": runs["the pure ELBO"].model}, sentences)

# %% [markdown]
# A collapsed model gives much the same answer whatever we put in. There are three standard cures.
#
# 1. **KL annealing** (Bowman et al. 2016). Let $a$ rise from 0 to 1, so that $z$ becomes useful before it
#    has to be paid for.
# 2. **Word dropout.** Hide some of the decoder's input words, so that it cannot get by without $z$.
# 3. **A weight $\lambda < 1$.** Make information cheaper. The loss is then no longer a bound on
#    $\log p(x)$: we are choosing a point between the VAE and the DAE.

# %%
show(annealing, drop_words)

# %% [markdown]
# The first two are the thesis's recipe. The profile's own settings use a lower weight.

# %%
bowman = pure_elbo | {"anneal_midpoint": 0.3, "word_dropout": 0.5}
runs["annealing and word dropout"] = train_model(settings, "vae", **short, **bowman)
vae_runs = run_seeds(settings, "vae")
runs[f"KL weight {vae_runs[0].model.config.kl_content}"] = vae_runs[0]
plot_collapse({name: run.record for name, run in runs.items()})

# %% [markdown]
# Read the KL panel first; its scale is logarithmic above 1. Under annealing the KL starts high, while it is
# free, and falls as $a$ rises. What matters is where it stops: a few nats can say roughly what kind of
# sentence this is, but naming its words takes dozens. Word dropout has a price too, since a decoder that
# was trained half blind is a poorer language model, and that shows in the NLL.

# %%
run_tables.health_table([run.record for run in runs.values()], list(runs))

# %%
reconstruction_examples({name: run.model for name, run in runs.items()}, sentences)

# %% [markdown]
# ## What the prior buys
#
# The VAE can do what the DAE cannot: decode vectors drawn from the prior. Here the trade runs the other
# way. The lower the KL weight, the further the posteriors stray from the prior, and the less a random
# vector looks like anything that the decoder has seen.

# %%
Table.of({name: run.model.sample(4, seed=1) for name, run in runs.items()})

# %% [markdown]
# Decoding so far took the likeliest word at each step, which is called *greedy*. A *beam* keeps several
# partial sentences and returns the likeliest whole one. A *temperature* samples each word instead.

# %%
model = vae_runs[0].model
options = {"greedy": {}, "beam of 5": {"beam": 5}, "temperature 1": {"temperature": 1.0}}
Table.of({name: model.reconstruct(sentences[:3], **option) for name, option in options.items()})

# %% [markdown]
# Reconstruction is scored by BLEU against the input, which [09_transfer](09_transfer.ipynb) defines. 100 is
# perfect.

# %%
tables.reconstruction_table([run.record for run in dae_runs + vae_runs])

# %% [markdown]
# ## On real data
#
# These rows come from the project's records. The thesis's models have half our latent and hidden sizes, a
# far higher KL weight, and four times our training text, so the published columns are a landmark and not a
# like-for-like rival. [06_reconstruction](06_reconstruction.ipynb) has the full tables.

# %%
real = outside_studies(real_records(settings))
tables.reconstruction_table(real)

# %%
run_tables.health_table(record for record in real if record.kind == "run" and record.model != "loom")

# %% [markdown]
# ## Findings and limits
#
# - The ELBO does not ask for a useful $z$. With a strong decoder, it takes a schedule, a handicap or a
#   discount to get one.
# - Reconstruction and sampling pull against each other, and the KL weight chooses between them.
# - Syntax and content are mixed across all of $z$. [04_dss_vae](04_dss_vae.ipynb) and
#   [05_ta_vae](05_ta_vae.ipynb) try to separate them.
