"""Shipping the rewriter, and measuring what ships."""

import random
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from synsem.corpora import rewriting_cases as cases
from synsem.corpora.open_prose import open_prose
from synsem.evaluation import rewrites
from synsem.evaluation.acceptability import score_blimp, score_dais
from synsem.evaluation.augmentation import COPIES, intent_data, score_augmentation
from synsem.evaluation.rewriting_speed import measure_long_file, time_rewriting
from synsem.jobs.experiments import prepare_process
from synsem.jobs.rewriter_training import attachment_scores, count_lexicon, train_parser, tree_of
from synsem.jobs.settings import Settings
from synsem.nn.trainable import SHIPPED
from synsem.rewriting.calls import MIN_CONFIDENCE, paraphrase
from synsem.rewriting.constructions import shape_of
from synsem.rewriting.lexicon import Lexicon
from synsem.rewriting.rewriter import Rewriter, State, shipped_rewriter
from synsem.rewriting.syntax import RefusalError
from synsem.text.writing import RowWriter
from synsem.training.cards import card
from synsem.training.devices import hardware
from synsem.training.records import Record

FIRST_WEIGHTS = (5.0, -2.0, -2.0, -1.0, -0.5)  # choose among drafts until the real ones are fitted
LIMITS = (
    "English only. It moves and inflects words, and never chooses others.",
    "Its confidence is fitted to a language model's verdicts, and no person has rated its rewrites.",
    "It reads one sentence at a time, so it cannot tell whether a rewrite suits its paragraph.",
)


def ship_rewriter(settings: Settings) -> Record:
    """Train or resume the parser, round it to 8 bits, count its lexicon and fit its confidence."""
    corpus = open_prose()
    prepare_process(settings)
    parser, run = train_parser(corpus, settings.runs, device=settings.device)
    with TemporaryDirectory() as folder:
        Rewriter(parser, Lexicon(), FIRST_WEIGHTS).save(Path(folder), "")
        rounded = Rewriter.load(Path(folder))
    rounded.lexicon = count_lexicon(rounded.parser, corpus)
    trained = replace(rounded, parser=parser)
    record = replace(run, name=f"{run.name}_shipped", kind="shipped", cost=dict(run.cost))
    record.cost["vocabulary"] = len(trained.lexicon.words | trained.lexicon.names)
    record.scores = {"dependencies/test": attachment_scores(rounded.parser, [*map(tree_of, corpus.test)])}
    dev = [*cases.written_cases("dev"), *cases.real_cases("dev")]
    outputs = rewrites.rewriter_outputs(rounded, dev)
    outputs += rewrites.calibration_outputs(rounded, cases.calibration_sentences())
    _ask_for_verdicts(settings, outputs)
    trained.weights = rewrites.fit_weights(outputs, cases.verdicts())
    record.scores["calibration/dev"] = {"outputs": sum(output.key in cases.verdicts() for output in outputs)}
    trained.save(SHIPPED / "rewriter", card(record, corpus, LIMITS))
    for each in (run, record):
        _keep(settings, each)
    return record


def measure_rewriter(settings: Settings, name: str) -> Path:
    """Run one of `STUDIES` on the shipped rewriter, with one thread, and keep its record."""
    torch.set_num_threads(1)
    rewriter = shipped_rewriter()
    record = Record(
        f"rewriter_{name}", "benchmark", "rewriter", name, "", hardware=hardware(torch.device("cpu"))
    )
    record.config = {"min_confidence": MIN_CONFIDENCE, "weights": [*rewriter.weights]}
    record.config["parser"] = rewriter.parser.fingerprint()
    STUDIES[name](settings, rewriter, record)
    return _keep(settings, record)


