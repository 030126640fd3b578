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
# [VGVAE](11_vgvae.ipynb) treats each of its two vectors as one lump. DecVAE (Li et al. 2021, *A Deep
# Decomposable Model for Disentangling Syntax and Semantics in Sentence Representation*) cuts each into $K$
# *components*, lets attention decide which words feed which, and penalises dependence among the syntax
# dimensions. **Does that part syntax from meaning any better, and if so, which piece earns it?**
#
# The paper has no code that we could find, and gives neither $K$ nor most sizes. So this is one reading of
# it, and we say where we chose. PRL, DPL and WPL stay as they were.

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
from torch import Tensor
from torch.distributions import Dirichlet, MultivariateNormal, kl_divergence
from torch.testing import assert_close

from synsem import load
from synsem.lab.experiments import Settings, real_records, run_row, run_study
from synsem.lab.studies import decvae as li
from synsem.lab.studies.decvae import (
    decvae_verdict,
    loss_verdict,
    plot_masks,
    plot_training,
    plot_usage,
    run_short,
)
from synsem.lab.views import check, config_table, decvae_diagram, show
from synsem.models import (
    ComponentLinear,
    DecVAE,
    MaskAttention,
    TemporalConvolution,
    content_vector,
    imbalance,
    log_normalisers,
    mask_kl,
    mixture_weights,
    split_kl,
    syntax_vector,
    weighted_average,
)
from synsem.nn import Gaussian, kl_to_standard_normal, reparameterise

settings = Settings.from_notebook(globals())
sentence = "The old dog chases the cats in the garden."
_ = torch.manual_seed(0)

# %% [markdown]
# ## The plan
#
# Follow component $k$ from left to right. Each space has an attention layer of its own, which gives every
# token $t$ a share $f_t^k$ in that component. The encoder reads the embeddings $e_t$ weighted by those
# shares. The decoder has to give back both the words and the shares. As in the last notebook, the paper
# and the code write $y$ for the content $z_c$, and $z$ for the syntax $z_s$.

# %%
decvae_diagram()

# %% [markdown]
# ## Masks: sharing out the tokens
#
# A token's shares, its *mask*, add up to 1 over the components: $f_t = \text{softmax}_k(\text{logits}_t)$.
# The softmax runs over $k$, not over $t$ as attention's usually does, so the components compete for each
# token.
#
# The logits come from two layers. A *temporal convolution* lets each token see the few before it. Then
# self-attention with $K$ heads lets it see the whole sentence. Only the syntax side adds position embeddings.

# %%
show(TemporalConvolution.forward, MaskAttention.forward)

# %% [markdown]
# Self-attention alone is blind to order. So with no positions and no convolution, reversing a sentence must
# only reverse its masks. With the convolution it must not, which means that DecVAE's content encoder, unlike
# VGVAE's, can see some word order.

# %%
embedded, real = torch.randn(1, 7, 50), torch.ones(1, 7, dtype=torch.bool)
for convolution in (False, True):
    attention = MaskAttention(50, components=5, convolution=convolution)
    masks, mirrored = attention(embedded, real).exp(), attention(embedded.flip(1), real).exp().flip(1)
    assert_close(masks.sum(-1), torch.ones(1, 7))
    assert torch.allclose(masks, mirrored, atol=1e-5) != convolution

# %% [markdown]
# ## Local and global latents
#
# Each space sums up component $k$ in a vector $r^k$. For content that is the average of the embeddings,
# weighted by $f_t^k$. For syntax it is the pooled states of a BiLSTM that reads $f_t^k e_t$. A linear map of
# $r^k$ gives the posterior of a *local* latent, $z_c^k$ or $z_s^k$. A map of the mean of all $K$ summaries
# gives that of a *global* one, $z_{c,0}^k$ or $z_{s,0}^k$, which tells the component about the rest of the
# sentence. As in VGVAE, content latents are vMF, and syntax latents Gaussian.

# %%
show(weighted_average, ComponentLinear.forward)

