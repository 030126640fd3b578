"""Our parser: a BiLSTM that labels every span and tags every word, decoded by CKY.

It never sees letter case, so it parses lower-cased text exactly as it parses the original. Treebanks
disagree on conventions, so it is told which one each training tree follows, and asked for the first.
"""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from numba import njit
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, relu

from synsem.nn.examples import Examples, Indices, Ragged, groups_of_one_length
from synsem.nn.hardware import sharing_cores
from synsem.nn.trainable import ModelConfig, Parsed, Stage, Trainable
from synsem.text.vocabulary import BOS, EOS, UNK, Vocabulary
from synsem.trees.brackets import ROOT, phrases, read_tree
from synsem.trees.nltk_tree import Tree


@njit(cache=True)
def span_index(start: Any, end: Any, length: int) -> Any:
    """Where a span stands when all are listed by start, then end, as `triu_indices` lists them."""
    return start * (2 * length - start + 1) // 2 + end - start - 1


@njit(cache=True)
def best_splits(gain: NDArray[np.float32], length: int) -> NDArray[np.int64]:
    """CKY: the best split point of every span, given what each span is worth as a phrase."""
    best = np.zeros((length + 1, length + 1), np.float32)
    split = np.zeros((length + 1, length + 1), np.int64)
    for width in range(1, length + 1):
        for start in range(length - width + 1):
            end = start + width
            inside = 0.0
            for middle in range(start + 1, end):
                total = best[start, middle] + best[middle, end]
                if middle == start + 1 or total > inside:
                    inside, split[start, end] = total, middle
            best[start, end] = inside + max(gain[span_index(start, end, length)], 0.0)
    return split


@njit(cache=True)
def best_phrases(
    gain: NDArray[np.float32], label: NDArray[np.int64], length: int
) -> list[tuple[int, int, int]]:
    """The (start, end, label) of the best tree's phrases, parents first. The whole span is always one."""
    split = best_splits(gain, length)
    found = []
    pending = [(0, length)]
    while pending:
        start, end = pending.pop()
        span = span_index(start, end, length)
        if gain[span] > 0 or end - start == length:
            found.append((start, end, label[span]))
        if end - start > 1:
            pending.append((split[start, end], end))
            pending.append((start, split[start, end]))
    return found


def build_tree(
    tagged: list[Tree], found: Sequence[tuple[int, int, int]], chains: Sequence[Sequence[str]]
) -> Tree:
    """Put phrases over tagged words. `chains[label]` is a unary chain of labels, lowest first."""
    slots: list[Tree | None] = list(tagged)  # each finished node sits at its first word
    for start, end, label in reversed(found):
        children = [node for node in slots[start:end] if node is not None]
        for name in chains[label]:
            children = [Tree(name, children)]
        slots[start:end] = children + [None] * (end - start - 1)
    return Tree(ROOT, slots[:1])


STYLES = ("stanford", "bllip", "treebank")
AFFIX_BUCKETS = 8192
FEATURES = 6  # per token: the word, and the five hashes of `affixes`
SPANS_PER_BATCH = 20_000


class ParserConfig(ModelConfig):
    """Sizes, and the inventories of tags and of unary chains (lowest label first, joined by "+")."""

    tags: tuple[str, ...]
    chains: tuple[str, ...]
    word_size: int = 80
    affix_size: int = 48
    hidden_size: int = 128
    layers: int = 2
    span_size: int = 160
    dropout: float = 0.15
    word_dropout: float = 0.04


class ParserBatch(NamedTuple):
    """Sentences of one length T. S is the number of spans, T (T + 1) / 2."""

    features: Tensor  # (B, T + 2, FEATURES)
    style: Tensor  # (B,)
    tags: Tensor  # (B, T)
    chains: Tensor  # (B, S); 0 where a span is no phrase


@lru_cache(maxsize=100_000)
def affixes(token: str) -> tuple[int, ...]:
    """Hashes of a token's endings, beginning and shape, which say what an unknown word is."""
    word = token.lower()
    shape = re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", word))[:6]
    clues = (word[-1:], word[-2:], word[-4:], word[:3], shape + word[-3:])
    encoded = (f"{kind}{clue}".encode(errors="replace") for kind, clue in enumerate(clues))
    return tuple(zlib.crc32(clue) % AFFIX_BUCKETS for clue in encoded)


