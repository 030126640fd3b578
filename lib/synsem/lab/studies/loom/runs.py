"""Loom's experiments beyond its own record: ablations, baselines, and the thesis's other protocols."""

import sys
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any

from synsem.data import RESTATED, Corpus, RewriteCorpus
from synsem.errors import InputError
from synsem.lab.corpora import loom_mix, sentence_corpora as snli
from synsem.lab.corpora.benchmarks import BENCHMARKS
from synsem.lab.corpora.pair_corpora import REAL_BENCHMARKS
from synsem.lab.corpora.registry import load_corpus, load_rewrite_corpus
from synsem.lab.evaluation.controlled import score_briefly, score_details, score_roles
from synsem.lab.evaluation.families import LIMITS, score_loom
from synsem.lab.evaluation.generation import score_fluency
from synsem.lab.evaluation.protocols import score_missing
from synsem.lab.evaluation.transfer import Pairs, transfer_pairs
from synsem.lab.experiments.rows import Row
from synsem.lab.experiments.runner import (
    corpus_for,
    keep,
    prepare_process,
    real_records,
    store_scores,
    train_model,
)
from synsem.lab.experiments.settings import Settings
from synsem.lab.experiments.shipping import MODEL_LIMITS
from synsem.models.loom.lessons import View
from synsem.models.loom.model import STRENGTH
from synsem.models.loom.search import Steering
from synsem.models.loom.weaving import KEEPING, Recipe, Way
from synsem.models.registry import load
from synsem.nn.trainable import SHIPPED
from synsem.storage import write_atomically
from synsem.training.records import Record
from synsem.training.runs import card

PAIRS = 250  # of the dev pairs
SHORT = 0.04  # of the full run's steps

_WEIGHTS = KEEPING.weights
SEARCHES = {  # ablations on the shipped weights
    "Loom": KEEPING,
    "one greedy draft, no choice": KEEPING._replace(ways=[Way(View.LOOSE)], width=1, offers_source=False),
    "no steering": KEEPING._replace(steering=Steering(0, 0, 0)),
    "ordered view only": KEEPING._replace(ways=[way for way in KEEPING.ways if way.view == View.ORDERED]),
    "no language model": KEEPING._replace(weights=_WEIGHTS._replace(surprise=0, length=0)),
    "no check of details, roles or phrases": KEEPING._replace(
        weights=_WEIGHTS._replace(details=0, roles=0, links=0, torn=0)
    ),
}
LESSONS = (  # ablations on short runs
    Row("Loom, short", "loom", {}),
    Row("Loom, short, no mismatch", "loom", {"mismatch": False}),
    Row("Loom, short, no roles or restated clauses", "loom", {"roles": False, "repeats": {RESTATED: 1e-9}}),
)

ABLATION = "ablation/dev"
SEARCH = "search/dev"
GUEST_PROTOCOLS = ("probes", "clusters", "generation")
_COPIER = SimpleNamespace(transfer=lambda content, **_: content)


def run_study(settings: Settings) -> list[Record]:
    """All of these records if the settings ask for the full study, and else none."""
    if not settings.full_study:
        return []
    return [score_copying(settings), score_guest(settings), *ablate_lessons(settings)]


def score_copying(settings: Settings) -> Record:
    """What leaving the source as it is scores on the controlled benchmarks."""
    corpus = load_rewrite_corpus(settings.rewrites)
    record = Record(f"copy-content_{corpus.name}", "baseline", "copy-content", corpus.name, corpus.digest)
    score_missing(record, _COPIER, corpus, BENCHMARKS)
    keep(settings, record)
    return record


def score_guest(settings: Settings) -> Record:
    """The shipped Loom on the thesis's other protocols, and with each part of its search taken out."""
    model, corpus = load("loom"), load_corpus(settings.corpus)
    record = Record(f"loom_guest_{corpus.name}", "guest", "loom", corpus.name, corpus.digest)
    score_missing(record, model, corpus, GUEST_PROTOCOLS, fluency=settings.fluency)
    record.scores[SEARCH] = score_searches(model, corpus, fluency=settings.fluency)
    keep(settings, record)
    return record


def score_searches(model: Any, corpus: Corpus, *, fluency: bool) -> dict[str, dict[str, float]]:
    """The scores of each ablation of the search."""
    return {name: score_ablation(model, corpus, recipe, fluency=fluency) for name, recipe in SEARCHES.items()}


