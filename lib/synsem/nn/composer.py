"""The tree composer: a binary TreeLSTM that scores neighbouring pairs (Lu 2020, after Choi et al. 2018)."""

import torch
from torch import Tensor, nn

from synsem.nn.fused.switch import fusing
from synsem.nn.fused.tree_lstm import candidate_scores
from synsem.nn.merge_plan import MergePlan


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
        if fusing(leaves):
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
