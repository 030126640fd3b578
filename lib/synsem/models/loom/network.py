"""Loom's three parts and their losses. The spaces stay apart by what each encoder can see."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding, pad

from synsem.data import Rewrite
from synsem.models.base import SentenceModel
from synsem.models.loom.lessons import LoomBatch, Sources, lesson_examples, padded
from synsem.models.loom.spaces import OPENS, WIDTH, SlotCode, WordSum, matching_loss, slot_ids
from synsem.models.loom.words import Lexicon, lemma_vocabulary
from synsem.models.loom.writer import Given, Memory, Writer
from synsem.nn.examples import Examples
from synsem.nn.trainable import ModelConfig, Stage, means
from synsem.text.inflection import AUXILIARIES
from synsem.text.vocabulary import BOS, EOS, PAD, SPECIALS, UNK, Vocabulary
from synsem.trees.brackets import tagged_words, with_backslashes
from synsem.trees.nltk_tree import Tree
from synsem.trees.templates import slots_of


class LoomConfig(ModelConfig):
    """Sizes, and the switches of the ablations. `vocabulary_size` counts the content space's lemmas."""

    content_size: PositiveInt = 256
    slots: int = Field(default=40, gt=0, le=10_000)  # a template with more is cut lower until it fits
    width: int = Field(default=192, gt=0, multiple_of=4)
    memory: PositiveInt = 256  # the width of the writer's LSTMs
    readable: int = Field(default=8192, gt=len(SPECIALS))  # lemmas with a vector of their own in the writer
    writable: int = Field(default=3072, gt=len(SPECIALS))  # lemmas that it can write; others it can only copy
    meaning_share: float = Field(default=0.1, ge=0, le=1)  # of steps that also train the content space
    meaning_pairs: PositiveInt = 1024
    meaning_gain: PositiveFloat = 1.0
    meaning_temperature: PositiveFloat = 0.1
    mismatch: bool = True
    roles: bool = True


