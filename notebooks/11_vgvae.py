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
# The tree-based models of the earlier chapters need a parse tree for every training sentence. A pair of
# paraphrases offers similar information with no tree: what the two sentences share is content, and what
# differs is syntax. **Can a model separate the two from such pairs alone?**
#
# In this chapter we build VGVAE (Chen et al. 2019, *A Multi-Task Approach for Disentangling Syntax and
# Semantics in Sentence Representations*), the baseline that [DecVAE](12_decvae.ipynb) extends. It is a
# variational autoencoder (VAE) in which one latent vector follows a **v**on Mises-Fisher distribution and the
# other a **G**aussian. You should know [03_vae](03_vae.ipynb), which derives the VAE's loss from two kinds of
# term: the negative log-likelihood (NLL) and the Kullback-Leibler (KL) divergence.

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
import math

import numpy as np
import pandas as pd
import torch
from IPython.display import Markdown
from scipy import optimize, special, stats
from torch import Tensor, nn
from torch.distributions import Beta
from torch.nn.functional import cosine_similarity, cross_entropy, normalize, pad, softplus
from torch.testing import assert_close

import synsem
from synsem.lab import corpora, experiments, views
from synsem.lab.studies import decvae as li  # the tables and figures of Li et al.
from synsem.models import VGVAE, WordPosition, partners
from synsem.nn import VonMisesFisher
from synsem.text import BOS, EOS
from synsem.training import untrained

settings = experiments.Settings.from_notebook(globals())
_ = torch.manual_seed(0)

# %% [markdown]
# ## The plan
#
# Two encoders read the sentence, and each has word embeddings of its own. The content encoder averages its
# embeddings, so it cannot see word order at all. The syntax encoder is a bidirectional long short-term memory
# network (BiLSTM): two recurrent networks, of which one reads forwards and the other backwards. As in the
# earlier chapters, $z_c$ is the content vector and $z_s$ is the syntax vector.
#
# Three auxiliary losses then tell the two vectors what to hold. They are the paraphrase reconstruction loss
# (PRL), the discriminative paraphrase loss (DPL) and the word position loss (WPL).

# %%
views.vgvae_diagram()

# %% [markdown]
# The diagram follows one sentence of a pair, $x_1$. The dashed box comes from the other sentence, $x_2$. We
# start with the distribution of $z_c$, then write the three losses, and then put the model together.
#
# ## Content lives on a sphere
#
# We will compare meanings by their cosine, which ignores a vector's length. So we give $z_c$ no length to
# learn, and make it a unit vector in $m$ dimensions. The sphere's counterpart of the Gaussian is the von
# Mises-Fisher (vMF) distribution, which has a mean direction $\mu$ and a concentration $\kappa > 0$:
#
# $$q(z_c) = C_m(\kappa)\, e^{\kappa\, \mu \cdot z_c}, \qquad
# C_m(\kappa) = \frac{\kappa^{m/2-1}}{(2\pi)^{m/2}\, I_{m/2-1}(\kappa)}.$$
#
# The encoder gives both $\mu$ and $\kappa$ for each sentence. The constant $C_m$ makes the density integrate
# to 1. In it, $I_\nu$ is the modified Bessel function of order $\nu$, of which we will need only one
# property.

# %%
views.plot_sphere()

# %% [markdown]
# These are samples for $m = 3$, and the arrow is $\mu$. The larger $\kappa$ is, the more tightly the samples
# gather around it.
#
# ### The KL divergence, step by step
#
# The prior is uniform, so its density is one over the sphere's area:
# $p(z_c) = \Gamma(m/2) \,/\, (2\pi^{m/2})$, where $\Gamma$ is the gamma function.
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
# Notice that $\mu$ has gone. Sentences may spread over the sphere at no cost, and they pay only for being
# precise. Here is the result in code, with SciPy's Bessel function.


