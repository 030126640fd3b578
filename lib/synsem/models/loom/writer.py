"""Loom's decoder: it writes lemma by lemma, looking at a template's slots and at the words it may copy."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from synsem.nn.hardware import recur
from synsem.text.inflection import Form
from synsem.text.vocabulary import PAD, UNK
from synsem.trees.brackets import TAGS

HEADS = 4
POSITIONS = 48  # later ones share the last
MOST_LEFT = 12  # unused content words are counted up to here
FEATURES = 32  # values that one of a source word's features may take
SIGNALS = 16
LABELS = len(TAGS) * len(Form)  # a written word's tag and form, as one number

State = tuple[Tensor, Tensor]


class Given(NamedTuple):
    """What the writer is given: S source words and K slots for each of B sentences."""

    lemmas: Tensor  # (B, S), padded with 0. Ids past the vocabulary name unknown lemmas within their row
    labels: Tensor  # (B, S): 1 + the word's tag and form, or 0 where they are hidden
    features: Tensor  # (B, S, 2): its word class and its role
    is_content: Tensor  # (B, S)
    meanings: Tensor  # (B, S, D): its vector in the content space
    content: Tensor  # (B, D): the content vector
    slots: Tensor  # (B, K, W): the syntax vector, slot by slot
    slot_counts: Tensor  # (B,)
    signals: Tensor  # (B, 2): how the source is shown, and how well the template fits


class Memory(NamedTuple):
    """`Given`, read once."""

    lemmas: Tensor  # (B, S)
    ranks: Tensor  # (B, S): how many earlier source words have the same lemma
    is_content: Tensor  # (B, S)
    words: Tensor  # (B, S, H)
    slots: Tensor  # (B, K, H)
    slot_padding: Tensor  # (B, K)
    gist: Tensor  # (B, H): the two vectors and the signals


class Reader(nn.Module):
    """A BiLSTM whose states do not depend on the padding."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.ahead, self.back = (nn.LSTM(size, size // 2, batch_first=True) for _ in range(2))
        self.norm = nn.LayerNorm(size)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """(B, T, H) to the same shape."""
        places = torch.arange(inputs.shape[1], device=inputs.device)
        mirror = ((lengths[:, None] - 1 - places) % len(places))[..., None]
        backward = recur(self.back, inputs.take_along_dim(mirror, 1))[0].take_along_dim(mirror, 1)
        return self.norm(inputs + 2 * torch.cat([recur(self.ahead, inputs)[0], backward], dim=-1))


