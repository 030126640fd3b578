"""Running the experiments of Li et al.: the rows of their tables, our ablations, and the sweeps."""

from collections.abc import Iterable, Sequence
from typing import Any

from synsem.corpora.registry import load_pair_corpus
from synsem.evaluation.components import score_components
from synsem.evaluation.corpus_statistics import pair_statistics
from synsem.evaluation.li_rows import Row, shortened
from synsem.evaluation.neighbours import REFERENCES, lengths_of, score_reference
from synsem.evaluation.similarity import FLOORS, CharacterGrams, score_similarity
from synsem.jobs.experiments import keep, run_scored, store_scores
from synsem.jobs.families import SPLITS, add_scores, score_vectors
from synsem.jobs.lu_study import row_changes, row_seeds, row_settings
from synsem.jobs.settings import Settings
from synsem.models.base import SentenceModel
from synsem.models.registry import load
from synsem.models import vgvae
from synsem.training.records import Record
from synsem.training.runs import Run, training_sentences, untrained


def run_row(
    settings: Settings, row: Row, *, splits: Sequence[str] = SPLITS, seeds: Sequence[int] = ()
) -> list[Run[SentenceModel]]:
    """A row's runs, trained if need be, and scored."""
    local, changes = row_settings(settings, row), row_changes(settings, row)
    seeds = seeds or row_seeds(settings, row)
    runs = [run_scored(local, row.model, splits=splits, row=row.name, seed=seed, **changes) for seed in seeds]
    corpus = load_pair_corpus(settings.paraphrases)
    for run in runs:
        if isinstance(run.model, vgvae.VGVAE) and "components" in row.protocols:
            queries = corpus.benchmarks.neighbours(splits[-1]).queries
            add_scores(run.record, f"components/{splits[-1]}", score_components(run.model, queries))
            store_scores(local, run, corpus)
    return runs


def run_study(settings: Settings, rows: Iterable[Row]) -> list[Record]:
    """The records of all these rows if the settings ask for the full study, and else none."""
    return [run.record for row in rows if settings.full_study for run in run_row(settings, row)]


def run_short(settings: Settings, rows: Iterable[Row]) -> list[Record]:
    """The same for short runs, which never see test."""
    steps = settings.configs("decvae")[1].steps
    short = [shortened(row, steps) for row in rows if settings.full_study]
    return [run.record for row in short for run in run_row(settings, row, splits=["dev"])]


def score_guest(settings: Settings, name: str) -> Record:
    """A shipped model that learnt from no paraphrases, on the paraphrase corpus's test sets."""
    corpus = load_pair_corpus(settings.paraphrases)
    record = Record(f"{name}_guest_{corpus.name}", "guest", name, corpus.name, corpus.digest)
    score_vectors(load(name), record, corpus.benchmarks, ["test"])
    keep(settings, record)
    return record


def score_references(settings: Settings) -> list[Record]:
    """What a random neighbour and the best possible one score."""
    corpus, records = load_pair_corpus(settings.paraphrases), []
    for name in REFERENCES:
        record = Record(f"{name}_{corpus.name}", "baseline", name, corpus.name, corpus.digest)
        add_scores(record, "neighbours/test", score_reference(name, lengths_of(corpus.benchmarks, "test")))
        keep(settings, record)
        records.append(record)
    return records


def score_floors(settings: Settings) -> list[Record]:
    """How well similarity is rated with no training at all."""
    corpus, config = load_pair_corpus(settings.paraphrases), settings.configs("vgvae")[0]
    encoders: list[Any] = [
        untrained(vgvae.VGVAE, config, training_sentences(corpus, config)).eval(),
        CharacterGrams(),
    ]
    records = [
        Record(f"{name}_{corpus.name}", "baseline", name, corpus.name, corpus.digest) for name in FLOORS
    ]
    for record, encoder in zip(records, encoders, strict=True):
        add_scores(record, "similarity/test", score_similarity(encoder, corpus.benchmarks.similarity("test")))
        keep(settings, record)
    return records


def describe_pairs(settings: Settings) -> Record:
    """The record of the settings' paraphrase corpus."""
    corpus = load_pair_corpus(settings.paraphrases)
    record = Record(
        f"pairs_{corpus.name}", "corpus", "", corpus.name, corpus.digest, scores=pair_statistics(corpus)
    )
    keep(settings, record)
    return record
