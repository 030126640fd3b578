"""A ranking study on disk: its frozen sentences, and a file of answers for each rater."""

import re
import unicodedata
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from filelock import FileLock

from synsem.corpora.corpus import digest
from synsem.errors import InputError
from synsem.evaluation.ranking import Answers, Study
from synsem.storage import dump_document, read_document, write_atomically

RATINGS_FORMAT = 1


def rater_id(name: str) -> str:
    """One rater, however the name is capitalised or spaced."""
    if not (plain := " ".join(unicodedata.normalize("NFKC", name).casefold().split())):
        raise InputError("a rater needs a name")
    return plain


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
        fields = read_document("ranking study", RATINGS_FORMAT, path)
        try:
            return Study(**fields)
        except (AttributeError, InputError, TypeError) as error:
            raise InputError(f"{path} is not a whole synsem ranking study: {error}") from None

    def _path(self, rater: str) -> Path:
        readable = re.sub(r"[^a-z0-9]+", "-", rater_id(rater))[:30]
        return self.folder / f"rater-{readable}-{digest([rater_id(rater)])[:8]}.json"

    def _read(self, path: Path) -> tuple[str, Answers]:
        fields = read_document("ratings file", RATINGS_FORMAT, path)
        if fields.get("study") != self.study.digest:
            raise InputError(
                f"{path} rates other sentences than this study's: move it to its own study's folder"
            )
        try:
            given = fields["answers"].items()
            answers = {
                int(pair): {name: float(row[name]) for name in self.study.outputs} for pair, row in given
            }
            rater = rater_id(fields["rater"])
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            raise InputError(f"{path} is not a whole synsem ratings file: {error!r}") from None
        for pair, scores in answers.items():
            in_range = all(1 <= score <= len(scores) for score in scores.values())
            if not (in_range and 0 <= pair < len(self.study.pairs)):
                raise InputError(f"{path}: the answer for pair {pair} is out of range")
        return rater, answers
