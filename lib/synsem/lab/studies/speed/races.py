"""The speed benchmarks: each is one process and one record."""

import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import count, islice
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import torch

from synsem.config import unknown
from synsem.data import Sentence, stable_shuffle
from synsem.errors import InputError
from synsem.lab.corpora.own import read_own_text
from synsem.lab.corpora.registry import load_corpus
from synsem.lab.evaluation.neighbours import nearest_sentences
from synsem.lab.experiments.runner import corpus_for, keep, real_records
from synsem.lab.experiments.settings import Settings
from synsem.lab.studies.speed.training import (
    ROUNDS,
    fast_steps,
    profile_training,
    race,
    time_pair_training,
    time_steps,
    time_to_loss,
    time_training,
)
from synsem.models.base import Latents
from synsem.models.decvae import DecVAE, DecVAEConfig
from synsem.models.registry import load, model_class
from synsem.models.ta_vae import TAVAE, TAVAEConfig
from synsem.parsing.parse import bllip_available, parse, parse_with_bllip
from synsem.training.config import TrainingConfig
from synsem.training.devices import hardware, limit_kernel_caches, pick_device, uses_bfloat16
from synsem.training.records import Record
from synsem.training.runs import training_sentences, untrained
from synsem.trees.brackets import read_tree
from synsem.trees.distance import flatten_trees, paired_distances, reference_distance, tree_distances
from synsem.trees.nltk_tree import Tree

# The races of the tools that run after training: tree distance, parsing, decoding and encoding.


BEAM, BEAM_SENTENCES = 5, 1000
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
FIRST_TRANSFER = (
    "import synsem; synsem.load('loom').transfer("
    "content=['A storm damaged the old lighthouse.'], syntax=['The letter was opened by a clerk.'])"
)


