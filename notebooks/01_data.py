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
# # Data
#
# A model that keeps syntax apart from content is hard to test on real text, because nobody has written down
# the right answers. And a test is worthless if the model has seen its sentences. **What do we train on, and
# why can we trust the test sets?**
#
# We use two kinds of corpus. A synthetic one has a known answer to every question. Real ones tell us
# whether any of it matters.

# %% tags=["parameters"]
profile = "quick"  # the file in params/ to start from; "cpu" looks at real SNLI
# None keeps the profile's value. docs/parameters.md explains each key.
corpus = None
keep_records = None
output_dir = None

# %%
from IPython.display import Markdown
from nltk import NLTKWordTokenizer

from synsem.data import fingerprint
from synsem.lab.corpora import (
    CONSTRUCTIONS,
    EXAMPLE_MEANING,
    Example,
    HoldOut,
    generate,
    lemmas,
    load_corpus,
    transfer_answer,
)
from synsem.lab.experiments import Settings, describe_corpus, real_records
from synsem.lab.views import Table, corpus_table, draw_trees, dropped_table, plot_corpus, show
from synsem.text import Vocabulary, detokenise, tokenise

settings = Settings.from_notebook(globals())

# %% [markdown]
# ## One meaning, many forms
#
# The built-in corpus is **synthetic**: a small grammar of our own writes it. A *meaning* says who (the
# *agent*) does what to whom (the *patient*), and where. A *construction* is a way of saying that. The grammar
# is a function of the two,
#
# $$\text{sentence} = G(\text{meaning}, \text{construction}).$$

# %%
forms = {name: Example(EXAMPLE_MEANING, name) for name in CONSTRUCTIONS}
note = f"{len(CONSTRUCTIONS)} constructions. The grammar has {len(lemmas())} words, not counting inflections."
Table.of({str(EXAMPLE_MEANING): [form.text for form in forms.values()]}, index=list(forms), note=note)

# %% [markdown]
# Any two rows are a paraphrase pair. The grammar builds each sentence as a tree, so no parser is needed and
# the trees are always right. Verbs agree with whatever ends up as their subject. [02_trees](02_trees.ipynb)
# explains the labels.

# %%
draw_trees({name: forms[name].tree for name in ("active", "passive")})

# %% [markdown]
# Best of all, syntax transfer has exactly one right answer. If the content sentence is $G(m_1, k_1)$ and
# the exemplar is $G(m_2, k_2)$, then the answer is $G(m_1, k_2)$: the first meaning in the second
# construction.

# %%
exemplars = generate("dev", 8)[::2]
answers = [transfer_answer(forms["active"], exemplar).text for exemplar in exemplars]
Table.of({"content": [forms["active"].text] * 4, "exemplar": [e.text for e in exemplars], "answer": answers})

# %% [markdown]
# A corpus has three *splits*: we learn from *train*, choose settings on *dev*, and report scores on *test*. A
# test set of unseen *sentences* would be too easy, since a model could have met the same meaning in another
# form. So the split is by meaning: no combination of agent, verb and patient occurs on both sides.


# %%
def events(split: str, size: int) -> set[tuple[str, str, str]]:
    meanings = (example.meaning for example in generate(split, size))
    return {(meaning.agent.noun, meaning.verb, meaning.patient.noun) for meaning in meanings}


assert events("train", 30_000).isdisjoint(events("test", 2_000))

# %% [markdown]
# ## From text to tokens
#
# Our trees follow the Penn Treebank, which has conventions for their leaves, the *tokens*. The endings "n't"
# and "'s" are split off, since they have places of their own in a tree. Quotes get a direction, and brackets
# get names, so that they cannot be mistaken for the tree's own. One tokeniser does this for the parser, the
# models and the scores.

# %%
text = """The dog's owner said, "It doesn't chase cats (usually)." """.strip()
tokens = tokenise(text)
" | ".join(tokens)

# %% [markdown]
# NLTK has an independent implementation of those conventions, and should agree here. Ours also keeps whole
# the mark of an unknown word, `<unk>`, and leaves tokenised text as it is, which lets a model's output be
# read back. The detokeniser undoes it all.

# %%
assert tokens == NLTKWordTokenizer().tokenize(text, convert_parentheses=True)
assert tokenise(" ".join(tokens)) == tokens
assert detokenise(tokens) == text

# %% [markdown]
# A model reads integers. Its vocabulary ignores letter case, and sorts words by falling frequency, which
# the fast softmax of [03_vae](03_vae.ipynb) relies on. A word that it lacks becomes `<unk>`.

