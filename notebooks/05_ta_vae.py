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
# A variational autoencoder (VAE) squeezes a sentence into a vector, and mixes everything that it knows across
# all of that vector's dimensions. **Can we make one half hold how the sentence is built, and the other half
# what it says?**
#
# TA-VAE, from Lu's thesis *Disentangled Syntax and Semantics for Stylized Text Generation* (2020), answers
# with four extra losses. Two *pull* the right information into each half, and two *push* the wrong
# information out. It is [DSS-VAE](04_dss_vae.ipynb) with another way to teach the tree: instead of spelling
# the tree as a string, it builds the tree from the bottom up. We write it in PyTorch, check that it equals
# the library's, train it, and then train a variant of our own.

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
import math
from itertools import product

import torch
from IPython.display import Markdown
from torch import Tensor, nn
from torch.testing import assert_close

import synsem
from synsem import text, training, trees
from synsem.lab import corpora, experiments, views
from synsem.lab.studies import ta_vae as thesis
from synsem.models import TAVAE, TAVAEConfig, annealing, last_state
from synsem.nn import Decoder, GaussianHead, kl_to_standard_normal, reparameterise

settings = experiments.Settings.from_notebook(globals())
_ = torch.manual_seed(0)

# %% [markdown]
# ## The plan
#
# A *head* is a small network that predicts something from one space, and is used only in training. In the
# diagram it has the colour of the space that it reads: blue is syntax and orange is content.

# %%
views.ta_vae_diagram()

# %% [markdown]
# The solid *multitask heads* work with the encoder. The dashed ones are *adversaries*: they try to read from
# a space what should not be there, and the encoder works against them. What is new is the *composer*, the
# head that builds the tree. The encoder and the decoder are gated recurrent units (GRUs), as in
# [03_vae](03_vae.ipynb), and we take the parts that we built there from the library.
#
# Until we train, we work with one meaning from the built-in corpus, in all its constructions. The sentences
# differ in length, so our checks cover padding too. We also make a small, untrained copy of the library's
# model, to check our own against.

# %%
sentences = corpora.sentences_of_one_meaning()
sizes = {"embedding_size": 16, "hidden_size": 16, "latent_size": 16, "composer_size": 8}
config = TAVAEConfig(**sizes, leaves="latent", min_count=1, softmax="exact")
library = training.untrained(TAVAE, config, sentences)
batch = library.batch_of(sentences)
x, n = batch.sentences  # the padded word ids, (B, T), and the lengths, (B,)
[sentence.text for sentence in sentences[:3]]

# %% [markdown]
# ## Two spaces
#
# The encoder reads the words $x_1 \dots x_n$ into states $h_1 \dots h_n$. Two linear layers turn each state
# into a syntax state $s_t = W_s h_t$ and a content state $c_t = W_c h_t$. Structure is spread over the whole
# sentence, so the syntax posterior reads the *mean* of its states. The content posterior reads the last:
#
# $$q(z_s \mid x) = \mathcal N\big(\mu_s(\bar s),\, \sigma_s^2(\bar s)\big), \quad \bar s = \tfrac1n \sum_t s_t,
# \qquad q(z_c \mid x) = \mathcal N\big(\mu_c(c_n),\, \sigma_c^2(c_n)\big).$$
#
# Each $\mu$ and $\log \sigma^2$ is a linear map. The two posteriors are independent given $x$, and so are
# their standard normal priors. The logarithm of a product is a sum, so the Kullback-Leibler (KL) term of the
# VAE's loss falls into two, and each can have its own weight $\lambda$. With the annealing factor $\beta$,
# and the decoder's negative log-likelihood (NLL) as the first term,
#
# $$J_\text{vae} = -\mathbb E_q\big[\log p(x \mid z_s, z_c)\big] + \beta\,\big(\lambda_s \text{KL}_s + \lambda_c \text{KL}_c\big).$$


