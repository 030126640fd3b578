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
# This book builds four kinds of model that try. In this chapter we meet a trained model of each kind, and see
# what it gets right and what it gets wrong.
#
# ## Before you start
#
# **Run the cells.** Each chapter is a Jupyter notebook. The outputs that you see were stored by an earlier
# run, so you can read the book without running it, but you will learn more by changing things. The command
# `./run lab` opens this chapter in JupyterLab. There, Shift+Enter runs one cell and moves to the next, and
# *Run → Run All Cells* runs the whole chapter. Go from top to bottom, because each cell uses names from the
# cells above it. Every chapter runs on its own, in a minute or two on a laptop. The tour trains nothing, and
# its only download is the pretrained model that the rewriter uses (about 560 MB).
#
# **What you should know already.** For the tour, you only need to read a little Python. The later chapters
# assume that you have trained a small neural network in PyTorch, so that tensors, softmax and gradient
# descent are familiar. They also use matrix products, conditional probability, expectations and the normal
# distribution. You need no linguistics, and you need not have met autoencoders or recurrent networks.
#
# The first code cell of every chapter holds its parameters. A *profile* is a file of settings in `params/`.
# The default, `quick`, trains small models on made-up sentences. You can leave this cell as it is.

# %% tags=["parameters"]
profile = "quick"  # the file in params/ to start from
output_dir = None  # where a chapter saves what it trains; None means outputs/

# %%
import pandas as pd
from IPython.display import Markdown, display
from sklearn.metrics.pairwise import cosine_similarity

import synsem
from synsem.lab.experiments import Settings
from synsem.lab.views import Table, draw_trees
from synsem.lab.widgets import Shelf, missing_rewriter, rewrite_widget, transfer_panel

settings = Settings.from_notebook(globals())  # this checks the parameters

# %% [markdown]
# ## 1. Autoencoders with two vectors
#
# An *autoencoder* is a pair of networks. Its *encoder* turns a sentence into a vector of numbers, and its
# *decoder* tries to write the sentence again from that vector alone. The autoencoders of this book have two
# vectors, and are trained to put the syntax into one and the content into the other.
#
# We load two of them, which both learnt from captions of photographs. Both are variational autoencoders
# (VAEs), which [03_vae](03_vae.ipynb) explains. DSS-VAE is named for its disentangled syntactic and semantic
# spaces. TA-VAE is the model of Lu's thesis, *Disentangled Syntax and Semantics for Stylized Text Generation*
# (2020). Encoding two sentences gives two syntax vectors and two content vectors.

# %%
dss_vae, ta_vae = synsem.load("dss-vae"), synsem.load("ta-vae")
content, exemplar = "Two men are playing chess.", "There are three dogs running outside."
z = dss_vae.encode([content, exemplar])
z.syntax.shape, z.content.shape

# %% [markdown]
# If the two vectors really hold different things, we can mix them. We give the decoder the content vector of
# the first sentence, the *content sentence*, and the syntax vector of the second, the *exemplar*. This is
# called **syntax transfer**, and the method `transfer` is a short way to write it.

# %%
[output] = dss_vae.decode(synsem.Latents(syntax=z.syntax[1:], content=z.content[:1]))
assert [output] == dss_vae.transfer(content=[content], syntax=[exemplar])
output

# %% [markdown]
# The output says what the first sentence says, in the shape of the second. To see a sentence's shape, we
# *parse* it into a tree of phrases. In these trees S is a clause, NP is a noun phrase and VP is a verb
# phrase. [02_trees](02_trees.ipynb) explains the other labels.

# %%
trees = dict(zip(("content", "exemplar", "output"), synsem.parse([content, exemplar, output]), strict=True))
draw_trees(trees)

# %% [markdown]
# The top of the output's tree is now the exemplar's. We can measure that with the *tree edit distance*, which
# counts the edits that turn one tree into another, ignoring the words.

# %%
distances = [synsem.tree_distance(trees[name], trees["exemplar"]) for name in ("content", "output")]
Table.of({"edits from the exemplar": distances}, index=["content", "output"])

# %% [markdown]
# The output is nearer to the exemplar than the content sentence was, so this transfer worked. But we picked
# it because it works. Here are six requests that we will put to every kind of model, each with the answer
# that we want. The first three are like captions, and the others are not. The last is a trap: *cost* has no
# passive, so the only good answer is to leave the sentence alone.

