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
# We want to edit sentences by editing vectors. So a sentence must fit in a vector, and the vectors *between*
# sentences must mean something too. **How do we learn such a space, and why does the attempt so often
# collapse?**
#
# We build a plain autoencoder in PyTorch and train it with our own loop. Then we derive the *variational
# autoencoder* (VAE), watch it fail, and cure it. You should know tensors, `nn.Module` and gradient descent.
# Run the cells in order, and edit any of them as you go.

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
import random
from itertools import product
from types import SimpleNamespace

import pandas as pd
import seaborn as sns
import torch
from IPython.display import Markdown
from torch import Tensor, nn
from torch.distributions import Normal, kl_divergence
from torch.nn.functional import cross_entropy, pad
from torch.testing import assert_close

import synsem
import synsem.nn
from synsem.lab import views
from synsem.lab.experiments import Settings, run_seeds
from synsem.lab.views import Table, check
from synsem.models import VAE, VariationalConfig
from synsem.text import Vocabulary

settings = Settings.from_notebook(globals())
sns.set_theme(context="paper", style="whitegrid", font_scale=1.1)
_ = torch.manual_seed(0)

# %% [markdown]
# ## A toy language
#
# We start with a language so small that a model learns it in seconds, and we know the right answers. Each
# sentence is five free choices among four options. We hold 200 sentences out of training, as a *development
# (dev) set* on which to test.

# %%
choices = [
    ["the old", "the young", "the tired", "the hungry"],
    ["dog", "cat", "fox", "goat"],
    ["chased", "watched", "followed", "found"],
    ["the hen", "the mouse", "the duck", "the rabbit"],
    ["in the garden .", "in the barn .", "at night .", "."],
]
language = [" ".join(parts).split() for parts in product(*choices)]
random.Random(0).shuffle(language)

# %% [markdown]
# A *vocabulary* gives each word an integer id. The first four ids are special symbols: padding, an unknown
# word, and the beginning and the end of a sentence. Padding fills out the short sentences, so that a batch is
# one tensor. In comments on shapes, `B` counts the sentences of a batch, `T` its positions, `V` the
# vocabulary, and `E`, `H` and `Z` the sizes of a word's embedding, a state and a sentence's vector.

# %%
PAD, UNK, BOS, EOS = range(4)
vocabulary = Vocabulary.build(language, max_size=100)
ids = nn.utils.rnn.pad_sequence([torch.tensor(vocabulary.encode(s)) for s in language], batch_first=True)
dev, train = ids[:200], ids[200:]  # (B, T)
texts = [vocabulary.sentence(vocabulary.encode(sentence)) for sentence in language]
texts[0], dev[0]

# %% [markdown]
# ## Reading a sentence with a GRU
#
# A sentence $x = x_1 \dots x_n$ can have any length, and we want one vector of a fixed size. First, a learned
# table turns each word $x_t$ into a vector $e_t$, its *embedding*. A *recurrent network* then reads these one
# at a time, and keeps a summary of what it has read so far, the *state* $h_t$.
#
# If every word overwrote the whole state, the first words would soon be forgotten. A *gated recurrent unit*
# (GRU) learns what to keep. It has two *gates*, which are vectors of numbers between 0 and 1. The reset gate
# $r$ says how much of the old state goes into a proposed new one, $\tilde h$. The update gate $u$ says how
# much of the old state is simply kept. Each $W$ and $U$ is a linear layer with a bias, and $\odot$ multiplies
# two vectors entry by entry:
#
# $$r = \operatorname{sigmoid}(W_r e_t + U_r h_{t-1}), \qquad u = \operatorname{sigmoid}(W_u e_t + U_u h_{t-1}),$$
#
# $$\tilde h = \tanh(W_h e_t + r \odot U_h h_{t-1}), \qquad h_t = u \odot h_{t-1} + (1 - u) \odot \tilde h.$$
#
# Where $u$ is near 1, an entry of the state passes through unchanged, and so does its gradient. PyTorch
# stacks the three $W$ in one matrix and the three $U$ in another.


