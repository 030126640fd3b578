"""TA-VAE (Lu 2020): a two-space VAE whose syntax space is taught by merging words into their tree."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor, nn

from synsem.models.autoencoder import WordBatch, last_state
from synsem.models.base import SPACES
from synsem.models.variational import VariationalAutoencoder, VariationalConfig, means
from synsem.nn.bag_of_words import bag_of_words_accuracy, bag_of_words_loss, mean_surprise
from synsem.nn.composer import Composer, LatentLeaves, merge_accuracy, merge_loss
from synsem.nn.examples import Examples, Indices, Ragged
from synsem.nn.gaussian import Gaussian, GaussianHead, reparameterise
from synsem.nn.merge_plan import NO_CHOICE, MergePlan, plan_merges
from synsem.nn.trainable import Parsed, Stage
from synsem.text.vocabulary import PAD, Vocabulary
from synsem.trees.brackets import read_tree
from synsem.trees.merges import merge_order


class TAVAEConfig(VariationalConfig):
    """The defaults are the thesis's Table 4.8. An adversary is named for what it predicts."""

    kl_syntax: NonNegativeFloat = 0.5
    kl_content: NonNegativeFloat = 0.5
    multitask_syntax: NonNegativeFloat = 1.0  # m_s: the tree, from the syntax side
    multitask_content: NonNegativeFloat = 1.0  # m_c: the words, from z_c
    adversary_syntax: NonNegativeFloat = 1.0  # a_s: the tree, from the content side
    adversary_content: NonNegativeFloat = 0.05  # a_c: the words, from z_s
    clamp_adversaries: bool = True  # the thesis prints the unbounded form
    leaves: Literal["states", "latent"] = "states"  # what the composers read: token states, or z itself
    composer_size: PositiveInt | None = None  # a space's width, unless set; composers are half of the cost
    merge_target: Literal["leftmost", "valid"] = "leftmost"  # one right pair per layer, or any sibling pair


class TreeBatch(NamedTuple):
    """Sentences with their gold merges."""

    sentences: WordBatch
    merges: Tensor  # (B, T - 1)
    plan: MergePlan


class Side(NamedTuple):
    """What the heads of one space may read."""

    states: Tensor  # (B, T, Z / 2): s_t or c_t
    z: Tensor  # (B, Z / 2), sampled

    def detach(self) -> "Side":
        """The same, with no gradient to the encoder."""
        return Side(self.states.detach(), self.z.detach())


class TreeHead(nn.Module):
    """A composer, and the leaves that it starts from."""

    def __init__(self, config: TAVAEConfig) -> None:
        super().__init__()
        space = config.latent_size // 2
        size = config.composer_size or space
        self.composer = Composer(size)
        self.from_latent = LatentLeaves(space, size, config.max_length) if config.leaves == "latent" else None
        self.from_states = nn.Identity() if self.from_latent or size == space else nn.Linear(space, size)

    def leaves(self, side: Side, lengths: Tensor) -> Tensor:
        """(B, T, the composer's size)."""
        if self.from_latent is None:
            return self.from_states(side.states)
        return self.from_latent(side.z, lengths, side.states.shape[1])

    def forward(self, side: Side, batch: TreeBatch) -> Tensor:
        """log p of each pair at each decision."""
        return self.composer(self.leaves(side, batch.sentences.lengths), batch.plan)


