"""A run: a folder named by a hash of all that decides its result. Asked for twice, it trains once."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import torch
from filelock import FileLock, Timeout
from tqdm import tqdm

from synsem.data import AnyCorpus, digest, source_names
from synsem.errors import InputError
from synsem.models.base import SentenceModel
from synsem.nn.trainable import ModelConfig, Trainable
from synsem.storage import write_atomically
from synsem.text.vocabulary import SPECIALS, Vocabulary
from synsem.training.checkpoints import Progress
from synsem.training.code import code_digest
from synsem.training.config import TrainingConfig
from synsem.training.devices import hardware, pick_device, uses_bfloat16
from synsem.training.loop import Validate, fit
from synsem.training.records import Record
from synsem.training.stepper import Team


def card(record: Record, corpus: AnyCorpus, limits: Sequence[str] = ()) -> str:
    """Training data and its terms, budget, scores and limits, as Markdown."""
    cost, machine = record.cost, record.hardware
    lines = [
        f"# {record.model}",
        "",
        f"Made from the record `{record.name}`" + (f", at commit {record.commit}." if record.commit else "."),
        "",
        "## Training data",
        "",
        f"{cost['training_sentences']:,} {corpus.unit} of `{corpus.name}` "
        f"(hash {record.corpus_digest[:12]}).",
        corpus.terms,
        "",
        "## Budget",
        "",
        f"{record.training['steps']:,} steps over {cost['sentences_seen']:,} {corpus.unit}, with seed "
        f"{record.training['seed']}: {cost['cpu_seconds'] / 60:.1f} core-minutes on {machine['cpu']} "
        f"(device: {machine['device']}). {cost['parameters']:,} parameters; {cost['vocabulary']:,} words.",
    ]
    if record.scores:
        lines += ["", "## Scores", "", "| Protocol | Measure | Value |", "| --- | --- | --- |"]
        lines += [
            f"| {protocol} | {measure} | {value:.4g} |"
            for protocol, scores in record.scores.items()
            for measure, value in scores.items()
            if isinstance(value, float)
        ]
    lines += ["", "## Limits", ""]
    known = f"It has learnt from `{record.corpus}` alone, and does worse on text that is unlike it."
    lines += [f"- {limit}" for limit in (known, *limits, *record.warnings)]
    return "\n".join(lines) + "\n"


Model = TypeVar("Model", bound=Trainable)


@dataclass
class Run(Generic[Model]):
    """A finished run: its folder, which `synsem.load` opens, its best model, and its record."""

    folder: Path
    model: Model
    record: Record
    reused: bool = False  # it was found finished


def run_name(
    kind: type[Trainable],
    config: ModelConfig,
    training: TrainingConfig,
    corpus: AnyCorpus,
    start: Trainable | None = None,
) -> str:
    """Model, corpus and hash. Values at their defaults are left out, so a new option renames no run."""
    settings = [part.model_dump(mode="json", exclude_defaults=True) for part in (config, training)]
    origin = [*_origin(kind, start).values()]
    identity = json.dumps([kind.name, kind.revision, *settings, corpus.digest, *origin], sort_keys=True)
    return re.sub(r"[^\w-]", "-", f"{kind.name}_{corpus.name}_{digest([identity])[:10]}")


def _origin(kind: type[Trainable], start: Trainable | None) -> dict[str, str]:
    """What decides a run besides its settings and its data."""
    code = {"class": kind.__name__, "code": code_digest(kind)} if kind.is_users() else {}
    return code if start is None else code | {"start": start.fingerprint()}


def train(
    kind: type[Model],
    config: ModelConfig,
    training: TrainingConfig,
    corpus: AnyCorpus,
    validate: Validate,
    *,
    runs_dir: Path,
    device: str = "auto",
    start: Model | None = None,
) -> Run[Model]:
    """Return the finished run, first training it, or resuming it, if need be.

    With `start`, it begins from that model's weights and keeps its vocabulary.
    """
    folder = runs_dir / run_name(kind, config, training, corpus, start)
    where, team, origin = pick_device(device), Team.current(), _origin(kind, start)
    with _lock(folder) if team.leads else nullcontext():
        if reused := team.leaders((folder / "record.json").exists(), where):  # it is written last
            if kind.is_users() and team.leads:
                tqdm.write(f"Reusing {folder.name}: its code and settings are unchanged.", file=sys.stderr)
            for warning in Record.read(folder / "record.json").warnings if team.leads else ():
                tqdm.write(f"Warning from the finished run {folder.name}: {warning}", file=sys.stderr)
        else:
            sentences = training_sentences(corpus, config)
            model = untrained(kind, config, sentences, training.seed) if start is None else start.copy(config)
            record = Record(folder.name, "run", kind.name, corpus.name, corpus.digest, revision=kind.revision)
            checkpoint, sources = folder / "checkpoint.safetensors", source_names(corpus)
            progress = fit(model.to(where), sentences, training, validate, checkpoint, sources=sources)
            _fill(record, model, training, progress, len(sentences))
            record.training |= origin
            if not team.leads:
                return Run(folder, model, record)
            model.save(folder, card=card(record, corpus))
            record.write(folder / "record.json")
        if team.leads:
            (folder / "checkpoint.safetensors").unlink(missing_ok=True)
    return Run(folder, kind.load(folder).to(where), Record.read(folder / "record.json"), reused)


def update_record(run: Run[Any], corpus: AnyCorpus) -> None:
    """Store the run's record and card again, with whatever scores another process has added meanwhile."""
    with _lock(run.folder):
        ours, path = run.record, run.folder / "record.json"
        stored = Record.read(path) if path.exists() else ours
        ours.scores, ours.items = stored.scores | ours.scores, stored.items | ours.items
        ours.rows = list(dict.fromkeys(stored.rows + ours.rows))
        ours.write(path)
        write_atomically(run.folder / "card.md", card(ours, corpus))


