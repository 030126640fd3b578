"""`synsem.evaluate`: anyone's system on our protocols, beside the floors and the shipped models."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from synsem.config import unknown
from synsem.data import Corpus
from synsem.errors import InputError
from synsem.lab.corpora.benchmarks import BENCHMARK, BENCHMARKS as PARAPHRASE_SETS, benchmark, sts, triples
from synsem.lab.corpora.pair_corpora import REAL_BENCHMARKS
from synsem.lab.corpora.prose import written_cases
from synsem.lab.corpora.registry import CORPORA, load_corpus, whole_name
from synsem.lab.corpora.sentence_corpora import evaluation_split
from synsem.lab.evaluation import neighbours, spaces, transfer
from synsem.lab.evaluation.controlled import controlled_items
from synsem.lab.evaluation.scored import Items, Scored, items_from_json
from synsem.lab.evaluation.similarity import AVERAGE, FLOORS, score_similarity
from synsem.lab.experiments.project import committed_records
from synsem.lab.studies.loom.tables import CONTROLLED
from synsem.lab.studies.rewriter.protocols import reference_items
from synsem.lab.views.runs import TITLES
from synsem.lab.views.table import Table
from synsem.metrics.ngrams import cumulative_bleu
from synsem.metrics.statistics import Interval, bootstrap
from synsem.models.base import SPACES, Latents, SentenceModel
from synsem.models.registry import load
from synsem.text.documents import as_texts
from synsem.text.tokens import as_list
from synsem.training.records import read_records

Figures = dict[str, Interval]  # by heading
DRAWS = 500
ENDS = ("low", "high")
NAMES = {**transfer.BASELINES, **FLOORS, **neighbours.REFERENCES, "rewriter": "The rewriter"}


class Benchmark(NamedTuple):
    """A protocol on one public test set: what a system is given, its scoring, and the figures shown."""

    key: str  # in records
    inputs: Callable[[], dict[str, list[str]]]  # by column; a protocol of vectors has one
    score: Callable[[Any], Scored]  # of a list of outputs, or of a model
    figures: Callable[[Scored], dict[str, Figures]]  # by space, or under ""
    floors: Callable[[], dict[str, Scored]] = dict  # those that have no record


def evaluate(system: Any, protocol: str, *, name: str = "yours") -> pd.DataFrame:
    """A row for the system, for each floor and for each shipped model; each measure has a 95% interval.

    Where the protocol scores sentences, a system is a list with an output for each row of
    `evaluation_inputs(protocol)`, or a model. Where it scores vectors, it is anything with `encode`, or an
    array or an .npy file with a row for each input. One of our models may be given by its name or folder.
    """
    return evaluate_all({name: system}, protocol)


def evaluate_all(systems: Mapping[str, Any], protocol: str) -> pd.DataFrame:
    """The same for several systems, by name."""
    own = benchmark_of(protocol)
    return beside_ours({name: own.score(_ready(system, own)) for name, system in systems.items()}, own)


def evaluation_inputs(protocol: str) -> pd.DataFrame:
    """What a system is to read, in the order in which it must answer."""
    return pd.DataFrame(benchmark_of(protocol).inputs())


def benchmark_of(name: str) -> Benchmark:
    """One of `BENCHMARKS`, or transfer on a named corpus."""
    if whole_name(str(name)) in CORPORA:
        corpus = load_corpus(name)
        return transfer_benchmark(corpus, transfer.transfer_pairs(corpus, "test"))
    if name not in [*BENCHMARKS]:
        raise InputError(unknown("protocol", name, [*BENCHMARKS, *CORPORA]))
    return BENCHMARKS[name]


def beside_ours(scored: Mapping[str, Scored], own: Benchmark) -> pd.DataFrame:
    """These systems, then the floors, then the shipped models' records."""
    ours = own.floors()
    for record in read_records([committed_records(), committed_records() / "rewriter"]):
        if record.kind != "run" and own.key in record.scores:
            found = Scored(record.scores[own.key], items_from_json(record.items.get(own.key, {})))
            ours.setdefault(NAMES.get(record.model) or f"{TITLES[record.model]}, shipped", found)
    names, rows = [], []
    for name, each in (*scored.items(), *ours.items()):
        by_space = own.figures(each)
        for space, figures in by_space.items():
            names.append(f"{name}: {space}" if space and len(by_space) > 1 else name)
            headings = (f"{heading} {end}".strip() for heading in figures for end in ("", *ENDS))
            rows.append(dict(zip(headings, chain(*figures.values()), strict=True)))
    return pd.DataFrame(rows, pd.Index(names, name="system"))


def with_intervals(frame: pd.DataFrame) -> Table:
    """What `evaluate` gives, for reading: each interval stands in its measure's cell."""
    columns = {}
    for heading in frame.columns[::3]:
        digits = 2 if heading in ("content F1", "fluency") else 1
        columns[heading] = [
            "undefined"
            if np.isnan(x)
            else f"{x:.{digits}f}" + f" ({low:.{digits}f} to {high:.{digits}f})" * (not np.isnan(low))
            for x, low, high in frame[[heading, *(f"{heading} {end}" for end in ENDS)]].to_numpy()
        ]
    return Table.of(
        columns, index=frame.index, note="In brackets is a 95% bootstrap interval over the test items."
    )


