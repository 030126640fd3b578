"""The built-in corpus as paraphrase pairs, with a similarity set and neighbour queries of its own."""

from dataclasses import fields, replace
from functools import cache

from synsem.corpora import builtin
from synsem.corpora.pair_corpus import Benchmarks, Neighbourhood, PairCorpus, Paraphrase, Rated, paraphrases
from synsem.corpora.sts import BENCHMARK
from synsem.corpora.synthetic import Example, Meaning, paraphrase_pairs

ROLES = [role.name for role in fields(Meaning)]
RATED_PAIRS = QUERIES = 500


def synthetic_pairs() -> PairCorpus:
    """Each meaning in two constructions."""
    benchmarks = Benchmarks(_similarity, _neighbours)
    return PairCorpus(builtin.NAME, builtin.TERMS, _pairs("train"), _pairs("dev"), benchmarks, synthetic=True)


def _pairs(split: str) -> list[Paraphrase]:
    pairs = paraphrase_pairs(list(builtin.examples(split).values()))
    return paraphrases(builtin.NAME, ((first.text, second.text) for first, second in pairs))


@cache
def _similarity(split: str) -> dict[str, list[Rated]]:
    """A pair's score is the number of roles, of agent, verb, patient and place, that its sentences share."""
    drawn, rated = list(builtin.examples(split).values()), []
    for i in range(RATED_PAIRS):
        first, other = drawn[4 * i], drawn[4 * i + 2]
        copied = [ROLES[(i // 5 + n) % len(ROLES)] for n in range(i % 5)]
        meaning = replace(other.meaning, **{role: getattr(first.meaning, role) for role in copied})
        shared = sum(getattr(meaning, role) == getattr(first.meaning, role) for role in ROLES)
        rated.append(Rated(first.text, Example(meaning, other.construction).text, shared))
    return {BENCHMARK: rated}


@cache
def _neighbours(split: str) -> Neighbourhood:
    parsed = builtin.sentences(split)
    return Neighbourhood(parsed[:QUERIES], parsed[QUERIES:], {})
