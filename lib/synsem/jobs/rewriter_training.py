"""Training the rewriter: a large parser learns the treebank, and a small one learns from the large one."""

import json
import lzma
from collections.abc import Sequence
from pathlib import Path

import torch

from synsem.corpora.corpus import Corpus, Sentence, digest
from synsem.corpora.open_prose import tokens_of
from synsem.nn.weights import read_weights, write_tensors
from synsem.rewriting.parser import TEACHER, DependencyParser, ParserConfig, Tree
from synsem.rewriting.words import PLAIN_QUOTES, find_words
from synsem.storage import write_atomically
from synsem.training.config import TrainingConfig
from synsem.training.devices import hardware, pick_device, uses_bfloat16
from synsem.training.loop import Validation, fit
from synsem.training.records import Record

TEACHING = TrainingConfig(steps=1600, batch_size=96, learning_rate=1.5e-3, warmup=0.06, clip=1, validations=4)
DISTILLING = TEACHING.replace(
    steps=3600, batch_size=320, learning_rate=2e-3, validations=6, repeats={"ewt": 6, "wikipedia": 3}
)
CARELESS = 12  # one plain sentence in so many loses its capitals and its full stop, as in a chat


def tree_of(sentence: Sentence) -> Tree:
    """A sentence as the parser takes it, with its manual tree if it has one."""
    if sentence.tree:
        forms, tags, heads, labels = zip(*tokens_of(sentence), strict=True)
        forms = tuple(form.translate(PLAIN_QUOTES) for form in forms)
        return Tree(forms, tags, [head - 1 for head in heads], labels, sentence.source)
    is_careless = int(digest([sentence.id]), 16) % CARELESS == 0
    text = sentence.text.lower().rstrip(".?") if is_careless else sentence.text
    return Tree([word.form for word in find_words(text)], source=sentence.source)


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


def train_parsers(
    corpus: Corpus,
    runs_dir: Path,
    *,
    device: str = "auto",
    teaching: TrainingConfig = TEACHING,
    distilling: TrainingConfig = DISTILLING,
) -> tuple[DependencyParser, Record, list[Tree]]:
    """The small parser, its record, and the large one's trees of the corpus. Each step resumes."""
    trees = [tree for tree in map(tree_of, corpus.train) if 0 < len(tree.forms) <= ParserConfig().max_length]
    gold = [tree for tree in trees if tree.heads]
    config = ParserConfig(
        tags=tuple(sorted({tag for tree in gold for tag in tree.tags})),
        labels=tuple(sorted({label for tree in gold for label in tree.labels})),
    )
    teacher, first = _train(config.replace(**TEACHER), teaching, corpus, gold, runs_dir, device)
    teacher.merge_adapters()
    parser, record = _train(config, distilling, corpus, trees, runs_dir, device, (teacher, first))
    if not (path := runs_dir / first.name / "trees.json.xz").exists():
        rows = [tree[:4] for tree in teacher.parse([tree.forms for tree in trees], 512)]
        write_atomically(path, lzma.compress(json.dumps(rows).encode(), preset=1))
    return parser, record, [Tree(*row) for row in json.loads(lzma.decompress(path.read_bytes()))]


def _train(
    config: ParserConfig,
    training: TrainingConfig,
    corpus: Corpus,
    trees: Sequence[Tree],
    runs_dir: Path,
    device: str,
    teacher: tuple[DependencyParser, Record] | None = None,
) -> tuple[DependencyParser, Record]:
    identity = [
        config.model_dump_json(),
        training.model_dump_json(),
        digest(" ".join(t.forms) for t in trees),
    ]
    role = "rewriter-teacher" if config.base == TEACHER["base"] else "rewriter"
    folder = runs_dir / f"{role}_{corpus.name}_{digest([*identity, teacher[1].name if teacher else ''])[:10]}"
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(training.seed)
        parser = DependencyParser(config).to(pick_device(device))
    if not (folder / "record.json").exists():
        parser.teachers = [teacher[0]] if teacher else []
        dev, test = ([*map(tree_of, split)] for split in (corpus.dev, corpus.test))

        def validate(model: DependencyParser) -> Validation:
            scores = attachment_scores(model, dev)
            return Validation(100 - scores["las"], scores)

        progress = fit(parser, trees, training, validate, folder / "checkpoint.safetensors")  # type: ignore[arg-type]
        record = Record(folder.name, "run", role, corpus.name, identity[-1], curves=progress.curves)
        record.config, record.training = config.model_dump(mode="json"), training.model_dump(mode="json")
        record.training |= {"teacher": teacher[1].name} if teacher else {}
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
