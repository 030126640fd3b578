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
# # DecVAE: a sentence in components
#
# [VGVAE](11_vgvae.ipynb), the variational autoencoder (VAE) of the last chapter, treats each of its two
# vectors as one whole. DecVAE (Li et al. 2021, *A Deep Decomposable Model for Disentangling Syntax and
# Semantics in Sentence Representation*) cuts each vector into $K$ *components*, lets attention decide which
# words feed which component, and penalises dependence among the syntax dimensions. **Does that separate
# syntax from meaning any better, and if so, which part is responsible?**
#
# We could find no code for the paper, and it gives neither $K$ nor most of the sizes. So this is one reading
# of it, and we say where we had to choose. DecVAE keeps the three auxiliary losses of the last chapter:
#
# - The **paraphrase reconstruction loss (PRL)** is the negative log-likelihood (NLL) of a sentence, given its
#   own syntax vector and the content vector of its paraphrase.
# - The **discriminative paraphrase loss (DPL)** asks that paraphrases have closer content vectors than
#   unrelated sentences do.
# - The **word position loss (WPL)** asks the syntax vector to say where each word stands.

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
import numpy as np
import pandas as pd
import seaborn as sns
import torch
from IPython.display import Markdown
from torch import Tensor, nn
from torch.distributions import Categorical, Dirichlet, MultivariateNormal, Normal, kl_divergence
from torch.nn.functional import normalize, pad, scaled_dot_product_attention, softplus
from torch.testing import assert_close

import synsem
from synsem.lab import corpora, experiments, views
from synsem.lab.studies import decvae as li  # the tables and figures of Li et al.
from synsem.models import DecVAE, WordPosition, fitted_total_correlation, partners
from synsem.nn import Gaussian, VonMisesFisher
from synsem.text import BOS, EOS
from synsem.training import untrained

settings = experiments.Settings.from_notebook(globals())
sentence = "The old dog chases the cats in the garden."
_ = torch.manual_seed(0)

# %% [markdown]
# ## The plan
#
# As before, $z_c$ is the content vector and $z_s$ is the syntax vector. The diagram follows one component
# $k$.

# %%
views.decvae_diagram()

# %% [markdown]
# Each space has an attention layer of its own, which gives every token $t$ a share $f_t^k$ in component $k$.
# The encoder reads the word embeddings $e_t$, weighted by those shares. The decoder then has to give back
# both the words and the shares.
#
# We build these parts in that order. As in the last chapter, our code assumes that the $B$ sentences of a
# batch all have $n$ tokens, so that there is no padding. `V` is the size of the vocabulary, and `E` that of
# an embedding.
#
# ## Masks: sharing out the tokens
#
# The $K$ shares of a token are called its *mask*, and they add up to 1:
#
# $$f_t = \text{softmax}_k(\text{logits}_t).$$
#
# In ordinary attention the softmax runs over the tokens. Here it runs over the components, so that they
# compete for each token. The logits come from two layers. The first is a *temporal convolution*, which mixes
# each token with the one that stands 1, then 2, then 4 places before it, and appends the results to the
# embedding. The second is self-attention with $K$ heads, which lets each token see the whole sentence.


# %%
class Masks(nn.Module):
    def __init__(self, E: int, K: int, depth: int = 3) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(nn.Linear(E + 8 * level, 32) for level in range(depth))
        self.K, width = K, E + 8 * depth
        self.to_queries_keys_values = nn.Linear(width, 3 * E)
        self.from_token, self.from_heads = nn.Linear(width, K), nn.Linear(E, K, bias=False)

    def forward(self, states: Tensor) -> Tensor:
        n = states.shape[1]
        for level, layer in enumerate(self.convolutions):
            now, earlier = layer(states).chunk(2, dim=-1)
            value, gate = (now + pad(earlier, (0, 0, 2**level, 0))[:, :n]).chunk(2, dim=-1)
            states = torch.cat([states, value.tanh() * gate.sigmoid()], dim=-1)
        parts = self.to_queries_keys_values(states).unflatten(-1, (3, self.K, -1))
        queries, keys, values = parts.permute(2, 0, 3, 1, 4)  # each (B, K, n, E / K)
        heads = scaled_dot_product_attention(queries, keys, values).transpose(1, 2).flatten(2)
        return (self.from_token(states) + self.from_heads(heads)).softmax(-1)  # f: (B, n, K)


# %% [markdown]
# Self-attention alone is blind to word order. So without the convolution, reversing a sentence must do no
# more than reverse its masks. With the convolution the masks must change, which means that DecVAE's content
# encoder, unlike VGVAE's, can see some word order.

# %%
e = torch.randn(1, 7, 50)
for depth in (0, 3):
    masks = Masks(E=50, K=5, depth=depth)
    assert_close(masks(e).sum(-1), torch.ones(1, 7))
    assert torch.allclose(masks(e), masks(e.flip(1)).flip(1), atol=1e-5) == (depth == 0)

