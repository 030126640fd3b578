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
# # Syntax transfer, and how not to be fooled by it
#
# Take a *content* sentence and an *exemplar*. Decode the content vector $z_c$ of the first with the syntax
# vector $z_s$ of the second. **Does the result say what the first says, in the shape of the second?**
#
# Real text offers no right answer to compare with, so we must measure the two halves of that question
# apart. Each half alone can be won by cheating. We define the scores, try to cheat them, and only then
# score the models.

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
import math

import numpy as np
import torch
from IPython.display import Markdown
from sacrebleu import BLEU
from torch.testing import assert_close

import synsem
from synsem import metrics
from synsem.lab import corpora, evaluation, experiments, views
from synsem.lab.studies import scoreboard, ta_vae as lu
from synsem.lab.views import Table, check, show
from synsem.models import choose_pair, merge_row
from synsem.text import lower_tokens

settings = experiments.Settings.from_notebook(globals())

# %% [markdown]
# ## One pair by hand
#
# The thesis calls the content sentence ConT and the exemplar SynT. Here is a pair, with the answer that we
# would like. It has the exemplar's tree and the content's words.

# %%
content = "A dog chases the cats in the garden."
exemplar = "There is a cook washing the plates in the kitchen."
ideal = "There is a dog chasing the cats in the garden."
content_tree, exemplar_tree, ideal_tree = synsem.parse([content, exemplar, ideal])
views.draw_trees({"content": content_tree, "exemplar": exemplar_tree, "ideal output": ideal_tree})

# %% [markdown]
# ## Were the words kept?
#
# The thesis uses BLEU, as in [06_reconstruction](06_reconstruction.ipynb), with the content sentence as the
# reference. Let $p_n$ be the share of the outputs' $n$-grams that also stand in their reference, where a
# reference $n$-gram can be matched only as often as it occurs. Short outputs would find that easy, so with
# $c$ and $r$ the total lengths of outputs and references,
#
# $$\text{BLEU-}N = 100 \cdot \min\big(1,\ e^{1 - r/c}\big) \Big(\prod_{n=1}^N p_n\Big)^{1/N}.$$
#
# The thesis does not say which $N$ its transfer tables use. Its unrelated sentences score about 6, and only
# the mean of BLEU-1 to BLEU-4 gives that on SNLI, so "BLEU" here is that mean. We keep each sentence's
# counts, from which any subset of pairs can be scored again.

# %%
show(metrics.cumulative_bleu)

# %% [markdown]
# sacreBLEU, with its tokeniser and its smoothing off, should give the same four numbers.

# %%
output, reference = lower_tokens(ideal), lower_tokens(content)
ours = metrics.cumulative_bleu(metrics.bleu_counts([output], [reference]))
for order, value in enumerate(ours, 1):
    judge = BLEU(tokenize="none", smooth_method="none", max_ngram_order=order, force=True)
    assert math.isclose(value, judge.corpus_score([" ".join(output)], [[" ".join(reference)]]).score)
ours.round(1)

# %% [markdown]
# The *ideal* answer scores far below 100. BLEU rewards keeping the word order, which is the very thing that
# a transfer must change. So we also compare the bags of content-word stems, $O$ for the output and $C$ for
# the content. A *stem* is a word less its ending, and a *bag* counts repeats but has no order:
#
# $$\text{precision} = \frac{|O \cap C|}{|O|}, \qquad \text{recall} = \frac{|O \cap C|}{|C|}, \qquad
#   F_1 = \frac{2\,|O \cap C|}{|O| + |C|}.$$

# %%
show(metrics.content_stems, metrics.content_overlap)

# %% [markdown]
# "Chases" and "chasing" share a stem, and "there is" holds no content word, so the ideal answer now
# scores 1. The exemplar, which shares no content word, scores 0.

# %%
assert metrics.content_overlap(ideal_tree, content_tree) == (1, 1, 1)
assert metrics.content_overlap(exemplar_tree, content_tree) == (0, 0, 0)

# %% [markdown]
# ## Did the shape move?
#
# TED is the tree edit distance of [02_trees](02_trees.ipynb), on parses with the words removed. With a bar
# for the mean over pairs, **closure** is the share of the way to the exemplar that the output has gone:
#
# $$\text{closure} = 1 - \frac{\overline{\text{TED}}(\text{output}, \text{exemplar})}{\overline{\text{TED}}(\text{content}, \text{exemplar})}.$$
#
# It has a flaw. On average, two random trees are further apart than either is from a *typical* tree, so a
# model that drifts towards bland sentences gains closure without reading the exemplar at all. **Exemplar
# gain** cancels that, by asking whether the output is nearer to its own exemplar than to other pairs'
# exemplars:
#
# $$\text{gain} = 1 - \frac{\overline{\text{TED}}(\text{output}, \text{its exemplar})}{\overline{\text{TED}}(\text{output}, \text{another exemplar})}.$$
#
# If the output does not depend on the exemplar, the two means have one expectation, and the gain is 0, give
# or take the luck of the pairs. The tables give both scores in percent.

