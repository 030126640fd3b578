"""The rows of a study: named changes to a model's settings, and how they are run and scored."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from synsem.lab.corpora.registry import load_corpus, sliced_like
from synsem.lab.evaluation.families import SPLITS
from synsem.lab.evaluation.generation import REAL
from synsem.lab.evaluation.protocols import PROTOCOLS, score_missing
from synsem.lab.experiments.runner import baseline_record, corpus_for, run_scored, store_scores
from synsem.lab.experiments.settings import Settings
from synsem.models.base import SentenceModel
from synsem.models.registry import model_class
from synsem.training.records import Record
from synsem.training.runs import Run


class Row(NamedTuple):
    """A named system. A headline row runs with every seed, and the rest with the first."""

    name: str
    model: str
    changes: Mapping[str, Any]
    headline: bool = False
    corpus: str | None = None  # if not the settings' own
    protocols: tuple[str, ...] = ()  # beyond those that every model of its family is scored on
    published: str | None = None  # its key among the published figures, if not its name
    replicates: bool = False  # it has a paper's sizes, and the budget of the profile's `replication`
    like: tuple[str, ...] = ()  # the published tables whose settings it has; it stands beside no others
    length: int = 1  # times the budget's steps
    title: str = ""  # in tables, if not its name

    def doubled(self) -> "Row":
        """Its first seed at twice the length, which shows how far it is from converging."""
        name = f"{self.name}, twice as long"
        return self._replace(name=name, headline=False, protocols=(), like=(), length=2, title="")


GENERATION = "generation"


def row_settings(settings: Settings, row: Row) -> Settings:
    """The settings that a row's changes go over."""
    name = sliced_like(row.corpus, settings.corpus) if row.corpus else settings.corpus
    local = settings.replicating() if row.replicates else settings
    return local.replace(corpus=name, fluency=settings.fluency and "fluency" in row.protocols)


def row_changes(settings: Settings, row: Row) -> dict[str, Any]:
    """What a row changes in its model's settings. For a tuned row, `study` has the last word."""
    if not row.replicates:
        changes = {**row.changes, **(settings.study_of(row.model)[1] if learns_from_trees(row) else {})}
        if row.length > 1:
            changes["steps"] = row.length * settings.configs(row.model, **changes)[1].steps
        return changes
    config, training = row_settings(settings, row).configs(row.model, **row.changes)
    return (
        config.model_dump() | training.model_dump(exclude={"seed"}) | {"steps": row.length * training.steps}
    )


def row_seeds(settings: Settings, row: Row) -> tuple[int, ...]:
    """All of them for a headline row, and else the first."""
    local = row_settings(settings, row)
    seeds = local.study_of(row.model)[0] if learns_from_trees(row) else local.seeds_of(row.model)
    return seeds[: None if row.headline else 1]


def learns_from_trees(row: Row) -> bool:
    """Whether it is a row of the thesis, and not of Li et al."""
    return model_class(row.model).learns_from == "sentences"


def run_row(
    settings: Settings,
    row: Row,
    *,
    protocols: Sequence[str] | None = None,
    seeds: Sequence[int] = (),
    splits: Sequence[str] = (),
) -> list[Run[SentenceModel]]:
    """A row's runs, trained if need be, and scored: on its own protocols, unless some are named."""
    splits = splits or (["test"] if learns_from_trees(row) else SPLITS)
    protocols = row.protocols if protocols is None else protocols
    local, changes = row_settings(settings, row), row_changes(settings, row)
    seeds = seeds or row_seeds(settings, row)
    runs = [run_scored(local, row.model, splits=splits, row=row.name, seed=s, **changes) for s in seeds]
    corpus = corpus_for(local, row.model)
    for run in runs:
        add_protocols(settings, run.record, run.model, corpus, protocols if "test" in splits else ())
        store_scores(local, run, corpus)
    return runs


def add_protocols(
    settings: Settings, record: Record, model: SentenceModel, corpus: Any, protocols: Sequence[str]
) -> None:
    """Add the test scores of those protocols that the record lacks. Fluency is scored with transfer."""
    known = (name for name in protocols if name in PROTOCOLS and name != "fluency")
    score_missing(record, model, corpus, known, fluency=settings.fluency)


def run_study(
    settings: Settings, rows: Iterable[Row], *, protocols: Sequence[str] | None = None
) -> list[Record]:
    """The records of all these rows if the settings ask for the full study, and else none."""
    wanted = rows if settings.full_study else ()
    return [run.record for row in wanted for run in run_row(settings, row, protocols=protocols)]


def score_real(settings: Settings) -> Record:
    """What the corpus's own sentences score as samples."""
    corpus = load_corpus(settings.corpus)
    with baseline_record(settings, REAL, corpus, corpus.digest) as record:
        score_missing(record, None, corpus, [GENERATION], fluency=settings.fluency)
    return record