# %% [markdown]
# ## Local and global latent vectors
#
# Each space summarises component $k$ in one vector. For content, that is a weighted average of the
# embeddings. For syntax, a bidirectional long short-term memory network (BiLSTM) reads $K f_t^k e_t$, and we
# pool its states $h_t^k$ with the learned position vectors $\rho_t$ of the last chapter. The factor $K$ means
# that an even split leaves the embeddings as they are.
#
# $$r_c^k = \frac{\sum_t f_t^k e_t}{\sum_t f_t^k}, \qquad r_s^k = \frac1{\sqrt n} \sum_t h_t^k \odot \rho_t.$$
#
# Each component then has two latent vectors of $m$ dimensions in each space. The *local* one, $z_c^k$ or
# $z_s^k$, takes its posterior from a linear map of the component's own summary. The *global* one, $z_{c,0}^k$
# or $z_{s,0}^k$, takes it from the mean of all $K$ summaries, which tells the component about the rest of the
# sentence.


# %%
class LocalAndGlobal(nn.Module):
    def __init__(self, K: int, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(2, K, inputs, outputs) / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(2, K, outputs))

    def forward(self, r: Tensor) -> Tensor:
        inputs = torch.stack([r, r.mean(1, keepdim=True).expand_as(r)], dim=1)  # local, then global
        return torch.einsum("bski,skio->bsko", inputs, self.weight) + self.bias  # (B, 2, K, outputs)


# %% [markdown]
# As in VGVAE, the content posteriors are von Mises-Fisher distributions, with a direction $\mu$ and a
# concentration $\kappa$, and the syntax posteriors are Gaussian. Only the syntax side adds position
# embeddings before it computes its masks.


# %%
class ContentEncoder(nn.Module):
    def __init__(self, V: int, E: int, K: int, m: int, scale: float) -> None:
        super().__init__()
        self.embedding, self.masks = nn.Embedding(V, E), Masks(E, K)
        self.to_vmf, self.scale = LocalAndGlobal(K, E, m + 1), scale

    def forward(self, x: Tensor) -> tuple[Tensor, VonMisesFisher]:
        e = self.embedding(x)  # (B, n, E)
        f = self.masks(e)
        r_c = f.mT @ e / f.sum(1)[..., None]  # (B, K, E)
        outputs = self.to_vmf(r_c)
        mu, kappa = normalize(outputs[..., :-1], dim=-1), 1 + self.scale * softplus(outputs[..., -1])
        return f, VonMisesFisher(mu, kappa)


# %%
class SyntaxEncoder(nn.Module):
    def __init__(self, V: int, E: int, K: int, m: int, H: int, longest: int) -> None:
        super().__init__()
        self.embedding, self.positions, self.masks = nn.Embedding(V, E), nn.Embedding(longest, E), Masks(E, K)
        self.rho = nn.Parameter(torch.randn(2, longest, H))
        self.bilstm = nn.LSTM(E, H, batch_first=True, bidirectional=True)
        self.to_gaussian = LocalAndGlobal(K, 2 * H, 2 * m)

    def forward(self, x: Tensor) -> tuple[Tensor, Normal]:
        e = self.embedding(x)
        f = self.masks(e + self.positions.weight[: x.shape[1]])
        B, n, K = f.shape
        weighted = K * f.mT[..., None] * e[:, None]  # (B, K, n, E)
        h = self.bilstm(weighted.flatten(0, 1))[0].unflatten(0, (B, K))  # one pass for each component
        rho = torch.cat([self.rho[0, :n], self.rho[1, :n].flip(0)], dim=-1)
        r_s = (h * rho).sum(2) / n**0.5  # (B, K, 2H)
        mean, log_var = self.to_gaussian(r_s).chunk(2, dim=-1)
        return f, Normal(mean, (log_var / 2).exp())


# %% [markdown]
# Li et al. join the two content vectors of a component by an elementwise product, $z_c^k \odot z_{c,0}^k$. We
# join the two syntax vectors by a sum, $z_s^k + z_{s,0}^k$. The $K$ results, side by side, are $z_c$ and
# $z_s$. By default there are five components of ten dimensions, which makes 50, as in VGVAE. The decoder
# reads nothing else, so the two vectors can be swapped, sampled and decoded like those of any other model.
#
# ## Each component explains its own words
#
# The decoder gives every component a distribution $p_k$ over the words. Component $k$ is responsible for a
# token in proportion to its share $g_t^k$, which is the mean of the content mask and the syntax mask (`f_c`
# and `f_s` in the code):
#
# $$\text{NLL} = -\frac1{n+1} \sum_{t=1}^{n+1} \sum_k g_t^k \log p_k(x_t).$$
#
# Token $n + 1$ marks the end of the sentence. It has no mask, so the components share it evenly.
#
# In our reading, one LSTM reads the previous word and all of $z_s$, and gives a state $a_t$. A small network
# turns component $k$ of $z_c$ into a vector $b_k$, and $p_k$ is a softmax over a linear map of $a_t + b_k$.
# The same network gives each component a key, from which the decoder predicts the masks as $\bar f_t$. When
# it writes a new sentence there are no true masks, so it uses its own prediction:
# $p(x_t) = \sum_k \bar f_t^k\, p_k(x_t)$.


