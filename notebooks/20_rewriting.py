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
# # Rewriting: another shape, the same meaning, or a refusal
#
# The models of the earlier chapters promise to put any sentence into any shape. **Can we instead promise that
# a rewrite says the same thing, and refuse when it would not?** This chapter builds a small rewriter that
# makes that promise, compares it with the library's, and measures how well the promise is kept.
#
# The rewriter is built on the encoder of BART, a pretrained Transformer, which is downloaded on first use
# (about 560 MB). If the download fails, the next cells say so, and the chapter goes on with the recorded
# results.

# %% tags=["parameters"]
profile = "quick"  # the file in params/ to start from
output_dir = None  # where to look for records of your own, besides the project's

# %%
import math

import numpy as np
import pandas as pd
from IPython.display import Markdown, display

import synsem
from synsem.lab.experiments import Settings, rewriter_records
from synsem.lab.studies import rewriter as rewriter_study
from synsem.lab.views import Table
from synsem.lab.widgets import missing_rewriter, rewrite_widget
from synsem.rewriting import Sentence, confidence, shipped_rewriter, verb_form

records = rewriter_records(Settings.from_notebook(globals()))
missing = missing_rewriter()
rewriter = None if missing else shipped_rewriter()
print(missing or "The rewriter is ready.")

# %% [markdown]
# ## Why forcing a tree breaks the meaning
#
# Loom, from [15_loom](15_loom.ipynb), writes a sentence whose tree is close to an exemplar's. Here we give it
# one passive exemplar and five sources.

# %%
sources = [
    "A storm damaged the old footbridge.",
    "You must sign the form.",
    "Owls have eaten the voles.",
    "The coat cost ninety pounds.",
    "The baby slept.",
]
exemplars = ["The letter was opened by a clerk."] * len(sources)
Table.of({"source": sources, "Loom": synsem.load("loom").transfer(content=sources, syntax=exemplars)})

# %% [markdown]
# The first two outputs are right, and the other three are wrong, for two reasons that more training would not
# cure. First, a tree fixes more than the construction. The exemplar's tree has one auxiliary verb, so Loom
# turns *have eaten* into *were eaten* and changes the tense. Second, some requests have no right answer,
# because *cost* and *sleep* have no passive. A model that must always answer then writes something
# ungrammatical, as in row 4, or invents something, as in row 5.
#
# So we ask for a **construction** by name, and we allow a refusal. A rewrite is *right* if it keeps five
# rules.
#
# 1. It is grammatical English that a careful writer could use.
# 2. It has the requested construction, and the source did not.
# 3. It keeps who does what to whom, the tense, the modal verbs, the negation, and what each phrase modifies.
# 4. It has every word of the source once, and adds, drops or inflects only what the construction needs.
# 5. Any text that did not move is the source's, character for character.
#
# The last two rules suggest the method. If a rewrite may only move words and inflect a few, we need no
# decoder that writes it afresh. We need to know exactly which words belong together.
#
# ## A tree that survives the rewrite
#
# A *dependency tree* gives every word a *head*, the word that it modifies or completes, and labels the link.
# In the convention called Universal Dependencies, heads are content words. That is useful here, because a
# passive then has the same links as its active, under other labels: the subject (`nsubj`) becomes the agent
# (`obl:agent`), and the object (`obj`) becomes the passive subject (`nsubj:pass`).


# %%
def read(text: str) -> Sentence:
    [state] = rewriter.read([text])
    return state.sentence


def links(text: str) -> dict[str, str]:
    return {node.low: f"{node.label} of {node.head.low}" for node in read(text).nodes if node.head}


if rewriter:
    pair = {"active": sources[0], "passive": "The old footbridge was damaged by a storm."}
    display(Table(pd.DataFrame({name: links(text) for name, text in pair.items()}).fillna("")))