# %%
passive = "The letter was opened by a curious clerk."
requests = [
    (content, exemplar, "There are two men playing chess."),
    (
        "A woman is reading a book in the park.",
        "On the beach, a boy is flying a kite.",
        "In the park, a woman is reading a book.",
    ),
    ("A girl is feeding a horse.", "A ball is being kicked by a boy.", "A horse is being fed by a girl."),
    ("A storm damaged the old lighthouse.", passive, "The old lighthouse was damaged by a storm."),
    ("Owls have eaten the voles.", passive, "The voles have been eaten by owls."),
    ("The coat cost ninety pounds.", passive, "The coat cost ninety pounds."),
]
contents, exemplars, answers = map(list, zip(*requests, strict=True))
Table.of({"content": contents, "exemplar": exemplars, "the answer that we want": answers})

# %% [markdown]
# The next function sets each model's outputs beside those answers. It marks an output with ✓ if it is exactly
# the answer, and with ✗ otherwise.


# %%
def marked(outputs: dict[str, list[str]]) -> Table:
    table = {"the answer that we want": answers}
    for name, texts in outputs.items():
        table[name] = [f"{'✓' if t == a else '✗'} {t}" for t, a in zip(texts, answers, strict=True)]
    return Table.of(table)


marked({model.title: model.transfer(content=contents, syntax=exemplars) for model in (dss_vae, ta_vae)})

# %% [markdown]
# Nearly all of these outputs are wrong. DSS-VAE comes close in row 2, where it only swaps *a* and *the*, but
# it cannot form a passive. TA-VAE either leaves the shape as it was or garbles the sentence. In rows 4 to 6
# both write nonsense, because captions seldom or never mention lighthouses, voles or prices. The mark `<unk>`
# stands for a word that is not in the model's vocabulary.
#
# These models are still worth studying. They are small enough to build in a page and to train in minutes, and
# their failures show why the problem is hard. Chapters 3 to 10 are about them.
#
# ## 2. Encoders that learn from paraphrases
#
# The second kind of model learns from pairs of sentences that mean the same. Whatever the two sentences share
# must be content, and whatever differs is taken to be syntax. The book has two such models: VGVAE, the von
# Mises–Fisher Gaussian VAE, and DecVAE, the decomposable VAE. They too have two vectors, but their
# main use is to compare sentences.
#
# We compare two vectors by the cosine of the angle between them, which is 1 if they point the same way and
# near 0 if they are unrelated. Here VGVAE compares "A girl is feeding a horse" with three other sentences.

# %%
others = ["A horse is being fed by a girl.", "A cook is washing a plate.", "A horse is feeding a girl."]
vgvae = synsem.load("vgvae")
z = vgvae.encode(["A girl is feeding a horse.", *others])
spaces = {"cosine of the syntax vectors": z.syntax, "cosine of the content vectors": z.content}
cosines = {name: cosine_similarity(vectors)[0, 1:] for name, vectors in spaces.items()}
Table(pd.DataFrame(cosines, index=others).map("{:.2f}".format))

# %% [markdown]
# The first two rows are what we hoped for. The passive is close in content and far in syntax, and the
# sentence about the cook is close in syntax and far in content. The third row is wrong: the horse now feeds
# the girl, yet the content vector has not moved. That vector is an average over the words, so it cannot tell
# who does what to whom. These models also have a decoder, so we can give them the six requests.

# %%
decvae = synsem.load("decvae")
marked({model.title: model.transfer(content=contents, syntax=exemplars) for model in (vgvae, decvae)})

# %% [markdown]
# Every output is wrong. Several have roughly the exemplar's shape, but the meaning is lost. The decoder is
# there to help train the encoder, and is of no use for rewriting. Chapters 11 to 14 are about these models.
#
# ## 3. Loom, which may copy words
#
# Loom is this project's own autoencoder, and has learnt from captions, everyday sentences and paraphrases. It
# also has a syntax vector and a content vector, but its encoder returns a third thing, `words`: the
# sentence's own words in their order, which the decoder may copy. To see how much that matters, we make
# each transfer twice, first from the two vectors alone and then with the content sentence's words as well.

