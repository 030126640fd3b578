"""A linear layer, a softmax and a cross-entropy that share one (N, V) array, where autograd makes four."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable
from torch.nn.functional import cross_entropy

from synsem.nn.hardware import fusing, in_float32, operand_type


def word_surprise(layer: nn.Linear, states: Tensor, targets: Tensor) -> Tensor:
    """-log softmax(layer(state))[target], (N,)."""
    if fusing(states, layer):
        return expected_surprise(layer, states, targets[:, None], states.new_ones(len(states), 1))
    return cross_entropy(layer(states), targets, reduction="none")


def expected_surprise(layer: nn.Linear, states: Tensor, targets: Tensor, shares: Tensor) -> Tensor:
    """-Σ_k share_k log softmax(layer(state))[target_k], (N,). Each row of `shares` (N, K) adds up to 1."""
    return _Surprise.apply(states, layer.weight, layer.bias, targets, shares, operand_type())


class _Surprise(torch.autograd.Function):
    @staticmethod
    @in_float32
    def forward(
        ctx: Any,
        states: Tensor,
        weight: Tensor,
        bias: Tensor,
        targets: Tensor,
        shares: Tensor,
        operand: torch.dtype,
    ) -> Tensor:
        weight = weight.to(operand)
        logits = torch.addmm(bias.to(operand), states.to(operand), weight.T)
        p = logits.float()
        torch.softmax(p, -1, out=p)
        # The value stops at 87 nats, where float32 does. The gradient does not.
        log_p = p.gather(1, targets).clamp_(min=torch.finfo(p.dtype).tiny).log_()
        ctx.save_for_backward(states, weight, logits.copy_(p.scatter_add_(1, targets, -shares)))
        return -(log_p * shares).sum(-1)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        states, weight, errors = ctx.saved_tensors  # errors = p - shares is the logits' gradient, unscaled
        to_states = (errors @ weight).float().mul_(gradient[:, None]) if ctx.needs_input_grad[0] else None
        if not any(ctx.needs_input_grad[1:3]):
            return to_states, None, None, None, None, None
        to_weight = errors.T @ (states * gradient[:, None]).to(errors.dtype)
        return to_states, to_weight, gradient.to(errors.dtype) @ errors, None, None, None
