"""The tables of Li et al., and of the experiments that we add, from records."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from synsem.data import Rated
from synsem.lab.corpora.registry import whole_name
from synsem.lab.evaluation.differences import NEIGHBOURS, SIMILARITY
from synsem.lab.evaluation.neighbours import REFERENCES, UNPAIRED, nearest_sentences, nearest_words
from synsem.lab.evaluation.similarity import FLOORS, pair_cosines
from synsem.lab.experiments.rows import Row
from synsem.lab.studies.decvae.rows import (
    ABLATIONS,
    COMPONENT_ROWS,
    DECVAE,
    SHIPPING_ROWS,
    SPECIALISED,
    TABLE_ROWS,
    VGVAE,
)
from synsem.lab.studies.published import published_by_li
from synsem.lab.views.runs import System, about, named_systems, systems
from synsem.lab.views.scores import Column, score_table
from synsem.lab.views.table import Table, number_cell
from synsem.models.base import SentenceModel
from synsem.training.records import Record

PUBLISHED = "published (Li et al. 2021)"
ROWS = (*TABLE_ROWS, *SHIPPING_ROWS)
SIMILARITY_COLUMNS = {
    "content_benchmark": ("content", "STS-B"),
    "content_average": ("content", "2012-16"),
    "syntax_benchmark": ("syntax", "STS-B"),
    "syntax_average": ("syntax", "2012-16"),
}
NEIGHBOUR_COLUMNS = {
    "content_f1": ("F1", "content"),
    "syntax_f1": ("F1", "syntax"),
    "content_tags": ("tags", "content"),
    "syntax_tags": ("tags", "syntax"),
}


def other_systems(records: Iterable[Record], key: str = SIMILARITY) -> list[System]:
    """The shipped models, those of the other paper included."""
    return systems((record for record in records if record.kind in ("shipped", "guest")), key)


def similarity_table(records: Sequence[Record], rows: Iterable[Row] | None = None) -> Table:
    """Table 1. With no `rows`, every row and then the shipped models."""
    found = named_systems(records, rows or ROWS) + (other_systems(records) if rows is None else [])
    found += [System(FLOORS[r.model], [r]) for r in records if r.model in FLOORS and found]
    note = "Pearson's r × 100. Content should be high, and syntax near 0." + _stand_in(found)
    return _beside_published(found, "similarity", SIMILARITY_COLUMNS, note)


def neighbour_table(records: Sequence[Record]) -> Table:
    """Table 2: every row, and then the shipped models."""
    found = named_systems(records, ROWS, NEIGHBOURS) + other_systems(records, NEIGHBOURS)
    several = len({record.corpus for record in records if record.model in REFERENCES}) > 1
    references = [
        f"{REFERENCES[r.model]} scores {s['reference_f1']:.1f} and {s['reference_tags']:.1f}"
        f"{f' on {r.corpus}' * several}."
        for r in records
        if r.model in REFERENCES and (s := r.scores[NEIGHBOURS])
    ]
    note = " ".join(["Bracket F1 and tagging accuracy, in percent. Syntax should be high.", *references])
    return _beside_published(found, "neighbours", NEIGHBOUR_COLUMNS, note)


def shipped_table(records: Sequence[Record]) -> Table:
    """The shipped models of both papers, in brief."""
    return summary_table(other_systems(records))


def summary_table(found: Sequence[System]) -> Table:
    """Both protocols in brief."""
    columns = {
        "STS-B: content": Column(SIMILARITY, "content_benchmark", blank=""),
        "STS-B: syntax": Column(SIMILARITY, "syntax_benchmark", blank=""),
        "neighbour F1: content": Column(NEIGHBOURS, "content_f1", blank=""),
        "neighbour F1: syntax": Column(NEIGHBOURS, "syntax_f1", blank=""),
        "F1 gap": Column(NEIGHBOURS, f1_gap),
        "F1 gap, no paraphrases": Column(NEIGHBOURS, lambda s: f1_gap(s, f"_{UNPAIRED}")),
    }
    note = (
        "The gap is syntax less content; the last column takes each query's own paraphrase out of the pool."
    )
    return score_table(found, columns, f"{about(found, 'test')} {note}{_stand_in(found)}")


def ablation_table(records: Sequence[Record]) -> Table:
    """The full DecVAE, the same with one part taken out, and VGVAE."""
    return summary_table(named_systems(records, (DECVAE, *ABLATIONS, SPECIALISED, VGVAE)))


def component_table(records: Sequence[Record], split: str = "test") -> Table:
    """What the syntax latent costs, and how much a token's mask says, for each row that was scored so."""
    key = f"components/{split}"
    found = named_systems(records, COMPONENT_ROWS, key)
    columns = {
        "STS-B: content": Column(f"similarity/{split}", "content_benchmark"),
        "F1 gap": Column(f"neighbours/{split}", f1_gap),
        "rate": Column(key, "rate", 0),
        "total correlation": Column(key, "total_correlation"),
        "I(component; token)": Column(key, "syntax_token", 2),
        "I(component; tag)": Column(key, "syntax_tag", 2),
    }
    note = (
        "The last four columns are nats in the syntax space. Total correlation is that of a Gaussian fit. "
        "Flat masks have no information, and five components can have ln 5 = 1.61."
    )
    return score_table(found, columns, f"{about(found, split)} {note}")