# %%
class Decoder(nn.Module):
    def __init__(self, embedding: nn.Embedding, K: int, m: int, D: int, W: int) -> None:
        super().__init__()
        self.embedding, self.K = embedding, K  # the embedding is shared with the syntax encoder
        self.lstm = nn.LSTM(embedding.embedding_dim + K * m, D, batch_first=True)
        self.from_state = nn.Linear(D, W)
        self.from_content = nn.Sequential(nn.Linear(m + K, D), nn.ReLU(), nn.Linear(D, 2 * W))
        self.to_words = nn.Linear(W, embedding.num_embeddings)

    def forward(self, x: Tensor, z_c: Tensor, z_s: Tensor, g: Tensor) -> tuple[Tensor, Tensor]:
        (B, n), K = x.shape, self.K
        previous, targets = pad(x, (1, 0), value=BOS), pad(x, (0, 1), value=EOS)  # (B, n + 1)
        inputs = torch.cat([self.embedding(previous), z_s[:, None].expand(B, n + 1, -1)], dim=-1)
        a = self.from_state(self.lstm(inputs)[0])  # (B, n + 1, W)
        which = torch.eye(K).expand(B, K, K)  # tells the network which component it is reading
        b, keys = self.from_content(torch.cat([z_c.view(B, K, -1), which], dim=-1)).chunk(2, dim=-1)
        log_p = self.to_words(a[:, :, None] + b[:, None]).log_softmax(-1)  # (B, n + 1, K, V)
        log_p = log_p.take_along_dim(targets[..., None, None], dim=-1)[..., 0]  # of the true words
        NLL = -(pad(g, (0, 0, 0, 1), value=1 / K) * log_p).sum(-1).mean(1)
        f_bar = (a[:, :n] @ keys.mT).softmax(-1)
        return NLL, f_bar


# %% [markdown]
# The masks are computed from the sentence, so they could carry information about its words past the latent
# vectors. To prevent that, each space pays the Kullback-Leibler (KL) divergence between its masks and the
# decoder's prediction of them:
#
# $$\text{KL}_f = \frac1n \sum_t \sum_k f_t^k \ln \frac{f_t^k}{\bar f_t^k}.$$
#
# Competition brings a second danger. A component that gets more tokens learns faster, and so wins still more,
# until the others are idle. We therefore add a penalty that the paper lacks. It looks only at each
# component's share $\pi_k$ of the tokens of a whole batch, so single tokens remain free to choose:
#
# $$\text{imbalance} = \text{KL}(\text{an even split} \,\|\, \pi) = -\frac1K \sum_k \ln (K \pi_k).$$


# %%
def mask_kl(f: Tensor, f_bar: Tensor) -> Tensor:
    return (f * (f / f_bar).log()).sum(-1).mean(1)


def imbalance(f: Tensor) -> Tensor:
    pi = f.mean((0, 1))
    return -(len(pi) * pi).log().mean()


# %% [markdown]
# Both are divergences between categorical distributions, so PyTorch can check them.

# %%
f, f_bar = torch.randn(2, 4, 7, 5).softmax(-1)
assert_close(mask_kl(f, f_bar), kl_divergence(Categorical(f), Categorical(f_bar)).mean(1))
assert_close(imbalance(f), kl_divergence(Categorical(torch.ones(5)), Categorical(f.mean((0, 1)))))

