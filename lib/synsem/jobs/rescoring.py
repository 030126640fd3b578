"""Scoring the shipped Loom again, after a change to a metric or to its search. Nothing is trained."""

import sys
from collections.abc import Collection

from synsem.corpora import loom_mix, snli
from synsem.corpora.controlled import BENCHMARKS, triples
from synsem.corpora.paraphrase_mix import REAL_BENCHMARKS
from synsem.corpora.rewrite_corpus import RewriteCorpus
from synsem.errors import InputError
from synsem.evaluation.controlled import score_controlled
from synsem.jobs.experiments import keep, prepare_process, real_records
from synsem.jobs.loom_scores import LIMITS, score_loom
from synsem.jobs.loom_study import GUEST_PROTOCOLS, SEARCH, score_searches
from synsem.jobs.lu_study import add_protocols
from synsem.jobs.scoring import add_scores
from synsem.jobs.settings import Settings
from synsem.jobs.shipping import MODEL_LIMITS, add_bllip_scores
from synsem.models.registry import load
from synsem.nn.trainable import SHIPPED
from synsem.storage import write_atomically
from synsem.training.cards import card
from synsem.training.records import Record


def rescore_loom(settings: Settings, only: Collection[str] = ()) -> list[Record]:
    """Renew these protocols, or all, in the records of the shipped Loom and of its copying baseline.

    The training set is not built: all that is needed of it, which pairs are clean, is in the records.
    """
    prepare_process(settings)
    records = {(record.kind, record.model, record.corpus): record for record in real_records(settings)}
    try:
        own, copying = (
            records["shipped", "loom", loom_mix.NAME],
            records["baseline", "copy-content", loom_mix.NAME],
        )
        guest = records["guest", "loom", "snli-partial"]
    except KeyError:
        raise InputError("outputs/records lacks the records of the shipped Loom") from None
    known = sorted({key.partition("/")[0] for record in (own, guest) for key in record.scores})
    if strange := set(only) - {*known, "transfer-bllip", "fluency"}:
        raise InputError(f"unknown protocol {min(strange)!r}: choose from {', '.join(known)}")
    orders = [[*record.scores] for record in (own, copying, guest)]
    for record in (own, copying, guest):
        record.scores = {k: v for k, v in record.scores.items() if only and k.partition("/")[0] not in only}

    model, sentences = load("loom"), snli.snli_partial()
    corpus = RewriteCorpus(own.corpus, loom_mix.TERMS, [], [], lambda: sentences, REAL_BENCHMARKS)
    score_loom(model, own, corpus, settings.fluency, ("dev", "test"))
    add_bllip_scores(own, model, sentences)
    for name in BENCHMARKS:
        if (key := f"{name}/test") not in copying.scores:
            rows, clean = triples(name, "test"), copying.items[key]["clean"]
            add_scores(copying, key, score_controlled(rows, [row.source for row in rows], (), clean=clean))
    add_protocols(settings, guest, model, sentences, GUEST_PROTOCOLS)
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
