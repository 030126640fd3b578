"""The tree composer: a binary TreeLSTM that scores neighbouring pairs (Lu 2020, after Choi et al. 2018)."""

from typing import Any, NamedTuple

import numpy as np
import torch
from numba import njit
from torch import Tensor, nn
from torch.nn.functional import gumbel_softmax, one_hot

from synsem.nn.decoder import rounded_up
from synsem.nn.examples import Indices
from synsem.nn.fused.tree_lstm import candidate_scores
from synsem.nn.hardware import fusing

# All the pairs that a batch's gold merges will ever offer, worked out before any arithmetic.
#
# A merge changes only the pairs beside it, so a sentence has under 3n distinct candidates, where rescoring
# every layer computes n²/2. Candidates that later merges build on are grouped by height, and all the rest
# wait for one last group.


ONLY_CHOICE, NO_CHOICE = -2, -1  # in `choices`: they index the two constants that end the list of scores


class MergePlan(NamedTuple):
    """Nodes are numbered: the B × T leaves, then each level's candidates in turn."""

    levels: tuple[Tensor, ...]  # each (N, 2): the left and right child of each candidate
    choices: Tensor  # (B, T - 2, T - 1): each decision's candidates, counted from the first non-leaf
    leftmost: Tensor  # like `choices`: true at the gold merge
    valid: Tensor  # like `choices`: true at every pair of siblings in the gold tree


def plan_merges(merges: Indices, lengths: Indices, device: torch.device) -> MergePlan:
    """The plan for sentences of these lengths, whose `merge_order`s are the rows of `merges`."""
    leaves = len(lengths) * int(lengths.max())
    children, level, choices, leftmost, valid = _walk(merges, lengths)
    order = np.argsort(level, kind="stable")
    # With no decision to make, one empty level still gives the loss a gradient, of zero.
    sizes = np.unique(level, return_counts=True)[1] if len(level) else np.zeros(1, np.int64)
    padded = np.array([rounded_up(int(size)) for size in sizes], np.int64)
    place = np.empty(len(level), np.int64)  # each candidate's row, once levels are sorted and padded
    place[order] = np.arange(len(level)) + np.repeat(np.cumsum(padded - sizes) - (padded - sizes), sizes)
    rows = np.zeros((padded.sum(), 2), np.int64)
    rows[place] = np.concatenate([np.arange(leaves), leaves + place])[children]
    choices = np.append(place, [ONLY_CHOICE, NO_CHOICE])[choices]
    pairs, *decisions = (torch.from_numpy(array).to(device) for array in (rows, choices, leftmost, valid))
    return MergePlan(pairs.split(padded.tolist()), *decisions)


@njit(cache=True)
def _walk(merges: Indices, lengths: Indices) -> Any:
    """Play the merges through, numbering each candidate when it first appears."""
    size, width = len(lengths), lengths.max()
    leaves = size * width
    children = np.empty((3 * leaves, 2), np.int64)
    level = np.full(3 * leaves, width, np.int64)  # the last level, unless something is built on it
    height = np.zeros(4 * leaves, np.int64)  # by node
    is_gold = np.zeros(3 * leaves + 2, np.bool_)
    is_gold[ONLY_CHOICE] = True
    choices = np.full((size, max(width - 2, 1), max(width - 1, 1)), NO_CHOICE, np.int64)
    leftmost = np.zeros(choices.shape, np.bool_)
    count = 0
    for b in range(size):
        decisions = max(lengths[b] - 2, 0)
        choices[b, decisions:, 0], leftmost[b, decisions:, 0] = ONLY_CHOICE, True
        nodes = list(range(b * width, b * width + lengths[b]))
        pairs = [-1] * (lengths[b] - 1)  # the candidate over nodes i and i + 1, or -1 if it is new
        for k in range(decisions):
            for i in range(len(pairs)):
                if pairs[i] < 0:
                    children[count, 0], children[count, 1] = nodes[i], nodes[i + 1]
                    pairs[i], count = count, count + 1
                choices[b, k, i] = pairs[i]
            i = merges[b, k]
            chosen = pairs.pop(i)
            leftmost[b, k, i] = is_gold[chosen] = True
            height[leaves + chosen] = 1 + max(height[nodes[i]], height[nodes.pop(i + 1)])
            nodes[i] = leaves + chosen
            if k < decisions - 1:
                level[chosen] = height[leaves + chosen]
            for beside in range(max(i - 1, 0), min(i + 1, len(pairs))):
                pairs[beside] = -1
    valid = is_gold[choices.ravel()].reshape(choices.shape)
    return children[:count], level[:count], choices, leftmost, valid


def tree_lstm(gates: Tensor, left_cell: Tensor, right_cell: Tensor) -> tuple[Tensor, Tensor]:
    """A parent's (h, c), from its gates W [h_l; h_r] + b, (..., 5H), and its children's cells."""
    squashed, g = gates.split([4 * left_cell.shape[-1], left_cell.shape[-1]], dim=-1)
    i, f_left, f_right, o = squashed.sigmoid().chunk(4, dim=-1)
    c = f_left * left_cell + f_right * right_cell + i * g.tanh()
    return o * c.tanh(), c


