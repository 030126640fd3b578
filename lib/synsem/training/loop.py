"""The training loop. It knows nothing about any one model."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Collection, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import count, islice, tee
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from tqdm import tqdm

from synsem.config import unknown
from synsem.errors import DivergedError as DivergedError, InputError
from synsem.nn.examples import Examples, Indices, SlowBatches, groups_of_one_length
from synsem.nn.hardware import Part, holding, sent, sharing_cores
from synsem.nn.trainable import Parsed, Trainable
from synsem.training.checkpoints import Progress, load_checkpoint, save_checkpoint
from synsem.training.config import TrainingConfig
from synsem.training.devices import cores_for, own_noise
from synsem.training.prefetching import STOPS, prefetched
from synsem.training.stepper import Stepper, Team


def epoch_batches(
    lengths: Indices, repeats: NDArray[np.float64], size: int, seed: int, epoch: int
) -> list[Indices]:
    """One epoch in shuffled batches of a single length each, so that none holds any padding.

    Example i appears `repeats[i]` times on average.
    """
    rng = np.random.default_rng([seed, epoch])
    copies = np.floor(repeats + rng.random(len(lengths))).astype(np.int64)
    chosen = rng.permutation(np.repeat(np.arange(len(lengths)), copies))
    groups = groups_of_one_length(lengths[chosen], size)
    return [chosen[groups[i]] for i in rng.permutation(len(groups))]


def endless_batches(
    lengths: Indices, repeats: NDArray[np.float64], size: int, seed: int
) -> Iterator[Indices]:
    """Epoch after epoch: a pure function of the seed, so that a resumed run sees the same batches."""
    for epoch in count():
        yield from epoch_batches(lengths, repeats, size, seed, epoch)


@contextmanager
def deferring_stops(wanted: bool = True) -> Iterator[list[int]]:
    """Hold back Ctrl-C, or a scheduler's request to stop, until a step is whole and can be saved.

    Yields a list that gets the first such signal, which is raised at the end. A second is not held.
    """
    may_listen = wanted and threading.current_thread() is threading.main_thread()
    usual = {stop: signal.getsignal(stop) for stop in STOPS if may_listen}
    usual = {stop: handler for stop, handler in usual.items() if handler not in (None, signal.SIG_IGN)}
    arrived: list[int] = []

    def restore() -> None:
        for stop, handler in usual.items():
            signal.signal(stop, handler)

    def note(number: int, _: Any) -> None:
        arrived.append(number)
        restore()

    for stop in usual:
        signal.signal(stop, note)
    try:
        yield arrived
    finally:
        restore()
    if arrived:
        signal.raise_signal(arrived[0])


HOST = torch.device("cpu")  # where batches are made
MOST_WORKERS = 4  # that make slow batches ahead; each holds torch and the corpus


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
    *,
    sources: Collection[str] = (),
) -> Progress:
    """Train, from `checkpoint` if it exists, and leave the model with its best validated weights.

    An interrupt takes effect once the step is over and saved. `repeats` may name any of `sources`,
    even one that has no sentence here.
    """
    examples = model.prepare(sentences)
    stepper = Stepper(model, config)
    progress = load_checkpoint(checkpoint, stepper) if checkpoint.exists() else Progress()
    repeats = _repeats(sentences, config, sources)
    order = endless_batches(examples.lengths, repeats, config.batch_size, config.seed)
    team = stepper.team
    batches = _made(examples, islice(order, progress.step, None), team, _workers(model.device, team))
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
    with bar, closing(batches), own_noise(model.device), sharing_cores() as adjust_threads:
        while progress.step < config.steps:
            # The processes of a team would have to agree on the step at which to stop.
            with deferring_stops(team.size == 1) as stops:
                with _timed(progress):
                    is_due = _train_until_validation(stepper, batches, progress, bar, stops, adjust_threads)
                    _check_finite(model, progress, *model.parameters())
                    verdict = _validate(stepper, validate, progress) if is_due else None
                _check_finite(model, progress, *progress.sums.values())
                if team.leads:
                    save_checkpoint(checkpoint, stepper, progress)
                if stops:
                    bar.write(
                        f"Stopped at step {progress.step}, and saved: run it again to go on.", sys.stderr
                    )
            if verdict and team.leads:
                bar.set_postfix_str(f"dev loss {verdict.loss:.2f}", refresh=False)
                # Before a quarter of the steps, an idle space is just an untrained one.
                for warning in verdict.warnings if progress.step >= config.steps / 4 else ():
                    if warning not in warned:
                        bar.write(f"Warning at step {progress.step}: {warning}", file=sys.stderr)
                    warned.add(warning)
    model.load_state_dict(progress.best_weights)
    model.eval()
    return progress


def _workers(device: torch.device, team: Team) -> int:
    """On a CPU, the step itself has a use for the cores."""
    return 0 if device.type == "cpu" else min(MOST_WORKERS, cores_for(team.size) - 1)


def _made(
    examples: Examples[Any], order: Iterator[Indices], team: Team, workers: int
) -> Generator[tuple[Indices, Part | None, Any], None, None]:
    """Each batch's indices, this process's part of them, and that part's tensors on the host."""
    parts, ahead = tee((indices, team.part_of(indices)) for indices in order)
    ours = (indices[part.start : part.stop] if part else indices for indices, part in ahead)
    if workers and isinstance(slow := examples.batch, SlowBatches):
        with closing(prefetched(slow.draft, ours, workers)) as drafts:
            yield from (
                (*whole, slow.finish(draft, HOST)) for whole, draft in zip(parts, drafts, strict=True)
            )
    else:
        for (indices, part), own in zip(parts, ours, strict=True):
            with holding(part):  # a share is padded to the whole batch's width
                batch = examples.batch(own, HOST)
            yield indices, part, batch


