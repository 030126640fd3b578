"""What a model is scored on in users' own text, where there are no references and no ratings."""

from collections.abc import Sequence

import numpy as np

from synsem.corpora.corpus import Sentence, stable_shuffle
from synsem.corpora.own import OwnText
from synsem.evaluation.pairs import Pairs
from synsem.evaluation.reconstruction import score_reconstruction
from synsem.evaluation.scored import Scored
from synsem.evaluation.transfer import Outputs, score_transfer
from synsem.metrics.correlation import unit
from synsem.models.base import SentenceModel

MOST_SENTENCES = 300


def own_pairs(text: OwnText, split: str) -> Pairs:
    """Each of a sample of sentences, with the next as its exemplar."""
    drawn = stable_shuffle(text.sentences().splits[split], "own pairs")[:MOST_SENTENCES]
    return Pairs(drawn, drawn[1:] + drawn[:1])


def score_own(model: SentenceModel, text: OwnText, split: str) -> tuple[Scored, Sequence[str]]:
    """The scores that this model can have, and its transfers if it can write."""
    pairs = own_pairs(text, split)
    content, syntax = pairs.texts()
    unknown = sum(len(model.unknown_words(sentence)) for sentence in content)
    scores = {"unknown_words": unknown / sum(len({*sentence.tokens}) for sentence in pairs.content)}
    if text.is_paired:
        scores["finds_paraphrase"] = _finds_paraphrase(model, text.splits[split])
    if not model.can_write:
        return Scored(scores, {}), []
    scores["reconstruction"] = score_reconstruction(model, pairs.content, copying=False).scores["bleu"]
    outputs = model.transfer(content=content, syntax=syntax)
    with np.errstate(divide="ignore", invalid="ignore"):  # all sentences may have one tree
        transfer = score_transfer(pairs, Outputs(outputs, content))
    found = {name: value for name, value in transfer.scores.items() if "_rec_" not in name}
    return Scored(scores | found, {k: v for k, v in transfer.items.items() if "_rec_" not in k}), outputs


def _finds_paraphrase(model: SentenceModel, pairs: Sequence[Sequence[Sentence]]) -> float:
    """The share of first sides whose nearest second side, by content, is one that they were paired with."""
    first, second = ([sentence.text for sentence in side] for side in zip(*pairs, strict=True))
    cosines = unit(model.encode_space(first, "content")) @ unit(model.encode_space(second, "content")).T
    given = set(zip(first, second, strict=True))
    return float(
        np.mean([(text, second[i]) in given for text, i in zip(first, cosines.argmax(1), strict=True)])
    )