# %%
show(metrics.closure, metrics.exemplar_gain)

# %% [markdown]
# ## The pairs, and three ways to cheat
#
# We score on 1,000 random test pairs, and tune on 1,000 dev pairs. For SNLI both lists are frozen in the
# library, as sentence ids with a hash of their text, so that anyone can score another system on the very
# same pairs.

# %%
pairs = evaluation.transfer_pairs(corpora.load_corpus(settings.corpus), "test")
f"{len(pairs.content):,} test pairs of {settings.corpus}, SHA-256 {pairs.digest[:16]}"

# %% [markdown]
# Three systems need no training: copy the content, copy the exemplar, or always answer with one typical dev
# sentence. The definitions say what each must score, which makes them a check on the whole pipeline.

# %%
baselines = experiments.run_baselines(settings)
copy_content, copy_exemplar, constant = (record.scores["transfer/test"] for record in baselines)
assert (copy_content["closure"], copy_content["content_f1"], copy_content["bleu_trans_content"]) == (
    0,
    1,
    100,
)
assert (copy_exemplar["closure"], copy_exemplar["exemplar_gain"]) == (1, 1)
assert constant["exemplar_gain"] == 0
lu.transfer_table(baselines)

# %% [markdown]
# Look at the constant sentence's closure: that much is to be had for nothing. Read closure only beside the
# gain.
#
# The last column, *fluency*, is the outputs' forward perplexity ([07_generation](07_generation.ipynb)) over
# that of the content sentences. 1 is as fluent as the input, and more is worse. It needs a download, so only
# the real-data profiles compute it.
#
# What would a *perfect* system score? On the built-in corpus we can say, because its grammar writes the
# right answer for every pair. Even that answer falls short of 100% closure, since it must keep the
# content's adjectives and plurals, which show in the tree. Its content F1 falls a little short too, since
# stems do not make "threw" and "thrown" one word.

# %%
toy_pairs = evaluation.transfer_pairs(corpora.load_corpus("synthetic"), "test")
perfect = evaluation.score_transfer(
    toy_pairs, evaluation.Outputs(corpora.right_answers(*toy_pairs), toy_pairs.texts()[0])
).scores
columns = {
    "closure %": [100 * perfect["closure"]],
    "exemplar gain %": [100 * perfect["exemplar_gain"]],
    "BLEU to the content": [perfect["bleu_trans_content"]],
    "content F1": [perfect["content_f1"]],
}
Table.of(columns, index=["the right answers, on the built-in corpus"])

# %% [markdown]
# ## The models
#
# If [05_ta_vae](05_ta_vae.ipynb) has run with these settings, this only fetches its runs. The plain variational
# autoencoder (VAE) has no syntax space, so we swap the first half of its vector: that shows what splitting a vector does with no
# supervision.

# %%
runs = {row.name: experiments.run_row(settings, row, protocols=[]) for row in (lu.VAE, lu.TA_VAE)}
records = [run.record for seeds in runs.values() for run in seeds] + baselines
views.transfer_examples(
    {name: seeds[0].model for name, seeds in runs.items()}, views.example_pairs(settings.corpus)
)

# %%
lu.transfer_table(records)

# %% [markdown]
# A model is better only if it moves more syntax *and* keeps more content, so we plot one against the other.
# Up and to the right is good. The dotted line joins the two copy baselines: a system that tosses a coin to
# choose between them lands near it, and never writes a new sentence. Only a model *above* that line does
# better on these scores than the coin.

# %%
lu.plot_trade_off(records)

# %% [markdown]
# Is the difference between the models more than the luck of these pairs? We redraw the 1,000 pairs with
# replacement a thousand times, the same draw for both models, and keep the middle 95% of the differences.
# This is a *paired bootstrap* interval. Each figure below is TA-VAE's less the VAE's.

# %%
Markdown(lu.verdict(records, "ta-vae", "vae"))