def span_chains(tree: Tree) -> dict[tuple[int, int], str]:
    """The unary chain over each span that is a phrase, such as "VP+S"."""
    chains: dict[tuple[int, int], str] = {}
    for label, start, end in phrases(tree):
        below = chains.get((start, end))
        chains[start, end] = f"{below}+{label}" if below else label
    return chains


def inventories(trees: Sequence[Tree], *, min_count: int) -> dict[str, Any]:
    """The tags and the unary chains that a parser of these trees needs."""
    chains = Counter(chain for tree in trees for chain in span_chains(tree).values())
    return {
        "tags": tuple(sorted({tag for tree in trees for _, tag in tree.pos()})),
        "chains": tuple(sorted(chain for chain, count in chains.items() if count >= min_count)),
    }


class ChartParser(Trainable):
    """Scores each span's label on its own (Stern et al. 2017's features, a per-span softmax).

    A subclass says how tokens become vectors.
    """

    def _add_chart(self, width: int) -> None:
        config = self.config
        self.lstm = nn.LSTM(width, config.hidden_size, config.layers, batch_first=True, bidirectional=True)
        self.dropout = nn.Dropout(config.dropout)
        self.tag = nn.Linear(2 * config.hidden_size, len(config.tags))
        self.boundary = nn.Linear(4 * config.hidden_size, 2 * config.span_size)
        self.chain = nn.Linear(config.span_size, 1 + len(config.chains))
        self._tag_ids = {tag: i for i, tag in enumerate(config.tags)}
        self._chain_ids = {chain: i for i, chain in enumerate(config.chains, 1)}

    def _chart(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """From (B, T + 2, width), the logits of tags (B, T, tags) and of span labels (B, S, 1 + chains)."""
        states, _ = self.lstm(self.dropout(inputs))  # (B, T + 2, 2H)
        gaps = torch.cat([states[:, :-1], states[:, 1:]], dim=-1)  # (B, T + 1, 4H): between two tokens
        opening, closing = self.boundary(gaps).chunk(2, dim=-1)
        spans = [opening[:, start, None] + closing[:, start + 1 :] for start in range(gaps.shape[1] - 1)]
        return self.tag(states[:, 1:-1]), self.chain(relu(torch.cat(spans, dim=1)))

    @staticmethod
    def _stage(tag_logits: Tensor, chain_logits: Tensor, tags: Tensor, chains: Tensor) -> Stage:
        tagging = cross_entropy(tag_logits.flatten(0, 1), tags.flatten())
        spans = cross_entropy(chain_logits.flatten(0, 1), chains.flatten(), reduction="sum") / tags.numel()
        return Stage("model", tagging + spans, {"tags": tagging, "spans": spans})

    def _targets(self, tree: Tree) -> list[int]:
        """Its tags, and then a (span, chain) pair for each phrase."""
        row = [self._tag_ids[tag] for _, tag in tree.pos()]
        length = len(row)
        for (start, end), chain in span_chains(tree).items():
            if label := self._chain_ids.get(chain) or self._chain_ids.get(chain.rpartition("+")[2]):
                row += (span_index(start, end, length), label)
        return row

    @staticmethod
    def _unpacked(targets: Indices, length: int) -> tuple[Indices, Indices]:
        """Padded `_targets` as tags (B, T) and chains (B, S)."""
        tags, pairs = np.split(targets, [length], axis=1)
        chains = np.zeros((len(targets), length * (length + 1) // 2), np.int64)
        row, column = np.nonzero(pairs[:, 1::2])
        chains[row, pairs[row, 2 * column]] = pairs[row, 2 * column + 1]
        return tags, chains

    def _trees(
        self, sentences: Sequence[Sequence[str]], chart: Callable[[list[int]], tuple[Tensor, Tensor]]
    ) -> list[Tree]:
        """Decode the logits that `chart` gives for the sentences at some indices, all of one length."""
        chains = [chain.split("+") for chain in self.config.chains]
        trees: dict[int, Tree] = {}
        for group in self._batches([len(tokens) for tokens in sentences]):
            tag_logits, chain_logits = chart(group)
            logits = chain_logits.cpu().numpy()
            label = logits[..., 1:].argmax(axis=-1)
            best = np.take_along_axis(logits, label[..., None] + 1, axis=-1)[..., 0]
            gain = best - logits[..., 0]  # log-odds of the best label against "no phrase"
            for row, (i, tags) in enumerate(zip(group, tag_logits.argmax(-1).tolist(), strict=True)):
                tagged = [Tree(self.config.tags[t], [w]) for t, w in zip(tags, sentences[i], strict=True)]
                trees[i] = build_tree(tagged, best_phrases(gain[row], label[row], len(tagged)), chains)
        return [trees[i] for i in range(len(sentences))]

    @staticmethod
    def _batches(lengths: list[int]) -> Iterator[list[int]]:
        """Groups of one length, small enough that their charts stay in the cache."""
        for group in groups_of_one_length(lengths, 128):
            size = max(1, 2 * SPANS_PER_BATCH // lengths[group[0]] ** 2)
            for start in range(0, len(group), size):
                yield group[start : start + size].tolist()


class SpanParser(ChartParser):
    """The quick parser, which reads words and their spelling."""

    name = "parser"
    config_class = ParserConfig
    config: ParserConfig

    def __init__(self, config: ParserConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        width = config.word_size + config.affix_size
        self.word = nn.Embedding(len(vocabulary), config.word_size)
        self.affix = nn.EmbeddingBag(AFFIX_BUCKETS, config.affix_size, mode="sum")
        self.style = nn.Embedding(len(STYLES), width)
        for table in (self.word, self.affix, self.style):
            nn.init.normal_(table.weight, std=0.1)
        self._add_chart(width)

    def forward(self, features: Tensor, style: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of tags (B, T, tags) and of span labels (B, S, 1 + chains)."""
        spelling = self.affix(features[..., 1:].flatten(0, 1)).unflatten(0, features.shape[:2])
        return self._chart(
            torch.cat([self.word(features[..., 0]), spelling], -1) + self.style(style)[:, None]
        )

    def stages(self, batch: ParserBatch, progress: float) -> Iterator[Stage]:
        """Cross-entropy of every tag and every span, in nats per token."""
        features = batch.features.clone()
        words = features[:, 1:-1, 0]
        words.masked_fill_(torch.rand(words.shape, device=words.device) < self.config.word_dropout, UNK)
        tag_logits, chain_logits = self(features, batch.style)
        yield self._stage(tag_logits, chain_logits, batch.tags, batch.chains)

    def prepare(self, sentences: Sequence[Parsed]) -> Examples[ParserBatch]:
        """Encode trees; a source such as "bllip/questions" names its style before the slash."""

        def encode(tree: Tree) -> list[int]:
            lengths.append(len(tokens := tree.leaves()))
            return self._features(tokens) + self._targets(tree)

        def batch(indices: Indices, device: torch.device) -> ParserBatch:
            length = lengths[indices[0]]
            features, targets = np.split(rows.padded(indices), [(length + 2) * FEATURES], axis=1)
            arrays = (
                features.reshape(len(indices), -1, FEATURES),
                styles[indices],
                *self._unpacked(targets, length),
            )
            return ParserBatch(*(torch.from_numpy(array).to(device) for array in arrays))

        lengths: list[int] = []
        rows = Ragged(encode(read_tree(sentence.tree)) for sentence in sentences)
        styles = np.array([STYLES.index(sentence.source.partition("/")[0]) for sentence in sentences])
        return Examples(np.array(lengths), batch)

    @sharing_cores()
    @torch.inference_mode()
    def parse(self, sentences: Sequence[Sequence[str]], *, style: str = STYLES[0]) -> list[Tree]:
        """A tree for each non-empty list of tokens."""

        def chart(group: list[int]) -> tuple[Tensor, Tensor]:
            features = np.array([self._features(sentences[i]) for i in group], np.int64)
            return self(
                torch.from_numpy(features).view(len(group), -1, FEATURES).to(self.device),
                torch.full((len(group),), STYLES.index(style), device=self.device),
            )

        return self._trees(sentences, chart)

    def _features(self, tokens: Sequence[str]) -> list[int]:
        features = [BOS, *affixes("<s>")]
        for word, token in zip(self.vocabulary.encode(tokens), tokens, strict=True):
            features += (word, *affixes(token))
        return [*features, EOS, *affixes("</s>")]
