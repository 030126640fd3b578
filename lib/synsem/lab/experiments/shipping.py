"""Making the weights that come with the package: round to 8 bits, then score what ships."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from synsem.config import unknown
from synsem.data import AnyCorpus, Corpus, PairCorpus, Sentence
from synsem.errors import InputError
from synsem.lab.corpora.registry import load_corpus
from synsem.lab.corpora.treebanks import OPEN_TERMS
from synsem.lab.evaluation.families import FAMILIES
from synsem.lab.evaluation.protocols import score_missing
from synsem.lab.experiments.runner import corpus_for, keep, run_scored, score_model
from synsem.lab.experiments.settings import Settings
from synsem.metrics.transfer import bracket_f1, tag_accuracy
from synsem.models.registry import model_class, shipped_models
from synsem.nn.trainable import SHIPPED, Trainable
from synsem.parsing.accurate import AccurateConfig, AccurateParser
from synsem.parsing.parse import Backend, bllip_available, parse_with_bllip, shipped_parser
from synsem.parsing.span_parser import ParserConfig, SpanParser, inventories
from synsem.training.config import TrainingConfig
from synsem.training.loop import Validation
from synsem.training.records import Record
from synsem.training.runs import Run, card, train
from synsem.trees.brackets import read_tree


def score_parser(parse: Backend, sentences: Sequence[Sentence], *, lower: bool = False) -> dict[str, float]:
    """Labelled-bracket F1 and tag accuracy, both × 100, on the gold tokens, optionally lower-cased."""
    gold = [read_tree(sentence.tree) for sentence in sentences]
    predicted = parse([[word.lower() if lower else word for word in tree.leaves()] for tree in gold])
    return {"f1": bracket_f1(predicted, gold), "tags": tag_accuracy(predicted, gold)}


def _validate_parser(dev: Sequence[Sentence], parser: SpanParser | AccurateParser) -> Validation:
    scores = score_parser(parser.parse, dev)
    return Validation(100 - scores["f1"], scores)


# The few Stanford and treebank trees are visited more often, and the many alike questions less.
REPEATS = {
    "stanford/snli": 5.0,
    "treebank/gum": 1.5,
    "treebank/masc": 1.5,
    "treebank/questionbank": 2.0,
    "bllip/snli_partial": 0.7,
    "bllip/qqppos_train": 0.4,
}
STEPS = 20_000


def train_parser(
    corpus: Corpus, runs_dir: Path, *, steps: int = STEPS, device: str = "auto"
) -> Run[SpanParser]:
    """Train on the `treebanks` corpus, keeping the weights with the best F1 on SNLI dev."""
    human_or_stanford = [s for s in corpus.train if not s.source.startswith("bllip")]
    sample = human_or_stanford + [s for s in corpus.train[::10] if s.source.startswith("bllip")]
    labels = inventories([read_tree(sentence.tree) for sentence in sample], min_count=25)
    config = ParserConfig(**labels, max_length=45, min_count=3)
    sources = {sentence.source for sentence in corpus.train}
    repeats = {source: times for source, times in REPEATS.items() if source in sources}
    training = TrainingConfig(steps=steps, batch_size=96, weight_decay=0.02, repeats=repeats, validations=12)
    dev = [sentence for sentence in corpus.dev if sentence.source == "stanford/snli"][::3]
    validate = partial(_validate_parser, dev)
    return train(SpanParser, config, training, corpus, validate, runs_dir=runs_dir, device=device)


ACCURATE_TRAINING = TrainingConfig(
    steps=6000,
    batch_size=32,
    learning_rate=2e-3,
    weight_decay=0.05,
    repeats={"treebank/masc": 2.0},
    validations=3,
)


def open_treebanks() -> Corpus:
    """GUM, MASC and QuestionBank, split as for the quick parser."""
    splits = load_corpus("treebanks").splits.values()
    train, dev, test = ([s for s in split if s.source.startswith("treebank")] for split in splits)
    return Corpus("open-treebanks", OPEN_TERMS, train, dev, test)


def train_accurate_parser(
    corpus: Corpus, runs_dir: Path, *, training: TrainingConfig = ACCURATE_TRAINING, device: str = "auto"
) -> Run[AccurateParser]:
    """Train the layers above the rewriter's encoder, keeping the weights with the best F1 on dev."""
    labels = inventories([read_tree(sentence.tree) for sentence in corpus.train], min_count=5)
    validate = partial(_validate_parser, corpus.dev)
    config = AccurateConfig(**labels, max_length=60)
    return train(AccurateParser, config, training, corpus, validate, runs_dir=runs_dir, device=device)


