"""Users' own text as a corpus: read, sifted, parsed, and split so that no part leaks into another."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from synsem.data import Corpus, Rewrite, Sentence, digest, fingerprint, with_trees
from synsem.errors import InputError
from synsem.files.formats import STRUCTURED_SUFFIXES, suffix_of
from synsem.files.reading import Reading, read_rows
from synsem.limits import MAX_CHARACTERS
from synsem.text.tokens import tokenise

TERMS = "Your own text, on its own terms."
LONGEST = 40  # tokens
FEWEST = 30  # sentences or pairs
HELD_SHARE, MOST_HELD = 0.1, 1000  # for dev, and again for test
_SUFFIXES = {".txt", ".text", "", *STRUCTURED_SUFFIXES}


class Line(NamedTuple):
    """A sentence or a pair as it was read, and why it was dropped, if it was."""

    file: str
    line: int
    texts: Sequence[str]
    dropped: str = ""


@dataclass(frozen=True)
class OwnText:
    """All that was read, and the parsed splits of what was kept."""

    name: str
    lines: Sequence[Line] = field(repr=False)
    splits: dict[str, list[list[Sentence]]] = field(repr=False)  # each example is one sentence or two
    notices: Sequence[str] = ()

    @property
    def is_paired(self) -> bool:
        """Whether it holds paraphrases."""
        return len(self.splits["train"][0]) == 2

    @property
    def dropped(self) -> dict[str, int]:
        """How many were left out, by reason."""
        return dict(Counter(line.dropped for line in self.lines if line.dropped))

    def sentences(self) -> Corpus:
        """Each different sentence once."""
        parts = ({s.text: s for example in split for s in example} for split in self.splits.values())
        train, dev, test = ([*part.values()] for part in parts)
        return Corpus(self.name, TERMS, train, dev, test, self.dropped)

    def rewrites(self, split: str) -> list[Rewrite]:
        """One split's sentences or pairs, as trees."""
        return [Rewrite(sides[0].id, tuple(s.tree for s in sides), "own") for sides in self.splits[split]]


def corpus_name(path: str | Path) -> str:
    """What records and folders call the corpus of this file or folder."""
    return Path(path).expanduser().resolve().name.partition(".")[0] or "text"


def read_own_text(path: str | Path, reading: Reading | None = None, *, prefer_pairs: bool = False) -> OwnText:
    """Read a file, or a folder's files: as pairs if `reading` names two columns, or they are preferred."""
    reading = reading or Reading()
    files, notices = text_files(Path(path).expanduser())
    width = len(reading.columns or ()) or (2 if prefer_pairs and _has_pairs(files[0], reading) else 1)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        lines = list(_sifted(line for file in files for line in _lines(file, width, reading)))
    notices += [str(warning.message) for warning in caught]
    kept = [line.texts for line in lines if not line.dropped]
    if len(kept) < FEWEST:
        reasons = ", ".join(f"{n} {why}" for why, n in Counter(x.dropped for x in lines if x.dropped).items())
        causes = "".join(f"; {text}" for text in [reasons and f"dropped: {reasons}", *notices[-1:]] if text)
        raise InputError(f"{path}: only {len(kept)} usable rows, and training needs {FEWEST}{causes}")
    texts = dict.fromkeys(text for sides in kept for text in sides)
    parsed = with_trees([Sentence(digest([text])[:16], text, "", "own") for text in texts])
    by_text = {sentence.text: sentence for sentence in parsed}
    splits = {
        name: [[by_text[text] for text in kept[i]] for i in rows] for name, rows in _split(kept).items()
    }
    if min(map(len, splits.values())) < 2:
        raise InputError(
            f"{path}: its sentences are so alike, or so linked by pairs, that none can be held out"
        )
    return OwnText(corpus_name(path), lines, splits, notices)


def likeness(text: str) -> str:
    """Equal for sentences that differ only in case, punctuation, numbers or the order of their words."""
    return " ".join(sorted(re.findall(r"[^\W\d_]+", text.casefold())))