# %% [markdown]
# Li et al. join the content latents by an elementwise product, $z_c^k \odot z_{c,0}^k$. We join the syntax
# latents by a sum, $z_s^k + z_{s,0}^k$. The $K$ results in a row are $z_c$ and $z_s$: by default five
# components of ten dimensions, so 50, as in VGVAE. The decoder reads nothing else, so the two vectors can be
# swapped, sampled and decoded like any other model's.

# %%
show(content_vector, syntax_vector)

# %% [markdown]
# ## Each component explains its own words
#
# The decoder gives every component a distribution $p_k$ over words. Component $k$ answers for a token in
# proportion to its share $g_t^k$, the mean of the two spaces' masks:
#
# $$\text{NLL} = -\frac1n \sum_t \sum_k g_t^k \log p_k(x_t).$$
#
# The masks are computed from the sentence, so they could smuggle words past the latents. The decoder must
# therefore predict them too, as $\bar f_t$, at a cost of
# $\gamma \cdot \frac1n \sum_t \text{KL}(f_t \,\|\, \bar f_t)$ for each space, where $\gamma$ is a weight. To
# write a sentence, it mixes its own guesses: $p(x_t) = \sum_k \bar f_t^k\, p_k(x_t)$. In the code, the axis
# `R` has one entry for the NLL and one for PRL.

# %%
show(DecVAE.surprise, mask_kl)

# %% [markdown]
# Taken literally, that is $K$ decoders and $K$ softmaxes for every token. We run one LSTM, which reads all of
# $z_s$, and make component $k$'s logits a sum $a_t + b_k$: one part from the LSTM's state, and one from the
# component's content. The denominators, which are sums over the words $w$, then factor,
#
# $$\sum_w e^{a_{tw} + b_{kw}} = \sum_w e^{a_{tw}}\, e^{b_{kw}},$$
#
# and all of them together are one small matrix product.

# %%
show(log_normalisers)

# %% [markdown]
# The check forms every sum $a_t + b_k$, and normalises each by itself.

# %%
a, b = torch.randn(2, 7, 1000), torch.randn(2, 5, 1000)  # (B, T, V) and (B, K, V)
one_by_one = (a[:, :, None] + b[:, None]).logsumexp(-1)
assert_close(log_normalisers(a.clone(), b.clone()), one_by_one)

# %% [markdown]
# Competition has a danger. A component that gets more tokens learns faster, and so wins still more, until the
# others are idle. We add a penalty that the paper lacks, with the weight `balance`. It looks only at each
# component's share $s_k$ of a whole batch's tokens, so single tokens remain free to choose:
#
# $$\text{imbalance} = \text{KL}(\text{an even split} \,\|\, s) = -\frac1K \sum_k \ln (K s_k).$$

# %%
show(imbalance)

# %% [markdown]
# ## Splitting the KL in three
#
# Write $u = (z_s^k, z_{s,0}^k)$ for one component's syntax latents, with dimensions $u_d$. Average its
# posterior over the $N$ training sentences, and you have the *aggregate posterior* $q(u) = \frac1N \sum_x q(u
# \mid x)$: the cloud that all sentences make together. Its marginals are $q(u_d)$.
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
# Raising the whole KL's weight would also squeeze out information, which we want to keep. DecVAE raises only
# the weight of the middle term, by a factor $\beta$. The *total correlation* is zero exactly when the
# dimensions are independent.
#
# **4. Estimate $q(u)$ from a batch** of $M$ sentences. A sample $u_i$ is far likelier under its own sentence
# than under any other, so that sentence must count as just the one in $N$ that it is. The other $M - 1$
# stand for the remaining $N - 1$:
#
# $$q(u_i) \approx \sum_j w_{ij}\, q(u_i \mid x_j), \qquad w_{ii} = \frac1N, \quad w_{ij} = \frac{N-1}{N(M-1)}.$$

# %%
show(mixture_weights, split_kl)

# %% [markdown]
# We can test this where the answer is known. Let the aggregate be a Gaussian with unit variances and
# correlation 0.6, whose covariance we call $\Sigma$: each posterior has variance 0.2, and the means are drawn
# with the rest. Its total correlation is $-\frac12 \ln \det \Sigma$, and its dimension-wise KL is 0. The
# three parts must also add up to the closed-form KL.

