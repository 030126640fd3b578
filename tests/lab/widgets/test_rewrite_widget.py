"""The rewriting widget marks what moved, explains refusals, and shows users' text as text."""

from bs4 import BeautifulSoup

from synsem.lab.widgets.rewriting import rewrite_widget


def test_it_marks_changes_explains_refusals_and_follows_its_controls(rewriter):
    text = "Ana mended the roof. We slept <img src=x onerror=alert(1)> well."
    box, shape, _, _, answer = rewrite_widget(text).children
    page = BeautifulSoup(answer.value, "html.parser")
    assert page.p.text == text.replace("Ana mended the roof", "The roof was mended by Ana")
    assert "by Ana" in " ".join(mark.text for mark in page("mark"))
    assert "left alone: the verb has no object" in page.table.text
    assert not page("img")
    box.value, shape.value = "It rained.", "question"
    assert BeautifulSoup(answer.value, "html.parser").p.text == "Did it rain?"