# %%
class TwoSpaceVAE(nn.Module):
    def __init__(self, config: TAVAEConfig, V: int) -> None:
        super().__init__()
        E, H, Z, spaces = config.embedding_size, config.hidden_size, config.latent_size, ("syntax", "content")
        self.config = config
        self.embedding, self.encoder = nn.Embedding(V, E), nn.GRU(E, H, batch_first=True)
        self.projections = nn.ModuleDict({space: nn.Linear(H, Z // 2) for space in spaces})  # W_s, W_c
        self.heads = nn.ModuleDict({space: GaussianHead(Z // 2, Z // 2) for space in spaces})
        self.decoder = Decoder(self.embedding, H, Z, cutoffs=(), reminded=config.latent_at_every_step)

    def forward(self, x: Tensor, n: Tensor, progress: float) -> tuple[Tensor, Tensor, Tensor]:
        h, _ = self.encoder(self.embedding(x))  # (B, T, H)
        s, c = self.projections["syntax"](h), self.projections["content"](h)  # (B, T, Z / 2)
        s_bar = (s * (x != text.PAD)[..., None]).sum(1) / n[:, None]
        q_s, q_c = self.heads["syntax"](s_bar), self.heads["content"](last_state(c, n))
        z_s, z_c = reparameterise(q_s), reparameterise(q_c)  # (B, Z / 2)

        nll = self.decoder.nll(self.embedding, torch.cat([z_s, z_c], dim=-1), x, n, self.config.word_dropout)
        lambda_s, lambda_c = self.config.kl_syntax, self.config.kl_content
        beta = annealing(progress, self.config.anneal_midpoint)
        J_vae = nll + beta * (lambda_s * kl_to_standard_normal(q_s) + lambda_c * kl_to_standard_normal(q_c))
        return J_vae, z_s, z_c


# %% [markdown]
# Nothing in $J_\text{vae}$ says which space should hold what. That is the job of the rest of the loss.
#
# ## Pulling words into the content space
#
# What is left of a sentence when its structure is gone? Roughly, its *bag of words* (BoW): the share
# $b_w = \text{count}(w) / n$ of each word $w$ in the vocabulary. A linear layer and a softmax predict this
# target from $z_c$, and the loss is the cross-entropy
#
# $$\text{BoW}(z) = -\sum_w b_w \log p(w \mid z) = -\frac1n \sum_{t=1}^n \log p(x_t \mid z).$$
#
# The two forms are equal because word $w$ turns up $\text{count}(w)$ times in the second sum. We implement
# the second, as we did for DSS-VAE.


# %%
def bag_of_words(logits: Tensor, x: Tensor) -> Tensor:
    log_p, is_word = logits.log_softmax(-1).gather(1, x), x != text.PAD  # (B, V) to (B, T)
    return -(log_p * is_word).sum(-1) / is_word.sum(-1).clamp(min=1)


# %% [markdown]
# The check builds the first form's target $b$ by counting, and hands it to PyTorch's own cross-entropy.

# %%
logits = torch.randn(len(x), len(library.vocabulary))
counts = torch.stack([torch.bincount(row[row != text.PAD], minlength=logits.shape[1]) for row in x])
b = counts / n[:, None]
assert_close(bag_of_words(logits, x), nn.functional.cross_entropy(logits, b, reduction="none"))

# %% [markdown]
# ## Pulling the tree into the syntax space
#
# Any parse tree can be made binary, by grouping each phrase's children two at a time
# ([02_trees](02_trees.ipynb) shows how). A binary tree over $n$ words is then $n - 1$ merges of neighbours.
# So predicting the tree is a series of small choices: *which neighbouring pair merges next?* Here are the
# right, or *gold*, answers for our first sentence.

# %%
tokens = sentences[0].tokens
views.merge_table(tokens, batch.merges[0, : len(tokens) - 1].tolist())

# %% [markdown]
# Each row is a *layer* of nodes, and the last column names the pair that merges next, counted from 0. The
# parent replaces its two children, so each layer has one node fewer than the one before.
#
# ### Making a parent
#
# The composer makes a parent from two nodes with a *tree LSTM*. A long short-term memory (LSTM) is a relative
# of the GRU whose state is two vectors: an output $v$, and a memory $d$ that only the gates can change. An
# ordinary LSTM has an input gate $i$, a forget gate $f$, an output gate $o$, and a proposed new memory $g$. A
# parent has a left and a right child, $l$ and $r$, so it has two forget gates. Linear layers read both
# children's outputs, joined end to end. With $\odot$ for the product entry by entry,
#
# $$[\,i;\ f_l;\ f_r;\ o\,] = \operatorname{sigmoid}\big(W_\text{gates} [v_l; v_r]\big), \qquad g = \tanh\big(W_g [v_l; v_r]\big),$$
#
# $$d = f_l \odot d_l + f_r \odot d_r + i \odot g, \qquad v = o \odot \tanh d.$$


# %%
def tree_lstm(gates: Tensor, d_l: Tensor, d_r: Tensor) -> tuple[Tensor, Tensor]:
    *squashed, g = gates.chunk(5, dim=-1)  # what W_gates and W_g make of [v_l; v_r]
    (i, f_l, f_r, o), g = map(torch.sigmoid, squashed), torch.tanh(g)
    d = f_l * d_l + f_r * d_r + i * g
    return o * torch.tanh(d), d


# %% [markdown]
# If the right child's memory is empty, the $f_r$ term vanishes, and what remains should be an ordinary LSTM
# step that continues the left child. PyTorch's `LSTMCell` can confirm it. It orders its gates $i, f, g, o$.

# %%
lstm = nn.LSTMCell(4, 4, bias=False)
v_l, d_l, v_r = torch.randn(3, 1, 4)
i, f, g, o = (v_r @ lstm.weight_ih.T + v_l @ lstm.weight_hh.T).chunk(4, dim=-1)
gates = torch.cat([i, f, torch.randn(1, 4), o, g], dim=-1)  # f_r may be anything
assert_close(tree_lstm(gates, d_l, torch.zeros(1, 4)), lstm(v_r, (v_l, d_l)))

# %% [markdown]
# ### Choosing a pair
#
# The first layer has one *leaf* for each word, with $d = 0$. At each layer the composer makes the parent of
# every neighbouring pair. A learned *query vector* $u$ scores each of these candidates, and a softmax turns
# the scores into a choice. At layer $k$, with $v_j$ the output of pair $j$'s parent and $j_k$ the gold pair,
#
# $$p_k(j) = \frac{\exp(u \cdot v_j)}{\sum_{j'} \exp(u \cdot v_{j'})}, \qquad \text{Tree} = -\sum_{k=1}^{n-2} \log p_k(j_k).$$
#
# The sum stops at $n - 2$ because the last layer has only one pair. After each layer, one pair is replaced by
# its parent. The thesis's pseudocode takes the likeliest pair. We take the gold pair in training, since after
# one wrong merge the later gold pairs may no longer exist. Our composer takes one sentence at a time, and `D`
# is the size of a node's vectors.


# %%
class Composer(nn.Module):
    def __init__(self, D: int) -> None:
        super().__init__()
        self.gates = nn.Linear(2 * D, 5 * D)  # W_gates and W_g, stacked
        self.u = nn.Parameter(torch.randn(D) / D**0.5)

    def forward(self, leaves: Tensor, merges: list[int]) -> Tensor:
        v, d, loss = leaves, torch.zeros_like(leaves), torch.zeros(())  # v and d are (nodes, D)
        for j in merges[: len(leaves) - 2]:
            parent_v, parent_d = tree_lstm(self.gates(torch.cat([v[:-1], v[1:]], dim=-1)), d[:-1], d[1:])
            loss = loss - (parent_v @ self.u).log_softmax(-1)[j]
            v = torch.cat([v[:j], parent_v[j : j + 1], v[j + 2 :]])
            d = torch.cat([d[:j], parent_d[j : j + 1], d[j + 2 :]])
        return loss


# %% [markdown]
# If this loss is an NLL, then $e^{-\text{Tree}}$ is the probability of an order of merges. Five leaves can
# merge in $4 \cdot 3 \cdot 2 = 24$ orders, and their probabilities should add up to 1.

# %%
composer, leaves = Composer(8), torch.randn(5, 8)
orders = product(range(4), range(3), range(2))
assert_close(sum(torch.exp(-composer(leaves, order)) for order in orders), torch.tensor(1.0))

# %% [markdown]
# ### Making the leaves from $z_s$
#
# We want the tree to be in $z_s$, because $z_s$ is what the decoder gets. The thesis's losses (its Eqs. 3.10
# and 3.12) accordingly predict the tree from the latent vector. So a small network makes each leaf from that
# vector, the position $t$ and the length $n$, and sees no word. With $P_t$ and $N_n$ learned embeddings of
# the position and the length, and $W_1$ and $W_2$ linear layers,
#
# $$\text{leaf}_t = W_2 \operatorname{ReLU}(W_1 z + P_t + N_n).$$
#
# ReLU sets negative entries to zero. A tree head is this network followed by a composer, and we write its
# loss as $\text{Tree}(z)$.


# %%
class Leaves(nn.Module):
    def __init__(self, space_size: int, D: int, max_length: int) -> None:
        super().__init__()
        self.latent, self.output = nn.Linear(space_size, 2 * D), nn.Linear(2 * D, D)  # W_1, W_2
        self.position, self.length = nn.Embedding(max_length, 2 * D), nn.Embedding(max_length, 2 * D)

    def forward(self, z: Tensor, n: int) -> Tensor:
        P, N = self.position.weight, self.length.weight
        return self.output(torch.relu(self.latent(z) + P[:n] + N[n - 1]))  # (n, D)


class TreeHead(nn.Module):
    def __init__(self, config: TAVAEConfig) -> None:
        super().__init__()
        self.from_latent = Leaves(config.latent_size // 2, config.composer_size, config.max_length)
        self.composer = Composer(config.composer_size)

    def forward(self, z: Tensor, n: Tensor, merges: Tensor) -> Tensor:
        leaves = map(self.from_latent, z, n.tolist())  # one sentence at a time
        return torch.stack([*map(self.composer, leaves, merges.tolist())])  # (B,)


# %% [markdown]
# This is the setting `leaves: latent`, which the `quick` profile and our replication of the thesis's tables
# use.
#
# There is an alternative, because the thesis's prose describes a composer whose leaves are the states $s_t$.
# That is `leaves: states`. It is an easier task, since each leaf then knows its word. But the states can
# parse perfectly while their *mean* keeps almost none of the tree, and only the mean reaches the decoder. The
# shipped `ta-vae`, the rows marked "tuned" in this book's tables, and a `TAVAEConfig` in which you set
# nothing all use `leaves: states`.
#
# ## Pushing the wrong information out
#
# Pulling is not enough. Nothing stops $z_c$ from holding the tree *as well*, and then the decoder may ignore
# $z_s$. So a second tree head tries to parse from $z_c$, and a second word head tries to name the words from
# $z_s$. If a well-trained adversary fails, the information is not there, or at least not in a form that it
# can read. The encoder therefore wants their losses to be *high*.
#
# The thesis simply subtracts them. But a cross-entropy has no upper limit, and an encoder can gain for ever
# by making an adversary confidently wrong, which hides nothing. As in [04_dss_vae](04_dss_vae.ipynb), we cap
# each loss at its value with no information. For the words, that is the loss of a head that knows only how
# common each word is. For the tree it is a uniform guess among $n-1$ pairs, then $n-2$, and so on, which
# costs $\log (n-1) + \log (n-2) + \dots = \log\,(n-1)!$ in all.
#
# A composer whose query is zero gives every pair the same score, so its loss should be exactly that cap.

# %%
nn.init.zeros_(composer.u)
assert_close(composer(leaves, [1, 0, 1, 0]).item(), math.log(math.factorial(5 - 1)), atol=1e-5, rtol=0)

# %% [markdown]
# ## The whole model
#
# Each batch brings three updates, in the loop that we wrote for DSS-VAE.
#
# 1. The tree adversary lowers $\text{Tree}_\text{adv}(z_c)$. Its input is detached, so the encoder does not move.
# 2. The word adversary lowers $\text{BoW}_\text{adv}(z_s)$ in the same way.
# 3. With the adversaries held still, and their losses capped, everything else lowers
#
# $$J = J_\text{vae} + m_s \text{Tree}(z_s) + m_c \text{BoW}(z_c)
#   - a_s \text{Tree}_\text{adv}(z_c) - a_c \text{BoW}_\text{adv}(z_s).$$
#
# The weights $m$ are for the multitask heads, and the weights $a$ for the adversaries. Each is named for what
# its head predicts, syntax or content.


# %%
class PlainTAVAE(TwoSpaceVAE):
    def __init__(self, config: TAVAEConfig, vocabulary: text.Vocabulary) -> None:
        super().__init__(config, len(vocabulary))
        self.tree, self.tree_adversary = TreeHead(config), TreeHead(config)
        self.words = nn.Linear(config.latent_size // 2, len(vocabulary))
        self.words_adversary = nn.Linear(config.latent_size // 2, len(vocabulary))
        self.log_counts = torch.log(torch.tensor(vocabulary.counts) + 1.0)  # how common each word is

    def losses(self, x: Tensor, n: Tensor, merges: Tensor, progress: float) -> dict[str, Tensor]:
        m_s, m_c = self.config.multitask_syntax, self.config.multitask_content
        a_s, a_c = self.config.adversary_syntax, self.config.adversary_content
        J_vae, z_s, z_c = self(x, n, progress)
        tree, bow = self.tree(z_s, n, merges), bag_of_words(self.words(z_c), x)

        tree_cap = torch.lgamma(n.float())  # log (n - 1)!
        bow_cap = bag_of_words(self.log_counts.expand(len(x), -1), x)
        tree_adv = torch.minimum(self.tree_adversary(z_c, n, merges), tree_cap)
        bow_adv = torch.minimum(bag_of_words(self.words_adversary(z_s), x), bow_cap)

        J = J_vae + m_s * tree + m_c * bow - a_s * tree_adv - a_c * bow_adv
        return {
            "tree_adversary": self.tree_adversary(z_c.detach(), n, merges).mean(),
            "words_adversary": bag_of_words(self.words_adversary(z_s.detach()), x).mean(),
            "model": J.mean(),
        }


# %% [markdown]
# We copy the library's weights into our model; the library calls $u$ `query`. On the same batch and with the
# same noise, all three losses should agree, and so should the gradient that $J$ sends to the encoder.

# %%
ours = PlainTAVAE(config, library.vocabulary)
ours.load_state_dict({name.replace("query", "u"): weight for name, weight in library.state_dict().items()})
torch.manual_seed(0)
expected = {stage.group: stage.loss for stage in library.stages(batch, progress=0.2)}
torch.manual_seed(0)
found = ours.losses(x, n, batch.merges, progress=0.2)
assert_close(found, expected)

found["model"].backward()
expected["model"].backward()
assert_close(ours.encoder.weight_hh_l0.grad, library.encoder.weight_hh_l0.grad, atol=1e-5, rtol=1e-3)

# %% [markdown]
# ## Training
#
# We train the library's model, since it computes the same loss for a whole batch at once
# ([18_speed](18_speed.ipynb) shows how). A run is named by a hash of its settings and data, so running this
# cell again fetches the result, and an interrupted run resumes.

# %%
runs = experiments.run_seeds(settings, "ta-vae")
run = runs[0]
views.config_table(run.model.config)

# %% [markdown]
# These are the settings of our run, beside the library's defaults, whose loss weights are the thesis's. The
# keys `kl_*` are the $\lambda$ of the loss, `multitask_*` are the $m$, and `adversary_*` are the $a$.
#
# We ask three questions of the run. First, has either space collapsed?

# %%
views.plot_spaces(run.record)

# %% [markdown]
# A collapsed space would have its KL, its mutual information with the sentence, and its count of active units
# all near zero. The estimate of the information cannot exceed the logarithm of the number of dev sentences
# that it uses (7.6 nats for 2,000), so a healthy space may sit flat at that ceiling.
#
# Second, are the spaces apart? Each panel sets a multitask head against the adversary with the same task. A
# *decision* is now one merge.

# %%
views.plot_heads(run.record)

# %% [markdown]
# The gap between two lines is the separation. An adversary need not fall to zero, because frequent words and
# the commonest merges can be guessed with no information at all. Here are the same heads' losses, beside the
# caps.

# %%
views.heads_table(run.record)

# %% [markdown]
# A multitask head should be far below its cap, and an adversary near it. But the tree's cap is a uniform
# guess, which an adversary can beat just by knowing what trees are usually like. So its lead over the cap
# overstates how much of the tree has leaked into $z_c$.
#
# The composer was only ever shown gold merges. Left to itself, it takes its likeliest pair at every layer.
# Here is the tree that it builds for our first sentence.

# %%
built = {"gold": batch.merges[0, : len(tokens) - 1].tolist(), "composer": run.model.predict_merges(tokens)}
roots = [trees.write_binary(trees.merge_layers(tokens, merges)[-1][0]) for merges in built.values()]
views.Table.of({"tree": roots}, index=[*built])

# %% [markdown]
# Where the brackets of the two rows agree, the composer has recovered that phrase unaided.
#
# The third question is the point of it all. Each row below decodes the content sentence's $z_c$ with the
# $z_s$ of another sentence, the *exemplar*.

# %%
views.transfer_examples({"TA-VAE": run.model}, views.example_pairs(settings.corpus))

# %% [markdown]
# A perfect output would have the words of the first column and the shape of the second. After a short run,
# expect only pieces of each, and some outputs that are not grammatical. A few examples prove little, so we
# score the pairs of the test set.

# %%
thesis.transfer_table([each.record for each in runs])

# %% [markdown]
# A model should move the syntax *and* keep the content. *Closure* is how much of the distance between the two
# sentences' trees the output has covered, and BLEU measures the runs of words that it shares with the content
# sentence. Closure is negative if the output has moved away from the exemplar, and even one constant sentence
# earns some. [09_transfer](09_transfer.ipynb) explains every column and its floors, and sets the model beside a
# plain VAE.
#
# ## On real data
#
# This table comes from recorded runs on the Stanford Natural Language Inference corpus (SNLI). They train on
# about a quarter of the thesis's sentences, and are scored on the official test set.

# %%
real = [record for record in experiments.real_records(settings) if record.model != "loom"]
rows = [*(row for row in thesis.ALL_TRANSFER if row.name == "TA-VAE, Table 4.8"), thesis.TA_VAE]
thesis.transfer_table(real, rows=rows)

# %% [markdown]
# A row named for the thesis's Table 4.8 has that table's sizes and weights, and `leaves: latent`, so the
# published figures stand beside it. Our run moves the tree much further than the published one, and keeps
# fewer words; [09_transfer](09_transfer.ipynb) looks at that trade-off. The tuned row has weights that we chose on the dev set, and `leaves:
# states`. The last three rows are ways to cheat, which show that no column should be read alone.
# [19_scoreboard](19_scoreboard.ipynb) says which of the thesis's claims about this model hold in our runs.
#
# ## Findings and limits

# %%
verdicts = (views.heads_verdict(real, row) for row in rows if any(row.name in r.rows for r in real))
Markdown("\n\n".join(verdicts))

# %% [markdown]
# - A composer that parses well shows that the tree is in its input. It does not show that the decoder uses the
#   tree, which only a transfer can.
# - The composer predicts brackets without labels. Two trees of one shape look alike to it, even if their phrases
#   and tags differ.
# - A bag of words holds function words too. The word adversary therefore pushes "is" and "by" out of the
#   syntax space, which is where a transfer needs them.
# - An adversary that fails shows only that *it* cannot read the information. The decoder is a stronger network.
# - The thesis leaves out its optimiser, its schedules and how trees become merges. `docs/models.md` lists
#   what we chose, and where the recorded runs depart from the thesis.
#
# ## Exercises
#
# **1. The floor of the word loss.** Even a head that knows the sentence cannot bring $\text{BoW}$ to 0. What
# is the lowest loss for a sentence with these word ids? The check trains a row of logits on that sentence
# alone.


# %% tags=["exercise"]
def lowest_word_loss(ids: list[int]) -> float | None:
    return None  # your answer


# %% tags=["check"]
row, free = x[:1, : n[0]], torch.zeros(1, len(library.vocabulary), requires_grad=True)
for _ in range(300):
    loss = bag_of_words(free, row).sum()
    free.data -= 5 * torch.autograd.grad(loss, free)[0]
hint = "A cross-entropy is lowest when the prediction is the target. Some words occur more than once."
views.check(lowest_word_loss(row[0].tolist()), loss, tolerance=0.01, hint=hint)

# %% [markdown] tags=["solution"]
# <details><summary>A solution</summary>
#
# ```python
# import math
#
#
# def lowest_word_loss(ids):
#     return -sum(math.log(ids.count(word) / len(ids)) for word in ids) / len(ids)
# ```
#
# This is the entropy of the bag, which is $\log n$ if no word repeats. Judge the word head's loss in the
# table above against that, not against 0. </details>

# %% [markdown]
# **2. One tree, many orders.** The gold order always takes the leftmost pair that is ready, and the loss
# counts any other as wrong. How many of the $(n-1)!$ orders of merges build a given tree? A tree is a word,
# or a pair of trees. The check plays every order.


# %% tags=["exercise"]
def count_orders(tree: trees.Binary) -> int | None:
    return None  # your answer


# %% tags=["check"]
target = (("The", ("old", "dog")), (("chased", ("the", "cats")), "."))
orders = product(*(range(pairs) for pairs in range(6, 0, -1)))
leaves = ["The", "old", "dog", "chased", "the", "cats", "."]
built = [trees.merge_layers(leaves, order)[-1][0] for order in orders]
hint = "The root merges last. Before that, the two children's merges may be interleaved in any way."
views.check(count_orders(target), built.count(target), hint=hint)

# %% [markdown] tags=["solution"]
# <details><summary>A solution</summary>
#
# ```python
# import math
#
#
# def count_merges(tree):
#     return 0 if isinstance(tree, str) else 1 + sum(map(count_merges, tree))
#
#
# def count_orders(tree):
#     if isinstance(tree, str):
#         return 1
#     left, right = map(count_merges, tree)
#     return math.comb(left + right, left) * count_orders(tree[0]) * count_orders(tree[1])
# ```
#
# So part of what the composer learns is our convention, not the tree. With `merge_target: valid`, any pair
# that is ready counts as right. </details>

# %% [markdown]
# ## Change it
#
# To train a variant, subclass the library's `TAVAE`, and override the part that you want to change. Its
# layers have the same names as ours, and `super()` gives you the original of any method.
#
# | To change | Override | It returns |
# | --- | --- | --- |
# | The encoder's states $h_t$ | `read(sentences)` | `(B, T, H)` |
# | The summary $\bar s$ | `summarise(states, sentences)` | `(B, Z / 2)`, from the states $s_t$ |
# | $\text{Tree}$, for its head and its adversary | `tree_loss(head, side, batch)` | `(B,)` |
# | $\text{BoW}$, for its head and its adversary | `words_loss(head, side, batch)` | `(B,)` |
# | The cap on $\text{BoW}_\text{adv}$ | `words_chance(batch)` | `(B,)` |
# | $J$, for instance to add a term | `loss(batch, q, sides, progress)` | A dictionary of `(B,)` terms, with $J$ under `"loss"` |
#
# `batch` is like ours above, and `sentences` is `batch.sentences`, with its `words` and `lengths`. `q` and
# `sides` each have the keys `"syntax"` and `"content"`. A posterior in `q` has a `mean` and a `log_var`, and
# a `side` has that space's sample `z` and its `states`.
#
# Let us act on one of the limits above. Function words such as "is" and "by" belong to a sentence's
# construction, so we take them out of the bag. Then the word head no longer pulls them into $z_c$, and the
# word adversary no longer pushes them out of $z_s$. We replace them by padding, which `bag_of_words` skips.
# The cap has to follow suit, and use the frequencies of the remaining words; `self.unigram` holds each word's
# log-frequency.

# %%
FUNCTION_WORDS = (
    "a an the some is are was were be being been has have had do does did n't not by it there here"
)
FUNCTION_WORDS += " this these that who what , . ?"


class ContentWordTAVAE(TAVAE):
    def bag_loss(self, logits: Tensor, x: Tensor) -> Tensor:
        ids = torch.tensor(self.vocabulary.encode(FUNCTION_WORDS.split()), device=x.device)
        return bag_of_words(
            logits.float().index_fill(1, ids, -1e4), x.masked_fill(torch.isin(x, ids), text.PAD)
        )

    def words_loss(self, head: nn.Linear, side: tuple, batch: tuple) -> Tensor:
        return self.bag_loss(head(side.z), batch.sentences.words)

    def words_chance(self, batch: tuple) -> Tensor:
        x = batch.sentences.words
        return self.bag_loss(self.unigram.expand(len(x), -1), x)


# %% [markdown]
# The logit of $-10^4$ gives each function word a probability of zero. We train both models under this
# notebook's parameters, with a limit on the steps. In a notebook of your own,
# `synsem.train(ContentWordTAVAE)` is enough: a subclass gets its parent's settings from the profile, and
# editing its code starts a new run.

# %%
keys = {"profile", "corpus", "batch_size", "learning_rate", "precision", "models", "device", "output_dir"}
budget = settings.model_dump(include=keys | {"runs_dir"}) | {"steps": min(settings.steps, 800)}
both = [synsem.train(kind, keep_records=False, **budget) for kind in ("ta-vae", ContentWordTAVAE)]
synsem.compare(*both).round(1)

# %% [markdown]
# The `code` column is a hash of our class, and the scores are on the dev set. If the idea is right, the
# variant's closure is higher, since the exemplar can now bring its own function words. Its BLEU to the
# content may be lower for the same reason. With one seed a small difference may be luck, so pass `seed=1` and
# `seed=2` before you trust it. Always read some outputs too.

# %%
pairs = views.example_pairs(settings.corpus)
views.transfer_examples({"TA-VAE": both[0].model, "variant": both[1].model}, pairs)

# %% [markdown]
# Look at whose function words each output has: the content sentence's, or the exemplar's.
#
# Now write a variant of your own. This outline shows the other things that you are likely to need: a setting
# of your own, a replaced layer, and a new term in the loss. Copy it into a cell to run it.
#
# ```python
# class MyConfig(TAVAEConfig):
#     sparsity: float = 0.1  # each field becomes a keyword of synsem.train
#
#
# class MyTAVAE(TAVAE):
#     config_class = MyConfig
#
#     def __init__(self, config, vocabulary):
#         super().__init__(config, vocabulary)
#         self.encoder = nn.LSTM(config.embedding_size, config.hidden_size, batch_first=True)
#
#     def loss(self, batch, q, sides, progress):
#         terms = super().loss(batch, q, sides, progress)
#         terms["size"] = q["syntax"].mean.abs().sum(-1)  # (B,)
#         terms["loss"] = terms["loss"] + self.config.sparsity * terms["size"]
#         return terms
#
#
# mine = synsem.train(MyTAVAE, sparsity=0.05, keep_records=False, **budget)
# synsem.compare(*both, mine)
# ```
#
# A term may also be a single number for the whole batch. The mean of every term is logged, so
# `pandas.DataFrame(mine.record.curves).plot(x="step", y="size")` draws yours. The "dev loss" in the progress bar,
# which picks the weights that are kept, is only the weighted negative ELBO, and leaves your term out.
