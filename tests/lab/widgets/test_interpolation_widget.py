import pytest

import synsem
from synsem.lab.views.examples import ENGLISH_PAIRS
from synsem.lab.widgets.interpolation import between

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


def test_sliding_in_jupyterlab(model, in_jupyterlab, tmp_path):
    page, expect = in_jupyterlab(
        "import synsem\nfrom synsem.lab.widgets.interpolation import interpolation_widget\n"
        f"interpolation_widget(synsem.load('ta-vae'), {A!r}, {B!r})"
    )
    answer = page.locator(".widget-html-content").first
    expect(answer).to_have_text(model.reconstruct([A])[0])
    page.locator(".noUi-handle").nth(0).press("End")
    expect(answer).to_have_text(model.transfer(content=[A], syntax=[B])[0])
    page.locator(".noUi-handle").nth(1).press("End")
    expect(answer).to_have_text(model.reconstruct([B])[0])
    page.locator(".widget-vbox").screenshot(path=tmp_path / "widget.png")
