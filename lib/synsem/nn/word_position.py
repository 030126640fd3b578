"""The word position loss, WPL: from a word's embedding and z, say where in the sentence it stands."""

from itertools import pairwise

import torch
from torch import Tensor, nn


def relu_layers(*sizes: int) -> nn.Sequential:
    """Linear maps between these sizes, with a ReLU after each but the last."""
    layers: list[nn.Module] = []
    for source, target in pairwise(sizes):
        layers += [nn.Linear(source, target), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers[:-1])


class WordPosition(nn.Module):
    """Three ReLU layers. The last of the `positions` classes also stands for every later position."""

    def __init__(self, embedding_size: int, latent_size: int, size: int, positions: int) -> None:
        super().__init__()
        self.from_word, self.from_latent = nn.Linear(embedding_size, size), nn.Linear(latent_size, size)
        self.layers, self.positions = relu_layers(size, size, size, positions), positions

    def forward(self, embedded: Tensor, z: Tensor, real: Tensor) -> Tensor:
        """mean_t -log softmax(f([e_t; z]))_t in nats per token, (B,), with no position past the end."""
        logits = self.layers((self.from_word(embedded) + self.from_latent(z)[:, None]).relu()).float()
        lengths = real.sum(-1)
        past_the_end = torch.arange(self.positions, device=z.device) >= lengths[:, None, None]
        log_probs = logits.masked_fill(past_the_end, -1e9).log_softmax(-1)  # (B, T, positions)
        places = torch.arange(real.shape[1], device=z.device).clamp(max=self.positions - 1)
        right = log_probs.gather(2, places.expand_as(real)[..., None])[..., 0]
        return -(right * real).sum(-1) / lengths
