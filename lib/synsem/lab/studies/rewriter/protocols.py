"""How the rewriter is measured: a blind reader's verdicts, acceptability, augmentation and speed."""

import io
import json
import os
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from synsem.lab.corpora.files import read_file
from synsem.lab.corpora.prose import Case, verdict_key
from synsem.lab.studies.speed.races import MINILM
from synsem.lab.studies.speed.training import ROUNDS, race
from synsem.models.registry import load
from synsem.parsing.dependencies import ParserConfig
from synsem.rewriting.calls import rewrite
from synsem.rewriting.constructions import CONSTRUCTIONS
from synsem.rewriting.rewriter import Doubts, Rewriter
from synsem.text.documents import sentence_spans
from synsem.text.tokens import lower_tokens

SAMPLE = 4  # the baselines do one case in so many
PER_CONSTRUCTION = 150  # further outputs to calibrate on
# What the models that take an exemplar are given. A second one is for a source that has the first's form.
EXEMPLARS = {
    "passive": "The letter was opened by a clerk.",
    "active": "A clerk opened the letter.",
    "front": "In the morning, a clerk opened the letter.",
    "back": "A clerk opened the letter in the morning.",
    "question": "Did a clerk open the letter?",
    "statement": "A clerk opened the letter.",
    "cleft": "It was a clerk who opened the letter.",
    "dative": "A clerk gave the letter to the judge.",
    "particle": "A clerk picked the letter up.",
    "existential": "There was a clerk opening the letter.",
    "extraposed": "It is rude to open the letter.",
}
OTHER_WAY = {"dative": "A clerk gave the judge the letter.", "particle": "A clerk picked up the letter."}


class Output(NamedTuple):
    """A system's answer to a case. A refusal's text is the source."""

    case: Case
    text: str
    confidence: float | None = None
    doubts: Doubts | None = None

    @property
    def is_changed(self) -> bool:
        """Whether there is anything to judge."""
        return self.text != self.case.source

    @property
    def key(self) -> str:
        """Where its verdict is filed."""
        return verdict_key(self.case.to, self.case.source, self.text)


def rewriter_outputs(rewriter: Rewriter, cases: Sequence[Case], at_least: float = 0.0) -> list[Output]:
    """What `synsem.rewrite` gives for each case. Of several sentences, the least sure has the last word."""
    spans = [(i, *span) for i, case in enumerate(cases) for span in sentence_spans(case.source)]
    states = rewriter.read([cases[i].source[start:end] for i, start, end in spans])
    done = rewriter.apply(states, [cases[i].to for i, _, _ in spans], at_least)
    outputs = [Output(case, case.source) for case in cases]
    for (i, start, end), state in reversed([*zip(spans, done, strict=True)]):
        if state.applied and state.sentence:
            case, text, confidence, _ = outputs[i]
            if confidence is None or state.confidence < confidence:
                outputs[i] = Output(case, text, state.confidence, state.doubts)
            outputs[i] = outputs[i]._replace(text=text[:start] + state.sentence.text + text[end:])
    return outputs


def unchecked_outputs(rewriter: Rewriter, cases: Sequence[Case], *, heed: bool) -> list[Output]:
    """The rules' first draft, with no check. With `heed` off, their own conditions are ignored too."""
    trusting = replace(rewriter, heed=heed, weights=[50.0] + [0.0] * len(Doubts._fields))
    return [Output(o.case, o.text) for o in rewriter_outputs(trusting, cases)]


def transfer_outputs(name: str, cases: Sequence[Case], other_way: Sequence[bool]) -> list[Output]:
    """A shipped model's transfers to a fixed exemplar of each construction."""
    exemplars = [
        (OTHER_WAY if is_other else EXEMPLARS)[c.to] for c, is_other in zip(cases, other_way, strict=True)
    ]
    texts = load(name).transfer(content=[case.source for case in cases], syntax=exemplars)
    return [*map(Output, cases, texts)]


def calibration_outputs(rewriter: Rewriter, sentences: Sequence[str]) -> list[Output]:
    """The first rewrites of these sentences into each construction."""
    texts = [text for text in sentences if [*sentence_spans(text)] == [(0, len(text))]]
    found, states = [], rewriter.read(texts)
    for name in CONSTRUCTIONS:
        own: list[Output] = []
        for at in range(0, len(texts), PER_CONSTRUCTION):
            some = states[at : at + PER_CONSTRUCTION]
            own += [
                Output(Case("", name, text, True), done.sentence.text, done.confidence, done.doubts)
                for text, done in zip(texts[at:], rewriter.apply(some, [name] * len(some), 0), strict=False)
                if done.applied and done.sentence
            ]
            if len(own) >= PER_CONSTRUCTION:
                break
        found += own[:PER_CONSTRUCTION]
    return found


