import numpy as np
import pytest
import torch

from synsem.lab.views.cells import check


@pytest.mark.parametrize(
    ("answer", "expected", "result"),
    [
        (None, 1.0, "Not answered yet"),
        (..., 1.0, "Not answered yet"),
        (0, 0, "Right"),
        (torch.ones(2, requires_grad=True), np.ones(2) + 1e-6, "Right"),
        ((torch.zeros(2), torch.ones(2)), [[0, 0], [1, 1]], "Right"),
        ("content", "content", "Right"),
        ({(0, 2)}, {(0, 2)}, "Right"),
        (1.01, 1.0, "Not yet"),
        (float("nan"), 1.0, "Not yet"),
        (torch.ones(2, 1), torch.ones(2), "Not yet"),
        ("1", 1, "Not yet"),
        (torch.ones(2), "syntax", "Not yet"),
    ],
)
def test_an_answer_gets_its_mark(answer, expected, result):
    assert check(answer, expected).result == result


def test_a_wrong_answer_gets_the_hint_and_stays_text():
    page = check("<i>", "syntax", hint="Look again.")._repr_html_()
    assert "Look again." in page
    assert "<i>" not in page