# %%
loom = synsem.load("loom")
z, z_exemplar = loom.encode(contents), loom.encode(exemplars)
alone = loom.decode(synsem.Latents(syntax=z_exemplar.syntax, content=z.content))
copying = loom.decode(synsem.Latents(syntax=z_exemplar.syntax, content=z.content, words=z.words))
assert copying == loom.transfer(content=contents, syntax=exemplars)
marked({"Loom, from the two vectors": alone, "Loom, with the words": copying})

# %% [markdown]
# From the two vectors alone, Loom manages the two easy requests and none of the passives. In row 4 it even
# has the lighthouse damage the storm. With the words, which is how `transfer` calls it, it also gets
# the passives of rows 3 and 4. **So Loom's best transfers do not show that two vectors are enough: they rely
# on the copied words.**
#
# Even with the words, two answers are wrong. In row 5 Loom follows the exemplar so closely that it changes
# the tense, and it adds a *the*. In row 6 it writes a passive that is not English, because it has no way to
# refuse.
#
# Try a sentence of your own, and pick a shape or type an exemplar. *Strength* says how closely Loom follows the
# exemplar, and TA-VAE answers beside it. The widget responds only after you have run the cells.

# %%
transfer_panel(Shelf(), contents[3])

# %% [markdown]
# ## 4. A rewriter that checks its work
#
# The last model gives up the two vectors. It parses the sentence, moves its phrases by a rule, and then
# checks the result with the parser. If no rule applies or a check fails, it leaves the sentence alone and
# says why. Here are the same six requests. (If the download fails, the cells say so and the chapter goes on.)

# %%
if not (missing := missing_rewriter()):
    done = [synsem.rewrite(text, like=like) for text, like in zip(contents, exemplars, strict=True)]
    display(marked({"the rewriter": [rewrite.text for rewrite in done]}))
    print("Why the last was left alone:", done[-1].reason)

# %% [markdown]
# It gets all six right, and that includes refusing the last. It has limits of its own, however. It knows only
# the shapes, or *constructions*, that it has rules for, it refuses some requests that a person could meet,
# and it is sometimes confidently wrong. This time we ask for the construction by its name.

# %%
if not missing:
    hard = ["The committee, after a long debate, approved the plan.", "The manager jumped the gun."]
    refused, accepted = synsem.rewrite(hard, to="passive")
    print(f"{refused.text} (left alone: {refused.reason})")
    print(f"{accepted.text} (confidence {accepted.confidence:.2f})")

# %% [markdown]
# The refusal was needless, since "The plan was approved by the committee after a long debate" would have
# done. The rewrite is wrong, because the idiom *jump the gun* loses its meaning in the passive, and nothing
# in the sentence's tree gives that away.
#
# The rewriter also takes whole paragraphs. Paste one of your own, and pick a construction.

# %%
missing or rewrite_widget()

# %% [markdown]
# ## Beyond a few examples
#
# Six requests that we chose ourselves prove little. Every experiment on real data leaves a *record* of its
# scores, and `synsem.results()` returns all the records as one pandas table. From it we take two scores of
# syntax transfer, measured on pairs of test sentences from the Stanford Natural Language Inference corpus
# (SNLI), whose sentences describe photographs.
#
# - *Exemplar gain* says how well the output follows the exemplar's tree. It is 0 for a system that ignores
#   the exemplar, and 1 for a system that always matches its tree.
# - *Content F1* says how well the content words, such as nouns and verbs, are kept. It is 1 when the output
#   has exactly those of the content sentence.

# %%
results = synsem.results().query("split == 'test'")
names = {"dss-vae": "DSS-VAE", "ta-vae": "TA-VAE", "loom": "Loom, with the words"}
names |= {"copy-content": "Copy the content sentence", "copy-exemplar": "Copy the exemplar"}
transfer = results.query("protocol == 'transfer' and kind in ['shipped', 'baseline']")
scores = transfer.pivot_table("value", "model", "measure").loc[list(names), ["exemplar_gain", "content_f1"]]
scores = scores.set_axis(["exemplar gain", "content F1"], axis=1).rename(index=names).rename_axis(None)
Table(
    scores.map("{:.2f}".format), "Each model was trained once. Loom had more training data than the others."
)

