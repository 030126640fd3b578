"""Whether paraphrases help a classifier of intents that has only a few examples of each."""

import io
import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from synsem.corpora.files import read_bytes
from synsem.evaluation.speed import MINILM

SHOTS, SEEDS, COPIES = (5, 10), range(5), 3

Paraphraser = Callable[[list[str]], list[list[str]]]


def intent_data(name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The training and test rows of "banking77" or "clinc150". No test text is left in training."""
    if name == "banking77":
        parts = [
            pd.read_csv(io.BytesIO(read_bytes(f"banking77/{s}.csv"))).to_numpy() for s in ("train", "test")
        ]
    else:
        stored = json.loads(read_bytes("clinc150/data_full.json"))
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
