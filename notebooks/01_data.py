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
# the right answers. A test is also worthless if the model has seen its sentences in training. **What do we
# train on, and why can we trust the test sets?**
#
# We use two kinds of *corpus*, or collection of sentences. In a synthetic corpus we know the right answer to
# every request, so we can see whether a method works at all. Real corpora then tell us how well it works on
# English as people write it.

# %% tags=["parameters"]
profile = "quick"  # the file in params/ to start from; "cpu" looks at real SNLI
# None keeps the profile's value. docs/parameters.md explains each key.
corpus = None
keep_records = None
output_dir = None

# %%
from IPython.display import Markdown
from nltk import NLTKWordTokenizer

import synsem
from synsem.data import fingerprint
from synsem.lab import corpora, views
from synsem.lab.experiments import Settings, describe_corpus, real_records
from synsem.lab.views import Table, draw_trees, show
from synsem.text import Vocabulary, detokenise, tokenise

settings = Settings.from_notebook(globals())

# %% [markdown]
# ## One meaning, many forms
#
# The built-in corpus is **synthetic**, which means that a small grammar of our own writes it. A *meaning*
# says who (the *agent*) does what to whom (the *patient*), and where. A *construction* is one way of saying
# that, such as the passive. The grammar is a function $G$ that makes a sentence from the two:
#
# $$\text{sentence} = G(\text{meaning}, \text{construction}).$$
#
# Here is one meaning in every construction that the grammar knows.

# %%
meaning = corpora.EXAMPLE_MEANING
forms = {name: corpora.Example(meaning, name) for name in corpora.CONSTRUCTIONS}
note = f"The grammar has {len(forms)} constructions and {len(corpora.lemmas())} words, without inflections."
Table.of({str(meaning): [form.text for form in forms.values()]}, index=list(forms), note=note)

# %% [markdown]
# We treat any two rows as *paraphrases*, sentences with the same content. That is generous, because a
# construction here also chooses the tense and the articles, and may turn a statement into a question.
#
# The grammar builds each sentence as a tree, so we need no parser and the trees are always right.
# [02_trees](02_trees.ipynb) explains the labels.

# %%
draw_trees({name: forms[name].tree for name in ("active", "passive")})

# %% [markdown]
# The two trees have the same noun phrases (NP) in different places. In the passive, the verb *were* agrees
# with the new subject.
#
# The great advantage of this corpus is that syntax transfer has exactly one right answer. Write $m$ for a
# meaning and $k$ for a construction. If the content sentence is $G(m_1, k_1)$ and the exemplar is
# $G(m_2, k_2)$, then the answer is $G(m_1, k_2)$, the first meaning in the second construction.

# %%
exemplars = corpora.generate("dev", 8)[::2]
answers = [corpora.transfer_answer(forms["active"], exemplar).text for exemplar in exemplars]
Table.of({"content": [forms["active"].text] * 4, "exemplar": [e.text for e in exemplars], "answer": answers})

# %% [markdown]
# Each answer keeps the dog, the cats and the garden, and takes only its shape from the exemplar.
#
# A corpus has three parts, called *splits*. We learn from the training split (*train*), choose settings on
# the development split (*dev*), and report scores on the *test* split. A test set of unseen sentences would
# be too easy, since a model could have met the same meaning in another form. We therefore split by meaning,
# and the next cell checks that no combination of agent, verb and patient occurs in both train and test.


# %%
def events(split: str, size: int) -> set[tuple[str, str, str]]:
    meanings = (example.meaning for example in corpora.generate(split, size))
    return {(meaning.agent.noun, meaning.verb, meaning.patient.noun) for meaning in meanings}


assert events("train", 30_000).isdisjoint(events("test", 2_000))

# %% [markdown]
# ## From text to tokens
#
# A model reads a sentence as a list of *tokens*, which are roughly its words and punctuation marks. We follow
# the conventions of the Penn Treebank (PTB), the standard collection of English trees. The endings "n't" and
# "'s" are split off, since they have places of their own in a tree. Opening and closing quotes are written
# differently, and round brackets get names, so that they cannot be mistaken for the brackets of a tree. The
# parser, the models and the scores all use the same tokeniser.

# %%
text = """The dog's owner said, "It doesn't chase cats (usually)." """.strip()
tokens = tokenise(text)
" | ".join(tokens)

# %% [markdown]
# The Natural Language Toolkit (NLTK) has an independent implementation of those conventions, so we check that
# it agrees. We also check that tokenising a second time changes nothing, which lets us read a model's output
# back in, and that the detokeniser restores the original text.

# %%
assert tokens == NLTKWordTokenizer().tokenize(text, convert_parentheses=True)
assert tokenise(" ".join(tokens)) == tokens
assert detokenise(tokens) == text

# %% [markdown]
# A network needs numbers, so a *vocabulary* gives each token an integer. Ours ignores letter case, and gives
# the smallest integers to the most frequent words. Here we build one from the sentences about the dog.

# %%
vocabulary = Vocabulary.build((form.tokens for form in forms.values()), max_size=100)
ids = vocabulary.encode(tokenise("The old dog chases a zebra."))
ids, vocabulary.sentence(ids)

