"""Transfer on the built-in corpus, where the grammar knows the one right answer."""

from collections.abc import Sequence

import numpy as np

from synsem.corpora.builtin import right_answers
from synsem.corpora.corpus import Corpus
from synsem.corpora.synthetic import CONSTRUCTIONS
from synsem.evaluation.pairs import Pairs, transfer_pairs
from synsem.evaluation.scored import Scored
from synsem.models.base import SentenceModel
from synsem.text.tokens import lower_tokens

OVERALL = "all"


def exact_match(pairs: Pairs, outputs: Sequence[str]) -> dict[str, float]:
    """The percentage of outputs that are the right answer, by the exemplar's construction and in all."""
    answers = zip(outputs, right_answers(*pairs), strict=True)
    right = np.array([lower_tokens(output) == lower_tokens(answer) for output, answer in answers])
    wanted = np.array([exemplar.source for exemplar in pairs.syntax])
    groups = {name: right[wanted == name] for name in CONSTRUCTIONS if name in wanted} | {OVERALL: right}
    return {name: 100 * float(group.mean()) for name, group in groups.items()}


def score_exact_match(model: SentenceModel, corpus: Corpus) -> Scored:
    """Of a model's greedy transfers on the test pairs of the built-in corpus."""
    pairs = transfer_pairs(corpus, "test")
    content, syntax = pairs.texts()
    return Scored(exact_match(pairs, model.transfer(content=content, syntax=syntax)), {})
