"""A corpus of parsed rewrites: sentences alone, real paraphrases, and clauses restated by rule."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, NamedTuple

from synsem.corpora.corpus import Corpus, Sentence, digest
from synsem.corpora.pair_corpus import Benchmarks
from synsem.corpora.restating import read_clause, restate
from synsem.text.inflection import FORM_OF_TAG
from synsem.trees.brackets import read_tree, tagged_words, with_backslashes, words_of

RESTATED = "restated"


class Rewrite(NamedTuple):
    """One sentence, or two that say the same, as bracketed trees."""

    id: str
    trees: tuple[str, ...]
    source: str

    @property
    def sides(self) -> list[list[str]]:
        """The tokens of each sentence."""
        return [words_of(tree) for tree in self.trees]


@dataclass(frozen=True)
class RewriteCorpus:
    """Named rewrites. What learns from them is scored on `sentences` and on `benchmarks`."""

    name: str
    terms: str
    train: Sequence[Rewrite] = field(repr=False)
    dev: Sequence[Rewrite] = field(repr=False)
    sentences: Callable[[], Corpus] = field(repr=False)
    benchmarks: Benchmarks = field(repr=False)
    dropped: Mapping[str, int] = field(default_factory=dict)
    synthetic: bool = False
    unit: ClassVar[str] = "sentences and pairs"

    @cached_property
    def digest(self) -> str:
        """A hash of every tree and source, in order."""
        return digest(with_backslashes("\t".join([r.source, *r.trees])) for r in [*self.train, *self.dev])


def alone(sentences: Iterable[Sentence]) -> list[Rewrite]:
    """Parsed sentences as rewrites of one side."""
    return [Rewrite(sentence.id, (sentence.tree,), sentence.source) for sentence in sentences]


def plain_counts(trees: Iterable[str]) -> Counter[str]:
    """How often each word stands uninflected, by its tag."""
    return Counter(
        word.lower() for tree in trees for tag, word in tagged_words(tree) if tag not in FORM_OF_TAG
    )


def restatements(trees: Sequence[str], known: Mapping[str, int] | None = None) -> Iterator[tuple[str, str]]:
    """For each simple clause with an object or an adjunct, the sentence and a restatement of it.

    Too few trees do not show which word is a verb's plain form: `known` adds counts of lemmas from elsewhere.
    """
    counts, rng = plain_counts(trees) + Counter(known or {}), random.Random(0)
    for tree in trees:
        clause = read_clause(read_tree(with_backslashes(tree)), counts.__getitem__)
        if clause and (clause.patient or clause.movable):
            original = " ".join(words_of(tree))
            drawn = (" ".join(restate(clause, rng)) for _ in range(4))
            if other := next((text for text in drawn if text != original.lower()), None):
                yield original, other