# %% [markdown]
# ### Whose length?
#
# The simplest piece of syntax is a sentence's length. We regress the output's length on those of the exemplar
# and of the content. A slope of 1 on the exemplar and 0 on the content means that the exemplar alone decides.
# The two copy baselines must give exactly that and its opposite.

# %%
show(metrics.length_slopes)

# %%
lu.length_table(records)

# %% [markdown]
# ## On real data
#
# With `full_study`, the next cell trains every row below. Otherwise the rows are read from the project's
# records. `synsem run params/cpu.yaml 09_transfer` makes them. They learn from `snli-partial` for one number of
# steps, and are scored on the frozen SNLI test pairs.

# %%
experiments.run_study(settings, lu.ALL_TRANSFER, protocols=[])
experiments.run_study(settings, [lu.TA_VAE, lu.NO_TREES], protocols=["brackets"])
real = experiments.real_records(settings)

# %% [markdown]
# ### Tables 4.9 and 4.10: the three models
#
# These rows have the sizes and weights of the thesis's Table 4.8. That table gives the VAE twice the KL weight
# of TA-VAE, which alone would put it behind, so we add a VAE at TA-VAE's weight as a control. Loom, the model of
# [15_loom](15_loom.ipynb), stands in the tables as a landmark.
#
# Trans is the transfer, and Rec is the content sentence's plain reconstruction. The gap Δ between them is the
# effect of swapping the syntax vector. A good system keeps BLEU to ConT high and brings TED to SynT down.

# %%
stated = [*lu.THESIS_TRANSFER, lu.CONTROL]
lu.thesis_table(real, "bleu", rows=stated)

# %% [markdown]
# Our TA-VAE and VAE lose far more of the content in a transfer than the published ones do, while our DSS-VAE
# keeps more. The next table shows the other side, the tree distance.
#
# The thesis's unrelated sentences are about 150 apart, which no two ten-word trees can be at one unit per
# edit. The scorer of the paper that it follows charges 10 per edit, so the tables beside its figures do the
# same. The "copy the content" row tests that reading: its TED to SynT should be near the published Rec
# columns.

# %%
lu.thesis_table(real, "ted", rows=stated)

# %% [markdown]
# Our transfers move the tree much further than the published ones, so the same settings land at another point
# of the trade-off. Is TA-VAE better than its rivals there? A bootstrap cannot see the luck of the seed, so a
# difference must also stand out from the spread between seeds. That is why a difference can be "within noise"
# although its bootstrap interval leaves out 0.

# %%
Markdown(lu.verdict(real, "ta-vae", "vae") + "\n\n" + lu.verdict(real, "ta-vae", "dss-vae"))

# %% [markdown]
# ### Tables 4.11 and 4.12: which loss does what?
#
# The thesis names each ablation of TA-VAE for what it *keeps*. The letter s stands for syntax and c for content,
# while "mul" is a multitask loss and "adv" an adversary. An adversary is named for what it tries to predict, and
# not for the space that it reads: cadv predicts the words, and sadv builds the tree.
#
# | Row | What is switched off |
# | --- | --- |
# | sc_mul | Both adversaries |
# | sc_mul+cadv | The tree adversary, which reads the content vector |
# | sc_mul+sadv | The word adversary, which reads the syntax vector |
# | smul+sc_adv | The bag-of-words loss |
# | cmul+sc_adv | The tree loss |

# %%
ablations = [lu.THESIS_TA_VAE, *lu.ABLATIONS]
lu.thesis_table(real, "bleu", rows=ablations)

# %%
lu.thesis_table(real, "ted", rows=ablations)

# %% [markdown]
# The differences are easier to read when we subtract the full model's scores. Look for a row that gains on one
# side without losing on the other. The *unclamped* row is ours: it subtracts the adversaries' losses with no cap,
# as the thesis prints the loss.

# %%
lu.difference_table(real, lu.REPLICATED_TRANSFER, lu.THESIS_TA_VAE)

# %% [markdown]
# The figure shows the same runs, with a point for each seed. A hollow marker is the thesis's figure for the row
# of that shape and colour. Ask of each loss whether it moves a model *towards the upper right*, or only along
# the trade-off. Loom has a setting, `strength`, that chooses its place on the trade-off, so it draws a line.

# %%
experiments.keep_figure(settings, "transfer", lu.plot_trade_off(real, rows=lu.REPLICATED_TRANSFER))

# %% [markdown]
# ### All rows, on our own scores
#
# The rows that are marked as tuned have no word dropout and KL weights under 0.1, and their TA-VAE reads token
# states and gives its word adversary 100 times the thesis's weight. *No trees* is explained below. The tuned,
# unclamped run shows how fluency is cheated: a figure far *under* 1 means text that is far too easy to predict.