def _score_cases(settings: Settings, rewriter: Rewriter, record: Record) -> None:
    verdicts, everything = cases.verdicts(), []
    for part, own in (("written", cases.written_cases("test")), ("real", cases.real_cases("test"))):
        outputs, kept = (rewrites.rewriter_outputs(rewriter, own, bar) for bar in (0.0, MIN_CONFIDENCE))
        record.items[f"{part}/test"] = rewrites.as_items(kept, verdicts)
        record.items[f"{part}/any-confidence"] = rewrites.as_items(outputs, verdicts)
        record.scores[f"{part}/test"] = rewrites.score_rewrites(kept, verdicts)
        sample = own[:: rewrites.SAMPLE]
        read = rewriter.read([case.source for case in sample])
        other_way = [_needs_other_way(state, case.to) for case, state in zip(sample, read, strict=True)]
        systems = {
            "rewriter": kept[:: rewrites.SAMPLE],
            "unchecked": rewrites.unchecked_outputs(rewriter, sample, heed=True),
            "bare-rules": rewrites.unchecked_outputs(rewriter, sample, heed=False),
            **{
                name: rewrites.transfer_outputs(name, sample, other_way)
                for name in ("loom", "ta-vae", "dss-vae")
            },
        }
        for system, found in systems.items():
            record.scores[f"{part}-sample/{system}"] = rewrites.score_rewrites(found, verdicts)
            everything += found
        everything += outputs + kept
    sources = cases.everyday_sentences("test")
    firsts = [(source, own[0]) for source, own in zip(sources, paraphrase(sources, 1), strict=True) if own]
    outputs = [rewrites.Output(cases.Case("", d.applied[0], source, True), d.text) for source, d in firsts]
    record.scores["everyday/test"] = rewrites.score_rewrites(outputs, verdicts) | {"sentences": len(sources)}
    record.scores["everyday/test"]["clefts"] = sum(output.case.to == "cleft" for output in outputs)
    _ask_for_verdicts(settings, everything + outputs)


def _needs_other_way(state: State, name: str) -> bool:
    """Whether the source has the form of the usual exemplar already."""
    try:
        shape = shape_of(state.sentence) if state.sentence else {}
    except RefusalError:
        return False
    return (name, shape.get(name)) in (("dative", False), ("particle", True))


def _score_acceptability(_: Settings, rewriter: Rewriter, record: Record) -> None:
    record.scores = {
        "dais": score_dais(rewriter, MIN_CONFIDENCE),
        "blimp": score_blimp(rewriter, MIN_CONFIDENCE),
    }


def _score_augmentation(_: Settings, __: Rewriter, record: Record) -> None:
    def others(texts: list[str]) -> list[list[str]]:
        return [[*map(str, own)] for own in paraphrase(texts, COPIES, progress=True)]

    record.scores = {
        name: score_augmentation(*intent_data(name), others) for name in ("banking77", "clinc150")
    }


def _time(_: Settings, __: Rewriter, record: Record) -> None:
    record.scores = time_rewriting([*cases.written_cases("dev"), *cases.real_cases("dev")])


def _measure_memory(_: Settings, __: Rewriter, record: Record) -> None:
    texts = [case.source for case in [*cases.written_cases("dev"), *cases.real_cases("dev")[::10]]]
    record.scores["long-file"] = measure_long_file(texts + cases.everyday_sentences("dev"))


STUDIES: dict[str, Callable[[Settings, Rewriter, Record], None]] = {
    "cases": _score_cases,
    "acceptability": _score_acceptability,
    "augmentation": _score_augmentation,
    "speed": _time,
    "memory": _measure_memory,
}


def _ask_for_verdicts(settings: Settings, outputs: Sequence[rewrites.Output]) -> None:
    """Write the outputs that have no verdict for a reader, shuffled and with no system or confidence."""
    verdicts = cases.verdicts()
    waiting = {o.key: o for o in outputs if o.is_changed and o.key not in verdicts}
    if rows := [[key, o.case.to, o.case.source, o.text] for key, o in waiting.items()]:
        random.Random(0).shuffle(rows)
        settings.runs.mkdir(parents=True, exist_ok=True)
        with (path := settings.runs / "unjudged.jsonl").open("wb") as file:
            RowWriter(file, "jsonl", ["key", "to", "source", "output"]).write(rows)
        warnings.warn(f"{len(rows):,} rewrites have no verdict; they are listed in {path}", stacklevel=2)


def _keep(settings: Settings, record: Record) -> Path:
    folder = (settings.output if settings.keep_records else settings.book) / "records" / "rewriter"
    record.write(path := folder / f"{record.name}.json")
    return path
