"""Probes: how much syntax and how much content a linear classifier can read from each space."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from nltk import Tree
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from synsem.corpora.corpus import Corpus, Sentence, stable_shuffle
from synsem.evaluation.scored import Items, Scored
from synsem.evaluation.vectors import vectors_by_space
from synsem.metrics.transfer import content_stems
from synsem.models.base import SentenceModel, Vectors
from synsem.trees.brackets import read_tree
from synsem.trees.templates import outline

FITTED, TESTED = 6000, 3000  # sentences of dev and of test
CLASSES = 20


class Task(NamedTuple):
    """Something to be read from a vector. `labels` gives a tree's candidates; it counts if one is common."""

    title: str
    space: str  # that ought to hold it
    labels: Callable[[Tree], set[str]]


def _stems(tag: str) -> Callable[[Tree], set[str]]:
    def stems(tree: Tree) -> set[str]:
        return {*content_stems(Tree("", [Tree(t, [word]) for word, t in tree.pos() if t.startswith(tag)]))}

    return stems


TASKS = {
    "template": Task("template", "syntax", lambda tree: {outline(tree)}),
    "length": Task("length", "syntax", lambda tree: {str(len(tree.leaves()))}),
    "noun": Task("which noun", "content", _stems("NN")),
    "verb": Task("which verb", "content", _stems("VB")),
}


def probe(fitted: Vectors, labels: Sequence[str], tested: Vectors) -> np.ndarray:
    """The guesses for `tested` of a logistic regression on standardised vectors."""
    if len({*labels}) == 1:
        return np.full(len(tested), labels[0])
    classifier = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000, tol=1e-3))
    return classifier.fit(fitted, labels).predict(tested)


def score_probes(model: SentenceModel, corpus: Corpus) -> Scored:
    """Accuracies such as "noun_syntax", in percent, and "noun_chance": always guessing the commonest."""
    test = stable_shuffle(corpus.test, "probes")[:TESTED]
    tested = {sentence.text for sentence in test}
    dev = [sentence for sentence in stable_shuffle(corpus.dev, "probes") if sentence.text not in tested]
    (dev_trees, dev_z), (test_trees, test_z) = _read(model, dev[:FITTED]), _read(model, test)
    items: Items = {}
    for name, task in TASKS.items():
        counts = Counter(label for tree in dev_trees for label in sorted(task.labels(tree)))
        classes = {label for label, _ in counts.most_common(CLASSES)}
        fitted, truth = _labelled(dev_trees, task, classes), _labelled(test_trees, task, classes)
        if fitted and truth:
            labels, right = list(fitted.values()), np.array(list(truth.values()))
            items[f"{name}_chance"] = (right == Counter(labels).most_common(1)[0][0]).astype(int)
            for space in dev_z:
                guesses = probe(dev_z[space][list(fitted)], labels, test_z[space][list(truth)])
                items[f"{name}_{space}"] = (guesses == right).astype(int)
    return Scored({name: 100 * float(hits.mean()) for name, hits in items.items()}, items)


def _read(model: SentenceModel, sentences: Sequence[Sentence]) -> tuple[list[Tree], dict[str, Vectors]]:
    return [read_tree(s.tree) for s in sentences], vectors_by_space(model, [s.text for s in sentences])


def _labelled(trees: Sequence[Tree], task: Task, classes: set[str]) -> dict[int, str]:
    """By position, the label of each tree that has exactly one of these classes."""
    found = (task.labels(tree) & classes for tree in trees)
    return {i: labels.pop() for i, labels in enumerate(found) if len(labels) == 1}