# %% [markdown]
# ## Splitting the KL divergence in three
#
# DecVAE's other idea is to make the syntax dimensions independent of each other. Write
# $u = (z_s^k, z_{s,0}^k)$ for the syntax vectors of one component, and $u_d$ for one dimension of $u$. If we
# average its posterior over the $N$ training sentences, we get the *aggregate posterior*
# $q(u) = \frac1N \sum_x q(u \mid x)$, which is the cloud that all sentences make together. Its marginals are
# $q(u_d)$.
#
# **1. Multiply and divide** by $q(u)$ and by $\prod_d q(u_d)$. The prior is a product, $\prod_d p(u_d)$, so
#
# $$\frac{q(u \mid x)}{p(u)} = \frac{q(u \mid x)}{q(u)} \cdot \frac{q(u)}{\prod_d q(u_d)} \cdot \prod_d \frac{q(u_d)}{p(u_d)}.$$
#
# **2. Take logarithms, and average** over $x$ and $u \sim q(u \mid x)$. The left side becomes the usual KL
# term.
#
# **3. Name the three terms.** The first is the mutual information of [03_vae](03_vae.ipynb). The other two do
# not mention $x$, so their average is over $q(u)$ alone, which makes each a KL:
#
# $$\mathbb E_x \text{KL}\big(q(u \mid x) \,\|\, p(u)\big) = \underbrace{I(x; u)}_\text{information}
# + \underbrace{\text{KL}\big(q(u) \,\|\, \textstyle\prod_d q(u_d)\big)}_\text{total correlation, TC}
# + \sum_d \underbrace{\text{KL}\big(q(u_d) \,\|\, p(u_d)\big)}_\text{dimension-wise KL}.$$
#
# If we raised the weight of the whole divergence, we would also squeeze out the information, which we want to
# keep. So DecVAE raises only the weight of the middle term, by a factor $\beta$. That term, the *total
# correlation* (TC), is zero exactly when the dimensions are independent.
#
# **4. Estimate $q(u)$ from a batch** of $M$ sentences. A sample $u_i$ is far likelier under its own sentence
# than under any other, so that sentence must count as just the one in $N$ that it is. The other $M - 1$
# stand for the remaining $N - 1$:
#
# $$q(u_i) \approx \sum_j w_{ij}\, q(u_i \mid x_j), \qquad w_{ii} = \frac1N, \quad w_{ij} = \frac{N-1}{N(M-1)}.$$


# %%
def split_kl(q: Normal, u: Tensor, N: int) -> tuple[Tensor, Tensor, Tensor]:
    M = len(u)  # u is (M, K, dimensions), and the results are summed over the components
    log_w = torch.full((M, M), (N - 1) / (N * (M - 1))).fill_diagonal_(1 / N).log()
    log_q = q.log_prob(u[:, None])  # (M, M, K, dimensions): sample i under the posterior of sentence j
    own = q.log_prob(u).sum((1, 2))
    joint = (log_w[..., None] + log_q.sum(-1)).logsumexp(1).sum(1)
    marginals = (log_w[..., None, None] + log_q).logsumexp(1).sum((1, 2))
    prior = Normal(0, 1).log_prob(u).sum((1, 2))
    return (own - joint).mean(), (joint - marginals).mean(), (marginals - prior).mean()


# %% [markdown]
# We can test this on a case where the answer is known. Let the aggregate posterior be a Gaussian with unit
# variances and a correlation of 0.6, and call its covariance $\Sigma$. To get that, we give each posterior
# the variance 0.2, and draw the means with the rest of the covariance. The total correlation is then
# $-\frac12 \ln \det \Sigma$, and the dimension-wise divergence is 0. The three parts must also add up to the
# closed form of the whole divergence.

# %%
Sigma = torch.tensor([[1.0, 0.6], [0.6, 1.0]])
q = Normal(MultivariateNormal(torch.zeros(2), Sigma - 0.2 * torch.eye(2)).sample((3000, 1)), 0.2**0.5)
information, TC, by_dimension = split_kl(q, q.sample(), N=10**6)
assert_close(TC, -Sigma.logdet() / 2, atol=0.04, rtol=0)
assert_close(by_dimension, torch.tensor(0.0), atol=0.02, rtol=0)
whole = kl_divergence(q, Normal(0, 1)).sum(-1).mean()
assert_close(information + TC + by_dimension, whole, atol=0.06, rtol=0)

# %% [markdown]
# That test had two dimensions and 3,000 sentences. By default, training has 20 dimensions and 60 sentences,
# and there the estimate is much worse. We come back to this once the model is complete.
#
# ## The whole model
#
# The closed-form divergence $\text{KL}_s$ already holds the total correlation once, so we add $\beta - 1$
# more of it. The mask divergence gets the weight $\gamma$. With the last two terms summed over both spaces,
# the loss of a sentence is
#
# $$\begin{aligned} J = {} & \text{NLL} + \lambda_c \text{KL}_c + \lambda_s \text{KL}_s + \lambda_\text{PRL} \text{PRL} + \lambda_\text{DPL} \text{DPL} + \lambda_\text{WPL} \text{WPL} \\
# & + \lambda_s (\beta - 1)\, \text{TC} + \gamma\, \text{KL}_f + \lambda_\text{balance}\, \text{imbalance}. \end{aligned}$$
#
# The first line is VGVAE's loss. We repeat the last chapter's function for DPL, and take the network for WPL
# from the library, since it has not changed.


# %%
def dpl(mu: Tensor, delta: float) -> Tensor:
    first, second = normalize(mu).chunk(2)
    cosines = first @ second.T
    positive, cosines = cosines.diagonal().repeat(2), torch.cat([cosines, cosines.T])
    negative = cosines.masked_fill(cosines >= positive[:, None], -torch.inf).amax(1)
    return (delta - positive + negative).clamp(min=0)


