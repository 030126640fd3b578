"""Samples from the prior: are they good English, do they cover the corpus, and are they new?"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from synsem.corpora.corpus import Corpus, Sentence, stable_shuffle
from synsem.evaluation.fluency import perplexity, surprise
from synsem.evaluation.scored import Items, Scored
from synsem.metrics.diversity import copy_share, ngram_diversity, sentence_diversity
from synsem.metrics.kneser_ney import KneserNey
from synsem.text.tokens import lower_tokens

SAMPLES = 10_000
JUDGED = 1_000  # of them by distilgpt2, which takes far longer than all the rest
BLOCKS = 200  # the reference's scores are kept as sums over this many blocks, for intervals
REAL = "real"  # the name of the row in which corpus sentences stand in for samples


def sample_count(corpus: Corpus) -> int:
    """As many for a model as for the real sentences, since reverse perplexity falls with their number."""
    return min(SAMPLES, len(corpus.train) // 2)


def score_samples(samples: Sequence[str], reference: Sequence[Sentence], *, forward: bool = False) -> Scored:
    """Length, diversity, copies and reverse perplexity; and forward perplexity, which needs distilgpt2."""
    written = [lower_tokens(sample) for sample in samples]
    known = [" ".join(sentence.tokens).lower().split() for sentence in reference]
    scores, items = reverse_perplexity(written, known)
    scores |= {
        "length": float(np.mean([*map(len, written)])),
        "sentence_diversity": sentence_diversity(written),
        "ngram_diversity": ngram_diversity(written),
        "copy_share": copy_share(written, known),
        "samples": len(samples),
    }
    if forward:
        items["forward"] = surprise(samples[:JUDGED])
        scores["forward_perplexity"] = perplexity(items["forward"])
    return Scored(scores, items)


def reverse_perplexity(samples: Sequence[Sequence[str]], reference: Sequence[Sequence[str]]) -> Scored:
    """How well a 5-gram model of the samples predicts the reference. Lower is better in each unit."""
    model, tokens = KneserNey(samples), np.array([len(sentence) + 1 for sentence in reference])
    own = -model.log10_probs(reference)  # as KenLM has it: all unseen words share one symbol
    shared = -model.log10_probs(reference, vocabulary_size=len({*chain(*samples, *reference)}) + 1)
    scores = {
        "reverse_log10": float(own.mean()),
        "reverse_perplexity": float(10 ** (own.sum() / tokens.sum())),
        "reverse_perplexity_shared": float(10 ** (shared.sum() / tokens.sum())),
    }
    block = np.arange(len(reference)) % BLOCKS
    items: Items = {
        "reverse": np.column_stack([np.bincount(block, x) for x in (shared * np.log(10), tokens)])
    }
    return Scored(scores, items)


def score_real_sentences(corpus: Corpus, *, forward: bool = False) -> Scored:
    """Training sentences in the place of samples, scored against the rest of the training set."""
    shuffled = stable_shuffle(corpus.train, "generation")
    count = sample_count(corpus)
    return score_samples([sentence.text for sentence in shuffled[:count]], shuffled[count:], forward=forward)
