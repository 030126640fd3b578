"""Scoring a parser against a corpus's own trees, on the corpus's own tokens."""

from collections.abc import Sequence

from synsem.corpora.corpus import Sentence
from synsem.metrics.brackets import bracket_f1, tag_accuracy
from synsem.parsing.parse import Backend
from synsem.trees.brackets import read_tree


def score_parser(parse: Backend, sentences: Sequence[Sentence], *, lower: bool = False) -> dict[str, float]:
    """Labelled-bracket F1 and tag accuracy, both × 100, optionally on lower-cased input."""
    gold = [read_tree(sentence.tree) for sentence in sentences]
    predicted = parse([[word.lower() if lower else word for word in tree.leaves()] for tree in gold])
    return {"f1": bracket_f1(predicted, gold), "tags": tag_accuracy(predicted, gold)}