# %%
def vmf_kl(kappa: float, m: int) -> float:
    nu = m / 2 - 1
    A = special.iv(nu + 1, kappa) / special.iv(nu, kappa)
    return float(kappa * A + nu * math.log(kappa / 2) - math.log(special.iv(nu, kappa)) - math.lgamma(m / 2))


# %% [markdown]
# The library has this distribution as `VonMisesFisher`, and its KL divergence should equal ours. We also make
# two independent checks: SciPy knows the entropy, and the definition of the divergence can be estimated from
# samples. For the uniform density we use a vMF distribution that is almost flat.

# %%
mu = normalize(torch.randn(10, dtype=torch.float64), dim=0)
q, flat = VonMisesFisher(mu, 10.0), VonMisesFisher(mu, 1e-6)
assert_close(q.kl_to_uniform().item(), vmf_kl(kappa=10.0, m=10))
assert_close(q.entropy().item(), float(stats.vonmises_fisher(mu.numpy(), 10.0).entropy()))
z_c = q.sample((50_000,))
assert_close(q.kl_to_uniform(), (q.log_prob(z_c) - flat.log_prob(z_c)).mean(), atol=0.03, rtol=0)

# %% [markdown]
# Our function is not fit for training. SciPy gives no gradient, and $I_\nu(\kappa)$ overflows for large
# $\kappa$ and underflows for large $m$. The library only ever forms $\ln(I_\nu e^{-\kappa})$ and the ratio
# $A$, so its values and gradients stay finite even in extreme cases.

# %%
for size in (3, 1024):
    kappa = torch.tensor([1e-3, 1e5], requires_grad=True)
    corner = VonMisesFisher(torch.eye(size)[0], kappa)
    total = corner.kl_to_uniform().sum() + corner.rsample().sum()
    assert total.isfinite() and torch.autograd.grad(total, kappa)[0].isfinite().all()

# %% [markdown]
# Here are $A$ and the KL divergence for three sizes of sphere.

# %%
views.plot_kl()

# %% [markdown]
# The right panel shows what precision costs. The left panel matters more in practice, because it shows that a
# sample resembles $\mu$ only once $\kappa$ is about as large as $m$. Chen et al. have $m = 50$ and set
# $\kappa = 1 + \text{softplus}(\cdot)$, which starts below 2, so for a long time their decoder receives
# little but noise. Our runs are too short to wait for that, so we multiply the softplus by the setting
# `concentration_scale`.
#
# ### Sampling with a gradient
#
# As with the Gaussian, we need the reparameterisation trick: a sample must be a smooth function of the
# parameters and of some independent noise. We write it as $z_c = w\mu + \sqrt{1 - w^2}\, v$, where $v$ is a
# random unit vector at right angles to $\mu$. Only the scalar $w = \mu \cdot z_c$ is hard to draw. Wood
# (1994) draws a number $\epsilon$ from a Beta distribution, and sets
#
# $$w = \frac{1 - (1 + b)\, \epsilon}{1 - (1 - b)\, \epsilon}, \qquad b = \frac{m - 1}{2\kappa + \sqrt{4\kappa^2 + (m - 1)^2}}.$$
#
# This has nearly the right distribution, and *rejection sampling* makes it exact. With
# $w_0 = (1 - b)/(1 + b)$, a draw is accepted with the probability
# $e^{\kappa (w - w_0)} \big((1 - w_0 w)/(1 - w_0^2)\big)^{m-1}$, and is otherwise thrown away.


# %%
def sample_vmf(mu: Tensor, kappa: float, draws: int) -> Tensor:
    m = len(mu)
    b = (m - 1) / (2 * kappa + (4 * kappa**2 + (m - 1) ** 2) ** 0.5)
    epsilon = Beta((m - 1) / 2, (m - 1) / 2).sample((draws,))
    w, w_0 = (1 - (1 + b) * epsilon) / (1 - (1 - b) * epsilon), (1 - b) / (1 + b)
    chance = (kappa * (w - w_0)).exp() * ((1 - w_0 * w) / (1 - w_0**2)) ** (m - 1)
    w = w[torch.rand(draws) < chance, None]  # (accepted, 1)
    v = torch.randn(len(w), m, dtype=mu.dtype)
    v = normalize(v - (v @ mu)[:, None] * mu)  # at right angles to mu
    return w * mu + (1 - w**2).sqrt() * v


