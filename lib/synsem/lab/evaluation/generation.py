"""What a model writes by itself: reconstructions, samples from the prior, and their fluency."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from synsem.data import Corpus, Sentence, stable_shuffle
from synsem.lab.evaluation.scored import Items, Scored
from synsem.metrics.kneser_ney import KneserNey
from synsem.metrics.ngrams import (
    bleu_counts,
    copy_share,
    cumulative_bleu,
    ngram_diversity,
    sentence_diversity,
)
from synsem.models.base import SentenceModel
from synsem.nn.examples import groups_of_one_length
from synsem.nn.hardware import sharing_cores
from synsem.text.tokens import detokenise, lower_tokens, tokenise

# Fluency: the outputs' perplexity under distilgpt2, over that of the content sentences. 1 is as fluent.


JUDGE = "distilbert/distilgpt2"


class NoJudgeError(RuntimeError):
    """The language model cannot be had, so fluency is not computed."""


def score_fluency(outputs: Sequence[str], contents: Sequence[str]) -> Scored:
    """Token-pooled perplexities and their ratio, with both sides detokenised alike."""
    items = {"output": surprise(outputs), "content": _known_surprise(tuple(contents))}
    scores = {f"perplexity_{name}": perplexity(rows) for name, rows in items.items()}
    return Scored({"fluency": scores["perplexity_output"] / scores["perplexity_content"], **scores}, items)


def perplexity(rows: NDArray[np.float64]) -> float:
    """Pooled over tokens, from a row per sentence of its surprise in nats and its length."""
    return math.exp(rows[:, 0].sum() / rows[:, 1].sum())


@sharing_cores()
@torch.inference_mode()
def surprise(sentences: Sequence[str]) -> NDArray[np.float64]:
    """A row per sentence: its negative log-probability in nats, and its length in the judge's tokens."""
    tokeniser, judge = _judge()
    texts = [detokenise(tokenise(sentence)) for sentence in sentences]
    ids = [[tokeniser.bos_token_id, *row] for row in tokeniser(texts)["input_ids"]]
    rows = np.array([[0.0, len(row) - 1] for row in ids])
    for group in groups_of_one_length(rows[:, 1].astype(np.int64), 32):
        batch = torch.tensor([ids[i] for i in group])
        log_probs = judge(batch).logits[:, :-1].log_softmax(-1)
        rows[group, 0] = -log_probs.gather(2, batch[:, 1:, None]).sum((1, 2)).numpy()
    return rows


@lru_cache(maxsize=2)  # every system is compared with the same content sentences
def _known_surprise(sentences: tuple[str, ...]) -> NDArray[np.float64]:
    return surprise(sentences)


@cache
def _judge() -> tuple[Any, Any]:
    try:
        from transformers import AutoModelForCausalLM, AutoTokenizer

        return AutoTokenizer.from_pretrained(JUDGE), AutoModelForCausalLM.from_pretrained(JUDGE).eval()
    except ImportError:
        raise NoJudgeError('transformers is not installed: run pip install ".[fluency]"') from None
    except OSError as error:
        raise NoJudgeError(f"{JUDGE} could not be downloaded") from error


# Samples from the prior: are they good English, do they cover the corpus, and are they new?


SAMPLES = 10_000
JUDGED = 1_000  # of them by distilgpt2, which takes far longer than all the rest
BLOCKS = 200  # the reference's scores are kept as sums over this many blocks, for intervals
REAL = "real"  # the name of the row in which corpus sentences stand in for samples


def sample_count(corpus: Corpus) -> int:
    """As many for a model as for the real sentences, since reverse perplexity falls with their number."""
    return min(SAMPLES, len(corpus.train) // 2)


def score_samples(samples: Sequence[str], reference: Sequence[Sentence], *, forward: bool = False) -> Scored:
    """Length, diversity, copies and reverse perplexity; and forward perplexity, which needs distilgpt2."""
    judged = surprise(samples[:JUDGED]) if forward else None  # first, so that a missing judge wastes no work
    written = [lower_tokens(sample) for sample in samples]
    known = [" ".join(sentence.tokens).lower().split() for sentence in reference]
    scores, items = reverse_perplexity(written, known)
    scores |= {
        "length": float(np.mean([*map(len, written)])),
        "sentence_diversity": sentence_diversity(written),
        "ngram_diversity": ngram_diversity(written),
        "copy_share": copy_share(written, known),
        "samples": len(samples),
    }
    if judged is not None:
        items["forward"], scores["forward_perplexity"] = judged, perplexity(judged)
    return Scored(scores, items)


def reverse_perplexity(samples: Sequence[Sequence[str]], reference: Sequence[Sequence[str]]) -> Scored:
    """How well a 5-gram model of the samples predicts the reference. Lower is better in each unit."""
    model, tokens = KneserNey(samples), np.array([len(sentence) + 1 for sentence in reference])
    own = -model.log10_probs(reference)  # as KenLM has it: all unseen words share one symbol
    shared = -model.log10_probs(reference, vocabulary_size=len({*chain(*samples, *reference)}) + 1)
    scores = {
        "reverse_log10": float(own.mean()),
        "reverse_perplexity": float(10 ** (own.sum() / tokens.sum())),
        "reverse_perplexity_shared": float(10 ** (shared.sum() / tokens.sum())),
    }
    block = np.arange(len(reference)) % BLOCKS
    items: Items = {
        "reverse": np.column_stack([np.bincount(block, x) for x in (shared * np.log(10), tokens)])
    }
    return Scored(scores, items)


def score_real_sentences(corpus: Corpus, *, forward: bool = False) -> Scored:
    """Training sentences in the place of samples, scored against the rest of the training set."""
    shuffled = stable_shuffle(corpus.train, "generation")
    count = sample_count(corpus)
    return score_samples([sentence.text for sentence in shuffled[:count]], shuffled[count:], forward=forward)


def score_reconstruction(
    model: SentenceModel, sentences: Sequence[Sentence], *, copying: bool = True
) -> Scored:
    """BLEU-1 to 4 and their mean, of each sentence as decoded from its posterior means.

    No sentence is left out, and a rare word lost to `<unk>` is a miss.
    Without `copying`, the decoder gets the two vectors and no words.
    """
    texts = [sentence.text for sentence in sentences]
    outputs = model.reconstruct(texts) if copying else model.decode(model.encode(texts)._replace(words=None))
    counts = bleu_counts([*map(lower_tokens, outputs)], [*map(lower_tokens, texts)])
    bleu = cumulative_bleu(counts)
    scores = {f"bleu_{n}": float(value) for n, value in enumerate(bleu, 1)}
    return Scored({**scores, "bleu": float(bleu.mean())}, {"bleu_counts": counts})