# %%
class OurDecVAE(nn.Module):
    def __init__(self, config: DecVAE.config_class, V: int) -> None:
        super().__init__()
        E, K, D, longest = config.embedding_size, config.components, config.decoder_size, config.max_length
        self.config, self.m = config, config.vector_size // K
        self.content = ContentEncoder(V, E, K, self.m, config.concentration_scale)
        self.syntax = SyntaxEncoder(V, E, K, self.m, config.encoder_size, longest)
        self.decoder = Decoder(self.syntax.embedding, K, self.m, D, config.output_size)
        self.word_position = WordPosition(E, config.vector_size, D, longest)

    def forward(self, x: Tensor, N: int) -> dict[str, Tensor]:
        config = self.config
        (f_c, q_c), (f_s, q_s) = self.content(x), self.syntax(x)
        u = q_s.rsample()  # (B, 2, K, m): local and global
        z_s = u.sum(1).flatten(1)
        z_c = self.m * q_c.rsample().prod(1).flatten(1)  # scaled, so that each entry is about 1
        g = (f_c + f_s) / 2

        NLL, f_bar = self.decoder(x, z_c, z_s, g)
        PRL, _ = self.decoder(x, partners(z_c), z_s, g)
        DPL = dpl(q_c.loc.prod(1).flatten(1), config.margin)
        WPL = self.word_position(self.syntax.embedding(x), z_s, torch.ones_like(x).bool())
        KL_c = q_c.kl_to_uniform().sum((1, 2))
        KL_s = kl_divergence(q_s, Normal(0, 1)).sum((1, 2, 3))
        KL_f = mask_kl(f_c, f_bar) + mask_kl(f_s, f_bar)
        mean, std, u = (part.transpose(1, 2).flatten(2) for part in (q_s.mean, q_s.stddev, u))  # (B, K, 2m)
        _, TC, _ = split_kl(Normal(mean, std), u, N)

        J = NLL + config.kl_content * KL_c + config.kl_syntax * KL_s
        J = J + config.prl * PRL + config.dpl * DPL + config.wpl * WPL
        J = J + config.kl_syntax * (config.beta - 1) * TC + config.gamma * KL_f
        J = J + config.balance * (imbalance(f_c) + imbalance(f_s))
        auxiliary = {"prl": PRL, "dpl": DPL, "wpl": WPL}
        divergences = {"kl_content": KL_c, "kl_syntax": KL_s, "mask_kl": KL_f, "total_correlation": TC}
        return {"loss": J, "nll": NLL} | auxiliary | divergences


# %% [markdown]
# ### It is the library's model
#
# As in the last chapter, we make an untrained library model and a batch of twelve-token pairs from the
# built-in corpus, and we copy the library's weights into our layers.

# %%
config = DecVAE.config_class(pooling="positions", negatives="semi-hard", concentration_scale=100, balance=1)
pairs = [pair for pair in corpora.load_pair_corpus("synthetic").train if {*map(len, pair.sides)} == {12}]
library = untrained(DecVAE, config, pairs).eval()
batch = library.prepare(pairs).batch(np.arange(16), library.device)

model, reader = OurDecVAE(config, len(library.vocabulary)), library.syntax_reader
positions, *attention = reader.attention.parameters()
sources = {
    model.content: [*library.content_reader.parameters(), *library.content_head.parameters()],
    model.syntax.embedding: reader.embedding.parameters(),
    model.syntax.positions: [positions],
    model.syntax.masks: attention,
    model.syntax.bilstm: [*reader.pooling.forwards.parameters(), *reader.pooling.backwards.parameters()],
    model.syntax.to_gaussian: library.syntax_head.parameters(),
    model.decoder.lstm: library.decoder.lstm.parameters(),
    model.decoder.from_state: library.decoder.to_output.parameters(),
    model.decoder.from_content: library.decoder.layers.parameters(),
    model.decoder.to_words: library.decoder.softmax.parameters(),
    model.word_position: library.word_position.parameters(),
}
model.syntax.rho.data.copy_(reader.pooling.positions)
for layer, weights in sources.items():
    for ours, theirs in zip(layer.parameters(), weights, strict=True):
        ours.data.copy_(theirs)

# %% [markdown]
# With the same random seed, both models draw the same samples, so every term of the loss must agree.

# %%
torch.manual_seed(0)
ours = {name: term.mean() for name, term in model(batch.words, N=batch.corpus_size).items()}
torch.manual_seed(0)
[update] = library.stages(batch, progress=1.0)
theirs = {name: update.terms[name] for name in ours}
assert_close(ours, theirs, atol=2e-5, rtol=2e-6)
pd.DataFrame({"ours": ours, "library": theirs}).map(Tensor.item).round(3)

