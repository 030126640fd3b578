"""A checkpoint: weights, optimiser state and progress in one safetensors file, replaced atomically."""

from dataclasses import dataclass, field, fields
from pathlib import Path

import torch
from torch import Tensor

from synsem.errors import InputError
from synsem.nn.weights import read_tensors, write_tensors
from synsem.storage import dump_document, load_document
from synsem.training.stepper import Stepper

CHECKPOINT_FORMAT = 1
_IN_TENSORS = ("best_weights", "sums", "counts")


@dataclass
class Progress:
    """How far a run has come, and the best that it has seen."""

    step: int = 0
    sentences: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    curves: list[dict[str, float]] = field(default_factory=list)  # one row per validation
    best_step: int = 0
    best_loss: float | None = None
    best_warnings: list[str] = field(default_factory=list)
    best_weights: dict[str, Tensor] = field(default_factory=dict, repr=False)
    # Since the last validation: each logged term's sum, and the number of sentences in it.
    sums: dict[str, Tensor] = field(default_factory=dict, repr=False)
    counts: dict[str, int] = field(default_factory=dict, repr=False)


def save_checkpoint(path: Path, stepper: Stepper, progress: Progress) -> None:
    """Write all that a run needs to go on exactly as if it had never stopped."""
    tensors = {f"model/{name}": weight for name, weight in stepper.model.state_dict().items()}
    tensors |= {f"best/{name}": weight for name, weight in progress.best_weights.items()}
    tensors |= {f"buffer/{name}": buffer.clone() for name, buffer in stepper.model.named_buffers()}
    for group, optimiser in stepper.optimisers.items():
        for index, state in optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser/{group}/{index}/{name}": value for name, value in state.items()}
    tensors |= {f"sum/{name}": total for name, total in progress.sums.items()}
    tensors |= {f"count/{name}": torch.tensor(count) for name, count in progress.counts.items()}
    counters = {f.name: getattr(progress, f.name) for f in fields(progress) if f.name not in _IN_TENSORS}
    write_tensors(path, tensors, {"progress": dump_document("checkpoint", CHECKPOINT_FORMAT, counters)})


def load_checkpoint(path: Path, stepper: Stepper) -> Progress:
    """Restore the model and its optimisers, and return the progress."""
    try:
        return _restore(path, stepper)
    except InputError as error:
        raise InputError(f"{error}; or delete it, to start the run again") from None
    except (RuntimeError, AttributeError, TypeError) as error:
        raise InputError(f"{path} is not this run's checkpoint: delete it, to start the run again") from error


def _restore(path: Path, stepper: Stepper) -> Progress:
    tensors, metadata = read_tensors(path)
    counters = load_document("checkpoint", CHECKPOINT_FORMAT, metadata.get("progress", "{}"), path)

    def under(prefix: str) -> dict[str, Tensor]:
        return {
            name.removeprefix(prefix): value for name, value in tensors.items() if name.startswith(prefix)
        }

    stepper.model.load_state_dict(under("model/"))
    for name, buffer in under("buffer/").items():  # such as a queue of negatives, which no saved model holds
        stepper.model.get_buffer(name).copy_(buffer)
    for group, optimiser in stepper.optimisers.items():
        states = {i: under(f"optimiser/{group}/{i}/") for i in range(len(stepper.groups[group]))}
        known = {index: state for index, state in states.items() if state}
        optimiser.load_state_dict(optimiser.state_dict() | {"state": known})
    sums = {name: total.to(stepper.model.device) for name, total in under("sum/").items()}
    counts = {name: int(count) for name, count in under("count/").items()}
    return Progress(**counters, best_weights=under("best/"), sums=sums, counts=counts)