def fit_weights(outputs: Sequence[Output], verdicts: dict[str, int]) -> list[float]:
    """The logistic model of a right rewrite, from those of the outputs that were judged."""
    judged = [output for output in outputs if output.doubts and output.key in verdicts]
    model = LogisticRegression(C=10).fit([o.doubts for o in judged], [not verdicts[o.key] for o in judged])
    return [round(float(weight), 3) for weight in (*model.intercept_, *model.coef_[0])]


def as_items(outputs: Sequence[Output], verdicts: dict[str, int]) -> dict[str, list[Any]]:
    """Numbers for each case. `broken` is the rule that its rewrite breaks: 0 for none, -1 if not judged."""
    return {
        "to": [output.case.to for output in outputs],
        "fits": [output.case.fits for output in outputs],
        "changed": [output.is_changed for output in outputs],
        "confidence": [output.confidence and round(output.confidence, 4) for output in outputs],
        "broken": [verdicts.get(output.key, -1) if output.is_changed else None for output in outputs],
    }


def score_rewrites(outputs: Sequence[Output], verdicts: dict[str, int]) -> dict[str, float]:
    """Counts of cases. A rewrite that nobody judged counts as wrong."""
    right = [output for output in outputs if output.is_changed and verdicts.get(output.key) == 0]
    return {
        "changed": sum(output.is_changed for output in outputs),
        "right": len(right),
        "possible": sum(output.case.fits for output in outputs),
        "possible_and_right": sum(output.case.fits for output in right),
        "impossible": sum(not output.case.fits for output in outputs),
        "impossible_and_refused": sum(not output.case.fits and not output.is_changed for output in outputs),
        "unjudged": sum(output.is_changed and output.key not in verdicts for output in outputs),
    }


def reference_items(cases: Sequence[Case], texts: Sequence[str]) -> dict[str, list[bool]]:
    """What needs no reader: whether each output is one of the references, but for capitals and commas.

    An empty output is a refusal, and so is the source.
    """

    def plain(text: str) -> list[str]:
        return [token for token in lower_tokens(text) if token != ","]

    pairs = [*zip(cases, map(plain, texts), strict=True)]
    return {
        "fits": [case.fits for case in cases],
        "changed": [bool(text) and text != plain(case.source) for case, text in pairs],
        "matches": [text in map(plain, case.references) for case, text in pairs],
    }


def reliability(
    confidences: Sequence[float], right: Sequence[bool], bins: int = 10
) -> list[tuple[float, float, int]]:
    """The mean confidence, the share that is right and the count, in bins of equal size."""
    order = np.argsort(confidences, kind="stable")
    parts = [part for part in np.array_split(order, bins) if len(part)]
    return [(float(np.take(confidences, p).mean()), float(np.take(right, p).mean()), len(p)) for p in parts]


def calibration_error(confidences: Sequence[float], right: Sequence[bool]) -> float:
    """The expected calibration error, in points."""
    return 100 * sum(abs(said - found) * n for said, found, n in reliability(confidences, right)) / len(right)


# Whether the rewriter refuses what people dislike: DAIS's datives and BLiMP's passives.


BANDS = (0, 10, 20, 30, 40, 50, 101)  # of people's preference for the double object
PAIRS = 2000  # of DAIS's 5,000


def score_dais(rewriter: Rewriter, at_least: float) -> dict[str, Any]:
    """How often a sentence with "to" is turned into the double object, by how much people like that form."""
    table = pd.read_csv(io.BytesIO(read_file("dais/generated_pairs_with_results.csv")))
    table = table.sample(PAIRS, random_state=0)
    table["done"] = _is_done(rewriter, [f"{text}." for text in table["PDsentence"]], "dative", at_least)
    liked = table["BehavDOpreference"]
    bands = table.groupby(pd.cut(liked, BANDS, right=False, labels=BANDS[:-1]), observed=True)["done"]
    return {
        "bands": [[int(low), len(done), int(done.sum())] for low, done in bands],
        "preference_when_rewritten": round(liked[table["done"]].mean(), 1),
        "preference_when_refused": round(liked[~table["done"]].mean(), 1),
        "auc": round(roc_auc_score(table["done"], liked), 3),
    }