def ablate_lessons(settings: Settings, rows: Iterable[Row] = LESSONS) -> list[Record]:
    """Short runs, which never see test."""
    training, corpus, records = settings.configs("loom")[1], corpus_for(settings, "loom"), []
    for row in rows:
        changes = {"steps": max(1, round(SHORT * training.steps)), "validations": 1, **row.changes}
        changes["repeats"] = training.repeats | row.changes.get("repeats", {})
        run = train_model(settings, "loom", **changes)
        if ABLATION not in run.record.scores:
            sentences = load_rewrite_corpus(settings.rewrites).sentences()
            run.record.scores[ABLATION] = score_ablation(run.model, sentences, fluency=settings.fluency)
        run.record.rows = [row.name]
        store_scores(settings, run, corpus)
        records.append(run.record)
    return records


def score_ablation(
    model: Any, corpus: Corpus, recipe: Recipe = KEEPING, *, fluency: bool = False
) -> dict[str, float]:
    """Transfer on some dev pairs, and the dev sets of details and roles."""
    transfer = partial(_transfer, model, recipe)
    pairs = Pairs(*(side[:PAIRS] for side in transfer_pairs(corpus, "dev")))
    content, syntax = pairs.texts()
    outputs = transfer(content=content, syntax=syntax)
    scores = score_briefly(pairs, outputs)
    scores["details"] = score_details(transfer, "dev").scores["kept"]
    scores["roles"] = score_roles(transfer, "dev").scores["right"]
    if fluency:
        scores["fluency"] = score_fluency(outputs, content).scores["fluency"]
    return {name: round(value, 4) for name, value in scores.items()}


def _transfer(model: Any, recipe: Recipe, *, content: Sequence[str], syntax: Sequence[str]) -> list[str]:
    z = model.encode(content)._replace(syntax=model.encode(syntax).syntax)
    return model.decode_along(z, [STRENGTH], recipe)[0]


# Scoring the shipped Loom again, after a change to a metric or to its search. Nothing is trained.


def rescore_loom(settings: Settings, only: Collection[str] = ()) -> list[Record]:
    """Renew these protocols, or all, in the records of the shipped Loom and of its copying baseline.

    The training set is not built: all that is needed of it, which pairs are clean, is in the records.
    """
    prepare_process(settings)
    records = {(record.kind, record.model, record.corpus): record for record in real_records(settings)}
    try:
        own = records["shipped", "loom", loom_mix.NAME]
        copying = records["baseline", "copy-content", loom_mix.NAME]
        guest = records["guest", "loom", "snli-partial"]
    except KeyError:
        raise InputError("outputs/records lacks the records of the shipped Loom") from None
    known = {key.partition("/")[0] for r in (own, guest) for key in r.scores} | {"transfer-bllip", "fluency"}
    if strange := set(only) - known:
        raise InputError(f"unknown protocol {min(strange)!r}: choose from {', '.join(sorted(known))}")
    orders = [[*record.scores] for record in (own, copying, guest)]
    for record in (own, copying, guest):
        record.scores = {k: v for k, v in record.scores.items() if only and k.partition("/")[0] not in only}

    model, sentences = load("loom"), snli.snli_partial()
    corpus = RewriteCorpus(own.corpus, loom_mix.TERMS, [], [], lambda: sentences, REAL_BENCHMARKS)
    score_loom(model, own, corpus, settings.fluency, ("dev", "test"))
    score_missing(own, model, corpus, ["transfer-bllip"])
    score_missing(copying, _COPIER, corpus, BENCHMARKS)
    score_missing(guest, model, sentences, GUEST_PROTOCOLS, fluency=settings.fluency)
    if SEARCH not in guest.scores:
        guest.scores[SEARCH] = score_searches(model, sentences, fluency=settings.fluency)

    for record, order in zip((own, copying, guest), orders, strict=True):
        if lost := [key for key in order if key not in record.scores]:
            sys.stderr.write(f"{record.name} loses {', '.join(lost)}, whose judge is off or not installed.\n")
        record.scores = {key: record.scores[key] for key in order if key not in lost} | record.scores
        keep(settings, record)
    if settings.keep_records:
        write_atomically(SHIPPED / "loom" / "card.md", card(own, corpus, (*LIMITS, *MODEL_LIMITS)).encode())
    return [own, copying, guest]
