"""What notebooks ask for: train a model under the settings, score it on everything, keep its record."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure

from synsem.data import AnyCorpus, Corpus, PairCorpus, digest
from synsem.errors import InputError
from synsem.lab.corpora.registry import load_corpus
from synsem.lab.evaluation.families import FAMILIES, SPLITS, TRANSFER
from synsem.lab.evaluation.protocols import score_missing
from synsem.lab.evaluation.transfer import BASELINES, baseline_outputs
from synsem.lab.experiments.project import committed_records
from synsem.lab.experiments.settings import CORPUS_KEYS, Settings
from synsem.lab.experiments.workers import Order, delegate
from synsem.models.base import SentenceModel
from synsem.models.registry import Kind, model_class
from synsem.training.config import TrainingConfig
from synsem.training.devices import limit_kernel_caches, pick_device
from synsem.training.records import Record, read_records
from synsem.training.runs import Run, run_name, train as train_run, update_record
from synsem.training.stepper import Team, check_team, joining

LONGEST = 60  # the last bin of the length histogram also holds all longer sentences


def corpus_statistics(corpus: Corpus) -> dict[str, dict[str, Any]]:
    """Sizes, lengths and word coverage by split, and what was dropped from training."""
    tokens = {name: [[w.lower() for w in s.tokens] for s in split] for name, split in corpus.splits.items()}
    known = Counter(word for sentence in tokens["train"] for word in sentence)
    statistics: dict[str, dict[str, Any]] = {}
    for name, sentences in tokens.items():
        lengths = np.array([len(sentence) for sentence in sentences])
        unseen = sum(word not in known for sentence in sentences for word in sentence)
        statistics[f"corpus/{name}"] = {
            "sentences": len(sentences),
            "mean_length": round(float(lengths.mean()), 2),
            "unseen_tokens": round(float(unseen / lengths.sum()), 4),
            "lengths": np.bincount(lengths.clip(max=LONGEST)).tolist(),
            "sources": dict(Counter(sentence.source for sentence in corpus.splits[name])),
        }
    covered = np.cumsum(sorted(known.values(), reverse=True)) / known.total()
    ranks = np.unique(np.geomspace(1, len(known), 40).round().astype(int))
    statistics["corpus/train"] |= {
        "words": len(known),
        "coverage": {"ranks": ranks.tolist(), "shares": covered[ranks - 1].round(4).tolist()},
        "dropped": dict(corpus.dropped),
    }
    return statistics


def pair_statistics(corpus: PairCorpus) -> dict[str, dict[str, Any]]:
    """Pairs and mean sentence length by source, what was dropped, and the sizes of the evaluation sets."""
    pairs = Counter(pair.source for pair in corpus.train)
    tokens: Counter[str] = Counter()
    for pair in corpus.train:
        tokens[pair.source] += sum(map(len, pair.sides))
    lengths = {source: round(tokens[source] / (2 * count), 1) for source, count in pairs.items()}
    statistics: dict[str, dict[str, Any]] = {
        "pairs/train": {"sources": dict(pairs), "mean_lengths": lengths, "dropped": dict(corpus.dropped)}
    }
    for split in ("dev", "test"):
        queries, pool, _ = corpus.benchmarks.neighbours(split)
        rated = {name: len(subset) for name, subset in corpus.benchmarks.similarity(split).items()}
        statistics[f"pairs/{split}"] = {"rated": rated, "queries": len(queries), "pool": len(pool)}
    return statistics


def corpus_for(settings: Settings, name: Kind) -> AnyCorpus:
    """The corpus that this model trains on: sentences or paraphrases."""
    return FAMILIES[model_class(name).learns_from].load(settings.corpus_of(name))


def prepare_process(settings: Settings) -> None:
    """Set the threads and the caches. Call it before a corpus is loaded, since that may parse."""
    limit_kernel_caches()
    if settings.threads:
        torch.set_num_threads(settings.threads)


def train_model(
    settings: Settings, name: Kind, *, start: SentenceModel | None = None, **changes: Any
) -> Run[SentenceModel]:
    """Train, resume or fetch one run, from scratch or from `start`. `changes` go over the settings."""
    prepare_process(settings)
    kind, (config, training) = model_class(name), settings.configs(name, **changes)
    corpus = corpus_for(settings, name)
    if settings.devices > 1:
        if start is not None:
            raise InputError("fine-tuning runs on one device: set devices to 1")
        if ":" in settings.device:
            raise InputError(
                f"{settings.device} is one device: for several, set device to cuda, "
                "and pick them with CUDA_VISIBLE_DEVICES"
            )
        if not isinstance(name, str):
            raise InputError(f'other processes need the class\'s file: pass "FILE.py:{name.__name__}"')
        check_team(pick_device(settings.device), settings.devices)
        if not (settings.runs / run_name(kind, config, training, corpus) / "record.json").exists():
            delegate(Order(settings, name, changes), _show_progress, processes=settings.devices)
    validation = partial(FAMILIES[kind.learns_from].validate, corpus)
    return train_run(
        kind,
        config,
        training,
        corpus,
        validation,
        runs_dir=settings.runs,
        device=settings.device,
        start=start,
    )


def _show_progress(line: str) -> None:
    """A progress bar's lines overwrite each other, as they did where it was drawn."""
    is_running_bar = "%|" in line and "100%|" not in line
    sys.stderr.write(f"\r{line.rstrip()}" + "\n" * (not is_running_bar))


