"""Controlled paraphrase, scored as Chen et al. (2019) do, but with our parser in CoreNLP's place."""

from collections.abc import Collection, Sequence

import numpy as np
from nltk import Tree
from numpy.typing import NDArray
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu import BLEU

from synsem.corpora.controlled import HEIGHT, Triple
from synsem.corpora.holdout import fingerprint
from synsem.evaluation.scored import Scored
from synsem.parsing.parse import parse
from synsem.text.tokens import lower_tokens
from synsem.trees.distance import tree_distances
from synsem.trees.slots import read_template
from synsem.trees.templates import template

ROUGES = ("rouge1", "rouge2", "rougeL")
TOP = 3  # levels, with the root, that must agree for a template to be matched


def score_controlled(
    triples: Sequence[Triple], outputs: Sequence[str], trained_on: Collection[str]
) -> Scored:
    """Scores on all triples, and with "clean_" on those that have neither sentence among `trained_on`.

    `trained_on` holds fingerprints. "ted_exemplar" is measured down to the height of the given templates.
    """
    texts, references = [" ".join(lower_tokens(text)) for text in outputs], [t.reference for t in triples]
    trees, wanted = parse(texts), [read_template(triple.template) for triple in triples]
    scorer = RougeScorer(ROUGES, use_stemmer=True)
    rouge = [scorer.score(reference, text) for reference, text in zip(references, texts, strict=True)]
    items = {name: np.array([100 * row[name].fmeasure for row in rouge]) for name in ROUGES}
    items["ted_reference"] = chen_distances(trees, parse(references))
    items["ted_exemplar"] = chen_distances([template(tree, height=HEIGHT) for tree in trees], wanted)
    tops = zip(*([template(tree, height=TOP) for tree in side] for side in (trees, wanted)), strict=True)
    items["template_match"] = np.array([100 * (ours == theirs) for ours, theirs in tops])
    clean = np.array(
        [not any(fingerprint(s) in trained_on for s in (t.source, t.reference)) for t in triples]
    )
    scores: dict[str, float] = {}
    for prefix, rows in (("", np.arange(len(texts))), ("clean_", np.flatnonzero(clean))):
        scores[f"{prefix}pairs"] = len(rows)
        if len(rows):
            bleu = BLEU(lowercase=True, tokenize="none", smooth_method="none", force=True)
            scores[f"{prefix}bleu"] = bleu.corpus_score(
                [texts[i] for i in rows], [[references[i] for i in rows]]
            ).score
            scores |= {prefix + name: float(values[rows].mean()) for name, values in items.items()}
    return Scored(
        scores, {name: items[name] for name in ("ted_reference", "ted_exemplar")} | {"clean": 1 * clean}
    )


def chen_distances(first: Sequence[Tree], second: Sequence[Tree]) -> NDArray[np.int32]:
    """Tree distances as Chen et al.'s scorer has them, which leaves out every node labelled S."""

    def spliced(node: Tree) -> list[Tree]:
        children = [part for child in node if isinstance(child, Tree) for part in spliced(child)]
        return children if node.label() == "S" else [Tree(node.label(), children)]

    return tree_distances(*([spliced(tree)[0] for tree in side] for side in (first, second)))
