"""Measuring the detectors, the search and the restyling on real text."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from copy import copy
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy.sparse import vstack
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score
from sklearn.pipeline import make_pipeline

from synsem.data import digest
from synsem.lab.corpora.bodies import body_of_text
from synsem.lab.corpora.prose import Case, ewt_treebank, verdicts
from synsem.lab.experiments.settings import Settings
from synsem.lab.studies.rewriter.protocols import Output, score_rewrites
from synsem.lab.studies.rewriter.runs import ask_for_verdicts, keep_record
from synsem.lab.studies.style.gold import FRONTED_CLAUSE, confirmed
from synsem.metrics.statistics import unit
from synsem.models.registry import load, shipped_models
from synsem.parsing.parse import parse
from synsem.rewriting.calls import rewrite
from synsem.rewriting.detection import NAMES
from synsem.rewriting.restyling import MOVES, restyle
from synsem.rewriting.rewriter import shipped_rewriter
from synsem.rewriting.searching import Index, search
from synsem.rewriting.styles import style
from synsem.training.devices import hardware
from synsem.training.records import Record
from synsem.trees.templates import template

TOP = 20
QUERIES = {
    "passive": (
        "The letter was opened by a clerk.",
        "Our bags were searched twice.",
        "The bridge has been closed since May.",
        "Nobody was hurt.",
        "These forms must be signed in ink.",
    ),
    "question": (
        "Did the clerk open the letter?",
        "Where do herons nest?",
        "Is this seat free?",
        "What should I bring to the picnic?",
        "Can you lend me a ladder?",
    ),
    FRONTED_CLAUSE: (
        "When the tide is in, we swim.",
        "If the fuse blows, call the landlord.",
        "Although it was late, the shop was full.",
        "After we had eaten, Uma washed the pans.",
        "Because the road is narrow, lorries avoid it.",
    ),
}
PAIRS = (
    ("Austen", "inaugural addresses"),
    ("Melville", "Carroll"),
    ("fiction", "academic"),
    ("news", "fiction"),
    ("how-to", "biographies"),
)
SAMPLE = 400  # sentences of a document, and of a style
SIZES = (100_000, 1_000_000)


def measure_style(settings: Settings, name: str) -> Path:
    """Run one of `STUDIES` with one thread, and keep its record."""
    torch.set_num_threads(1)
    record = Record(f"style_{name}", "style", "style", name, "", hardware=hardware(torch.device("cpu")))
    record.scores = STUDIES[name](settings)
    return keep_record(settings, record)


def score_finding(split: str) -> dict[str, Any]:
    """Against EWT's manual annotation: each detector, and the top of each search by example."""
    sentences = [*ewt_treebank(split)]
    gold, index = pd.DataFrame(map(confirmed, sentences)), Index(sentence.text for sentence in sentences)
    scores: dict[str, Any] = {f"detection/{split}": {"sentences": len(gold)}}
    for name in gold.columns.intersection(NAMES):
        found = index.syntax[0][:, NAMES.index(name)]
        figures = precision_recall_fscore_support(gold[name], found, average="binary", zero_division=0)[:3]
        named = zip(("precision", "recall", "f1"), np.round(100 * np.array(figures), 1).tolist(), strict=True)
        scores[f"detection/{split}"][name] = dict(named, cases=int(gold[name].sum()))

    def by_vectors(name: str) -> Callable[[str], Any]:
        model = load(name)
        pool = unit(model.encode_space(index.sentences, "syntax"))
        return lambda query: np.argsort(-pool @ model.encode_space([query], "syntax")[0])[:TOP]

    systems = {"search": lambda query: search(index, like=query, k=TOP).index}
    systems |= {name: by_vectors(name) for name in shipped_models()}
    scores[f"search/{split}"] = {
        system: {name: np.mean([gold[name][top(q)].mean() for q in own]) for name, own in QUERIES.items()}
        for system, top in systems.items()
    } | {"random": gold[[*QUERIES]].mean().to_dict()}
    return scores