# %%
def gru_step(gru: nn.GRU, e: Tensor, h: Tensor) -> Tensor:
    W_r_e, W_u_e, W_h_e = (gru.weight_ih_l0 @ e + gru.bias_ih_l0).chunk(3)
    U_r_h, U_u_h, U_h_h = (gru.weight_hh_l0 @ h + gru.bias_hh_l0).chunk(3)
    r, u = torch.sigmoid(W_r_e + U_r_h), torch.sigmoid(W_u_e + U_u_h)
    return u * h + (1 - u) * torch.tanh(W_h_e + r * U_h_h)


# %% [markdown]
# PyTorch's `nn.GRU` runs that step along a whole sentence, and returns the state after each word. Its last
# state should equal ours. From here on we use PyTorch's.

# %%
gru, embedded, h = nn.GRU(3, 4), torch.randn(6, 3), torch.zeros(4)
for e in embedded:
    h = gru_step(gru, e, h)
assert_close(h, gru(embedded)[0][-1])

# %% [markdown]
# ## The deterministic autoencoder
#
# An *encoder*, a GRU, reads the words, and a linear map of its last state is the *latent vector* $z$. A
# *decoder*, another GRU, starts from $z$ and predicts each word $x_t$ from the ones before it, $x_{<t}$. A
# sentence's probability is the product of its words' probabilities. So with $x_{n+1}$ the end symbol, the
# loss is the *negative log-likelihood* (NLL)
#
# $$\text{NLL} = -\log p(x \mid z) = -\sum_{t=1}^{n+1} \log p(x_t \mid x_{<t}, z).$$
#
# Logarithms are natural, so its unit is the *nat*: a fair guess among $k$ words costs $\log k$ nats. In
# training the decoder is given the true earlier words, which is called *teacher forcing*.
#
# Our decoder gets $z$ twice. The layer `start` makes its first state, and `reminder` adds a linear map of $z$
# to every input, so that $z$ cannot be forgotten. The `dropout` argument stays at 0 until we need it.


# %%
class Decoder(nn.Module):
    def __init__(self, V: int, E: int, H: int, Z: int) -> None:
        super().__init__()
        self.start, self.reminder = nn.Linear(Z, H), nn.Linear(Z, E)
        self.gru = nn.GRU(E, H, batch_first=True)
        self.output = nn.Linear(H, V)

    def forward(self, e: Tensor, z: Tensor) -> Tensor:
        h, _ = self.gru(e + self.reminder(z)[:, None], self.start(z)[None])  # (B, T, H)
        return self.output(h)  # (B, T, V): the logits of each next word

    def nll(self, embedding: nn.Embedding, z: Tensor, x: Tensor, dropout: float = 0.0) -> Tensor:
        n = (x != PAD).sum(-1, keepdim=True)
        inputs, targets = pad(x, (1, 0), value=BOS), pad(x, (0, 1), value=PAD).scatter(1, n, EOS)
        inputs = inputs.masked_fill((torch.rand(inputs.shape) < dropout) & (inputs > EOS), UNK)
        logits = self(embedding(inputs), z).transpose(1, 2)  # (B, V, T + 1)
        return cross_entropy(logits, targets, ignore_index=PAD, reduction="none").sum(-1)  # (B,)


# %% [markdown]
# The *deterministic autoencoder* (DAE) puts an encoder in front of that decoder, and the two share their
# embeddings. Its `loss` returns named terms, each with one number for each sentence.


# %%
def last(h: Tensor, x: Tensor) -> Tensor:
    return h[torch.arange(len(x)), (x != PAD).sum(-1) - 1]  # (B, H): the state at each sentence's last word


class PlainDAE(nn.Module):
    def __init__(self, V: int, E: int, H: int, Z: int) -> None:
        super().__init__()
        self.embedding, self.encoder = nn.Embedding(V, E), nn.GRU(E, H, batch_first=True)
        self.to_latent, self.decoder = nn.Linear(H, Z), Decoder(V, E, H, Z)

    def encode(self, x: Tensor) -> Tensor:
        h, _ = self.encoder(self.embedding(x))
        return self.to_latent(last(h, x))  # (B, Z)

    def loss(self, x: Tensor, progress: float) -> dict[str, Tensor]:
        nll = self.decoder.nll(self.embedding, self.encode(x), x)
        return {"loss": nll, "NLL": nll}


