"""What a corpus is like, in numbers that a record can keep."""

from collections import Counter
from typing import Any

import numpy as np

from synsem.corpora.corpus import Corpus
from synsem.corpora.pair_corpus import PairCorpus

LONGEST = 60  # the last bin of the length histogram also holds all longer sentences


def corpus_statistics(corpus: Corpus) -> dict[str, dict[str, Any]]:
    """Sizes, lengths and word coverage by split, and what was dropped from training."""
    tokens = {name: [[w.lower() for w in s.tokens] for s in split] for name, split in corpus.splits.items()}
    known = Counter(word for sentence in tokens["train"] for word in sentence)
    statistics: dict[str, dict[str, Any]] = {}
    for name, sentences in tokens.items():
        lengths = np.array([len(sentence) for sentence in sentences])
        unseen = sum(word not in known for sentence in sentences for word in sentence)
        statistics[f"corpus/{name}"] = {
            "sentences": len(sentences),
            "mean_length": round(float(lengths.mean()), 2),
            "unseen_tokens": round(float(unseen / lengths.sum()), 4),
            "lengths": np.bincount(lengths.clip(max=LONGEST)).tolist(),
            "sources": dict(Counter(sentence.source for sentence in corpus.splits[name])),
        }
    covered = np.cumsum(sorted(known.values(), reverse=True)) / known.total()
    ranks = np.unique(np.geomspace(1, len(known), 40).round().astype(int))
    statistics["corpus/train"] |= {
        "words": len(known),
        "coverage": {"ranks": ranks.tolist(), "shares": covered[ranks - 1].round(4).tolist()},
        "dropped": dict(corpus.dropped),
    }
    return statistics


def pair_statistics(corpus: PairCorpus) -> dict[str, dict[str, Any]]:
    """Pairs and mean sentence length by source, what was dropped, and the sizes of the evaluation sets."""
    pairs = Counter(pair.source for pair in corpus.train)
    tokens: Counter[str] = Counter()
    for pair in corpus.train:
        tokens[pair.source] += sum(map(len, pair.sides))
    lengths = {source: round(tokens[source] / (2 * count), 1) for source, count in pairs.items()}
    statistics: dict[str, dict[str, Any]] = {
        "pairs/train": {"sources": dict(pairs), "mean_lengths": lengths, "dropped": dict(corpus.dropped)}
    }
    for split in ("dev", "test"):
        queries, pool, _ = corpus.benchmarks.neighbours(split)
        rated = {name: len(subset) for name, subset in corpus.benchmarks.similarity(split).items()}
        statistics[f"pairs/{split}"] = {"rated": rated, "queries": len(queries), "pool": len(pool)}
    return statistics