# %% [markdown]
# Our samples should have the same mean and covariance as the library's, which we drew above. The mean should
# also be $A\mu$, as step 2 says.

# %%
ours = sample_vmf(mu, kappa=10.0, draws=50_000)
assert_close(ours.mean(0), z_c.mean(0), atol=0.01, rtol=0)
assert_close(ours.T.cov(), z_c.T.cov(), atol=0.005, rtol=0)
assert_close(ours.mean(0), special.iv(5, 10.0) / special.iv(4, 10.0) * mu, atol=0.01, rtol=0)

# %% [markdown]
# From here on we use the library's `rsample`, which draws again after each rejection. Since $w$ is smooth in
# $\kappa$, the gradient can flow through it while $\epsilon$ is held fixed. That gradient ignores the fact
# that $\kappa$ also decides which draws are accepted. We can measure the error, because we know that
# $\mathbb E[w] = A$, so the gradient of the samples' mean should be $dA/d\kappa$.

# %%
views.gradient_bias_table()

# %% [markdown]
# Errors of a percent or two are sampling noise. The gradient is too small where $\kappa$ is near $m$, but it
# still points the right way, and the error fades as $m$ grows.
#
# ## Three losses that separate the spaces
#
# So far we have a VAE with two latent vectors, and it has no reason to use them differently. The three
# auxiliary losses supply that reason. We write each of them for one sentence $x_1$ whose paraphrase is $x_2$,
# and we write $z_c(x_1)$ for the content vector of $x_1$. Each sentence of a pair takes its turn as $x_1$.
#
# ### The paraphrase reconstruction loss
#
# If $z_c$ holds only what the two sentences share, then the content of $x_2$ should serve to rebuild $x_1$:
#
# $$\text{PRL} = \text{NLL}\big(x_1 \mid z_c(x_2), z_s(x_1)\big).$$
#
# Anything that differs between the two sentences is now useless in $z_c$, and has to move to $z_s$. A batch
# of $B$ sentences holds the first sides of its pairs and then the second sides. So we find each row's
# paraphrase by rotating the batch by half its length, which is what the library's `partners` does.