def score_blimp(rewriter: Rewriter, at_least: float) -> dict[str, int]:
    """How many good and bad passives with an agent are made active; and the same from active to passive.

    The active sources are the rules' own forced drafts, so that the bad ones have a verb with no passive.
    """
    with tarfile.open(fileobj=io.BytesIO(read_file("blimp/data.tar"))) as archive:
        file = archive.extractfile("data/passive_1.jsonl")
        pairs = [json.loads(line) for line in file or ()]
    counts = {"pairs": len(pairs)}
    forcing = Rewriter(rewriter.parser, rewriter.lexicon, rewriter.weights, heed=False)
    for kind in ("good", "bad"):
        texts = [pair[f"sentence_{kind}"] for pair in pairs]
        states, names = rewriter.read(texts), ["active"] * len(texts)
        counts[f"{kind}_made_active"] = sum(bool(s.applied) for s in rewriter.apply(states, names, at_least))
        forced = [s.sentence.text for s in forcing.apply(states, names, 0) if s.applied and s.sentence]
        counts[f"{kind}_actives"] = len(forced)
        counts[f"{kind}_made_passive"] = sum(_is_done(rewriter, forced, "passive", at_least))
    return counts


def _is_done(rewriter: Rewriter, texts: Sequence[str], name: str, at_least: float) -> list[bool]:
    return [
        bool(state.applied) for state in rewriter.apply(rewriter.read(texts), [name] * len(texts), at_least)
    ]


# Whether paraphrases help a classifier of intents that has only a few examples of each.


SHOTS, SEEDS, COPIES = (5, 10), range(5), 3

Paraphraser = Callable[[list[str]], list[list[str]]]


def intent_data(name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The training and test rows of "banking77" or "clinc150". No test text is left in training."""
    if name == "banking77":
        parts = [
            pd.read_csv(io.BytesIO(read_file(f"banking77/{s}.csv"))).to_numpy() for s in ("train", "test")
        ]
    else:
        stored = json.loads(read_file("clinc150/data_full.json"))
        parts = [stored["train"], stored["test"]]
    train, test = (pd.DataFrame(part, columns=["text", "label"]) for part in parts)
    return train[~train["text"].str.lower().str.strip().isin(test["text"].str.lower().str.strip())], test


def score_augmentation(train: pd.DataFrame, test: pd.DataFrame, paraphraser: Paraphraser) -> dict[str, Any]:
    """Each seed's accuracy, with and without paraphrases, on word n-grams and on MiniLM's vectors.

    An example shares its weight with its paraphrases, so both sides are regularised alike.
    """
    drawn = [train.groupby("label").sample(max(SHOTS), random_state=seed) for seed in SEEDS]
    texts = sorted({text for rows in drawn for text in rows["text"]})
    others = dict(zip(texts, paraphraser(texts), strict=True))
    vectors = _minilm_vectors([*texts, *(x for own in others.values() for x in own), *test["text"]])
    scores: dict[str, Any] = {"paraphrased": round(100 * np.mean([*map(bool, others.values())]), 1)}
    for shots in SHOTS:
        for rows in (each.groupby("label").head(shots) for each in drawn):
            for way in ("plain", "augmented"):
                groups = [[text, *others[text] * (way == "augmented")] for text in rows["text"]]
                own, sizes = [text for group in groups for text in group], np.array([*map(len, groups)])
                ngrams = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit(own)
                readers = {
                    "n-grams": ngrams.transform,
                    "MiniLM": lambda some: np.stack([vectors[t] for t in some]),
                }
                for features, read in readers.items():
                    model = LogisticRegression(C=30, max_iter=300, tol=1e-3)
                    model.fit(read(own), rows["label"].repeat(sizes), np.repeat(1 / sizes, sizes))
                    accuracy = round(100 * model.score(read(test["text"]), test["label"]), 2)
                    scores.setdefault(f"{features}/{shots}/{way}", []).append(accuracy)
    return scores


@torch.inference_mode()
def _minilm_vectors(texts: Sequence[str]) -> dict[str, Any]:
    from transformers import AutoModel, AutoTokenizer

    tokeniser: Any = AutoTokenizer.from_pretrained(MINILM)
    model, texts, vectors = AutoModel.from_pretrained(MINILM).eval(), sorted({*texts}, key=len), []
    for at in range(0, len(texts), 64):
        batch = tokeniser(texts[at : at + 64], padding=True, return_tensors="pt")
        summed = (model(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1)
        vectors += [*torch.nn.functional.normalize(summed).numpy()]
    return dict(zip(texts, vectors, strict=True))


# The rewriter's speed beside BART's `generate` and Loom's transfer, and its memory on a long file.


LINES = 100_000
BATCH = 32


def time_rewriting(cases: Sequence[Case]) -> dict[str, dict[str, float]]:
    """Sentences a second from raw text, on those of the cases that it does rewrite. Each round takes a fifth.

    `generate` is greedy, in float32, on batches of about one length, and stops at its batch's source length.
    """
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    def rewritten(some: Sequence[Case]) -> list[Case]:
        changed = []
        for name in EXEMPLARS:
            if own := [case for case in some if case.to == name]:
                done = rewrite([case.source for case in own], to=name)
                changed += [case for case, result in zip(own, done, strict=True) if result.changed]
        return changed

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
