"""TA-VAE (Lu 2020): a two-space VAE whose syntax space is taught by merging words into their tree."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from synsem.models.adversarial import AdversarialConfig, AdversarialVAE, Head, Side as Side
from synsem.models.autoencoder import WordBatch, last_state
from synsem.models.base import SPACES
from synsem.models.composer import (
    NO_CHOICE,
    Composer,
    LatentLeaves,
    MergePlan,
    induce_root,
    merge_accuracy,
    merge_loss,
    plan_merges,
)
from synsem.nn.examples import Examples, Indices, Ragged
from synsem.nn.gaussian import Gaussian, GaussianHead, reparameterise
from synsem.nn.trainable import Parsed
from synsem.text.vocabulary import PAD, Vocabulary
from synsem.trees.brackets import read_tree
from synsem.trees.merges import merge_order


class TAVAEConfig(AdversarialConfig):
    """The defaults are the thesis's."""

    leaves: Literal["states", "latent"] = "states"  # what the composers read: token states, or z itself
    composer_size: PositiveInt | None = None  # a space's width, unless set; composers are half of the cost
    merge_target: Literal["leftmost", "valid"] = "leftmost"  # one right pair per layer, or any sibling pair
    composer: Literal["supervised", "gumbel"] = "supervised"  # "gumbel" sees no tree, and reads token states


class TreeBatch(NamedTuple):
    """Sentences with their gold merges."""

    sentences: WordBatch
    merges: Tensor  # (B, T - 1)
    plan: MergePlan


class TreeHead(nn.Module):
    """A composer, and the leaves that it starts from."""

    def __init__(self, config: TAVAEConfig) -> None:
        super().__init__()
        space = config.latent_size // 2
        size = config.composer_size or space
        self.composer = Composer(size)
        from_latent = config.leaves == "latent" and config.composer == "supervised"
        self.from_latent = LatentLeaves(space, size, config.max_length) if from_latent else None
        self.from_states = nn.Identity() if self.from_latent or size == space else nn.Linear(space, size)

    def leaves(self, side: Side, lengths: Tensor) -> Tensor:
        """(B, T, the composer's size)."""
        if self.from_latent is None:
            return self.from_states(side.states)
        return self.from_latent(side.z, lengths, side.states.shape[1])

    def forward(self, side: Side, batch: TreeBatch) -> Tensor:
        """log p of each pair at each decision."""
        return self.composer(self.leaves(side, batch.sentences.lengths), batch.plan)


