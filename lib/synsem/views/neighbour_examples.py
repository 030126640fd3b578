"""Tables 3 and 4 of Li et al.: nearest words, and nearest sentences in a pool that we wrote."""

from collections.abc import Sequence

from synsem.corpora.pair_corpus import Rated
from synsem.evaluation.nearest import nearest_sentences, nearest_words
from synsem.evaluation.similarity import pair_cosines
from synsem.models.base import SentenceModel
from synsem.views.table import Table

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
