"""Choosing the examples, the sizes and the budget with which a model learns from users' text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, ClassVar, NamedTuple

from synsem.config import ParameterError, unknown
from synsem.corpora.corpus import Sentence, digest, with_trees
from synsem.corpora.own import FEWEST, TERMS, OwnText
from synsem.corpora.pair_corpus import paraphrases
from synsem.corpora.rewrite_corpus import RESTATED, Rewrite, restatements
from synsem.errors import InputError
from synsem.models.base import SentenceModel
from synsem.models.loom.model import Loom
from synsem.models.registry import load, shipped_models
from synsem.nn.trainable import SHIPPED, ModelConfig
from synsem.training.config import TrainingConfig
from synsem.training.fine_tuning import adapted

SMALL, LARGE = 5_000, 50_000  # examples: under each, a model from scratch is made narrower


class Budget(NamedTuple):
    """How long and how fast. Steps give the passes over the corpus, within bounds."""

    passes: int
    least_steps: int
    most_steps: int
    learning_rate: float


class Habits(NamedTuple):
    """What suits one family of models."""

    from_scratch: Budget
    fine_tuning: Budget
    training: Mapping[str, Any]
    widths: Sequence[str]  # the keys that shrink with the corpus
    like: str  # the shipped model whose settings serve a model that has none of its own
    unpaired: Mapping[str, Any] = {}  # changes for fine-tuning on text without pairs


HABITS = {
    "sentences": Habits(
        Budget(20, 400, 10_000, 0.008),
        Budget(8, 60, 3000, 0.002),
        {},
        ("hidden_size", "embedding_size"),
        "vae",
    ),
    "paraphrases": Habits(
        Budget(6, 150, 3000, 0.01), Budget(3, 30, 900, 0.002), {"precision": "float32"}, (), "vgvae"
    ),
    "rewrites": Habits(
        Budget(12, 300, 11_000, 0.005),
        Budget(4, 30, 2000, 0.0007),
        {"clip": 1.0, "weight_decay": 0.02, "warmup": 0.1},
        ("width", "memory"),
        "loom",
        {"meaning_share": 0.0},  # clauses restated by rule have nothing to teach the content space
    ),
}


@dataclass(frozen=True)
class Examples:
    """Users' text in the form that one family learns from."""

    name: str
    train: Sequence[Any] = field(repr=False)
    dev: Sequence[Any] = field(repr=False)
    test: Sequence[Any] = field(repr=False)
    terms: str = TERMS
    unit: ClassVar[str] = "examples"

    @property
    def digest(self) -> str:
        """A hash of every example, in order."""
        return digest(map(repr, [*self.train, *self.dev]))


class Plan(NamedTuple):
    """All that decides a run on users' text."""

    kind: type[SentenceModel]
    config: ModelConfig
    training: TrainingConfig
    examples: Examples
    start: SentenceModel | None  # with the corpus's words added
    original: SentenceModel | None  # the same as it came
    notices: Sequence[str]


def make_plan(
    kind: type[SentenceModel], original: SentenceModel | None, text: OwnText, changes: Mapping[str, Any]
) -> Plan:
    """A plan to fine-tune `original`, or else to train from scratch. `changes` go over what it picks."""
    known = {*kind.config_class.model_fields, *TrainingConfig.model_fields}
    for key in changes.keys() - known:
        raise ParameterError(f"for {kind.name}: {unknown('parameter', key, known)}", (key,))
    habits, (examples, notices) = HABITS[kind.learns_from], _examples(kind, text)
    values = (original.config if original else _from_scratch(kind, habits, len(examples.train))).model_dump()
    longest = max(len(side) for example in examples.train for side in example.sides)
    values |= {"max_length": max(longest, values["max_length"]), "min_count": 2}
    if original and not text.is_paired:
        values.update(habits.unpaired)
    budget = habits.fine_tuning if original else habits.from_scratch
    batch_size = 32 if len(examples.train) < LARGE else 96
    steps = min(max(budget.passes * len(examples.train) // batch_size, budget.least_steps), budget.most_steps)
    values |= {
        "steps": steps,
        "batch_size": batch_size,
        "learning_rate": budget.learning_rate,
        "validations": 6,
    }
    values |= {**habits.training, **changes}
    config, training = kind.config_class.pick(values), TrainingConfig.pick(values)
    start = adapted(original, config, examples.train, training.seed) if original else None
    return Plan(kind, config, training, examples, start, original, notices)


def _from_scratch(kind: type[SentenceModel], habits: Habits, size: int) -> ModelConfig:
    lender = load(kind.name if kind.name in shipped_models() else habits.like).config
    share = 0.5 if size < SMALL else 0.75 if size < LARGE else 1
    values = lender.model_dump() | {key: round(share * x) for key, x in lender if key in habits.widths}
    theirs = {key: about.annotation for key, about in type(lender).model_fields.items()}
    # A key of another type, such as each model's own choice of encoders, keeps its default.
    ours = kind.config_class.model_fields
    return kind.config_class(**{key: values[key] for key in ours if ours[key].annotation == theirs.get(key)})


def _examples(kind: type[SentenceModel], text: OwnText) -> tuple[Examples, list[str]]:
    sentences = text.sentences().splits
    if kind.learns_from == "sentences":
        return _named(text, sentences), []
    if kind.learns_from == "rewrites":
        splits, restated = {split: text.rewrites(split) for split in sentences}, _restated(sentences["train"])
        splits["train"] += _parsed_pairs(restated)
        return _named(text, splits), [f"{len(restated):,} clauses were restated by rule, as further lessons."]
    if text.is_paired:
        given = {name: [(a.text, b.text) for a, b in pairs] for name, pairs in text.splits.items()}
        return _named(text, {name: paraphrases("own", pairs) for name, pairs in given.items()}), []
    made = {name: paraphrases(RESTATED, _restated(split)) for name, split in sentences.items()}
    if len(made["train"]) < FEWEST or not all(made.values()):
        raise InputError(f"{kind.title} learns from paraphrases: give it two columns that say the same")
    notice = (
        f"{kind.title} learns from paraphrases, and the text has none. It gets {len(made['train']):,} "
        "clauses restated by rule, which teach it shapes but no synonyms. Real pairs would do better."
    )
    return _named(text, made), [notice]


def _named(text: OwnText, splits: Mapping[str, Sequence[Any]]) -> Examples:
    return Examples(text.name, splits["train"], splits["dev"], splits["test"])


def _restated(sentences: Sequence[Sentence]) -> list[tuple[str, str]]:
    return list(restatements([sentence.tree for sentence in sentences], _common_lemmas()))


@cache
def _common_lemmas() -> Mapping[str, int]:
    return Loom.load(SHIPPED / Loom.name).lexicon.counts


def _parsed_pairs(pairs: Sequence[tuple[str, str]]) -> list[Rewrite]:
    sides = with_trees([Sentence("", text, "", RESTATED) for pair in pairs for text in pair])
    trees = zip((s.tree for s in sides[::2]), (s.tree for s in sides[1::2]), strict=True)
    return [Rewrite(f"{RESTATED}:{i}", pair, RESTATED) for i, pair in enumerate(trees)]
