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
# # Your own text
#
# Set `corpus` in the next cell to a file or a folder, and run the notebook. It reads and parses the text,
# splits it, trains a model, scores it, and saves a folder that `synsem.load` opens. Nothing needs to be
# tokenised or parsed first.
#
# The same runs without JupyterLab, from a parameter file of five lines:
#
# ```yaml
# corpus: reviews.csv
# column: text
# model: loom
# fine_tune: true
# save_to: reviews-loom
# ```
#
# ```sh
# papermill notebooks/17_your_own_text.ipynb out.ipynb -f mine.yaml
# ```
#
# On its defaults, the notebook writes a small file of built-in sentences to stand in for yours.

# %% tags=["parameters"]
corpus = None  # a file or a folder: text, CSV, TSV, JSON Lines, xlsx, bracketed trees or CoNLL-U
model = "loom"  # or dae, vae, dss-vae, ta-vae, lone-encoder, vgvae, decvae, or a model's folder
fine_tune = None  # False trains from scratch; None fine-tunes whenever there are weights
save_to = None  # by default, a folder in outputs/models/
# How to read, where the file leaves a doubt. docs/files.md explains each.
column = None
columns = None  # two columns that say the same
split = None  # True cuts paragraphs into sentences
header = None
sheet = None
encoding = None
# None lets the corpus decide. docs/parameters.md explains each key.
steps = None
batch_size = None
learning_rate = None
own = None  # any other key of the model or of training, such as {"seed": 1}
profile = None
device = None
threads = None
fluency = None
output_dir = None
runs_dir = None

# %%
import synsem
from synsem.lab import studies
from synsem.lab.experiments import Settings, committed_records, prepare_process
from synsem.lab.studies import OwnJob, describe, examples_of
from synsem.training import read_records

settings = Settings.from_notebook(globals())
prepare_process(settings)
job = OwnJob.of(settings)

# %% [markdown]
# ## Read, sift and split
#
# A score means something only on sentences that training never saw, and real files repeat themselves: the
# same line in capitals, the same notice with another date. So repeats are dropped, and sentences that differ
# only in case, punctuation, numbers or word order always land in the same split. So do pairs that share a
# sentence. The model learns from the *train* split, *dev* chooses which weights to keep, and *test* is left
# for the scores.

# %%
text = job.read()
studies.account_table(text)

# %% [markdown]
# ## A plan that suits the corpus
#
# *Fine-tuning* starts from a trained model's weights. It keeps the model's sizes, adds your words to its
# vocabulary, and makes a few gentle passes. From scratch, a small corpus gets a narrow model and more passes.
# With under some tens of thousands of sentences, fine-tuning is nearly always the better choice.

# %%
plan = job.plan(text)
describe(plan)

# %% [markdown]
# ## Train
#
# If this cell is interrupted, running it again resumes. The weights that are kept are those with the lowest
# loss on the dev sentences, so too many steps cost time but do no harm.

# %%
run = job.train(plan)
studies.plot_dev_loss(run.record)

# %% [markdown]
# ## Score
#
# Each test sentence is rebuilt from its two vectors alone, which gives *BLEU from the vectors*. It is also
# said in the shape of another one, which gives the columns after that. [09_transfer](09_transfer.ipynb)
# explains the scores, and why the three ways to cheat stand beside them. With few test sentences the
# intervals are wide: a change whose interval holds 0 may be chance.

# %%
verdict = job.evaluate(text, plan, run.model)
studies.score_table(verdict.scored)

# %% [markdown]
# Read the sentences too. These pairs are drawn at random, so many exemplars do not suit their sentence.

# %%
examples_of(text, verdict, 6)

# %% [markdown]
# ## Save
#
# The folder holds the model and its card, these tables as `report.html`, and every dropped row with its
# reason in `dropped.csv`. The report, that file and the vocabulary hold your text: mind that before you share
# the folder.

# %%
folder = job.save(text, plan, run, verdict)
mine = synsem.load(folder)
folder.name, sorted(path.name for path in folder.iterdir())

# %% [markdown]
# `mine` has every call of the shipped models. [16_playground](16_playground.ipynb) lists it beside them, and
# `synsem transfer --model FOLDER` uses it from a shell.
#
# ## Findings and limits
#
# The scores above are the finding for your text. For comparison, this is the project's record of fine-tuning
# Loom on rural news, which [the manual](../docs/own_text.md) describes.

# %%
studies.recorded_scores(*read_records([committed_records() / "own"]))

# %% [markdown]
# - There, fine-tuning taught Loom the words: the loss fell, and more came back from the vectors alone.
#   Transfer stayed within noise, since Loom copies unknown words anyway.
# - A fine-tuned model forgets some of what your text does not show. Check it on the constructions that you
#   need.
# - If the model that you start from was trained on your test sentences, its scores are too good. Nothing
#   checks that.
# - The parser knows only English.
