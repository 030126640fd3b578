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
# The rewriter stands on the encoder of BART, a pretrained language model, which is downloaded on first use
# (about 560 MB). If it cannot be had, the next cells say so, and the chapter goes on with the recorded results.

# %% tags=["parameters"]
profile = "quick"  # the file in params/ to start from
output_dir = None  # where to look for records of your own, besides the project's

# %%
import math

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
# Two things go wrong, and more training would cure neither. First, a tree fixes more than the construction.
# The exemplar's tree has room for exactly one auxiliary verb, so *have eaten* loses its tense. Second,
# some requests have no right answer: *cost* and *sleep* have no passive. A model that must always answer will
# sometimes have to say something false.
#
# So we ask for a **construction** by name, and we allow a refusal. A rewrite is *right* if it keeps five rules.
#
# 1. It is grammatical English that a careful writer could use.
# 2. It has the requested construction, and the source did not.
# 3. It says the same: who does what to whom, the tense, the modals, the negation, and what each phrase modifies.
# 4. Every word is there once. Only what the construction needs is added, dropped or inflected.
# 5. Text that did not move is the source's, character for character.
#
# The last two rules suggest the method. If a rewrite may only move words and inflect a few, we need no decoder
# that writes it afresh. We need to know exactly which words belong together.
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
# The parser is the biaffine one of Dozat and Manning (2017). The encoder gives each word $i$ a state, and two
# small layers turn it into a vector $d_i$ for the word as a dependent and a vector $h_i$ for it as a head. The
# probability that word $j$ is the head of word $i$ is a softmax over the sentence:
#
# $$P(i \to j) = \frac{\exp\big((W d_i + b)^\top h_j\big)}{\sum_k \exp\big((W d_i + b)^\top h_k\big)}.$$
#
# BART's own weights stay frozen. Each of its matrices $M$ gains a low-rank correction $M + BA$ (LoRA; Hu et
# al. 2022), and only those corrections and the small layers are trained and shipped.

# %%
rewriter_study.parser_table(records)

# %% [markdown]
# About one word in twelve gets a wrong head or label. The rewriter has to live with that, and the checks below
# are how it does.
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
    by, subject = (text[words[x.phrase[0].i].start : words[x.phrase[-1].i].end] for x in (agent, patient))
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
# ## When an edit must not be made
#
# Our `passive` never asks whether it should. Most of the library's rules consist of *conditions*: facts about
# English that say when the edit would be ungrammatical or would change the meaning. A failed condition is a
# refusal, and its text is the reason that the user sees.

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
# ## Two checks, and a confidence
#
# Conditions read the tree, so they are no help when the tree is wrong. But the parser gives probabilities, and
# we can ask how sure it is of the links that matter. The edit cuts the source into *runs* of words that stay
# together. A mistake inside a run does no harm, since the run moves as a whole. So a word $i$ whose head $j$
# lies in its own run $R$ only needs some head in that run, while a word whose head lies elsewhere needs exactly
# that head:
#
# $$q_i = \begin{cases} \sum_{k \in R} P(i \to k) & \text{if } j \in R, \\ P(i \to j) & \text{otherwise,} \end{cases}
# \qquad \text{doubt} = \sqrt{1 - \textstyle\prod_i q_i}.$$
#
# The **first check** computes this doubt on the source. The **second check** parses the rewrite, and computes
# the same quantity for the same links: would a reader of the new sentence put it together in the same way? A
# third doubt covers the tags and labels that the rule relied on. Compare a phrase that can only belong to the
# verb with one that might belong to the noun before it.

# %%
pair = ["We painted the fence after the storm.", "We photographed the statues in the park."]
if rewriter:
    states = rewriter.apply(rewriter.read(pair), ["front"] * 2, at_least=0)
    doubts = pd.DataFrame([s.doubts for s in states], index=[s.sentence.text for s in states])
    display(Table(doubts.map("{:.2f}".format)))

