import pytest

import synsem
from synsem._released.widgets import STEPS, transfer_view, transfer_widget
from synsem.lab.views.examples import ENGLISH_PAIRS


@pytest.fixture(scope="module")
def model():
    return synsem.load("loom")


def test_the_slider_runs_from_the_reconstruction_to_the_transfer(model):
    content, exemplar = ENGLISH_PAIRS[0]
    start, end = (transfer_view(model, content, exemplar, "syntax", step) for step in (0, STEPS - 1))
    assert [start.between] == model.reconstruct([content])
    assert [end.between] == [end.transfer] == model.transfer(content=[content], syntax=[exemplar])
    assert not end.notice


@pytest.mark.parametrize(
    ("content", "notice"),
    [
        (" ", "Type the content sentence"),
        ("a " * 2000, "the limit is"),
        ("A zorblat sleeps.", "know: zorblat"),
    ],
    ids=["empty", "long", "unknown"],
)
def test_trouble_is_explained_in_place(model, content, notice):
    assert notice in transfer_view(model, content, "A dog runs.", "syntax", 0).notice


def test_an_unchanged_transfer_and_an_end_that_was_not_typed_are_explained(model):
    assert "already has this shape" in transfer_view(model, "A dog runs.", "A cat sleeps.", "both", 0).notice
    view = transfer_view(synsem.load("ta-vae"), "A dog runs.", "Kelly bakes.", "both", STEPS - 1)
    assert f"ends at “{view.between}”" in view.notice


def test_the_widget_follows_its_controls_and_shows_text_as_text(model):
    content, exemplar = ENGLISH_PAIRS[1]
    first, second, transfer, space, slider, there, notice = transfer_widget(model, content, exemplar).children
    assert model.transfer(content=[content], syntax=[exemplar])[0] in transfer.value
    space.value, slider.value = "both", 1
    assert model.reconstruct([exemplar])[0] in there.value
    first.value = second.value = "<marquee> A dog </marquee>"
    assert "&lt;" in transfer.value
    assert "<marquee" not in transfer.value + there.value + notice.value
