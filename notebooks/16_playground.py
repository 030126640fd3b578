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
# Five widgets over the shipped models, and over any that you have trained. Run the notebook once, with
# *Run → Run All Cells*, and then type, pick and slide. Without a kernel, each shows a still picture of its
# first answer.
#
# For a projector, right-click a widget and choose *Create New View for Cell Output*.

# %% tags=["parameters"]
profile = "quick"  # the file in params/ to start from
# None keeps the profile's value. docs/parameters.md explains each key.
model = None  # the folder of a model of yours, if it lies elsewhere
output_dir = None  # the models in its runs/ and models/ are offered too
runs_dir = None

# %%
from synsem.lab.experiments import Settings
from synsem.lab.widgets import (
    Shelf,
    blends,
    interpolation_panel,
    locate,
    map_panel,
    masks_panel,
    sampling_panel,
    say,
    transfer_panel,
    written_pool,
)

settings = Settings.from_notebook(globals())
shelf = Shelf([settings.model, settings.output / "models", settings.runs])

# %% [markdown]
# ## Transfer
#
# Type a sentence. Then pick a shape, or type an exemplar: any sentence that is built as you want yours to be.
# Hold Ctrl or ⌘ to choose several models. *Strength* is Loom's alone, and sets how much of the meaning it
# will give up for the shape.
#
# A good transfer brings the edits to the shape down and keeps content F1 at 1.
# [09_transfer](09_transfer.ipynb) defines both, and [15_loom](15_loom.ipynb) explains Loom.

# %%
transfer_panel(shelf, "The mayor opened the new library on Friday.")

# %% [markdown]
# Things to try:
#
# - A name or a number that no model has met. Loom copies it, and the others cannot.
# - An exemplar much shorter than your sentence, at strength 0.3 and then at 1.
# - The passive of a verb that has none, as in "The train arrived."
#
# ## Between two sentences
#
# Along a row of the grid only the syntax vector $z_s$ moves, and down a column only the content vector $z_c$.
# Two corners are the sentences' own reconstructions, and the other two are their transfers. If the spaces
# were fully apart, each column would keep one shape and each row one set of words. The sliders reach any
# point between the cells. Here and in the next widget, Loom chooses among fewer drafts (`quick=True`), to
# keep up.

# %%
interpolation_panel(shelf, "The children are playing with a ball.", "A clown in a green wig is waving.")

# %% [markdown]
# ## Lock one space, and draw the other
#
# One vector stays your sentence's, and the other is drawn at random. With the content locked, we should get
# the same words in other shapes. With the syntax locked, we should get the same shape with other words.

# %%
sampling_panel(shelf, "A girl is feeding a horse in a field.")

# %% [markdown]
# ## A map, and the nearest sentences
#
# Each dot is a sentence written for this book, placed along the two directions in which their vectors vary
# most. Point at a dot to read it. The list ranks them by the cosine of their vector with yours, where 1 is
# the same direction. In the syntax space, yours should land among sentences that are built like it, whatever
# they are about. To map your own text, pass `pool=synsem.read_sentences(path)`.

# %%
map_panel(shelf, "If the road is closed, we will take the train.")

# %% [markdown]
# ## DecVAE's masks
#
# DecVAE cuts each space into components, and shares each word out among them
# ([12_decvae](12_decvae.ipynb)). Do the components divide the words by kind, by place, or hardly at all? The
# shipped model's shares are all near an even split, so the shading magnifies their differences.

# %%
masks_panel(shelf, "The old man gave his daughter a small boat.")

# %% [markdown]
# ## The same answers as Python values
#
# Each widget only shows what a plain function returns, so you can call those in your own code.

# %%

loom, pool = shelf["Loom"], written_pool()
sentence, exemplar = "The cat ate the fish.", "The letter was opened by a clerk."
{
    "transfer": say(loom, sentence, exemplar).text,
    "half way in both spaces": blends(loom, sentence, exemplar, [(0.5, 0.5)])[0],
    "nearest in syntax": pool[locate(loom, "syntax", sentence, pool).nearest[0]],
}

# %% [markdown]
# ## Findings and limits
#
# - Loom keeps the words and moves the tree, but its spaces are nearly discrete: a walk jumps, and a random
#   shape seldom suits the words.
# - The papers' models move in smaller steps, and mix the spaces up: sliding the syntax also changes words.
# - A few sentences prove little, and it is easy to remember only the good ones.
#   [09_transfer](09_transfer.ipynb) and [15_loom](15_loom.ipynb) score these models on pairs that nobody
#   picked.