# %% [markdown]
# The content words have the same heads in both columns. Only their labels differ, and the passive adds *was*
# and *by*.
#
# These trees come from the biaffine parser of Dozat and Manning (2017). The encoder gives each word $i$ a
# vector, and two small layers turn it into a vector $d_i$ for the word as a dependent and a vector $h_i$ for
# the word as a head. With a learnt matrix $W$ and a learnt vector $b$, the probability that word $j$ is the
# head of word $i$ is a softmax over the words $k$ of the sentence:
#
# $$P(i \to j) = \frac{\exp\big((W d_i + b)^\top h_j\big)}{\sum_k \exp\big((W d_i + b)^\top h_k\big)}.$$
#
# We leave BART's own weights as they are, and train a small correction to each of its matrices. A matrix $M$
# becomes $M + BA$, where $B$ has few columns and $A$ has few rows. This is low-rank adaptation (LoRA; Hu et
# al. 2022). Only the corrections and the small layers come with synsem.
#
# We score the parser on the English Web Treebank (EWT). The unlabelled attachment score (UAS) is the share of
# words that get the right head, and the labelled attachment score (LAS) also requires the right label.

# %%
rewriter_study.parser_table(records)

# %% [markdown]
# The parser is right about most words, but a long sentence will often contain a wrong head or label. The
# checks later in this chapter are there to catch the mistakes that matter.
#
# ## A construction is an edit
#
# With the tree in hand, a passive takes a few lines. We cut the subject's phrase and the object's phrase out
# of the source, swap them, and put a form of *be* and the participle between them. This version knows only
# the simple past.


# %%
def passive(text: str) -> str:
    sentence = read(text)
    verb, words = sentence.root, sentence.words
    agent, patient = verb.child("nsubj"), verb.child("obj")
    by, subject = (text[words[n.phrase[0].i].start : words[n.phrase[-1].i].end] for n in (agent, patient))
    be, participle = "were" if patient.is_plural else "was", verb_form(verb.text, verb.tag, "VBN")
    by = by if agent.phrase[0].tag == "NNP" else by[0].lower() + by[1:]
    rest = text[words[patient.phrase[-1].i].end :]
    return f"{subject[0].upper()}{subject[1:]} {be} {participle} by {by}{rest}"


if rewriter:
    examples = [sources[0], "Ingrid wrote 47 letters.", "The nurse drew a .5 ml sample."]
    assert [*map(passive, examples)] == [done.text for done in synsem.rewrite(examples, to="passive")]
    print(*map(passive, examples), sep="\n")

# %% [markdown]
# Our cell agrees with the library on these sentences. Because it slices the source, a number such as ".5"
# cannot be damaged. The library's rules work in the same way, and also handle auxiliaries, negation, pronouns
# and markup. Here is one example of each construction.

# %%
requests = {
    "passive": "Owls have eaten the voles.",
    "active": "The lock will be changed by a porter.",
    "front": "We swim when the tide is in.",
    "back": "At dawn, the herons left.",
    "question": "The kiln cooled overnight.",
    "statement": "Has the glue dried?",
    "cleft": "A loose wire started the fire.",
    "dative": "Uma showed the guard her pass.",
    "particle": "He rolled up the map.",
    "existential": "A moth was circling the lamp.",
    "extraposed": "Parking here is illegal.",
}
if rewriter:
    done = [synsem.rewrite(text, to=name) for name, text in requests.items()]
    display(Table.of({"source": [*requests.values()], "rewrite": [*map(str, done)]}, index=requests))

# %% [markdown]
# Each rewrite uses the words of its source, and changes only their order and the few small words that the
# construction needs.
#
# ## When an edit must not be made
#
# Our `passive` never asks whether a passive is possible. Most of the code in the library's rules consists of
# *conditions*, which are facts about English that say when the edit would be ungrammatical or would change
# the meaning. When a condition fails, the rewriter refuses, and gives that condition as its reason.

# %%
traps = [
    "The coat cost ninety pounds.",
    "The cook cut himself.",
    "Ana raised her hand.",
    "Nobody saw anything.",
]
if rewriter:
    reasons = [done.reason for done in synsem.rewrite(traps, to="passive")]
    display(Table.of({"our cell": [*map(passive, traps)], "the library's reason for refusing": reasons}))

