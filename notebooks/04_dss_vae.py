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
# The VAE of [03_vae](03_vae.ipynb) mixes all that it knows across one vector. **If one half of that vector
# must spell out the sentence's tree, and the other must name its words, do syntax and content come apart?**
#
# That is DSS-VAE (Bao et al. 2019, *Generating Sentences from Disentangled Syntactic and Semantic Spaces*),
# the model that the TA-VAE of Lu's thesis sets out to beat. We derive its loss, check that its adversaries
# really play their game, and train it.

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
from torch import Tensor
from torch.testing import assert_close

import synsem
from synsem.lab import views
from synsem.lab.corpora import sentences_of_one_meaning
from synsem.lab.experiments import Settings, real_records, row_changes, run_row
from synsem.lab.studies import ta_vae as lu
from synsem.lab.studies.ta_vae import verdict
from synsem.lab.views import (
    Table,
    check,
    draw_trees,
    dss_vae_diagram,
    example_pairs,
    plot_heads,
    plot_spaces,
    show,
    transfer_examples,
)
from synsem.models import DSSVAE, DSSVAEConfig, SplitLinear
from synsem.text import BOS, EOS
from synsem.training import untrained
from synsem.trees import linearise, phrases, read_tree

settings = Settings.from_notebook(globals())
_ = torch.manual_seed(0)

# %% [markdown]
# ## The plan
#
# A *head* is a small network that predicts something from one space, and is used only in training. It has the
# colour of the space that it reads: blue is syntax and orange is content. The solid ones, the *multitask
# heads*, work *with* the encoder, and pull information into a space. The dashed ones are *adversaries*: they
# try to read from a space what should not be there, and the encoder works against them.

# %%
dss_vae_diagram()

# %% [markdown]
# Until we train, we check each part on an untrained toy model, and on one meaning from the built-in corpus in
# all its constructions.

# %%
sentences = sentences_of_one_meaning()
toy = untrained(
    DSSVAE, DSSVAEConfig(embedding_size=16, hidden_size=16, latent_size=8, min_count=1), sentences
)
batch = toy.batch_of(sentences)
tree = read_tree(sentences[0].tree)
draw_trees({sentences[0].text: tree})

# %% [markdown]
# ## Two spaces
#
# The encoder's last state is cut in two, $r = [r_s; r_c]$, and each half gives one Gaussian posterior:
# $q(z_s \mid r_s)$ for syntax and $q(z_c \mid r_c)$ for content. Each sample is mapped back to half a state,
# $h_s = W_s z_s + b_s$ and $h_c = W_c z_c + b_c$, and the decoder starts from $[h_s; h_c]$. The heads read
# these two.
#
# The posteriors are independent given $x$, and so are their priors, so the ELBO's KL term falls into two.
# As in [03_vae](03_vae.ipynb), each has its own weight $\lambda$, and $a$ is the annealing factor:
#
# $$J_\text{vae} = -\mathbb E_q\big[\log p(x \mid z_s, z_c)\big] + a\,\big(\lambda_s \text{KL}_s + \lambda_c \text{KL}_c\big).$$

# %%
show(DSSVAE.posteriors, SplitLinear.forward)

# %% [markdown]
# Two separate maps are one block-diagonal matrix. So the Jacobian of the decoder's first state with respect
# to $z$ should have nothing outside its two blocks.

# %%
jacobian = torch.autograd.functional.jacobian(toy.decoder.start, torch.randn(8))  # (H, Z)
assert_close(jacobian, torch.block_diag(*(half.weight for half in toy.decoder.start.halves.values())))

# %% [markdown]
# ## A tree as a string
#
# A GRU writes sequences, so we turn the tree into one. Drop the words and the root, and walk the rest from
# the top down and from left to right. Write each label on arrival, and a slash on leaving a phrase.

# %%
show(linearise)

# %%
" ".join(linearise(tree))

# %% [markdown]
# No structure is lost: a tag never has children, and each slash closes the last open phrase. But the string
# is about twice as long as the sentence, and a phrase's end may stand far from its start. That is TA-VAE's
# complaint against it.
#
# With symbols $y_1 \dots y_L$ and an end symbol $y_{L+1}$, a small GRU predicts each from those before it and
# from a vector $h$, here $h_s$. Its loss is an NLL like the decoder's:
#
# $$\text{Seq}(h) = -\sum_{t=1}^{L+1} \log p(y_t \mid y_{<t}, h).$$
#
# Training scores all positions of a padded batch at once. The check takes one tree, feeds it in a symbol at a
# time, and adds up the *surprise*, $-\log p$, of each.

