"""What DSS-VAE and TA-VAE share: heads that pull information into a space, and others that push it out."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from pydantic import NonNegativeFloat
from torch import Tensor, nn

from synsem.models.autoencoder import VariationalAutoencoder, VariationalConfig, WordBatch
from synsem.nn.fused.softmax import expected_surprise
from synsem.nn.gaussian import Gaussian
from synsem.nn.hardware import fusing
from synsem.nn.trainable import Stage, means
from synsem.text.vocabulary import PAD


def bag_of_words_loss(logits: Tensor, words: Tensor) -> Tensor:
    """-Σ_w t_w log p(w) with t_w = count(w) / n: nats per word for each sentence, (B,).

    `logits` is (B, V), and `words` (B, T).
    """
    return mean_surprise(logits.log_softmax(-1).gather(1, words).float(), words)


def head_loss(head: nn.Linear, states: Tensor, words: Tensor) -> Tensor:
    """`bag_of_words_loss` of the logits `head(states)`."""
    if fusing(states, head):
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


class AdversarialConfig(VariationalConfig):
    """The defaults are TA-VAE's in the thesis's Table 4.8. An adversary is named for what it predicts."""

    kl_syntax: NonNegativeFloat = 0.5
    kl_content: NonNegativeFloat = 0.5
    multitask_syntax: NonNegativeFloat = 1.0  # m_s: the tree, from the syntax side
    multitask_content: NonNegativeFloat = 1.0  # m_c: the words, from the content side
    adversary_syntax: NonNegativeFloat = 1.0  # a_s: the tree, from the content side
    adversary_content: NonNegativeFloat = 0.05  # a_c: the words, from the syntax side
    clamp_adversaries: bool = True  # both papers print the unbounded form


class Side(NamedTuple):
    """What the heads of one space may read."""

    states: Tensor  # TA-VAE: one per token, (B, T, Z / 2). DSS-VAE: half of the decoder's first, (B, H / 2)
    z: Tensor  # (B, Z / 2), sampled

    def detach(self) -> "Side":
        """The same, with no gradient to the encoder."""
        return Side(self.states.detach(), self.z.detach())


class Head(NamedTuple):
    """A network that predicts something from one space, and the weight of its loss."""

    name: str  # the model's attribute that holds it
    reads: str  # "syntax" or "content"
    weight: float
    loss: Callable[[Any, Side, Any], Tensor]  # of the network, its side and the batch; (B,)


@contextmanager
def frozen(network: nn.Module) -> Iterator[None]:
    """What is computed within passes gradients through the network, and spends none on its weights."""
    learning = [weight for weight in network.parameters() if weight.requires_grad]
    network.requires_grad_(False)
    try:
        yield
    finally:
        for weight in learning:
            weight.requires_grad_(True)


class AdversarialVAE(VariationalAutoencoder):
    """Subclasses build the four heads, and say how a tree is predicted. Their batches hold `sentences`."""

    config: AdversarialConfig
    unigram: Tensor

    @abstractmethod
    def sides(self, sentences: WordBatch) -> tuple[dict[str, Gaussian], dict[str, Side]]:
        """The posteriors, and one sample of each space."""

    @abstractmethod
    def tree_loss(self, head: Any, side: Side, batch: Any) -> Tensor:
        """Nats per sentence."""

    @abstractmethod
    def tree_report(self, head: Any, side: Side, batch: Any) -> tuple[Tensor, Tensor]:
        """That loss, and the share of the head's decisions that are right."""

    @abstractmethod
    def chance(self, batch: Any) -> tuple[Tensor, ...]:
        """Each adversary's loss with no information, in the order of `adversaries`."""

    def multitask_heads(self) -> list[Head]:
        """Each space should predict what is its own."""
        return [
            Head("tree", "syntax", self.config.multitask_syntax, self.tree_loss),
            Head("words", "content", self.config.multitask_content, self.words_loss),
        ]

    def adversaries(self) -> list[Head]:
        """Neither should predict what is the other's."""
        return [
            Head("tree_adversary", "content", self.config.adversary_syntax, self.tree_loss),
            Head("words_adversary", "syntax", self.config.adversary_content, self.words_loss),
        ]

    def stages(self, batch: Any, progress: float) -> Iterator[Stage]:
        """Teach each adversary, then move the autoencoder against them all."""
        q, sides = self.sides(batch.sentences)
        for head in self.adversaries():
            loss = self.loss_of(head, self.lesson(sides[head.reads]), batch).mean()
            yield Stage(head.name, loss, {head.name: loss})

        terms = self.loss(batch, q, sides, progress)
        yield Stage("model", terms["loss"].mean(), means(terms))

    def loss(
        self, batch: Any, q: dict[str, Gaussian], sides: dict[str, Side], progress: float
    ) -> dict[str, Tensor]:
        """J = J_vae + the multitask losses - the adversaries', for a model that states no loss of its own."""
        terms = self.elbo_terms(batch.sentences, q, {name: side.z for name, side in sides.items()}, progress)
        multitask, parts = self.multitask(sides, batch)
        confusion = self.confusion(sides["syntax"], sides["content"], batch)
        return terms | parts | {"loss": terms["loss"] + multitask - confusion}

    def multitask(self, sides: dict[str, Side], batch: Any) -> tuple[Tensor | float, dict[str, Tensor]]:
        """The multitask heads' weighted losses, which the encoder wants low, and each one's own; (B,)."""
        heads = self.multitask_heads()
        parts = {head.name: self.loss_of(head, sides[head.reads], batch) for head in heads}
        return sum(head.weight * parts[head.name] for head in heads), parts

    def confusion(self, syntax: Side, content: Side, batch: Any) -> Tensor:
        """The adversaries' weighted losses, which the encoder wants high; (B,)."""
        total = torch.zeros(len(syntax.z), device=syntax.z.device)
        for head, chance in zip(self.adversaries(), self.chance(batch), strict=True):
            if head.weight:
                with frozen(getattr(self, head.name)):
                    loss = self.loss_of(head, syntax if head.reads == "syntax" else content, batch)
                if self.config.clamp_adversaries:  # nothing is gained by making it worse than guessing
                    loss = torch.minimum(loss, chance)
                total = total + head.weight * loss
        return total

    def loss_of(self, head: Head, side: Side, batch: Any) -> Tensor:
        """A head's loss on each sentence, unweighted."""
        return head.loss(getattr(self, head.name), side, batch)

    def lesson(self, side: Side) -> Side:
        """What an adversary learns from: the side, with no gradient to the encoder."""
        return side.detach()

    def words_loss(self, head: nn.Linear, side: Side, batch: Any) -> Tensor:
        """Nats per word."""
        return head_loss(head, self.word_source(side), batch.sentences.words)

    def word_source(self, side: Side) -> Tensor:
        """What a word head reads."""
        return side.z

    def word_logits(self, head: nn.Linear, side: Side) -> Tensor:
        """(B, V)."""
        return head(self.word_source(side))

    def words_chance(self, batch: Any) -> Tensor:
        """The bag-of-words loss of a head that knows only how common each word is."""
        return mean_surprise(self.unigram[batch.sentences.words], batch.sentences.words)

    def report(self, batch: Any) -> dict[str, Tensor]:
        """The weighted negative ELBO, each head's loss and accuracy, and each adversary's chance level."""
        q, sides = self.sides(batch.sentences)
        terms = self.elbo_terms(batch.sentences, q, {space: side.z for space, side in sides.items()}, 1.0)
        for head in self.multitask_heads() + self.adversaries():
            network, side = getattr(self, head.name), sides[head.reads]
            if head.loss == self.tree_loss:
                terms[head.name], terms[f"{head.name}_accuracy"] = self.tree_report(network, side, batch)
                continue
            terms[head.name] = self.loss_of(head, side, batch)
            if head.loss == self.words_loss:
                logits = self.word_logits(network, side)
                terms[f"{head.name}_accuracy"] = bag_of_words_accuracy(logits, batch.sentences.words)
        for head, chance in zip(self.adversaries(), self.chance(batch), strict=True):
            terms[head.name.replace("adversary", "chance")] = chance
        return terms

    def parameter_groups(self) -> dict[str, list[nn.Parameter]]:
        """Each adversary has an optimiser of its own."""
        groups: dict[str, list[nn.Parameter]] = {head.name: [] for head in self.adversaries()} | {"model": []}
        for name, parameter in self.named_parameters():
            groups.get(name.partition(".")[0], groups["model"]).append(parameter)
        return groups

    def _add_word_heads(self, size: int) -> None:
        self.words, self.words_adversary = (nn.Linear(size, len(self.vocabulary)) for _ in range(2))
        counts = torch.tensor(self.vocabulary.counts) + 1.0
        self.register_buffer("unigram", (counts / counts.sum()).log(), persistent=False)
        with torch.no_grad():  # start at "no information", so that z is spent on what frequency cannot say
            self.words.bias.copy_(self.unigram)
            self.words_adversary.bias.copy_(self.unigram)