def f1_gap(scores: Mapping[str, Any], variant: str = "") -> float:
    """By how much the syntax vector parses better than the content vector."""
    return scores[f"syntax{variant}_f1"] - scores[f"content{variant}_f1"]


def _stand_in(found: Sequence[System]) -> str:
    is_built_in = any(whole_name(row.records[0].corpus) == "synthetic" for row in found)
    return " On synthetic, its own rated pairs take the place of STS-B." * is_built_in


def _beside_published(
    found: Sequence[System], protocol: str, names: Mapping[str, tuple[str, str]], note: str
) -> Table:
    key = f"{protocol}/test"
    ours = {
        ("ours", *name): Column(key, measure, blank="")
        for measure, name in names.items()
        if any(row.values(key, measure) for row in found)
    }
    theirs = [published_by_li(protocol, row.records[0]) for row in found]
    beside = {
        (PUBLISHED, *name): [number_cell(scores.get(measure)) for scores in theirs]
        for measure, name in names.items()
        if any(measure in scores for scores in theirs)
    }
    return score_table(found, ours, f"{about(found, 'test')} {note}", beside)


# Tables 3 and 4 of Li et al.: nearest words, and nearest sentences in a pool that we wrote.


LI_WORDS = ("exact", "command", "requesting", "emptying", "smallest")

# A query; its meaning in another shape; and its shape with another meaning.
TRIPLES = (
    (
        "Why did the train leave so early?",
        "The reason for the early train is unclear.",
        "Why did the baby cry so loudly?",
    ),
    (
        "I don't know where she put the money.",
        "Where is her cash hidden?",
        "I can't see why he sold the boat.",
    ),
    (
        "There are three horses in the field.",
        "Three horses stand on a grassy field.",
        "There are two errors in the report.",
    ),
    (
        "If it rains, we will stay at home.",
        "Rain would keep us in the house.",
        "If he calls, I will go to work.",
    ),
    (
        "The bridge was destroyed by a storm.",
        "A storm destroyed that bridge.",
        "The letter was signed by a doctor.",
    ),
    ("Please close the door behind you.", "Could you shut that door?", "Please bring the children with you."),
    (
        "How can I learn to cook rice?",
        "Cooking rice is something to learn.",
        "How can I start to save money?",
    ),
    ("She is older than her brother.", "Her brother is the younger one.", "It is cheaper than our car."),
    (
        "A boy in a red coat is throwing snow.",
        "Snow gets thrown by a red-coated kid.",
        "A chef with a long knife is cutting fish.",
    ),
    (
        "We tested the model and measured its errors.",
        "Errors of the model were measured in tests.",
        "They climbed the hill and ate their lunch.",
    ),
)
QUERIES = [query for query, _, _ in TRIPLES]
POOL = [sentence for _, *others in TRIPLES for sentence in others]


def cosine_table(model: SentenceModel, sentence: str, others: Sequence[str]) -> Table:
    """The cosine of one sentence with each of the others, in each space."""
    found = pair_cosines(model, [Rated(sentence, other, 0) for other in others])
    columns = {space: [f"{value:.2f}" for value in values] for space, values in found.items()}
    return Table.of(columns, index=others, note=f"{model.title}: cosines with “{sentence}”")


def word_table(model: SentenceModel, words: Sequence[str] = LI_WORDS) -> Table:
    """Table 3: each word's nearest words in each space."""
    columns = {
        space: [
            "(unknown word)" if model.unknown_words(w) else ", ".join(row)
            for w, row in zip(words, rows, strict=True)
        ]
        for space, rows in nearest_words(model, words).items()
    }
    return Table.of(columns, index=words, note=f"{model.title}: cosine neighbours, nearest first.")


def sentence_table(
    model: SentenceModel, queries: Sequence[str] = QUERIES, pool: Sequence[str] = POOL
) -> Table:
    """Table 4: each sentence's nearest sentence in each space."""
    found = {
        space: [row[0] for row in rows] for space, rows in nearest_sentences(model, queries, pool).items()
    }
    return Table.of(
        {"query": queries} | found, note=f"{model.title}: the nearest of {len(pool):,} sentences."
    )


def planted_table(models: Sequence[SentenceModel]) -> Table:
    """For how many of our queries each space finds the sentence that was planted for it."""
    columns: dict[str, list[str]] = {}
    for model in models:
        found = nearest_sentences(model, QUERIES, POOL)
        for space, place, heading in (("content", 1, "the same meaning"), ("syntax", 2, "the same shape")):
            hits = sum(row == [triple[place]] for row, triple in zip(found[space], TRIPLES, strict=True))
            columns.setdefault(f"{space} finds {heading}", []).append(f"{hits} of {len(TRIPLES)}")
    return Table.of(columns, index=[model.title for model in models])
