"""Training against the plain step: sentences a second, time to a dev loss, and where a step's time goes."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count, islice
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from synsem.corpora.corpus import Sentence
from synsem.evaluation.racing import ROUNDS, Work, race
from synsem.models.autoencoder import word_batch
from synsem.models.base import SentenceModel
from synsem.models.decvae import DecVAE, DecVAEConfig
from synsem.models.ta_vae import TAVAE, TAVAEConfig
from synsem.nn.examples import Indices, Ragged
from synsem.nn.shared_softmax import SeparateSoftmaxes
from synsem.training.batches import endless_batches
from synsem.training.config import TrainingConfig
from synsem.training.devices import uses_bfloat16
from synsem.training.plain_step import PlainStep
from synsem.training.runs import untrained
from synsem.training.stepper import Stepper
from synsem.training.validation import validate
from synsem.trees.brackets import read_tree
from synsem.trees.merges import merge_order

CPU = torch.device("cpu")
PLAIN_STEPS, FAST_STEPS = 6, 60  # per round
LONGER = (1.0, 1.25, 1.5, 2.0)  # our steps over the plain run's: the schedules tried, in turn
OPERATIONS = {  # a kind of work, by what the profiler's names hold
    "matrix products": ("mm", "mv", "rnn_layer"),
    "softmaxes": ("softmax", "exp", "amax"),
    "gates": ("_Recurrence", "_Levels", "sigmoid", "tanh", "lerp"),
    "the optimiser": ("adam", "Adam", "norm"),
    "copying and filling": ("copy", "fill", "cat", "index", "gather", "scatter", "embedding"),
}

Steps = Iterator[int]  # each `next` trains one step, and gives its batch's size


def fast_steps(
    model: SentenceModel, examples: Sequence[Any], training: TrainingConfig, *, padded: bool = False
) -> Steps:
    """The training loop's own steps; if `padded`, on random batches."""
    encoded, stepper = model.prepare(examples), Stepper(model, training)
    even = endless_batches(encoded.lengths, np.ones(len(examples)), training.batch_size, training.seed)
    batches = _random_batches(len(examples), training) if padded else even
    return _stepping(lambda indices, step: stepper(encoded.batch(indices, CPU), step), batches)


def plain_steps(model: TAVAE, sentences: Sequence[Sentence], training: TrainingConfig) -> Steps:
    """TA-VAE's plain step, on random batches."""
    plain = PlainStep(model, training)
    words = Ragged(model.vocabulary.encode(sentence.tokens) for sentence in sentences)
    merges = Ragged(merge_order(read_tree(sentence.tree)) for sentence in sentences)
    return _stepping(
        lambda rows, step: plain(word_batch(words, rows, CPU), torch.from_numpy(merges.padded(rows)), step),
        _random_batches(len(sentences), training),
    )


def time_training(
    sentences: Sequence[Sentence], config: TAVAEConfig, training: TrainingConfig
) -> dict[str, float]:
    """TA-VAE's sentences a second."""
    training = training.replace(steps=100 * FAST_STEPS)  # only so that the schedule cannot run out
    plain = plain_steps(untrained(TAVAE, config.replace(softmax="exact"), sentences), sentences, training)
    entrants = _ours(partial(untrained, TAVAE, config, sentences), sentences, training)
    return race("TA-VAE training", entrants | {"baseline": _lap(plain, PLAIN_STEPS)})


def time_pair_training(
    pairs: Sequence[Any], config: DecVAEConfig, training: TrainingConfig
) -> dict[str, float]:
    """DecVAE's pairs a second. Both baselines have the exact softmax, float32 and random batches.

    "baseline" has one softmax for each component and reading; "shared" finds them all at once, as we do.
    """
    training = training.replace(steps=100 * FAST_STEPS)
    config = config.replace(dpl_start=0.0)
    entrants = _ours(partial(untrained, DecVAE, config, pairs), pairs, training)
    for name, steps in (("shared", PLAIN_STEPS), ("baseline", 1)):
        model = untrained(DecVAE, config.replace(normaliser="exact"), pairs)
        if name == "baseline":
            model.decoder.softmax = SeparateSoftmaxes(config.output_size, model.vocabulary.counts, False)
        plain = fast_steps(model, pairs, training.replace(precision="float32"), padded=True)
        entrants[name] = _lap(plain, steps)
    return race("DecVAE training", entrants)