def time_tree_distance(sentences: Sequence[Sentence]) -> dict[str, float]:
    """Pairs a second against zss, both starting from `nltk.Tree`s."""
    first, second = _tree_pairs(sentences)
    every = max(ROUNDS, len(first) // 100)
    return race(
        "tree distance",
        {
            "ours": lambda lap: len(tree_distances(first, second)),
            "baseline": lambda lap: len([*map(reference_distance, first[lap::every], second[lap::every])]),
        },
    )


def time_tree_kernel(sentences: Sequence[Sentence]) -> dict[str, float]:
    """Pairs a second against x-ted, each starting from the arrays that it reads."""
    from xted import x_ted_compute

    first, second = _tree_pairs(sentences)
    ours = flatten_trees([*first, *second])
    theirs = [(*_preorder(a), *_preorder(b)) for a, b in zip(first, second, strict=True)]
    if [x_ted_compute(*pair) for pair in theirs] != paired_distances(*ours).tolist():
        raise RuntimeError("x-ted gives other distances, so the two cannot be raced")
    return race(
        "tree distance",
        {
            "ours": lambda lap: len(paired_distances(*ours)),
            "baseline": lambda lap: len([x_ted_compute(*pair) for pair in theirs]),
        },
    )


def time_parsing(sentences: Sequence[Sentence]) -> dict[str, float]:
    """Sentences a second against BLLIP, both from tokens to `nltk.Tree`s."""
    tokens = [sentence.tokens for sentence in sentences]
    parse(tokens[:1]), parse_with_bllip(tokens[:1])  # load
    every = max(ROUNDS, len(tokens) // 300)
    return race(
        "parsing",
        {
            "ours": lambda lap: len(parse(tokens)),
            "baseline": lambda lap: len(parse_with_bllip(tokens[lap::every])),
        },
    )


def time_beam_search(sentences: Sequence[Sentence]) -> dict[str, float]:
    """Sentences a second from the shipped TA-VAE, against the same search on one sentence at a time."""
    model = load("ta-vae")
    z = model.encode([sentence.text for sentence in sentences[:BEAM_SENTENCES]])
    singles = [Latents(z.syntax[i : i + 1], z.content[i : i + 1]) for i in range(len(z.syntax))]
    return race(
        "beam search",
        {
            "ours": lambda lap: len(model.decode(z, beam=BEAM)),
            "baseline": lambda lap: len([model.decode(one, beam=BEAM) for one in singles[lap::ROUNDS]]),
        },
    )


def time_content_vectors(sentences: Sequence[Sentence]) -> dict[str, float]:
    """Sentences a second from raw text, against MiniLM on batches of 64 sentences of about one length."""
    from transformers import AutoModel, AutoTokenizer

    loom, texts = load("loom"), [sentence.text for sentence in sentences]
    tokeniser: Any = AutoTokenizer.from_pretrained(MINILM)
    minilm = AutoModel.from_pretrained(MINILM).eval()

    @torch.inference_mode()
    def theirs(lap: int) -> int:
        some = sorted(texts[lap :: 2 * ROUNDS], key=len)
        for start in range(0, len(some), 64):
            batch = tokeniser(some[start : start + 64], padding=True, return_tensors="pt")
            real = batch["attention_mask"][..., None]
            (minilm(**batch).last_hidden_state * real).sum(1).div_(real.sum(1))
        return len(some)

    return race(
        "content vectors", {"ours": lambda lap: len(loom.encode_space(texts, "content")), "baseline": theirs}
    )


def time_start() -> dict[str, float]:
    """Fresh processes a second that do one transfer with Loom, against those that only import torch."""

    def start(program: str) -> int:
        subprocess.run([sys.executable, "-c", program], check=True)
        return 1

    start(FIRST_TRANSFER)  # numba compiles once for each installation
    return race(
        "start", {"ours": lambda _: start(FIRST_TRANSFER), "baseline": lambda _: start("import torch")}
    )


def _tree_pairs(sentences: Sequence[Sentence]) -> tuple[list[Tree], list[Tree]]:
    trees = [read_tree(sentence.tree) for sentence in sentences]
    tree_distances(trees[:1], trees[:1])  # compile
    return trees[: len(trees) // 2], trees[::-1][: len(trees) // 2]


def _preorder(tree: Tree) -> tuple[list[int], list[str]]:
    """Each node's parent and label."""
    places = [place for place in tree.treepositions() if isinstance(tree[place], Tree)]
    return [places.index(place[:-1]) if place else -1 for place in places], [tree[p].label() for p in places]


# What ten times the text costs: each stage's time and peak memory, from a file to its neighbours.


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


PLAIN_RUN = 300  # steps; the whole run would take the plain step hours
BRIEF_TEST = 200
MOST_PLAIN_PAIRS = 64  # in a batch: the baseline holds ten whole softmaxes for each token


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
        "tree-distance": lambda: time_tree_distance(test),
        "training": lambda: time_training(sentences, config, training),
        "beam-search": lambda: time_beam_search(test),
    }
    if not brief:
        short = training.replace(steps=min(training.steps, PLAIN_RUN))
        races["profile"] = lambda: profile_training(untrained(TAVAE, config, sentences), sentences, training)
        races["time-to-loss"] = lambda: time_to_loss(sentences, corpus.dev, config, short)
        races["pair-training"] = lambda: _time_pair_training(settings)
        races["start"] = time_start
        if find_spec("xted"):
            races["tree-kernel"] = lambda: time_tree_kernel(test)
        if bllip_available():
            races["parsing"] = lambda: time_parsing(test)
        if settings.fluency and find_spec("transformers"):  # only such a profile may download a model
            races["content-vectors"] = lambda: time_content_vectors(test)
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
    training = training.replace(batch_size=min(training.batch_size, MOST_PLAIN_PAIRS))
    pairs = training_sentences(corpus_for(settings, DecVAE.name), config)
    return time_pair_training(pairs, cast(DecVAEConfig, config), training)


TIMED_MODELS = ("vae", "dss-vae", "ta-vae", "vgvae", "decvae")
TIMED_EXAMPLES = 10_000  # the vocabulary still comes from all of them


def benchmark_steps(settings: Settings) -> Record:
    """Time a training step of each of the papers' models, at the settings' sizes and on their device."""
    torch.set_num_threads(1)
    corpus, device = load_corpus(settings.corpus), pick_device(settings.device)
    record = Record(f"steps_{settings.profile}_{device.type}", "benchmark", "", corpus.name, corpus.digest)
    record.hardware = hardware(device) | {"bfloat16": uses_bfloat16(settings.precision, device)}
    for name in TIMED_MODELS:
        config, training = settings.configs(name)
        examples = training_sentences(corpus_for(settings, name), config)
        model = untrained(model_class(name), config, examples).to(device)
        some = examples[:: max(1, len(examples) // TIMED_EXAMPLES)]
        timed = time_steps(model, some, training)
        record.scores[f"steps/{name}"] = timed | {"batch_size": training.batch_size}
    keep(settings, record)
    return record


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