# %% [markdown]
# ### The training loop
#
# Each step draws a batch, computes its mean loss, and lets the Adam optimiser move the weights against the
# gradient. We clip the gradient's norm, because a recurrent network now and then gives a very large one.
# Every so often we record the loss on the dev set. The model is also told its `progress`, the share of the
# steps that are done, which the VAE will use.

# %%
STEPS = min(settings.steps, 400)


def fit(model: nn.Module) -> pd.DataFrame:
    optimiser, curve = torch.optim.Adam(model.parameters(), lr=0.01), []
    for step in range(1, STEPS + 1):
        x = train[torch.randint(len(train), (64,))]
        loss = model.train().loss(x, step / STEPS)["loss"].mean()
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 5.0)
        optimiser.step()
        if step % 10 == 0 or step == STEPS:
            with torch.no_grad():
                terms = model.eval().loss(dev, 1.0)
            curve.append({"step": step} | {name: term.mean().item() for name, term in terms.items()})
    return pd.DataFrame(curve)


# %% [markdown]
# To write a sentence from a vector, the decoder takes its likeliest word and feeds it back in, until it
# chooses the end symbol. This is *greedy decoding*.


# %%
@torch.no_grad()
def decode(model: nn.Module, z: Tensor) -> list[str]:
    x = torch.full((len(z), 1), BOS)
    for _ in range(12):
        likeliest = model.decoder(model.embedding(x), z)[:, -1:].argmax(-1)
        x = torch.cat([x, likeliest], dim=1)
    return [vocabulary.sentence(row[: [*row, EOS].index(EOS)]) for row in x[:, 1:].tolist()]


# %% [markdown]
# We train the DAE, and read its *reconstructions* of dev sentences. Each is encoded, and then decoded with no
# help from the true words.

# %%
dae = PlainDAE(len(vocabulary), E=32, H=64, Z=16)
fit(dae)
Table.of({"sentence": texts[:4], "DAE": decode(dae, dae.encode(dev[:4]))})

# %% [markdown]
# Given a few hundred steps, the two columns agree: a sentence fits in 16 numbers. But nothing in the loss
# cares about vectors that no sentence maps to. The DAE may scatter its sentences anywhere, and we have no
# distribution to draw new vectors from.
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
# it is. Each ratio becomes a *Kullback-Leibler (KL) divergence*,
# $\text{KL}(q \,\|\, p) = \mathbb E_q[\log q - \log p]$, which is 0 if the two distributions are equal and
# positive otherwise:
#
# $$\log p(x) = \underbrace{\mathbb E_q[\log p(x \mid z)] - \text{KL}\big(q(z \mid x) \,\|\, p(z)\big)}_{\text{ELBO}}
#   + \text{KL}\big(q(z \mid x) \,\|\, p(z \mid x)\big).$$
#
# We cannot compute the last term, but it is never negative. So dropping it leaves a lower bound on the
# evidence, the *evidence lower bound* (ELBO). The better the encoder's guess, the tighter the bound. Its
# first part is minus the autoencoder's NLL, from a noisy $z$. Its second is a price, in nats, for moving the
# posterior away from the prior. From here on, "the KL" is that price.
#
# ### The KL term
#
# For each dimension the encoder gives a mean $\mu$ and a variance $\sigma^2$, and
# $q = \mathcal N(\mu, \sigma^2)$. Its log-density is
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
def kl_to_standard_normal(mu: Tensor, log_var: Tensor) -> Tensor:
    return 0.5 * (mu**2 + log_var.exp() - 1 - log_var).sum(-1)


def reparameterise(mu: Tensor, log_var: Tensor) -> Tensor:
    sigma, epsilon = torch.exp(log_var / 2), torch.randn(mu.shape)
    return mu + sigma * epsilon


# %% [markdown]
# One check covers both functions: the closed form should match the definition, averaged over our own samples.

# %%
mu, log_var = torch.tensor([1.0, -0.5]), torch.tensor([-1.0, 0.5])
z = reparameterise(mu.expand(200_000, 2), log_var)
estimate = (Normal(mu, (log_var / 2).exp()).log_prob(z) - Normal(0, 1).log_prob(z)).sum(-1).mean()
assert_close(kl_to_standard_normal(mu, log_var), estimate, atol=0.02, rtol=0)

