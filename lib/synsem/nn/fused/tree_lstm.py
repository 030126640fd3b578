"""The composer's TreeLSTM over a merge plan, with all nodes in one array that is filled level by level."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import torch
from numba import njit
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from synsem.nn.fused.gru import Floats, quick_tanh
from synsem.nn.hardware import in_float32


def candidate_scores(gates: nn.Linear, query: Tensor, leaves: Tensor, levels: Sequence[Tensor]) -> Tensor:
    """q · h of every candidate of every level, from leaves (N, H)."""
    return _Levels.apply(leaves, gates.weight, gates.bias, query, levels)


class _Levels(torch.autograd.Function):
    """The gates are i, f_left, f_right, o and g. Its products are too small to gain from bfloat16."""

    @staticmethod
    @in_float32
    def forward(
        ctx: Any, leaves: Tensor, weight: Tensor, bias: Tensor, query: Tensor, levels: Sequence[Tensor]
    ) -> Tensor:
        pairs, (first, size) = torch.cat([*levels]), leaves.shape
        hidden, cells = (leaves.new_empty(first + len(pairs), size) for _ in range(2))
        hidden[:first], cells[:first] = leaves, 0
        children, gates, squashed = (leaves.new_empty(len(pairs), k * size) for k in (2, 5, 1))
        # tanh(x) = 2 sigmoid(2x) - 1, so that one pass over whole rows serves all five gates.
        scale = torch.cat([leaves.new_ones(4 * size), leaves.new_full((size,), 2)])
        scaled_weight, scaled_bias = (weight.T * scale).contiguous(), bias * scale
        ctx.levels = [slice(*ends) for ends in pairwise([0, *accumulate(map(len, levels))])]
        for rows in ctx.levels:
            torch.index_select(hidden, 0, pairs[rows].flatten(), out=children[rows].view(-1, size))
            torch.addmm(scaled_bias, children[rows], scaled_weight, out=gates[rows]).sigmoid_()
            _fill_cells(gates[rows].numpy(), pairs[rows].numpy(), cells.numpy(), first + rows.start)
            quick_tanh(cells[first:][rows], out=squashed[rows])
            torch.mul(gates[rows, 3 * size : 4 * size], squashed[rows], out=hidden[first:][rows])
        ctx.save_for_backward(hidden, cells, children, gates, squashed, pairs, weight, query)
        return hidden[first:] @ query

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        hidden, cells, children, gates, squashed, pairs, weight, query = ctx.saved_tensors
        first, to_gates, to_cells = len(hidden) - len(pairs), torch.empty_like(gates), torch.zeros_like(cells)
        to_hidden = torch.outer(nn.functional.pad(gradient, (first, 0)), query)
        nodes = [tensor.numpy() for tensor in (cells, to_hidden, to_cells)]
        for rows in reversed(ctx.levels):
            level = (part[rows].numpy() for part in (gates, squashed, pairs, to_gates))
            arguments: list[Any] = [*level, *nodes, first + rows.start]
            _level_back(*arguments)
            to_children = (to_gates[rows] @ weight).view(-1, hidden.shape[1])
            _add_rows(to_hidden.numpy(), pairs[rows].flatten().numpy(), to_children.numpy())
        if not any(ctx.needs_input_grad[1:]):
            return to_hidden[:first], None, None, None, None
        return to_hidden[:first], to_gates.T @ children, to_gates.sum(0), gradient @ hidden[first:], None


@njit(cache=True)
def _fill_cells(gates: Floats, pairs: Any, cells: Floats, first: int) -> None:
    size, one = cells.shape[1], np.float32(1)
    for n in range(len(pairs)):
        gate, c = gates[n].reshape(5, size), cells[first + n]
        left, right = cells[pairs[n, 0]], cells[pairs[n, 1]]
        for j in range(size):
            gate[4, j] += gate[4, j] - one
        for j in range(size):
            c[j] = gate[1, j] * left[j] + gate[2, j] * right[j] + gate[0, j] * gate[4, j]


@njit(cache=True)
def _level_back(
    gates: Floats,
    squashed: Floats,
    pairs: Any,
    to_gates: Floats,
    cells: Floats,
    to_hidden: Floats,
    to_cells: Floats,
    first: int,
) -> None:
    """Through h = o tanh(c) and c = f_left c_left + f_right c_right + i g, to the gates' inputs."""
    size, one = cells.shape[1], np.float32(1)
    for n in range(len(pairs)):
        gate, to = gates[n].reshape(5, size), to_gates[n].reshape(5, size)
        i, o, g, tanh = gate[0], gate[3], gate[4], squashed[n]
        to_h, to_c = to_hidden[first + n], to_cells[first + n]
        for j in range(size):
            to_c[j] += to_h[j] * o[j] * (one - tanh[j] * tanh[j])
        for j in range(size):
            to[3, j] = to_h[j] * tanh[j] * o[j] * (one - o[j])
        for j in range(size):
            to[0, j] = to_c[j] * g[j] * i[j] * (one - i[j])
        for j in range(size):
            to[4, j] = to_c[j] * i[j] * (one - g[j] * g[j])
        for side in range(2):
            f, to_f = gate[1 + side], to[1 + side]
            child, to_child = cells[pairs[n, side]], to_cells[pairs[n, side]]
            for j in range(size):
                to_f[j] = to_c[j] * child[j] * f[j] * (one - f[j])
            for j in range(size):
                to_child[j] += to_c[j] * f[j]


@njit(cache=True)
def _add_rows(totals: Floats, places: Any, rows: Floats) -> None:
    for n, place in enumerate(places):
        total, row = totals[place], rows[n]
        for j in range(len(row)):
            total[j] += row[j]
