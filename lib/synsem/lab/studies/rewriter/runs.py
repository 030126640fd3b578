"""Training the rewriter's parser, counting its lexicon, shipping both, and measuring what ships."""

import random
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from synsem.data import Corpus, Sentence, digest
from synsem.files.writing import RowWriter
from synsem.lab.corpora import prose as cases
from synsem.lab.corpora.prose import open_prose, tokens_of
from synsem.lab.experiments.runner import prepare_process
from synsem.lab.experiments.settings import Settings
from synsem.lab.studies.rewriter import protocols
from synsem.nn.hardware import mixed_precision
from synsem.nn.trainable import SHIPPED, read_weights, write_tensors
from synsem.parsing.dependencies import DependencyParser, ParserConfig, Tree
from synsem.rewriting.calls import MIN_CONFIDENCE, paraphrase
from synsem.rewriting.constructions import shape_of
from synsem.rewriting.lexicon import Lexicon
from synsem.rewriting.rewriter import Rewriter, State, shipped_rewriter
from synsem.rewriting.syntax import PLAIN_QUOTES, RefusalError, find_words
from synsem.training.config import TrainingConfig
from synsem.training.devices import hardware, pick_device, uses_bfloat16
from synsem.training.loop import Validation, fit
from synsem.training.records import Record
from synsem.training.runs import card

TRAINING = TrainingConfig(steps=3000, batch_size=20, learning_rate=1e-3, warmup=0.06, clip=1, validations=6)
PARSED = 3  # one plain sentence in so many is parsed for the lexicon


def tree_of(sentence: Sentence) -> Tree:
    """A sentence as the parser takes it, with its manual tree if it has one."""
    if sentence.tree:
        forms, tags, heads, labels = zip(*tokens_of(sentence), strict=True)
        forms = tuple(form.translate(PLAIN_QUOTES) for form in forms)
        return Tree(forms, tags, [head - 1 for head in heads], labels, sentence.source)
    return Tree([word.form for word in find_words(sentence.text)], source=sentence.source)


def attachment_scores(parser: DependencyParser, gold: Sequence[Tree]) -> dict[str, float]:
    """The percentages of words, punctuation included, with the right tag, head, and head and label."""
    rows = [
        (found.tags[i] == tree.tags[i], found.heads[i] == head, found.labels[i] == tree.labels[i])
        for tree, found in zip(gold, parser.parse([tree.forms for tree in gold], 64), strict=True)
        for i, head in enumerate(tree.heads)
    ]
    tags, heads, labels = torch.tensor(rows).T
    hits = {"tags": tags, "uas": heads, "las": heads & labels}
    return {name: round(100 * hit.float().mean().item(), 2) for name, hit in hits.items()}


def train_parser(
    corpus: Corpus, runs_dir: Path, *, device: str = "auto", training: TrainingConfig = TRAINING
) -> tuple[DependencyParser, Record]:
    """Train on the corpus's manual trees; or resume that run, or fetch it."""
    trees = [tree_of(sentence) for sentence in corpus.train if sentence.tree]
    trees = [tree for tree in trees if len(tree.forms) <= ParserConfig().max_length]
    config = ParserConfig(
        tags=tuple(sorted({tag for tree in trees for tag in tree.tags})),
        labels=tuple(sorted({label for tree in trees for label in tree.labels})),
    )
    data = digest(" ".join(tree.forms) for tree in trees)
    identity = digest([config.model_dump_json(), training.model_dump_json(), data])
    folder = runs_dir / f"rewriter_{corpus.name}_{identity[:10]}"
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(training.seed)
        parser = DependencyParser(config).to(pick_device(device))
    if not (folder / "record.json").exists():
        dev, test = ([*map(tree_of, split)] for split in (corpus.dev, corpus.test))

        def validate(model: DependencyParser) -> Validation:
            scores = attachment_scores(model, dev)
            return Validation(100 - scores["las"], scores)

        progress = fit(parser, trees, training, validate, folder / "checkpoint.safetensors")  # type: ignore[arg-type]
        record = Record(folder.name, "run", parser.name, corpus.name, data, curves=progress.curves)
        record.config, record.training = config.model_dump(mode="json"), training.model_dump(mode="json")
        record.hardware = hardware(parser.device)
        record.hardware["bfloat16"] = uses_bfloat16(training.precision, parser.device)
        record.cost = {
            "seconds": round(progress.seconds, 1),
            "cpu_seconds": round(progress.cpu_seconds, 1),
            "sentences_seen": progress.sentences,
            "training_sentences": len(trees),
            "best_step": progress.best_step,
            "parameters": sum(weight.numel() for weight in parser.state_dict().values()),
        }
        record.scores = {
            f"dependencies/{name}": attachment_scores(parser, gold)
            for name, gold in (("dev", dev), ("test", test))
        }
        write_tensors(folder / "weights.safetensors", parser.state_dict())
        record.write(folder / "record.json")
        (folder / "checkpoint.safetensors").unlink()
    parser.load_state_dict(read_weights(folder / "weights.safetensors"))
    return parser.eval(), Record.read(folder / "record.json")


def count_lexicon(parser: DependencyParser, corpus: Corpus) -> Lexicon:
    """Spellings from all the training text; verbs and places from the treebank, and a part that is parsed."""
    trees = [t for t in map(tree_of, corpus.train) if 0 < len(t.forms) <= parser.config.max_length]
    plain = [tree.forms for tree in trees if not tree.heads]
    with mixed_precision(parser.device, uses_bfloat16("auto", parser.device)):
        parsed = parser.parse(plain[::PARSED], 64)
    return Lexicon.count([tree.forms for tree in trees], [tree for tree in trees if tree.heads] + parsed)


