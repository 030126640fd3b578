"""Trains tiny runs in forked processes, kills or crowds them, and prints what came of it as JSON.

    python troubled_runs.py FOLDER MODEL...

It is a program of its own so that each process forks from one that has imported torch and run nothing.
"""

import json
import os
import random
import signal
import sys
import time
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import torch
import torch._dynamo  # the first optimiser imports it, which would take each process a second

from synsem.data import Corpus, PairCorpus, Rewrite, RewriteCorpus, Sentence, paraphrases
from synsem.lab.corpora.builtin import generate
from synsem.models.registry import MODELS
from synsem.nn.trainable import read_tensors
from synsem.training.config import TrainingConfig
from synsem.training.records import Record
from synsem.training.runs import train
from synsem.training.validation import validate
from synsem.trees.brackets import write_tree

KILLS = 20
TRAINING = TrainingConfig(steps=60, validations=30, batch_size=8, precision="float32")
TINY = {"embedding_size": 8, "hidden_size": 8, "latent_size": 8, "min_count": 1, "vector_size": 10}
TINY |= {"encoder_size": 4, "decoder_size": 8, "output_size": 8, "mega_batch": 20, "components": 2}
TINY |= {"width": 16, "memory": 16, "content_size": 16, "meaning_share": 0.5, "meaning_pairs": 4}
SENTENCES = [Sentence(str(i), e.text, write_tree(e.tree), "") for i, e in enumerate(generate("train", 48))]
TWOS = list(zip(SENTENCES[::2], SENTENCES[1::2], strict=True))
PAIRS = paraphrases("", [(a.text, b.text) for a, b in TWOS])
REWRITES = [Rewrite(a.id, (a.tree, b.tree), "") for a, b in TWOS]
CORPORA = {
    "sentences": Corpus("small", "", SENTENCES[2:], SENTENCES[:2], []),
    "paraphrases": PairCorpus("small", "", PAIRS[2:], PAIRS[:2], None),
    "rewrites": RewriteCorpus("small", "", REWRITES[2:], REWRITES[:2], None, None),
}


def run(name, folder, fatal_write=None):
    """With `fatal_write`, the process is killed when half of the first file that it picks is on disk."""
    kind, sync = MODELS[name], os.fsync
    corpus = CORPORA[kind.learns_from]

    def torn(descriptor):
        if any(path.name.startswith(fatal_write) for path in folder.rglob("*.partial")):
            os.ftruncate(descriptor, os.fstat(descriptor).st_size // 2)
            os.kill(os.getpid(), signal.SIGKILL)
        sync(descriptor)

    os.fsync = torn if fatal_write else sync
    config = kind.config_class.pick(TINY)
    train(kind, config, TRAINING, corpus, partial(validate, dev=corpus.dev), runs_dir=folder, device="cpu")


def start(*arguments):
    process = get_context("fork").Process(target=run, args=arguments)
    process.start()
    return process


def ended(process):
    process.join()
    return process.exitcode


def saved_step(folder):
    paths = list(folder.glob("*/checkpoint.safetensors"))
    return json.loads(read_tensors(paths[0])[1]["progress"])["step"] if paths else 0


def stopped_at_random(name, folder, how, rng):
    """Some time after its next checkpoint: up to as long as it takes to reach the one after."""
    before, process = saved_step(folder), start(name, folder)
    while saved_step(folder) == before and process.is_alive():
        time.sleep(0.002)
    time.sleep(rng.uniform(0, 0.02))
    os.kill(process.pid, how)
    return ended(process)


def outcome(folder):
    [run_folder] = folder.iterdir()
    weights = read_tensors(run_folder / "weights.safetensors")[0]
    return {
        "weights": {name: weight.flatten().tolist() for name, weight in weights.items()},
        "curves": Record.read(run_folder / "record.json").curves,
        "files": sorted(path.name for path in run_folder.iterdir()),
    }


def trial(name, root):
    calm, killed, crowded = (root / name / part for part in ("calm", "killed", "crowded"))
    rng, exits, steps = random.Random(0), [], []
    ended(start(name, calm))
    last_writes = ["weights", "record"]
    for kill in range(KILLS - len(last_writes)):
        if kill % 3 == 0:
            exits.append(ended(start(name, killed, "checkpoint")))
        else:
            exits.append(stopped_at_random(name, killed, signal.SIGKILL, rng))
        steps.append(saved_step(killed))
    exits += [ended(start(name, killed, write)) for write in last_writes]
    ended(start(name, killed))
    asked_to_stop = stopped_at_random(name, crowded, signal.SIGTERM, rng)
    rivals = [*map(ended, [start(name, crowded) for _ in range(2)])]
    found = {folder.name: outcome(folder) for folder in (calm, killed, crowded)}
    return found | {"exits": exits, "steps": steps, "asked to stop": asked_to_stop, "rivals": rivals}


if __name__ == "__main__":
    torch.set_num_threads(1)
    sys.stdout.write(json.dumps({name: trial(name, Path(sys.argv[1])) for name in sys.argv[2:]}))