# %% [markdown]
# Each sentence that our cell wrote is either not English or no longer says the same thing, and the library
# refuses all four.
#
# ## Two checks, and a confidence
#
# The conditions read the tree, so they are no help when the tree is wrong. But the parser gives
# probabilities, so we can ask how sure it is of the links that matter. The edit cuts the source into *runs*
# of words that stay together. A mistake inside a run does no harm, since the run moves as a whole. So a word
# $i$ whose head $j$ lies in its own run $R$ only needs some head in that run, while a word whose head lies
# elsewhere needs exactly that head. Let $q_i$ be the probability that word $i$ has what it needs. The *doubt*
# grows with the probability that any word does not, and the square root spreads out its small values:
#
# $$q_i = \begin{cases} \sum_{k \in R} P(i \to k) & \text{if } j \in R, \\ P(i \to j) & \text{otherwise,} \end{cases}
# \qquad \text{doubt} = \sqrt{1 - \textstyle\prod_i q_i}.$$
#
# The **first check** computes this doubt on the source (the column `source` below). The **second check**
# parses the rewrite and computes the doubt for the same links (`rewrite`), which asks whether a reader would
# put the new sentence together in the same way. A third doubt covers the tags and labels that the rule relied
# on (`words`). The last column, `reach`, grows with the logarithm of the farthest distance that any word
# moves.
#
# Let us move two phrases to the front. The first can only belong to the verb, but the second might belong to
# the noun before it.

# %%
pair = ["We painted the fence after the storm.", "We photographed the statues in the park."]
if rewriter:
    states = rewriter.apply(rewriter.read(pair), ["front"] * 2, at_least=0)
    doubts = pd.DataFrame([s.doubts for s in states], index=[s.sentence.text for s in states])
    display(Table(doubts.map("{:.2f}".format)))

# %% [markdown]
# The parser has far more doubt about the second source, and rightly so: it may be the statues that are in the
# park.
#
# Logistic regression turns each row $x$ of that table into a *confidence*, the estimated probability that the
# rewrite is right. The confidence is $\sigma(w_0 + w^\top x)$, where $\sigma(t) = 1 / (1 + e^{-t})$. The
# intercept $w_0$ and the weights $w$ were fitted to model-labelled verdicts on rewrites of sentences that are
# not in the test set. `synsem.rewrite` refuses any rewrite whose confidence is under `min_confidence`.

# %%
if rewriter:
    w_0, *w = rewriter.weights
    for state in states:
        t = w_0 + np.dot(w, state.doubts)
        assert math.isclose(1 / (1 + math.exp(-t)), confidence(state.doubts, rewriter.weights))
        print(f"{state.confidence:.2f}  {state.sentence.text}")

# %% [markdown]
# The doubt lowers the second confidence only a little, and both rewrites pass the default threshold. A user
# who cannot risk that change of meaning should raise `min_confidence`.
#
# ## Try it
#
# Paste a paragraph and pick a construction. The widget marks the words that are new or have moved, and gives
# a reason for each sentence that it left alone.

# %%
missing or rewrite_widget()

# %% [markdown]
# An exemplar can stand in for the names. The rewriter finds the exemplar's constructions, undoes those that
# the exemplar lacks, adds those that fit, and keeps the sentence's own tense. With neither a name nor an
# exemplar, `paraphrase` offers the shapes that fit, the most natural first.

# %%
if rewriter:
    like = "At noon, the bell is rung by a monk."
    for done in synsem.rewrite(["It was Ana who mended the roof.", "The baby slept after lunch."], like=like):
        print(done.text, dict(done.unmet))
    print(*synsem.paraphrase("The mayor opened the library on Friday.", 4), sep="\n")

# %% [markdown]
# The exemplar is a passive with a phrase in front. Each source could take only one of those two
# constructions, and `unmet` says why it could not take the other. The last four lines are the paraphrases.
#
# ## How well is the promise kept?
#
# The test set was fixed before the parser was trained. One part consists of cases that a language model
# wrote, of which a fifth are impossible. The other is real prose from the web, Wikipedia and the Georgetown
# University Multilayer corpus (GUM). A language model decided from each source alone whether the construction
# fits. It also judged each output against the five rules, without seeing the system's name or its confidence.
# No person has rated any of them.

# %%
rewriter_study.headline_table(records)

