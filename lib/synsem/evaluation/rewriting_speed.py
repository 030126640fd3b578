"""The rewriter's speed beside BART's `generate` and Loom's transfer, and its memory on a long file."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch

from synsem.corpora.rewriting_cases import Case
from synsem.evaluation.racing import ROUNDS, race
from synsem.evaluation.rewrites import EXEMPLARS
from synsem.models.registry import load
from synsem.rewriting.calls import rewrite
from synsem.rewriting.parser import ParserConfig

LINES = 100_000
BATCH = 32


def time_rewriting(cases: Sequence[Case]) -> dict[str, dict[str, float]]:
    """Sentences a second from raw text, on those of the cases that it does rewrite. Each round takes a fifth.

    `generate` is greedy, in float32, on batches of about one length, and stops at its batch's source length.
    """
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    def rewritten(some: Sequence[Case]) -> list[Case]:
        groups = [[case for case in some if case.to == name] for name in EXEMPLARS]
        done = [rewrite([case.source for case in own], to=own[0].to) if own else [] for own in groups]
        return [
            c
            for own, found in zip(groups, done, strict=True)
            for c, r in zip(own, found, strict=True)
            if r.changed
        ]

    cases, loom, config = rewritten(cases), load("loom"), ParserConfig()
    tokeniser: Any = AutoTokenizer.from_pretrained(config.base, revision=config.base_revision)
    bart: Any = (
        AutoModelForSeq2SeqLM.from_pretrained(config.base, revision=config.base_revision).float().eval()
    )

    @torch.inference_mode()
    def generate(lap: int) -> int:
        texts = sorted((case.source for case in cases[lap::ROUNDS]), key=len)
        for at in range(0, len(texts), BATCH):
            batch = tokeniser(texts[at : at + BATCH], padding=True, return_tensors="pt")
            size = batch["input_ids"].shape[1]
            bart.generate(**batch, num_beams=1, do_sample=False, no_repeat_ngram_size=0, max_new_tokens=size)
        return len(texts)

    def transfer(lap: int) -> int:
        some = cases[lap::ROUNDS]
        return len(loom.transfer(content=[c.source for c in some], syntax=[EXEMPLARS[c.to] for c in some]))

    entrants = {
        "ours": lambda lap: len(rewritten(cases[lap::ROUNDS])),
        "baseline": generate,
        "loom": transfer,
    }
    figures, waits = race("rewriting", entrants), []
    for case in cases[:: len(cases) // 50 or 1]:
        start = time.perf_counter()
        rewrite(case.source, to=case.to)
        waits.append(time.perf_counter() - start)
    one = {"median_seconds": round(float(np.median(waits)), 3), "slowest_seconds": round(max(waits), 3)}
    return {"speed/rewriting": figures | {"sentences": len(cases)}, "speed/one-sentence": one}


def measure_long_file(texts: Sequence[str], lines: int = LINES) -> dict[str, float]:
    """The peak memory and the time of `synsem rewrite --into passive` on a file of these texts, repeated."""
    with TemporaryDirectory() as folder:
        source, start = Path(folder, "long.txt"), time.perf_counter()
        source.write_text("".join(f"{text}\n" for text in islice(cycle(texts), lines)), encoding="utf-8")
        arguments = ["rewrite", str(source), "--into", "passive", "-o", f"{folder}/done.txt"]
        with subprocess.Popen([sys.executable, "-m", "synsem", *arguments]) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise subprocess.CalledProcessError(status, process.args)
    gigabytes = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    return {"lines": lines, "gigabytes": round(gigabytes, 2), "seconds": round(time.perf_counter() - start)}
