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
# # Style: how a body of text is built
#
# The thesis is called *Stylized Text Generation*, but so far we have changed one sentence at a time. An author
# or a genre has no single sentence shape. It has habits: so many passives, so many sentences that open with a
# phrase. **Can we measure those habits, find the sentences that show them, and move another text towards
# them?**
#
# Everything here stands on the parser of [20_rewriting](20_rewriting.ipynb), whose base model is downloaded
# on first use. If the download fails, the cells say so, and the chapter goes on with the recorded results.

# %% tags=["parameters"]
profile = "quick"  # the file in params/ to start from; "cpu" also compares real authors and genres
full_study = None  # None keeps the profile's value
output_dir = None  # where to look for records of your own, besides the project's

# %%
import numpy as np
import pandas as pd
from IPython.display import display

import synsem
from synsem.lab import corpora, experiments, studies, widgets
from synsem.lab.studies import style as style_study
from synsem.lab.views import Table
from synsem.rewriting import MEANINGS, MOVES

settings = experiments.Settings.from_notebook(globals())
records = experiments.rewriter_records(settings)
missing = widgets.missing_rewriter()
print(missing or "The parser is ready.")

# %% [markdown]
# ## What a sentence has
#
# A *construction* is a way of building a sentence that can be read from its dependency tree. A passive, for
# example, shows as a word whose link has the label `aux:pass`. `synsem.constructions` gives a row of booleans
# for each sentence. We start with sentences whose answers we know.

# %%
known = {
    "The nets were closed.": {"passive", "statement"},
    "When the wind rose, we closed the nets.": {
        "active",
        "front",
        "front-clause",
        "statement",
        "subordinate",
    },
    "Did you see the heron that lives here?": {"active", "question", "relative"},
    "Let the bird go.": {"imperative"},
    "What a climb!": {"fragment"},
}
if not missing:
    found = synsem.constructions([*known])
    assert [{*row.index[row]} for _, row in found.iterrows()] == [*known.values()]
    display(Table(found.loc[:, found.any()].replace({True: "yes", False: ""})))

# %% [markdown]
# A sentence usually has several constructions, and the table leaves out the columns that none of these has.
# Here is what each name means.

# %%
Table.of({"it counts when": [*MEANINGS.values()]}, index=[*MEANINGS])

# %% [markdown]
# ## A style is a set of rates
#
# If $k$ of a text's $n$ sentences have a construction, its *rate* is $\hat p = k / n$. Another sample by the
# same author would give another $k$, so we want an interval for the true rate $p$. The rate has the variance
# $p(1 - p)/n$, and with $z = 1.96$ we keep every $p$ for which
#
# $$(\hat p - p)^2 \le z^2\, \frac{p\,(1 - p)}{n}.$$
#
# This is a quadratic in $p$, and its two roots are the ends of Wilson's interval:
#
# $$p = \frac{\hat p + z^2/2n \pm z \sqrt{\hat p (1 - \hat p)/n + z^2/4n^2}}{1 + z^2/n}.$$
#
# Unlike the usual $\hat p \pm z\sqrt{\hat p(1 - \hat p)/n}$, it does not shrink to nothing when $k = 0$, which
# is common for a rare construction.


# %%
def wilson(k: np.ndarray, n: int, z: float = 1.959964) -> tuple[np.ndarray, np.ndarray]:
    p_hat = k / n
    centre, spread = p_hat + z**2 / (2 * n), z * np.sqrt(p_hat * (1 - p_hat) / n + z**2 / (4 * n**2))
    return (centre - spread) / (1 + z**2 / n), (centre + spread) / (1 + z**2 / n)


# %% [markdown]
# To check it, we draw many texts of 50 sentences with a known rate. About 95% of their intervals should hold
# that rate.

# %%
low, high = wilson(np.random.default_rng(0).binomial(50, 0.2, size=20_000), 50)
covered = np.mean((low <= 0.2) & (high >= 0.2))
assert abs(covered - 0.95) < 0.02
f"{covered:.1%} of the intervals hold the true rate."