# %%
_, sides = toy.sides(batch.sentences)
head, h = toy.tree, sides["syntax"].states[:1]
symbols = batch.trees.words[0, : batch.trees.lengths[0]].tolist()
surprise, state = 0, None
for before, after in zip([BOS, *symbols], [*symbols, EOS], strict=True):
    state = head.decoder.states(head.embedding(torch.tensor([[before]])), h, state)[:, 0]
    surprise -= head.decoder.softmax.log_probs(state)[0, after]
assert_close(toy.tree_loss(head, sides["syntax"], batch)[0], surprise)

# %% [markdown]
# ## A bag of words
#
# The content side gets the opposite job: to name the words, in no order. One linear layer and a softmax read
# $h_c$, and give one distribution over the vocabulary, which has to serve at every position. For a sentence
# of $n$ words, the *bag-of-words* loss is
#
# $$\text{BoW}(h) = -\frac1n \sum_{t=1}^n \log p(x_t \mid h).$$
#
# ## The adversaries
#
# Nothing so far stops $z_c$ from holding the tree *as well*. So a second GRU tries to spell the tree from
# $h_c$, and a second word head tries to name the words from $h_s$. Each batch brings three updates. The two
# adversaries lower their own losses. Then, with them frozen, everything else lowers
#
# $$J = J_\text{vae} + m_s \text{Seq}(h_s) + m_c \text{BoW}(h_c) - a_s \text{Seq}_\text{adv}(h_c) - a_c \text{BoW}_\text{adv}(h_s).$$
#
# The weights $m$ are for the multitask heads, and $a_s, a_c$ for the adversaries; the plain $a$ is still the
# annealing factor. The minus signs make the game: the encoder gains when an adversary does badly. An
# adversary is named for what it predicts, so $a_s$ weighs the one that reads the *content* side. Bao et al.
# add two more, which try to rebuild the whole sentence from one space. The thesis does not mention them, so
# `adversary_rebuild` is 0 unless you set it.
#
# In the code, each `yield` hands a loss to the training loop, which moves that group's weights and no others.
# `confusion` is the sum of the two subtracted terms, with a cap that we come to next.

# %%
show(DSSVAE.stages, DSSVAE.confusion)

# %% [markdown]
# ### How wrong is wrong enough?
#
# A cross-entropy has no upper limit, so the encoder could gain for ever by making an adversary confidently
# wrong. That hides nothing: a reader who is always wrong about a coin has only to swap its answers. So in $J$
# we cap each adversary's loss at its value with no information, which the code calls `chance`.
#
# For the words, that is the surprise under the corpus's word frequencies. For a tree it has no formula, since
# much of the string follows from grammar alone. So we measure it. One sentence in eight that the adversary
# learns from has a vector of zeros, a *blank*, which teaches it to guess unaided, and the cap is its own loss
# on a blank.

# %%
show(DSSVAE.lesson, DSSVAE.chance)

# %% [markdown]
# ### Do they really play?
#
# In Bao et al.'s released code they do not: the adversaries are never updated, and their term sends no
# gradient to the encoder. Setting $a_s = a_c = 0$ gives that variant. Ours should play. Let $g$ be the
# gradient of `confusion` in one of the encoder's matrices, with the caps off. To first order, adding
# $0.01\,g$ to the matrix should raise `confusion` by $0.01\,\|g\|^2$.

# %%
game = untrained(DSSVAE, toy.config.replace(clamp_adversaries=False), sentences)
weight, values = game.encoder.weight_ih_l0, []
for _ in range(2):
    torch.manual_seed(0)  # the same noise both times
    sides = game.sides(batch.sentences)[1]
    values.append(game.confusion(sides["syntax"], sides["content"], batch).sum())
    (gradient,) = torch.autograd.grad(values[-1], weight)
    weight.data += 0.01 * gradient
assert values[1] > values[0]
assert_close(values[1] - values[0], 0.01 * gradient.square().sum(), rtol=0.05, atol=0)

# %% [markdown]
# ## Training
#
# These are the settings in force, beside the library's defaults, whose loss weights are the thesis's. The
# keys `kl_*` are the $\lambda$, `multitask_*` the $m$, and `adversary_*` the $a_s$ and $a_c$ of the loss.

# %%
views.config_table(settings.configs("dss-vae", **row_changes(settings, lu.DSS_VAE))[0])

# %% [markdown]
# We train, and ask three questions. First, has either space collapsed? If so, its KL, its information about
# the sentence and its active units are all near zero. The information may sit flat at its estimate's ceiling.

