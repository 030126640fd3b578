"""How varied a set of tokenised sentences is, and how new."""

from collections import Counter
from collections.abc import Sequence

from synsem.metrics.bleu import ngrams

Sentences = Sequence[Sequence[str]]


def sentence_diversity(sentences: Sentences) -> float:
    """Distinct sentences over all sentences."""
    return len({*map(tuple, sentences)}) / len(sentences)


def ngram_diversity(sentences: Sentences, orders: Sequence[int] = (3, 4, 5)) -> float:
    """Distinct n-grams over all n-grams, averaged over the orders. It falls as the set grows."""
    shares = []
    for n in orders:
        counts: Counter[tuple[str, ...]] = Counter()
        for sentence in sentences:
            counts.update(ngrams(sentence, n))
        shares.append(len(counts) / max(1, counts.total()))
    return sum(shares) / len(shares)


def copy_share(sentences: Sentences, known: Sentences) -> float:
    """The share of sentences that stand, token for token, among the known ones."""
    seen = {*map(tuple, known)}
    return sum(tuple(sentence) in seen for sentence in sentences) / len(sentences)
