"""The training loop. It knows nothing about any one model."""

import math
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from synsem.config import unknown
from synsem.errors import DivergedError as DivergedError
from synsem.errors import InputError
from synsem.nn.examples import Indices
from synsem.nn.ranks import holding
from synsem.nn.trainable import Parsed, Trainable
from synsem.training.batches import endless_batches
from synsem.training.checkpoints import Progress, load_checkpoint, save_checkpoint
from synsem.training.config import TrainingConfig
from synsem.training.devices import own_noise
from synsem.training.stepper import Stepper


class Validation(NamedTuple):
    """A verdict on the model so far. The weights with the lowest `loss` are the ones kept."""

    loss: float
    values: Mapping[str, float]
    warnings: Sequence[str] = ()


Validate = Callable[[Any], Validation]


def fit(
    model: Trainable,
    sentences: Sequence[Parsed],
    config: TrainingConfig,
    validate: Validate,
    checkpoint: Path,
) -> Progress:
    """Train, from `checkpoint` if it exists, and leave the model with its best validated weights."""
    examples = model.prepare(sentences)
    stepper = Stepper(model, config)
    progress = load_checkpoint(checkpoint, stepper) if checkpoint.exists() else Progress()
    batches = endless_batches(examples.lengths, _repeats(sentences, config), config.batch_size, config.seed)
    batches = islice(batches, progress.step, None)
    team = stepper.team
    bar = tqdm(
        desc=f"{model.name} on {model.device.type}" + f" × {team.size}" * (team.size > 1),
        total=config.steps,
        initial=progress.step,
        unit="step",
        mininterval=1,
        smoothing=0.05,
        disable=not team.leads,
    )
    warned: set[str] = set()
    with bar, own_noise(model.device):
        while progress.step < config.steps:
            clock, cpu_clock = time.perf_counter(), time.process_time()
            row = _train_until_validation(stepper, examples.batch, batches, progress, bar)
            verdict = validate(model.eval())
            row |= {f"dev_{name}": value for name, value in {"loss": verdict.loss, **verdict.values}.items()}
            if not all(map(math.isfinite, row.values())):
                raise DivergedError(
                    f"{model.name}'s loss is not finite by step {progress.step}. The last checkpoint is "
                    "untouched; try a lower learning_rate, or precision: float32."
                )
            _note(progress, model, row, verdict)
            progress.seconds += time.perf_counter() - clock
            progress.cpu_seconds += time.process_time() - cpu_clock
            if not team.leads:
                continue
            save_checkpoint(checkpoint, stepper, progress)
            bar.set_postfix_str(f"dev loss {verdict.loss:.2f}", refresh=False)
            if progress.step >= config.steps / 4:  # before that, an idle space is just an untrained one
                for warning in verdict.warnings:
                    if warning not in warned:
                        bar.write(f"Warning at step {progress.step}: {warning}", file=sys.stderr)
                warned.update(verdict.warnings)
    model.load_state_dict(progress.best_weights)
    model.eval()
    return progress


def _train_until_validation(
    stepper: Stepper,
    make_batch: Callable[[Indices, torch.device], Any],
    batches: Iterator[Indices],
    progress: Progress,
    bar: Any,
) -> dict[str, float]:
    """Returns each logged term's mean. Sums stay on the device until the end, so no step waits for it."""
    device, team = stepper.model.train().device, stepper.team
    sums: dict[str, Tensor] = {}
    counts: Counter[str] = Counter()
    for indices in batches:
        part = team.part_of(indices)
        ours, weight = indices[part.start : part.stop] if part else indices, team.weight_of(part)
        with holding(part):
            terms = stepper(make_batch(ours, device), progress.step, weight)
        for name, value in terms.items():
            sums[name] = sums.get(name, 0) + value * (weight * len(indices))
            counts[name] += len(indices)
        progress.step += 1
        progress.sentences += len(indices)
        bar.update()
        if stepper.config.validates_after(progress.step):
            break
    return {name: team.mean(total).item() / counts[name] for name, total in sums.items()}


def _note(progress: Progress, model: Trainable, row: dict[str, float], verdict: Validation) -> None:
    progress.curves.append({"step": progress.step} | {name: round(value, 4) for name, value in row.items()})
    if progress.best_loss is None or verdict.loss < progress.best_loss:
        progress.best_step, progress.best_loss = progress.step, verdict.loss
        progress.best_warnings = list(verdict.warnings)
        progress.best_weights = {name: w.to("cpu", copy=True) for name, w in model.state_dict().items()}


def _repeats(sentences: Sequence[Parsed], config: TrainingConfig) -> np.ndarray:
    sources = {sentence.source for sentence in sentences}
    for source in config.repeats.keys() - sources:
        raise InputError(f"in repeats: {unknown('source', source, sources)}")
    return np.array([config.repeats.get(sentence.source, 1.0) for sentence in sentences])
