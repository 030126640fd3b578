"""How near a composer's own trees come to the corpus's: unlabelled bracket F1, beside trivial trees."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate

import numpy as np
from nltk import Tree

from synsem.corpora.corpus import Sentence, stable_shuffle
from synsem.evaluation.scored import Scored
from synsem.trees.brackets import phrases, read_tree
from synsem.trees.labels import PUNCTUATION
from synsem.trees.merges import merge_order, merged_spans

SENTENCES = 2000
Spans = set[tuple[int, int]]


def word_spans(spans: Iterable[tuple[int, int]], tree: Tree) -> Spans:
    """Spans counted in words, with punctuation taken out; single words and the whole sentence are free."""
    before = [0, *accumulate(tag not in PUNCTUATION.split() for _, tag in tree.pos())]
    return {(before[i], before[j]) for i, j in spans if 1 < before[j] - before[i] < before[-1]}


def score_induction(merges_of: Callable[[Sequence[str]], list[int]], sentences: Sequence[Sentence]) -> Scored:
    """Pooled F1 × 100 of "composer", "left" and "right" branching, and "ceiling": the binarised gold."""
    counts: dict[str, list[tuple[int, int]]] = {"composer": [], "left": [], "right": [], "ceiling": []}
    for sentence in stable_shuffle(sentences, "induction")[:SENTENCES]:
        tree = read_tree(sentence.tree)
        gold = word_spans(((span.start, span.end) for span in phrases(tree)), tree)
        n = len(sentence.tokens)
        guesses = {
            "composer": merged_spans(merges_of(sentence.tokens)),
            "left": [(0, i) for i in range(n)],
            "right": [(i, n) for i in range(n)],
            "ceiling": merged_spans(merge_order(tree)),
        }
        for name, spans in guesses.items():
            guess = word_spans(spans, tree)
            counts[name].append((len(guess & gold), len(guess) + len(gold)))
    items = {name: np.array(rows) for name, rows in counts.items()}
    scores = {name: float(200 * rows[:, 0].sum() / max(1, rows[:, 1].sum())) for name, rows in items.items()}
    return Scored(scores, {"composer": items["composer"]})
