"""The thesis's human study: raters rank the systems' transfers, blind. Higher scores are better."""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from os import PathLike
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from scipy.stats import rankdata, spearmanr

from synsem.data import digest
from synsem.errors import InputError
from synsem.metrics.statistics import Interval, bootstrap
from synsem.models.base import SentenceModel
from synsem.storage import dump_document, read_into, write_atomically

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


# A ranking study on disk: its frozen sentences, and a file of answers for each rater.


RATINGS_FORMAT = 1


def rater_id(name: str) -> str:
    """One rater, however the name is capitalised or spaced."""
    if not (plain := " ".join(unicodedata.normalize("NFKC", name).casefold().split())):
        raise InputError("a rater needs a name")
    return plain


@dataclass
class _StudyFile:
    pairs: list[list[str]]
    outputs: dict[str, list[str]]


@dataclass
class _RaterFile:
    rater: str
    study: str  # its digest
    answers: dict[str, dict[str, float]]


class Ratings:
    """A study's folder. One that is already there counts, so its sentences never change under the raters."""

    def __init__(self, folder: str | PathLike[str], study: Study | None = None) -> None:
        self.folder = Path(folder).expanduser()
        self.resumed = (self.folder / "study.json").exists()
        self.study = self._stored_study() if self.resumed or study is None else study

    def answers(self, rater: str) -> Answers:
        """What this rater has answered so far."""
        path = self._path(rater)
        return self._read(path)[1] if path.exists() else {}

    def everyone(self) -> dict[str, Answers]:
        """By rater. Two files of one rater, such as a copy, must not disagree."""
        found: dict[str, dict[int, Mapping[str, float]]] = {}
        for path in sorted(self.folder.glob("rater-*.json")):
            rater, answers = self._read(path)
            for pair, scores in answers.items():
                if found.setdefault(rater, {}).setdefault(pair, scores) != scores:
                    raise InputError(f"{path} disagrees with another file of the rater {rater!r}: keep one")
        return {**found}

    def save(self, rater: str, pair: int, places: Mapping[str, int]) -> None:
        """Store one answer, or replace it: each output's place, where 1 is best."""
        if pair not in range(len(self.study.pairs)):
            raise InputError(f"the study's pairs run from 0 to {len(self.study.pairs) - 1}, not to {pair!r}")
        for text in {outputs[pair] for outputs in self.study.outputs.values()} - places.keys():
            raise InputError(f"the answer for pair {pair} gives no place to {text!r}")
        path, scores = self._path(rater), self.study.scores(pair, places)
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "lock"):  # a rater may have two tabs open
            self._freeze()
            answers = dict(sorted({**self.answers(rater), pair: scores}.items()))
            fields = {"rater": rater_id(rater), "study": self.study.digest, "answers": answers}
            write_atomically(path, dump_document("ratings file", RATINGS_FORMAT, fields))

    def _freeze(self) -> None:
        path = self.folder / "study.json"
        if not path.exists():
            fields = {"pairs": self.study.pairs, "outputs": self.study.outputs}
            write_atomically(path, dump_document("ranking study", RATINGS_FORMAT, fields))
        elif self._stored_study().digest != self.study.digest:
            raise InputError(f"{path} now holds other sentences: open the folder again")

    def _stored_study(self) -> Study:
        path = self.folder / "study.json"
        stored = read_into(_StudyFile, "ranking study", RATINGS_FORMAT, path)
        try:
            return Study(stored.pairs, stored.outputs)
        except InputError as error:
            raise InputError(f"{path} is not a whole synsem ranking study: {error}") from None

    def _path(self, rater: str) -> Path:
        readable = re.sub(r"[^a-z0-9]+", "-", rater_id(rater))[:30]
        return self.folder / f"rater-{readable}-{digest([rater_id(rater)])[:8]}.json"

    def _read(self, path: Path) -> tuple[str, Answers]:
        stored = read_into(_RaterFile, "ratings file", RATINGS_FORMAT, path)
        if stored.study != self.study.digest:
            raise InputError(
                f"{path} rates other sentences than this study's: move it to its own study's folder"
            )
        try:
            given = stored.answers.items()
            answers = {
                int(pair): {name: float(row[name]) for name in self.study.outputs} for pair, row in given
            }
            rater = rater_id(stored.rater)
        except (KeyError, OverflowError, ValueError) as error:
            raise InputError(f"{path} is not a whole synsem ratings file: {error!r}") from None
        for pair, scores in answers.items():
            in_range = all(1 <= score <= len(scores) for score in scores.values())
            if not (in_range and 0 <= pair < len(self.study.pairs)):
                raise InputError(f"{path}: the answer for pair {pair} is out of range")
        return rater, answers
