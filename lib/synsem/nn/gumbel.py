"""Composing with no gold tree: the straight-through Gumbel-softmax of Choi et al. (2018)."""

import torch
from torch import Tensor
from torch.nn.functional import gumbel_softmax, one_hot

from synsem.nn.composer import Composer


def choose_pair(scores: Tensor, noisy: bool) -> Tensor:
    """One-hot rows, (B, m - 1): a sample that carries its soft version's gradient, or else the best pair."""
    if noisy:
        return gumbel_softmax(scores.float(), hard=True)
    return one_hot(scores.argmax(-1), scores.shape[-1]).float()


def merge_row(nodes: Tensor, parents: Tensor, choice: Tensor) -> Tensor:
    """Replace the chosen pair of nodes (B, m, H) by its parent, in a form that has a gradient to `choice`."""
    passed = choice.cumsum(-1)[..., None]  # 0 to the left of the chosen pair, then 1
    chosen = choice[..., None]
    return (1 - passed) * nodes[:, :-1] + chosen * parents + (passed - chosen) * nodes[:, 1:]


def induce_root(composer: Composer, leaves: Tensor, lengths: Tensor) -> Tensor:
    """The root's state (B, H) of the tree that the composer chooses over `leaves` (B, T, H)."""
    h, c = leaves, torch.zeros_like(leaves)
    for layer in range(1, leaves.shape[1]):
        parent_h, parent_c, scores = composer.pair_up(h, c)
        scores = (
            scores / h.shape[-1] ** 0.5
        )  # or the choices' gradients multiply, layer by layer, and explode
        pairs = lengths[:, None] - layer  # that each sentence has left
        padding = torch.arange(scores.shape[1], device=h.device) >= pairs.clamp(min=1)
        choice = choose_pair(scores.masked_fill(padding, -torch.inf), composer.training) * (pairs > 0)
        h, c = merge_row(h, parent_h, choice), merge_row(c, parent_c, choice)
    return h[:, 0]
