from itertools import combinations

import numpy as np
import pytest
from nltk import Tree

from synsem.parsing.span_parser import best_phrases, build_tree, span_index


def bracketings(start, end):
    """The spans of every binary tree over these tokens."""
    if end - start == 1:
        yield [(start, end)]
    for middle in range(start + 1, end):
        for left in bracketings(start, middle):
            for right in bracketings(middle, end):
                yield [(start, end), *left, *right]


@pytest.mark.parametrize("length", [1, 2, 9])
def test_spans_are_listed_by_start_then_end(length):
    spans = list(combinations(range(length + 1), 2))
    assert [span_index(start, end, length) for start, end in spans] == list(range(len(spans)))


@pytest.mark.parametrize("length", range(1, 8))
def test_cky_finds_the_best_of_all_trees(length):
    rng = np.random.default_rng(length)
    spans = list(combinations(range(length + 1), 2))
    for bias in np.linspace(-2, 2, 20):
        gains = rng.normal(bias, size=len(spans)).astype(np.float32)
        labels = rng.integers(5, size=len(spans))
        gain, label = dict(zip(spans, gains, strict=True)), dict(zip(spans, labels, strict=True))
        best = max(bracketings(0, length), key=lambda tree: sum(max(gain[span], 0) for span in tree))
        expected = [(*span, label[span]) for span in best if gain[span] > 0 or span == (0, length)]
        assert best_phrases(gains, labels, length) == expected


def test_phrases_and_unary_chains_go_over_the_words():
    tagged = list(Tree.fromstring("(X (NNS otters) (VBP like) (TO to) (VB swim) (. .))"))
    found = [(0, 5, 0), (0, 1, 1), (1, 4, 2), (2, 4, 3), (3, 4, 2)]
    assert build_tree(tagged, found, [["S"], ["NP"], ["VP"], ["VP", "S"]]) == Tree.fromstring(
        "(ROOT (S (NP (NNS otters)) (VP (VBP like) (S (VP (TO to) (VP (VB swim))))) (. .)))"
    )