# %% [markdown]
# And is it really a bound? Take the simplest story, in which $x$ and $z$ are single numbers, and the decoder
# only adds noise: $p(x \mid z) = \mathcal N(z, 1)$. The two variances add, so $p(x) = \mathcal N(0, 2)$, and
# Bayes' rule gives $p(z \mid x) = \mathcal N(x/2, 1/2)$. With that true posterior as $q$, the ELBO should
# equal $\log p(x)$. With any other, such as the prior, it should be lower.


# %%
def elbo(x: float, mean: float, variance: float) -> Tensor:
    q = torch.full((200_000, 1), mean), torch.full((200_000, 1), math.log(variance))
    return (Normal(reparameterise(*q)[:, 0], 1).log_prob(torch.tensor(x)) - kl_to_standard_normal(*q)).mean()


evidence = Normal(0, math.sqrt(2)).log_prob(torch.tensor(3.0))
assert_close(elbo(3.0, mean=1.5, variance=0.5), evidence, atol=0.02, rtol=0)
assert elbo(3.0, mean=0.0, variance=1.0) < evidence - 1

# %% [markdown]
# ### The two parts pull in opposite directions
#
# Picture four sentences, each with its own posterior over a latent vector of one dimension.

# %%
places = torch.tensor([[-1.2], [-0.4], [0.4], [1.2]])
shapes = {"collapsed": (0.0, 1.0), "in between": (1.0, 0.4), "nearly a DAE": (1.5, 0.05)}  # spread, sigma
cases = {
    name: synsem.nn.Gaussian(spread * places, torch.full((4, 1), 2 * math.log(sigma)))
    for name, (spread, sigma) in shapes.items()
}
views.plot_posteriors(cases)

# %% [markdown]
# The KL is lowest on the left, where all four have the prior as their posterior, and a sample says nothing
# about which sentence it came from. The NLL is lowest on the right, where a sample identifies its sentence,
# but most draws from the prior fall in gaps that the decoder has never seen. We want the middle: posteriors
# that differ, and that together fill the prior.
#
# ## The sentence VAE
#
# The VAE is the DAE with a posterior in place of the point $z$. It samples $z$ in training. Afterwards, a
# sentence's vector is simply its mean $\mu$.

# %%
views.vae_diagram()

# %% [markdown]
# To be ready for the next chapters, we cut $z$ into two halves, or *spaces*: syntax $z_s$ and content $z_c$.
# So far these are only names, since nothing says which half should hold what. Each has its own KL, and we
# minimise
#
# $$J_\text{vae} = \text{NLL} + \beta\,\big(\lambda_s \text{KL}_s + \lambda_c \text{KL}_c\big).$$
#
# With the *KL weights* $\lambda$ and the *annealing factor* $\beta$ all at 1, this is the negative ELBO. The
# next section shows why we need them. During training, $\beta$ can rise from 0 to 1 along a sigmoid, which
# passes 1/2 when the progress reaches `midpoint`. A midpoint of 0 keeps $\beta$ at 1.


# %%
def annealing(progress: float, midpoint: float) -> float:
    return 1 / (1 + math.exp(-12.5 * (progress / midpoint - 1))) if midpoint else 1.0


# %% [markdown]
# The class takes its sizes and weights from the library's `VariationalConfig`, a record of settings in which
# `kl_syntax` and `kl_content` are $\lambda_s$ and $\lambda_c$. For each space, one linear layer gives both
# $\mu$ and $\log \sigma^2$.


