"""The races of the tools that run after training: tree distance, parsing, decoding and encoding."""

import subprocess
import sys
from collections.abc import Sequence
from typing import Any

import torch
from nltk import Tree

from synsem.corpora.corpus import Sentence
from synsem.evaluation.racing import ROUNDS as ROUNDS
from synsem.evaluation.racing import Work as Work
from synsem.evaluation.racing import race as race
from synsem.evaluation.training_speed import PLAIN_STEPS as PLAIN_STEPS
from synsem.evaluation.training_speed import time_training as time_training
from synsem.models.base import Latents
from synsem.models.registry import load
from synsem.parsing.bllip import parse_with_bllip
from synsem.parsing.parse import parse
from synsem.trees.brackets import read_tree
from synsem.trees.distance import flatten_trees, paired_distances, reference_distance, tree_distances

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
