"""The rewriter's dev and test cases. A language model wrote one part, and labelled both."""

from pathlib import Path
from typing import NamedTuple

from synsem.corpora.corpus import digest
from synsem.corpora.real_prose import real_prose, spare_prose

CALIBRATION = 3000  # sentences


class Case(NamedTuple):
    """A request for a construction, and whether a right rewrite exists."""

    id: str
    to: str
    source: str
    fits: bool
    references: tuple[str, ...] = ()


def written_cases(split: str) -> list[Case]:
    """Cases with references, of which a fifth are impossible."""
    return [
        Case(name, to, source, bool(references), tuple(filter(None, references.split(" | "))))
        for name, to, source, references, *_ in _rows(f"written_{split}")
    ]


def real_cases(split: str) -> list[Case]:
    """Cases on real prose, which are stored by id and need the corpora."""
    prose = real_prose(split)
    return [Case(f"{to}:{name}", to, prose[name], fits == "1") for name, to, fits in _rows(f"real_{split}")]


def everyday_sentences(split: str) -> list[str]:
    """Sentences such as a new user would try, written with no construction in mind."""
    return [source for _, source in _rows(f"everyday_{split}")]


def calibration_sentences() -> list[str]:
    """Prose that neither the parser nor the rules were tuned on, in a fixed, shuffled order."""
    return sorted(spare_prose(), key=lambda text: digest([text]))[-CALIBRATION:]


def verdict_key(to: str, source: str, output: str) -> str:
    """What a verdict is filed under, so that the file holds no text."""
    return digest([to, source, output])[:12]


def verdicts() -> dict[str, int]:
    """For each output that was judged, the first of the five rules that it breaks, or 0 if it is right."""
    return {key: int(rule) for key, rule in _rows("verdicts")}


def _rows(name: str) -> list[list[str]]:
    lines = Path(__file__).with_name(f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines[1:]]