class TAVAE(AdversarialVAE):
    """Its tree heads are composers: they predict which two neighbours merge next."""

    name, title = "ta-vae", "TA-VAE"
    config_class = TAVAEConfig
    config: TAVAEConfig

    def __init__(self, config: TAVAEConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        size, self.supervised = config.latent_size // 2, config.composer == "supervised"
        widths = {"syntax": size if self.supervised else config.composer_size or size, "content": size}
        self.projections = nn.ModuleDict({space: nn.Linear(config.hidden_size, size) for space in SPACES})
        self.heads = nn.ModuleDict({space: GaussianHead(widths[space], size) for space in SPACES})
        self.tree = TreeHead(config)
        if self.supervised:
            self.tree_adversary = TreeHead(config)
        self._add_word_heads(size)

    def spaces(self, sentences: WordBatch) -> tuple[dict[str, Tensor], dict[str, Gaussian]]:
        """Token states and posteriors: syntax reads a summary of all s_t, and content the last c_t."""
        hidden = self.read(sentences)  # (B, T, H)
        states = {space: project(hidden) for space, project in self.projections.items()}
        summary = self.summarise(states["syntax"], sentences)
        last = last_state(states["content"], sentences.lengths)
        return states, {"syntax": self.heads["syntax"](summary), "content": self.heads["content"](last)}

    def summarise(self, states: Tensor, sentences: WordBatch) -> Tensor:
        """The mean of s_t; or, with no tree to learn from, the root of the one that the composer induces."""
        if self.supervised:
            return (states * (sentences.words != PAD)[..., None]).sum(1) / sentences.lengths[:, None]
        return induce_root(self.tree.composer, self.tree.from_states(states), sentences.lengths)

    def sides(self, sentences: WordBatch) -> tuple[dict[str, Gaussian], dict[str, Side]]:
        """Each space's token states, beside its sample."""
        states, q = self.spaces(sentences)
        return q, {space: Side(states[space], reparameterise(q[space])) for space in SPACES}

    def loss(
        self, batch: TreeBatch, q: dict[str, Gaussian], sides: dict[str, Side], progress: float
    ) -> dict[str, Tensor]:
        """J = NLL + β (λ_s KL_s + λ_c KL_c) + m_s Tree(s) + m_c BoW(c) - a_s Tree_adv(c) - a_c BoW_adv(s).

        It stands under "loss", beside its parts; each is (B,). To add a term, override this.
        """
        syntax, content = sides["syntax"], sides["content"]
        terms = self.elbo_terms(batch.sentences, q, {"syntax": syntax.z, "content": content.z}, progress)
        multitask, parts = self.multitask(sides, batch)
        return terms | parts | {"loss": terms["loss"] + multitask - self.confusion(syntax, content, batch)}

    def multitask_heads(self) -> list[Head]:
        """m_s Tree(syntax) and m_c BoW(content); with no trees, the second alone."""
        tree = Head("tree", "syntax", self.config.multitask_syntax, self.tree_loss)
        words = Head("words", "content", self.config.multitask_content, self.words_loss)
        return [tree, words] if self.supervised else [words]

    def adversaries(self) -> list[Head]:
        """a_s Tree_adv(content) and a_c BoW_adv(syntax); with no trees, the second alone."""
        tree = Head("tree_adversary", "content", self.config.adversary_syntax, self.tree_loss)
        words = Head("words_adversary", "syntax", self.config.adversary_content, self.words_loss)
        return [tree, words] if self.supervised else [words]

    def chance(self, batch: TreeBatch) -> tuple[Tensor, ...]:
        """Each adversary's loss with no information: a uniform guess at each merge, and unigram surprise."""
        right, offered = getattr(batch.plan, self.config.merge_target), batch.plan.choices != NO_CHOICE
        tree, words = (offered.sum(-1) / right.sum(-1)).log().sum(-1), self.words_chance(batch)
        return (tree, words) if self.supervised else (words,)

    def tree_loss(self, head: TreeHead, side: Side, batch: TreeBatch) -> Tensor:
        """Nats per sentence, over its n - 2 decisions."""
        return merge_loss(head(side, batch), getattr(batch.plan, self.config.merge_target))

    def tree_report(self, head: TreeHead, side: Side, batch: TreeBatch) -> tuple[Tensor, Tensor]:
        """That loss, and the share of right merges."""
        log_probs, right = head(side, batch), getattr(batch.plan, self.config.merge_target)
        return merge_loss(log_probs, right), merge_accuracy(log_probs, right, batch.sentences.lengths)

    def posteriors(self, batch: TreeBatch | WordBatch) -> dict[str, Gaussian]:
        """No tree is needed here, so none is needed in inference."""
        return self.spaces(batch.sentences if isinstance(batch, TreeBatch) else batch)[1]

    @torch.inference_mode()
    def predict_merges(self, tokens: Sequence[str]) -> list[int]:
        """The tree that the composer builds unaided from the syntax side, as a `merge_order`."""
        words = torch.tensor([self.vocabulary.encode(tokens)], device=self.device)
        lengths = torch.tensor([len(tokens)], device=self.device)
        states, q = self.spaces(WordBatch(words, lengths))
        return self.tree.composer.best_merges(
            self.tree.leaves(Side(states["syntax"], q["syntax"].mean), lengths)[0]
        )

    def prepare(self, sentences: Sequence[Parsed]) -> Examples[TreeBatch]:
        """Word ids and gold merges."""
        words = super().prepare(sentences)
        merges = Ragged(merge_order(read_tree(sentence.tree)) for sentence in sentences)

        def batch(indices: Indices, device: torch.device) -> TreeBatch:
            gold = merges.padded(indices)
            plan = plan_merges(gold, words.lengths[indices], device)
            return TreeBatch(words.batch(indices, device), torch.from_numpy(gold).to(device), plan)

        return Examples(words.lengths, batch)