# %% [markdown]
# The word *zebra* is not in this vocabulary, so it comes back as `<unk>`, the token for an unknown word.
#
# ## Leaks
#
# Our main real corpus is the Stanford Natural Language Inference corpus (SNLI). Its *premises* are captions
# of photographs from the Flickr30k collection, and its *hypotheses* are sentences that people wrote in answer
# to them. We use both as plain sentences.
#
# A *leak* is a test sentence that turns up in training. Leaks happen easily, because public corpora overlap.
# For example, Flickr30k's captions also appear in the benchmarks of semantic textual similarity (STS). The
# copies differ in case, punctuation and tokenisation, so we remove all three before we compare sentences. We
# call what is left a *fingerprint*.

# %%
show(fingerprint)

# %% [markdown]
# Every real training corpus, including the parser's, is filtered against one *hold-out list*. The list holds
# the dev and test splits of SNLI, the STS sets, and the evaluation sentences of ParaNMT, a corpus of
# paraphrases. It bans more than exact copies. Five people described each photograph, so the other four
# captions of a test image are near paraphrases of a test sentence, and we drop them too.

# %%
show(corpora.HoldOut.with_captions)

# %% [markdown]
# To see what the list catches, we make one that holds a single sentence.

# %%
held = corpora.HoldOut({}).with_sentences(["The dog doesn't chase the cats."])
candidates = [
    "the dog does n't chase the cats",
    "THE DOG DOESN’T CHASE THE CATS!",
    "The dog chases the cats.",
]
Table.of({"candidate": candidates, "verdict": [held.leak(candidate) or "kept" for candidate in candidates]})

# %% [markdown]
# The first two candidates are recognised as the evaluation sentence, and would be dropped. The third has
# other words, so it is kept.
#
# ## The corpus of this profile
#
# Now we load the corpus that the parameters name. The library looks for a real corpus in the folder that the
# environment variable `SYNSEM_DATA` names, then in your cache, and otherwise downloads it. It verifies each
# file's checksum. If it cannot get the corpus, it stops with an error, and never substitutes the built-in
# one.

# %%
data = corpora.load_corpus(settings.corpus)
record = describe_corpus(settings)
views.corpus_table([record])

# %% [markdown]
# The first three columns count sentences. The last is the share of test tokens that never occur in training,
# which a model could only read as `<unk>`. Here are a few of the training sentences.

# %%
Table.of({"source": [s.source for s in data.train[:10:2]], "sentence": [s.text for s in data.train[:10:2]]})

# %% [markdown]
# Each sentence remembers its source, which in the built-in corpus is its construction. We can now look for
# leaks by a route that shares no code with the fingerprint: no training sentence may have the same tokens as
# any dev or test sentence.

# %%
seen = {" ".join(sentence.tokens).lower() for sentence in data.train}
assert not any(" ".join(sentence.tokens).lower() in seen for sentence in [*data.dev, *data.test])

# %% [markdown]
# Two properties of a corpus decide how hard it is for a model: how long its sentences are, and how many
# different words they use.

# %%
views.plot_corpus([record])

# %% [markdown]
# The left panel shows the lengths. The longer a sentence is, the more its vector must hold. The right panel
# shows what share of all tokens the most frequent words make up. The later that curve reaches 100%, the more
# tokens a vocabulary of fixed size will miss.
#
# ## The real corpora
#
# | Name | What it is |
# | --- | --- |
# | `snli` | Every distinct premise and hypothesis of SNLI (Bowman et al. 2015), with its Stanford parses |
# | `snli-partial` | Public samples of SNLI's training split, plus Flickr30k's captions, with the same dev and test splits |
# | `ptb` | The Penn Treebank's Wall Street Journal text in Mikolov's 10,000-word version, parsed by our parser |
#
# The book's results on real data use the last two. The following figures come from the project's records, so
# you can see them without downloading anything.

# %%
real = real_records(settings)
views.corpus_table(real)

# %% [markdown]
# The sentences of `ptb` are much longer than the captions. It has almost no unseen tokens only because its
# rare words have already been replaced by `<unk>`.

# %%
views.plot_corpus(real)

# %% [markdown]
# In `ptb` the training and test sentences have similar lengths, but in `snli-partial` the test sentences are
# shorter. That is because its training split is mostly premises, while its test split is mostly hypotheses.
# The `repeats` parameter makes up for this by visiting the hypotheses more often in training.
#
# Finally, here is how many candidates for training were dropped from each corpus, and why.

# %%
counts = synsem.results().query("protocol == 'corpus' and split == 'train'")
counts = counts.pivot_table("value", "corpus", "measure", fill_value=0).astype(int)
dropped = counts.filter(like="dropped/").rename(columns=lambda name: name.removeprefix("dropped/"))
Table(dropped.rename_axis(index=None, columns=None).map("{:,}".format), "Each occurrence is counted.")

# %% [markdown]
# The first two columns are leaks. A *repeat* is harmless, since it is only a sentence that the training split
# already has.
#
# ## Findings and limits

# %%
size, leaks = (
    counts.loc["snli-partial", "sentences"],
    dropped.drop(columns="repeat").loc["snli-partial"].sum(),
)
Markdown(
    f"Leaks are common. To get the {size:,} training sentences of `snli-partial`, we dropped "
    f"**{leaks:,}** candidates that were evaluation sentences, or captions of the same photographs."
)

# %% [markdown]
# - We can trust that the test sets are unseen. The synthetic corpus is split by meaning, and the real ones
#   are filtered by fingerprint and by photograph.
# - A fingerprint catches copies, but it does not catch paraphrases. "A dog runs" may stay in training while
#   "The dog is running" is in the test set.
# - The synthetic corpus is far easier than English, because it has a small vocabulary and one kind of event.
#   Use it to see whether a method works at all, and use real text to measure how well.
