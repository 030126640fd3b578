"""A one-layer GRU over whole sequences, which finds its weights' gradient in a single product."""

from typing import Any

import numpy as np
import torch
from numba import njit
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.autograd.function import once_differentiable
from torch.nn.functional import embedding, linear, pad
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from synsem.errors import InputError
from synsem.nn.hardware import fusing, in_float32, mixed_precision, operand_type, recur
from synsem.text.vocabulary import PAD

Floats = NDArray[np.float32]


def gru_states(
    gru: nn.GRU | nn.LSTM,
    table: nn.Embedding,
    words: Tensor,
    *,
    shift: Tensor | None = None,
    start: Tensor | None = None,
) -> Tensor:
    """The states (B, T, H) over the embeddings of `words` (B, T), each plus its sentence's `shift` (B, E)."""
    if not fusing(table.weight, gru, table):
        inputs = table(words) if shift is None else table(words) + shift[:, None]
        return _through_torch(gru, inputs, words, start)
    weights: list[Tensor] = [*gru.parameters()]
    input_weight, weight, input_bias, bias = weights
    distinct, places = words.T.unique(return_inverse=True)  # most words of a batch are repeats
    if (operand := operand_type()) != torch.float32:  # each new shape would compile a kernel
        distinct = pad(distinct, (0, -len(distinct) % 64))
    by_word = linear(embedding(distinct, table.weight), input_weight, input_bias)
    by_sentence = None if shift is None else linear(shift, input_weight)
    states = _Recurrence.apply(by_word, places.contiguous(), by_sentence, start, weight, bias, operand)
    return states.transpose(0, 1)


def _through_torch(layer: nn.GRU | nn.LSTM, inputs: Tensor, words: Tensor, start: Tensor | None) -> Tensor:
    if not layer.batch_first:
        raise InputError(f"a model's {type(layer).__name__} needs batch_first=True")
    if not layer.bidirectional:
        return recur(layer, inputs, None if start is None else start.to(inputs.dtype)[None].contiguous())[0]
    lengths = (words != PAD).sum(-1).cpu()  # or the backward direction would read the padding first
    with mixed_precision(inputs.device, False):
        packed = pack_padded_sequence(inputs.float(), lengths, batch_first=True, enforce_sorted=False)
        return pad_packed_sequence(layer(packed)[0], batch_first=True, total_length=words.shape[1])[0]


def quick_tanh(x: Tensor, *, out: Tensor) -> None:
    """As 2 sigmoid(2x) - 1. On AMD's CPUs, torch's own tanh takes three times as long."""
    torch.add(x, x, out=out).sigmoid_().mul_(2).sub_(1)


