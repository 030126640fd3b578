"""The scores of rewrites against plain counts, and the confidence against a known model."""

import numpy as np
import pytest

from synsem.lab.corpora.prose import Case
from synsem.lab.studies.rewriter.protocols import Output, calibration_error, fit_weights, score_rewrites
from synsem.rewriting.rewriter import Doubts, confidence


def test_a_wrong_or_unjudged_rewrite_counts_against_precision_and_a_refusal_against_coverage():
    fits, misfits = Case("a", "passive", "A.", True), Case("b", "passive", "B.", False)
    right, wrong, unjudged = Output(fits, "R.", 0.9), Output(fits, "W.", 0.6), Output(misfits, "U.", 0.7)
    outputs = [right, wrong, unjudged, Output(fits, "A."), Output(misfits, "B.")]
    verdicts = {right.key: 0, wrong.key: 3}
    assert [*score_rewrites(outputs, verdicts).values()] == [3, 1, 3, 1, 2, 1, 1]


def test_fitting_finds_a_known_model_which_is_then_calibrated():
    random, true = np.random.default_rng(0), [3.0, -2.0, 0.0, -3.0, 0.5]
    outputs = [Output(Case("", "", "", True), str(i), None, Doubts(*random.random(4))) for i in range(8000)]
    right = [random.random() < confidence(output.doubts, true) for output in outputs]
    found = fit_weights(
        outputs, {o.key: int(not is_right) for o, is_right in zip(outputs, right, strict=True)}
    )
    assert found == pytest.approx(true, abs=0.3)
    assert calibration_error([confidence(output.doubts, found) for output in outputs], right) < 2
    assert calibration_error([0.9] * 100, [True] * 50 + [False] * 50) == pytest.approx(50)
