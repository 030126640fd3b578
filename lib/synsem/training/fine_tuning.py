"""Readying a trained model for another corpus: it gains that corpus's words, and keeps all its weights."""

from collections.abc import Sequence
from typing import Any, TypeVar

import torch

from synsem.models.base import SentenceModel
from synsem.nn.trainable import ModelConfig
from synsem.text.vocabulary import SPECIALS, Vocabulary

Model = TypeVar("Model", bound=SentenceModel)


def adapted(start: Model, config: ModelConfig, sentences: Sequence[Any], seed: int = 0) -> Model:
    """`start` under `config`, with fresh rows for the new words and for any new positions."""
    start.copy(config.replace(max_length=start.config.max_length))  # refuses any other change of size
    old, found = start.vocabulary, start.vocabulary_for(config, sentences)
    counted = list(zip(found.words, found.counts, strict=True))[len(SPECIALS) :]
    new = {word: count for word, count in counted if word not in old and start.unknown_words(word)}
    wider = Vocabulary([*old.words, *new], [*old.counts, *new.values()])
    # An adaptive softmax may cut a larger vocabulary elsewhere. Then the old words have to do.
    return _grown(start, config, wider, seed) or _grown(start, config, old, seed) or start


def _grown(start: Model, config: ModelConfig, vocabulary: Vocabulary, seed: int) -> Model | None:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        model = type(start)(config, vocabulary)
    weights, known = model.state_dict(), start.state_dict()
    if weights.keys() != known.keys():
        return None
    for name, weight in known.items():
        weights[name][tuple(map(slice, weight.shape))] = weight
    return model