def text_files(path: Path, more_suffixes: Sequence[str] = ()) -> tuple[list[Path], list[str]]:
    """The file itself, or a folder's files of text; and a notice of those that were passed over."""
    if not path.is_dir():
        return [path], []
    inside = [f for f in sorted(path.rglob("*")) if f.is_file()]
    models = {f.parent for f in inside if f.name == "weights.safetensors"}
    inside = [
        f
        for f in inside
        if models.isdisjoint(f.parents)
        and not any(p.startswith((".", "~$", "__")) for p in f.relative_to(path).parts)
    ]
    files = [f for f in inside if suffix_of(f) in (*_SUFFIXES, *more_suffixes) and f.stat().st_size]
    if not files:
        raise InputError(
            f"{path}: this folder holds no text, CSV, TSV, JSON Lines, xlsx, tree or CoNLL-U file"
        )
    skipped = [str(f.relative_to(path)) for f in sorted({*inside} - {*files})]
    listing = ", ".join(skipped[:10]) + ", ..." * (len(skipped) > 10)
    notice = f"{len(skipped)} file(s) are empty or of another kind, and were not read: {listing}"
    return files, [notice] if skipped else []


def _has_pairs(file: Path, reading: Reading) -> bool:
    try:
        reading.indices(reading.table(str(file), 2), 2)
    except InputError:
        return False
    return True


def _lines(file: Path, width: int, reading: Reading) -> list[Line]:
    table = reading.table(str(file), width)
    indices = reading.indices(table, width)
    filled, lines = [], []
    for row in table.rows:
        if all(cells := [row.cells[i] for i in indices]):
            filled.append(row)
        else:
            lines.append(Line(str(file), row.line, cells, "an empty cell"))
    rows = read_rows(replace(table, rows=filled), indices, split=reading.split)
    lines += [Line(str(file), row.line, row.cells) for row in rows]
    return sorted(lines, key=lambda line: line.line)


def _sifted(lines: Iterator[Line]) -> Iterator[Line]:
    seen = set()
    for line in lines:
        if not line.dropped and any(len(text) > MAX_CHARACTERS for text in line.texts):
            yield line._replace(dropped=f"over {LONGEST} tokens")  # without taking the time to count them
            continue
        key = frozenset(map(fingerprint, line.texts))
        faults = {
            "under two words": any(len(likeness(text).split()) < 2 for text in line.texts),
            f"over {LONGEST} tokens": any(len(tokenise(text)) > LONGEST for text in line.texts),
            "two equal sides": len(key) < len(line.texts),
            "a repeat": key in seen,
        }
        reason = line.dropped or next((name for name, found in faults.items() if found), "")
        if not reason:
            seen.add(key)
        yield line._replace(dropped=reason)


def _split(examples: Sequence[Sequence[str]]) -> dict[str, list[int]]:
    """Examples that share a sentence, or one much like it, go together. The file's order has no say."""
    keys = [[*map(likeness, sides)] for sides in examples]
    numbers = {key: i for i, key in enumerate(sorted({key for sides in keys for key in sides}))}
    first, last = ([numbers[sides[side]] for sides in keys] for side in (0, -1))
    links = coo_matrix((np.ones(len(keys)), (first, last)), shape=(len(numbers),) * 2)
    groups: dict[int, list[int]] = {}
    for i, label in enumerate(connected_components(links, directed=False)[1][first]):
        groups.setdefault(label, []).append(i)
    room = min(MOST_HELD, round(HELD_SHARE * len(examples)))
    splits: dict[str, list[int]] = {"train": [], "dev": [], "test": []}
    for group in sorted(groups.values(), key=lambda group: digest([min(min(keys[i]) for i in group)])):
        name = next((name for name in ("test", "dev") if len(splits[name]) + len(group) <= room), "train")
        splits[name] += group
    return splits