def time_to_loss(
    sentences: Sequence[Sentence], dev: Sequence[Sentence], config: TAVAEConfig, training: TrainingConfig
) -> dict[str, float]:
    """The seconds of a plain run of `training.steps`, and of our shortest that ends with no higher loss.

    If none does, the figures are those of the longest.
    """
    model = untrained(TAVAE, config.replace(softmax="exact"), sentences)
    seconds = _seconds(plain_steps(model, sentences, training), training.steps, "the plain run")
    figures = {"baseline_seconds": seconds, "baseline_steps": training.steps}
    figures["baseline_loss"] = validate(model.eval(), dev).loss
    for factor in LONGER:
        model, longer = (
            untrained(TAVAE, config, sentences),
            training.replace(steps=round(factor * training.steps)),
        )
        seconds = _seconds(fast_steps(model, sentences, longer), longer.steps, "our run")
        loss = validate(model.eval(), dev).loss
        if factor == 1:
            figures["equal_steps_loss"] = loss
        if loss <= figures["baseline_loss"]:
            break
    figures |= {"ours_seconds": seconds, "ours_steps": longer.steps, "ours_loss": loss}
    return {name: round(value, 3) for name, value in figures.items()}


def profile_training(
    model: SentenceModel, examples: Sequence[Any], training: TrainingConfig
) -> dict[str, Any]:
    """Each kind of work's share of a float32 step, and the step's GFLOP/s beside one large product's."""
    training = training.replace(steps=100 * FAST_STEPS, precision="float32")
    timed, watched = (fast_steps(model, examples, training) for _ in range(2))
    next(timed), next(watched)
    seconds = _seconds(timed, FAST_STEPS // 2, "profile")  # the same batches, without the profiler's cost
    with torch.profiler.profile(record_shapes=True) as profile:
        sum(islice(watched, FAST_STEPS // 2))
    spent: Counter[str] = Counter()
    operations = 0
    for event in profile.events():
        kinds = (kind for kind, names in OPERATIONS.items() if any(name in event.name for name in names))
        spent[next(kinds, "all else")] += event.self_cpu_time_total
        if event.name in ("aten::mm", "aten::addmm", "aten::addmm_"):
            left, right = event.input_shapes[event.name != "aten::mm" :][:2]
            operations += 2 * left[0] * left[1] * right[1]
    shares = {kind: round(spent[kind] / spent.total(), 3) for kind in (*OPERATIONS, "all else")}
    return {
        "shares": shares,
        "gflops": round(operations / seconds / 1e9, 1),
        "peak": round(product_rate(), 1),
    }


def product_rate(size: int = 1024) -> float:
    """The GFLOP/s of a square float32 matrix product, in its best round."""
    matrix, times = torch.randn(size, size), []
    for _ in range(4 * ROUNDS):
        start = time.perf_counter()
        torch.mm(matrix, matrix)
        times.append(time.perf_counter() - start)
    return 2 * size**3 / min(times) / 1e9


def _ours(
    build: Callable[[], SentenceModel], examples: Sequence[Any], training: TrainingConfig
) -> dict[str, Work]:
    """As this machine would train; and in float32 too, if that is not the same."""
    settings = {"ours": training}
    if uses_bfloat16(training.precision, CPU):
        settings["ours_float32"] = training.replace(precision="float32")
    return {name: _lap(fast_steps(build(), examples, each), FAST_STEPS) for name, each in settings.items()}


def _random_batches(size: int, training: TrainingConfig) -> Iterator[Indices]:
    rng = np.random.default_rng(training.seed)
    for _ in count():
        yield from np.array_split(rng.permutation(size), max(1, size // training.batch_size))


def _stepping(update: Callable[[Indices, int], object], batches: Iterator[Indices]) -> Steps:
    for step, indices in enumerate(batches):
        update(indices, step)
        yield len(indices)


def _lap(steps: Steps, length: int) -> Work:
    next(steps)  # the first step compiles kernels and makes the optimiser's state
    return lambda _: sum(islice(steps, length))


def _seconds(steps: Steps, length: int, label: str) -> float:
    start = time.perf_counter()
    sum(tqdm(islice(steps, length), label, length, leave=False, mininterval=1))
    return time.perf_counter() - start