class LoomNetwork(SentenceModel):
    """What training needs of Loom."""

    config: LoomConfig
    unwritable: Tensor  # (writable,): names, numbers and negations come from the source or not at all
    auxiliary: Tensor  # (writable,)

    def __init__(self, config: LoomConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.lexicon = Lexicon(vocabulary)
        self.content = WordSum(vocabulary.counts, config.content_size, config.meaning_gain)
        self.syntax = SlotCode()
        readable = min(config.readable, len(vocabulary))
        self.writer = Writer(
            known=readable,
            writable=min(config.writable, readable),
            size=config.width,
            hidden=config.memory,
            content=config.content_size,
            slot=WIDTH,
        )
        common = [self.lexicon.known(i) for i in range(self.writer.writable)]
        banned = [i != EOS and (i < EOS or word.is_detail) for i, word in enumerate(common)]
        self.register_buffer("unwritable", torch.tensor(banned), persistent=False)
        self.register_buffer(
            "auxiliary", torch.tensor([w.lemma in AUXILIARIES for w in common]), persistent=False
        )

    @classmethod
    def vocabulary_for(cls, config: ModelConfig, sentences: Sequence[Any]) -> Vocabulary:
        """Lemmas, not words."""
        trees = dict.fromkeys(tree for rewrite in sentences for tree in rewrite.trees)
        tagged = map(tagged_words, map(with_backslashes, trees))
        return lemma_vocabulary(tagged, max_size=config.vocabulary_size, min_count=config.min_count)

    @property
    def space_sizes(self) -> tuple[int, int]:
        """All slots' codes side by side, and the sum of the lemmas."""
        return self.config.slots * WIDTH, self.config.content_size

    def prepare(self, sentences: Sequence[Rewrite]) -> Examples[LoomBatch]:
        """Lessons, drawn anew for each batch."""
        return lesson_examples(sentences, self.lexicon, mismatch=self.config.mismatch)

    def parameter_groups(self) -> dict[str, list[nn.Parameter]]:
        """The content space learns from paraphrases alone, so that writing cannot fill it with word order."""
        return {
            "writing": [*self.writer.parameters(), *self.syntax.parameters()],
            "meaning": [self.content.table],
        }

    def stages(self, batch: LoomBatch, progress: float) -> Iterator[Stage]:
        """Write the targets; now and then, also tell paraphrases from other sentences."""
        terms = self.losses(batch)
        words = (batch.lemmas != PAD).sum()
        yield Stage("writing", torch.stack([*terms.values()]).sum() / words, means(terms))
        if len(batch.pairs.chances) > 1 and torch.rand(()) < self.config.meaning_share:
            first, second = map(self.content, batch.pairs.draw(self.config.meaning_pairs, self.device))
            loss = matching_loss(first, second, self.config.meaning_temperature)
            yield Stage("meaning", loss, {"matching": loss})

    def report(self, batch: LoomBatch) -> dict[str, Tensor]:
        """The writing losses."""
        terms = self.losses(batch)
        return {"loss": terms["lemmas"] + terms["forms"], **terms}

    def losses(self, batch: LoomBatch) -> dict[str, Tensor]:
        """Nats per sentence, (B,): of the lemmas, of their tags and forms, and of both with nothing given."""
        writer, lemmas = self.writer, batch.lemmas
        codes = self.syntax(batch.slots)
        memory = self.remember(batch.sources, codes, (batch.slots[..., 0] != 0).sum(1))
        heard = self.heard(lemmas, batch.labels)

        same = (lemmas[:, :, None] == memory.lemmas[:, None]) & (lemmas != PAD)[..., None]  # (B, T, S)
        before = same.cumsum(1) - same.long()
        used = before > memory.ranks[:, None]
        copied = same & (before == memory.ranks[:, None])  # of equal lemmas, the first that is not used up
        places = torch.arange(lemmas.shape[1], device=self.device)[None]
        states, logits, _ = writer.think(heard, memory, used, pad(copied, (0, 0, 1, -1)), places)

        log_probs = logits.log_softmax(-1)
        is_rare = lemmas >= writer.writable
        written = log_probs.gather(2, lemmas.masked_fill(is_rare, UNK)[..., None])
        written = written.masked_fill((is_rare & same.any(-1))[..., None], -1e4)
        ways = torch.cat([written, log_probs[..., writer.writable :].masked_fill(~same, -1e4)], dim=-1)
        forms = _nll(writer.label_logits(states, lemmas, memory, copied), batch.labels)
        return {
            "lemmas": -(ways.logsumexp(-1) * (lemmas != PAD)).sum(1),
            "forms": (forms * (lemmas > EOS)).sum(1),
            "language": self.surprise(heard, lemmas, batch.labels) * batch.natural,
        }

    def codes_of(self, trees: Sequence[Tree]) -> Tensor:
        """Syntax vectors slot by slot, (B, slots, WIDTH). A tree is cut as low as there is room for."""
        room, rows = self.config.slots, []
        for tree in trees:
            slots, height = slots_of(tree), min(tree.height(), room)
            while len(slots) > room and (height := height - 1) > 1:
                slots = slots_of(tree, height.__le__)
            rows.append(slot_ids(slots) if len(slots) <= room else [])
        return self.syntax(padded(rows, 2 + OPENS, self.device, multiple=room))

    def remember(
        self, sources: Sources, codes: Tensor, slot_counts: Tensor, content: Tensor | None = None
    ) -> Memory:
        """Have the writer read source words and slots. Without `content`, it is the sum of those words."""
        known = sources.lemmas.masked_fill(sources.lemmas >= len(self.vocabulary), PAD)
        meanings = embedding(known, self.content.table.detach()) * self.content.gain
        features = sources.features if self.config.roles else pad(sources.features[..., :1], (0, 1))
        content = meanings.sum(1) if content is None else content
        words = (sources.lemmas, sources.labels, features, sources.is_content, meanings)
        return self.writer.read(Given(*words, content, codes, slot_counts, sources.signals))

    def heard(self, lemmas: Tensor, labels: Tensor) -> Tensor:
        """The language model's state before each of these words, (B, T, H)."""
        return self.writer.listen(pad(lemmas, (1, -1), value=BOS), pad(labels + 1, (1, -1)))[0]

    def surprise(self, heard: Tensor, lemmas: Tensor, labels: Tensor) -> Tensor:
        """The language model's nats for each sentence, (B,). All rare lemmas count as one."""
        common = lemmas.masked_fill(lemmas >= self.writer.writable, UNK)
        words = _nll(self.writer.free_logits(heard), common) * (lemmas != PAD)
        return (words + _nll(self.writer.label_logits(heard, lemmas), labels) * (lemmas > EOS)).sum(1)


def _nll(logits: Tensor, targets: Tensor) -> Tensor:
    return cross_entropy(logits.flatten(0, 1), targets.flatten(), reduction="none").view_as(targets)
