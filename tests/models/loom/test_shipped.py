"""Loom's public calls, on the shipped weights."""

import copy

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

import synsem
from synsem import InputError, Latents
from synsem.models.loom import model as loom
from synsem.parsing.parse import BACKENDS
from synsem.trees.templates import outline

TEXTS = ["A baker sells warm bread in the morning.", "Did the children feed the goats?", "We never saw it."]
PASSIVE = "The window was broken by a stone."


@pytest.fixture(scope="module")
def model():
    return synsem.load("loom")


def test_vectors_are_float32_and_do_not_depend_on_the_batch(model):
    texts = [*TEXTS, "Hi", "the zyx dog " * 30]
    z, alone = model.encode(texts), [model.encode([text]) for text in texts]
    for space, size in enumerate(model.space_sizes):
        assert (z[space].dtype, z[space].shape) == (np.float32, (len(texts), size))
        assert_allclose(z[space], np.vstack([one[space] for one in alone]), atol=1e-5, rtol=0)
    assert_array_equal(model.encode_content(texts), z.content)


def test_each_encoder_is_blind_to_the_other_side(model):
    z = model.encode(["The dog chased the cat.", "The cat chased the dog.", "The cook washed the plate."])
    assert_allclose(z.content[0], z.content[1], atol=1e-5)
    assert_array_equal(z.syntax[0], z.syntax[2])


def test_sentences_come_back_with_and_without_their_words(model, monkeypatch):
    monkeypatch.setattr(loom, "SENTENCES_AT_ONCE", 2)
    assert model.reconstruct(TEXTS) == TEXTS
    assert model.decode(model.encode(TEXTS)._replace(words=None)) == TEXTS


def test_the_content_vector_overrules_the_words(model):
    a, b = (model.encode([text]) for text in ("The dog eats the bread.", "The girl paints the fence."))
    assert model.decode(a._replace(content=b.content)) == ["The girl paints the fence."]


def test_transfer_is_decoding_the_swapped_vectors(model):
    z = model.encode(TEXTS)._replace(syntax=model.encode(TEXTS[::-1]).syntax)
    together = model.transfer(content=TEXTS, syntax=TEXTS[::-1])
    assert model.decode(z) == together
    assert [
        model.transfer(content=[a], syntax=[b])[0] for a, b in zip(TEXTS, TEXTS[::-1], strict=True)
    ] == together


def test_it_turns_a_clause_and_keeps_names_that_it_never_saw(model):
    outputs = model.transfer(
        content=["The farmer chased the fox.", "Ødis McQuorp signed 4,817 letters."], syntax=[PASSIVE] * 2
    )
    assert outputs[0].lower().replace("a farmer", "the farmer") == "the fox was chased by the farmer."
    assert "Ødis McQuorp" in outputs[1]
    assert "4,817" in outputs[1]


def test_a_template_serves_in_place_of_an_exemplar(model):
    [output] = model.transfer(content=TEXTS[:1], template="(S (PP) (,) (NP) (VP) (.))")
    assert outline(synsem.parse([output])[0], height=3) == "(S PP , NP VP .)"
    by_tree = model.transfer(content=TEXTS, template=synsem.parse([PASSIVE] * 3))
    assert by_tree == model.transfer(content=TEXTS, syntax=[PASSIVE] * 3)


def test_more_strength_never_moves_away_from_the_exemplar(model):
    exemplar = "There is a small boat on the lake."
    outputs = [model.transfer(content=TEXTS[:1], syntax=[exemplar], strength=s)[0] for s in (0, 0.3, 0.7, 1)]
    wanted, *trees = synsem.parse([exemplar, *outputs])
    distances = [synsem.tree_distance(tree, wanted) for tree in trees]
    assert distances == sorted(distances, reverse=True)
    assert distances[0] > distances[-1]


def test_paraphrases_are_new_different_and_ranked(model):
    found = model.paraphrase("The committee approved 12 projects in Velmora on Monday.", 4)
    texts, scores = zip(*found, strict=True)
    assert len({*texts, "The committee approved 12 projects in Velmora on Monday."}) == 5
    assert list(scores) == sorted(scores, reverse=True)
    assert 0 < scores[-1] <= scores[0] <= 1
    assert all("12" in text and "Velmora" in text for text in texts)


@pytest.mark.parametrize("space", ["syntax", "content", "both"])
def test_interpolation_starts_at_the_sentence_and_leaves_it(model, space):
    path = model.interpolate(TEXTS[0], PASSIVE, space=space, steps=4)
    assert path[0] == TEXTS[0] != path[-1]
    if space == "both":
        assert path[-1] == PASSIVE