# %%
class PlainVAE(nn.Module):
    def __init__(self, config: VariationalConfig, V: int) -> None:
        super().__init__()
        E, H, Z = config.embedding_size, config.hidden_size, config.latent_size
        self.config = config
        self.embedding, self.encoder = nn.Embedding(V, E), nn.GRU(E, H, batch_first=True)
        self.heads = nn.ModuleDict({space: nn.Linear(H, Z) for space in ("syntax", "content")})
        self.decoder = Decoder(V, E, H, Z)

    def posteriors(self, x: Tensor) -> list[tuple[Tensor, Tensor]]:
        h, _ = self.encoder(self.embedding(x))
        return [head(last(h, x)).chunk(2, dim=-1) for head in self.heads.values()]  # mu, log_var: (B, Z / 2)

    def encode(self, x: Tensor) -> Tensor:
        return torch.cat([mu for mu, _ in self.posteriors(x)], dim=-1)

    def loss(self, x: Tensor, progress: float) -> dict[str, Tensor]:
        q_s, q_c = self.posteriors(x)
        z = torch.cat([reparameterise(*q_s), reparameterise(*q_c)], dim=-1)
        nll = self.decoder.nll(self.embedding, z, x, self.config.word_dropout if self.training else 0.0)
        kl_s, kl_c = kl_to_standard_normal(*q_s), kl_to_standard_normal(*q_c)
        beta = annealing(progress, self.config.anneal_midpoint)
        lambda_s, lambda_c = self.config.kl_syntax, self.config.kl_content
        return {"loss": nll + beta * (lambda_s * kl_s + lambda_c * kl_c), "NLL": nll, "KL": kl_s + kl_c}


# %% [markdown]
# This is the same model as the library's `VAE`, which the rest of the book trains. To prove it, we copy the
# weights of one into ours, and give both the same batch and the same noise. We pick unequal weights, word
# dropout and a point in the middle of the annealing, so that every part of the loss counts.

# %%
sizes = VariationalConfig(embedding_size=32, hidden_size=64, latent_size=16, latent_at_every_step=True)
config = sizes.replace(kl_syntax=0.3, kl_content=0.7, word_dropout=0.25, softmax="exact")
library, ours = VAE(config, vocabulary), PlainVAE(config, len(vocabulary))
ours.load_state_dict({name.replace("softmax.head", "output"): w for name, w in library.state_dict().items()})

x = dev[:32]
torch.manual_seed(0)
expected = library.report(SimpleNamespace(words=x, lengths=(x != PAD).sum(-1)), progress=0.2)["loss"]
torch.manual_seed(0)
assert_close(ours.loss(x, progress=0.2)["loss"], expected)

# %% [markdown]
# ## Posterior collapse
#
# Now we train on the ELBO exactly as we derived it: both $\lambda$ are 1, $\beta$ is 1 from the first step,
# and there is no word dropout. Every run in this section starts from the same seed.

# %%
pure_elbo = sizes.replace(kl_syntax=1.0, kl_content=1.0, anneal_midpoint=0.0, word_dropout=0.0)
vaes, curves = {}, {}


def train_vae(name: str, **changes: float) -> Table:
    torch.manual_seed(0)
    vae = vaes[name] = PlainVAE(pure_elbo.replace(**changes), len(vocabulary))
    curves[name] = fit(vae)
    return Table.of({"sentence": texts[:4], name: decode(vae, vae.encode(dev[:4]))})


train_vae("the pure ELBO")

# %% [markdown]
# The outputs have next to nothing to do with the inputs. This is *posterior collapse*. The decoder sees the
# earlier words, so it can write fair sentences with no $z$ at all. Early in training $z$ is noise, so the
# cheapest move is to set $q(z \mid x) = p(z)$ and pay no KL. Then $z$ says nothing, the decoder learns to
# ignore it, and the encoder gets no gradient that would make it better. That is the left panel of the picture
# above.
#
# In the toy language we can see that this is no accident of training. A decoder that ignores $z$ makes five
# guesses among four options, at a cost of $5 \log 4 \approx 6.9$ nats. No model can give all 1,024 sentences
# a higher probability, so the collapsed model already has the best ELBO there is. Each nat that $z$ saves in
# the NLL costs at least a nat of KL.
#
# There are three standard remedies. We try each one alone, as a single change to the pure ELBO.
#
# **1. KL annealing** (Bowman et al. 2016). We let $\beta$ rise from 0, so that $z$ becomes useful before it
# has to be paid for.

# %%
train_vae("annealing", anneal_midpoint=0.3)

# %% [markdown]
# Annealing changes the route but not the destination. Once $\beta$ reaches 1 the loss is the pure ELBO again,
# and the model is free to give up what it has stored.
#
# **2. Word dropout** (from the same paper). We replace half of the decoder's input words by the unknown word,
# so that it has to get more from $z$.

# %%
train_vae("word dropout", word_dropout=0.5)

