"""Loom's lessons, losses and search, on a tiny untrained network."""

import random
from collections import Counter

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from synsem.data import RESTATED, Rewrite, alone
from synsem.models.loom.lessons import (
    Fit,
    Lesson,
    LoomBatch,
    Others,
    View,
    from_sentence,
    numbered,
    padded,
    pruned,
    source_tensors,
)
from synsem.models.loom.model import Loom
from synsem.models.loom.network import LoomConfig
from synsem.models.loom.search import Steering, search
from synsem.models.loom.spaces import slot_ids
from synsem.models.loom.words import Word, readable, relabelled, spell
from synsem.parsing.parse import parse
from synsem.text.vocabulary import EOS
from synsem.training.config import TrainingConfig
from synsem.training.runs import untrained
from synsem.training.stepper import Stepper
from synsem.trees.brackets import read_tree
from synsem.trees.templates import slots_of

CONFIG = LoomConfig(
    width=16, memory=16, content_size=32, min_count=1, writable=40, readable=60, meaning_share=1
)


@pytest.fixture(scope="module")
def rewrites(small_corpus):
    trees = [sentence.tree for sentence in small_corpus.train]
    return alone(small_corpus.train) + [Rewrite(str(i), tuple(trees[i : i + 2]), RESTATED) for i in range(8)]


@pytest.fixture
def model(rewrites):
    return untrained(Loom, CONFIG, rewrites).eval()


def batch_of(model, lessons):
    shown = [numbered(lesson, model.lexicon) for lesson in lessons]
    rows = (
        [*(n for word in lesson.target for n in (ids[word.lemma], word.label)), EOS, 0]
        for lesson, (_, ids) in zip(lessons, shown, strict=True)
    )
    slots = padded((slot_ids(lesson.slots) for lesson in lessons), 5, "cpu")
    targets = padded(rows, 2, "cpu").unbind(-1)
    return LoomBatch(source_tensors(lessons, shown, "cpu"), slots, *targets, torch.ones(len(lessons)), None)


def own_lessons(model, texts):
    words = [(model.lexicon.words(tree), slots_of(tree)) for tree in parse(texts)]
    return [Lesson(source, View.ORDERED, slots, Fit.OWN, source) for source, slots in words]


@torch.no_grad()
def test_a_lessons_loss_does_not_depend_on_the_padding(model):
    lessons = own_lessons(
        model, ["Zyx ran.", "The old dog chased the cats, and the cats chased the old dog."]
    )
    together = model.losses(batch_of(model, lessons))
    for name, values in model.losses(batch_of(model, lessons[:1])).items():
        assert_close(together[name][:1], values, atol=1e-4, rtol=1e-5)


@torch.no_grad()
def test_the_search_scores_a_draft_as_the_training_loss_does(model):
    lessons = own_lessons(model, ["The dog chased the zyx in the garden.", "A cook washes plates."])
    given = batch_of(model, lessons)
    content = model.content(given.sources.lemmas * (given.sources.lemmas < len(model.vocabulary)))
    model.writer.biases[EOS] = 4  # or no draft ends by itself
    found = search(model, lessons, model.syntax(given.slots), content, width=3, steering=Steering(3, 0, 0))
    for lesson, drafts in zip(lessons, found, strict=True):
        assert len(drafts) == 3
        assert max(len(draft.words) for draft in drafts) > 2
        # `relabelled` keeps a word's form number, so each draft's labels are those that were scored.
        losses = model.report(batch_of(model, [lesson._replace(target=draft.words) for draft in drafts]))
        assert_close(
            losses["loss"], -torch.tensor([draft.log_prob for draft in drafts]), atol=1e-3, rtol=1e-4
        )


def test_each_space_learns_from_its_own_loss_alone(model, rewrites):
    batch = model.prepare(rewrites).batch(np.arange(len(rewrites)), model.device)
    for stage in model.train().stages(batch, 0):
        model.zero_grad()
        stage.loss.backward()
        moved = {
            name.partition(".")[0] for name, weight in model.named_parameters() if weight.grad is not None
        }
        assert moved == {"writing": {"writer", "syntax"}, "meaning": {"content"}}[stage.group]


def test_training_lowers_the_loss_and_a_batch_is_the_same_each_time(model, rewrites):
    examples, stepper = (
        model.prepare(rewrites),
        Stepper(model, TrainingConfig(steps=30, learning_rate=0.02, precision="float32")),
    )
    first, again = (examples.batch(np.arange(48, 72), model.device) for _ in range(2))
    assert all(map(torch.equal, (*first.sources, first.slots), (*again.sources, again.slots)))
    losses = [stepper(first, step)["lemmas"] for step in range(30)]
    assert losses[-1] < losses[0] / 2


def test_pruning_takes_out_one_modifier_and_leaves_the_tree_it_was_given():
    predicate = "(VP (VBZ eats) (NP (NN meat)) (PP (IN at) (NP (NN noon))))"
    text = f"(ROOT (S (NP (DT A) (JJ big) (NN dog)) {predicate} (. .)))"
    tree = read_tree(text)
    found = {" ".join(pruned(tree, random.Random(seed)).leaves()) for seed in range(20)}
    assert found == {"A dog eats meat at noon .", "A big dog eats meat ."}
    assert tree == read_tree(text)


def test_without_mismatch_a_lesson_is_its_own_words_and_template(model, small_corpus):
    rng, others = random.Random(0), Others(small_corpus.train[1].tree, small_corpus.train[2].tree)
    tree = read_tree(small_corpus.train[0].tree)
    plain, mixed = (
        [from_sentence(tree, others, model.lexicon, rng, m) for _ in range(60)] for m in (False, True)
    )
    assert all(lesson.source == lesson.target and lesson.fit == Fit.OWN for lesson in plain)
    assert {lesson.fit for lesson in mixed} == {*Fit}
    assert any(Counter(lesson.source) != Counter(lesson.target) for lesson in mixed)


@pytest.mark.parametrize(
    "text",
    [
        "The dog won't eat an hour-old egg (really).",
        "iPhone sales fell 3.5% in Ørsted.",
        'Ann said, "Go." I went.',
    ],
)
def test_words_spell_their_sentence_again(model, text):
    words = model.lexicon.words(parse([text])[0])
    assert readable(spell([relabelled(word, word.label, model.lexicon) for word in words], words)) == text


def test_an_article_and_a_negation_follow_their_neighbours():
    def words(text):
        return [Word(token, "not" if token == "n't" else token) for token in text.split()]

    assert spell(words("a egg a union can n't i am n't")) == [
        "an",
        "egg",
        "a",
        "union",
        "ca",
        "n't",
        "i",
        "am",
        "not",
    ]
