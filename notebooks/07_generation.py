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
# # Generation: sentences from the prior
#
# A variational autoencoder (VAE) is a generative model: we draw $z \sim \mathcal N(0, I)$ and decode it into a
# sentence. **Are
# those sentences good English, do they cover the corpus, and are they new?**
#
# No single score answers all three, and each alone can be cheated. We build them one by one, and then make
# the thesis's Tables 4.4 and 4.5.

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
full_study = None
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
import numpy as np
from IPython.display import Markdown

from synsem.lab import corpora, evaluation
from synsem.lab.experiments import Settings, keep_figure, real_records, run_row, run_study, score_real
from synsem.lab.studies import scoreboard, ta_vae as lu
from synsem.lab.views import Table, shipped_tree_models, show
from synsem.metrics import KneserNey, copy_share, discounts, ngram_diversity, sentence_diversity, smooth

settings = Settings.from_notebook(globals())

# %% [markdown]
# ## Forward perplexity: is it English?
#
# Let a language model $p$ judge the samples. Over $N$ tokens in all, their *perplexity* (PPL) is
#
# $$\text{PPL} = \exp\Big(-\frac1N \sum_t \log p(x_t \mid x_{<t})\Big).$$
#
# It is the number of equally likely choices that would leave the judge as uncertain as it is. A lower
# perplexity means more fluent text.
#
# The thesis's judge was trained on the One Billion Word corpus. **We use distilgpt2 in its place**, which has
# other training text and other tokens. So our forward perplexities compare with each other and with our real
# sentences, but not with the published ones. The judge needs a download, so only the real-data profiles
# compute this score.
#
# This score is easy to cheat, since a system could write one fluent sentence for ever.
#
# ## Reverse perplexity: is anything missing?
#
# So we swap the roles. Fit a language model to the *samples*, and let it predict the *training set*. It will
# give a low probability to whatever the generator never says.
#
# This second model is a 5-gram model: it predicts a word $w$ from its *history* $h$, the four words before
# it, by the count $c(hw)$ of how often $w$ followed $h$. It must give some probability to what it has not
# seen, and Kneser-Ney smoothing does so by taking a discount $D$ from each count. What that sets free goes to
# a model whose history $h'$ is $h$ without its first word. With $v$ running over all words,
#
# $$p(w \mid h) = \underbrace{\frac{c(hw) - D(c(hw))}{\sum_v c(hv)}}_{u(w \mid h)} + \underbrace{\frac{\sum_v D(c(hv))}{\sum_v c(hv)}}_{\gamma(h)}\; p(w \mid h').$$
#
# The two parts sum to 1 over $w$, and the recursion ends in a uniform guess. The shorter models matter only
# when a long history is new. So they count not how often an $n$-gram occurs, but *after how many different
# words*: "York" may be frequent, yet it is a poor guess after anything but "New".
#
# If $t_k$ different $n$-grams have the count $k$, Chen and Goodman's estimate of the discount for $k = 1, 2$
# and for 3 or more is
#
# $$D(k) = k - (k + 1)\,\frac{t_1}{t_1 + 2 t_2}\,\frac{t_{k+1}}{t_k}.$$

# %%
show(discounts, smooth)

# %% [markdown]
# We check a bigram model by hand. It learns from "dogs bark" and "dogs sleep", and scores the first. So
# little text cannot give an estimate, so the library falls back on $D(1) = \frac12$ and $D(2) = 1$.
#
# - "dogs", "bark" and "sleep" each follow one symbol (for "dogs", the start), and the end follows two: 5 in
#   all, of which the discounts free 2.5. With the unknown word there are 5 symbols. So
#   $p(\text{dogs}) = p(\text{bark}) = \frac{0.5}{5} + \frac12 \cdot \frac15 = 0.2$, and
#   $p(\text{end}) = 0.3$.
# - Every history frees half of its counts. So
#   $p(\text{dogs} \mid \text{start}) = \frac12 + \frac12 \cdot 0.2$, then
#   $p(\text{bark} \mid \text{dogs}) = \frac14 + \frac12 \cdot 0.2$, and
#   $p(\text{end} \mid \text{bark}) = \frac12 + \frac12 \cdot 0.3$.
#
# The sentence's probability is the product of those three. The tests also hold the model equal to KenLM, the
# $n$-gram toolkit that the thesis uses.

# %%
bigrams = KneserNey([["dogs", "bark"], ["dogs", "sleep"]], order=2)
assert np.isclose(10 ** bigrams.log10_probs([["dogs", "bark"]])[0], 0.6 * 0.35 * 0.65)

# %% [markdown]
# ### Units, and a trap
#
# The thesis's reverse perplexities are between 16 and 21, and it calls them log-likelihoods. They fit KenLM's
# own unit, $-\log_{10} p$ per *sentence*. We give that, and the true perplexity per token.
#
# Both have a trap. KenLM treats all unseen words as *one* symbol, and gives it a share of the uniform guess
# over the model's own words. A generator with few words therefore pays little for all that it lacks. Our
# third figure, marked *one vocabulary*, spreads the guess over the reference's words too, so that every
# system faces one vocabulary.