def _train_until_validation(
    stepper: Stepper,
    batches: Iterator[tuple[Indices, Part | None, Any]],
    progress: Progress,
    bar: Any,
    stops: Sequence[int],
    before_step: Callable[[], None],
) -> bool:
    """False if a stop came first. Sums stay on the device until the end, so no step waits for it."""
    device, team = stepper.model.train().device, stepper.team
    while not stops:
        before_step()
        indices, part, batch = next(batches)
        weight = team.weight_of(part)
        with holding(part):
            terms = stepper(sent(batch, device), progress.step, weight)
        for name, value in terms.items():
            progress.sums[name] = progress.sums.get(name, 0) + value * (weight * len(indices))
            progress.counts[name] = progress.counts.get(name, 0) + len(indices)
        progress.step += 1
        progress.sentences += len(indices)
        bar.update()
        if stepper.config.validates_after(progress.step):
            return True
    return False


def _validate(stepper: Stepper, validate: Validate, progress: Progress) -> Validation:
    """Add a row to the curves: each logged term's mean since the last, and the dev figures. Keep the best."""
    model, sums, counts = stepper.model, progress.sums, progress.counts
    row = {name: stepper.team.mean(total).item() / counts[name] for name, total in sums.items()}
    progress.sums, progress.counts = {}, {}
    verdict = validate(model.eval())
    row |= {f"dev_{name}": value for name, value in {"loss": verdict.loss, **verdict.values}.items()}
    _check_finite(model, progress, torch.tensor([*row.values()]))
    progress.curves.append({"step": progress.step} | {name: round(value, 4) for name, value in row.items()})
    if progress.best_loss is None or verdict.loss < progress.best_loss:
        progress.best_step, progress.best_loss = progress.step, verdict.loss
        progress.best_warnings = list(verdict.warnings)
        progress.best_weights = {name: w.to("cpu", copy=True) for name, w in model.state_dict().items()}
    return verdict


def _check_finite(model: Trainable, progress: Progress, *values: Tensor) -> None:
    if not all(value.isfinite().all() for value in values):
        raise DivergedError(
            f"{model.name}'s loss is not finite by step {progress.step}. The last checkpoint is "
            "untouched; try a lower learning_rate, or precision: float32."
        )


@contextmanager
def _timed(progress: Progress) -> Iterator[None]:
    clock, cpu_clock = time.perf_counter(), time.process_time()
    yield
    progress.seconds += time.perf_counter() - clock
    progress.cpu_seconds += time.process_time() - cpu_clock


def _repeats(sentences: Sequence[Parsed], config: TrainingConfig, others: Collection[str]) -> np.ndarray:
    sources = {sentence.source for sentence in sentences}.union(others)
    for source in config.repeats.keys() - sources:
        raise InputError(f"in repeats: {unknown('source', source, sources)}")
    return np.array([config.repeats.get(sentence.source, 1.0) for sentence in sentences])