# %% [markdown]
# Word dropout makes $z$ carry what the hidden words would have told the decoder. In real text that is a good
# deal. In the toy language one choice says nothing about the next, so it is very little.
#
# **3. A KL weight below 1.** With $\lambda = 0.1$, a nat in $z$ can still save a nat of NLL, but it costs
# only a tenth. The loss is then no longer a bound on $\log p(x)$: we are choosing a point between the VAE and
# the DAE.

# %%
train_vae("KL weight 0.1", kl_syntax=0.1, kl_content=0.1)

# %% [markdown]
# This is the cure. Storing the sentence now pays, and given a few hundred steps the sentences come back. The
# curves show how each run got to where it is.

# %%
lines = pd.concat(curves, names=["run"]).reset_index().melt(["run", "step"], ["NLL", "KL"], var_name="term")
options = {"kind": "line", "height": 2.9, "aspect": 1.25, "facet_kws": {"sharey": False}}
palette = ["#333333", "#a23b8f", "#c8352b", "#009e73"]
plot = sns.relplot(lines, x="step", y="value", hue="run", style="run", col="term", palette=palette, **options)
plot.axes[0, 0].set(title="NLL", ylim=(0, 12), ylabel="nats per dev sentence")
_ = plot.axes[0, 1].set(title="KL", yscale="symlog", ylim=(0, 100))

# %% [markdown]
# A run whose NLL levels off near 6.9 nats is guessing every choice. The KL's scale is logarithmic above 2.
# Under annealing the KL is high while it is free, and falls as $\beta$ rises. What matters is where it stops,
# since it takes at least 6.9 nats to identify a sentence.
#
# ### Measuring collapse
#
# A KL near 0 is one sign of collapse, and there are two more. *Active units* are the dimensions whose $\mu$
# varies between sentences, with a variance above 0.01. The *mutual information* between a sentence and its
# vector is how many nats a sample of $z$ tells us about which sentence it came from. With $q(z)$ the average
# of all sentences' posteriors,
#
# $$I(x; z) = \mathbb E_x \mathbb E_{q(z \mid x)}\big[\log q(z \mid x) - \log q(z)\big].$$
#
# The code averages $B$ posteriors to get $q(z)$. At best a sample then picks out one sentence in $B$, so the
# estimate cannot exceed $\log B$, which is 5.3 nats for our 200 dev sentences.


# %%
def mutual_information(mu: Tensor, log_var: Tensor) -> float:
    z = reparameterise(mu, log_var)
    log_q = Normal(mu, (log_var / 2).exp()).log_prob(z[:, None]).sum(-1)  # (B, B): sample by posterior
    return (log_q.diagonal() - log_q.logsumexp(1) + math.log(len(z))).mean().item()


# %% [markdown]
# Two cases have known answers. Equal posteriors carry nothing, and eight that do not overlap carry $\log 8$
# nats. On any others, ours should equal the library's estimate.

# %%
same, apart, q = torch.zeros(8, 1), 100 * torch.arange(8.0)[:, None], torch.randn(2, 8, 3)
assert_close(mutual_information(same, torch.zeros(8, 1)), 0.0, atol=1e-5, rtol=0)
assert_close(mutual_information(apart, torch.zeros(8, 1)), math.log(8), atol=1e-5, rtol=0)
torch.manual_seed(0)
expected = synsem.nn.mutual_information(synsem.nn.Gaussian(*q)).item()
torch.manual_seed(0)
assert_close(mutual_information(*q), expected, atol=1e-5, rtol=0)

# %% [markdown]
# Here are the four runs on the whole dev set, with the two spaces taken together.


# %%
@torch.no_grad()
def signs(name: str) -> dict[str, float]:
    mu, log_var = (torch.cat(halves, dim=-1) for halves in zip(*vaes[name].posteriors(dev), strict=True))
    right = sum(output == text for output, text in zip(decode(vaes[name], mu), texts, strict=False))
    return curves[name].iloc[-1][["NLL", "KL"]].to_dict() | {
        "I(x; z)": mutual_information(mu, log_var),
        "active units": int((mu.var(0) > 0.01).sum()),
        "reconstructed exactly, %": 100 * right / len(dev),
    }


health = pd.DataFrame(map(signs, vaes), index=list(vaes))
health.round(2)