def merge_loss(log_probs: Tensor, right: Tensor) -> Tensor:
    """-Σ log p(a right pair) over each sentence's decisions, (B,). Both arguments are (B, T - 2, T - 1)."""
    return -log_probs.masked_fill(~right, -torch.inf).logsumexp(-1).sum(-1)


def merge_accuracy(log_probs: Tensor, right: Tensor, lengths: Tensor) -> Tensor:
    """The share of each sentence's decisions whose likeliest pair is right, (B,); 1 if it has none."""
    wrong = ~right.gather(-1, log_probs.argmax(-1, keepdim=True))
    return 1 - wrong.sum((1, 2)) / (lengths - 2).clamp(min=1)


class Composer(nn.Module):
    """Builds a tree bottom-up, one merge a layer."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.gates = nn.Linear(2 * size, 5 * size)
        self.query = nn.Parameter(torch.randn(size) / size**0.5)

    def forward(self, leaves: Tensor, plan: MergePlan) -> Tensor:
        """log p of each pair at each decision, (B, T - 2, T - 1), following the gold merges."""
        is_stock = tree_lstm is _FUSED_CELL and type(self).scores is _FUSED_SCORES
        if is_stock and fusing(leaves, self.gates):
            scores = candidate_scores(self.gates, self.query, leaves.flatten(0, 1), plan.levels)
        else:
            scores = self.scores(leaves, plan)
        forced, absent = self.query.new_zeros(1), self.query.new_full((1,), -torch.inf)  # as choices
        return torch.cat([scores, forced, absent])[plan.choices].log_softmax(-1)

    def scores(self, leaves: Tensor, plan: MergePlan) -> Tensor:
        """q · h of every pair that the plan will ever offer."""
        nodes = torch.cat([leaves, torch.zeros_like(leaves)], dim=-1).flatten(0, 1)  # (B T, 2H): h, c
        scores = []
        for pairs in plan.levels:  # by height, so that every child exists before its parent
            children = nodes.index_select(0, pairs.flatten()).unflatten(0, (-1, 2))  # (N, 2, 2H)
            hidden, cells = children.chunk(2, dim=-1)
            h, c = tree_lstm(self.gates(hidden.flatten(1)), *cells.unbind(1))
            scores.append((h * self.query).sum(-1))
            if pairs is not plan.levels[-1]:
                nodes = torch.cat([nodes, torch.cat([h, c], dim=-1)])
        return torch.cat(scores)

    def pair_up(self, h: Tensor, c: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For a row of m nodes, (..., m, H): the h, c and score of each of its m - 1 possible parents."""
        gates = self.gates(torch.cat([h[..., :-1, :], h[..., 1:, :]], dim=-1))
        parent_h, parent_c = tree_lstm(gates, c[..., :-1, :], c[..., 1:, :])
        return parent_h, parent_c, parent_h @ self.query

    def best_merges(self, leaves: Tensor) -> list[int]:
        """The tree that it builds unaided from one sentence's leaves (T, H): the likeliest pair each time."""
        h, c = leaves, torch.zeros_like(leaves)
        merges = []
        while len(h) > 1:
            parent_h, parent_c, scores = self.pair_up(h, c)
            merges.append(i := int(scores.argmax()))
            h = torch.cat([h[:i], parent_h[i : i + 1], h[i + 2 :]])
            c = torch.cat([c[:i], parent_c[i : i + 1], c[i + 2 :]])
        return merges


_FUSED_CELL, _FUSED_SCORES = tree_lstm, Composer.scores  # what `candidate_scores` stands in for


class LatentLeaves(nn.Module):
    """Leaves made from a sentence's latent vector alone: MLP([z; position; length])."""

    def __init__(self, latent_size: int, size: int, max_length: int) -> None:
        super().__init__()
        self.latent = nn.Linear(latent_size, 2 * size)
        self.position = nn.Embedding(max_length, 2 * size)
        self.length = nn.Embedding(max_length, 2 * size)
        self.output = nn.Linear(2 * size, size)

    def forward(self, z: Tensor, lengths: Tensor, width: int) -> Tensor:
        """(B, Z) to (B, width, H). A first layer on joined inputs is the sum of one on each."""
        last = self.position.num_embeddings - 1
        positions = self.position(torch.arange(width, device=z.device).clamp(max=last))
        per_sentence = self.latent(z) + self.length((lengths - 1).clamp(max=last))
        return self.output((per_sentence[:, None] + positions).relu())


# Composing with no gold tree: the straight-through Gumbel-softmax of Choi et al. (2018).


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
        # Unscaled, the choices' gradients would multiply, layer by layer, and explode.
        scores = scores / h.shape[-1] ** 0.5
        pairs = lengths[:, None] - layer  # that each sentence has left
        padding = torch.arange(scores.shape[1], device=h.device) >= pairs.clamp(min=1)
        choice = choose_pair(scores.masked_fill(padding, -torch.inf), composer.training) * (pairs > 0)
        h, c = merge_row(h, parent_h, choice), merge_row(c, parent_c, choice)
    return h[:, 0]