# %% [markdown]
# The first column is the promise: how many of the sentences that it changed are right. The second is the
# price, since the rewriter refuses some requests that a person could meet. On real prose, whose sentences are
# long and full of asides, that price is high. The third column shows that it refuses nearly every impossible
# request. The next table gives the same measures for each construction.

# %%
rewriter_study.construction_table(records)

# %% [markdown]
# The second column varies the most. Questions and clefts can usually be made, while the rewriter often
# declines to change the voice or to move a phrase to the front or the back.
#
# To see what each part contributes, we remove the checks, and then the conditions too. We also give the same
# requests, as exemplars, to Loom and to the autoencoders of chapters 4 and 5, DSS-VAE and TA-VAE.

# %%
rewriter_study.baseline_table(records)

# %% [markdown]
# The conditions do most of the work, and the checks remove a part of what slips past them. By these five
# strict rules Loom is seldom right, and the other two autoencoders never are.
#
# ### Is the confidence honest?
#
# A confidence is *calibrated* if, among the rewrites that are given 0.9, nine in ten are right, and likewise
# for every other value.

# %%
rewriter_study.plot_reliability(records)

# %% [markdown]
# On the left, the points lie near the diagonal, where a calibrated confidence would put them, although their
# intervals are wide. On the right, raising the threshold makes the rewrites only slightly more reliable, and
# near the top of the range it refuses most of the good ones. The *expected calibration error* sums up the
# left panel as the mean gap between a point and the diagonal.

# %%
Markdown(f"{rewriter_study.calibration_verdict(records)} {rewriter_study.paraphrase_verdict(records)}")

# %% [markdown]
# ### Against people's judgements
#
# Two public data sets hold judgements that people made or validated. In DAIS (Dative Alternation and
# Information Structure), people said how much they prefer the *double object*, "gave the guard the pass", to
# "gave the pass to the guard". The rewriter should write the double object less often where they dislike it.

# %%
rewriter_study.dais_table(records)

# %% [markdown]
# It does: the more people like the double object, the more often the rewriter writes it. The note's area
# under the curve (AUC) would be 0.5 if the two were unrelated, and 1 if they agreed perfectly.
#
# The Benchmark of Linguistic Minimal Pairs (BLiMP) pairs a good passive with one whose verb has no passive.
# The rewriter should change the voice of the first kind only.

# %%
rewriter_study.blimp_table(records)

# %% [markdown]
# The rewriter fails this test, for it hardly tells the two kinds apart. The bad sentences, such as "The baby
# was slept by Ana", are not English, but it trusts its source. It objects only to verbs that it knows well,
# from its word lists or from their counts in a corpus.
#
# ### Do paraphrases make good training data?
#
# We train a classifier to tell what a customer is asking for, on 5 or 10 examples of each kind of request,
# with and without their paraphrases. It reads either n-grams, which are short runs of text, or the sentence
# vectors of MiniLM, a small pretrained encoder.

# %%
rewriter_study.augmentation_table(records)

# %% [markdown]
# No gain is larger than its interval. These paraphrases keep every word, and the words are what tells one
# kind of request from another, so there is little for a classifier to learn from them.
#
# ### Speed
#
# The last table compares the rewriter's speed with that of two models that generate their output word by
# word.

# %%
rewriter_study.speed_table(records)

# %% [markdown]
# The rewriter is the fastest of the three. It takes two passes through an encoder, and has no decoding, which
# is where a generating model spends its time.
#
# ## Findings and limits
#
# - When we ask for a construction, edit the source and allow a refusal, most rewrites are right. When we
#   force a tree on a decoder, most are wrong.
# - The conditions are lists and tests that were written for English, and they are incomplete. An idiom that
#   is in no list gets a high confidence, because the parser has no doubt about it.
# - A right rewrite is not always a better sentence. The rewriter sees one sentence at a time, and does not
#   know which shape suits the paragraph.
# - The rewriter only rearranges a sentence, and never chooses other words.
#
# [21_style](21_style.ipynb) uses the same constructions to describe a whole body of text and to rewrite in
# its manner.
#
# ## Change it
#
# Extend `passive` to the present tense and to modals such as *must*, and compare it with `synsem.rewrite` on
# `sources`. Then look for a sentence that the library gets wrong with a high confidence. Was the tree wrong,
# or is a condition missing?
