"""Loom's experiments beyond its own record: ablations, baselines, and the thesis's other protocols."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from synsem.corpora.controlled import BENCHMARKS, triples
from synsem.corpora.corpus import Corpus
from synsem.corpora.registry import load_corpus, load_rewrite_corpus
from synsem.corpora.slices import split_name
from synsem.evaluation import loom_rows
from synsem.evaluation.challenges import score_details, score_roles
from synsem.evaluation.controlled import score_controlled
from synsem.evaluation.fluency import score_fluency
from synsem.evaluation.pairs import Pairs, transfer_pairs
from synsem.evaluation.rows import Row
from synsem.evaluation.strength import score_briefly
from synsem.jobs.experiments import corpus_for, keep, store_scores, train_model
from synsem.jobs.loom_scores import trained_on
from synsem.jobs.lu_study import add_protocols
from synsem.jobs.scoring import add_scores
from synsem.jobs.settings import Settings
from synsem.models.loom.model import STRENGTH
from synsem.models.loom.weaving import KEEPING, Recipe
from synsem.models.registry import load
from synsem.training.records import Record

ABLATION = "ablation/dev"
SEARCH = "search/dev"
GUEST_PROTOCOLS = ("probes", "clusters", "generation")


def run_study(settings: Settings) -> list[Record]:
    """All of these records if the settings ask for the full study, and else none."""
    if not settings.full_study:
        return []
    return [score_copying(settings), score_guest(settings), *ablate_lessons(settings)]


def score_copying(settings: Settings) -> Record:
    """What leaving the source as it is scores on the controlled benchmarks."""
    corpus = load_rewrite_corpus(settings.rewrites)
    record = Record(f"copy-content_{corpus.name}", "baseline", "copy-content", corpus.name, corpus.digest)
    known = trained_on(corpus)
    for name in BENCHMARKS:
        rows = triples(name, "test")[: split_name(corpus.name)[1]]
        add_scores(record, f"{name}/test", score_controlled(rows, [row.source for row in rows], known))
    keep(settings, record)
    return record


def score_guest(settings: Settings) -> Record:
    """The shipped Loom on the thesis's other protocols, and with each part of its search taken out."""
    model, corpus = load("loom"), load_corpus(settings.corpus)
    record = Record(f"loom_guest_{corpus.name}", "guest", "loom", corpus.name, corpus.digest)
    add_protocols(settings, record, model, corpus, GUEST_PROTOCOLS)
    record.scores[SEARCH] = score_searches(model, corpus, fluency=settings.fluency)
    keep(settings, record)
    return record


def score_searches(model: Any, corpus: Corpus, *, fluency: bool) -> dict[str, dict[str, float]]:
    """The scores of each ablation of the search."""
    return {
        name: score_ablation(model, corpus, recipe, fluency=fluency)
        for name, recipe in loom_rows.SEARCHES.items()
    }


def ablate_lessons(settings: Settings, rows: Iterable[Row] = loom_rows.LESSONS) -> list[Record]:
    """Short runs, which never see test."""
    training, corpus, records = settings.configs("loom")[1], corpus_for(settings, "loom"), []
    for row in rows:
        changes = {"steps": max(1, round(loom_rows.SHORT * training.steps)), "validations": 1, **row.changes}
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
    pairs = Pairs(*(side[: loom_rows.PAIRS] for side in transfer_pairs(corpus, "dev")))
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
