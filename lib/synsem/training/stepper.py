"""One training step: each of a model's stages in turn, with its own Adam."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, NamedTuple

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from synsem.errors import InputError
from synsem.nn.examples import Indices
from synsem.nn.hardware import Part, mixed_precision, summed
from synsem.nn.trainable import Trainable
from synsem.training.config import TrainingConfig
from synsem.training.devices import return_free_memory, reuse_free_memory, seed_noise, uses_bfloat16

PATIENCE = timedelta(hours=2)  # the others wait while the first prepares a corpus or writes a checkpoint


class Team(NamedTuple):
    """This process's place among the `size` that train one run under torchrun. Alone, it is a team of one."""

    rank: int = 0
    size: int = 1

    @classmethod
    def current(cls) -> "Team":
        """The process group that has been joined, if any."""
        if distributed.is_available() and distributed.is_initialized():
            return cls(distributed.get_rank(), distributed.get_world_size())
        return cls()

    @property
    def leads(self) -> bool:
        """Only the leader writes files and shows progress."""
        return self.rank == 0

    def part_of(self, batch: Indices) -> Part | None:
        """This process's share of a batch. None if it takes it all, as each does of a very small one."""
        if self.size == 1 or len(batch) < self.size:
            return None
        return Part(batch, *(len(batch) * rank // self.size for rank in (self.rank, self.rank + 1)))

    def weight_of(self, part: Part | None) -> float:
        """What makes the mean over processes a mean over examples, where the shares are unequal."""
        return 1.0 if part is None else (part.stop - part.start) * self.size / len(part.batch)

    def mean(self, values: Tensor) -> Tensor:
        """The mean over the processes."""
        return values if self.size == 1 else summed(values) / self.size

    def leaders(self, answer: bool, device: torch.device) -> bool:
        """The leader's answer, once all have come this far."""
        return bool(self.mean(torch.tensor([float(answer and self.leads)], device=device)))


class _Group(nn.Module):
    def __init__(self, parameters: Sequence[nn.Parameter]) -> None:
        super().__init__()
        self.members = nn.ParameterList(parameters)

    def forward(self, loss: Tensor) -> Tensor:
        return loss


def averaging(parameters: Sequence[nn.Parameter]) -> DistributedDataParallel:
    """Pass a loss through this, and its backward pass averages these parameters' gradients over the team.

    Each stage's parameters get one of their own, since a step updates them one stage after another. All
    go in one bucket, which is sent last: an early one could cross with the sums inside `joined`'s gradient.
    """
    return DistributedDataParallel(_Group(parameters), find_unused_parameters=True, bucket_cap_mb=1 << 20)


@contextmanager
def joining(device: torch.device) -> Iterator[torch.device]:
    """Join the processes that torchrun started, if it did. Yields this one's device."""
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield device
        return
    check_team(device, int(os.environ.get("LOCAL_WORLD_SIZE", "1")))
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    has_nccl = device.type == "cuda" and distributed.is_nccl_available()  # only Linux has it
    distributed.init_process_group("nccl" if has_nccl else "gloo", timeout=PATIENCE)
    try:
        yield device
    finally:
        distributed.destroy_process_group()


def check_team(device: torch.device, size: int) -> None:
    """Refuse what this machine cannot give to `size` processes."""
    if not distributed.is_available():
        raise InputError("this build of torch cannot join processes: set devices to 1")
    if device.type == "mps":
        raise InputError("MPS is one device: set devices to 1, or device to cpu")
    if device.type == "cuda" and size > torch.cuda.device_count():
        raise InputError(f"{size} devices were asked for, and this machine has {torch.cuda.device_count()}")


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