def fit_as_member(
    settings: Settings, name: Kind, *, splits: Sequence[str] = (), **changes: Any
) -> Run[SentenceModel] | None:
    """Train one run with the processes that torchrun started, or alone. The leader scores and returns it."""
    with joining(pick_device(settings.device)) as device:
        settings, team = settings.replace(devices=1, device=str(device)), Team.current()
        prepare_process(settings)
        if team.leads:  # first, since it may download and parse
            corpus_for(settings, name)
        team.leaders(True, device)
        run = train_model(settings, name, **changes)
    if not team.leads:
        return None
    return run_scored(settings, name, splits=splits, **changes) if splits else run


def run_seeds(settings: Settings, name: Kind, **changes: Any) -> list[Run[SentenceModel]]:
    """One trained and scored run per seed."""
    changes.pop("seed", None)
    return [run_scored(settings, name, seed=seed, **changes) for seed in settings.seeds_of(name)]


def run_scored(
    settings: Settings, name: Kind, *, splits: Sequence[str] = SPLITS, row: str | None = None, **changes: Any
) -> Run[SentenceModel]:
    """One run, trained, scored and recorded. `row` is its name in a study's tables."""
    run, corpus = train_model(settings, name, **changes), corpus_for(settings, name)
    score_model(run.model, run.record, corpus, fluency=settings.fluency, splits=splits)
    if row and row not in run.record.rows:
        run.record.rows.append(row)
    store_scores(settings, run, corpus)
    return run


def train(
    model: Kind,
    *,
    corpus: str | None = None,
    profile: str = "quick",
    splits: Sequence[str] = ("dev",),
    **keys: Any,
) -> Run[SentenceModel]:
    """Train, resume or fetch one run, and score it. `keys` are any of a parameter file's or the model's."""
    kind = model_class(model)
    own = {"seed", *TrainingConfig.model_fields, *kind.config_class.model_fields}
    general = {key: keys.pop(key) for key in keys.keys() & Settings.model_fields.keys() - own}
    settings = Settings.of(profile=profile, **{CORPUS_KEYS[kind.learns_from]: corpus} | general)
    run = run_scored(settings, model, splits=splits, **keys)
    if run.reused and not kind.is_users():  # for a user's class, that has been said
        sys.stderr.write(f"Reusing {run.folder.name}: its settings are unchanged.\n")
    return run


def store_scores(settings: Settings, run: Run[SentenceModel], corpus: AnyCorpus) -> None:
    """Write a run's record and card again, and keep the record."""
    update_record(run, corpus)
    keep(settings, run.record)


def run_baselines(settings: Settings) -> list[Record]:
    """Records of the three ways to cheat at transfer."""
    corpus = load_corpus(settings.corpus)
    records = []
    for name in BASELINES:
        with baseline_record(settings, name, corpus, digest([name, corpus.digest])) as record:
            write = partial(baseline_outputs, name, corpus)
            score_missing(record, None, corpus, TRANSFER, SPLITS, fluency=settings.fluency, write=write)
        records.append(record)
    return records


@contextmanager
def baseline_record(settings: Settings, model: str, corpus: Corpus, identity: str) -> Iterator[Record]:
    """A baseline's record, stored or new, to add scores to. It is then stored again, and kept."""
    name = f"{model}_{corpus.name}_{identity[:10]}"
    path = settings.runs / name / "record.json"
    record = (
        Record.read(path) if path.exists() else Record(name, "baseline", model, corpus.name, corpus.digest)
    )
    yield record
    record.write(path)
    keep(settings, record)


def describe_corpus(settings: Settings) -> Record:
    """The record of the settings' corpus."""
    corpus = load_corpus(settings.corpus)
    record = Record(
        f"corpus_{corpus.name}", "corpus", "", corpus.name, corpus.digest, scores=corpus_statistics(corpus)
    )
    keep(settings, record)
    return record


def score_model(
    model: SentenceModel, record: Record, corpus: AnyCorpus, *, fluency: bool, splits: Sequence[str] = SPLITS
) -> None:
    """Add to the record each score that it lacks, or that an earlier parser gave."""
    FAMILIES[model.learns_from].score(model, record, corpus, fluency, splits)


def keep(settings: Settings, record: Record) -> None:
    """Hand a record to the report, and to `records/` if the profile keeps them."""
    record.write(settings.book / "records" / f"{record.name}.json")
    if settings.keep_records:
        record.write(settings.output / "records" / f"{record.name}.json")


def keep_figure(settings: Settings, name: Kind, figure: Figure) -> Figure:
    """Save a figure to `figures/` if the profile keeps its records, and pass it on for display."""
    if settings.keep_records:
        (settings.output / "figures").mkdir(parents=True, exist_ok=True)
        figure.savefig(settings.output / "figures" / f"{name}.png", dpi=130)
    return figure


def tuning_records() -> list[Record]:
    """The dev scores of the runs from which the `cpu` profile's settings were chosen."""
    return read_records([committed_records() / "tuning"])


def real_records(settings: Settings) -> list[Record]:
    """The project's committed records, with any that were kept under `output_dir`."""
    return read_records([committed_records(), settings.output / "records"])


def rewriter_records(settings: Settings) -> list[Record]:
    """The same for the rewriter, whose records have a folder of their own."""
    return read_records([committed_records() / "rewriter", settings.output / "records" / "rewriter"])
