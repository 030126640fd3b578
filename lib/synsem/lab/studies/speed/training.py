"""Training against the plain step: sentences a second, time to a dev loss, and where a step's time goes."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import nll_loss
from tqdm import tqdm, trange

from synsem.data import Sentence
from synsem.models.adversarial import Side
from synsem.models.autoencoder import WordBatch, annealing, word_batch
from synsem.models.base import SPACES, SentenceModel
from synsem.models.composer import Composer
from synsem.models.decvae import DecVAE, DecVAEConfig
from synsem.models.pair_decoders import SeparateSoftmaxes
from synsem.models.ta_vae import TAVAE, TAVAEConfig, TreeHead
from synsem.nn.decoder import drop_words, inputs_and_targets
from synsem.nn.examples import Indices, Ragged
from synsem.nn.gaussian import kl_to_standard_normal, reparameterise
from synsem.nn.hardware import sent, unfused
from synsem.text.vocabulary import PAD
from synsem.training.config import TrainingConfig
from synsem.training.devices import return_free_memory, uses_bfloat16
from synsem.training.loop import endless_batches
from synsem.training.runs import untrained
from synsem.training.stepper import Stepper, seed_step
from synsem.training.validation import validate
from synsem.trees.brackets import read_tree
from synsem.trees.merges import merge_order

# TA-VAE's training step as the thesis describes it, with no shortcut.
#
# It is the oracle that the fast step must equal in float32, and the baseline that it is timed against:
# padded batches, a softmax over the whole vocabulary, and a composer that rescores every pair at every layer.


def layer_by_layer(composer: Composer, leaves: Tensor, lengths: Tensor, merges: Tensor) -> Tensor:
    """Tree = Σ -log p(gold pair) over each sentence's n - 2 layers, (B,)."""
    h, c = leaves, torch.zeros_like(leaves)  # (B, m, H): the row of nodes that remain
    loss = 0 * composer.query.sum().expand(len(leaves))
    for layer in range(leaves.shape[1] - 2):
        parent_h, parent_c, scores = composer.pair_up(h, c)  # (B, m - 1, ...)
        position, gold = torch.arange(scores.shape[1], device=h.device), merges[:, layer, None]
        pairs = (lengths[:, None] - layer - 1).clamp(min=1)  # a finished sentence has one: no loss
        log_p = scores.masked_fill(position >= pairs, -torch.inf).log_softmax(-1)
        loss = loss - log_p.gather(1, gold)[:, 0]
        before, merged = (position < gold)[..., None], (position == gold)[..., None]
        h = torch.where(before, h[:, :-1], torch.where(merged, parent_h, h[:, 1:]))
        c = torch.where(before, c[:, :-1], torch.where(merged, parent_c, c[:, 1:]))
    return loss


