import nbformat
import pytest

import synsem
from synsem.lab.experiments.project import project_root
from synsem.lab.views.examples import ENGLISH_PAIRS
from synsem.lab.widgets.shell import STEPS
from synsem.lab.widgets.transfer import transfer_view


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


def test_typing_and_sliding_in_jupyterlab(model, in_jupyterlab, tmp_path):
    content, exemplar = ENGLISH_PAIRS[1]
    [transfer] = model.transfer(content=[content], syntax=[exemplar])
    page, expect = in_jupyterlab(nbformat.read(project_root() / "notebooks" / "00_tour.ipynb", 4))
    widget = page.locator(".widget-vbox").filter(has=page.locator(".widget-text input"))  # not the rewriter's
    boxes, answers = widget.locator(".widget-text input"), widget.locator(".widget-html-content")
    boxes.nth(0).fill(content)
    boxes.nth(1).fill(exemplar)
    expect(answers.nth(0)).to_contain_text(transfer)
    expect(answers.nth(1)).to_contain_text(model.reconstruct([content])[0])
    page.get_by_role("button", name="both").click()
    widget.locator(".noUi-handle").press("End")
    expect(answers.nth(1)).to_contain_text(model.reconstruct([exemplar])[0])
    widget.screenshot(path=tmp_path / "widget.png")
    typed = "<marquee> A dog </marquee>"
    [copied] = model.transfer(content=[typed], syntax=[typed])
    assert "<" in copied
    boxes.nth(0).fill(typed)
    boxes.nth(1).fill(typed)
    expect(answers.nth(0)).to_contain_text(copied)
    assert page.locator("marquee").count() == 0
    expect(answers.nth(2)).to_contain_text("already has this shape")
    widget.screenshot(path=tmp_path / "notice.png")