# %% [markdown]
# Logistic regression turns the doubts $x$, with the logarithm of the farthest that a word moves (its
# *reach*), into the chance that the rewrite is right: $\sigma(w_0 + w^\top x)$. Its five weights were fitted to
# verdicts on rewrites of prose that is in no test case.
# `synsem.rewrite` refuses whatever falls under `min_confidence`.

# %%
if rewriter:
    intercept, *weights = rewriter.weights
    for state in states:
        logit = intercept + sum(w * x for w, x in zip(weights, state.doubts, strict=True))
        assert math.isclose(1 / (1 + math.exp(-logit)), confidence(state.doubts, rewriter.weights))
        print(f"{state.confidence:.2f}  {state.sentence.text}")

# %% [markdown]
# ## Try it
#
# Paste a paragraph and pick a construction. Words that are new or have moved are marked, and each sentence
# that was left alone has its reason.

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
# ## How well is the promise kept?
#
# The test set was fixed before the parser was trained. One part is written cases, of which a fifth are
# impossible. The other is real prose from the web, Wikipedia and the GUM corpus, where whether a construction
# fits was decided from the source alone. A language model wrote the first part and labelled both. It also
# judged each output against the five rules, without seeing the system's name or its confidence. No person has
# rated any of them.

# %%
rewriter_study.headline_table(records)

# %% [markdown]
# The first column is the promise, and the second is its price: the rewriter refuses requests that a person
# could meet. On real prose, whose sentences are long and full of asides, that price is high. The next table
# shows where it is paid.

# %%
rewriter_study.construction_table(records)

# %% [markdown]
# To see what each part contributes, we remove the checks, and then the conditions too. The three
# autoencoders get the same requests, as exemplars.

# %%
rewriter_study.baseline_table(records)

# %% [markdown]
# The conditions do most of the work, and the checks remove a part of what slips past them.
#
# ### Is the confidence honest?
#
# A confidence is *calibrated* if, among rewrites that are given 0.9, nine in ten are right. On the left, points
# on the diagonal are calibrated. On the right is what a user gains and loses by raising the threshold.

# %%
rewriter_study.plot_reliability(records)

# %%
Markdown(f"{rewriter_study.calibration_verdict(records)} {rewriter_study.paraphrase_verdict(records)}")

# %% [markdown]
# ### Against people's judgements
#
# Two public data sets hold judgements that people made or validated. In DAIS, people said how much they prefer
# "gave the guard the pass" to "gave the pass to the guard". The rewriter should write the first form less
# often where they dislike it.

# %%
rewriter_study.dais_table(records)

# %% [markdown]
# BLiMP pairs a good passive with one whose verb has no passive. The rewriter should change the voice of the
# first kind only.

# %%
rewriter_study.blimp_table(records)

# %% [markdown]
# It hardly tells the two kinds apart. The bad sentences, such as "The baby was slept by Ana", are not English,
# and the rewriter trusts its source: it objects only to the verbs that its lists or its counts know well.
#
# ### Do paraphrases make good training data?
#
# We train a classifier of customers' intents on 5 or 10 examples of each, with and without their paraphrases.

# %%
rewriter_study.augmentation_table(records)

# %% [markdown]
# These paraphrases keep every word, and the words are what tells one intent from another, so there is little
# for a classifier to learn from them.
#
# ### Speed
#
# A rewrite takes two passes through an encoder and no decoding, which is where a generating model spends its time.

# %%
rewriter_study.speed_table(records)

# %% [markdown]
# ## Findings and limits
#
# - Asking for a construction, editing the source and allowing a refusal makes most rewrites right, where
#   forcing a tree makes most of them wrong.
# - The conditions are lists and tests that were written for English, and they are incomplete. An idiom that
#   is in no list gets a high confidence, because the parser has no doubt about it.
# - A right rewrite is not always a better sentence. The rewriter sees one sentence at a time, and does not
#   know which shape suits the paragraph.
# - It never chooses other words.
#
# ## Change it
#
# Extend `passive` to the present tense and to modals such as *must*, and compare it with `synsem.rewrite` on
# `sources`. Then look for a sentence that the library gets wrong with a high confidence. Was the tree wrong,
# or is a condition missing?
