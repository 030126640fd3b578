"""The speed benchmarks: each is one process and one record."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any, cast

import torch

from synsem.config import unknown
from synsem.corpora.corpus import stable_shuffle
from synsem.corpora.registry import load_corpus
from synsem.errors import InputError
from synsem.evaluation import speed
from synsem.evaluation.growth import SIZES, measure_growth
from synsem.evaluation.training_speed import profile_training, time_pair_training, time_to_loss, time_training
from synsem.jobs.experiments import corpus_for, keep, real_records
from synsem.jobs.settings import Settings
from synsem.models.decvae import DecVAE, DecVAEConfig
from synsem.models.ta_vae import TAVAE, TAVAEConfig
from synsem.parsing.bllip import bllip_available
from synsem.training.devices import hardware, uses_bfloat16
from synsem.training.memory import limit_kernel_caches
from synsem.training.records import Record
from synsem.training.runs import training_sentences, untrained
from synsem.views.playground.timing import time_answers

PLAIN_RUN = 300  # steps; the whole run would take the plain step hours
BRIEF_TEST = 200


def benchmark(settings: Settings, *, brief: bool = False, only: Sequence[str] = ()) -> Record:
    """Run every race on one thread, at the settings' sizes, but those whose baseline is not installed.

    A `brief` one takes under a minute on the built-in corpus, and its record is not kept. With `only`, the
    other races keep their figures from the last record, if that is of the same hardware and settings.
    """
    limit_kernel_caches()
    torch.set_num_threads(1)
    corpus, cpu = load_corpus(settings.corpus), torch.device("cpu")
    config, training = settings.configs(TAVAE.name)
    record = Record(f"speed_{corpus.name}", "benchmark", TAVAE.name, corpus.name, corpus.digest)
    record.config, record.training = config.model_dump(mode="json"), training.model_dump(mode="json")
    record.hardware = hardware(cpu) | {"bfloat16": uses_bfloat16(training.precision, cpu)}
    sentences, test = training_sentences(corpus, config), corpus.test[: BRIEF_TEST if brief else None]
    config = cast(TAVAEConfig, config)
    races: dict[str, Callable[[], dict[str, Any]]] = {
        "tree-distance": lambda: speed.time_tree_distance(test),
        "training": lambda: time_training(sentences, config, training),
        "beam-search": lambda: speed.time_beam_search(test),
    }
    if not brief:
        short = training.replace(steps=min(training.steps, PLAIN_RUN))
        races["profile"] = lambda: profile_training(untrained(TAVAE, config, sentences), sentences, training)
        races["time-to-loss"] = lambda: time_to_loss(sentences, corpus.dev, config, short)
        races["pair-training"] = lambda: _time_pair_training(settings)
        races["start"] = speed.time_start
        if find_spec("xted"):
            races["tree-kernel"] = lambda: speed.time_tree_kernel(test)
        if bllip_available():
            races["parsing"] = lambda: speed.time_parsing(test)
        if settings.fluency and find_spec("transformers"):  # only such a profile may download a model
            races["content-vectors"] = lambda: speed.time_content_vectors(test)
    for name in {*only} - races.keys():
        raise InputError(unknown("race", name, races))
    for last in real_records(settings) if only else ():
        if all(
            getattr(last, key) == getattr(record, key) for key in ("name", "hardware", "config", "training")
        ):
            record.scores = last.scores
    record.scores |= {f"speed/{name}": races[name]() for name in only or races}
    if not brief:
        keep(settings, record)
    return record


def _time_pair_training(settings: Settings) -> dict[str, float]:
    config, training = settings.configs(DecVAE.name)
    pairs = training_sentences(corpus_for(settings, DecVAE.name), config)
    return time_pair_training(pairs, cast(DecVAEConfig, config), training)


def benchmark_growth(settings: Settings, sizes: Sequence[int] = SIZES) -> Record:
    """Measure reading, preparing, training and searching on files of these many sentences."""
    corpus, cpu = load_corpus(settings.corpus), torch.device("cpu")
    config, training = settings.configs(TAVAE.name)
    record = Record(f"growth_{corpus.name}", "benchmark", TAVAE.name, corpus.name, corpus.digest)
    record.config, record.training = config.model_dump(mode="json"), training.model_dump(mode="json")
    record.hardware = hardware(cpu) | {"threads": 1, "bfloat16": uses_bfloat16(training.precision, cpu)}
    texts = [sentence.text for sentence in stable_shuffle(corpus.train, "growth")]
    for size in sizes:
        record.scores[f"growth/{size}"] = measure_growth(texts, cast(TAVAEConfig, config), training, size)
    keep(settings, record)
    return record


def benchmark_playground(settings: Settings) -> Record:
    """Time the widgets' answers, with torch's own number of threads."""
    record = Record("speed_playground", "benchmark", "playground", "", "")
    record.hardware, record.scores["playground"] = hardware(torch.device("cpu")), time_answers()
    keep(settings, record)
    return record