# Systems of any kind, as the protocols take them.


class _Encoder(NamedTuple):
    """Someone else's vectors, which stand in the content space."""

    vectors: dict[str, Any]

    def encode(self, sentences: Sequence[str]) -> Latents:
        rows = np.array([self.vectors[sentence] for sentence in sentences])
        return Latents(rows[:, :0], rows)


def _ready(system: Any, own: Benchmark) -> Any:
    inputs, origin = own.inputs(), "the system"
    first, *others = inputs.values()
    if isinstance(system, str | PathLike):
        origin = str(system)
        system = _read_vectors(system) if Path(system).suffix.lower() == ".npy" else load(system)
    if others:
        return _outputs(system, inputs)
    if isinstance(system, SentenceModel):
        return system
    try:
        found = system.encode(first) if hasattr(system, "encode") else system
        vectors = np.asarray(found.detach().cpu() if hasattr(found, "detach") else found, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{origin} must give a matrix of numbers, with a row for each input: {error}"
        ) from error
    if vectors.ndim != 2 or len(vectors) != len(first) or not vectors.size:
        raise InputError(
            f"{origin} gives an array of shape {vectors.shape}, and there are {len(first):,} inputs"
        )
    if len(bad := np.flatnonzero(~np.isfinite(vectors).all(1))):
        raise InputError(f"{origin}, row {bad[0] + 1}: the vector holds a value that is not finite")
    return _Encoder(dict(zip(first, vectors, strict=True)))


def _read_vectors(path: str | PathLike[str]) -> Any:
    try:
        return np.load(Path(path).expanduser(), allow_pickle=False)
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"{path} cannot be read as an array of numbers: {error}") from None


def _outputs(system: Any, inputs: dict[str, list[str]]) -> list[str]:
    sources = next(iter(inputs.values()))
    if "exemplar" in inputs and hasattr(system, "transfer"):
        system = system.transfer(content=sources, syntax=inputs["exemplar"])
    elif "template" in inputs and hasattr(system, "transfer"):
        system = system.transfer(content=sources, template=inputs["template"], keep_words=False)
    if hasattr(system, "encode") or getattr(system, "ndim", 1) != 1:
        raise InputError("this protocol scores sentences: give a list with an output for each input")
    outputs = as_texts([getattr(each, "text", each) for each in as_list(system, "outputs")])
    if len(outputs) != len(sources):
        raise InputError(f"there are {len(outputs):,} outputs for {len(sources):,} inputs")
    return outputs


# Each protocol's figures, under the headings and in the units of the docs.


def _interval(measure: Callable[[Items], Any], items: Items, *keys: str, scale: float = 1) -> Interval:
    with np.errstate(divide="ignore", invalid="ignore"):  # as when all exemplars have one tree
        found = bootstrap(
            lambda drawn: scale * measure({key: items[key][drawn] for key in keys}),
            len(items[keys[0]]),
            draws=DRAWS,
        )
    return Interval(*np.where(np.isfinite(found), found, np.nan).tolist())


def _mean(items: Items, key: str, scale: float = 1) -> Interval:
    return _interval(lambda drawn: drawn[key].mean(), items, key, scale=scale)


def transfer_benchmark(corpus: Corpus, pairs: transfer.Pairs, backend: str = "synsem") -> Benchmark:
    """Syntax transfer on these pairs. Our records stand beside it if they have these pairs and parser."""
    content, exemplars = pairs.texts()

    def score(outputs: Sequence[str]) -> Scored:
        with np.errstate(divide="ignore", invalid="ignore"):
            return transfer.score_transfer(pairs, transfer.Outputs(outputs, content), backend=backend)

    def floors() -> dict[str, Scored]:
        return {
            t: score(transfer.baseline_outputs(name, corpus, pairs).trans)
            for name, t in transfer.BASELINES.items()
        }

    is_recorded = corpus.name in transfer.FROZEN and bool(corpus.test) and backend == "synsem"
    inputs = {"content": content, "exemplar": exemplars}
    return Benchmark("transfer/test" * is_recorded, inputs.copy, score, _transfer_figures, floors)


def _transfer_figures(scored: Scored) -> dict[str, Figures]:
    def of(name: str, *keys: str, scale: float = 1) -> Interval:
        return _interval(transfer.MEASURES[name], scored.items, *keys, scale=scale)

    figures = {
        "closure %": of("closure", "ted_trans_syntax", "ted_content_syntax", scale=100),
        "exemplar gain %": of("exemplar_gain", "ted_trans_syntax", "ted_trans_other", scale=100),
        "content F1": of("content_f1", "content_overlap"),
        "BLEU to the content": of("bleu_trans_content", "bleu_trans_content"),
    }
    return {"": figures}