class _Recurrence(torch.autograd.Function):
    """Time comes first. The gates are torch's: r and z, then the candidate n."""

    @staticmethod
    @in_float32
    def forward(
        ctx: Any,
        by_word: Tensor,
        places: Tensor,
        by_sentence: Tensor | None,
        start: Tensor | None,
        weight: Tensor,
        bias: Tensor,
        operand: torch.dtype,
    ) -> Tensor:
        (steps, batch), size = places.shape, weight.shape[1]
        states, candidates = weight.new_empty(steps + 1, batch, size), weight.new_empty(steps, batch, size)
        gates = weight.new_empty(steps, batch, 3 * size)  # r, z, and W_n h + b_n
        states[0] = 0 if start is None else start
        shifts = (weight.new_zeros(batch, 3 * size) if by_sentence is None else by_sentence).detach()
        weight = weight.to(operand)
        inputs, transposed = (by_word.detach().numpy(), shifts.numpy()), weight.T.contiguous()
        for t in range(steps):
            if not t and start is None:
                gates[t] = 0
            elif operand == gates.dtype:
                torch.mm(states[t], transposed, out=gates[t])
            else:
                gates[t] = states[t].to(operand) @ transposed
            _add_inputs(
                gates[t].numpy(), candidates[t].numpy(), bias.detach().numpy(), *inputs, places[t].numpy()
            )
            r, z = gates[t, :, : 2 * size].sigmoid_().chunk(2, dim=-1)
            quick_tanh(candidates[t].addcmul_(r, gates[t, :, 2 * size :]), out=candidates[t])
            torch.lerp(candidates[t], states[t], z, out=states[t + 1])
        ctx.save_for_backward(states, gates, candidates, places, weight)
        ctx.words, ctx.from_zero = len(by_word), start is None
        return states[1:]

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        states, gates, candidates, places, weight = ctx.saved_tensors
        to_gates, to_state = torch.empty_like(gates), torch.zeros_like(states[0])
        rounded = to_gates if weight.dtype == gates.dtype else torch.empty_like(gates, dtype=weight.dtype)
        to_words, to_sentences = gates.new_zeros(ctx.words, gates.shape[2]), torch.zeros_like(gates[0])
        sums = [tensor.numpy() for tensor in (to_state, to_words, to_sentences)]
        for t in reversed(range(len(gates))):
            to_state += gradient[t]
            _step_back(*(part[t].numpy() for part in (states, gates, candidates, places, to_gates)), *sums)
            if not t and ctx.from_zero:
                break
            if rounded is to_gates:
                to_state.addmm_(to_gates[t], weight)
            else:
                to_state += (rounded[t].copy_(to_gates[t]) @ weight).float()
        first = int(ctx.from_zero)
        before = states[first:-1].flatten(0, 1).to(weight.dtype)
        wanted = ctx.needs_input_grad
        return (
            to_words,
            None,
            to_sentences if wanted[2] else None,
            to_state if wanted[3] else None,
            rounded[first:].flatten(0, 1).T @ before if wanted[4] else None,
            to_gates.sum((0, 1)) if wanted[5] else None,
            None,
        )


@njit(cache=True)
def _add_inputs(
    gates: Floats, candidates: Floats, bias: Floats, by_word: Floats, by_sentence: Floats, places: Any
) -> None:
    size = candidates.shape[1]
    for b, place in enumerate(places):
        row, word, shift = gates[b], by_word[place], by_sentence[b]
        for i in range(2 * size):
            row[i] += bias[i] + word[i] + shift[i]
        row, own, word, shift = row[2 * size :], bias[2 * size :], word[2 * size :], shift[2 * size :]
        for i in range(size):
            row[i] += own[i]
            candidates[b, i] = word[i] + shift[i]


@njit(cache=True)
def _step_back(
    before: Floats,
    gates: Floats,
    candidates: Floats,
    places: Any,
    to_gates: Floats,
    to_state: Floats,
    to_words: Floats,
    to_sentences: Floats,
) -> None:
    """Through h' = n + z (h - n) and n = tanh(x_n + r m). `to_state` turns from h' to h's direct share."""
    size, one = before.shape[1], np.float32(1)
    to_inputs = np.empty(3 * size, np.float32)
    to_r, to_z, to_n = to_inputs[:size], to_inputs[size : 2 * size], to_inputs[2 * size :]
    for b, place in enumerate(places):
        r, z, m = gates[b, :size], gates[b, size : 2 * size], gates[b, 2 * size :]
        h, n, to_h = before[b], candidates[b], to_state[b]
        for i in range(size):
            to_n[i] = to_h[i] * (one - z[i]) * (one - n[i] * n[i])
        for i in range(size):
            to_r[i] = to_n[i] * m[i] * r[i] * (one - r[i])
        for i in range(size):
            to_z[i] = to_h[i] * (h[i] - n[i]) * z[i] * (one - z[i])
        row, word, sentence = to_gates[b], to_words[place], to_sentences[b]
        for i in range(3 * size):
            row[i] = to_inputs[i]
            word[i] += to_inputs[i]
            sentence[i] += to_inputs[i]
        to_m = row[2 * size :]
        for i in range(size):
            to_m[i] *= r[i]
            to_h[i] *= z[i]