# %% [markdown]
# The two columns are equal. The library computes the $K$ softmaxes in a faster way
# ([18_speed](18_speed.ipynb)), so this also checks that its shortcut changes nothing.
#
# ## Three faults, and the options that answer them
#
# The model as we have built it has three faults that stand in the way of a fair test. Each has an option in
# the library. The options are off by default, and the profiles for real data turn all three on.
#
# ### The estimate of the total correlation saturates: `estimator: fit`
#
# When the posteriors are narrow, no other sentence of the batch comes near a sample $u_i$. The estimate of
# $q(u_i)$ is then just $q(u_i \mid x_i)/N$, so the first of the three terms stops at its ceiling, $\ln N$.
# All further information is counted as total correlation, whether or not the dimensions depend on each other.
# A penalty on that estimate mostly squeezes out information, which is what the split was meant to avoid.
#
# With `estimator: fit`, the library instead fits one Gaussian to the batch's aggregate posterior. Its
# covariance $\Sigma$ is the covariance of the means plus the average variance, and its total correlation has
# a closed form, which you will derive in the first exercise. We compare the two estimators at the sizes of
# training, with 20 dimensions and 60 sentences.

# %%
estimates = {}
for correlation in (0.0, 0.3, 0.6):
    Sigma = torch.full((20, 20), correlation).fill_diagonal_(1)
    means = MultivariateNormal(torch.zeros(20), Sigma - 0.05 * torch.eye(20)).sample((60, 1))
    q = Normal(means, 0.05**0.5)
    estimates[correlation] = {
        "true TC, nats": Sigma.inverse().logdet() / 2,
        "estimator: split": split_kl(q, q.sample(), N=100_000)[1],
        "estimator: fit": fitted_total_correlation(Gaussian(q.mean, q.variance.log())),
    }
pd.DataFrame(estimates).map(Tensor.item).T.rename_axis("correlation").round(1)

# %% [markdown]
# The split gives a large value that hardly responds to the true dependence. The fit is somewhat too high,
# because 60 sentences show some correlation by chance, but it follows the truth. Its limit is that it sees
# only linear dependence.
#
# ### The predicted masks can see the target word: `mask_sees_word: false`
#
# The LSTM decoder predicts $\bar f_t$ from the words before $t$. The paper's cheaper variants have a decoder
# that predicts a bag of words, and it has no such state, so by default it predicts $\bar f_t$ from the word
# $x_t$ itself. Each component can then take over a fixed part of the vocabulary at no cost in $\text{KL}_f$.
# The mask gives away up to $\ln K$ nats about each word, and the NLL falls although the latent vectors have
# learnt nothing. With `mask_sees_word: false`, that decoder predicts one mask for the whole sentence from the
# latent vectors alone, so the model pays for whatever a mask reveals. The option has no effect on the LSTM
# decoder.
#
# ### Equal weights do not give equal rates: `syntax_rate`
#
# The *rate* of a model is its $\text{KL}_s$, the number of nats that it spends on the syntax vector. DecVAE
# has twice as many Gaussian dimensions as VGVAE, and a penalty on top. So the same $\lambda_s$ gives the two
# models different rates, and a difference in their scores could come from that alone. Setting `syntax_rate`
# to a number $C$ replaces the term $\lambda_s \text{KL}_s$ by
#
# $$\lambda_s\, \big|\text{KL}_s - C\big|,$$
#
# which pulls either model towards $C$ nats per sentence. The default, $C = 0$, is the ordinary loss.
#
# ## Training
#
# DecVAE gets the same data, steps and loss weights as VGVAE. Its BiLSTM runs once for each component, so the
# `quick` profile makes it narrower (`encoder_size`). These are the settings in which this run differs from
# the library's defaults.

# %%
views.config_table(settings.configs("decvae")[0]).frame.query("`this run` != default")

# %%
runs = experiments.run_row(settings, li.DECVAE)
li.plot_training(runs[0].record)

# %% [markdown]
# The curves read as VGVAE's did. On the right, the model has separated the spaces if the orange line is high
# and the blue one is near zero. Next we ask whether all components are in use, and whether the masks are
# sharp.

# %%
li.plot_usage(runs[0].record)

# %% [markdown]
# In the first two panels each band is a component, so equal heights mean equal use. The third panel shows the
# entropy of the masks, which is 0 if every token goes to a single component. A line near the dotted one, at
# $\ln K$, means that every token is spread over all components, so that attention does little. Here are the
# masks of one sentence.

# %%
li.plot_masks(runs[0].model, sentence)

# %% [markdown]
# Each column adds up to 1. A dark cell is a token that one component has claimed, and a pale column is a
# token that is shared evenly.
#
# The next cell trains VGVAE for comparison. With `full_study`, it also trains every row of the paper
# and all the experiments below, which takes many hours on one core.