# %%
lu.transfer_table(real, rows=lu.ALL_TRANSFER)

# %% [markdown]
# The rows that move the most syntax mostly also take on the exemplar's length, as the next table shows.

# %%
lu.length_table(real, lu.ALL_TRANSFER)

# %% [markdown]
# ### The adversarial loss as printed
#
# Without the cap, the encoder is paid for making an adversary wrong, however wrong it already is. The table
# sets each adversary's dev loss beside its loss with no information. An adversary that is *above* chance has
# been misled, which is not the same as having nothing to read. Compare the two unclamped rows, since one has
# the thesis's small weight for the word adversary and the other has our large one.

# %%
lu.adversary_table(real)

# %% [markdown]
# ### Table 4.14: examples
#
# These are the shipped models, which are wider and train for longer than the rows above. Look for the faults
# that the thesis names: content that drifts, an exemplar that cannot fit the content, and words cut or
# invented to match the exemplar's length.

# %%
views.transfer_examples(views.shipped_tree_models())

# %%
lu.transfer_table(record for record in views.outside_studies(real) if record.kind != "run")

# %% [markdown]
# ## Exactly right
#
# On the built-in corpus we need no proxy at all: an output either is the right answer or is not. This is the
# strictest test in the book, since one wrong ending fails it. Copying the content passes only when the two
# sentences happen to share a construction, which gives a floor.

# %%
assert evaluation.exact_match(toy_pairs, corpora.right_answers(*toy_pairs))["all"] == 100
f"Copying the content: {evaluation.exact_match(toy_pairs, toy_pairs.texts()[0])['all']:.1f}%"

# %% [markdown]
# A minute's training gets almost none right, so these are recorded runs, with the settings and steps of the
# tuned rows above. They were not tuned for this corpus. Compare the last row, *all*, with that floor, and then with
# the second table: a model can have a high closure and still seldom write the right sentence.

# %%
recorded = experiments.run_study(settings, lu.BUILT_IN) or real
lu.exact_match_table(recorded)

# %%
lu.transfer_table([record for record in recorded if record.kind == "run"], rows=lu.BUILT_IN)

# %% [markdown]
# ## Future work: a composer with no trees
#
# TA-VAE needs a parser. The thesis suggests doing without one, as Choi et al. (2018) do: let the composer
# choose its own merges, feed its root to the syntax posterior, and let reconstruction teach it which trees
# are useful. `composer: gumbel` switches that on. Both tree losses go, and the word head and its adversary
# stay.
#
# The obstacle is that a choice has no gradient. Let $s_j$ be the composer's score for merging pair $j$. The
# *Gumbel-max* trick moves the randomness aside: if each $g_j = -\log(-\log U_j)$ for a $U_j$ that is uniform
# between 0 and 1, then $\arg\max_j (s_j + g_j)$ is a draw from $\operatorname{softmax}(s)$. The
# *straight-through* estimator uses that hard choice going forward, and the gradient of its soft version going
# back:
#
# $$y = \text{onehot}\big(\arg\max (s + g)\big) + \tilde y - \operatorname{stopgrad}(\tilde y), \qquad \tilde y = \operatorname{softmax}(s + g).$$
#
# Here stopgrad is PyTorch's `detach`, so the last two terms cancel in value and leave only a gradient. The
# merge must then be written as arithmetic on $y$. The running sum $Y_j = y_1 + \dots + y_j$ is 0 to the left
# of the chosen pair, and 1 from there on. Nodes to its left stay, the pair becomes its parent, and nodes to
# its right move up by one. So place $j$ of the next row is
#
# $$(1 - Y_j)\,\text{node}_j + y_j\,\text{parent}_j + (Y_j - y_j)\,\text{node}_{j+1}.$$

# %%
show(choose_pair, merge_row)

# %% [markdown]
# The choices should follow the softmax, and the arithmetic should equal cutting and splicing a list.

# %%
torch.manual_seed(0)
scores = torch.tensor([1.0, 0.0, -1.0])
assert_close(choose_pair(scores.expand(50_000, 3), noisy=True).mean(0), scores.softmax(0), atol=0.01, rtol=0)
nodes, parents = torch.randn(1, 4, 5), torch.randn(1, 3, 5)
spliced = torch.cat([nodes[:, :1], parents[:, 1:2], nodes[:, 3:]], dim=1)
assert_close(merge_row(nodes, parents, torch.tensor([[0.0, 1.0, 0.0]])), spliced)

