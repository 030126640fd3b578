"""TA-VAE's training step as the thesis describes it, with no shortcut.

It is the oracle that the fast step must equal in float32, and the baseline that it is timed against:
padded batches, a softmax over the whole vocabulary, and a composer that rescores every pair at every layer.
"""

import torch
from torch import Tensor
from torch.nn.functional import nll_loss

from synsem.models.autoencoder import WordBatch
from synsem.models.base import SPACES
from synsem.models.ta_vae import TAVAE, Side, TreeHead
from synsem.models.variational import annealing
from synsem.nn.composer import Composer
from synsem.nn.decoder import drop_words, inputs_and_targets
from synsem.nn.fused.switch import unfused
from synsem.nn.gaussian import kl_to_standard_normal, reparameterise
from synsem.text.vocabulary import PAD
from synsem.training.config import TrainingConfig
from synsem.training.stepper import seed_step


def layer_by_layer(composer: Composer, leaves: Tensor, lengths: Tensor, merges: Tensor) -> Tensor:
    """Tree = Σ -log p(gold pair) over each sentence's n - 2 layers, (B,)."""
    h, c = leaves, torch.zeros_like(leaves)  # (B, m, H): the row of nodes that remain
    loss = 0 * composer.query.sum().expand(len(leaves))
    for layer in range(leaves.shape[1] - 2):
        parent_h, parent_c, scores = composer.pair_up(h, c)  # (B, m - 1, ...)
        position, gold = torch.arange(scores.shape[1], device=h.device), merges[:, layer, None]
        pairs = (lengths[:, None] - layer - 1).clamp(min=1)  # a finished sentence has one: no loss
        log_p = scores.masked_fill(position >= pairs, -torch.inf).log_softmax(-1)
        loss = loss - log_p.gather(1, gold)[:, 0]
        before, merged = (position < gold)[..., None], (position == gold)[..., None]
        h = torch.where(before, h[:, :-1], torch.where(merged, parent_h, h[:, 1:]))
        c = torch.where(before, c[:, :-1], torch.where(merged, parent_c, c[:, 1:]))
    return loss


class PlainStep:
    """The three updates, written out. Its merge target is always the leftmost pair."""

    def __init__(self, model: TAVAE, config: TrainingConfig) -> None:
        self.model, self.config = model, config
        self.optimisers = {
            name: torch.optim.AdamW(parameters, weight_decay=config.weight_decay)
            for name, parameters in model.parameter_groups().items()
        }

    @unfused()
    def __call__(self, batch: WordBatch, merges: Tensor, step: int) -> Tensor:
        """Update the model, and return the third stage's loss."""
        model, weights = self.model, self.model.config
        seed_step(self.config.seed, step, model.device)
        states, q = model.spaces(batch)
        syntax, content = (Side(states[space], reparameterise(q[space])) for space in SPACES)
        bag = torch.zeros(len(batch.words), len(model.vocabulary), device=model.device)
        bag = bag.scatter_add(1, batch.words, (batch.words != PAD) / batch.lengths[:, None])  # t_w

        def tree(head: TreeHead, side: Side) -> Tensor:
            return layer_by_layer(head.composer, head.leaves(side, batch.lengths), batch.lengths, merges)

        def words(head: torch.nn.Linear, side: Side) -> Tensor:
            return -(bag * head(side.z).log_softmax(-1)).sum(-1)

        self._update("tree_adversary", tree(model.tree_adversary, content.detach()).mean(), step)
        self._update("words_adversary", words(model.words_adversary, syntax.detach()).mean(), step)

        tree_adversary, words_adversary = (
            tree(model.tree_adversary, content),
            words(model.words_adversary, syntax),
        )
        if weights.clamp_adversaries:
            layers = torch.arange(merges.shape[1], device=model.device)
            pairs = (batch.lengths[:, None] - layers - 1).clamp(min=1)
            tree_adversary = torch.minimum(tree_adversary, pairs.log().sum(-1))
            words_adversary = torch.minimum(words_adversary, -bag @ model.unigram)
        kl = weights.kl_syntax * kl_to_standard_normal(q["syntax"])
        kl = kl + weights.kl_content * kl_to_standard_normal(q["content"])
        loss = (
            self._nll(torch.cat([syntax.z, content.z], dim=-1), batch)
            + annealing(step / self.config.steps, weights.anneal_midpoint) * kl
            + weights.multitask_syntax * tree(model.tree, syntax)
            + weights.multitask_content * words(model.words, content)
            - weights.adversary_syntax * tree_adversary
            - weights.adversary_content * words_adversary
        ).mean()
        self._update("model", loss, step)
        return loss.detach()

    def _nll(self, z: Tensor, batch: WordBatch) -> Tensor:
        """The batch's mean -log p(x | z). Padding is spared the softmax, as any careful program would."""
        decoder, embedding = self.model.decoder, self.model.embedding
        inputs, targets = inputs_and_targets(*batch)
        states = decoder.states(embedding(drop_words(inputs, self.model.config.word_dropout)), z)
        real = targets != PAD
        return nll_loss(decoder.softmax.log_probs(states[real]), targets[real], reduction="sum") / len(z)

    def _update(self, group: str, loss: Tensor, step: int) -> None:
        optimiser = self.optimisers[group]
        parameters = optimiser.param_groups[0]["params"]
        optimiser.zero_grad()
        loss.backward(inputs=parameters)
        torch.nn.utils.clip_grad_norm_(parameters, self.config.clip)
        optimiser.param_groups[0]["lr"] = self.config.learning_rate_at(step)
        optimiser.step()
