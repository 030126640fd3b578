"""Controlled paraphrase, scored as Chen et al. (2019) do, but with our parser in CoreNLP's place."""

from collections.abc import Collection, Sequence

import numpy as np
from nltk import Tree
from numpy.typing import NDArray
from sacrebleu import BLEU

from synsem.corpora.controlled import HEIGHT, Triple
from synsem.corpora.holdout import fingerprint
from synsem.errors import InputError
from synsem.evaluation.scored import Scored
from synsem.metrics.rouge import ROUGES as ROUGES
from synsem.metrics.rouge import rouge
from synsem.parsing.parse import parse
from synsem.text.tokens import is_tokenised, lower_tokens
from synsem.trees.brackets import BRACKET_NAMES
from synsem.trees.distance import tree_distances
from synsem.trees.slots import read_template
from synsem.trees.templates import branches, template

REVISION = 2  # of these scores; the first had plain ROUGE-L, and tokenised the outputs alone
TOP = 3  # levels, with the root, that must agree for a template to be matched

_BRACKETS = {name.lower(): bracket for bracket, name in BRACKET_NAMES.items()}


def score_controlled(
    triples: Sequence[Triple],
    outputs: Sequence[str],
    trained_on: Collection[str],
    *,
    clean: Sequence[int] | None = None,
) -> Scored:
    """Scores on all triples, and with "clean_" on those that have neither sentence among `trained_on`.

    `trained_on` holds fingerprints; or `clean` has a flag for each triple, as an earlier scoring's items do.
    "ted_exemplar" is measured down to the height of the given templates.
    """
    if len(outputs) != len(triples):
        raise InputError(f"got {len(outputs):,} outputs for {len(triples):,} triples")
    texts, references = [*map(as_scored, outputs)], [as_scored(triple.reference) for triple in triples]
    trees, theirs = (parse([text.split() for text in side]) for side in (texts, references))
    wanted = [read_template(triple.template) for triple in triples]
    overlaps = [*map(rouge, texts, references)]
    items = {name: np.array([row[name] for row in overlaps]) for name in ROUGES}
    items["ted_reference"] = chen_distances(trees, theirs)
    items["ted_exemplar"] = chen_distances([template(tree, height=HEIGHT) for tree in trees], wanted)
    tops = zip(*([template(tree, height=TOP) for tree in side] for side in (trees, wanted)), strict=True)
    items["template_match"] = np.array([100 * (ours == theirs) for ours, theirs in tops])
    if clean is None:
        clean = [not any(fingerprint(s) in trained_on for s in (t.source, t.reference)) for t in triples]
    scores: dict[str, float] = {"revision": REVISION}
    for prefix, rows in (("", np.arange(len(texts))), ("clean_", np.flatnonzero(clean))):
        scores[f"{prefix}pairs"] = len(rows)
        if len(rows):
            bleu = BLEU(lowercase=True, tokenize="none", smooth_method="none", force=True)
            scores[f"{prefix}bleu"] = bleu.corpus_score(
                [texts[i] for i in rows], [[references[i] for i in rows]]
            ).score
            scores |= {prefix + name: float(values[rows].mean()) for name, values in items.items()}
    return Scored(
        scores,
        {name: items[name] for name in ("ted_reference", "ted_exemplar")} | {"clean": np.array(clean, int)},
    )


def as_scored(text: str) -> str:
    """Lower-case tokens with plain brackets, as in the benchmarks. Tokenised text keeps its own tokens."""
    tokens = text.lower().split() if is_tokenised(text) else lower_tokens(text)
    return " ".join(_BRACKETS.get(token, token) for token in tokens)


def chen_distances(first: Sequence[Tree], second: Sequence[Tree]) -> NDArray[np.int32]:
    """Tree distances as Chen et al.'s scorer has them, which leaves out every node labelled S."""

    def spliced(node: Tree) -> list[Tree]:
        children = [part for child in branches(node) for part in spliced(child)]
        return children if node.label() == "S" else [Tree(node.label(), children)]

    return tree_distances(*([spliced(tree)[0] for tree in side] for side in (first, second)))
