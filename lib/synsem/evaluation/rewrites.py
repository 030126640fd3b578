"""Scoring rewrites by a blind reader's verdicts, and fitting the rewriter's confidence to them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from synsem.corpora.rewriting_cases import Case, verdict_key
from synsem.models.registry import load
from synsem.rewriting.checks import Doubts
from synsem.rewriting.constructions import CONSTRUCTIONS
from synsem.rewriting.documents import sentence_spans
from synsem.rewriting.rewriter import Rewriter

SAMPLE = 4  # the baselines do one case in so many
PER_CONSTRUCTION = 150  # further outputs to calibrate on
# What the models that take an exemplar are given. A second one is for a source that has the first's form.
EXEMPLARS = {
    "passive": "The letter was opened by a clerk.",
    "active": "A clerk opened the letter.",
    "front": "In the morning, a clerk opened the letter.",
    "back": "A clerk opened the letter in the morning.",
    "question": "Did a clerk open the letter?",
    "statement": "A clerk opened the letter.",
    "cleft": "It was a clerk who opened the letter.",
    "dative": "A clerk gave the letter to the judge.",
    "particle": "A clerk picked the letter up.",
    "existential": "There was a clerk opening the letter.",
    "extraposed": "It is rude to open the letter.",
}
OTHER_WAY = {"dative": "A clerk gave the judge the letter.", "particle": "A clerk picked up the letter."}


class Output(NamedTuple):
    """A system's answer to a case. A refusal's text is the source."""

    case: Case
    text: str
    confidence: float | None = None
    doubts: Doubts | None = None

    @property
    def is_changed(self) -> bool:
        """Whether there is anything to judge."""
        return self.text != self.case.source

    @property
    def key(self) -> str:
        """Where its verdict is filed."""
        return verdict_key(self.case.to, self.case.source, self.text)


def rewriter_outputs(rewriter: Rewriter, cases: Sequence[Case], at_least: float = 0.0) -> list[Output]:
    """What `synsem.rewrite` gives for each case. Of several sentences, the least sure has the last word."""
    spans = [(i, *span) for i, case in enumerate(cases) for span in sentence_spans(case.source)]
    states = rewriter.read([cases[i].source[start:end] for i, start, end in spans])
    done = rewriter.apply(states, [cases[i].to for i, _, _ in spans], at_least)
    outputs = [Output(case, case.source) for case in cases]
    for (i, start, end), state in reversed([*zip(spans, done, strict=True)]):
        if state.applied and state.sentence:
            case, text, confidence, _ = outputs[i]
            if confidence is None or state.confidence < confidence:
                outputs[i] = Output(case, text, state.confidence, state.doubts)
            outputs[i] = outputs[i]._replace(text=text[:start] + state.sentence.text + text[end:])
    return outputs


def unchecked_outputs(rewriter: Rewriter, cases: Sequence[Case], *, heed: bool) -> list[Output]:
    """The rules' first draft, with no check. With `heed` off, their own conditions are ignored too."""
    trusting = replace(rewriter, heed=heed, weights=[50.0] + [0.0] * len(Doubts._fields))
    return [Output(o.case, o.text) for o in rewriter_outputs(trusting, cases)]


def transfer_outputs(name: str, cases: Sequence[Case], other_way: Sequence[bool]) -> list[Output]:
    """A shipped model's transfers to a fixed exemplar of each construction."""
    exemplars = [
        (OTHER_WAY if is_other else EXEMPLARS)[c.to] for c, is_other in zip(cases, other_way, strict=True)
    ]
    texts = load(name).transfer(content=[case.source for case in cases], syntax=exemplars)
    return [*map(Output, cases, texts)]


def calibration_outputs(rewriter: Rewriter, sentences: Sequence[str]) -> list[Output]:
    """The first rewrites of these sentences into each construction."""
    texts = [text for text in sentences if [*sentence_spans(text)] == [(0, len(text))]]
    found, states = [], rewriter.read(texts)
    for name in CONSTRUCTIONS:
        own: list[Output] = []
        for at in range(0, len(texts), PER_CONSTRUCTION):
            some = states[at : at + PER_CONSTRUCTION]
            own += [
                Output(Case("", name, text, True), done.sentence.text, done.confidence, done.doubts)
                for text, done in zip(texts[at:], rewriter.apply(some, [name] * len(some), 0), strict=False)
                if done.applied and done.sentence
            ]
            if len(own) >= PER_CONSTRUCTION:
                break
        found += own[:PER_CONSTRUCTION]
    return found


def fit_weights(outputs: Sequence[Output], verdicts: dict[str, int]) -> list[float]:
    """The logistic model of a right rewrite, from those of the outputs that were judged."""
    judged = [output for output in outputs if output.doubts and output.key in verdicts]
    model = LogisticRegression(C=10).fit([o.doubts for o in judged], [not verdicts[o.key] for o in judged])
    return [round(float(weight), 3) for weight in (*model.intercept_, *model.coef_[0])]


def as_items(outputs: Sequence[Output], verdicts: dict[str, int]) -> dict[str, list[Any]]:
    """Numbers for each case. `broken` is the rule that its rewrite breaks: 0 for none, -1 if not judged."""
    return {
        "to": [output.case.to for output in outputs],
        "fits": [output.case.fits for output in outputs],
        "changed": [output.is_changed for output in outputs],
        "confidence": [output.confidence and round(output.confidence, 4) for output in outputs],
        "broken": [verdicts.get(output.key, -1) if output.is_changed else None for output in outputs],
    }


def score_rewrites(outputs: Sequence[Output], verdicts: dict[str, int]) -> dict[str, float]:
    """Counts of cases. A rewrite that nobody judged counts as wrong."""
    right = [output.is_changed and verdicts.get(output.key) == 0 for output in outputs]
    return {
        "changed": sum(output.is_changed for output in outputs),
        "right": sum(right),
        "possible": sum(output.case.fits for output in outputs),
        "possible_and_right": sum(
            o.case.fits and is_right for o, is_right in zip(outputs, right, strict=True)
        ),
        "impossible": sum(not output.case.fits for output in outputs),
        "impossible_and_refused": sum(not output.case.fits and not output.is_changed for output in outputs),
        "unjudged": sum(output.is_changed and output.key not in verdicts for output in outputs),
    }


def reliability(
    confidences: Sequence[float], right: Sequence[bool], bins: int = 10
) -> list[tuple[float, float, int]]:
    """The mean confidence, the share that is right and the count, in bins of equal size."""
    order = np.argsort(confidences, kind="stable")
    parts = [part for part in np.array_split(order, bins) if len(part)]
    return [(float(np.take(confidences, p).mean()), float(np.take(right, p).mean()), len(p)) for p in parts]


def calibration_error(confidences: Sequence[float], right: Sequence[bool]) -> float:
    """The expected calibration error, in points."""
    return 100 * sum(abs(said - found) * n for said, found, n in reliability(confidences, right)) / len(right)
