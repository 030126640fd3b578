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
# **How do you train one of these models on your own files?** Set `corpus` in the next cell to a file or a
# folder, and run the notebook. It reads and parses the text, splits it, trains a model, scores it, and saves
# a folder that `synsem.load` can open. You do not need to tokenise or parse anything first.
#
# You can also run this chapter without JupyterLab. Write the parameters into a file, say `mine.yaml`, and
# hand it to papermill:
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
# If you name no corpus, the notebook writes a small file of built-in sentences to stand in for yours.

# %% tags=["parameters"]
corpus = None  # a file or a folder: text, CSV, TSV, JSON Lines, xlsx, bracketed trees or CoNLL-U
model = "loom"  # or dae, vae, dss-vae, ta-vae, lone-encoder, vgvae, decvae, or a model's folder
fine_tune = None  # False trains from scratch; None fine-tunes whenever there are weights
save_to = None  # by default, a folder in outputs/models/
# These say how to read the file, where that is not obvious. docs/files.md explains each.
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
from synsem.training import read_records

settings = Settings.from_notebook(globals())
prepare_process(settings)
job = studies.OwnJob.of(settings)

# %% [markdown]
# ## Read, sift and split
#
# The model learns from the *train* split of your text. The development split, *dev*, chooses which weights to
# keep, and the *test* split is left for the scores.
#
# A score means something only on sentences that training never saw, and real files repeat themselves. They
# may hold the same line in capitals, or the same notice with another date. So we drop exact repeats, and we
# put sentences that differ only in case, punctuation, numbers or word order into the same split. Pairs that
# share a sentence stay together too.

# %%
text = job.read()
studies.account_table(text)

# %% [markdown]
# The table accounts for every sentence that was read. For each reason to drop one, it shows the first
# example, so that you can see at once if your file was read wrongly.
#
# ## A plan that suits the corpus
#
# There are two ways to train. *Fine-tuning* starts from a trained model's weights. It keeps the model's
# sizes, adds your words to its vocabulary, and makes a few passes over your text at a low learning rate.
# Training *from scratch* starts from random weights, and gives a small corpus a narrow model and more passes.
# Unless you have tens of thousands of sentences, fine-tuning is nearly always the better choice.

# %%
plan = job.plan(text)
studies.describe(plan)

# %% [markdown]
# These settings were chosen from the size of the corpus. To override one, set `steps`, `batch_size`,
# `learning_rate` or `own` in the first cell.
#
# ## Train
#
# If the next cell is interrupted, run it again and training will resume where it stopped.

# %%
run = job.train(plan)
studies.plot_dev_loss(run.record)

# %% [markdown]
# The curve is the loss on the dev sentences, and the star marks the weights that are kept, which are those
# with the lowest loss. Too many steps therefore cost time but do no harm. If the star is at the very end,
# more steps may help.
#
# ## Score
#
# We test the model in two ways. First, it rebuilds each test sentence from its two vectors alone, and we
# compare the result with the sentence by BLEU (bilingual evaluation understudy), a measure of shared words
# that is 100 for a perfect copy. Second, it says each test sentence in the shape of another one, the
# exemplar. *Closure* and *exemplar gain* measure how far the tree moved towards the exemplar's, and *content
# F1* measures how well the content words were kept. [09_transfer](09_transfer.ipynb) defines them all.

# %%
verdict = job.evaluate(text, plan, run.model)
studies.score_table(verdict.scored)

# %% [markdown]
# Where the model was fine-tuned, the row *Change* shows what your text added. With few test sentences its
# intervals are wide, and a change whose interval includes 0 may be due to chance. The rows that copy a
# sentence or give a constant one are baselines, which show what each score gives to a system that understands
# nothing.
#
# No score replaces reading the outputs, so here are some.

# %%
studies.examples_of(text, verdict, 6)

# %% [markdown]
# Check each output for grammar, and for who does what to whom. Expect some to be wrong even where the scores
# are high: a model may drop a word, change the tense, or lose or misplace a *not*. The pairs are drawn at
# random, so many exemplars do not suit their sentence.
#
# ## Save
#
# The folder holds the model, a card that describes it, and these tables as `report.html`. It also lists every
# dropped row with its reason in `dropped.csv`. The report, that list and the vocabulary contain your text, so
# look at them before you share the folder.

# %%
folder = job.save(text, plan, run, verdict)
mine = synsem.load(folder)
folder.name, sorted(path.name for path in folder.iterdir())

# %% [markdown]
# `mine` has all the methods of the models that come with synsem. [16_playground](16_playground.ipynb) lists
# it beside them, and `synsem transfer --model FOLDER` uses it from a shell.
#
# ## Findings and limits
#
# The scores above are the finding for your text. For comparison, here are the recorded scores of fine-tuning
# Loom on real text, a sample of the Australian Broadcasting Corporation's rural news. They were scored before
# Loom kept literals, such as addresses, whole, so compare them only with one another.

# %%
studies.recorded_scores(*read_records([committed_records() / "own"]))

# %% [markdown]
# Fine-tuning taught Loom the words of the news: the loss fell, and more of each sentence came back from the
# vectors alone. The transfer scores changed no more than chance would explain, since Loom copies unknown
# words anyway.
#
# - A fine-tuned model forgets some of what your text does not show. Check it on the constructions that you
#   need.
# - If the model that you start from was trained on your test sentences, its scores will be too good, and the
#   notebook cannot detect that.
# - The parser knows only English, so the text must be English too.