# %%
runs = run_row(settings, lu.DSS_VAE, protocols=[])
plot_spaces(runs[0].record)

# %% [markdown]
# Second, are the spaces apart? Each panel sets a head against the adversary with the same task, and a gap
# between them is separation. A *decision* is one symbol of the string. *Words found* is the share of a
# sentence's $k$ distinct words that are among the head's $k$ likeliest.

# %%
plot_heads(runs[0].record)

# %% [markdown]
# The left panel says little. Both readers are shown the true symbols so far, and most of the next ones follow
# from those, so both would score high on a blank. Their losses say more, beside the loss with no information.
# An adversary that does better than that has found a leak.

# %%
views.heads_table(runs[0].record)

# %% [markdown]
# A harder test is to let the tree head write on its own, from the syntax vector alone. The *gold* string is
# the corpus's.

# %%
model = runs[0].model
strings = {"gold": linearise(tree), "from the syntax vector": model.predict_symbols(sentences[0].tokens)}
Table.of({"tree": [" ".join(symbols) for symbols in strings.values()]}, index=[*strings])

# %% [markdown]
# Third, the point of it all: decode the *content sentence*'s $z_c$ with the $z_s$ of another, the *exemplar*.

# %%
transfer_examples({"DSS-VAE": model}, example_pairs(settings.corpus))

# %% [markdown]
# A good transfer scores high in both groups of columns below. *Closure* is how much of the tree distance to
# the exemplar is gone, and *exemplar gain* is 0 for a model that ignores the exemplar. BLEU and F1 compare
# the output's words with the content sentence's. [09_transfer](09_transfer.ipynb) derives them all.

# %%
lu.transfer_table([run.record for run in runs])

# %% [markdown]
# ## On real data
#
# The shipped model learnt from SNLI's photo captions. Watch the length of each output, and what becomes of
# the content when the exemplar has too few places for it, or too many.

# %%
transfer_examples({"DSS-VAE": synsem.load("dss-vae")})

# %% [markdown]
# These rows come from the project's records: three models of one size, with the same data and steps. Under
# them are three ways to cheat, each of which does well on some columns.

# %%
real = real_records(settings)
lu.transfer_table(real, rows=lu.TRANSFER)

# %% [markdown]
# ## Findings and limits

# %%
Markdown(verdict(real, "dss-vae", "vae") + "\n\n" + views.heads_verdict(real, lu.DSS_VAE))

# %% [markdown]
# - On real text, spelling out the tree makes the syntax vector steer the output, but the content does not
#   come through whole.
# - The string holds a tag for every word, so the syntax vector fixes the sentence's length and each word's
#   part of speech. A content with other parts has to be cut or padded to fit.
# - Our encoder is the thesis's one small GRU, not Bao et al.'s two bidirectional layers.
# - A failed adversary shows only that *it* cannot read the information.
#   [08_latent_spaces](08_latent_spaces.ipynb) tries fresh readers, and [05_ta_vae](05_ta_vae.ipynb) another
#   way to teach the tree.
#
# ## Exercises
#
# **1. No structure is lost.** Prove it by reading the string back. Return the set of the tree's phrases, each
# as (label, start, end), as in [02_trees](02_trees.ipynb). A symbol is a slash, one of the `phrase_labels`,
# or else the tag of one word.


# %% tags=["exercise"]
def read_phrases(symbols: list[str], phrase_labels: set[str]) -> set[tuple[str, int, int]] | None:
    return None  # your answer


# %% tags=["check"]
hint = "Count the tags as they pass, and keep the open phrases on a stack."
check(read_phrases(linearise(tree), {"S", "NP", "VP", "PP"}), set(phrases(tree)), hint=hint)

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
# of four symbols $y$. `joint[h, y]` is the probability of each pair. What is the lowest mean loss, $\mathbb
# E[-\log p(y \mid h)]$, that any adversary can reach? The check trains one.


# %% tags=["exercise"]
def lowest_loss(joint: Tensor) -> Tensor | None:
    return None  # your answer


# %% tags=["check"]
joint = torch.tensor([[9.0, 1, 1, 1], [1, 6, 2, 1], [2, 2, 5, 9]]) / 40
logits = torch.zeros(3, 4, requires_grad=True)
for _ in range(200):
    loss = -(joint * logits.log_softmax(-1)).sum()
    logits.data -= 5 * torch.autograd.grad(loss, logits)[0]
check(lowest_loss(joint), loss, hint="The best guess for each h is the true distribution of y, given that h.")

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