def _controlled(name: str) -> Benchmark:
    def inputs() -> dict[str, list[str]]:
        sources, templates, _ = zip(*triples(name, "test"), strict=True)
        return {"source": [*sources], "template": [*templates]}

    def score(outputs: Sequence[str]) -> Scored:
        return Scored({}, controlled_items(triples(name, "test"), outputs))

    def figure(scored: Scored, key: str) -> Interval:
        if key not in scored.items:  # records keep these without their items
            return Interval(scored.scores[key], np.nan, np.nan)
        if key == "bleu":
            return _interval(lambda drawn: cumulative_bleu(drawn["bleu"])[-1], scored.items, key)
        return _mean(scored.items, key)

    def figures(scored: Scored) -> dict[str, Figures]:
        return {"": {h: figure(scored, key) for key, h in CONTROLLED.items() if key != "template_match"}}

    return Benchmark(f"{name}/test", inputs, score, figures)


def _rewriting() -> Benchmark:
    cases = cache(partial(written_cases, "test"))

    def score(outputs: Sequence[str]) -> Scored:
        return Scored({}, items_from_json(reference_items(cases(), outputs)))

    def figures(scored: Scored) -> dict[str, Figures]:
        fits, changed, matches = (scored.items[key].astype(bool) for key in ("fits", "changed", "matches"))
        shares = {
            "rewrites that match a reference %": matches[changed],
            "possible cases matched %": matches[fits],
            "impossible cases refused %": ~changed[~fits],
        }
        undefined = Interval(np.nan, np.nan, np.nan)
        return {"": {h: _mean({h: hits}, h, 100) if len(hits) else undefined for h, hits in shares.items()}}

    return Benchmark(
        "references/test",
        lambda: {"source": [case.source for case in cases()], "to": [case.to for case in cases()]},
        score,
        figures,
        lambda: {"Refuse everything": score([case.source for case in cases()])},
    )


def _similarity(subsets: Callable[[], Mapping[str, Any]], headings: Mapping[str, str]) -> Benchmark:
    def figures(scored: Scored) -> dict[str, Figures]:
        by_space = scored.scores["subsets"]
        return {
            space: {h: Interval(*own[key]) for key, h in headings.items()} for space, own in by_space.items()
        }

    def inputs() -> dict[str, list[str]]:
        return _distinct(
            [text for pairs in subsets().values() for p in pairs for text in (p.first, p.second)]
        )

    return Benchmark("similarity/test", inputs, lambda model: score_similarity(model, subsets()), figures)


def _neighbours() -> Benchmark:
    lengths = partial(neighbours.lengths_of, REAL_BENCHMARKS, "test")

    def figures(scored: Scored) -> dict[str, Figures]:
        def of(space: str, name: str) -> Interval:
            return _interval(
                lambda d: neighbours.measures(d[space], d["tokens"])[name], scored.items, space, "tokens"
            )

        found = (space for space in (*SPACES, "reference") if space in scored.items)
        return {space: {"bracket F1": of(space, "f1"), "tags %": of(space, "tags")} for space in found}

    return Benchmark(
        "neighbours/test",
        lambda: _distinct([text for length in lengths() for text in length.queries + length.candidates]),
        lambda model: neighbours.score_neighbours(model, lengths()),
        figures,
    )


def _probes() -> Benchmark:
    corpus = cache(lambda: Corpus("snli", "", [], evaluation_split("dev"), evaluation_split("test")))

    def figures(scored: Scored) -> dict[str, Figures]:
        return {
            space: {
                f"{t.title} %": _mean(scored.items, f"{name}_{space}", 100)
                for name, t in spaces.TASKS.items()
            }
            for space in SPACES
            if f"template_{space}" in scored.items
        }

    def floors() -> dict[str, Scored]:
        blank = _Encoder(dict.fromkeys(inputs()["sentence"], np.zeros(1)))
        return {"Always the commonest class": spaces.score_probes(blank, corpus())}  # type: ignore[arg-type]

    def inputs() -> dict[str, list[str]]:
        return _distinct([sentence.text for part in spaces.probed_sentences(corpus()) for sentence in part])

    return Benchmark(
        "probes/test", inputs, lambda model: spaces.score_probes(model, corpus()), figures, floors
    )


def _distinct(sentences: Sequence[str]) -> dict[str, list[str]]:
    return {"sentence": [*dict.fromkeys(sentences)]}


BENCHMARKS = {
    **{name: _controlled(name) for name in PARAPHRASE_SETS},
    "rewriting": _rewriting(),
    "sts": _similarity(partial(sts, "test"), {BENCHMARK: "STS-B", AVERAGE: "STS 2012 to 2016"}),
    "sts-b": _similarity(lambda: {BENCHMARK: benchmark("test")}, {BENCHMARK: "STS-B"}),
    "neighbours": _neighbours(),
    "probes": _probes(),
}
