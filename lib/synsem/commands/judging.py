"""`synsem evaluate`: any system's outputs or vectors, scored beside the floors."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from synsem.commands.filters import check_entry
from synsem.commands.options import Input
from synsem.config import unknown
from synsem.data import Corpus, Sentence
from synsem.errors import InputError
from synsem.files.encodings import decode_bytes
from synsem.files.formats import STRUCTURED_SUFFIXES, suffix_of
from synsem.files.reading import Reading
from synsem.files.streams import Entry, name_of, open_source, read_whole
from synsem.files.tables import find_column, name_key, tidy
from synsem.lab.corpora.registry import CORPORA, load_corpus
from synsem.lab.evaluation.generation import NoJudgeError, score_fluency
from synsem.lab.evaluation.transfer import (
    BASELINES,
    Outputs,
    Pairs,
    baseline_outputs,
    score_transfer,
    transfer_pairs,
)
from synsem.lab.studies import outside
from synsem.models.registry import load

OUTPUT = "output"
MEASURES = (
    "closure",
    "exemplar_gain",
    "content_precision",
    "content_recall",
    "content_f1",
    "bleu_trans_content",
    "bleu_trans_syntax",
    "ted_trans_content",
    "ted_trans_syntax",
)

Scores = dict[str, dict[str, float | None]]


def evaluate(
    pairs_from: str,
    outputs_from: Sequence[str],
    models: Sequence[str],
    reading: Reading,
    *,
    suffix: str | None = None,
    backend: str = "synsem",
    fluency: bool = False,
) -> Scores:
    """By system, its scores on the pairs of a file, or on a named corpus's test pairs."""
    corpus, pairs, systems = _gathered(pairs_from, outputs_from, models, reading, suffix)
    systems |= {title: baseline_outputs(name, corpus, pairs).trans for name, title in BASELINES.items()}
    return {name: _score(pairs, outputs, backend, fluency) for name, outputs in systems.items()}


def transfer_frame(
    pairs_from: str,
    outputs_from: Sequence[str],
    models: Sequence[str],
    given: Input,
    backend: str,
    fluency: bool,
) -> pd.DataFrame:
    """The same as `synsem.evaluate` gives it."""
    corpus, pairs, systems = _gathered(pairs_from, outputs_from, models, given.reading, given.suffix)
    protocol = outside.transfer_benchmark(corpus, pairs, backend)
    frame = outside.beside_ours({name: protocol.score(own) for name, own in systems.items()}, protocol)
    if fluency:
        found = pd.Series({name: _fluency(pairs, own) for name, own in systems.items()})
        frame[["fluency", "fluency low", "fluency high"]] = np.nan
        frame["fluency"] = frame.index.map(found)
    return frame


def protocol_frame(protocol: str, files: Sequence[str], models: Sequence[str]) -> pd.DataFrame:
    """Files of outputs or of vectors, and models, on one of the protocols that have a name of their own."""
    inputs = outside.evaluation_inputs(protocol)
    for path in files:
        if (suffix_of(path) == ".npy") != (inputs.shape[1] == 1):
            wanted = "an .npy file of vectors" if inputs.shape[1] == 1 else "a file of sentences"
            raise InputError(
                f"{name_of(path)}: {protocol} takes {wanted}, in the order of `synsem pairs {protocol}`"
            )
    systems: dict[str, object] = {name: load(name) for name in models}
    systems |= {name_of(p): p if inputs.shape[1] == 1 else read_outputs(p, len(inputs)) for p in files}
    if not systems:
        raise InputError("there is nothing to score: give a file, or --model")
    return outside.evaluate_all(systems, protocol)


def _gathered(
    pairs_from: str, outputs_from: Sequence[str], models: Sequence[str], reading: Reading, suffix: str | None
) -> tuple[Corpus, Pairs, dict[str, Sequence[str]]]:
    systems: dict[str, Sequence[str]] = {}
    if pairs_from in CORPORA and not Path(pairs_from).exists():
        corpus = load_corpus(pairs_from)
        pairs = transfer_pairs(corpus, "test")
    else:
        if pairs_from != "-" and not (Path(pairs_from).suffix or Path(pairs_from).exists()):
            hint = unknown("protocol", pairs_from, [*outside.BENCHMARKS, *CORPORA])
            raise InputError(f"{pairs_from}: no such file, and {hint}")
        source = open_source(pairs_from, 2, reading, suffix=suffix)
        entries = [entry for block in source.blocks for entry in block]
        pairs = _pairs_of(entries)
        corpus = Corpus(pairs_from, "", [], [*pairs.content, *pairs.syntax], [])
        for i in (i for i, name in enumerate(source.names) if name_key(name) == OUTPUT):
            systems[source.names[i]] = [tidy(str(entry.cells[i] or "")) for entry in entries]
    systems |= {name_of(path): read_outputs(path, len(pairs.content)) for path in outputs_from}
    content, syntax = pairs.texts()
    systems |= {name: load(name).transfer(content=content, syntax=syntax) for name in models}
    if not systems:
        raise InputError(
            f"there is nothing to score: give a file of outputs, a column named {OUTPUT}, or --model"
        )
    return corpus, pairs, systems


def read_outputs(path: str, count: int) -> list[str]:
    """A line for each pair, where a blank one is an empty output; or a table's column of outputs."""
    name, data = name_of(path), read_whole(path)
    if suffix_of(path) in STRUCTURED_SUFFIXES:
        try:
            table = Reading([OUTPUT]).table(name, 1, data=data)
            index = find_column(table, OUTPUT)
        except InputError:
            table = Reading().table(name, 1, data=data)
            (index,) = Reading().indices(table, 1)
        outputs = [row.cells[index] for row in table.rows]
    else:
        outputs = [*map(tidy, decode_bytes(name, data).removesuffix("\n").split("\n"))]
        while len(outputs) > count and not outputs[-1]:
            outputs.pop()
    if len(outputs) != count:
        raise InputError(
            f"{name}: there are {len(outputs):,} outputs for {count:,} pairs; give one a line, in order"
        )
    return outputs


def as_cells(scores: Scores) -> Mapping[str, list[str]]:
    """The scores as a table's columns."""
    names = next(iter(scores.values()))
    return {n: ["undefined" if row[n] is None else f"{row[n]:.3f}" for row in scores.values()] for n in names}


def _pairs_of(entries: Sequence[Entry]) -> Pairs:
    for entry in entries:
        check_entry(entry)
    return Pairs(
        *([Sentence(f"{side}:{i}", e.texts[side], "", "") for i, e in enumerate(entries)] for side in (0, 1))
    )


def _score(pairs: Pairs, outputs: Sequence[str], backend: str, fluency: bool) -> dict[str, float | None]:
    content = pairs.texts()[0]
    with np.errstate(divide="ignore", invalid="ignore"):  # as when all exemplars have one tree
        found = score_transfer(pairs, Outputs(outputs, content), backend=backend).scores
    scores = {name: found[name] for name in MEASURES}
    if fluency:
        scores["fluency"] = _fluency(pairs, outputs)
    return {name: round(value, 4) if math.isfinite(value) else None for name, value in scores.items()}


def _fluency(pairs: Pairs, outputs: Sequence[str]) -> float:
    try:
        return score_fluency(outputs, pairs.texts()[0]).scores["fluency"]
    except NoJudgeError as error:
        raise InputError(f"fluency cannot be computed: {error}") from None