# %%
sigma, noise = torch.tensor([[1.0, 0.6], [0.6, 1.0]]), 0.2
means = torch.randn(3000, 1, 2) @ torch.linalg.cholesky(sigma - noise * torch.eye(2)).T
q = Gaussian(means, torch.full_like(means, noise).log())
parts = {name: part.mean() for name, part in split_kl(q, reparameterise(q), 10**6)._asdict().items()}
assert_close(parts["total_correlation"], -sigma.logdet() / 2, atol=0.04, rtol=0)
assert_close(parts["dimension_kl"], torch.tensor(0.0), atol=0.02, rtol=0)
assert_close(sum(parts.values()), kl_to_standard_normal(q).mean(), atol=0.06, rtol=0)

# %% [markdown]
# That was two dimensions and 3,000 sentences. By default, training has 20 dimensions and 60 sentences, too
# few to cover the space, so there the estimate is rough, and can fall below zero although the true value
# cannot.
#
# The closed-form KL already holds the total correlation once. So to VGVAE's loss we add $\beta - 1$ more of
# it, and the terms for the masks. With TC summed over the components, and the last two terms over the spaces,
#
# $$J = J_\text{VGVAE} + \lambda_s (\beta - 1)\, \text{TC} + \gamma\, \text{KL}_\text{masks} + w_\text{balance}\, \text{imbalance}.$$

# %%
show(DecVAE.penalty)

# %% [markdown]
# ## Training
#
# DecVAE gets VGVAE's data, steps and loss weights. Its BiLSTM runs once per component, so the profiles for
# a CPU make it narrower (`encoder_size`).

# %%
config_table(settings.configs("decvae")[0])

# %% [markdown]
# The curves read as VGVAE's did. On the right, we want orange high and blue near zero.

# %%
runs = run_row(settings, li.DECVAE)
plot_training(runs[0].record)

# %% [markdown]
# Are all components in use, and are the masks sharp? Each band is a component, so equal heights mean equal
# use. A mask's entropy is 0 if its token goes to one component. Near the dotted line, at $\ln K$, it means
# that each token is simply spread over all components, so that attention does little.

# %%
plot_usage(runs[0].record)

# %% [markdown]
# These are the masks of one sentence. Each column adds up to 1, and a dark cell is a token that one
# component has claimed.

# %%
plot_masks(runs[0].model, sentence)

# %% [markdown]
# With `full_study`, the next cell trains every DecVAE row of the paper and all the experiments below, which
# takes a few hours on one core. Otherwise it trains only the rival.

# %%
records = run_study(settings, [li.VGVAE, *li.DECVAE_ROWS, *li.ABLATIONS])
records = records or [run.record for run in runs + run_row(settings, li.VGVAE)]
run_short(settings, li.SWEEP_ROWS)
li.ablation_table(records)

# %% [markdown]
# The next two notebooks explain these scores. In short: the content vector should follow ratings of meaning
# (STS-B) while the syntax vector should not, and the syntax vector should be the better parser (F1).
#
# ## On real data
#
# First, the masks of the shipped model, which learnt from real paraphrases. They are nearly flat, and
# their entropy on dev lies on the dotted line: all components are in use, but attention does almost nothing.

# %%
plot_masks(load("decvae"), sentence)

# %%
recorded = real_records(settings)
plot_usage(next(record for record in recorded if (record.kind, record.model) == ("shipped", "decvae")))

# %% [markdown]
# ### Does DecVAE beat VGVAE?
#
# The paper never removes its own new parts, so it cannot say which of them matter. We take them out one at a
# time. Without attention, every component gets an equal share of every token. Without total correlation,
# $\beta = 1$. Set each difference against the spread of the seeds; the verdict is at the end.

# %%
li.ablation_table(recorded)

# %% [markdown]
# Equal steps are not equal time. The rows marked *before shipping* are the runs behind the shipped models,
# which [13_similarity](13_similarity.ipynb) describes.

# %%
li.study_cost_table(recorded)

