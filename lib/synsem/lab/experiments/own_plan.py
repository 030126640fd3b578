"""A run on users' own text: its examples, sizes and budget, and what it is scored on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, ClassVar, NamedTuple

import numpy as np

from synsem.config import ParameterError, unknown
from synsem.data import RESTATED, Rewrite, Sentence, digest, paraphrases, stable_shuffle, with_trees
from synsem.errors import InputError
from synsem.lab.corpora.own import FEWEST, TERMS, OwnText
from synsem.lab.corpora.restating import restatements
from synsem.lab.evaluation.generation import score_reconstruction
from synsem.lab.evaluation.scored import Scored
from synsem.lab.evaluation.transfer import Outputs, Pairs, score_transfer
from synsem.metrics.statistics import unit
from synsem.models.base import SentenceModel
from synsem.models.loom.model import Loom
from synsem.models.registry import load, shipped_models
from synsem.nn.trainable import SHIPPED, ModelConfig
from synsem.training.config import TrainingConfig
from synsem.training.runs import adapted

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
    values |= {"steps": steps, "batch_size": batch_size, "learning_rate": budget.learning_rate}
    values |= {"validations": 6, **habits.training, **changes}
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
        notice = f"{len(restated):,} clauses were restated by rule, as further examples."
        return _named(text, splits), [notice]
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


# What a model is scored on in users' own text, where there are no references and no ratings.


MOST_SENTENCES = 300


def own_pairs(text: OwnText, split: str) -> Pairs:
    """Each of a sample of sentences, with the next as its exemplar."""
    drawn = stable_shuffle(text.sentences().splits[split], "own pairs")[:MOST_SENTENCES]
    return Pairs(drawn, drawn[1:] + drawn[:1])


def score_own(model: SentenceModel, text: OwnText, split: str) -> tuple[Scored, Sequence[str]]:
    """The scores that this model can have, and its transfers if it can write."""
    pairs = own_pairs(text, split)
    content, syntax = pairs.texts()
    unknown = sum(len(model.unknown_words(sentence)) for sentence in content)
    scores = {"unknown_words": unknown / sum(len({*sentence.tokens}) for sentence in pairs.content)}
    if text.is_paired:
        scores["finds_paraphrase"] = _finds_paraphrase(model, text.splits[split])
    if not model.can_write:
        return Scored(scores, {}), []
    scores["reconstruction"] = score_reconstruction(model, pairs.content, copying=False).scores["bleu"]
    outputs = model.transfer(content=content, syntax=syntax)
    with np.errstate(divide="ignore", invalid="ignore"):  # all sentences may have one tree
        transfer = score_transfer(pairs, Outputs(outputs, content))
    found = {name: value for name, value in transfer.scores.items() if "_rec_" not in name}
    return Scored(scores | found, {k: v for k, v in transfer.items.items() if "_rec_" not in k}), outputs


def _finds_paraphrase(model: SentenceModel, pairs: Sequence[Sequence[Sentence]]) -> float:
    """The share of first sides whose nearest second side, by content, is one that they were paired with."""
    first, second = ([sentence.text for sentence in side] for side in zip(*pairs, strict=True))
    cosines = unit(model.encode_space(first, "content")) @ unit(model.encode_space(second, "content")).T
    given = set(zip(first, second, strict=True))
    return float(
        np.mean([(text, second[i]) in given for text, i in zip(first, cosines.argmax(1), strict=True)])
    )