class TAVAE(VariationalAutoencoder):
    """Two multitask heads pull the right information into each space; two adversaries push the wrong out."""

    name, title = "ta-vae", "TA-VAE"
    config_class = TAVAEConfig
    config: TAVAEConfig
    unigram: Tensor

    def __init__(self, config: TAVAEConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        size = config.latent_size // 2
        self.projections = nn.ModuleDict({space: nn.Linear(config.hidden_size, size) for space in SPACES})
        self.heads = nn.ModuleDict({space: GaussianHead(size, size) for space in SPACES})
        self.tree, self.tree_adversary = TreeHead(config), TreeHead(config)
        self.words, self.words_adversary = (nn.Linear(size, len(vocabulary)) for _ in range(2))
        counts = torch.tensor(vocabulary.counts) + 1.0
        self.register_buffer("unigram", (counts / counts.sum()).log(), persistent=False)
        with torch.no_grad():  # start at "no information", so that z is spent on what frequency cannot say
            self.words.bias.copy_(self.unigram)
            self.words_adversary.bias.copy_(self.unigram)

    def spaces(self, sentences: WordBatch) -> tuple[dict[str, Tensor], dict[str, Gaussian]]:
        """Token states and posteriors: syntax reads the mean of s_t, and content the last c_t."""
        hidden = self.read(sentences)  # (B, T, H)
        states = {space: project(hidden) for space, project in self.projections.items()}
        real = (sentences.words != PAD)[..., None]
        mean = (states["syntax"] * real).sum(1) / sentences.lengths[:, None]
        last = last_state(states["content"], sentences.lengths)
        return states, {"syntax": self.heads["syntax"](mean), "content": self.heads["content"](last)}

    def stages(self, batch: TreeBatch, progress: float) -> Iterator[Stage]:
        """Teach each adversary, then move the autoencoder against both."""
        states, q = self.spaces(batch.sentences)
        syntax, content = (Side(states[space], reparameterise(q[space])) for space in SPACES)

        loss = self.tree_loss(self.tree_adversary, content.detach(), batch).mean()
        yield Stage("tree_adversary", loss, {"tree_adversary": loss})

        loss = self.words_loss(self.words_adversary, syntax.detach(), batch).mean()
        yield Stage("words_adversary", loss, {"words_adversary": loss})

        terms = self.elbo_terms(batch.sentences, q, {"syntax": syntax.z, "content": content.z}, progress)
        terms["tree"] = self.tree_loss(self.tree, syntax, batch)
        terms["words"] = self.words_loss(self.words, content, batch)
        multitask = (
            self.config.multitask_syntax * terms["tree"] + self.config.multitask_content * terms["words"]
        )
        terms["loss"] = terms["loss"] + multitask - self.confusion(syntax, content, batch)
        yield Stage("model", terms["loss"].mean(), means(terms))

    def confusion(self, syntax: Side, content: Side, batch: TreeBatch) -> Tensor:
        """a_s Tree_adv(content) + a_c BoW_adv(z_s), which the encoder wants high; (B,)."""
        tree = self.tree_loss(self.tree_adversary, content, batch)
        words = self.words_loss(self.words_adversary, syntax, batch)
        if self.config.clamp_adversaries:  # nothing is gained by making an adversary worse than guessing
            tree_chance, words_chance = self.chance(batch)
            tree, words = torch.minimum(tree, tree_chance), torch.minimum(words, words_chance)
        return self.config.adversary_syntax * tree + self.config.adversary_content * words

    def chance(self, batch: TreeBatch) -> tuple[Tensor, Tensor]:
        """Each head's loss with no information: a uniform guess at each merge, and unigram surprise."""
        words, right = batch.sentences.words, getattr(batch.plan, self.config.merge_target)
        offered = batch.plan.choices != NO_CHOICE
        return (offered.sum(-1) / right.sum(-1)).log().sum(-1), mean_surprise(self.unigram[words], words)

    def tree_loss(self, head: TreeHead, side: Side, batch: TreeBatch) -> Tensor:
        """Nats per sentence, over its n - 2 decisions."""
        return merge_loss(head(side, batch), getattr(batch.plan, self.config.merge_target))

    def words_loss(self, head: nn.Linear, side: Side, batch: TreeBatch) -> Tensor:
        """Nats per word."""
        return bag_of_words_loss(head(side.z), batch.sentences.words)

    def report(self, batch: TreeBatch) -> dict[str, Tensor]:
        """The weighted negative ELBO, and the loss and accuracy of each of the four heads."""
        states, q = self.spaces(batch.sentences)
        syntax, content = (Side(states[space], reparameterise(q[space])) for space in SPACES)
        terms = self.elbo_terms(batch.sentences, q, {"syntax": syntax.z, "content": content.z}, 1.0)
        (words, lengths), right = batch.sentences, getattr(batch.plan, self.config.merge_target)
        for name, side in (("tree", syntax), ("tree_adversary", content)):
            log_probs = getattr(self, name)(side, batch)
            terms[name] = merge_loss(log_probs, right)
            terms[f"{name}_accuracy"] = merge_accuracy(log_probs, right, lengths)
        for name, side in (("words", content), ("words_adversary", syntax)):
            logits = getattr(self, name)(side.z)
            terms[name] = bag_of_words_loss(logits, words)
            terms[f"{name}_accuracy"] = bag_of_words_accuracy(logits, words)
        terms["tree_chance"], terms["words_chance"] = self.chance(batch)
        return terms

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

    def parameter_groups(self) -> dict[str, list[nn.Parameter]]:
        """Each adversary has an optimiser of its own."""
        groups: dict[str, list[nn.Parameter]] = {"tree_adversary": [], "words_adversary": [], "model": []}
        for name, parameter in self.named_parameters():
            groups.get(name.partition(".")[0], groups["model"]).append(parameter)
        return groups

    def prepare(self, sentences: Sequence[Parsed]) -> Examples[TreeBatch]:
        """Word ids and gold merges."""
        words = super().prepare(sentences)
        merges = Ragged(merge_order(read_tree(sentence.tree)) for sentence in sentences)

        def batch(indices: Indices, device: torch.device) -> TreeBatch:
            gold = merges.padded(indices)
            plan = plan_merges(gold, words.lengths[indices], device)
            return TreeBatch(words.batch(indices, device), torch.from_numpy(gold).to(device), plan)

        return Examples(words.lengths, batch)
