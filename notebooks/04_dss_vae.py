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
# # DSS-VAE: spelling out the tree
#
# The variational autoencoder (VAE) of [03_vae](03_vae.ipynb) mixes all that it knows across one vector. **If
# one half of that vector must spell out the sentence's tree, and the other must name its words, do syntax and
# content come apart?**
#
# That is the idea of DSS-VAE, whose name stands for *disentangled syntactic and semantic spaces* (Bao et al.
# 2019). It is the model that TA-VAE, from Lu's thesis (2020), sets out to improve on. We build it in PyTorch,
# check that it equals the library's, train it, and change it.

# %% tags=["parameters"]
profile = "quick"  # the file in params/ to start from; "cpu" trains on real SNLI
# None keeps the profile's value. docs/parameters.md explains each key.
corpus = None
seeds = None
steps = None
batch_size = None
learning_rate = None
models = None
study = None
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
import torch
from IPython.display import Markdown
from nltk import Tree
from torch import Tensor, nn
from torch.testing import assert_close

import synsem
from synsem import text, training, trees
from synsem.lab import corpora, experiments, views
from synsem.lab.studies import ta_vae as thesis
from synsem.models import DSSVAE, DSSVAEConfig, annealing, last_state
from synsem.nn import Decoder, GaussianHead, kl_to_standard_normal, reparameterise

settings = experiments.Settings.from_notebook(globals())
_ = torch.manual_seed(0)

# %% [markdown]
# ## The plan
#
# A *head* is a small network that predicts something from one space, and is used only in training. In the
# diagram it has the colour of the space that it reads: blue is syntax and orange is content.

# %%
views.dss_vae_diagram()

# %% [markdown]
# The solid heads are *multitask heads*. They work *with* the encoder, and pull information into a space. The
# dashed ones are *adversaries*. They try to read from a space what should not be there, and the encoder works
# against them.
#
# The middle of the diagram is the VAE, whose loss was the negative log-likelihood (NLL) of the sentence plus
# a Kullback-Leibler (KL) term. We take the parts that we built for it from the library: a `Decoder`, which is
# a gated recurrent unit (GRU) that starts from a vector; a `GaussianHead`, the linear layer that gives $\mu$
# and $\log \sigma^2$; and the functions for the KL, the sampling and the annealing.
#
# Until we train, we work with one meaning from the built-in corpus, in all its constructions. Each sentence
# comes with its *parse tree*, which groups the words into phrases. S is a clause, and NP, VP and PP are noun,
# verb and prepositional phrases. Just above each word stands its part-of-speech *tag*, such as NN for a noun.

# %%
sentences = corpora.sentences_of_one_meaning()
tree = trees.read_tree(sentences[0].tree)
views.draw_trees({sentences[0].text: tree})

# %% [markdown]
# We also make a small, untrained copy of the library's model, to check our own against. It turns the
# sentences into a batch, in which `batch.sentences` holds the padded word ids and the lengths.

# %%
sizes = {"embedding_size": 16, "hidden_size": 16, "latent_size": 8, "head_size": 16}
config = DSSVAEConfig(**sizes, min_count=1, softmax="exact", word_dropout=0.0, latent_at_every_step=True)
library = training.untrained(DSSVAE, config, sentences)
batch = library.batch_of(sentences)
x, n = batch.sentences  # (B, T) and (B,)

# %% [markdown]
# ## Two spaces
#
# The encoder's last state is cut in two, $r = [r_s; r_c]$, and each half gives one Gaussian posterior:
# $q(z_s \mid r_s)$ for syntax and $q(z_c \mid r_c)$ for content. The posteriors are independent given $x$,
# and so are their priors, so the KL term falls into two. As in [03_vae](03_vae.ipynb), each has its own
# weight $\lambda$, and $\beta$ is the annealing factor:
#
# $$J_\text{vae} = -\mathbb E_q\big[\log p(x \mid z_s, z_c)\big] + \beta\,\big(\lambda_s \text{KL}_s + \lambda_c \text{KL}_c\big).$$
#
# Each sample is mapped back to half a state by a linear layer of its own, $h_s = W_s z_s$ and
# $h_c = W_c z_c$. The decoder starts from $[h_s; h_c]$, and the heads read these two halves.


