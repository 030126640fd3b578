import pytest

import synsem
from synsem._released.widgets import between, interpolation_widget
from synsem.lab.views.examples import ENGLISH_PAIRS

A, B = ENGLISH_PAIRS[0]


@pytest.fixture(scope="module")
def model():
    return synsem.load("ta-vae")


def test_the_corners_are_the_reconstructions_and_the_transfers(model):
    corners = [between(model, A, B, syntax, content)[0] for syntax in (0, 1) for content in (0, 1)]
    assert corners == model.transfer(content=[A, B, A, B], syntax=[A, A, B, B])


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ("", "Type the second"),
        ("a " * 2000, "the limit is"),
        ("A zorblat.", "know: zorblat"),
        ("Kelly bakes.", "The walk ends at"),
    ],
    ids=["empty", "long", "unknown", "not given back"],
)
def test_trouble_is_explained_in_place(model, text, notice):
    assert notice in between(model, A, text, 0.5, 0.5)[1]


@pytest.mark.parametrize(("space", "held"), [("syntax", "content"), ("content", "syntax")])
def test_vary_draws_one_space_and_holds_the_other(model, space, held, monkeypatch):
    monkeypatch.setattr(model, "decode", lambda z, **_: z)
    z = model.vary(A, space=space, n=200)
    assert getattr(z, held) == pytest.approx(getattr(model.encode([A]), held).repeat(200, axis=0), abs=1e-5)
    assert (getattr(z, space).mean(), getattr(z, space).std(0).mean()) == pytest.approx((0, 1), abs=0.05)


def test_vary_explains_a_wrong_space(model):
    with pytest.raises(synsem.InputError, match="unknown space 'both'"):
        model.vary(A, space="both")


def test_the_widget_follows_its_sliders(model):
    *_, syntax, content, answer, _ = interpolation_widget(model, A, B).children
    assert model.reconstruct([A])[0] in answer.value
    syntax.value = 1
    assert model.transfer(content=[A], syntax=[B])[0] in answer.value
    content.value = 1
    assert model.reconstruct([B])[0] in answer.value