# %% [markdown]
# We wrote two short texts about the same bird survey, a diary and a report. `synsem.style` takes sentences,
# paragraphs or whole documents, and its intervals should be the ones that we just derived.

# %%
diary, report = corpora.body_of_text("diary"), corpora.body_of_text("report")
print("The diary: ", *diary[:4], "\nThe report:", *report[:4])
if not missing:
    informal, formal = synsem.style(diary, name="diary"), synsem.style(report, name="report")
    ends = wilson(np.array([*formal.counts.values()]), formal.sentences)
    assert np.allclose(np.transpose(ends), formal.intervals[["low", "high"]], atol=1e-6)
    print(informal.summary(), formal.summary(), sep="\n")
    display(informal.plot(formal))

# %% [markdown]
# The report has far more passives than the diary, and it more often opens a sentence with a phrase. Most of
# the other intervals overlap, since the texts are short. `compare` gives the differences with intervals of
# their own, and we keep those that leave out 0.

# %%
if not missing:
    display(Table((100 * informal.compare(formal).query("differs").drop(columns="differs")).round(1)))

# %% [markdown]
# Rates count one construction at a time. The commonest *shapes* show whole sentences: each is the top of a
# constituency tree, with an example from the text.

# %%
if not missing:
    display(Table(formal.shapes.head(4)))

# %% [markdown]
# ## Searching by syntax
#
# We can ask for sentences by construction, or by a template such as those shapes. A phrase that the template
# leaves open, such as `NP`, may hold anything.

# %%
both = diary + report
if not missing:
    display(Table(synsem.search(both, has=["passive", "front-clause"])))
    display(Table(synsem.search(both, template="(S SBAR , NP VP .)")))

# %% [markdown]
# Often it is easier to give an example. Its score has two parts. The first is the share of the example's
# constructions that a sentence has too, where a construction counts for more if it is rare in the corpus. The
# second is the cosine between the grammar rules of the two trees, such as `S → NP VP`, where the rules near
# the top weigh most. Neither part sees a word. With `by="meaning"`, the search compares the content vectors of
# [Loom](15_loom.ipynb) instead.

# %%
example = "The gate was damaged by a goat."
if not missing:
    nearest = {by: synsem.search(both, like=example, by=by, k=4) for by in ("syntax", "meaning")}
    display(Table.of({f"by {by}": [*found["sentence"]] for by, found in nearest.items()}))

# %% [markdown]
# The search by syntax finds passives with an agent, whatever they are about. The search by meaning follows the
# words, whatever the shape. The corpus was parsed only once for all of these searches.
#
# ## Writing in a style
#
# To move a text towards a style, we turn each of the style's rates into a count for our text. For each
# construction we then rewrite only as many sentences as that count asks for, and take the surest rewrites
# first. A sentence changes once at most, and no rewrite may take another rate further from the style. Every
# rewrite passes the checks of [20_rewriting](20_rewriting.ipynb), and a stilted one, such as a passive that
# ends in "by me", is not used.

# %%
if not missing:
    done = synsem.rewrite(diary, like=formal)
    changed = [each for each in done if each.changed]
    display(Table.of({"diary": [each.source for each in changed], "rewritten": [*map(str, changed)]}))

# %% [markdown]
# Each result carries the rates of the whole text before and after. We check the "after" column by measuring
# the rewritten text afresh.

# %%
if not missing:
    rates = done[0].rates
    assert np.allclose(rates["after"], synsem.style([*map(str, done)]).rates)
    display(Table(rates.loc[[*MOVES]]))

