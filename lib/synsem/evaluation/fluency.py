"""Fluency: the outputs' perplexity under distilgpt2, over that of the content sentences. 1 is as fluent."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from synsem.evaluation.scored import Scored
from synsem.nn.examples import groups_of_one_length
from synsem.nn.threads import sharing_cores
from synsem.text.tokens import detokenise, tokenise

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