# %%
records = experiments.run_study(settings, li.ROWS)
records = records or [run.record for run in runs + experiments.run_row(settings, li.VGVAE)]
li.run_short(settings, li.SWEEP_ROWS)
li.ablation_table(records)

# %% [markdown]
# The next two chapters explain these scores. In short, the content vector should follow people's ratings of
# meaning on the semantic textual similarity benchmark (STS-B), and the syntax vector should not. The syntax
# vector should be the better one at finding a sentence with the same parse tree (neighbour F1). The built-in
# corpus is too easy to tell the two models apart, so we turn to real data.
#
# ## On real data
#
# The recorded runs give DecVAE a fair test. Both models have BiLSTMs of the same width, are pulled towards the
# same rate, and train for two epochs. DecVAE has the fitted estimator, and its masks cannot see the target
# word. Only the rows named "the paper's recipe" keep the paper's own weights and mean pooling.
#
# ### Do the new parts do what they are meant to?
#
# The paper never removes its own new parts, so it cannot say which of them matter. We take them out one at a
# time. Without attention, every component gets an equal share of every token. Without total correlation,
# $\beta = 1$. To see whether the components specialise, we measure the mutual information $I$ between a token
# and the component that takes it, and the same for the token's part-of-speech tag.

# %%
recorded = experiments.real_records(settings)
li.component_table(recorded)

# %% [markdown]
# The penalty works: it removes most of the total correlation, at about the same rate. The masks depend on
# $\gamma$. At the tuned $\gamma = 1$ they are nearly flat, and attention does almost nothing. At the paper's
# $\gamma = 0.2$ the components do specialise. They divide the vocabulary among them, only partly by part of
# speech, and the content vector pays for it.
#
# With all of the paper's weights, our DecVAE's content vector collapses, although VGVAE's survives them. The
# cause is that each sentence is pushed away from its *nearest* negative, for semi-hard negatives alone prevent
# the collapse, as the last row shows. We use a higher learning rate and looser paraphrases than the paper does,
# so this need not have happened to its authors.
#
# Here are the masks of the DecVAE that ships with the library. They are flat too, so that model is in effect a
# VGVAE with a penalty added.

# %%
li.plot_masks(synsem.load("decvae"), sentence)

# %% [markdown]
# ### Does DecVAE beat VGVAE?
#
# That a part does its job does not show that the job is worth doing. Here are the scores of the tuned rows.

# %%
li.ablation_table(recorded)

# %% [markdown]
# A difference between two rows means something only if it is well above the spread of the seeds, which
# follows the ± sign. The findings at the end of the chapter make that comparison.
#
# ### Which auxiliary loss does the work?
#
# These rows have word-average encoders and the bag-of-words decoder, and each is named after the losses that
# it has. *ALL* means all three. The paper discusses the first row, which has none, but leaves it out of its
# table.

# %%
li.similarity_table(recorded, li.LOSS_ROWS)

# %% [markdown]
# The rows that have DPL score far higher in the content columns than the rows that lack it. So it is DPL that
# puts meaning into the content vector.
#
# ### Do $K$, $\beta$ and $\gamma$ matter?
#
# Each point below is a shorter run, with one seed, that changes one setting. It is scored on the
# development set.

# %%
sweeps = synsem.results().query("split == 'dev' and measure in ['syntax_f1', 'content_f1']")
sweeps = sweeps[sweeps.row.isin([row.name for row in li.SWEEP_ROWS])].copy()
sweeps[["setting", "level"]] = sweeps.row.str.split(expand=True)
sweeps = sweeps.assign(space=sweeps.measure.str.removesuffix("_f1")).sort_values("level", key=pd.to_numeric)
colours = {"syntax": "tab:blue", "content": "tab:orange"}
grid = sns.catplot(
    sweeps,
    x="level",
    y="value",
    hue="space",
    col="setting",
    kind="point",
    palette=colours,
    sharex=False,
    height=2.7,
)
_ = grid.set_axis_labels("value of the setting", "neighbour F1, %").set_titles("{col_name}")

# %% [markdown]
# The number of components and $\gamma$ make little difference, even at $K = 1$, where there is no attention
# left. A very large $\beta$ does harm, and no value of it clearly helps.
#
# ## Findings and limits

# %%
Markdown(li.decvae_verdict(recorded))

# %%
Markdown(li.loss_verdict(recorded))

# %% [markdown]
# - These runs last two epochs, while the papers train for many. In one run of twice the steps, DecVAE's content
#   vector makes up most of its gap to VGVAE's ([19_scoreboard](19_scoreboard.ipynb)), so it may only be slower.
# - Total correlation makes the syntax dimensions independent of each other. Nothing in it keeps meaning out
#   of the syntax vector.
# - Our batches hold pairs of one length, so we estimate the dependence among sentences of that length only.
# - One LSTM decoder serves all components. A reading with $K$ separate decoders could behave differently.
#
# ## Change it
#
# Nothing in the loss asks for sharp masks, so let us ask for them. We add the mean entropy of the masks as
# one more term, for each space:
#
# $$J' = J - \lambda_\text{sharp}\, \frac1n \sum_t \sum_k f_t^k \ln f_t^k.$$
#
# The library's `penalty` method returns the second line of $J$, together with the terms to log. So we
# subclass the model and add our term there.


