"""Reconstruction: decode each sentence's posterior means, and score the result against it."""

from collections.abc import Sequence

from synsem.corpora.corpus import Sentence
from synsem.evaluation.scored import Scored
from synsem.metrics.bleu import bleu_counts, cumulative_bleu
from synsem.models.base import SentenceModel
from synsem.text.tokens import lower_tokens


def score_reconstruction(
    model: SentenceModel, sentences: Sequence[Sentence], *, copying: bool = True
) -> Scored:
    """BLEU-1 to 4 and their mean. No sentence is left out, and a rare word lost to `<unk>` is a miss.

    Without `copying`, the decoder gets the two vectors and no words.
    """
    texts = [sentence.text for sentence in sentences]
    outputs = model.reconstruct(texts) if copying else model.decode(model.encode(texts)._replace(words=None))
    counts = bleu_counts([*map(lower_tokens, outputs)], [*map(lower_tokens, texts)])
    bleu = cumulative_bleu(counts)
    scores = {f"bleu_{n}": float(value) for n, value in enumerate(bleu, 1)}
    return Scored({**scores, "bleu": float(bleu.mean())}, {"bleu_counts": counts})
