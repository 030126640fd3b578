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
# # A tour of synsem
#
# "A dog chases the cats" and "The cats are chased by a dog" say one thing in two shapes. "A dog chases the
# cats" and "A cook washes the plates" say two things in one shape. Any reader can tell *what a sentence
# says*, its **content**, from *how it is built*, its **syntax**. **Can a neural network keep the two
# apart?**
#
# This book builds sentence autoencoders that try. Each has an *encoder*, which turns a sentence into two
# vectors, and a *decoder*, which writes a sentence from any such pair. It also builds a *rewriter*, which
# does their job on real prose. The tour trains nothing, and downloads only the rewriter's base model (560 MB).

# %% tags=["parameters"]
profile = "quick"  # the file in params/ to start from
output_dir = None  # where to look for records of your own, besides the project's

# %%
import numpy as np
from IPython.display import Markdown

import synsem
from synsem.lab.experiments import Settings, real_records
from synsem.lab.studies import ta_vae as lu
from synsem.lab.views import LOOM_PAIRS, Table, draw_trees, transfer_examples
from synsem.lab.widgets import missing_rewriter, rewrite_widget, transfer_widget

settings = Settings.from_notebook(globals())

# %% [markdown]
# ## The same thing in another shape
#
# Here is the goal. We ask for a shape by name, and the rewriter either says the same thing in that shape, or
# leaves the sentence alone and says why.

# %%
if not (missing := missing_rewriter()):
    for text in ("You must sign the form.", "The coat cost ninety pounds."):
        done = synsem.rewrite(text, to="passive")
        print(done.text if done.changed else f"{text} (left alone: {done.reason})")

# %% [markdown]
# It takes whole paragraphs too. Paste one of your own, and pick a construction.
# [20_rewriting](20_rewriting.ipynb) explains how it works, and measures how often it is right.

# %%
missing or rewrite_widget()

# %% [markdown]
# ## Two vectors for each sentence
#
# The rewriter knows eleven constructions, because it has a rule for each. An autoencoder has to learn what a
# shape is. The one that we use here is Loom, this project's own. It has learnt from photo captions, everyday
# sentences and paraphrases. We encode two sentences, and get a row for each in the syntax *space* and in the
# content space.

# %%
model = synsem.load("loom")
content, exemplar = LOOM_PAIRS[0]
z = model.encode([content, exemplar])
z.syntax.shape, z.content.shape

# %% [markdown]
# Loom can write from those two vectors alone, but its content vector has no word order, so it may mix up who
# did what to whom. It does better if it may also copy from the sentence's words, which `encode` returns
# beside them.

# %%
alone = model.decode(z._replace(words=None))
Table.of({"sentence": [content, exemplar], "from the vectors": alone, "with the words": model.decode(z)})

# %% [markdown]
# ## Swap one of them
#
# Now give the decoder the content vector and the words of the first, the *content sentence*, and the syntax
# vector of the second, the *exemplar*. That is **syntax transfer**, and `transfer` is only a short way to
# write it.

# %%
[output] = model.decode(synsem.Latents(syntax=z.syntax[1:], content=z.content[:1], words=z.words[:1]))
assert [output] == model.transfer(content=[content], syntax=[exemplar])
output

# %% [markdown]
# Did the shape move? The package has a parser, so we can look. S is a clause, and NP, VP and PP are noun,
# verb and prepositional phrases. [02_trees](02_trees.ipynb) explains such trees.

# %%
trees = dict(zip(("content", "exemplar", "output"), synsem.parse([content, exemplar, output]), strict=True))
draw_trees(trees)

# %% [markdown]
# And we can measure. *Tree distance* counts the edits that turn one tree into another, words aside. A
# transfer has worked to the extent that the output is nearer to the exemplar than the content was.

# %%
distances = [synsem.tree_distance(trees[name], trees["exemplar"]) for name in ("content", "output")]
Table.of({"edits from the exemplar": distances}, index=["content", "output"])

# %% [markdown]
# A *template*, the top of a tree in brackets, can stand in for the exemplar. This one asks for a
# prepositional phrase and a comma in front. With neither, Loom offers rewrites of its own.

# %%
model.transfer(content=["Ingrid sold 47 paintings in Tromsø."], template="(S (PP) (,) (NP) (VP) (.))")

# %%
[rewrite.text for rewrite in model.paraphrase("The mayor did not open the new library on Friday.", 3)]

# %% [markdown]
# ## Try it
#
# Type two sentences of your own. The slider walks from the first sentence's vectors towards the second's,
# in the space that you choose. The widget needs a running kernel: `./run lab` starts one.

# %%
transfer_widget(model, content, exemplar)

# %% [markdown]
# Without a kernel, here is what the slider shows. Walking in the syntax space should change the shape and
# keep the words; walking in the content space should do the opposite.

# %%
paths = {space: model.interpolate(content, exemplar, space=space, steps=5) for space in ("syntax", "content")}
Table.of({f"moving the {space}": path for space, path in paths.items()}, index=np.linspace(0, 1, 5))

# %% [markdown]
# ## Sentences from nothing
#
# A model can also make up a pair of vectors, and decode those. Most models here draw them from a bell curve,
# as [03_vae](03_vae.ipynb) explains. Loom takes them from sentences that its own language model makes up.

# %%
model.sample(5, seed=0)

# %% [markdown]
# ## How well does it work?
#
# Less well than that example suggests: we picked it because it works. Here are more pairs, beside two
# models from the papers that this book implements. Look for words that leak from the exemplar, for words that
# get lost or repeated, and for sentences that do not move at all.

# %%
transfer_examples({"DSS-VAE": synsem.load("dss-vae"), "TA-VAE": synsem.load("ta-vae"), "Loom": model})