def test_samples_follow_their_seed_and_leave_the_callers_stream_alone(model):
    before = torch.get_rng_state()
    assert model.sample(4, seed=1) == model.sample(4, seed=1) != model.sample(4, seed=2)
    hot = [model.reconstruct(TEXTS, temperature=2, seed=seed) for seed in (1, 1, 2)]
    assert hot[0] == hot[1] != hot[2]
    assert len({*model.vary(TEXTS[0], n=4)}) > 1
    assert torch.equal(torch.get_rng_state(), before)


def test_nothing_in_gives_nothing_out(model):
    assert model.reconstruct([]) == model.sample(0) == model.paraphrase("A dog.", 0) == []
    assert model.transfer(content=[], template="(S)") == []


@pytest.mark.parametrize("text", ["?", "猫 🐈", "( ] <b>", "<unk> </s>", "A", "STOP THAT NOW!", "dog " * 130])
def test_odd_text_gives_a_sentence_on_either_side(model, text):
    assert all(model.transfer(content=[text, PASSIVE], syntax=[PASSIVE, text]))
    assert all(rewrite.text for rewrite in model.paraphrase(text[:40], 2))


def test_any_finite_vectors_give_a_sentence(model):
    rng = np.random.default_rng(0)
    assert all(
        model.decode(Latents(*(np.vstack([np.zeros(n), rng.normal(size=n)]) for n in model.space_sizes)))
    )


def test_a_saved_copy_writes_the_same(model, tmp_path):
    model.save(tmp_path)
    assert synsem.load(tmp_path).paraphrase(TEXTS[0], 2) == model.paraphrase(TEXTS[0], 2)


MISTAKES = {
    "no shape": (lambda m, z: m.transfer(content=TEXTS), "or else a template"),
    "two shapes": (lambda m, z: m.transfer(content=TEXTS, syntax=TEXTS, template="(S)"), "not both"),
    "few templates": (lambda m, z: m.transfer(content=TEXTS, template=["(S)"]), "3 content and 1 templates"),
    "label": (lambda m, z: m.transfer(content=TEXTS, template="(S NP VERB)"), "unknown label 'VERB'"),
    "strength": (lambda m, z: m.decode(z, strength=1.5), "from 0 to 1"),
    "nan strength": (lambda m, z: m.decode(z, strength=float("nan")), "from 0 to 1"),
    "words": (lambda m, z: m.decode(z._replace(words=TEXTS)), "list of tokens"),
    "beam": (lambda m, z: m.decode(z, beam=0), "beam must be"),
    "many": (lambda m, z: m.paraphrase("A dog.", 10**6), "n must be"),
    "listed": (lambda m, z: m.paraphrase(TEXTS, 2), "must be a string"),
    "blank": (lambda m, z: m.paraphrase(" ", 2), "empty"),
}


@pytest.mark.parametrize(("call", "message"), MISTAKES.values(), ids=MISTAKES)
def test_bad_input_says_what_is_wrong(model, call, message):
    with pytest.raises(InputError, match=message):
        call(model, model.encode(TEXTS))


def test_an_accelerator_agrees_with_the_cpu(model, accelerator):
    moved = copy.deepcopy(model).to(accelerator)
    assert_allclose(moved.encode(TEXTS).content, model.encode(TEXTS).content, atol=1e-4)
    assert moved.transfer(content=TEXTS, syntax=[PASSIVE] * 3) == model.transfer(
        content=TEXTS, syntax=[PASSIVE] * 3
    )


def test_a_plural_stays_plural_under_a_singular_exemplar(model):
    [passive] = model.transfer(
        content=["A fox chased three hens."], syntax=["The window was broken by a ball."]
    )
    assert passive == "Three hens were chased by a fox."


def test_an_open_template_leaves_the_voice_alone(model):
    [fronted] = model.transfer(
        content=["The mayor opened the library on Friday."], template="(S PP , NP VP .)"
    )
    assert fronted == "On Friday, the mayor opened the library."


def test_a_transfer_parses_its_content_once_and_writes_the_same(model, monkeypatch):
    z, parsed, backend = model.encode(TEXTS), [], BACKENDS["synsem"]
    expected = model.decode(z._replace(syntax=model.encode([PASSIVE] * 3).syntax))
    monkeypatch.setitem(BACKENDS, "synsem", lambda rows: parsed.extend(map(tuple, rows)) or backend(rows))
    assert model.transfer(content=TEXTS, syntax=[PASSIVE] * 3) == expected
    assert [parsed.count(tuple(tokens)) for tokens in z.words] == [1, 1, 1]
