"""Predicting which words a sentence holds, in no order, from one vector."""

import torch
from torch import Tensor, nn

from synsem.nn.fused.softmax import expected_surprise
from synsem.nn.fused.switch import fusing
from synsem.text.vocabulary import PAD


def bag_of_words_loss(logits: Tensor, words: Tensor) -> Tensor:
    """-Σ_w t_w log p(w) with t_w = count(w) / n: nats per word for each sentence, (B,).

    `logits` is (B, V), and `words` (B, T).
    """
    return mean_surprise(logits.log_softmax(-1).gather(1, words).float(), words)


def head_loss(head: nn.Linear, states: Tensor, words: Tensor) -> Tensor:
    """`bag_of_words_loss` of the logits `head(states)`."""
    if fusing(states):
        real = words != PAD
        return expected_surprise(head, states, words, real / real.sum(-1, keepdim=True))
    return bag_of_words_loss(head(states), words)


def mean_surprise(log_probs: Tensor, words: Tensor) -> Tensor:
    """Minus the mean of each sentence's log-probabilities (B, T), padding aside."""
    real = words != PAD
    return -(log_probs * real).sum(-1) / real.sum(-1)


def bag_of_words_accuracy(logits: Tensor, words: Tensor) -> Tensor:
    """Of a sentence's k distinct words, the share that are among the head's k likeliest, (B,)."""
    present = torch.zeros_like(logits, dtype=torch.bool).scatter(1, words, words != PAD)
    distinct = present.sum(-1, keepdim=True)
    likeliest = logits.topk(min(words.shape[1], logits.shape[1])).indices
    within = torch.arange(likeliest.shape[1], device=words.device) < distinct
    return (present.gather(1, likeliest) & within).sum(-1) / distinct[:, 0]