# %% [markdown]
# The table below scores 1,000 such pairs from the test set of SNLI, a corpus of sentences about photographs.
# Like every result in this book it is computed from the *records* of real runs, in `outputs/records/`. The
# last three rows are ways to cheat.
#
# - *BLEU* is 100 when two sentences have the same words in the same order.
# - *Closure* is how much of the tree distance to the exemplar is gone.
# - *Exemplar gain* is 0 for a system that ignores the exemplar, and 100 for one that copies its tree.
# - *Content F1* is 1 when exactly the content sentence's nouns, verbs and other content words are kept.

# %%
headline = lu.headline_table(real_records(settings))
headline

# %% [markdown]
# ## Notation
#
# In every figure, blue is syntax and orange is content. *The thesis* is Lu's *Disentangled Syntax and
# Semantics for Stylized Text Generation* (2020). A *profile* is a file of settings in `params/`; the stored
# outputs are those of `quick`, which trains small models on a made-up corpus.
#
# | Symbol | Meaning | First in |
# | --- | --- | --- |
# | $x = x_1 \dots x_n$ | A sentence of $n$ tokens; $x_{<t}$ are those before position $t$ | 03 |
# | $w$, $V$ | A word, and the vocabulary | 03, 05 |
# | $h$, $e$ | A network's state, and a word's embedding | 03, 11 |
# | $z$; $z_s$, $z_c$ | The latent vector; its syntax part and its content part | 03 |
# | $p(z)$, $q(z \mid x)$, $p(x \mid z)$ | The prior, the encoder's posterior, and the decoder | 03 |
# | $\mu$, $\sigma^2$, $\kappa$ | A posterior's mean, and its variance or, on a sphere, its concentration | 03, 11 |
# | $\mathbb E_q$, $\text{KL}$, $I(x; z)$ | A mean over draws from $q$, a divergence, and mutual information | 03 |
# | $\text{NLL}$, $J$ | The decoder's loss $-\log p(x \mid z)$, and a whole training loss | 03 |
# | $\lambda_s$, $\lambda_c$, $a$ | The weights of the two KL terms, and their annealing factor | 03 |
# | $m_s$, $m_c$; $a_s$, $a_c$ | The weights of the heads that pull information into a space; and push it out | 04 |
# | $K$, $f_t^k$ | DecVAE's number of components, and token $t$'s share in component $k$ | 12 |
# | $\text{TED}$ | Tree edit distance, in edits | 02 |
# | $[u; v]$, $u \odot v$ | Two vectors joined end to end, and multiplied entry by entry | 04, 05 |
# | `B`, `T`, `V`, `H`, `Z` | In the code's shapes: batch, tokens, vocabulary, state and latent | 03 |
#
# Logarithms are natural unless they show a base, so losses are in *nats*. Other letters belong to the section
# that defines them.

# %% [markdown]
# ## Where next
#
# | Notebook | Its question |
# | --- | --- |
# | [01_data](01_data.ipynb) | What do we train on, and how do we know that no test sentence is in it? |
# | [02_trees](02_trees.ipynb) | How do we get a sentence's tree, and say how far apart two trees are? |
# | [03_vae](03_vae.ipynb) | How does a sentence become a vector, and why does that sometimes collapse? |
# | [04_dss_vae](04_dss_vae.ipynb) | Does spelling out the tree keep the two halves apart? |
# | [05_ta_vae](05_ta_vae.ipynb) | How can half of the vector be taught the tree? |
# | [06_reconstruction](06_reconstruction.ipynb) | How much of a sentence fits in a vector? |
# | [07_generation](07_generation.ipynb) | Are sentences from the prior fluent, varied and new? |
# | [08_latent_spaces](08_latent_spaces.ipynb) | What does each space really hold? |
# | [09_transfer](09_transfer.ipynb) | How do we score a transfer without being fooled? |
# | [10_human_ranking](10_human_ranking.ipynb) | How do we ask people which transfer is best? |
# | [11_vgvae](11_vgvae.ipynb) | Can paraphrases teach the same split, with no trees? |
# | [12_decvae](12_decvae.ipynb) | Do attention and components make that any better? |
# | [13_similarity](13_similarity.ipynb) | Which vector holds the meaning? |
# | [14_neighbours](14_neighbours.ipynb) | Which vector holds the tree? |
# | [15_loom](15_loom.ipynb) | How does Loom keep the words and still move the tree? |
# | [16_playground](16_playground.ipynb) | What do the models make of a sentence that I type? |
# | [17_your_own_text](17_your_own_text.ipynb) | How do I train one on my own files? |
# | [18_speed](18_speed.ipynb) | Where does the time go? |
# | [19_scoreboard](19_scoreboard.ipynb) | Which of the papers' claims hold? |
# | [20_rewriting](20_rewriting.ipynb) | How can a rewrite keep the meaning, and know when to refuse? |
#
# ## Findings and limits

# %%
shipped = headline.frame.filter(like="shipped", axis=0)
gain, kept = (shipped[column].astype(float) for column in ("exemplar gain %", "content F1"))
Markdown(
    f"The model that follows the exemplar best is **{gain.idxmax()}**, with a gain of {gain.max():.1f}%. "
    f"The one that keeps the most content is **{kept.idxmax()}**, with an F1 of {kept.max():.2f}."
)

# %% [markdown]
# - A network can keep syntax and content apart, in part. Swapping one vector changes the shape and keeps many
#   of the words.
# - No autoencoder does both jobs perfectly, and any of them can change the meaning. To rewrite your own text,
#   use `synsem.rewrite`, which checks its work.
# - The scores count trees and words. No person has rated the outputs.