# %% [markdown]
# The first three columns are in nats. Trust the KL and the information before the active units, since a
# dimension can vary a little, count as active, and say almost nothing. The last column shows that a KL above
# zero is a low bar: a model can escape total collapse and still be unable to hold a sentence.
#
# ## What the prior buys
#
# A VAE has what the DAE lacks, a distribution to draw vectors from. We decode 200 draws from the prior, with
# the collapsed model and with the cured one, and show the first four.

# %%
torch.manual_seed(0)
z = torch.randn(200, sizes.latent_size)
samples = pd.DataFrame({name: decode(vaes[name], z) for name in ("the pure ELBO", "KL weight 0.1")})
counts = {"different sentences": samples.nunique(), "in the toy language": samples.isin(texts).sum()}
Table(pd.concat([samples.head(4), pd.DataFrame(counts).T]))

# %% [markdown]
# The collapsed model all but ignores the vector, so its sentences are much alike. The cured model should
# write many more different ones, nearly all of them in the language, although it was never trained on a draw
# from the prior. There is a limit, though. The lower the KL weight, the further the posteriors stray from the
# prior, and the less a random vector looks like anything that the decoder has seen.
#
# ## A larger corpus
#
# The library's training loop is `fit` with a schedule for the learning rate, checkpoints and a warning when a
# space collapses, which it takes to mean no active unit or under half a nat of information. Early in a run, the
# warning may only mean that the space has not started to learn. We now use this loop on the corpus that the
# `profile` names. By default that is the built-in
# corpus of [01_data](01_data.ipynb), which has far more words and constructions than the toy language. The
# `quick` and `cpu` profiles use annealing and a small $\lambda$, with no word dropout.

# %%
run = run_seeds(settings, "vae")[0]
views.health_table([run.record])

# %% [markdown]
# The table has the same signs of collapse, for each space. It uses up to 2,000 dev sentences, so the ceiling
# of the information is now 7.6 nats.
#
# Greedy decoding is not the only way to write. *Beam search* keeps several partial sentences, and returns the
# likeliest whole one that it finds. With a *temperature*, each word is drawn at random, from the softmax of
# the logits divided by that temperature. Here the VAE reconstructs dev sentences in all three ways.

# %%
sentences = [content for content, _ in views.example_pairs(settings.corpus)]
ways = {"greedy": {}, "beam of 5": {"beam": 5}, "temperature 1": {"temperature": 1.0}}
outputs = {name: run.model.reconstruct(sentences, **way) for name, way in ways.items()}
Table.of({"sentence": sentences} | outputs)

# %% [markdown]
# This task is much harder, and a short run does not master it. Expect the start of a sentence and its
# frequent words to come back first, and a rarer word to be replaced by one of the same kind.
#
# ## On real data
#
# These scores come from recorded runs on photo captions from the Stanford Natural Language Inference corpus
# (SNLI). BLEU measures how many short runs of words a reconstruction shares with its input, and 100 is
# perfect. The *tuned* rows have settings that we chose on the dev set, with a small $\lambda$. Any others
# have the sizes and the word dropout of Lu's thesis (2020), which is the source of
# [05_ta_vae](05_ta_vae.ipynb).

# %%
names = {f"VAE, KL {weight}": f"VAE, KL weight {weight}" for weight in (1, 0.5, 0.25)}
names |= {"DAE, Table 4.1": "DAE", "VAE": "VAE, tuned", "DAE": "DAE, tuned"}
scores = synsem.results().query("protocol == 'reconstruction' and split == 'test' and measure == 'bleu'")
bleu = scores.groupby(scores["row"].map(names))["value"]
bleu.agg(BLEU="mean", lowest="min", highest="max", seeds="count").rename_axis(None).round(1)

# %% [markdown]
# Each row gives the mean over its seeds, and their range. The gap between a DAE and a VAE is what the noise
# and the prior cost. [06_reconstruction](06_reconstruction.ipynb) defines BLEU, and has the full tables.
#
# ## Findings and limits

# %%
found = (
    f"- With {name}, the KL is **{row['KL']:.1f}** nats a sentence, and "
    f"**{row['reconstructed exactly, %']:.0f}%** of the dev sentences come back exactly."
    for name, row in health.iterrows()
)
Markdown(f"On the toy language, after {STEPS} steps:\n\n" + "\n".join(found))