# %% [markdown]
# ### Which auxiliary loss does the work?
#
# These rows have word-average encoders and the bag-of-words decoder, and each names the losses that it has.
# The first, with none, is discussed in the paper but missing from its table. Compare the content columns of
# the rows with DPL and of those without.

# %%
li.similarity_table(recorded, li.LOSS_ROWS)

# %% [markdown]
# ### $K$, $\beta$ and $\gamma$
#
# Each row changes one setting. Before judging $\beta$, see that the measured total correlation really falls.
# At $K = 1$ there is no attention left.

# %%
li.short_run_table(recorded, li.SWEEP_ROWS)

# %% [markdown]
# A larger $\beta$ does lower the estimate, to well below zero, where it is no longer to be trusted. At the
# largest, the syntax vector stops following the ratings, but it parses no better than the content vector
# either: it has been emptied, not cleaned.
#
# ## Findings and limits

# %%
Markdown(decvae_verdict(recorded))

# %%
Markdown(loss_verdict(recorded))

# %% [markdown]
# - The recorded runs see a fraction of one epoch, where the papers train for many. A part that pays off late
#   would be missed.
# - Total correlation makes the syntax dimensions independent *of each other*. Nothing in it keeps meaning
#   out.
# - Our batches hold pairs of one length, so the estimate is of the dependence among sentences of that length.
# - One LSTM serves all components. A reading with $K$ separate passes could behave differently.

# %% [markdown]
# ## Exercises
#
# **1. The total correlation of any Gaussian.** The check above had unit variances. Derive TC for any
# covariance $\Sigma$, from its definition. A Gaussian's entropy $-\mathbb E[\ln q]$ is
# $\frac12 \ln \det \Sigma$ plus a constant for each dimension.


# %% tags=["exercise"]
def total_correlation(covariance: Tensor) -> Tensor | None:
    return None  # your answer


# %% tags=["check"]
spread = torch.tensor([[4.0, 1.0, 0.5], [1.0, 1.0, 0.3], [0.5, 0.3, 2.0]])
joint, apart = (MultivariateNormal(torch.zeros(3), c) for c in (spread, spread.diag().diag()))
check(total_correlation(spread), kl_divergence(joint, apart), hint="Each marginal has an entropy too.")

# %% [markdown] tags=["solution"]
# <details><summary>A solution</summary>
#
# ```python
# def total_correlation(covariance: Tensor) -> Tensor:
#     return (covariance.diag().log().sum() - covariance.logdet()) / 2
# ```
#
# TC is the marginals' entropies less the joint one. Stretching a dimension changes both alike, so TC sees
# only the correlations.
# </details>

# %% [markdown]
# **2. Which mask does the loss want?** Take one token and one mask $f$, and hold the decoder fixed. The mask
# pays $-\sum_k f^k \log p_k + \gamma\, \text{KL}(f \,\|\, \bar f)$, where $p_k$ is component $k$'s
# probability of the token. Find the cheapest $f$ in closed form. The check tries many masks at random.


# %% tags=["exercise"]
def best_mask(p: Tensor, predicted: Tensor, gamma: float) -> Tensor | None:
    return None  # your answer


# %% tags=["check"]
p, predicted = torch.tensor([0.05, 0.4, 0.1]), torch.tensor([0.5, 0.2, 0.3])
tries = Dirichlet(torch.ones(3)).sample((100_000,))
paid = (-tries * p.log() + 2 * tries * (tries / predicted).log()).sum(-1)
check(best_mask(p, predicted, 2), tries[paid.argmin()], tolerance=0.01, hint="Write it all as one KL.")

# %% [markdown] tags=["solution"]
# <details><summary>A solution</summary>
#
# ```python
# def best_mask(p: Tensor, predicted: Tensor, gamma: float) -> Tensor:
#     return (predicted.log() + p.log() / gamma).softmax(-1)
# ```
#
# Up to a constant, the cost is $\gamma$ times the KL from $f$ to the distribution that is proportional to
# $\bar f^k p_k^{1/\gamma}$. At $\gamma = 1$ that is Bayes' rule. A large $\gamma$ ties the mask to the
# decoder's guess, and a small one gives each token to the component that explains it best. </details>