Model = TypeVar("Model", bound=Trainable)

MODEL_LIMITS = ("It repeats the biases of its training text, and a transfer can change or invent facts.",)
PARSER_LIMITS = (
    "English only. It ignores letter case, so it cannot use capitals to tell names from other words.",
    "It follows the conventions of SNLI's automatic Stanford parses, mistakes included; `parsing/test` is "
    "agreement with those. The other scores are on held-out treebank sentences.",
)
ACCURATE_LIMITS = (
    "English only. It reads through the rewriter's encoder, so it needs that base model and those adapters.",
    "It follows the Penn Treebank's conventions, and the quick parser SNLI's: do not mix their trees.",
    "Test sentences are held out one by one, so others from the same documents are in its training data.",
)


def ship_model(settings: Settings, name: str) -> Record:
    """Ship the first seed's run, with the changes that the settings list for it under `shipped`."""
    if settings.corpus_of(name) == "ptb":
        raise InputError("a model of the Penn Treebank has no licence to be shipped")
    if name not in (shippable := shipped_models() + list(settings.shipped)):
        raise InputError(unknown("shipped model", name, shippable))
    corpus, changes = corpus_for(settings, name), settings.shipped.get(name, {})
    row = f"{model_class(name).title}, before shipping" if changes else None
    family = FAMILIES[model_class(name).learns_from]
    run = run_scored(settings, name, splits=family.unrounded_splits, row=row, **changes)
    limits = family.finish(run.model, corpus)
    model, record = _rounded(run)
    score_model(model, record, corpus, fluency=settings.fluency)
    if not isinstance(corpus, PairCorpus):
        score_missing(record, model, corpus, ["transfer-bllip"])
    return _publish(settings, run.model, record, corpus, (*limits, *MODEL_LIMITS))


def ship_parser(settings: Settings) -> Record:
    """Ship the parser. Its recipe is fixed; the settings give only the device and the folders."""
    corpus = load_corpus("treebanks")
    run = train_parser(corpus, settings.runs, device=settings.device)
    parser, record = _rounded(run)
    for source, group in groupby(corpus.test, key=lambda sentence: sentence.source):
        sentences, part = list(group), "" if source == "stanford/snli" else "-" + source.partition("/")[2]
        record.scores[f"parsing{part}/test"] = score_parser(parser.parse, sentences)
        if not part:
            record.scores["parsing-lower-case/test"] = score_parser(parser.parse, sentences, lower=True)
        if bllip_available():
            record.scores[f"bllip-parsing{part}/test"] = score_parser(parse_with_bllip, sentences)
    return _publish(settings, run.model, record, corpus, PARSER_LIMITS)


def ship_accurate_parser(settings: Settings) -> Record:
    """Ship the accurate parser, scored beside the quick one when that is asked for the same conventions."""
    corpus = open_treebanks()
    run = train_accurate_parser(corpus, settings.runs, device=settings.device)
    parser, record = _rounded(run)
    quick = partial(shipped_parser().parse, style="treebank")
    for source, group in groupby(corpus.test, key=lambda sentence: sentence.source):
        sentences, part = list(group), source.partition("/")[2]
        scores = score_parser(parser.parse, sentences)
        record.scores[f"parsing-{part}/test"] = scores | {"sentences": len(sentences)}
        record.scores[f"quick-parsing-{part}/test"] = score_parser(quick, sentences)
    return _publish(settings, run.model, record, corpus, ACCURATE_LIMITS)


def _rounded(run: Run[Model]) -> tuple[Model, Record]:
    record = replace(
        run.record, name=f"{run.record.name}_shipped", kind="shipped", rows=[], scores={}, items={}
    )
    with TemporaryDirectory() as folder:  # the package keeps its model until this one has its scores
        run.model.save(folder, int8=True)
        return type(run.model).load(Path(folder)), record


def _publish(
    settings: Settings, model: Trainable, record: Record, corpus: AnyCorpus, limits: tuple[str, ...]
) -> Record:
    model.save(SHIPPED / record.model, card=card(record, corpus, limits), int8=True)
    keep(settings, record)
    return record
