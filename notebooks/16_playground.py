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
# # The playground
#
# **What do the models make of a sentence that you type?** This chapter has five widgets, which work with the
# models that come with synsem and with any that you have trained. Run the notebook once, with *Run → Run All
# Cells*, and then type, pick and slide. Until you do, each widget shows only a still picture of its first
# answer.
#
# To show one widget on a projector, right-click it and choose *Create New View for Cell Output*.

# %% tags=["parameters"]
profile = "quick"  # the file in params/ to start from
# None keeps the profile's value. docs/parameters.md explains each key.
model = None  # the folder of a model of yours, if it lies elsewhere
output_dir = None  # the models in its runs/ and models/ are offered too
runs_dir = None

# %%
import synsem
from synsem.lab import widgets
from synsem.lab.experiments import Settings, real_records
from synsem.lab.views import Table
from synsem.lab.widgets import interpolation_panel, map_panel, masks_panel, sampling_panel, transfer_panel

settings = Settings.from_notebook(globals())
shelf = widgets.Shelf([settings.model, settings.output / "models", settings.runs])

# %% [markdown]
# ## Transfer
#
# Type a sentence. Then pick a shape, or type an *exemplar*, which is any sentence that is built as you want
# yours to be. Hold Ctrl or ⌘ to choose several models. The *Strength* slider affects only Loom, and sets how
# much of the meaning it will give up to match the shape.
#
# The widget gives two scores. *Edits to the shape* is the tree edit distance from the shape that you asked
# for, before and after the transfer, and it should fall. *Content F1* is 1 when exactly the sentence's
# content words are kept. [09_transfer](09_transfer.ipynb) defines both, and [15_loom](15_loom.ipynb) explains
# Loom.

# %%
transfer_panel(shelf, "The mayor opened the new library on Friday.")

# %% [markdown]
# On this first sentence Loom is right and TA-VAE is wrong. TA-VAE comes close to the shape, but it learnt
# from photo captions, does not know the word *mayor*, and loses the meaning. Here are some things to try.
#
# - Use a name or a number that no model has met. Loom copies it, and the others cannot.
# - Give an exemplar that is much shorter than your sentence, first at strength 0.3 and then at 1.
# - Ask for the passive of a verb that has none, as in "The train arrived."
#
# ## Between two sentences
#
# This widget *interpolates*: it decodes vectors that lie between those of two sentences. Along a row of the
# grid only the syntax vector moves, and down a column only the content vector moves. Two corners are the
# sentences' own reconstructions, and the other two are their transfers. The sliders reach any point between
# the cells. So that it answers sooner, Loom chooses among fewer drafts here and in the next widget
# (`quick=True`).

# %%
interpolation_panel(shelf, "The children are playing with a ball.", "A clown in a green wig is waving.")

# %% [markdown]
# If syntax and content were fully apart, each column would keep one shape and each row one set of words, and
# every cell would be English. Loom's grid shows the tendency, but several cells are ungrammatical, such as
# "The children with a ball is playing".
#
# ## Lock one vector, and draw the other
#
# Here one vector stays that of your sentence, and the other is drawn at random. With the content locked, we
# should get the same words in other shapes. With the syntax locked, we should get the same shape with other
# words.

# %%
sampling_panel(shelf, "A girl is feeding a horse in a field.")

# %% [markdown]
# The words mostly survive, but a shape that is drawn at random seldom suits them. Expect many outputs to be
# ungrammatical, or to be your sentence unchanged.
#
# ## A map, and the nearest sentences
#
# Each dot is a sentence that was written for this book. The map's axes are the first two principal
# components, the directions in which the sentences' vectors vary most. Point at a dot to read its sentence.
# The list ranks the sentences by the cosine between their vector and yours, which is 1 when the two point the
# same way. To map your own text, pass `pool=synsem.read_sentences(path)`.

# %%
map_panel(shelf, "If the road is closed, we will take the train.")

# %% [markdown]
# In the syntax space, the nearest sentences open with a subordinate clause, as ours does, whatever they are
# about. Switch to the content space, and the neighbours should share its subject matter instead.
#
# ## DecVAE's masks
#
# DecVAE, the decomposable variational autoencoder of [12_decvae](12_decvae.ipynb), cuts each vector into
# components, and shares each word out among them. The shares are called *masks*. Do the components divide the
# words by kind, by position, or hardly at all?

# %%
masks_panel(shelf, "The old man gave his daughter a small boat.")

# %% [markdown]
# Most shares are close to an even split, so this model hardly divides the words at all. The shading magnifies
# small differences, so read the numbers as well.
#
# ## The same answers as Python values
#
# Each widget only displays what a plain function returns, so you can call those functions in your own code.

# %%
loom, pool = shelf["Loom"], widgets.written_pool()
sentence, exemplar = "The cat ate the fish.", "The letter was opened by a clerk."
{
    "transfer": widgets.say(loom, sentence, exemplar).text,
    "half way in both spaces": widgets.blends(loom, sentence, exemplar, [(0.5, 0.5)])[0],
    "nearest in syntax": pool[widgets.locate(loom, "syntax", sentence, pool).nearest[0]],
}

# %% [markdown]
# The transfer and the neighbour are right. The point half way between the two sentences is a jumble of the
# words of both.
#
# ## How long an answer takes
#
# The table gives the recorded time from typing a new sentence, or moving a slider, until the widget has its
# answer. It does not count the time that the browser takes to draw it.

# %%
times = synsem.results().query("protocol == 'playground'").copy()
times[["action", "measure"]] = times["measure"].str.rsplit("/", n=1, expand=True)
times = times.pivot_table("value", "action", "measure", sort=False).rename_axis(index=None, columns=None)
machine = next(record.hardware for record in real_records(settings) if "playground" in record.scores)
times = times.rename(columns={"median": "median, ms", "slow": "90th percentile, ms"}).astype(int)
Table(times, f"Measured on {machine['cpu']}, threads: {machine['threads']}.")

# %% [markdown]
# A new sentence for Loom takes the longest, because Loom writes several drafts and chooses among them. Moving
# a slider reuses much of that work.
#
# ## Findings and limits
#
# - Loom keeps the words and changes the tree, but it does not move smoothly. Its output jumps from one
#   sentence to another as you slide, and the sentences in between are often ungrammatical.
# - DSS-VAE and TA-VAE, the models of chapters 4 and 5, move in smaller steps, but they mix up the two
#   vectors: sliding the syntax also changes the words.
# - A few sentences prove little, and it is easy to remember only the good ones.
#   [09_transfer](09_transfer.ipynb) and [15_loom](15_loom.ipynb) score these models on pairs that nobody
#   picked.
