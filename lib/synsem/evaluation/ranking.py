"""The thesis's human study: raters rank the systems' transfers, blind. Higher scores are better."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata, spearmanr

from synsem.corpora.corpus import digest
from synsem.errors import InputError
from synsem.metrics.bootstrap import Interval, bootstrap
from synsem.models.base import SentenceModel

PAIRS = 25
Answers = Mapping[int, Mapping[str, float]]  # by the pair's position, then by system: its score


@dataclass(frozen=True)
class Study:
    """The pairs of content and exemplar, and each system's output for each pair."""

    pairs: Sequence[Sequence[str]]
    outputs: Mapping[str, Sequence[str]]

    def __post_init__(self) -> None:
        if not self.pairs or len(self.outputs) < 2:
            raise InputError("a ranking study needs at least one pair and two systems")
        for number, pair in enumerate(self.pairs, 1):
            is_two = not isinstance(pair, str | Mapping) and len(pair) == 2
            if not is_two or not all(isinstance(text, str) for text in pair):
                raise InputError(f"pair {number} is not a content sentence and an exemplar")
        for system, texts in self.outputs.items():
            if isinstance(texts, str | Mapping) or [*map(type, texts)] != [str] * len(self.pairs):
                raise InputError(f"{system} must have one sentence for each of the {len(self.pairs)} pairs")

    @classmethod
    def of(cls, models: Mapping[str, SentenceModel], pairs: Sequence[Sequence[str]]) -> Self:
        """With these models' greedy transfers."""
        content, syntax = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        return cls(pairs, {name: m.transfer(content=content, syntax=syntax) for name, m in models.items()})

    @cached_property
    def digest(self) -> str:
        """A hash of every sentence, which ties ratings to what was rated."""
        return digest([json.dumps([self.pairs, self.outputs], sort_keys=True)])

    def order(self, rater: str) -> list[int]:
        """The positions of the pairs, as this rater meets them."""
        return sorted(range(len(self.pairs)), key=lambda pair: digest([rater, str(pair)]))

    def options(self, rater: str, pair: int) -> list[str]:
        """A pair's different outputs, shuffled for this rater. Systems that agree share one."""
        texts = {outputs[pair] for outputs in self.outputs.values()}
        return sorted(texts, key=lambda text: digest([rater, str(pair), text]))

    def scores(self, pair: int, places: Mapping[str, int]) -> dict[str, float]:
        """From each output's place (1 is best), each system's score (1 is worst). Ties share their mean."""
        ranks = rankdata([-places[outputs[pair]] for outputs in self.outputs.values()])
        return dict(zip(self.outputs, ranks.tolist(), strict=True))


class Standing(NamedTuple):
    """A system's mean score, with an interval over the pairs; and how far the raters agree on it."""

    score: Interval
    agreement: float | None  # Spearman's ρ, averaged over each two raters; none where it is undefined


def standings(study: Study, ratings: Mapping[str, Answers]) -> dict[str, Standing]:
    """By system, from the answers so far. Each rated pair counts once, however many have rated it."""
    rated = sorted({pair for answers in ratings.values() for pair in answers})
    found = {}
    for system in study.outputs if rated else ():
        rows = [[answers.get(pair, {}).get(system, np.nan) for pair in rated] for answers in ratings.values()]
        found[system] = _standing(np.array(rows))
    return found


def agreement(scores: NDArray[np.float64]) -> float | None:
    """The mean Spearman correlation of each two rows (raters, pairs), over the pairs that both have rated."""
    correlations = []
    for first, second in combinations(scores, 2):
        both = ~np.isnan(first + second)
        if len({*first[both]}) > 1 and len({*second[both]}) > 1:  # a constant has no correlation
            correlations.append(spearmanr(first[both], second[both]).statistic)
    return float(np.mean(correlations)) if correlations else None


def _standing(scores: NDArray[np.float64]) -> Standing:
    by_pair = np.nanmean(scores, axis=0)
    return Standing(bootstrap(lambda drawn: float(by_pair[drawn].mean()), len(by_pair)), agreement(scores))
