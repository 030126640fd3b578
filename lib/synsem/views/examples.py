"""Example sentences of our own, and tables of what models make of sentences."""

from collections.abc import Mapping, Sequence

from synsem.corpora.registry import load_corpus
from synsem.evaluation.pairs import transfer_pairs
from synsem.models.base import SentenceModel
from synsem.views.table import Table

# Content and exemplar, in the manner of the photo captions that the shipped models know.
# The first was picked because TA-VAE does well on it; the others show its usual faults.
ENGLISH_PAIRS = (
    ("The children are playing with a ball.", "A clown in a green wig is waving."),
    ("A girl is feeding a horse in a field.", "A nurse is drinking tea."),
    ("Three boys are kicking a ball on the beach.", "The baker opens his shop."),
    ("A woman paints a fence.", "There is a goat standing on the roof."),
    ("The dogs are swimming in a lake.", "A tired nurse drinking tea near a window."),
)


def example_pairs(corpus: str, count: int = 5) -> list[tuple[str, str]]:
    """The first of a corpus's dev pairs: sentences like its own, which no model has trained on."""
    return list(zip(*transfer_pairs(load_corpus(corpus), "dev").texts(), strict=True))[:count]


def transfer_examples(
    models: Mapping[str, SentenceModel], pairs: Sequence[tuple[str, str]] = ENGLISH_PAIRS
) -> Table:
    """Each model's transfer for each (content, exemplar) pair."""
    content, syntax = ([*column] for column in zip(*pairs, strict=True))
    outputs = {name: model.transfer(content=content, syntax=syntax) for name, model in models.items()}
    return Table.of({"content": content, "exemplar": syntax, **outputs})


def reconstruction_examples(models: Mapping[str, SentenceModel], sentences: Sequence[str]) -> Table:
    """Each model's reconstruction of each sentence."""
    return Table.of({"sentence": sentences} | {name: m.reconstruct(sentences) for name, m in models.items()})
