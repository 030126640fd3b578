"""What ten times the text costs: each stage's time and peak memory, from a file to its neighbours."""

import re
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from itertools import count, islice
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from synsem.corpora.own import read_own_text
from synsem.evaluation.nearest import nearest_sentences
from synsem.evaluation.training_speed import fast_steps
from synsem.models.registry import load
from synsem.models.ta_vae import TAVAE, TAVAEConfig
from synsem.training.config import TrainingConfig
from synsem.training.memory import limit_kernel_caches
from synsem.training.runs import training_sentences, untrained

SIZES = (150_000, 1_500_000)
STEPS, QUERIES = 200, 10
OPENERS = "Today Now Here Meanwhile Outside Later Nearby Again Then Still Suddenly Somewhere".split()  # noqa: SIM905

Figures = dict[str, dict[str, float]]  # by stage


def measure_growth(texts: Sequence[str], config: TAVAEConfig, training: TrainingConfig, size: int) -> Figures:
    """For a file of `size` lines made from these, in a fresh process so that the peaks are its own."""
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        with (path := Path(folder, "grown.txt")).open("w", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in grown(texts, size))
        return pool.submit(measure_stages, path, config, training).result()


def grown(texts: Sequence[str], size: int) -> Iterator[str]:
    """The texts again and again, behind another opening word each time, so that no line is a repeat."""
    openers = (" ".join([word] * times) for times in count(1) for word in OPENERS)
    return islice((f"{opener}, {text[0].lower()}{text[1:]}" for opener in openers for text in texts), size)


def measure_stages(path: Path, config: TAVAEConfig, training: TrainingConfig) -> Figures:
    """Each stage's core-seconds, the sentences that it handled, and the peak of memory so far, in GB."""
    limit_kernel_caches()
    torch.set_num_threads(1)
    figures: Figures = {}

    @contextmanager
    def stage(name: str) -> Iterator[dict[str, float]]:
        start = time.process_time()
        yield figures.setdefault(name, {})
        figures[name] |= {"seconds": round(time.process_time() - start, 1), **_peak_memory()}

    with stage("reading") as done:
        corpus = read_own_text(path).sentences()
        done["sentences"] = sum(map(len, corpus.splits.values()))
    with stage("preparing") as done:
        sentences = training_sentences(corpus, config)
        steps = fast_steps(untrained(TAVAE, config, sentences), sentences, training)
        next(steps)  # which orders the epoch
        done["sentences"] = len(sentences)
    with stage("training") as done:
        done["sentences"] = sum(islice(steps, min(STEPS, training.steps - 1)))
    with stage("searching") as done:
        pool = [sentence.text for sentence in corpus.train]
        nearest_sentences(load("vgvae"), [sentence.text for sentence in corpus.dev[:QUERIES]], pool)
        done["sentences"] = len(pool)
    return figures


def _peak_memory() -> dict[str, float]:
    """Only Linux tells it apart from the peak of the process that started this one."""
    status = Path("/proc/self/status")
    found = re.search(rb"VmHWM:\s*(\d+) kB", status.read_bytes()) if status.exists() else None
    return {"peak": round(int(found[1]) * 1024 / 1e9, 2)} if found else {}
