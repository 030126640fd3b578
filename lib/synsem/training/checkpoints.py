"""A checkpoint: weights, optimiser state and progress in one safetensors file, replaced atomically."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

import torch
from torch import Tensor

from synsem.errors import InputError
from synsem.nn.trainable import misfit, read_tensors, write_tensors
from synsem.storage import dump_document, filled, load_document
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
    text = dump_document("checkpoint", CHECKPOINT_FORMAT, counters)
    tensors = {name: tensor.detach().cpu() for name, tensor in tensors.items()}
    write_tensors(path, tensors, {"progress": text, "checksum": _checksum(text, tensors)})


def load_checkpoint(path: Path, stepper: Stepper) -> Progress:
    """Restore the model and its optimisers, and return the progress."""
    try:
        tensors, progress = _read(path)
        if cause := _misfit(tensors, progress, stepper):
            raise InputError(f"{path} is not this run's checkpoint: {cause}")
    except InputError as error:
        raise InputError(f"{error}; to start the run again, delete it") from None
    stepper.model.load_state_dict(_under("model/", tensors))
    # Such as a queue of negatives, which no saved model holds.
    for name, buffer in _under("buffer/", tensors).items():
        stepper.model.get_buffer(name).copy_(buffer)
    for group, optimiser in stepper.optimisers.items():
        optimiser.load_state_dict(optimiser.state_dict() | {"state": _states(group, tensors, stepper)})
    sums = {name: total.to(stepper.model.device) for name, total in _under("sum/", tensors).items()}
    counts = {name: int(count) for name, count in _under("count/", tensors).items()}
    return replace(progress, best_weights=_under("best/", tensors), sums=sums, counts=counts)


def _read(path: Path) -> tuple[dict[str, Tensor], Progress]:
    tensors, metadata = read_tensors(path)
    text = metadata.get("progress", "{}")
    counters = load_document("checkpoint", CHECKPOINT_FORMAT, text, path)
    if "checksum" in metadata and metadata["checksum"] != _checksum(text, tensors):
        raise InputError(f"{path} is damaged: it does not match its checksum")
    complaint = f"{path} is not a whole synsem checkpoint"
    for name in counters.keys() & _IN_TENSORS:
        raise InputError(f"{complaint}: {name} is no counter")
    return tensors, filled(Progress, counters, complaint)


def _misfit(tensors: Mapping[str, Tensor], progress: Progress, stepper: Stepper) -> str | None:
    """Why this run cannot go on from them, if it cannot."""
    weights, buffers = stepper.model.state_dict(), dict(stepper.model.named_buffers())
    if not 0 <= progress.step <= stepper.config.steps:
        return f"it is at step {progress.step} of {stepper.config.steps}"
    stored = _under("buffer/", tensors)
    pairs = [
        (_under("model/", tensors), weights),
        (_under("best/", tensors), {} if progress.best_loss is None else weights),
        (stored, {name: buffer for name, buffer in buffers.items() if name in stored}),
    ]
    # Fused Adam trusts the sizes of its moments, and would write past the end of smaller ones.
    for group, parameters in stepper.groups.items():
        for index, state in _states(group, tensors, stepper).items():
            weight = parameters[index]
            pairs.append((state, {"step": torch.zeros(()), "exp_avg": weight, "exp_avg_sq": weight}))
    return next(filter(None, (misfit(*pair) for pair in pairs)), None)


def _states(group: str, tensors: Mapping[str, Tensor], stepper: Stepper) -> dict[int, dict[str, Tensor]]:
    """By parameter. One that has had no gradient has none."""
    states = {i: _under(f"optimiser/{group}/{i}/", tensors) for i in range(len(stepper.groups[group]))}
    return {index: state for index, state in states.items() if state}


def _under(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): value for name, value in tensors.items() if name.startswith(prefix)}


def _checksum(text: str, tensors: Mapping[str, Tensor]) -> str:
    checksum = zlib.crc32(text.encode())
    for name in sorted(tensors):
        content = tensors[name].contiguous().view(-1).view(torch.uint8).numpy()
        checksum = zlib.crc32(content.data, zlib.crc32(name.encode(), checksum))
    return str(checksum)