def untrained(kind: type[Model], config: ModelConfig, sentences: Sequence[Any], seed: int = 0) -> Model:
    """A freshly initialised model, with the vocabulary of these sentences or pairs."""
    return _seeded(kind, config, kind.vocabulary_for(config, sentences), seed)


def _seeded(kind: type[Model], config: ModelConfig, vocabulary: Vocabulary, seed: int) -> Model:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return kind(config, vocabulary)


def training_sentences(corpus: AnyCorpus, config: ModelConfig) -> list[Any]:
    """The training sentences or pairs within the model's length limit. Dev and test are never filtered."""
    sentences = [example for example in corpus.train if max(map(len, example.sides)) <= config.max_length]
    if not sentences:
        raise InputError(f"{corpus.name} has no training sentence within max_length, {config.max_length}")
    return sentences


def _fill(record: Record, model: Trainable, training: TrainingConfig, progress: Progress, size: int) -> None:
    record.config = model.config.model_dump(mode="json")
    record.training = training.model_dump(mode="json")
    record.hardware = hardware(model.device) | {"bfloat16": uses_bfloat16(training.precision, model.device)}
    if (processes := Team.current().size) > 1:
        record.hardware["processes"] = processes
    record.cost = {
        "seconds": round(progress.seconds, 1),
        "cpu_seconds": round(progress.cpu_seconds, 1),
        "sentences_seen": progress.sentences,
        "training_sentences": size,
        "best_step": progress.best_step,
        "parameters": sum(weight.numel() for weight in model.parameters()),
        "vocabulary": len(model.vocabulary),
    }
    record.curves, record.warnings = progress.curves, progress.best_warnings


@contextmanager
def _lock(folder: Path) -> Iterator[None]:
    """One process per run; a second waits, and then finds the run done."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / "lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        tqdm.write(f"Another process is training {folder.name}; waiting for it.", file=sys.stderr)
        lock.acquire()
    try:
        for leftover in folder.glob("*.partial"):  # of a process that was killed as it wrote
            leftover.unlink(missing_ok=True)
        yield
    finally:
        lock.release()


Tuned = TypeVar("Tuned", bound=SentenceModel)


def adapted(start: Tuned, config: ModelConfig, sentences: Sequence[Any], seed: int = 0) -> Tuned:
    """`start` under `config`, with all its weights, and fresh rows for new words and any new positions."""
    start.copy(config.replace(max_length=start.config.max_length))  # refuses any other change of size
    old, found = start.vocabulary, start.vocabulary_for(config, sentences)
    counted = list(zip(found.words, found.counts, strict=True))[len(SPECIALS) :]
    new = {word: count for word, count in counted if word not in old and start.unknown_words(word)}
    wider = Vocabulary([*old.words, *new], [*old.counts, *new.values()])
    # An adaptive softmax may cut a larger vocabulary elsewhere. Then the old words have to do.
    return _grown(start, config, wider, seed) or _grown(start, config, old, seed) or start


def _grown(start: Tuned, config: ModelConfig, vocabulary: Vocabulary, seed: int) -> Tuned | None:
    model = _seeded(type(start), config, vocabulary, seed)
    weights, known = model.state_dict(), start.state_dict()
    if weights.keys() != known.keys():
        return None
    for name, weight in known.items():
        weights[name][tuple(map(slice, weight.shape))] = weight
    return model