class PlainStep:
    """The three updates, written out. Its merge target is always the leftmost pair."""

    def __init__(self, model: TAVAE, config: TrainingConfig) -> None:
        self.model, self.config = model, config
        self.optimisers = {
            name: torch.optim.AdamW(parameters, weight_decay=config.weight_decay)
            for name, parameters in model.parameter_groups().items()
        }

    @unfused()
    def __call__(self, batch: WordBatch, merges: Tensor, step: int) -> Tensor:
        """Update the model, and return the third stage's loss."""
        model, weights = self.model, self.model.config
        seed_step(self.config.seed, step, model.device)
        states, q = model.spaces(batch)
        syntax, content = (Side(states[space], reparameterise(q[space])) for space in SPACES)
        bag = torch.zeros(len(batch.words), len(model.vocabulary), device=model.device)
        bag = bag.scatter_add(1, batch.words, (batch.words != PAD) / batch.lengths[:, None])  # t_w

        def tree(head: TreeHead, side: Side) -> Tensor:
            return layer_by_layer(head.composer, head.leaves(side, batch.lengths), batch.lengths, merges)

        def words(head: torch.nn.Linear, side: Side) -> Tensor:
            return -(bag * head(side.z).log_softmax(-1)).sum(-1)

        self._update("tree_adversary", tree(model.tree_adversary, content.detach()).mean(), step)
        self._update("words_adversary", words(model.words_adversary, syntax.detach()).mean(), step)

        tree_adversary = tree(model.tree_adversary, content)
        words_adversary = words(model.words_adversary, syntax)
        if weights.clamp_adversaries:
            layers = torch.arange(merges.shape[1], device=model.device)
            pairs = (batch.lengths[:, None] - layers - 1).clamp(min=1)
            tree_adversary = torch.minimum(tree_adversary, pairs.log().sum(-1))
            words_adversary = torch.minimum(words_adversary, -bag @ model.unigram)
        kl = weights.kl_syntax * kl_to_standard_normal(q["syntax"])
        kl = kl + weights.kl_content * kl_to_standard_normal(q["content"])
        loss = (
            self._nll(torch.cat([syntax.z, content.z], dim=-1), batch)
            + annealing(step / self.config.steps, weights.anneal_midpoint) * kl
            + weights.multitask_syntax * tree(model.tree, syntax)
            + weights.multitask_content * words(model.words, content)
            - weights.adversary_syntax * tree_adversary
            - weights.adversary_content * words_adversary
        ).mean()
        self._update("model", loss, step)
        return loss.detach()

    def _nll(self, z: Tensor, batch: WordBatch) -> Tensor:
        """The batch's mean -log p(x | z). Padding is spared the softmax, as any careful program would."""
        decoder, embedding = self.model.decoder, self.model.embedding
        inputs, targets = inputs_and_targets(*batch)
        states = decoder.states(embedding(drop_words(inputs, self.model.config.word_dropout)), z)
        real = targets != PAD
        return nll_loss(decoder.softmax.log_probs(states[real]), targets[real], reduction="sum") / len(z)

    def _update(self, group: str, loss: Tensor, step: int) -> None:
        optimiser = self.optimisers[group]
        parameters = optimiser.param_groups[0]["params"]
        optimiser.zero_grad()
        loss.backward(inputs=parameters)
        torch.nn.utils.clip_grad_norm_(parameters, self.config.clip)
        optimiser.param_groups[0]["lr"] = self.config.learning_rate_at(step)
        optimiser.step()


# Timing ours beside a baseline, alternating, so that a busy moment hurts both alike.


ROUNDS = 5

Work = Callable[[int], int]  # does one round's share, and returns how many items that was


def race(label: str, entrants: Mapping[str, Work]) -> dict[str, float]:
    """Items a second in the median, the slowest and the fastest round, and ours over the baseline."""
    rates: dict[str, list[float]] = {name: [] for name in entrants}
    for lap in trange(ROUNDS, desc=label, unit="round", leave=False):
        for name, work in entrants.items():
            return_free_memory()
            start = time.perf_counter()
            items = work(lap)
            rates[name].append(items / (time.perf_counter() - start))
    figures: dict[str, float] = {}
    for name, laps in rates.items():
        figures |= {name: float(np.median(laps)), f"{name}_slowest": min(laps), f"{name}_fastest": max(laps)}
    figures["speedup"] = figures["ours"] / figures["baseline"]
    return {name: round(value, 4) for name, value in figures.items()}


CPU = torch.device("cpu")
PLAIN_STEPS, FAST_STEPS, DEVICE_STEPS = 6, 60, 30  # per round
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
    return _stepping(lambda rows, step: stepper(sent(encoded.batch(rows, CPU), model.device), step), batches)


def time_steps(model: SentenceModel, examples: Sequence[Any], training: TrainingConfig) -> dict[str, float]:
    """Milliseconds a step on the model's device, in the median, the slowest and the fastest round."""
    steps, laps = fast_steps(model, examples, training), []
    for _ in range(1 + ROUNDS):  # the first round chooses kernels, and is not counted
        start = time.perf_counter()
        sum(islice(steps, DEVICE_STEPS))
        next(model.parameters()).sum().item()  # waits for the device to finish its queue
        laps.append(round(1000 * (time.perf_counter() - start) / DEVICE_STEPS, 2))
    return {"median": float(np.median(laps[1:])), "slowest": max(laps[1:]), "fastest": min(laps[1:])}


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
        model = untrained(TAVAE, config, sentences)
        longer = training.replace(steps=round(factor * training.steps))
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
    while True:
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