# %%
class SplitLinear(nn.Module):
    def __init__(self, Z: int, H: int) -> None:
        super().__init__()
        self.halves = nn.ModuleDict({space: nn.Linear(Z // 2, H // 2) for space in ("syntax", "content")})

    def forward(self, z: Tensor) -> Tensor:
        z_s, z_c = z.chunk(2, dim=-1)
        return torch.cat([self.halves["syntax"](z_s), self.halves["content"](z_c)], dim=-1)  # (B, H)


# %% [markdown]
# Two separate maps are one block-diagonal matrix. So the Jacobian of the decoder's first state with respect
# to $z$ should have nothing outside its two blocks.

# %%
start = SplitLinear(Z=8, H=16)
jacobian = torch.autograd.functional.jacobian(start, torch.randn(8))  # (H, Z)
assert_close(jacobian, torch.block_diag(*(half.weight for half in start.halves.values())))

# %% [markdown]
# ## A tree as a string
#
# A GRU writes sequences, so we turn the tree into one. We drop the words and the root, and walk the rest from
# the top down and from left to right. We write each label on arrival, and a slash on leaving a phrase.


# %%
def linearise(node: Tree) -> list[str]:
    if isinstance(node[0], str):  # a tag, whose only child is its word
        return [node.label()]
    return [node.label(), *(symbol for child in node for symbol in linearise(child)), "/"]


string = linearise(tree[0])
assert string == trees.linearise(tree)
" ".join(string)

# %% [markdown]
# No structure is lost, because a tag never has children, and each slash closes the last open phrase. But the
# string is about twice as long as the sentence, and a phrase's end may stand far from its start. That is the
# thesis's objection to it.
#
# With symbols $y_1 \dots y_L$ and an end symbol $y_{L+1}$, a small GRU predicts each from those before it and
# from a vector $h$, here $h_s$. Its loss is an NLL like the decoder's, so the head is simply another
# `Decoder` with embeddings of its own:
#
# $$\text{Seq}(h) = -\sum_{t=1}^{L+1} \log p(y_t \mid y_{<t}, h).$$

# %%
SYMBOLS = library.tree.embedding.num_embeddings  # the labels, the tags, the slash and the special symbols


class SequenceHead(nn.Module):
    def __init__(self, vector_size: int, size: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(SYMBOLS, size // 2)
        self.decoder = Decoder(self.embedding, size, vector_size, cutoffs=(), reminded=True)

    def forward(self, h: Tensor, y: Tensor, L: Tensor) -> Tensor:
        return self.decoder.nll(self.embedding, h, y, L, dropout=0.0)  # (B,)


# %% [markdown]
# The head scores all positions of a padded batch at once. To check it, we take one tree, feed it in a symbol
# at a time, and add up $-\log p$ of each next symbol.

# %%
y, L = batch.trees  # the strings as padded ids, and their lengths
head, h = SequenceHead(8, 16), torch.randn(len(y), 8)
symbols, total, state = y[0, : L[0]].tolist(), 0, None
for before, after in zip([text.BOS, *symbols], [*symbols, text.EOS], strict=True):
    state = head.decoder.states(head.embedding(torch.tensor([[before]])), h[:1], state)[:, 0]
    total -= head.decoder.softmax.log_probs(state)[0, after]
assert_close(head(h, y, L)[0], total)

# %% [markdown]
# ## A bag of words
#
# The content side gets the opposite job: to name the words, in no order. One linear layer and a softmax read
# $h_c$, and give one distribution over the vocabulary, which has to serve at every position. For a sentence
# of $n$ words, the *bag-of-words* (BoW) loss is
#
# $$\text{BoW}(h) = -\frac1n \sum_{t=1}^n \log p(x_t \mid h).$$


# %%
def bag_of_words(logits: Tensor, x: Tensor) -> Tensor:
    log_p, is_word = logits.log_softmax(-1).gather(1, x), x != text.PAD  # (B, V) to (B, T)
    return -(log_p * is_word).sum(-1) / is_word.sum(-1)


# %% [markdown]
# ## The model
#
# Nothing so far stops $z_c$ from holding the tree *as well*. So a second sequence head, the tree adversary,
# tries to spell the tree from $h_c$. Likewise a second word head tries to name the words from $h_s$. The
# class holds all these networks, and its `forward` takes a batch as far as $h_s$ and $h_c$.


# %%
class PlainDSSVAE(nn.Module):
    def __init__(self, config: DSSVAEConfig, vocabulary: text.Vocabulary) -> None:
        super().__init__()
        V, E, H, Z = len(vocabulary), config.embedding_size, config.hidden_size, config.latent_size
        self.config = config
        self.embedding, self.encoder = nn.Embedding(V, E), nn.GRU(E, H, batch_first=True)
        self.heads = nn.ModuleDict({space: GaussianHead(H // 2, Z // 2) for space in ("syntax", "content")})
        self.decoder = Decoder(self.embedding, H, Z, cutoffs=(), reminded=config.latent_at_every_step)
        self.decoder.start = SplitLinear(Z, H)
        self.tree, self.tree_adversary = (SequenceHead(H // 2, config.head_size) for _ in range(2))
        self.words, self.words_adversary = (nn.Linear(H // 2, V) for _ in range(2))
        self.log_counts = torch.log(torch.tensor(vocabulary.counts) + 1.0)  # how common each word is

    def forward(self, x: Tensor, n: Tensor) -> tuple:
        r_s, r_c = last_state(self.encoder(self.embedding(x))[0], n).chunk(2, dim=-1)
        q_s, q_c = self.heads["syntax"](r_s), self.heads["content"](r_c)
        z = torch.cat([reparameterise(q_s), reparameterise(q_c)], dim=-1)
        h_s, h_c = self.decoder.start(z).chunk(2, dim=-1)
        return q_s, q_c, z, h_s, h_c


# %% [markdown]
# ## The loss
#
# The two adversaries lower their own losses. Everything else lowers
#
# $$J = J_\text{vae} + m_s \text{Seq}(h_s) + m_c \text{BoW}(h_c) - a_s \text{Seq}_\text{adv}(h_c) - a_c \text{BoW}_\text{adv}(h_s).$$
#
# The weights $m$ are for the multitask heads, and the weights $a$ for the adversaries. The minus signs make
# this a contest: the encoder gains when an adversary does badly. An adversary is named for what it predicts,
# so $a_s$ weighs the one that predicts syntax from the *content* side. Bao et al. add two more adversaries,
# which try to rebuild the whole sentence from one space. The thesis does not mention them, so the library
# leaves them out unless you set `adversary_rebuild`.
#
# ### A cap on the adversaries' losses
#
# An NLL has no upper limit, so the encoder could gain for ever by making an adversary confidently wrong. That
# hides nothing: someone who is always wrong about a coin has only to swap their answers. So in $J$ we cap
# each adversary's loss at its value with no information.
#
# For the words, that is the loss of a head that knows only how common each word is. For a tree there is no
# formula, since much of the string follows from grammar alone, so we measure it. The cap is the adversary's
# own loss on a vector of zeros. We call the sum of the two capped and weighted terms the *confusion*.


# %%
def confusion(model: PlainDSSVAE, batch: tuple, h_s: Tensor, h_c: Tensor) -> Tensor:
    (x, _), (y, L), config = *batch, model.config
    seq_adv, bow_adv = model.tree_adversary(h_c, y, L), bag_of_words(model.words_adversary(h_s), x)
    if config.clamp_adversaries:
        seq_adv = torch.minimum(seq_adv, model.tree_adversary(torch.zeros_like(h_c), y, L).detach())
        bow_adv = torch.minimum(bow_adv, bag_of_words(model.log_counts.expand(len(x), -1), x))
    a_s, a_c = config.adversary_syntax, config.adversary_content
    return a_s * seq_adv + a_c * bow_adv


# %% [markdown]
# Now we can write all three losses. An adversary learns from a *detached* vector, through which no gradient
# reaches the encoder. For one sentence in eight that vector is set to zero, which teaches the adversary to
# guess with no information, as the cap requires.


# %%
def losses(model: PlainDSSVAE, batch: tuple, progress: float) -> dict[str, Tensor]:
    (x, n), (y, L), config = *batch, model.config
    q_s, q_c, z, h_s, h_c = model(x, n)
    lambda_s, lambda_c, beta = (
        config.kl_syntax,
        config.kl_content,
        annealing(progress, config.anneal_midpoint),
    )
    m_s, m_c = config.multitask_syntax, config.multitask_content

    nll = model.decoder.nll(model.embedding, z, x, n, config.word_dropout)
    J_vae = nll + beta * (lambda_s * kl_to_standard_normal(q_s) + lambda_c * kl_to_standard_normal(q_c))
    seq, bow = model.tree(h_s, y, L), bag_of_words(model.words(h_c), x)
    J = J_vae + m_s * seq + m_c * bow - confusion(model, batch, h_s, h_c)

    shown = torch.arange(1, len(x) + 1)[:, None] % 8 != 0
    return {
        "tree_adversary": model.tree_adversary(shown * h_c.detach(), y, L).mean(),
        "words_adversary": bag_of_words(model.words_adversary(shown * h_s.detach()), x).mean(),
        "model": J.mean(),
    }


# %% [markdown]
# The library calls these three losses the *stages* of a training step. With the library's weights copied into
# our model, and the same noise, all three should agree.

# %%
ours = PlainDSSVAE(config, library.vocabulary)
ours.load_state_dict(library.state_dict())
torch.manual_seed(0)
expected = {stage.group: stage.loss for stage in library.stages(batch, progress=0.2)}
torch.manual_seed(0)
assert_close(losses(ours, batch, progress=0.2), expected)

# %% [markdown]
# ### Three updates for each batch
#
# The training loop of [03_vae](03_vae.ipynb) had one optimiser. Here each loss has its own, which holds only
# the weights that this loss may move. Otherwise $J$ would teach the adversaries to fail. The two adversaries
# move first, and then the rest moves against them. A few steps on our one batch should lower $J$.

# %%
groups = {"tree_adversary": [], "words_adversary": [], "model": []}
for name, weight in ours.named_parameters():
    groups.get(name.split(".")[0], groups["model"]).append(weight)
optimisers = {group: torch.optim.Adam(weights, lr=0.03) for group, weights in groups.items()}

history = []
for _ in range(5):
    for group, optimiser in optimisers.items():
        loss = losses(ours, batch, progress=1.0)[group]  # the library shares one pass through the encoder
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    history.append(loss.item())
assert history[-1] < history[0]

# %% [markdown]
# ### Does the adversaries' gradient reach the encoder?
#
# In Bao et al.'s released code it does not: the adversaries are never updated, and their term sends no
# gradient to the encoder. Setting $a_s = a_c = 0$ gives that variant. In ours it should. Let $g$ be the
# gradient of the confusion in one of the encoder's matrices, with the caps off. To first order, adding
# $0.01\,g$ to the matrix should raise the confusion by $0.01\,\|g\|^2$.

# %%
uncapped = PlainDSSVAE(config.replace(clamp_adversaries=False), library.vocabulary)
uncapped.load_state_dict(library.state_dict())
weight, values = uncapped.encoder.weight_ih_l0, []
for _ in range(2):
    torch.manual_seed(0)  # the same noise both times
    *_, h_s, h_c = uncapped(x, n)
    values.append(confusion(uncapped, batch, h_s, h_c).sum())
    (g,) = torch.autograd.grad(values[-1], weight)
    weight.data += 0.01 * g
assert values[1] > values[0]
assert_close(values[1] - values[0], 0.01 * g.square().sum(), rtol=0.05, atol=0)

# %% [markdown]
# ## Training
#
# Since the two models are the same, we train the library's, which can also save and score itself.

# %%
runs = experiments.run_row(settings, thesis.DSS_VAE, protocols=[])
views.config_table(runs[0].model.config)

# %% [markdown]
# These are the settings of our run, beside the library's defaults, whose loss weights are the thesis's. The
# keys `kl_*` are the $\lambda$ of the loss, `multitask_*` are the $m$, and `adversary_*` are the $a$.
#
# We ask three questions of the run. First, has either space collapsed?

# %%
views.plot_spaces(runs[0].record)

# %% [markdown]
# A collapsed space would have its KL, its information about the sentence and its active units all near zero.
# A healthy space's information may sit flat at the ceiling of its estimate.
#
# Second, are the spaces apart? Each panel sets a head against the adversary with the same task, so a gap
# between the two lines means separation. A *decision* is one symbol of the string. *Words found* is the share
# of a sentence's $k$ distinct words that are among the head's $k$ likeliest.

# %%
views.plot_heads(runs[0].record)

# %% [markdown]
# The left panel says little. Both networks are shown the true symbols so far, and most of the next ones
# follow from those, so both would score high even on a vector of zeros. Their losses say more.

# %%
views.heads_table(runs[0].record)

# %% [markdown]
# Read each row against its last column, the loss with no information. A multitask head should do much better
# than that. An adversary that also does better has found a leak: information that is still in the wrong
# space. If it does as well as the multitask head, then the two spaces are not apart at all for that task,
# which can happen after a short run.
#
# A harder test is to let the tree head write the whole string on its own, from the syntax vector alone.

# %%
dss_vae = runs[0].model
strings = {"from the corpus": string, "from the syntax vector": dss_vae.predict_symbols(sentences[0].tokens)}
views.Table.of({"tree": [" ".join(symbols) for symbols in strings.values()]}, index=[*strings])

# %% [markdown]
# Where the two rows agree, the syntax vector holds that part of the tree.
#
# The third question is the point of it all. Can we decode the $z_c$ of one sentence, the *content sentence*,
# with the $z_s$ of another, the *exemplar*? This is called *syntax transfer*.

# %%
views.transfer_examples({"DSS-VAE": dss_vae}, views.example_pairs(settings.corpus))

# %% [markdown]
# A perfect output would have the words of the first column and the shape of the second. After a short run,
# expect only pieces of each, and some outputs that are not grammatical. The next table scores many such
# pairs.

# %%
thesis.transfer_table([run.record for run in runs])

# %% [markdown]
# A good transfer scores high in both groups of columns. *Closure* is how much of the distance between the two
# sentences' trees the output has covered, and *exemplar gain* is 0 for a model that ignores the exemplar.
# BLEU, precision, recall and F1 compare the output's words with the content sentence's.
# [09_transfer](09_transfer.ipynb) derives them all.
#
# ## On real data
#
# The DSS-VAE that ships with the library has learnt from the photo captions of the Stanford Natural Language
# Inference corpus (SNLI).

# %%
views.transfer_examples({"DSS-VAE": synsem.load("dss-vae")})

# %% [markdown]
# Look at the length of each output, and at what becomes of the content when the exemplar has too few places
# for it, or too many. The next table comes from recorded runs on SNLI, with settings that we tuned on its dev
# set.

# %%
real = [record for record in experiments.real_records(settings) if record.model != "loom"]
thesis.transfer_table(real, rows=(thesis.VAE, thesis.DSS_VAE))

# %% [markdown]
# The two models have the same size, data and number of steps. Under them are three ways to cheat, each of
# which does well in some columns, so no column should be read alone. [09_transfer](09_transfer.ipynb) tests
# which differences are more than noise.
#
# ## Findings and limits

# %%
Markdown(views.heads_verdict(real, thesis.DSS_VAE))

# %% [markdown]
# - The string holds a tag for every word, so a syntax vector that can spell it fixes the sentence's length and
#   each word's part of speech. Content with other parts has to be cut or padded to fit.
# - Our encoder is the thesis's one small GRU, not Bao et al.'s two bidirectional layers.
# - An adversary that fails shows only that *it* cannot read the information.
#   [08_latent_spaces](08_latent_spaces.ipynb) tries fresh classifiers, and [05_ta_vae](05_ta_vae.ipynb) tries
#   another way to teach the tree.
#
# ## Exercises
#
# **1. No structure is lost.** Prove it by reading the string back. Return the set of the tree's phrases, each
# as (label, start, end), where start and end count the words before the phrase begins and ends. A symbol is a
# slash, one of the `phrase_labels`, or else the tag of one word.


# %% tags=["exercise"]
def read_phrases(symbols: list[str], phrase_labels: set[str]) -> set[tuple[str, int, int]] | None:
    return None  # your answer


# %% tags=["check"]
hint = "Count the tags as they pass, and keep the open phrases on a stack."
views.check(read_phrases(string, {"S", "NP", "VP", "PP"}), set(trees.phrases(tree)), hint=hint)

# %% [markdown] tags=["solution"]
# <details><summary>A solution</summary>
#
# ```python
# def read_phrases(symbols, phrase_labels):
#     found, stack, position = set(), [], 0
#     for symbol in symbols:
#         if symbol == "/":
#             found.add((*stack.pop(), position))
#         elif symbol in phrase_labels:
#             stack.append((symbol, position))
#         else:
#             position += 1
#     return found
# ```
#
# The tree head has no stack, and must imitate one in its state. Note too that `position` ends at the number
# of words: whatever can spell the string knows the sentence's length. </details>

# %% [markdown]
# **2. The best possible adversary.** Say that $h$ takes only three values, and the adversary must guess one
# of four symbols $y$. `joint[h, y]` is the probability of each pair. What is the lowest mean loss,
# $\mathbb E[-\log p(y \mid h)]$, that any adversary can reach? The check trains one.


# %% tags=["exercise"]
def lowest_loss(joint: Tensor) -> Tensor | None:
    return None  # your answer


# %% tags=["check"]
joint = torch.tensor([[9.0, 1, 1, 1], [1, 6, 2, 1], [2, 2, 5, 9]]) / 40
logits = torch.zeros(3, 4, requires_grad=True)
for _ in range(200):
    loss = -(joint * logits.log_softmax(-1)).sum()
    logits.data -= 5 * torch.autograd.grad(loss, logits)[0]
hint = "The best guess for each h is the true distribution of y, given that h."
views.check(lowest_loss(joint), loss, hint=hint)

# %% [markdown] tags=["solution"]
# <details><summary>A solution</summary>
#
# ```python
# def lowest_loss(joint):
#     return -(joint * torch.log(joint / joint.sum(-1, keepdim=True))).sum()
# ```
#
# This is the *conditional entropy* of $y$: its loss with no information, less $I(y; h)$. So no encoder can
# push the best adversary above the cap, and a loss above it shows only that the adversary is behind.
# </details>

# %% [markdown]
# ## Change it
#
# This time we swap the encoder. Both posteriors read the GRU's last state, so the first words of a sentence
# have to survive every later step. What if they read the *mean* of all the states instead?
#
# The library's `read` returns the encoder's state after each word, and `posteriors` takes the last of them.
# So we override `read` to return a running mean, whose last entry is the mean over the whole sentence.


# %%
class MeanDSSVAE(DSSVAE):
    def read(self, batch: tuple) -> Tensor:
        states = super().read(batch)  # (B, T, H)
        t = torch.arange(1, states.shape[1] + 1, device=states.device)
        return states.cumsum(dim=1) / t[:, None]


# %% [markdown]
# As in [03_vae](03_vae.ipynb), we train both models under this notebook's parameters, with a limit on the
# steps. In a notebook of your own, `synsem.train(MeanDSSVAE)` is enough.

# %%
keys = {"profile", "corpus", "batch_size", "learning_rate", "precision", "models", "device", "output_dir"}
budget = settings.model_dump(include=keys | {"runs_dir"}) | {"steps": min(settings.steps, 800)}
both = [synsem.train(kind, keep_records=False, **budget) for kind in ("dss-vae", MeanDSSVAE)]
synsem.compare(*both).round(1)

# %% [markdown]
# The `code` column is a hash of our class, and the scores are on the dev set. The first says how well a model
# reconstructs, the second how much syntax a transfer moves, and the third how much content it keeps. Higher
# is better in all three, but a change often trades one for another, and with one seed a small difference may
# be luck.
#
# A weight needs no subclass. To see what the adversaries contribute, train Bao et al.'s released variant with
# `synsem.train("dss-vae", adversary_syntax=0, adversary_content=0)`, and add it to the comparison.