# %%
class SharpDecVAE(DecVAE):
    def penalty(self, batch: tuple, q: tuple, decoded: tuple) -> tuple[Tensor, dict[str, Tensor]]:
        lambda_sharp = 1.0
        penalty, terms = super().penalty(batch, q, decoded)
        real = batch.words != 0  # the library pads its batches with 0
        for space in ("content", "syntax"):
            log_f = q.readings[space].log_masks  # (B, n, K)
            entropy = -(log_f.exp() * log_f).sum(-1)
            penalty = penalty + lambda_sharp * (entropy * real).sum(1) / real.sum(1)
        return penalty, terms


# %% [markdown]
# We train it on the built-in corpus, which takes less than a minute, and set it beside the original.

# %%
small = "smoke" if settings.profile == "smoke" else "quick"
budget = {"profile": small, "output_dir": settings.output_dir, "runs_dir": settings.runs_dir}
original, sharp = synsem.train("decvae", **budget), synsem.train(SharpDecVAE, **budget)
synsem.compare(original, sharp).round(1)

# %%
li.plot_masks(sharp.model, sentence)

# %% [markdown]
# The figure shows whether the components now claim tokens, and the table shows whether the vectors are any
# better for it. Look at whether the components divide the tokens by kind of word or by position, and whether
# one of them takes more than its share. Each row is one seed, so try `seed=1` before you trust a small
# difference. You can also pass any of the three options to `synsem.train`, as in `estimator="fit"` or
# `syntax_rate=50`.

# %% [markdown]
# ## Exercises
#
# **1. The total correlation of any Gaussian.** The check above had unit variances. Derive TC for any
# covariance $\Sigma$, from its definition. A Gaussian's entropy $-\mathbb E[\ln q]$ is
# $\frac12 \ln \det \Sigma$ plus a constant for each dimension.


# %% tags=["exercise"]
def total_correlation(Sigma: Tensor) -> Tensor | None:
    return None  # your answer


# %% tags=["check"]
Sigma = torch.tensor([[4.0, 1.0, 0.5], [1.0, 1.0, 0.3], [0.5, 0.3, 2.0]])
joint, apart = (MultivariateNormal(torch.zeros(3), c) for c in (Sigma, Sigma.diag().diag()))
views.check(total_correlation(Sigma), kl_divergence(joint, apart), hint="Each marginal has an entropy too.")

# %% [markdown] tags=["solution"]
# <details><summary>A solution</summary>
#
# ```python
# def total_correlation(Sigma: Tensor) -> Tensor:
#     return (Sigma.diag().log().sum() - Sigma.logdet()) / 2
# ```
#
# TC is the marginals' entropies less the joint one. Stretching a dimension changes both alike, so TC sees
# only the correlations.
# </details>

# %% [markdown]
# **2. Which mask does the loss want?** Take one token and one mask $f$, and hold the decoder fixed. The part
# of the loss that depends on the mask is $-\sum_k f^k \log p_k + \gamma\, \text{KL}(f \,\|\, \bar f)$, where
# $p_k$ is component $k$'s probability of the token. Find the cheapest $f$ in closed form. The check tries
# many masks at random.


# %% tags=["exercise"]
def best_mask(p: Tensor, f_bar: Tensor, gamma: float) -> Tensor | None:
    return None  # your answer


# %% tags=["check"]
p, f_bar = torch.tensor([0.05, 0.4, 0.1]), torch.tensor([0.5, 0.2, 0.3])
tries = Dirichlet(torch.ones(3)).sample((100_000,))
paid = (-tries * p.log() + 2 * tries * (tries / f_bar).log()).sum(-1)
views.check(best_mask(p, f_bar, 2), tries[paid.argmin()], tolerance=0.01, hint="Write it all as one KL.")

# %% [markdown] tags=["solution"]
# <details><summary>A solution</summary>
#
# ```python
# def best_mask(p: Tensor, f_bar: Tensor, gamma: float) -> Tensor:
#     return (f_bar.log() + p.log() / gamma).softmax(-1)
# ```
#
# Up to a constant, the cost is $\gamma$ times the KL from $f$ to the distribution that is proportional to
# $\bar f^k p_k^{1/\gamma}$. At $\gamma = 1$ that is Bayes' rule. A large $\gamma$ ties the mask to the
# decoder's guess, and a small one gives each token to the component that explains it best. </details>