# %% [markdown]
# The last two rows show that either score is easy to win by copying, so a model must do well on both. DSS-VAE
# follows the exemplar and loses about half of the content words. TA-VAE keeps more of the words and hardly
# changes the shape. Of the three, Loom does best on both, but these scores only count trees and words, and
# would not notice the lighthouse damaging the storm. The rewriter is held to a stricter test, in which each
# whole output is judged right or wrong.

# %%
prose = results.query("model == 'rewriter' and protocol == 'real'").set_index("measure")["value"]
Markdown(
    f"On real prose, **{prose['right'] / prose['changed']:.0%}** of the {prose['changed']:.0f} rewrites that "
    f"it made were judged right. The price is that it met only "
    f"**{prose['possible_and_right'] / prose['possible']:.0%}** of the {prose['possible']:.0f} requests that "
    "could be met. These verdicts are model-labelled: no person has rated any output in this book."
)

# %% [markdown]
# ## Findings and limits
#
# | Kind of model | What it can do | What it cannot do |
# | --- | --- | --- |
# | Autoencoders with two vectors | Change the shape of some simple captions | Keep the words reliably, or handle other text |
# | Encoders trained on paraphrases | Find sentences with similar words or a similar shape | Rewrite, or tell who does what to whom |
# | Loom | Follow many exemplars and keep most of the words | Do as well without copying, or refuse a bad request |
# | The rewriter | Rewrite ordinary prose, and refuse with a reason | Go beyond its rules, or recognise every idiom |
#
# So a network can keep syntax and content apart, but only in part. To rewrite text of your own, use
# `synsem.rewrite`, and read what it gives you.
#
# ## A map of the book
#
# To learn how the models work, read chapters 1 to 5 in order, and then whichever part interests you. To use
# the tools, go straight to chapters 17, 20 and 21. Each chapter introduces its own notation. Where a figure
# shows both, syntax is blue and content is orange. *The thesis* always means Lu's.
#
# | Chapter | Its question |
# | --- | --- |
# | **Start** | |
# | [01_data](01_data.ipynb) | What do we train on, and how do we know that no test sentence is in it? |
# | [02_trees](02_trees.ipynb) | How do we get a sentence's tree, and say how far apart two trees are? |
# | **Learning from trees** | |
# | [03_vae](03_vae.ipynb) | How does a sentence become a vector, and why does the decoder sometimes ignore it? |
# | [04_dss_vae](04_dss_vae.ipynb) | Does predicting the tree keep the two vectors apart? |
# | [05_ta_vae](05_ta_vae.ipynb) | Can the syntax vector learn a tree by rebuilding it? |
# | [06_reconstruction](06_reconstruction.ipynb) | How much of a sentence fits in a vector? |
# | [07_generation](07_generation.ipynb) | Do random vectors give sentences that are fluent, varied and new? |
# | [08_latent_spaces](08_latent_spaces.ipynb) | What does each vector really hold? |
# | [09_transfer](09_transfer.ipynb) | How do we score a transfer without being fooled? |
# | [10_human_ranking](10_human_ranking.ipynb) | How do we ask people which transfer is best? |
# | **Learning from paraphrases** | |
# | [11_vgvae](11_vgvae.ipynb) | Can paraphrases teach the same split, with no trees? |
# | [12_decvae](12_decvae.ipynb) | Does it help to divide each vector into components? |
# | [13_similarity](13_similarity.ipynb) | Which vector holds the meaning? |
# | [14_neighbours](14_neighbours.ipynb) | Which vector holds the tree? |
# | **Beyond the papers** | |
# | [15_loom](15_loom.ipynb) | How does Loom keep the words and still change the tree? |
# | [16_playground](16_playground.ipynb) | What do the models make of a sentence that I type? |
# | [17_your_own_text](17_your_own_text.ipynb) | How do I train a model on my own files? |
# | [18_speed](18_speed.ipynb) | Where does the time go, and how can we save it? |
# | [19_scoreboard](19_scoreboard.ipynb) | Which of the papers' claims hold? |
# | [20_rewriting](20_rewriting.ipynb) | How can a rewriter keep the meaning, and know when to refuse? |
# | [21_style](21_style.ipynb) | How do I describe how a body of text is built, search it by syntax, rewrite in its manner, and score any system? |