def score_restyling(source: str, target: str) -> tuple[dict[str, Any], list[Output]]:
    """A sample of one body of text, rewritten towards the style of a sample of another."""
    ours, theirs = (
        sorted({*body_of_text(name)}, key=lambda text: digest([text])) for name in (source, target)
    )
    document, wanted = ours[:SAMPLE], style(theirs[:SAMPLE], name=target, markdown=False)
    done = rewrite(document, like=wanted, markdown=False)
    rates = done[0].rates.loc[[*MOVES]]
    unchecked = restyle(shipped_rewriter(), document, wanted, 0, stilted=True)[1].loc[[*MOVES]]
    changed = [each for each in done if each.changed]
    judge = syntax_judge(ours[SAMPLE:], theirs[SAMPLE:])
    before, after, real = map(judge, (document, [each.text for each in done], theirs[:SAMPLE]))
    scores = {
        "sentences": len(document),
        **{f"gap_{when}": float((rates[when] - rates["style"]).abs().sum()) for when in ("before", "after")},
        "gap_unchecked": float((unchecked["after"] - unchecked["style"]).abs().sum()),
        "rates": rates[["before", "after", "style"]].round(4).to_dict("index"),
        "judge_auc": roc_auc_score([0] * len(before) + [1] * len(real), [*before, *real]),
        "judge_before": float(before.mean()),
        "judge_after": float(after.mean()),
        "judge_target": float(real.mean()),
        "judge_nearer": int((after > before).sum()),
    }
    return scores, [Output(Case("", each.applied[0], each.source, True), each.text) for each in changed]


def syntax_judge(ours: Sequence[str], theirs: Sequence[str]) -> Callable[[Sequence[str]], Any]:
    """The chance that a sentence is theirs, from the grammar rules that the quick parser finds in it.

    It sees no word, and that parser shares nothing with the rewriter.
    """

    def rules(texts: Sequence[str]) -> list[Counter[str]]:
        return [Counter(map(str, template(tree).productions())) for tree in parse(texts)]

    ours, theirs = ours[: 5 * SAMPLE], theirs[: 5 * SAMPLE]
    model = make_pipeline(DictVectorizer(), LogisticRegression(C=0.3, class_weight="balanced", max_iter=500))
    model.fit(rules([*ours, *theirs]), [0] * len(ours) + [1] * len(theirs))
    return lambda texts: model.predict_proba(rules(texts))[:, 1]


def _restyle_pairs(settings: Settings) -> dict[str, Any]:
    scores, everything = {}, []
    for source, target in PAIRS:
        found, outputs = score_restyling(source, target)
        scores[f"restyling/{source} to {target}"] = found | score_rewrites(outputs, verdicts())
        everything += outputs
    ask_for_verdicts(settings, everything)
    return scores


def _time_search(_: Settings) -> dict[str, Any]:
    """Preparing is timed on real sentences, whose prepared rows are then repeated to each size."""
    small = Index(sentence.text for sentence in ewt_treebank("dev"))
    search(["The models are opened first."], has="passive")
    start = time.perf_counter()
    has, rules, trees = small.syntax
    scores: dict[str, Any] = {
        "preparing": {"sentences_per_second": len(small) / (time.perf_counter() - start)}
    }
    queries = {"like": QUERIES["passive"][0], "has": "passive", "template": "(S SBAR , NP VP .)"}
    for size in SIZES:
        times, index = -(-size // len(small)), copy(small)
        index.sentences = (small.sentences * times)[:size]
        flags, counts = np.tile(has, (times, 1))[:size], vstack([rules] * times, "csr")[:size]
        templates = (trees * times)[:size]
        index.syntax = flags, counts, templates
        in_arrays = sum(array.nbytes for array in (flags, counts.data, counts.indices, counts.indptr))
        row = {"megabytes": (in_arrays + sum(map(str.__sizeof__, templates))) / 1e6}
        for kind, query in queries.items():
            laps = []
            for _lap in range(3):
                start = time.perf_counter()
                search(index, **{kind: query})  # type: ignore[arg-type]
                laps.append(time.perf_counter() - start)
            row[kind] = float(np.median(laps))
        scores[f"searching/{size}"] = row
    return scores


STUDIES: dict[str, Callable[[Settings], dict[str, Any]]] = {
    "finding": lambda _: score_finding("test"),
    "restyling": _restyle_pairs,
    "search-speed": _time_search,
}
