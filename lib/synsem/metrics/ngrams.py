"""Scores that count n-grams: BLEU, diversity, and stutter, which is saying a thing twice."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from synsem.metrics.transfer import content_stems
from synsem.trees.nltk_tree import Tree

ORDERS = 4
LONGEST = 3  # tokens in a run that is said twice

Sentences = Sequence[Sequence[str]]


def bleu_counts(outputs: Sentences, references: Sentences) -> NDArray[np.int64]:
    """A row per sentence: its length, its reference's length, and its clipped 1- to 4-gram matches."""
    rows = [
        [len(output), len(reference)]
        + [(ngrams(output, n) & ngrams(reference, n)).total() for n in range(1, ORDERS + 1)]
        for output, reference in zip(outputs, references, strict=True)
    ]
    return np.array(rows, np.int64).reshape(-1, 2 + ORDERS)


def cumulative_bleu(counts: NDArray[np.int64]) -> NDArray[np.float64]:
    """Unsmoothed corpus BLEU-1 to BLEU-4, × 100. The thesis's "BLEU" is their mean."""
    orders = np.arange(1, ORDERS + 1)
    totals = np.einsum("ij->j", counts)  # far quicker than sum on so few columns
    length, reference_length = totals[:2]
    offered = np.array([np.maximum(counts[:, 0] - n + 1, 0).sum() for n in orders])  # n-grams in the outputs
    precisions = totals[2:] / np.maximum(offered, 1)
    brevity = np.exp(min(0, 1 - reference_length / max(length, 1)))
    return 100 * brevity * np.cumprod(precisions) ** (1 / orders)


def ngrams(tokens: Sequence[str], n: int) -> Counter[tuple[str, ...]]:
    """How often each run of n tokens occurs."""
    return Counter(zip(*(tokens[i:] for i in range(n)), strict=False))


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


def repeats_at_once(tokens: Sequence[str]) -> set[tuple[str, ...]]:
    """The runs of one to three tokens that stand twice in a row."""
    runs = ((i, tuple(tokens[i : i + n])) for n in range(1, LONGEST + 1) for i in range(len(tokens) - n))
    return {run for i, run in runs if run == tuple(tokens[i + len(run) : i + 2 * len(run)])}


def stutters(output: Tree, content: Tree) -> bool:
    """Whether the output repeats a run at once, or a content stem anywhere, where the content does not."""
    ours, theirs = (repeats_at_once([word.lower() for word in tree.leaves()]) for tree in (output, content))
    allowed = content_stems(content)
    return bool(ours - theirs) or any(n > max(1, allowed[stem]) for stem, n in content_stems(output).items())