# %%
rows = torch.arange(6)
assert_close(partners(rows), rows.roll(len(rows) // 2))
partners(rows)

# %% [markdown]
# ### The discriminative paraphrase loss
#
# A sentence should be nearer to its paraphrase than to an unrelated sentence $x^-$, which is called a
# *negative example*. The loss compares mean directions and not samples. It is a *hinge loss*, which falls to
# 0 once the paraphrase leads by a margin $\delta$:
#
# $$\text{DPL} = \max\Big(0,\ \delta - \mu(x_1) \cdot \mu(x_2) + \mu(x_1) \cdot \mu(x^-)\Big).$$


# %%
def hinge(positive: Tensor, negative: Tensor, delta: float) -> Tensor:
    return (delta - positive + negative).clamp(min=0)


# %% [markdown]
# This is a triplet loss under the distance $1 - \cos$, so we can check it against PyTorch's.

# %%
anchor, near, far = normalize(torch.randn(3, 8, 50), dim=-1)
triplet = nn.TripletMarginWithDistanceLoss(
    distance_function=lambda a, b: 1 - cosine_similarity(a, b), margin=0.4, reduction="none"
)
assert_close(hinge((anchor * near).sum(-1), (anchor * far).sum(-1), 0.4), triplet(anchor, near, far))

# %% [markdown]
# A random negative soon becomes too easy to teach the model anything, so Chen et al. take the nearest one.
# But the nearest can be too hard. Two captions of one photo are only loose paraphrases, and a caption of
# another photo is often closer than the true partner. The hinge is then above $\delta$, and the cheapest way
# to lower it is to give all such sentences the same vector, where it is exactly $\delta$. We avoid this
# collapse with *semi-hard* negatives: we take the nearest sentence that is still farther than the partner.


# %%
def dpl(mu: Tensor, delta: float) -> Tensor:
    first, second = mu.chunk(2)
    cosines = first @ second.T
    positive = cosines.diagonal().repeat(2)  # (B,)
    cosines = torch.cat([cosines, cosines.T])  # (B, B / 2): each sentence against the other side
    negative = cosines.masked_fill(cosines >= positive[:, None], -torch.inf).amax(1)
    return hinge(positive, negative, delta)


# %% [markdown]
# Our function looks for negatives within one batch. The library also looks in a queue of recent batches,
# which the paper calls a *mega-batch*. On the first step of training, the two are the same.
#
# ### The word position loss
#
# Nothing yet draws word order into $z_s$ in particular. So a small network $f$ is given $z_s$ and the syntax
# embedding $e_t$ of one word, with no context. It has to name that word's position $t$ among the $n$
# positions of the sentence:
#
# $$\text{WPL} = -\frac1n \sum_{t=1}^n \log \text{softmax}\big(f([e_t; z_s])\big)_t.$$


# %%
def wpl(f: nn.Module, e: Tensor, z_s: Tensor) -> Tensor:
    n = e.shape[1]
    logits = f(torch.cat([e, z_s[:, None].expand(-1, n, -1)], dim=-1))[..., :n]  # (B, n, n)
    return -logits.log_softmax(-1).diagonal(dim1=1, dim2=2).mean(-1)


# %% [markdown]
# A network that knows nothing gives every position the same probability, so it must score $\ln n$. The
# library's version takes padded batches, and must give the same answer whatever the padding.

# %%
blank = nn.Linear(8, 32).requires_grad_(False)
blank.weight.zero_(), blank.bias.zero_()
for n in (1, 5, 9):
    assert_close(wpl(blank, torch.randn(3, n, 4), torch.randn(3, 4)), torch.full((3,), math.log(n)))

head, lengths = WordPosition(embedding_size=4, latent_size=4, size=8, positions=32), torch.tensor([1, 5, 9])
for weight in head.layers[-1].parameters():
    nn.init.zeros_(weight)
assert_close(head(torch.randn(3, 9, 4), torch.randn(3, 4), torch.arange(9) < lengths[:, None]), lengths.log())

# %% [markdown]
# ## The model in PyTorch
#
# We can now write the whole model. To keep the code short, we assume that all sentences of a batch have the
# same length $n$, so that there is no padding. In the shapes, `V` is the size of the vocabulary, `E` that of
# an embedding, and `H` that of one direction of the BiLSTM.
#
# The content encoder maps the average embedding to $\mu$ and $\kappa$. The syntax encoder pools the BiLSTM's
# states $h_t$ into one vector $r$, and maps that to the mean and the log-variance of a Gaussian. Chen et al.
# pool by a plain mean, which is nearly blind to word order until the BiLSTM has learnt to count. That takes
# longer than our runs, so we first multiply each state by a learned vector $\rho_t$ for its position
# (`pooling: positions`):
#
# $$r = \frac1{\sqrt n} \sum_{t=1}^n h_t \odot \rho_t.$$


# %%
class Encoder(nn.Module):
    def __init__(self, V: int, E: int, H: int, m: int, longest: int, scale: float) -> None:
        super().__init__()
        self.content_embedding, self.syntax_embedding = nn.Embedding(V, E), nn.Embedding(V, E)
        self.to_vmf, self.scale = nn.Linear(E, m + 1), scale
        self.bilstm = nn.LSTM(E, H, batch_first=True, bidirectional=True)
        self.rho = nn.Parameter(torch.randn(2, longest, H))
        self.to_gaussian = nn.Linear(2 * H, 2 * m)

    def content(self, x: Tensor) -> tuple[Tensor, Tensor]:
        outputs = self.to_vmf(self.content_embedding(x).mean(1))  # (B, m + 1)
        mu, kappa = normalize(outputs[:, :-1]), 1 + self.scale * softplus(outputs[:, -1])
        return mu, kappa

    def syntax(self, x: Tensor) -> tuple[Tensor, Tensor]:
        n = x.shape[1]
        h, _ = self.bilstm(self.syntax_embedding(x))  # (B, n, 2H)
        rho = torch.cat([self.rho[0, :n], self.rho[1, :n].flip(0)], dim=-1)  # counted from both ends
        r = (h * rho).sum(1) / n**0.5
        mean, log_var = self.to_gaussian(r).chunk(2, dim=-1)
        return mean, log_var


# %% [markdown]
# The decoder is a one-directional LSTM that reads $z_s$ and the previous word at each step. The content
# vector joins only at the output, where it shifts the scores of the words. So $z_s$ can decide what kind of
# word comes next, and $z_c$ which word of that kind. The decoder returns the NLL in nats per token, and the
# end of the sentence counts as a token. `D` is the size of its hidden layers, and `W` that of the softmax's
# word vectors.


# %%
class Decoder(nn.Module):
    def __init__(self, embedding: nn.Embedding, m: int, D: int, W: int) -> None:
        super().__init__()
        self.embedding = embedding  # shared with the syntax encoder
        self.lstm = nn.LSTM(embedding.embedding_dim + m, D, batch_first=True)
        self.from_state = nn.Linear(D, W)
        self.from_content = nn.Sequential(nn.Linear(m, D), nn.ReLU(), nn.Linear(D, W))
        self.to_words = nn.Linear(W, embedding.num_embeddings)

    def forward(self, x: Tensor, z_c: Tensor, z_s: Tensor) -> Tensor:
        previous, targets = pad(x, (1, 0), value=BOS), pad(x, (0, 1), value=EOS)  # (B, n + 1)
        repeated = z_s[:, None].expand(-1, previous.shape[1], -1)
        states, _ = self.lstm(torch.cat([self.embedding(previous), repeated], dim=-1))
        logits = self.to_words(self.from_state(states) + self.from_content(z_c)[:, None])  # (B, n + 1, V)
        return cross_entropy(logits.mT, targets, reduction="none").mean(1)


# %% [markdown]
# The loss of one sentence adds the three auxiliary losses to the terms of a VAE, each with a weight
# $\lambda$:
#
# $$J = \text{NLL} + \lambda_c \text{KL}_c + \lambda_s \text{KL}_s + \lambda_\text{PRL} \text{PRL} + \lambda_\text{DPL} \text{DPL} + \lambda_\text{WPL} \text{WPL}.$$
#
# The NLL is per token while the KL divergences are per sentence, so $\lambda_c$ and $\lambda_s$ are very
# small. A weight of 0 switches a loss off. In the code, the weights and sizes are fields of `config`.


# %%
class OurVGVAE(nn.Module):
    def __init__(self, config: VGVAE.config_class, V: int) -> None:
        super().__init__()
        E, m, D, longest = config.embedding_size, config.vector_size, config.decoder_size, config.max_length
        self.config = config
        self.encoder = Encoder(V, E, config.encoder_size, m, longest, config.concentration_scale)
        self.decoder = Decoder(self.encoder.syntax_embedding, m, D, config.output_size)
        layers = [part for size in (E + m, D, D) for part in (nn.Linear(size, D), nn.ReLU())]
        self.f = nn.Sequential(*layers, nn.Linear(D, longest))

    def forward(self, x: Tensor) -> dict[str, Tensor]:
        config = self.config
        (mu, kappa), (mean, log_var) = self.encoder.content(x), self.encoder.syntax(x)
        q_c = VonMisesFisher(mu, kappa)
        z_s = mean + (log_var / 2).exp() * torch.randn_like(mean)
        z_c = q_c.rsample() * config.vector_size**0.5  # scaled, so that each entry is about 1

        NLL = self.decoder(x, z_c, z_s)
        KL_c = q_c.kl_to_uniform()
        KL_s = 0.5 * (mean**2 + log_var.exp() - 1 - log_var).sum(-1)
        PRL = self.decoder(x, partners(z_c), z_s)
        DPL = dpl(mu, config.margin)
        WPL = wpl(self.f, self.encoder.syntax_embedding(x), z_s)
        J = NLL + config.kl_content * KL_c + config.kl_syntax * KL_s
        J = J + config.prl * PRL + config.dpl * DPL + config.wpl * WPL
        return {
            "loss": J,
            "nll": NLL,
            "kl_content": KL_c,
            "kl_syntax": KL_s,
            "prl": PRL,
            "dpl": DPL,
            "wpl": WPL,
        }


# %% [markdown]
# ### It is the library's model
#
# To prove that this is the model that the library trains, we make an untrained library model, and a batch of
# pairs from the built-in corpus in which every sentence has twelve tokens. In that corpus, a pair is one
# meaning in two constructions.

# %%
config = VGVAE.config_class(
    pooling="positions", negatives="semi-hard", concentration_scale=100, dpl=25, wpl=5
)
pairs = [pair for pair in corpora.load_pair_corpus("synthetic").train if {*map(len, pair.sides)} == {12}]
library = untrained(VGVAE, config, pairs).eval()
batch = library.prepare(pairs).batch(np.arange(16), library.device)
pairs[0].texts, batch.words.shape

# %% [markdown]
# Next we copy the library's weights into our layers. This cell is only bookkeeping. The library arranges a
# few matrices differently, because it shares its code with DecVAE.

# %%
model = OurVGVAE(config, len(library.vocabulary))
vmf, gaussian, pooling = (
    library.content_head.linear,
    library.syntax_head.linear,
    library.syntax_reader.pooling,
)
(first, _, last), position, W = library.decoder.layers, library.word_position, config.output_size
sources = {
    model.encoder.content_embedding: library.content_reader.embedding.parameters(),
    model.encoder.syntax_embedding: library.syntax_reader.embedding.parameters(),
    model.encoder.to_vmf: [vmf.weight[0, 0].T, vmf.bias[0, 0]],
    model.encoder.to_gaussian: [gaussian.weight[0, 0].T, gaussian.bias[0, 0]],
    model.encoder.bilstm: [*pooling.forwards.parameters(), *pooling.backwards.parameters()],
    model.decoder.lstm: library.decoder.lstm.parameters(),
    model.decoder.from_state: library.decoder.to_output.parameters(),
    model.decoder.from_content[0]: [first.weight[:, :-1], first.bias + first.weight[:, -1]],
    model.decoder.from_content[2]: [last.weight[:W], last.bias[:W]],
    model.decoder.to_words: library.decoder.softmax.parameters(),
    model.f[0]: [
        torch.cat([position.from_word.weight, position.from_latent.weight], dim=1),
        position.from_word.bias + position.from_latent.bias,
    ],
    model.f[1:]: position.layers.parameters(),
}
model.encoder.rho.data.copy_(pooling.positions)
for layer, weights in sources.items():
    for ours, theirs in zip(layer.parameters(), weights, strict=True):
        ours.data.copy_(theirs)

# %% [markdown]
# With the same random seed, both models draw the same samples, so every term of the loss must agree.

# %%
torch.manual_seed(0)
ours = {name: term.mean() for name, term in model(batch.words).items()}
torch.manual_seed(0)
[update] = library.stages(batch, progress=1.0)
assert_close(ours, update.terms)
pd.DataFrame({"ours": ours, "library": update.terms}).map(Tensor.item).round(4)

# %% [markdown]
# The two columns are equal. The model is untrained, so WPL is still near $\ln 12$, and PRL is about equal to
# the NLL. From here on we use the library's class, which also handles padding and trains faster
# ([18_speed](18_speed.ipynb)).
#
# ## Training
#
# Here are the size of the training corpus and the settings in which this run differs from the library's
# defaults. Those defaults are mostly Chen et al.'s.

# %%
views.pair_table([li.describe_pairs(settings)])

# %%
views.config_table(settings.configs("vgvae")[0]).frame.query("`this run` != default")

# %% [markdown]
# The development set has pairs of sentences that are rated for how alike their meanings are. We score a space
# by the correlation between its cosines and those ratings, which [13_similarity](13_similarity.ipynb)
# explains. As in the papers, we keep the weights whose content vectors score best.

# %%
runs = experiments.run_row(settings, li.VGVAE)
li.plot_training(runs[0].record)

# %% [markdown]
# On the left, the gap between PRL and the NLL is what the decoder loses by using the paraphrase's content.
# The paraphrases of the built-in corpus share every content word, so there the two lines coincide. On the
# right, the model has separated the spaces if the orange line is high and the blue one is near zero.
#
# The model can also write sentences. It was never asked to combine the vectors of two unrelated sentences,
# but we can try: we take $z_c$ from a content sentence and $z_s$ from an *exemplar*.

# %%
views.transfer_examples({"VGVAE": runs[0].model}, views.example_pairs(settings.corpus))

# %% [markdown]
# These are poor transfers. After so short a run, the exemplar's shape comes through much better than the
# content sentence's words, and the English is often wrong. VGVAE is a model for making vectors.
#
# Li et al. (2021), whose tables we follow, also list some cheaper variants, and with `full_study` the next
# cell trains them. The rows have the paper's names:
#
# | Name | Meaning |
# | --- | --- |
# | WordAvg, BLSTMAvg | A word average or a BiLSTM alone, trained with DPL. It has no syntax vector and no decoder |
# | ALL | Trained with PRL, DPL and WPL |
# | WordAvg e&d | Both encoders are word averages, and the decoder predicts a bag of words, with no order |
# | LSTM enc | The syntax encoder is a BiLSTM, and the decoder predicts a bag of words |
# | LSTM e&d | The model that we built, with an LSTM decoder as well |

# %%
records = experiments.run_study(settings, li.VGVAE_ROWS) or [run.record for run in runs]
li.similarity_table(records, li.VGVAE_ROWS)

# %% [markdown]
# The table gives the same correlation on the test set, where a high content score beside a low syntax score
# means that the spaces are separate. *STS-B* is the semantic textual similarity benchmark, and *2012-16* is
# the mean over five years of similar test sets.
#
# ## On real data
#
# This section reads the records of longer runs on real paraphrases. Chen et al. train on 500,000 pairs of
# ParaNMT, which has to be downloaded by hand. We train on a mix of public data sets.

# %%
recorded = experiments.real_records(settings)
views.pair_table(recorded)

# %% [markdown]
# The mix has photo captions, questions, simplified sentences and scientific text, and no one source
# dominates. Each run below lasts two epochs. The first row has the paper's own weights, so it alone has a
# published figure beside it, and the others have settings that we tuned.

# %%
li.similarity_table(recorded, [li.AS_STATED[0], *li.VGVAE_ROWS])

# %% [markdown]
# With the paper's recipe, the content vector comes close to its published score, while the syntax vector keeps
# more meaning than was published. Now compare the row *VGVAE WordAvg* with the full model. To capture
# meaning, a word average trained with DPL is all that it takes. What the rest of VGVAE adds is a second vector,
# which [14_neighbours](14_neighbours.ipynb) puts to work.
#
# ## Where we depart from Chen et al.
#
# | Theirs | Ours | Why |
# | --- | --- | --- |
# | The queue of negatives is encoded afresh at every step, and lacks the current batch | It keeps each vector from when it was queued, and includes the current batch | It is faster, and the fresh entries stop the model from escaping old ones by drifting |
# | Negatives also incur the NLL, the KL terms and WPL | They incur DPL alone | They were training sentences a moment ago, and this halves the cost |
# | The decoder does not see the previous word | It does, as in Li et al.; `previous_word_dropout: 1` hides it | The model can then write sentences |
# | The softmax is exact | Its denominator is sampled during training; `normaliser: exact` undoes that | It is faster |
# | The three auxiliary weights are 1, the negative is the nearest, and pooling is a plain mean | The settings above | Our runs are short, and our pairs are looser paraphrases |
#
# ## Findings and limits

# %%
Markdown(li.vgvae_verdict(recorded))

# %% [markdown]
# - Paraphrases can take the place of trees when the aim is to learn vectors. But nothing in the loss asks for
#   a transfer between unrelated sentences, and VGVAE does that poorly.
# - PRL sends everything that two paraphrases do not share into $z_s$. When the pairs are loose paraphrases,
#   that includes some of their words.
# - The model can lower WPL by remembering which word stands where, which is more than syntax.
# - An average cannot tell "the dog chases the cat" from "the cat chases the dog", so the information about
#   who does what is left to $z_s$.
#
# ## Change it
#
# The hinge learns from one negative for each sentence. A common alternative is a *contrastive loss*, in which
# a sentence must pick out its paraphrase among all the sentences on the other side of the batch. It is a
# softmax over the cosines, divided by a temperature $\tau$:
#
# $$\text{DPL}' = -\log \frac{\exp\big(\mu(x_1) \cdot \mu(x_2) / \tau\big)}{\sum_{x} \exp\big(\mu(x_1) \cdot \mu(x) / \tau\big)}.$$
#
# To train a variant, we subclass the library's model and replace one method.


# %%
class ContrastiveVGVAE(VGVAE):
    def discriminative_loss(self, batch: tuple, vectors: Tensor) -> Tensor:
        tau = 0.1
        first, second = normalize(vectors).chunk(2)
        logits = first @ second.T / tau  # (B / 2, B / 2), with the true pairs on the diagonal
        return -torch.cat([logits.log_softmax(1).diagonal(), logits.log_softmax(0).diagonal()])


# %% [markdown]
# `synsem.train` trains a class and scores it on the development set, and it reuses a run that it has finished
# before. We stay on the built-in corpus, so that this takes less than a minute.

# %%
small = "smoke" if settings.profile == "smoke" else "quick"
budget = {"profile": small, "output_dir": settings.output_dir, "runs_dir": settings.runs_dir}
synsem.compare(synsem.train("vgvae", **budget), synsem.train(ContrastiveVGVAE, **budget)).round(1)

# %% [markdown]
# The loss that we changed acts on the content vector, so look first at *STS: content*. The last column
# measures how much syntax $z_s$ holds, as [14_neighbours](14_neighbours.ipynb) explains. Each row is one
# seed, so pass `seed=1` to both calls before you trust a small difference. Then try another $\tau$, or pass
# `wpl=0` and watch the last column.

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
views.check(concentration_of(cloud), 17.0, tolerance=0.5, hint="The samples' mean is A μ. How long is it?")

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
views.check(lowest_wpl(ids), best.fun, tolerance=0.01, hint="What does the network see of two equal words?")

# %% [markdown] tags=["solution"]
# <details><summary>A solution</summary>
#
# ```python
# def lowest_wpl(words: Tensor) -> Tensor:
#     return words.bincount()[words].log().mean()
# ```
#
# Equal words give the network equal inputs, so it can only divide its probability evenly among their
# positions. A word that occurs $c$ times costs $\ln c$ each time.
# </details>
