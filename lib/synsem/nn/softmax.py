"""The output layer: an adaptive softmax (Grave et al. 2017), which with no tails is the exact one."""

from collections.abc import Sequence
from itertools import pairwise
from typing import cast

import torch
from torch import Tensor, nn

from synsem.nn.fused.softmax import word_surprise
from synsem.nn.queueing import needs_fixed_shapes


class WordSoftmax(nn.Module):
    """p(word | state). Ids must fall by frequency.

    The head chooses among the words below the first cutoff and one entry per tail; a tail chooses among
    its own rarer words from a narrower copy of the state. It is `nn.AdaptiveLogSoftmaxWithLoss`
    with biases in the tails, few distinct matrix shapes, and an exact mode.
    """

    def __init__(self, state_size: int, vocabulary_size: int, cutoffs: Sequence[int] = ()) -> None:
        super().__init__()
        self.edges = [*(cutoff for cutoff in cutoffs if 2 * cutoff < vocabulary_size), vocabulary_size]
        self.head = nn.Linear(state_size, self.edges[0] + len(self.edges) - 1)
        self.tails = nn.ModuleList()
        for depth, (low, high) in enumerate(pairwise(self.edges), 1):
            width = max(1, min(state_size, 128) >> depth)  # rare words have too few examples for more
            self.tails.append(
                nn.Sequential(nn.Linear(state_size, width, bias=False), nn.Linear(width, high - low))
            )

    def forward(self, states: Tensor, targets: Tensor) -> Tensor:
        """-log p(target | state) for states (N, H), touching a tail only where its words occur."""
        if needs_fixed_shapes(targets) and self.tails:  # finding those rows would cost a GPU more
            return -self.log_probs(states).gather(1, targets[:, None])[:, 0].float()
        in_head, tail_loss = targets, torch.zeros(len(targets), device=targets.device)
        for i, (tail, (low, high)) in enumerate(zip(self.tails, pairwise(self.edges), strict=True)):
            rows = ((targets >= low) & (targets < high)).nonzero()[:, 0]
            in_head = in_head.index_fill(0, rows, self.edges[0] + i)
            padded = nn.functional.pad(rows, (0, rounded_up(len(rows)) - len(rows)))
            narrow, output = cast(list[nn.Linear], [*tail.children()])
            wanted = nn.functional.pad(targets[rows] - low, (0, len(padded) - len(rows)))
            loss = word_surprise(output, narrow(states.index_select(0, padded)), wanted)[: len(rows)]
            tail_loss = tail_loss.index_add(0, rows, loss.float())
        return word_surprise(self.head, states, in_head) + tail_loss

    def log_probs(self, states: Tensor) -> Tensor:
        """log p of every word, (..., V)."""
        head, common = self.head(states).log_softmax(-1), self.edges[0]
        if not self.tails:
            return head
        rare = [
            tail(states).log_softmax(-1) + head[..., common + i, None] for i, tail in enumerate(self.tails)
        ]
        return torch.cat([head[..., :common], *rare], dim=-1)


def rounded_up(rows: int) -> int:
    """The next of a few sizes: 16, 24, 32, 48, 64, 96 and so on.

    The CPU's bfloat16 matrix product compiles a kernel for each new shape, which costs far more than
    some rows of padding.
    """
    step = 1 << max(3, (rows - 1).bit_length() - 2)
    return max(16, -(-rows // step) * step)