# %% [markdown]
# Only these seven rates can be moved. The others cannot change without changing what is said: a question is
# not a statement, and a relative clause needs something to say. Even a movable rate may stop short, and the
# note says so. The diary's author mostly writes "we" and "I", which make stilted agents, and we may not leave
# an agent out. In the other direction, a passive with no agent has no active.
#
# ## Scoring any system
#
# `synsem.evaluate` scores your own system on the protocols of this book. `synsem.evaluation_inputs` lists what
# it must read, and the system is a list of outputs or anything with an `encode` method. Here is a very simple
# rewriter for the written part of the rewriting test. It turns a sentence into a question by moving its first
# auxiliary verb to the front, and it refuses everything else.


# %%
def ask(sentence: str) -> str:
    first, *words = sentence.removesuffix(".").split()
    for i, word in enumerate(words):
        if word in ("is", "are", "was", "were", "has", "have", "will", "can"):
            return " ".join([word.capitalize(), first.lower(), *words[:i], *words[i + 1 :]]) + "?"
    return sentence


cases = synsem.evaluation_inputs("rewriting")
outputs = [ask(source) if to == "question" else source for source, to in cases.to_numpy()]
studies.with_intervals(synsem.evaluate(outputs, "rewriting", name="Move an auxiliary"))

# %% [markdown]
# The table sets our few lines beside a floor and the recorded rewriter. Matching a reference is stricter than
# a reader's verdict, since a right rewrite may be missing from the references. The other protocols are
# `"snli-partial"`, `"qqp-pos"` and `"paranmt"` for outputs, and `"sts"`, `"neighbours"` and `"probes"` for
# vectors.
#
# ## On real data
#
# With `full_study`, the next cell compares public-domain authors and the genres of the GUM corpus, on up to
# 400 sentences each. The authors need `nltk.download(["gutenberg", "inaugural"])`.

# %%
if settings.full_study and not missing:
    for names in (["Austen", "Melville", "inaugural addresses"], ["academic", "fiction", "how-to"]):
        samples = {name: pd.Series(corpora.body_of_text(name)).sample(400, random_state=0) for name in names}
        styles = [synsem.style(sample, name=name, markdown=False) for name, sample in samples.items()]
        display(styles[0].plot(*styles[1:]), style_study.rates_table(styles))

# %% [markdown]
# The remaining tables are read from the project's records, which `synsem measure-style` makes. First, are the
# constructions found? We compare the detectors with trees that people drew.

# %%
style_study.detection_table(records)

# %% [markdown]
# The errors come mostly from the parser, on web text with loose spelling and punctuation. Shapes, depths and
# templates come from a constituency parser that reads through the same pretrained encoder. You can have its
# trees with `synsem.parse(sentences, backend="accurate")`.

# %%
style_study.accurate_parser_table(experiments.real_records(settings))

# %% [markdown]
# The quick parser of [02_trees](02_trees.ipynb) follows SNLI's conventions by default, so the middle row is
# the fairer comparison. Next, would the syntax vectors of this book's models do for a search?

# %%
style_study.search_table(records)

# %% [markdown]
# They would not. The vectors do better than chance on questions, which differ from their first word on. A
# passive is a small change in the middle of a sentence, and the vectors do not notice it. Last, we restyle real text. Our
# own detectors both steer the rewriting and measure the gap, so a classifier that shares nothing with them
# gives a second opinion.

# %%
style_study.restyling_table(records)

# %% [markdown]
# ## Findings and limits
#
# - The rates of a few constructions tell genres apart, and unlike a vector they say *how* the genres differ.
# - On real prose, restyling closes only a small part of the gap. Accepting every draft does not close it either,
#   because most sentences have no faithful rewrite: a passive names no agent, or a verb has no object.
# - The classifier hardly moves. Most of what marks a style is its length, its clauses and its punctuation, which
#   a faithful rewrite has to keep.
# - The intervals treat sentences as independent. Sentences of one document are alike, so for a corpus of few
#   documents the intervals are too narrow.
# - Each sentence is rewritten alone. A passive that is right by itself may still break the flow of its
#   paragraph, so read the changes.