# Shipping the rewriter, and measuring what ships.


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
    outputs = protocols.rewriter_outputs(rounded, dev)
    outputs += protocols.calibration_outputs(rounded, cases.calibration_sentences())
    ask_for_verdicts(settings, outputs)
    trained.weights = protocols.fit_weights(outputs, cases.verdicts())
    record.scores["calibration/dev"] = {"outputs": sum(output.key in cases.verdicts() for output in outputs)}
    trained.save(SHIPPED / "rewriter", card(record, corpus, LIMITS))
    for each in (run, record):
        keep_record(settings, each)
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
    return keep_record(settings, record)


def _score_cases(settings: Settings, rewriter: Rewriter, record: Record) -> None:
    verdicts, everything = cases.verdicts(), []
    for part, own in (("written", cases.written_cases("test")), ("real", cases.real_cases("test"))):
        outputs, kept = (protocols.rewriter_outputs(rewriter, own, bar) for bar in (0.0, MIN_CONFIDENCE))
        record.items[f"{part}/test"] = protocols.as_items(kept, verdicts)
        record.items[f"{part}/any-confidence"] = protocols.as_items(outputs, verdicts)
        record.scores[f"{part}/test"] = protocols.score_rewrites(kept, verdicts)
        sample = own[:: protocols.SAMPLE]
        read = rewriter.read([case.source for case in sample])
        other_way = [_needs_other_way(state, case.to) for case, state in zip(sample, read, strict=True)]
        systems = {
            "rewriter": kept[:: protocols.SAMPLE],
            "unchecked": protocols.unchecked_outputs(rewriter, sample, heed=True),
            "bare-rules": protocols.unchecked_outputs(rewriter, sample, heed=False),
        }
        for name in ("loom", "ta-vae", "dss-vae"):
            systems[name] = protocols.transfer_outputs(name, sample, other_way)
        for system, found in systems.items():
            record.scores[f"{part}-sample/{system}"] = protocols.score_rewrites(found, verdicts)
            everything += found
        everything += outputs + kept
    sources = cases.everyday_sentences("test")
    firsts = [(source, own[0]) for source, own in zip(sources, paraphrase(sources, 1), strict=True) if own]
    outputs = [protocols.Output(cases.Case("", d.applied[0], source, True), d.text) for source, d in firsts]
    record.scores["everyday/test"] = protocols.score_rewrites(outputs, verdicts) | {"sentences": len(sources)}
    record.scores["everyday/test"]["clefts"] = sum(output.case.to == "cleft" for output in outputs)
    ask_for_verdicts(settings, everything + outputs)


def _match_references(_: Settings, rewriter: Rewriter, record: Record) -> None:
    own, key = cases.written_cases("test"), "references/test"
    texts = [output.text for output in protocols.rewriter_outputs(rewriter, own, MIN_CONFIDENCE)]
    record.items[key] = protocols.reference_items(own, texts)
    record.scores[key] = {name: sum(flags) for name, flags in record.items[key].items()}


def _needs_other_way(state: State, name: str) -> bool:
    """Whether the source has the form of the usual exemplar already."""
    try:
        shape = shape_of(state.sentence) if state.sentence else {}
    except RefusalError:
        return False
    return (name, shape.get(name)) in (("dative", False), ("particle", True))


def _score_acceptability(_: Settings, rewriter: Rewriter, record: Record) -> None:
    record.scores["dais"] = protocols.score_dais(rewriter, MIN_CONFIDENCE)
    record.scores["blimp"] = protocols.score_blimp(rewriter, MIN_CONFIDENCE)


def _score_augmentation(_: Settings, __: Rewriter, record: Record) -> None:
    def others(texts: list[str]) -> list[list[str]]:
        return [[*map(str, own)] for own in paraphrase(texts, protocols.COPIES, progress=True)]

    for name in ("banking77", "clinc150"):
        record.scores[name] = protocols.score_augmentation(*protocols.intent_data(name), others)


def _time(_: Settings, __: Rewriter, record: Record) -> None:
    record.scores = protocols.time_rewriting([*cases.written_cases("dev"), *cases.real_cases("dev")])


def _measure_memory(_: Settings, __: Rewriter, record: Record) -> None:
    texts = [case.source for case in [*cases.written_cases("dev"), *cases.real_cases("dev")[::10]]]
    record.scores["long-file"] = protocols.measure_long_file(texts + cases.everyday_sentences("dev"))


STUDIES: dict[str, Callable[[Settings, Rewriter, Record], None]] = {
    "cases": _score_cases,
    "references": _match_references,
    "acceptability": _score_acceptability,
    "augmentation": _score_augmentation,
    "speed": _time,
    "memory": _measure_memory,
}


def ask_for_verdicts(settings: Settings, outputs: Sequence[protocols.Output]) -> None:
    """Write the outputs that have no verdict for a reader, shuffled and with no system or confidence."""
    verdicts = cases.verdicts()
    waiting = {o.key: o for o in outputs if o.is_changed and o.key not in verdicts}
    if rows := [[key, o.case.to, o.case.source, o.text] for key, o in waiting.items()]:
        random.Random(0).shuffle(rows)
        settings.runs.mkdir(parents=True, exist_ok=True)
        with (path := settings.runs / "unjudged.jsonl").open("wb") as file:
            RowWriter(file, "jsonl", ["key", "to", "source", "output"]).write(rows)
        warnings.warn(f"{len(rows):,} rewrites have no verdict; they are listed in {path}", stacklevel=2)


def keep_record(settings: Settings, record: Record) -> Path:
    """Write it to the folder that the rewriter's and the style study's records share."""
    folder = (settings.output if settings.keep_records else settings.book) / "records" / "rewriter"
    record.write(path := folder / f"{record.name}.json")
    return path
