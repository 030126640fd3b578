"""The speed benchmarks: each is one process and one record."""

import sys
from typing import cast

import torch

from synsem.corpora.registry import load_corpus
from synsem.evaluation.speed import time_parsing, time_training, time_tree_distance
from synsem.jobs.experiments import keep
from synsem.jobs.settings import Settings
from synsem.models.ta_vae import TAVAE, TAVAEConfig
from synsem.parsing.bllip import bllip_available
from synsem.training.devices import hardware, uses_bfloat16
from synsem.training.memory import limit_kernel_caches
from synsem.training.records import Record
from synsem.training.runs import training_sentences
from synsem.views.playground.timing import time_answers


def benchmark(settings: Settings) -> Record:
    """Time tree distance, TA-VAE training at the settings' sizes, and parsing if BLLIP is here."""
    limit_kernel_caches()
    torch.set_num_threads(1)
    corpus, cpu = load_corpus(settings.corpus), torch.device("cpu")
    config, training = settings.configs(TAVAE.name)
    record = Record(f"speed_{corpus.name}", "benchmark", TAVAE.name, corpus.name, corpus.digest)
    record.config, record.training = config.model_dump(mode="json"), training.model_dump(mode="json")
    record.hardware = hardware(cpu) | {"bfloat16": uses_bfloat16(training.precision, cpu)}
    record.scores["speed/tree-distance"] = time_tree_distance(corpus.test)
    sentences = training_sentences(corpus, config)
    record.scores["speed/training"] = time_training(sentences, cast(TAVAEConfig, config), training)
    record.cost = _peak_memory()  # before BLLIP, whose memory is not ours
    if bllip_available():
        record.scores["speed/parsing"] = time_parsing(corpus.test)
    keep(settings, record)
    return record


def benchmark_playground(settings: Settings) -> Record:
    """Time the widgets' answers, with torch's own number of threads."""
    record = Record("speed_playground", "benchmark", "playground", "", "")
    record.hardware, record.scores["playground"] = hardware(torch.device("cpu")), time_answers()
    keep(settings, record)
    return record


def _peak_memory() -> dict[str, float]:
    if sys.platform == "win32":
        return {}
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return {"peak_megabytes": round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6)}
