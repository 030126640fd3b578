"""Training the rewriter: its parser learns a treebank, and its lexicon is counted in plain text."""

from collections.abc import Sequence
from pathlib import Path

import torch

from synsem.corpora.corpus import Corpus, Sentence, digest
from synsem.corpora.open_prose import tokens_of
from synsem.nn.precision import mixed_precision
from synsem.nn.weights import read_weights, write_tensors
from synsem.rewriting.lexicon import Lexicon
from synsem.rewriting.parser import DependencyParser, ParserConfig, Tree
from synsem.rewriting.words import PLAIN_QUOTES, find_words
from synsem.training.config import TrainingConfig
from synsem.training.devices import hardware, pick_device, uses_bfloat16
from synsem.training.loop import Validation, fit
from synsem.training.records import Record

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
