"""One training step: each of a model's stages in turn, with its own Adam."""

from typing import Any

import torch
from torch import Tensor

from synsem.nn.precision import mixed_precision
from synsem.nn.trainable import Trainable
from synsem.training.config import TrainingConfig
from synsem.training.devices import seed_noise, uses_bfloat16
from synsem.training.memory import return_free_memory, reuse_free_memory
from synsem.training.team import Team, averaging

STEPS_BETWEEN_TRIMS = 250  # the next steps fault all those pages in again


def seed_step(seed: int, step: int, device: torch.device) -> None:
    """Noise depends on the seed and the step alone, so a checkpoint needs no random state."""
    seed_noise((seed * 2_654_435_761 + step + 1) % 2**63, device)


class Stepper:
    """Holds the optimisers, and applies a batch's updates."""

    def __init__(self, model: Trainable, config: TrainingConfig) -> None:
        reuse_free_memory()
        self.model, self.config = model, config
        self.groups = model.parameter_groups()
        self.bfloat16 = uses_bfloat16(config.precision, model.device)
        fused = model.device.type != "mps"  # torch 2.4 has no such kernel there
        self.optimisers = {
            name: torch.optim.AdamW(parameters, weight_decay=config.weight_decay, fused=fused)
            for name, parameters in self.groups.items()
        }
        self.team = Team.current()
        self.averaging = {name: averaging(group) for name, group in self.groups.items() if self.team.size > 1}

    def __call__(self, batch: Any, step: int, weight: float = 1.0) -> dict[str, Tensor]:
        """Update the model, and return the terms that it logs. In a team, this batch counts `weight`."""
        if step % STEPS_BETWEEN_TRIMS == 0:
            return_free_memory()
        seed_step(self.config.seed, step, self.model.device)
        stages = self.model.stages(batch, step / self.config.steps)
        terms: dict[str, Tensor] = {}
        while True:
            # Autocast caches its copies of the weights, so it must end before any weight moves.
            with mixed_precision(self.model.device, self.bfloat16):
                stage = next(stages, None)
            if stage is None:
                return terms
            loss = self.averaging[stage.group](weight * stage.loss) if self.averaging else stage.loss
            self._update(stage.group, loss, self.config.learning_rate_at(step))
            terms |= {name: value.detach().float() for name, value in stage.terms.items()}

    def _update(self, group: str, loss: Tensor, learning_rate: float) -> None:
        parameters, optimiser = self.groups[group], self.optimisers[group]
        optimiser.zero_grad()
        loss.backward(inputs=parameters)  # other groups are frozen, yet gradient flows through them
        torch.nn.utils.clip_grad_norm_(parameters, self.config.clip)
        optimiser.param_groups[0]["lr"] = learning_rate
        optimiser.step()
