"""DSS-VAE (Bao et al. 2019): a two-space VAE whose syntax space is taught to spell out its tree."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import torch
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor, nn

from synsem.models.adversarial import AdversarialConfig, AdversarialVAE, Head, Side
from synsem.models.autoencoder import WordBatch, last_state, word_batch
from synsem.models.base import SPACES
from synsem.nn.decoder import Decoder, inputs_and_targets
from synsem.nn.examples import Examples, Indices, Ragged
from synsem.nn.gaussian import Gaussian, GaussianHead, reparameterise
from synsem.nn.hardware import own, whole_batch, whole_size
from synsem.nn.search import roll_out
from synsem.nn.trainable import Parsed
from synsem.text.vocabulary import PAD, SPECIALS, Vocabulary
from synsem.trees.brackets import LABELS, read_tree
from synsem.trees.templates import CLOSE, linearise


class SequenceHead(nn.Module):
    """p(symbols | vector), by a small decoder with its own embeddings.

    Symbols are (B, T) ids, padded with 0.
    """

    def __init__(self, symbols: int, vector_size: int, size: int, cutoffs: Sequence[int] = ()) -> None:
        super().__init__()
        self.embedding = nn.Embedding(symbols, max(1, size // 2))
        self.decoder = Decoder(self.embedding, size, vector_size, cutoffs, reminded=True)

    def forward(self, vector: Tensor, symbols: Tensor, lengths: Tensor) -> Tensor:
        """-log p of each sequence and its end, (B,)."""
        return self.decoder.nll(self.embedding, vector, symbols, lengths, dropout=0.0)

    def accuracy(self, vector: Tensor, symbols: Tensor, lengths: Tensor) -> Tensor:
        """The share of each sequence's symbols that are the likeliest, given the true ones before."""
        inputs, targets = inputs_and_targets(symbols, lengths)
        states = self.decoder.states(self.embedding(inputs), vector)
        guesses = self.decoder.softmax.log_probs(states).argmax(-1)
        return ((guesses == targets) & (targets != PAD)).sum(-1) / (lengths + 1)

    def write(self, vector: Tensor, limit: int) -> list[list[int]]:
        """Each vector's greedy sequence."""
        return roll_out(partial(self.decoder.step, self.embedding), self.decoder.initial_state(vector), limit)


SYMBOLS = Vocabulary([*SPECIALS, CLOSE, *LABELS], [])  # any other label is read as <unk>
BLANK_EVERY = 8  # rows, in an adversary's lesson


class DSSVAEConfig(AdversarialConfig):
    """The defaults are the thesis's Table 4.8."""

    hidden_size: int = Field(default=128, gt=0, multiple_of=2)
    kl_syntax: NonNegativeFloat = 0.66
    kl_content: NonNegativeFloat = 0.33
    multitask_content: NonNegativeFloat = 5.0
    adversary_syntax: NonNegativeFloat = 0.5
    adversary_content: NonNegativeFloat = 0.5
    adversary_rebuild: NonNegativeFloat = 0.0  # the sentence, from one space alone; Bao et al. use 0.5
    head_size: PositiveInt = 64  # the GRU of each head that spells a tree or a sentence
    max_tree_length: PositiveInt = 100  # symbols; the rest of a longer tree is not predicted


class SymbolBatch(NamedTuple):
    """Sentences with their linearised trees, both as ids."""

    sentences: WordBatch
    trees: WordBatch


