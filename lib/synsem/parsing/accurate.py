"""The accurate constituency parser: the same chart as the quick one, over the rewriter's frozen encoder."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from synsem.nn.examples import Examples, Indices, Ragged
from synsem.nn.trainable import ModelConfig, Parsed, Stage
from synsem.parsing.dependencies import base_folder, shipped_dependency_parser
from synsem.parsing.span_parser import ChartParser
from synsem.text.vocabulary import SPECIALS, Vocabulary
from synsem.trees.brackets import BRACKET_NAMES, read_tree
from synsem.trees.nltk_tree import Tree

AT_ONCE = 512  # sentences whose states are held
_AS_WRITTEN = {"``": '"', "''": '"', "`": "'"} | {name: mark for mark, name in BRACKET_NAMES.items()}


class AccurateConfig(ModelConfig):
    """Sizes, the encoder's layers that are read, and the inventories of tags and of unary chains."""

    tags: tuple[str, ...]
    chains: tuple[str, ...]
    reads: tuple[int, ...] = (3, 5)
    encoder_size: int = 768
    input_size: int = 256
    hidden_size: int = 176
    layers: int = 2
    span_size: int = 224
    dropout: float = 0.25


class AccurateParser(ChartParser):
    """Only the layers above the encoder are learnt and stored."""

    name = "accurate-parser"
    config_class = AccurateConfig
    config: AccurateConfig

    def __init__(self, config: AccurateConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        width = len(config.reads) * config.encoder_size
        self.project = nn.Sequential(
            nn.LayerNorm(width), nn.Dropout(0.1), nn.Linear(width, config.input_size)
        )
        self._add_chart(config.input_size)

    @classmethod
    def vocabulary_for(cls, config: ModelConfig, sentences: Sequence[Any]) -> Vocabulary:
        """It has no words of its own."""
        return Vocabulary(SPECIALS, [0] * len(SPECIALS))

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """From (B, 1 + T, width), logits of tags and of span labels. The root's state stands at both ends."""
        inputs = self.project(states.float())
        return self._chart(torch.cat([inputs, inputs[:, :1]], 1))

    def stages(self, batch: tuple[Tensor, ...], progress: float) -> Iterator[Stage]:
        """Cross-entropy of every tag and every span, in nats per token."""
        states, tags, chains = batch
        tag_logits, chain_logits = self(states)
        yield self._stage(tag_logits, chain_logits, tags, chains)

    def prepare(self, sentences: Sequence[Parsed]) -> Examples[tuple[Tensor, ...]]:
        """The encoder reads each sentence once, and its states are kept: 3 KB for a token."""
        trees = [read_tree(sentence.tree) for sentence in sentences]
        states = self._states([tree.leaves() for tree in trees])
        targets, lengths = Ragged(map(self._targets, trees)), np.array([len(own) - 1 for own in states])

        def batch(indices: Indices, device: torch.device) -> tuple[Tensor, ...]:
            wanted = map(torch.from_numpy, self._unpacked(targets.padded(indices), lengths[indices[0]]))
            return tuple(part.to(device) for part in (torch.stack([states[i] for i in indices]), *wanted))

        return Examples(lengths, batch)

    @torch.inference_mode()
    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        """A tree for each non-empty list of tokens."""
        parts = (sentences[at : at + AT_ONCE] for at in range(0, len(sentences), AT_ONCE))
        return [tree for part in parts for tree in self.trees_of(part, self._states(part))]

    @torch.inference_mode()
    def trees_of(self, sentences: Sequence[Sequence[str]], states: Sequence[Tensor]) -> list[Tree]:
        """The same from states that the dependency parser has computed already."""
        return self._trees(
            sentences, lambda some: self(torch.stack([states[i] for i in some]).to(self.device))
        )

    def _states(self, sentences: Sequence[Sequence[str]]) -> list[Tensor]:
        forms = [[_AS_WRITTEN.get(token, token) for token in tokens] for tokens in sentences]
        trees = shipped_dependency_parser(base_folder()).parse(forms, layers=self.config.reads)
        return [tree.states for tree in trees]