# %% [markdown]
# - The ELBO does not ask for a useful $z$. To make it hold a whole sentence, our short runs need a small
#   $\lambda$.
# - Reconstruction and sampling pull against each other, and the KL weight chooses between them.
# - The toy runs have one seed, and a language whose choices are independent. They show how each remedy works,
#   and do not rank the remedies on real text.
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
# Put in the prior of the story with single numbers as $q$, and its true posterior as $p$, and you have
# exactly the gap between that ELBO and the evidence. </details>

# %% [markdown]
# **2. What the KL weight does.** In the story with single numbers, the NLL of $x$ is $\frac12 (x - z)^2$ plus
# a constant. Which mean and variance of $q$ minimise $\mathbb E_q[\text{NLL}] + \lambda\, \text{KL}$? Work
# them out on paper, as functions of $x$ and $\lambda$. The check searches a grid.


# %% tags=["exercise"]
def best_posterior(x: float, weight: float) -> tuple[float, float] | None:
    return None  # your answer


# %% tags=["check"]
grid = torch.cartesian_prod(torch.linspace(0, 3, 301), torch.linspace(0.005, 1, 200))  # mean, variance
draws = grid[:, :1] + grid[:, 1:].sqrt() * torch.tensor([-1.0, 1.0])  # two points are exact for a quadratic
nll, kl = ((3.0 - draws) ** 2 / 2).mean(-1), kl_to_standard_normal(grid[:, :1], grid[:, 1:].log())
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
# DAE, and as $\lambda$ grows it collapses onto the prior. </details>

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
# that order is the whole of its gap. </details>

# %% [markdown]
# ## Change it
#
# To try an idea on the toy language, edit `PlainVAE` and call `train_vae`. To try it on a corpus and have it
# scored, subclass the library's `VAE`, and override the method that you want to change.
#
# | Method | What it returns |
# | --- | --- |
# | `read(batch)` | The encoder's state after each word, `(B, T, H)`. The batch has `words` and `lengths`. |
# | `posteriors(batch)` | For `"syntax"` and for `"content"`, a `Gaussian` with a `mean` and a `log_var`. |
# | `elbo_terms(batch, q, z, progress)` | The `"loss"`, and its parts `"nll"`, `"kl_syntax"` and `"kl_content"`, each `(B,)`. |
#
# Here is a fourth remedy for collapse, a simple form of *free bits*. Instead of making
# every nat cheap, it makes the first $F$ nats of each space free, and charges the full price for the rest:
#
# $$J = \text{NLL} + \max(\text{KL}_s, F) + \max(\text{KL}_c, F).$$

# %%
F = 20.0


class FreeBitsVAE(VAE):
    def elbo_terms(self, batch: tuple, q: dict, z: dict, progress: float) -> dict[str, Tensor]:
        terms = super().elbo_terms(batch, q, z, progress)
        terms["loss"] = terms["nll"] + terms["kl_syntax"].clamp(min=F) + terms["kl_content"].clamp(min=F)
        return terms


# %% [markdown]
# `synsem.train` takes a model's name or a class, trains it, and scores it on the dev set. In a notebook of
# your own, `synsem.train(FreeBitsVAE)` is enough. Here we also pass on this notebook's parameters, with a
# limit on the steps. A finished run is reused until its code or its settings change.

# %%
keys = {"profile", "corpus", "batch_size", "learning_rate", "precision", "models", "device", "output_dir"}
budget = settings.model_dump(include=keys | {"runs_dir"}) | {"steps": min(settings.steps, 800)}
runs = [synsem.train(kind, keep_records=False, **budget) for kind in ("vae", FreeBitsVAE)]
synsem.compare(*runs).round(1)

# %% [markdown]
# The `code` column is a hash of our class. The first score says which model reconstructs better. The other
# two describe swapping halves of $z$ between sentences, which is the subject of the next chapter. With one
# seed, a small difference may be luck. Let us also see how many nats each model spends.

# %%
views.health_table([each.record for each in runs], ["VAE", "FreeBitsVAE"])

# %% [markdown]
# With free bits, the KL of each space should stay at or a little below $F$, because it costs nothing up to
# there. Try `F = 5.0`, and see what becomes of the reconstructions.