class SplitLinear(nn.Module):
    """Maps each half of z to its own half of the decoder's first state."""

    def __init__(self, in_features: int, out_features: int) -> None:
        super().__init__()
        self.in_features, self.out_features = in_features, out_features
        self.halves = nn.ModuleDict(
            {space: nn.Linear(in_features // 2, out_features // 2) for space in SPACES}
        )

    def forward(self, z: Tensor) -> Tensor:
        """(B, Z) to (B, H)."""
        halves = zip(self.halves.values(), z.chunk(2, dim=-1), strict=True)
        return torch.cat([linear(half) for linear, half in halves], dim=-1)


class DSSVAE(AdversarialVAE):
    """Its tree heads are GRUs that write the tree as a string of labels."""

    name, title = "dss-vae", "DSS-VAE"
    config_class = DSSVAEConfig
    config: DSSVAEConfig

    def __init__(self, config: DSSVAEConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        half = config.hidden_size // 2
        self.heads = nn.ModuleDict({space: GaussianHead(half, config.latent_size // 2) for space in SPACES})
        self.decoder.start = SplitLinear(config.latent_size, config.hidden_size)  # type: ignore[assignment]
        self.tree, self.tree_adversary = (
            SequenceHead(len(SYMBOLS), half, config.head_size) for _ in range(2)
        )
        self._add_word_heads(half)
        for head in self.adversaries()[2:]:
            cutoffs = self.decoder.softmax.edges[:-1]
            self.add_module(head.name, SequenceHead(len(vocabulary), half, config.head_size, cutoffs))

    def posteriors(self, batch: SymbolBatch | WordBatch) -> dict[str, Gaussian]:
        """Each space reads one half of the encoder's last state."""
        sentences = batch.sentences if isinstance(batch, SymbolBatch) else batch
        halves = last_state(self.read(sentences), sentences.lengths).chunk(2, dim=-1)
        return {space: self.heads[space](half) for space, half in zip(SPACES, halves, strict=True)}

    def sides(self, sentences: WordBatch) -> tuple[dict[str, Gaussian], dict[str, Side]]:
        """Each space's sample, beside the half of the decoder's first state that it becomes."""
        q = self.posteriors(sentences)
        z = [reparameterise(q[space]) for space in SPACES]
        states = self.decoder.start(torch.cat(z, dim=-1)).chunk(2, dim=-1)
        return q, dict(zip(SPACES, map(Side, states, z), strict=True))

    def loss(
        self, batch: SymbolBatch, q: dict[str, Gaussian], sides: dict[str, Side], progress: float
    ) -> dict[str, Tensor]:
        """J = NLL + β (λ_s KL_s + λ_c KL_c) + m_s Seq(s) + m_c BoW(c) - a_s Seq_adv(c) - a_c BoW_adv(s).

        With `adversary_rebuild`, each space's Rebuild_adv is subtracted too. Each term is (B,).
        """
        syntax, content = sides["syntax"], sides["content"]
        terms = self.elbo_terms(batch.sentences, q, {"syntax": syntax.z, "content": content.z}, progress)
        multitask, parts = self.multitask(sides, batch)
        return terms | parts | {"loss": terms["loss"] + multitask - self.confusion(syntax, content, batch)}

    def tree_loss(self, head: SequenceHead, side: Side, batch: SymbolBatch) -> Tensor:
        """Seq = -Σ log p(symbol | the symbols before it, the side), in nats per tree."""
        return head(side.states, *batch.trees)

    def tree_report(self, head: SequenceHead, side: Side, batch: SymbolBatch) -> tuple[Tensor, Tensor]:
        """That loss, and the share of right symbols."""
        return self.tree_loss(head, side, batch), head.accuracy(side.states, *batch.trees)

    def rebuild_loss(self, head: SequenceHead, side: Side, batch: SymbolBatch) -> Tensor:
        """-log p(x | one side alone), in nats per sentence."""
        return head(side.states, *batch.sentences)

    def word_source(self, side: Side) -> Tensor:
        """Its word heads read the decoder's first state too."""
        return side.states

    def multitask_heads(self) -> list[Head]:
        """m_s Seq(syntax) and m_c BoW(content)."""
        return [
            Head("tree", "syntax", self.config.multitask_syntax, self.tree_loss),
            Head("words", "content", self.config.multitask_content, self.words_loss),
        ]

    def adversaries(self) -> list[Head]:
        """a_s Seq_adv(content) and a_c BoW_adv(syntax); if asked for, Rebuild_adv of each space too."""
        weight = self.config.adversary_rebuild
        return [
            Head("tree_adversary", "content", self.config.adversary_syntax, self.tree_loss),
            Head("words_adversary", "syntax", self.config.adversary_content, self.words_loss),
            *(Head(f"{s}_rebuild_adversary", s, weight, self.rebuild_loss) for s in SPACES if weight),
        ]

    def lesson(self, side: Side) -> Side:
        """Some rows are blank, so that an adversary also learns to guess with no vector."""
        seen = own(torch.arange(1, whole_size(len(side.z)) + 1, device=side.z.device)) % BLANK_EVERY != 0
        return Side(side.states * seen[:, None], side.z).detach()

    @torch.no_grad()
    def chance(self, batch: SymbolBatch) -> tuple[Tensor, ...]:
        """Each adversary's loss with no information: a GRU's own on a blank vector, and unigram surprise."""
        nothing = self.unigram.new_zeros(len(batch.trees.words), self.config.hidden_size // 2)
        blank = Side(nothing, nothing)
        return tuple(
            self.words_chance(batch) if head.name == "words_adversary" else self.loss_of(head, blank, batch)
            for head in self.adversaries()
        )

    @torch.inference_mode()
    def predict_symbols(self, tokens: Sequence[str]) -> list[str]:
        """The linearised tree that the tree head writes, greedily, from a sentence's syntax vector alone."""
        words = torch.tensor([self.vocabulary.encode(tokens)], device=self.device)
        z = self.latent_mean(WordBatch(words, torch.tensor([len(tokens)], device=self.device)))
        (ids,) = self.tree.write(self.decoder.start(z).chunk(2, dim=-1)[0], self.config.max_tree_length)
        return [SYMBOLS.words[i] for i in ids]

    def prepare(self, sentences: Sequence[Parsed]) -> Examples[SymbolBatch]:
        """Word ids and tree symbols."""
        words, longest = super().prepare(sentences), self.config.max_tree_length
        trees = Ragged(SYMBOLS.encode(linearise(read_tree(s.tree))[:longest]) for s in sentences)

        def batch(indices: Indices, device: torch.device) -> SymbolBatch:
            symbols = word_batch(trees, whole_batch(indices), device)  # every process pads to one width
            return SymbolBatch(words.batch(indices, device), WordBatch(*map(own, symbols)))

        return Examples(words.lengths, batch)
