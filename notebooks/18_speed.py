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
# # Speed: where does the time go?
#
# Written straight from the thesis, TA-VAE trains at about a hundred sentences a second on one core, and one
# run takes hours. This book has over a hundred runs. Here we look at what makes them affordable, check that
# the shortcuts compute the same thing, and time each tool beside a baseline. It builds on the model of
# [05_ta_vae](05_ta_vae.ipynb).

# %% tags=["parameters"]
profile = "quick"  # the file in params/ to start from; "cpu" runs the whole benchmark, in twenty minutes
# None keeps the profile's value. docs/parameters.md explains each key.
corpus = None
models = None
precision = None
fluency = None
full_study = None
keep_records = None
output_dir = None

# %%
import torch

from synsem.lab.corpora import load_corpus
from synsem.lab.experiments import Settings, real_records
from synsem.lab.studies import speed as speed_study
from synsem.lab.studies.speed import benchmark, race
from synsem.lab.views import show
from synsem.models import TAVAE
from synsem.nn import joined, unfused
from synsem.training import untrained

settings = Settings.from_notebook(globals())

# %% [markdown]
# ## How to time
#
# A machine's speed drifts, so ours and the baseline take turns in one process, and we report the median
# round with the range.

# %%
show(race)

# %% [markdown]
# ## Doing less
#
# The baseline is the *plain step*: the same sizes, vocabulary and batch size, in float32, with torch's own
# layers. Ours leaves out work in three ways. Here $V$ is the size of the vocabulary, and $n$ the length of a
# sentence.
#
# | The plain step | Ours | Same result? |
# | --- | --- | --- |
# | Pads each batch to its longest sentence | Makes batches of one length | The same loss for a sentence, but other batches |
# | Scores all $V$ words at each position | Scores the 510 commonest, and a rare word's group only where one occurs | Another model of the same size |
# | Rescores every pair of neighbours after each merge, about $n^2/2$ in all | Scores each pair once, under $3n$ in all | Exactly |
#
# ## Moving less
#
# After that, much of a step's time is no longer spent on matrix products. It goes to autograd's
# bookkeeping: it makes an array for each small operation, and another for its gradient.
#
# Take the decoder's last layer. From a state $h$ it makes the logits $\ell = Wh + b$, one for each word, and the
# probabilities $p = \operatorname{softmax}(\ell)$. Write the true word as a one-hot vector $t$. Autograd stores
# $\ell$ and $\log p$, and on the way back fills two more arrays of that size. Yet since
# $\log p_i = \ell_i - \log \sum_j e^{\ell_j}$, and $t$ sums to 1, the gradient is known,
#
# $$\frac{\partial}{\partial \ell}\big(-t \cdot \log p\big) = p - t,$$
#
# so one array can hold $\ell$, then $p$, and then $p - t$. The GRU and the composer get the same treatment.
# Where the CPU is faster in *bfloat16*, a 16-bit format with float32's range but only two or three digits, the
# large products use that, and all else stays in float32.
#
# A gradient that is written by hand must be checked, so here is a whole TA-VAE loss, both ways.

# %%
sentences = load_corpus("synthetic").train[:64]
model = untrained(TAVAE, settings.configs("ta-vae")[0], sentences)


def gradients() -> torch.Tensor:
    """Of the third stage's loss, with fixed noise."""
    torch.manual_seed(0)
    *_, stage = model.stages(model.batch_of(sentences), 0.5)
    return torch.cat(
        [g.flatten() for g in torch.autograd.grad(stage.loss, model.parameter_groups()["model"])]
    )


by_hand = gradients()
with unfused():
    by_autograd = gradients()
error = ((by_hand - by_autograd).norm() / by_autograd.norm()).item()
assert error < 1e-4
f"relative difference over {len(by_hand):,} weights: {error:.0e}"

# %% [markdown]
# ## On this machine
#
# On the defaults this runs three short races. The built-in corpus has some 1,200 words, so its exact softmax
# is cheap, and training gains far less than on real text.

# %%
speed_study.speed_table([benchmark(settings, brief=not settings.full_study)])

# %% [markdown]
# ## Sharing a batch
#
# With `devices = 2`, two processes each take half of every batch and average their gradients. That is enough
# if the loss is a mean over sentences. But total correlation, the queue of negatives and the sampled softmax
# each look at the *whole* batch. They call `joined`, which puts every process's rows in their places and adds
# up; the gradient of that sum is another sum.

# %%
show(joined)

# %% [markdown]
# ## On real data
#
# The record of `synsem benchmark params/cpu.yaml`, from an idle machine.

# %%
real = real_records(settings)
speed_study.speed_table(real)

# %% [markdown]
# More sentences a second would be worth little if each taught less. So the plain step trains a short run, and
# ours trains until it ends with a dev loss that is no higher.

# %%
speed_study.loss_table(real)

# %% [markdown]
# What remains of a step, by the profiler:

# %%
speed_study.profile_table(real)

# %% [markdown]
# ## Ten times the text
#
# If a stage's cost is in proportion to the text, its time for one sentence is the same at both sizes. This is
# the record of `synsem benchmark params/cpu.yaml --growth`.

# %%
speed_study.growth_table(real)

# %% [markdown]
# ## Findings and limits
#
# - The largest gain comes from the softmax. On a real vocabulary it costs more than the rest of the model.
# - The shortcuts cost no quality in the short run: after as many steps, our dev loss is as low as the plain one.
# - In float32, over half of a step is now matrix products, so even perfect code for the rest could not double
#   the rate. That is why bfloat16 helps, where the CPU has it.
# - TA-VAE's training and the time to start miss their goals. `docs/speed.md` says what was tried.
# - These are one core's figures. No GPU has been timed.