# %%
vocabulary = Vocabulary.build((form.tokens for form in forms.values()), max_size=100)
ids = vocabulary.encode(tokenise("The old dog chases a zebra."))
ids, vocabulary.sentence(ids)

# %% [markdown]
# ## Leaks
#
# Our main real corpus is SNLI. Its *premises* are captions of photographs, from the Flickr30k collection, and
# its *hypotheses* are sentences that people wrote in answer to them. We use both as plain sentences.
#
# A *leak* is a test sentence that turns up in training, and public corpora overlap. Flickr30k's captions are
# also in the benchmarks of sentence similarity (STS). The copies differ in case, punctuation and
# tokenisation, so we compare *fingerprints*.

# %%
show(fingerprint)

# %% [markdown]
# Every real training corpus, the parser's included, must avoid one *hold-out list*: SNLI dev and test, the
# STS sets, and the evaluation sentences of ParaNMT, a corpus of paraphrases. It goes further than exact
# copies. Five people described each photograph, so the other four captions of a test image are near
# paraphrases of a test sentence, and they are dropped too.

# %%
show(HoldOut.with_captions)

# %% [markdown]
# A small list of our own shows what is caught and what is not.

# %%
held = HoldOut({}).with_sentences(["The dog doesn't chase the cats."])
candidates = [
    "the dog does n't chase the cats",
    "THE DOG DOESN’T CHASE THE CATS!",
    "The dog chases the cats.",
]
Table.of({"candidate": candidates, "dropped as": [held.leak(candidate) or "" for candidate in candidates]})

# %% [markdown]
# ## The corpus of this profile
#
# A real corpus is looked for in `SYNSEM_DATA`, then in your cache, and else downloaded. Every file's
# checksum is verified. If it cannot be had, that is an error: the built-in corpus never stands in for it.

# %%
data = load_corpus(settings.corpus)
record = describe_corpus(settings)
corpus_table([record])

# %% [markdown]
# Here are some training sentences, with their source: in the built-in corpus, their construction. The check
# below them shares no code with the fingerprint: no training sentence has the same tokens as any dev or test
# sentence.

# %%
Table.of({"source": [s.source for s in data.train[:10:2]], "sentence": [s.text for s in data.train[:10:2]]})

# %%
seen = {" ".join(sentence.tokens).lower() for sentence in data.train}
assert not any(" ".join(sentence.tokens).lower() in seen for sentence in [*data.dev, *data.test])

# %% [markdown]
# Two things about a corpus matter to a model. Length, on the left, sets how much a vector must hold. The
# curve on the right says what share of all tokens the commonest words make up: the later it reaches 100, the
# more a fixed vocabulary loses.

# %%
plot_corpus([record])

# %% [markdown]
# ## The real corpora
#
# | Name | What it is |
# | --- | --- |
# | `snli` | Every distinct premise and hypothesis of SNLI (Bowman et al. 2015), with its Stanford parses |
# | `snli-partial` | Public samples of SNLI train, plus Flickr30k's captions. The same dev and test sets |
# | `ptb` | Wall Street Journal text in Mikolov's 10,000-word version, parsed by our parser |
#
# These figures come from the project's records. Our real-data results use `snli-partial`. `ptb` has no unseen
# tokens because its rare words come already replaced by `<unk>`.

# %%
real = real_records(settings)
corpus_table(real)

# %% [markdown]
# The hold-out list is no formality. This is what it removed from each corpus's training candidates. A
# *repeat* is no leak, only a sentence that train already has.

# %%
dropped_table(real)

# %%
plot_corpus(real)

# %% [markdown]
# ## Findings and limits

# %%
snli = next(r.scores["corpus/train"] for r in real if r.kind == "corpus" and r.corpus == "snli-partial")
leaks = sum(count for reason, count in snli["dropped"].items() if reason != "repeat")
Markdown(
    f"Leaks are common. To get the {snli['sentences']:,} training sentences of `snli-partial`, we dropped "
    f"**{leaks:,}** candidates that were evaluation sentences, or captions of the same photographs."
)

# %% [markdown]
# - The test sets can be trusted to be unseen: by meaning in the synthetic corpus, and by fingerprint and
#   photograph in the real ones.
# - `snli-partial` is mostly premises, while its test set is mostly hypotheses, which are shorter. The
#   `repeats` parameter makes up for that by visiting hypotheses more often.
# - The synthetic corpus is far easier than English: a small closed vocabulary, and one kind of event. Use
#   it to see that a method works at all, never to say how well.
# - A fingerprint catches copies, not paraphrases. "A dog runs" in training and "The dog is running" in test
#   both stay.
