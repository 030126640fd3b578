"""What each space holds: probes, clusters, a composer's own trees, and DecVAE's components."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.stats import entropy
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.manifold import TSNE
from sklearn.metrics import adjusted_mutual_info_score, silhouette_samples
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from synsem.data import Corpus, Sentence, stable_shuffle
from synsem.lab.evaluation.scored import Items, Scored, vectors_by_space
from synsem.metrics.transfer import content_stems
from synsem.models.base import SPACES, SentenceModel, Vectors
from synsem.models.decvae import fitted_total_correlation
from synsem.models.vgvae import VGVAE
from synsem.nn.examples import Ragged
from synsem.nn.gaussian import Gaussian, kl_to_standard_normal
from synsem.text.vocabulary import PAD
from synsem.trees.brackets import PUNCTUATION, phrases, read_tree
from synsem.trees.merges import merge_order, merged_spans
from synsem.trees.nltk_tree import Tree
from synsem.trees.templates import outline

# Probes: how much syntax and how much content a linear classifier can read from each space.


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


def probed_sentences(corpus: Corpus) -> tuple[list[Sentence], list[Sentence]]:
    """Those that the probes are fitted to, and those that they are tested on."""
    test = stable_shuffle(corpus.test, "probes")[:TESTED]
    tested = {sentence.text for sentence in test}
    return [s for s in stable_shuffle(corpus.dev, "probes") if s.text not in tested][:FITTED], test


def score_probes(model: SentenceModel, corpus: Corpus) -> Scored:
    """Accuracies such as "noun_syntax", in percent, and "noun_chance": always guessing the commonest."""
    (dev_trees, dev_z), (test_trees, test_z) = (_read(model, part) for part in probed_sentences(corpus))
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


# The shape of each space: its clusters, what they have in common, and a map in two dimensions.


SENTENCES = 1000
CLUSTERS = 6  # as many as the thesis sees in its syntax space


def score_clusters(model: SentenceModel, corpus: Corpus) -> Scored:
    """k-means in each space. Under "names" is each syntax cluster's commonest template, with its share."""
    templates = np.array([outline(read_tree(sentence.tree)) for sentence in _sample(corpus)])
    scores: dict[str, Any] = {}
    items: Items = {}
    for space, vectors in _vectors(model, corpus).items():
        count = min(CLUSTERS, len(np.unique(vectors, axis=0)), len(vectors) - 1)
        found = items[f"cluster_{space}"] = KMeans(count, n_init=4, random_state=0).fit_predict(vectors)
        several = len({*found}) > 1
        items[f"silhouette_{space}"] = silhouette_samples(vectors, found) if several else 0.0 * found
        scores[f"silhouette_{space}"] = float(items[f"silhouette_{space}"].mean())
        scores[f"templates_{space}"] = float(adjusted_mutual_info_score(templates, found))
    groups = [templates[items["cluster_syntax"] == k].tolist() for k in np.unique(items["cluster_syntax"])]
    commonest = [(*Counter(group).most_common(1)[0], len(group)) for group in groups]
    scores["names"] = [[name, round(count / size, 3)] for name, count, size in commonest]
    return Scored(scores, items)


def map_spaces(model: SentenceModel, corpus: Corpus) -> Scored:
    """t-SNE of the same sentences in each space: the items are their places, (n, 2)."""
    items: Items = {}
    for space, vectors in _vectors(model, corpus).items():
        tsne = TSNE(perplexity=min(30, len(vectors) / 3), max_iter=500, random_state=0)
        items[space] = tsne.fit_transform(vectors).astype(np.float64).round(1)
    return Scored({"sentences": len(items["content"])}, items)


def _vectors(model: SentenceModel, corpus: Corpus) -> dict[str, Vectors]:
    return vectors_by_space(model, [sentence.text for sentence in _sample(corpus)])


def _sample(corpus: Corpus) -> list[Sentence]:
    return stable_shuffle(corpus.test, "clusters")[:SENTENCES]


# How near a composer's own trees come to the corpus's: unlabelled bracket F1, beside trivial trees.


INDUCTION_SENTENCES = 2000
Spans = set[tuple[int, int]]


def word_spans(spans: Iterable[tuple[int, int]], tree: Tree) -> Spans:
    """Spans counted in words, with punctuation taken out; single words and the whole sentence are free."""
    before = [0, *accumulate(tag not in PUNCTUATION.split() for _, tag in tree.pos())]
    return {(before[i], before[j]) for i, j in spans if 1 < before[j] - before[i] < before[-1]}


def score_induction(merges_of: Callable[[Sequence[str]], list[int]], sentences: Sequence[Sentence]) -> Scored:
    """Pooled F1 × 100 of "composer", "left" and "right" branching, and "ceiling": the binarised gold."""
    counts: dict[str, list[tuple[int, int]]] = {"composer": [], "left": [], "right": [], "ceiling": []}
    for sentence in stable_shuffle(sentences, "induction")[:INDUCTION_SENTENCES]:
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


# What VGVAE's and DecVAE's syntax latents cost, and whether DecVAE's components specialise.


def mask_information(masks: NDArray[np.float32], labels: Sequence[object]) -> float:
    """I(component; label) in nats, for N tokens with these masks (N, K) and labels."""
    classes = np.unique(np.asarray(labels), return_inverse=True)[1]
    joint = np.zeros((classes.max() + 1, masks.shape[1]))
    np.add.at(joint, classes, masks)
    return float(entropy(joint.sum(0)) + entropy(joint.sum(1)) - entropy(joint.ravel()))


@torch.inference_mode()
def score_components(model: VGVAE, sentences: Sequence[Sentence]) -> Scored:
    """The rate and total correlation; and how much a mask says about its token, tag and position."""
    ids = Ragged(model.vocabulary.encode(sentence.tokens) for sentence in sentences)
    words = torch.from_numpy(ids.padded(np.arange(len(sentences)))).to(model.device)
    inferred, real = model.infer(words), words != PAD
    q = Gaussian(*(part.transpose(1, 2).flatten(2) for part in inferred.q_syntax))
    scores = {
        "rate": kl_to_standard_normal(q).sum(1).mean().item(),
        "total_correlation": fitted_total_correlation(q).item(),
    }
    labels = {
        "token": range(int(real.sum())),
        "tag": [tag for sentence in sentences for _, tag in read_tree(sentence.tree).pos()],
        "position": real.nonzero()[:, 1].tolist(),
    }
    for space in SPACES:
        masks = inferred.readings[space].log_masks[real].exp().cpu().numpy()
        scores |= {f"{space}_{name}": mask_information(masks, each) for name, each in labels.items()}
    return Scored(scores, {})