# %%
show(evaluation.reverse_perplexity)

# %% [markdown]
# ## Diversity and copies
#
# Two plain counts guard against repetition: the share of distinct sentences, and of distinct 3-, 4- and
# 5-grams. Both fall as a set grows, so every row has the same number of samples. But a model that recited its
# training set would win all the scores so far. So we also count the samples that *are* a training sentence.

# %%
show(sentence_diversity, ngram_diversity, copy_share)

# %% [markdown]
# Three cheats on the built-in corpus show why we need them all. The first row is honest.

# %%
train, fresh = corpora.sentences("train")[:10_000], [s.text for s in corpora.sentences("dev")]
cheats = {
    "new, correct sentences": fresh,
    "one sentence for ever": fresh[:1] * len(fresh),
    "the words backwards": [" ".join(reversed(text.split())) for text in fresh],
    "the training set, recited": [sentence.text for sentence in train[: len(fresh)]],
}
scores = [evaluation.score_samples(samples, train).scores for samples in cheats.values()]
names = ["reverse_perplexity", "reverse_perplexity_shared", "sentence_diversity", "copy_share"]
headings = ["reverse PPL", "reverse PPL, one vocabulary", "sentence diversity", "share of copies"]
columns = [[f"{row[name]:.2f}" for row in scores] for name in names]
Table.of(dict(zip(headings, columns, strict=True)), index=[*cheats])

# %% [markdown]
# One sentence for ever hardly moves the first column, which is the trap, but the second and third catch it.
# Words backwards are as diverse as any, and only a language model objects. Reciting *beats* the honest row on
# both perplexities, and only the copies give it away.
#
# ## A model's samples
#
# To sample, we draw $z$ from the prior and decode it greedily. The decoder learns only from vectors that the
# posteriors give it. The Kullback-Leibler (KL) term of the loss is what makes those look like draws from the prior, so a low KL weight
# should mean garbled samples. Here is the profile's VAE, beside one with a higher weight and the thesis's
# sizes and word dropout.

# %%
live = (lu.VAE, lu.GENERATION[0])
runs = {row.name: run_row(settings, row, protocols=["generation"]) for row in live}
Table.of({name: seeds[0].model.sample(6) for name, seeds in runs.items()})

# %% [markdown]
# The first row scores sentences of the training set as if they were samples, against the rest of it. That is
# what a perfect generator would get. It has few copies or none, since the corpus holds no repeats.

# %%
records = [score_real(settings), *(run.record for seeds in runs.values() for run in seeds)]
lu.generation_table(records, live)

# %% [markdown]
# ## On real data
#
# With `full_study`, the next cell trains every row below. Otherwise they are read from the project's records.
# `synsem run params/cpu.yaml 07_generation` makes them.

# %%
run_study(settings, [*lu.GENERATION, *lu.KL_SWEEP, *lu.TRANSFER], protocols=["generation"])
real = real_records(settings)

# %% [markdown]
# ### Table 4.4: the three models
#
# The thesis reports each model's best run and does not give its KL weight. The diversity of those runs is
# that of its own sweep at 0.25, so we train all three there, with its other settings. Our training sentences
# are longer than the thesis's, which by itself raises a figure per sentence. The last row is the model of
# [15_loom](15_loom.ipynb), as a landmark.

# %%
lu.generation_table(real)

# %% [markdown]
# None of the three writes samples as fluent as real sentences, and DSS-VAE's are the least fluent. They cover the
# corpus about equally well.
#
# ### Table 4.5: the KL weight
#
# More weight pulls the posteriors onto the prior, so the decoder knows the vectors that it is given. But it
# also leaves less in $z$, and greedy decoding has no other source of variety. Compare the three reverse
# columns: the first two hardly notice when the samples lose their variety, just as the published one does
# not. That is the trap above. Forward perplexity is fooled too: at high weights, it rates the samples
# *better* than real sentences.

# %%
lu.kl_sweep_table(real)

# %%
keep_figure(settings, "kl_sweep", lu.plot_kl_sweep(real))

# %% [markdown]
# ### The price of tuning for transfer
#
# The rows that are marked as tuned in [09_transfer](09_transfer.ipynb) have KL weights under 0.1.
# They remember sentences well, and these are their scores as generators. Set their forward perplexities
# beside those of Table 4.4.

# %%
lu.generation_table(real, lu.TRANSFER)

# %% [markdown]
# The shipped models have such weights too. Read their samples beside those scores.

# %%
Table.of({name: model.sample(6) for name, model in shipped_tree_models().items()})

# %% [markdown]
# ## Findings and limits
#
# The records give these verdicts on the thesis's claims. [19_scoreboard](19_scoreboard.ipynb) has the rules
# and the grounds.

# %%
Markdown(scoreboard.claims_summary(real, scoreboard.THESIS, "generation"))

# %% [markdown]
# - The KL weight trades fluency against variety, and moves both more than the choice of model does.
# - Forward perplexity alone would crown the model with the least to say. Read it beside the diversity and the
#   copies.
# - A copy is an exact one. A sample that differs from a training sentence in one word counts as new, and a
#   short caption can be a copy by chance.
