"""What notebooks ask for: train a model under the settings, score it on everything, keep its record."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from matplotlib.figure import Figure

from synsem.corpora.corpus import Corpus, digest
from synsem.corpora.registry import load_corpus
from synsem.evaluation.corpus_statistics import corpus_statistics
from synsem.evaluation.fluency import NoJudgeError, score_fluency
from synsem.evaluation.pairs import Pairs, transfer_pairs
from synsem.evaluation.reconstruction import score_reconstruction
from synsem.evaluation.scored import Scored, items_to_json
from synsem.evaluation.transfer import BASELINES, Outputs, baseline_outputs, model_outputs, score_transfer
from synsem.jobs.project import committed_records
from synsem.jobs.settings import Settings
from synsem.models.base import SentenceModel
from synsem.models.registry import model_class
from synsem.parsing.parse import parser_version
from synsem.storage import write_atomically
from synsem.training.cards import card
from synsem.training.memory import limit_kernel_caches
from synsem.training.records import Record, read_records
from synsem.training.runs import Run, train
from synsem.training.validation import validate

SPLITS = ("dev", "test")


def train_model(settings: Settings, name: str, **changes: Any) -> Run[SentenceModel]:
    """Train, resume or fetch one run, without scoring it. `changes` go over the settings."""
    limit_kernel_caches()  # before the corpus, whose parsing may be the first use
    if settings.threads:
        torch.set_num_threads(settings.threads)
    corpus = load_corpus(settings.corpus)
    config, training = settings.configs(name, **changes)
    validation = partial(validate, dev=corpus.dev)
    return train(
        model_class(name),
        config,
        training,
        corpus,
        validation,
        runs_dir=settings.runs,
        device=settings.device,
    )


def run_seeds(settings: Settings, name: str, **changes: Any) -> list[Run[SentenceModel]]:
    """One trained and scored run per seed."""
    runs = []
    for seed in settings.seeds:
        run = train_model(settings, name, **(changes | {"seed": seed}))
        corpus = load_corpus(settings.corpus)
        score_model(run.model, run.record, corpus, fluency=settings.fluency)
        run.record.write(run.folder / "record.json")
        write_atomically(run.folder / "card.md", card(run.record, corpus.terms))
        keep(settings, run.record)
        runs.append(run)
    return runs


def run_baselines(settings: Settings) -> list[Record]:
    """Records of the three ways to cheat at transfer."""
    corpus = load_corpus(settings.corpus)
    records = []
    for baseline in BASELINES:
        name = f"{baseline}_{corpus.name}_{digest([baseline, corpus.digest])[:10]}"
        path = settings.runs / name / "record.json"
        record = (
            Record.read(path)
            if path.exists()
            else Record(name, "baseline", baseline, corpus.name, corpus.digest)
        )
        _score_outputs(partial(baseline_outputs, baseline, corpus), record, corpus, settings.fluency, SPLITS)
        record.write(path)
        keep(settings, record)
        records.append(record)
    return records


def describe_corpus(settings: Settings) -> Record:
    """The record of the settings' corpus."""
    corpus = load_corpus(settings.corpus)
    record = Record(
        f"corpus_{corpus.name}", "corpus", "", corpus.name, corpus.digest, scores=corpus_statistics(corpus)
    )
    keep(settings, record)
    return record


def score_model(
    model: SentenceModel, record: Record, corpus: Corpus, *, fluency: bool, splits: tuple[str, ...] = SPLITS
) -> None:
    """Add to the record each score that it lacks, or that an earlier parser gave."""
    for split in splits:
        if f"reconstruction/{split}" not in record.scores:
            _add(record, f"reconstruction/{split}", score_reconstruction(model, corpus.splits[split]))
    _score_outputs(partial(model_outputs, model), record, corpus, fluency, splits)


def keep(settings: Settings, record: Record) -> None:
    """Hand a record to the report, and to `records/` if the profile keeps them."""
    record.write(settings.book / "records" / f"{record.name}.json")
    if settings.keep_records:
        record.write(settings.output / "records" / f"{record.name}.json")


def keep_figure(settings: Settings, name: str, figure: Figure) -> Figure:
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


def _score_outputs(
    write: Callable[[Pairs], Outputs], record: Record, corpus: Corpus, fluency: bool, splits: tuple[str, ...]
) -> None:
    for split in splits:
        if record.scores.get(key := f"transfer/{split}", {}).get("parser") != parser_version():
            pairs = transfer_pairs(corpus, split)
            _add(record, key, score_transfer(pairs, write(pairs)))
    if fluency and "test" in splits and "fluency/test" not in record.scores:
        pairs = transfer_pairs(corpus, "test")
        try:
            _add(record, "fluency/test", score_fluency(write(pairs).trans, pairs.texts()[0]))
        except NoJudgeError as error:
            sys.stderr.write(f"Fluency is not computed: {error}.\n")


def _add(record: Record, key: str, scored: Scored) -> None:
    record.scores[key] = {k: round(v, 4) if isinstance(v, float) else v for k, v in scored.scores.items()}
    if key.endswith("/test"):  # intervals are reported on test alone, and records must stay small
        record.items[key] = items_to_json(scored.items)