# %% [markdown]
# Are its trees a linguist's? We compare their brackets with the corpus's, labels aside. English branches
# mostly to the right, so that trivial tree is the one to beat. No binary tree can score 100, since the
# corpus's are flatter. Its transfer scores are in the tables above.

# %%
lu.induction_table(real)

# %% [markdown]
# ## Findings and limits
#
# The records give these verdicts on the thesis's claims. [19_scoreboard](19_scoreboard.ipynb) has the rules
# and the grounds.

# %%
Markdown(scoreboard.claims_summary(real, scoreboard.THESIS, "transfer"))

# %% [markdown]
# - Settings move a model far along the trade-off between syntax and content, so one score alone cannot rank the
#   models. Taking a loss out of TA-VAE also mostly slides it along that trade-off.
# - The adversarial loss as printed, with no cap, trains well at the thesis's own weights. It ruins the model only
#   at the much larger weight of the tuned rows.
# - With no trees, the composer parses worse than the right-branching tree does, and the output all but
#   ignores the exemplar.
# - Random pairs are often unfair. A three-word exemplar has no room for a twenty-word content, so no output
#   can score well on both sides.
# - Content F1 ignores who did what to whom, and BLEU punishes a good paraphrase. Neither is a judgement of
#   meaning, and no person has rated these outputs. [10_human_ranking](10_human_ranking.ipynb) is the tool for
#   that.
# - The trees come from a parser, which gives even a garbled sentence a tidy tree. Fluency is only a rough
#   guard against that.
# - The published columns come from other pairs, another parser and four times the training text. Compare
#   their pattern with ours, not their decimals.

# %% [markdown]
# ## Exercises
#
# **1. What does BLEU charge for moving a phrase?** A sentence has $n$ different tokens. An output cuts it
# once, at least three tokens from either end, and swaps the two parts, as in "in the garden a dog chases
# cats". It keeps every word, so its content F1 is 1. Give its BLEU-4 as a formula in $n$.


# %% tags=["exercise"]
def bleu_after_a_swap(n: int) -> float | None:
    return None  # your answer


# %% tags=["check"]
words = [f"w{i}" for i in range(8)]
by_counting = metrics.cumulative_bleu(metrics.bleu_counts([words[5:] + words[:5]], [words]))[-1]
check(bleu_after_a_swap(8), by_counting, hint="How many of the output's k-grams lie across the join?")

# %% [markdown] tags=["solution"]
# <details><summary>A solution</summary>
#
# ```python
# def bleu_after_a_swap(n: int) -> float:
#     return 100 * math.prod(1 - (k - 1) / (n - k + 1) for k in (1, 2, 3, 4)) ** (1 / 4)
# ```
#
# Of the $n - k + 1$ $k$-grams, $k - 1$ lie across the join, and the lengths are equal, so there is no
# penalty. The shorter the sentence, the more BLEU charges for one move, even a perfect one.
# </details>

# %% [markdown]
# **2. A bland system that sometimes copies.** With probability $p$ a system copies the exemplar, and
# otherwise it answers with the constant sentence. On average, two random sentences are a distance $D$ apart,
# and the constant one is $T$ from a random one. Give its closure and its exemplar gain, as shares of 1. The
# check plays the game with points on a line in place of trees, where $D = 1/3$ and $T = 1/4$.


# %% tags=["exercise"]
def closure_and_gain(p: float, random_distance: float, typical_distance: float) -> tuple[float, float] | None:
    return None  # your answer


# %% tags=["check"]
contents, exemplars, others, coins = np.random.default_rng(0).random((4, 200_000))
outputs = np.where(coins < 0.3, exemplars, 0.5)
to_own = abs(outputs - exemplars)
played = (
    metrics.closure(to_own, abs(contents - exemplars)),
    metrics.exemplar_gain(to_own, abs(outputs - others)),
)
check(closure_and_gain(0.3, 1 / 3, 1 / 4), played, tolerance=0.01, hint="A copy is D from another exemplar.")

# %% [markdown] tags=["solution"]
# <details><summary>A solution</summary>
#
# ```python
# def closure_and_gain(p: float, random_distance: float, typical_distance: float) -> tuple[float, float]:
#     to_own = (1 - p) * typical_distance
#     return 1 - to_own / random_distance, 1 - to_own / (p * random_distance + to_own)
# ```
#
# At $p = 0$ the gain is 0, while closure is already $1 - T/D$. At $p = 1$ both are perfect and no content is
# left: the gain shows that a system reads the exemplar, and only a content score shows that it transfers.
# </details>