class Look(nn.Module):
    """One look at the slots, then one at the source words. Each memory is its own keys and values."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(size) for _ in range(2))
        self.queries, self.answers = (
            nn.ModuleList(nn.Linear(size, size) for _ in range(2)) for _ in range(2)
        )
        self.cues = nn.Parameter(torch.zeros(2, HEADS, 1, 1))

    def forward(self, x: Tensor, memory: Memory, cues: Tensor) -> Tensor:
        """`cues` (2, B, T, S) say which source words are used up, and which follows the last one copied."""
        slot_bias = -1e4 * memory.slot_padding[:, None, None]
        word_padding = (memory.lemmas == PAD)[:, None, None]
        word_bias = (8 * self.cues[:, None] * cues[:, :, None]).sum(0) - 1e4 * word_padding
        for i, (states, bias) in enumerate(((memory.slots, slot_bias), (memory.words, word_bias))):
            queries, keys = (
                part.unflatten(-1, (HEADS, -1)).transpose(1, 2)
                for part in (self.queries[i](self.norms[i](x)), states)
            )
            weights = ((queries @ keys.mT).float() * keys.shape[-1] ** -0.5 + bias).softmax(-1)
            x = x + self.answers[i]((weights @ keys).transpose(1, 2).flatten(2))
        return x


class Writer(nn.Module):
    """Two LSTMs. The first sees only the words so far, so it is also a language model."""

    def __init__(self, *, known: int, writable: int, size: int, hidden: int, content: int, slot: int) -> None:
        super().__init__()
        self.known, self.writable = known, writable
        self.lemma, self.label = nn.Embedding(known, size), nn.Embedding(1 + LABELS, size)
        self.feature, self.signal = nn.Embedding(2 * FEATURES, size), nn.Embedding(SIGNALS, size)
        self.position, self.left = nn.Embedding(POSITIONS, size), nn.Embedding(MOST_LEFT + 1, size)
        self.slots_left = nn.Embedding(POSITIONS, size)
        for table in self.children():
            nn.init.normal_(table.get_parameter("weight"), std=size**-0.5)
        self.scale = size**0.5 / 2
        self.meaning, self.slot = nn.Linear(content, size, bias=False), nn.Linear(slot, size)
        self.word_reader, self.slot_reader = Reader(size), Reader(size)
        self.gist = nn.Linear(content + 2 * size, size)
        self.first, self.second = (nn.LSTM(size, hidden, batch_first=True) for _ in range(2))
        self.after_first, self.after_second = nn.Linear(hidden, size), nn.Linear(hidden, size)
        self.recall = nn.Linear(2 * size, size, bias=False)
        self.looks = nn.ModuleList(Look(size) for _ in range(2))
        self.norms = nn.ModuleList(nn.LayerNorm(size) for _ in range(4))
        self.mix = nn.Sequential(nn.Linear(size, 2 * size), nn.GELU(), nn.Linear(2 * size, size))
        self.pointer, self.pointer_cues = nn.Linear(size, size + 2), nn.Parameter(torch.tensor([-3.0, 1.0]))
        self.biases = nn.Parameter(torch.zeros(2 * writable))  # with a source, then without
        self.spell, self.spelling = nn.Linear(2 * size, size), nn.Linear(size, LABELS)

    def embed(self, lemmas: Tensor) -> Tensor:
        """A lemma that is too rare for a vector of its own is read as `<unk>`."""
        return self.lemma(lemmas.masked_fill(lemmas >= self.known, UNK)) * self.scale

    def read(self, given: Given) -> Memory:
        """Read the source words and the slots."""
        signals = self.signal(given.signals).sum(1) * self.scale
        offsets = torch.arange(2, device=signals.device) * FEATURES
        marks = self.label(given.labels) + self.feature(given.features + offsets).sum(2)
        words = (
            self.embed(given.lemmas) + marks * self.scale + self.meaning(given.meanings) + signals[:, None]
        )
        words = self.word_reader(words, (given.lemmas != PAD).sum(1))
        places = torch.arange(given.slots.shape[1], device=signals.device)
        to_come = (given.slot_counts[:, None] - places).clamp(0, POSITIONS - 1)
        order = self.position(places.clamp(max=POSITIONS - 1)) + self.slots_left(to_come)
        slots = self.slot_reader(self.slot(given.slots) * 2 + order * self.scale, given.slot_counts)
        padding = (to_come == 0) & (places > 0)  # a template of no slots is one blank
        means = [
            _mean(states, mask[:, None])[:, 0]
            for states, mask in ((words, given.lemmas != PAD), (slots, ~padding))
        ]
        gist = self.gist(torch.cat([nn.functional.normalize(given.content), *means], dim=-1)) + signals
        ranks = (given.lemmas[:, :, None] == given.lemmas[:, None]).tril(-1).sum(-1)
        kind = means[0].dtype  # cast once, not at each of the many products
        return Memory(given.lemmas, ranks, given.is_content, words.to(kind), slots.to(kind), padding, gist)

    def listen(self, lemmas: Tensor, labels: Tensor, state: State | None = None) -> tuple[Tensor, State]:
        """The language model's states (B, T, H) after these words."""
        inputs = self.embed(lemmas) + self.label(labels) * self.scale
        outputs, state = _run(self.first, inputs, state)
        return inputs + 2 * self.after_first(outputs), state

    def free_logits(self, heard: Tensor) -> Tensor:
        """The language model's logits of the next lemma."""
        return nn.functional.linear(
            self.norms[0](heard), self.lemma.weight[: self.writable], self.biases[self.writable :]
        )

    def think(
        self,
        heard: Tensor,
        memory: Memory,
        used: Tensor,
        last: Tensor,
        places: Tensor,
        state: State | None = None,
    ) -> tuple[Tensor, Tensor, State]:
        """States (B, T, H), and logits (B, T, writable + S): of writing each lemma, or copying each word.

        `used` and `last` (B, T, S) mark the source words copied so far, and the one just copied. Without
        `state`, T counts a sentence's steps; with it, T counts hypotheses that each take one step.
        """
        unused = ~used & (memory.lemmas != PAD)[:, None]
        recalled = torch.cat([_mean(memory.words, last), _mean(memory.words, unused)], dim=-1)
        left = (unused & memory.is_content[:, None]).sum(-1).clamp(max=MOST_LEFT)
        counters = self.left(left) + self.position(places.clamp(max=POSITIONS - 1))
        x = heard + self.recall(recalled) + counters * self.scale + memory.gist[:, None]
        cues = torch.stack([used, nn.functional.pad(last, (1, -1))]).float()
        x = self.looks[0](x, memory, cues)
        inputs = self.norms[1](x)
        outputs, state = _run(self.second, inputs if state is None else inputs.flatten(0, 1)[:, None], state)
        x = self.looks[1](x + 2 * self.after_second(outputs).view_as(x), memory, cues)
        x = self.norms[3](x + self.mix(self.norms[2](x)))
        query, weights = self.pointer(x).split([x.shape[-1], 2], dim=-1)
        by_cue = ((weights + self.pointer_cues).permute(2, 0, 1)[..., None] * cues).sum(0)
        copying = (query @ memory.words.mT).float() * x.shape[-1] ** -0.5 * 2 + by_cue + 4
        copying = copying.masked_fill((memory.lemmas == PAD)[:, None], -1e4)
        writing = nn.functional.linear(x, self.lemma.weight[: self.writable], self.biases[: self.writable])
        return x, torch.cat([writing.float(), copying], dim=-1), state

    def label_logits(
        self, states: Tensor, lemmas: Tensor, memory: Memory | None = None, copied: Tensor | None = None
    ) -> Tensor:
        """Logits of the chosen lemmas' tag and form. `copied` (B, T, S) marks where each came from."""
        chosen = self.embed(lemmas)
        if memory is not None and copied is not None:
            chosen = chosen + _mean(memory.words, copied)
        return self.spelling(gelu(self.spell(torch.cat([states, chosen], dim=-1))))


def _run(lstm: nn.LSTM, inputs: Tensor, state: State | None) -> tuple[Tensor, State]:
    """A search takes one step at a time, and for that the whole layer's set-up costs more than its work."""
    if state is None or inputs.shape[1] > 1:
        return recur(lstm, inputs, state)
    hidden, cell = torch.lstm_cell(inputs[:, 0], [state[0][0], state[1][0]], *lstm.parameters())
    return hidden[:, None], (hidden[None], cell[None])


def _mean(states: Tensor, mask: Tensor) -> Tensor:
    """The mean of (B, S, H) over what each row of (B, T, S) marks; 0 where that is nothing."""
    return (mask / mask.sum(-1, keepdim=True).clamp(min=1)) @ states
