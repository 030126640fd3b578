"""`rewrite` and `paraphrase`: from texts to their sentences, through the rewriter, and back."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import Any, overload

from tqdm import tqdm

from synsem.errors import InputError
from synsem.rewriting.constructions import CONSTRUCTIONS, shape_of
from synsem.rewriting.detection import AT_ONCE, Folder
from synsem.rewriting.restyling import restyle
from synsem.rewriting.rewriter import Rewriter, State, shipped_rewriter
from synsem.rewriting.styles import Style
from synsem.rewriting.syntax import RefusalError
from synsem.text.documents import as_texts, sentence_spans

MIN_CONFIDENCE = 0.9
NO_PARAPHRASE = "no other shape surely says the same"


@dataclass(frozen=True)
class Rewrite:
    """A text or a sentence, rewritten or left alone."""

    text: str
    source: str
    confidence: float | None = None  # the estimated chance that it is right; None if it is unchanged
    reason: str | None = None  # why it was left alone
    applied: tuple[str, ...] = ()  # the constructions that it was given
    unmet: Mapping[str, str] = field(default_factory=dict)  # those that it could not be given, and why
    start: int = field(default=0, repr=False)  # of a sentence, in the text's source
    end: int = field(default=0, repr=False)
    sentences: tuple["Rewrite", ...] = field(default=(), repr=False)
    rates: Any = field(default=None, repr=False, compare=False)  # towards a style: all the texts' DataFrame

    @property
    def changed(self) -> bool:
        """Whether the text differs from the source."""
        return self.text != self.source

    def __str__(self) -> str:
        return self.text


@overload
def rewrite(texts: str, **options: Any) -> Rewrite: ...
@overload
def rewrite(texts: Iterable[str], **options: Any) -> list[Rewrite]: ...
def rewrite(  # type: ignore[misc]
    texts: str | Iterable[str],
    *,
    to: str | Sequence[str] | None = None,
    like: str | Style | None = None,
    min_confidence: float = MIN_CONFIDENCE,
    markdown: bool = True,
    base_model: Folder = None,
    progress: bool = False,
) -> Rewrite | list[Rewrite]:
    """Give each sentence of each text a construction, or leave it alone and say why.

    `to` names a construction, or several to apply in order; `like` is a sentence whose shape to take, or a
    style towards which the texts move together. A text may be a whole document. With `markdown` off, its
    indented blocks count as prose. `base_model` is a folder with the base model, for a machine with no
    network. One string gives one result.
    """
    names, sources = check_request(to, like, min_confidence), as_texts(texts)
    rewriter = shipped_rewriter(base_model)
    if isinstance(like, Style):
        done = _restyled(rewriter, sources, like, min_confidence, markdown, progress)
        return done[0] if isinstance(texts, str) else done
    shape = None if like is None else _shape_of_exemplar(rewriter, like)

    def change(states: list[State]) -> list[list[State]]:
        states = rewriter.imitate(states, shape, min_confidence) if shape else states
        for name in names:
            states = rewriter.apply(states, [name] * len(states), min_confidence)
        return [[state] for state in states]

    found = _by_sentence(rewriter, sources, change, markdown, progress)
    done = [_joined(source, [own[0] for own in parts]) for source, parts in zip(sources, found, strict=True)]
    return done[0] if isinstance(texts, str) else done


@overload
def paraphrase(texts: str, n: int = 3, **options: Any) -> list[Rewrite]: ...
@overload
def paraphrase(texts: Iterable[str], n: int = 3, **options: Any) -> list[list[Rewrite]]: ...
def paraphrase(  # type: ignore[misc]
    texts: str | Iterable[str],
    n: int = 3,
    *,
    min_confidence: float = MIN_CONFIDENCE,
    markdown: bool = True,
    base_model: Folder = None,
    progress: bool = False,
) -> list[Rewrite] | list[list[Rewrite]]:
    """For each text, up to `n` rewrites of different shapes, the most natural first. There may be none.

    A text's first rewrite takes each sentence's first, and so on. The options are those of `rewrite`.
    """
    if isinstance(n, bool) or not isinstance(n, Integral) or n < 1:
        raise InputError(f"n must be a whole number of at least 1, not {n!r}")
    _check_confidence(min_confidence)
    sources, rewriter = as_texts(texts), shipped_rewriter(base_model)

    def change(states: list[State]) -> list[list[State]]:
        varied = rewriter.vary(states, n, min_confidence)
        return [
            [*own, replace(state, unmet=state.unmet or {"": NO_PARAPHRASE})]
            for state, own in zip(states, varied, strict=True)
        ]

    found = _by_sentence(rewriter, sources, change, markdown, progress)
    done = [
        [
            _joined(source, [own[min(rank, len(own) - 1)] for own in parts])
            for rank in range(max(map(len, parts), default=1) - 1)
        ]
        for source, parts in zip(sources, found, strict=True)
    ]
    return done[0] if isinstance(texts, str) else done


def check_request(
    to: str | Sequence[str] | None, like: str | Style | None, min_confidence: float
) -> list[str]:
    """The constructions that `to` names. Bad arguments are refused before any model is loaded."""
    listed = ", ".join(CONSTRUCTIONS)
    if (to is None) == (like is None):
        raise InputError(
            f"give either to= with a construction ({listed}), or like= with a sentence or a style"
        )
    is_sentence = isinstance(like, str) and len(sentence_spans(like, markdown=False)) == 1
    if not (like is None or is_sentence or isinstance(like, Style)):
        raise InputError(f"the exemplar must be one sentence, not {like!r:.80}")
    names = [] if to is None else [*to] if isinstance(to, list | tuple) and to else [to]
    for name in names:
        if name not in CONSTRUCTIONS:
            raise InputError(f"unknown construction {name!r:.40}: the constructions are {listed}")
    _check_confidence(min_confidence)
    return [*map(str, names)]


def _check_confidence(value: float) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= value <= 1:
        raise InputError(f"min_confidence must be a number from 0 to 1, not {value!r}")


def _shape_of_exemplar(rewriter: Rewriter, exemplar: str) -> dict[str, bool]:
    [state] = rewriter.read([exemplar.strip()])
    try:
        if not state.sentence:
            raise RefusalError(state.unmet[""])
        return shape_of(state.sentence)
    except RefusalError as refusal:
        raise InputError(f"the exemplar cannot be used: {refusal}") from None


def _spans(texts: list[str], markdown: bool) -> list[tuple[int, int, int]]:
    """Each sentence's text, start and end."""
    return [(i, *span) for i, text in enumerate(texts) for span in sentence_spans(text, markdown=markdown)]


def _by_sentence(
    rewriter: Rewriter,
    texts: list[str],
    change: Callable[[list[State]], list[list[State]]],
    markdown: bool,
    progress: bool,
) -> list[list[list[Rewrite]]]:
    """For each text and each of its sentences, what `change` makes of it. Trees are dropped as it goes."""
    spans = _spans(texts, markdown)
    found: list[list[list[Rewrite]]] = [[] for _ in texts]
    with tqdm(total=len(spans), unit=" sentences", delay=2, mininterval=1, disable=not progress) as bar:
        for at in range(0, len(spans), AT_ONCE):
            batch = spans[at : at + AT_ONCE]
            sources = [texts[i][start:end] for i, start, end in batch]
            for (i, *span), source, own in zip(batch, sources, change(rewriter.read(sources)), strict=True):
                found[i].append([_result(source, state, *span) for state in own])
            bar.update(len(batch))
    return found


def _restyled(
    rewriter: Rewriter, texts: list[str], style: Style, at_least: float, markdown: bool, progress: bool
) -> list[Rewrite]:
    spans = _spans(texts, markdown)
    sources = [texts[i][start:end] for i, start, end in spans]
    states, rates = restyle(rewriter, sources, style, at_least, progress=progress)
    found: list[list[Rewrite]] = [[] for _ in texts]
    for (i, *span), source, state in zip(spans, sources, states, strict=True):
        found[i].append(_result(source, state, *span))
    return [replace(_joined(text, own), rates=rates) for text, own in zip(texts, found, strict=True)]


def _result(source: str, state: State, start: int, end: int) -> Rewrite:
    unmet = {name: reason for name, reason in state.unmet.items() if name}
    if state.sentence and state.sentence.text != source:
        return Rewrite(state.sentence.text, source, state.confidence, None, state.applied, unmet, start, end)
    idle = "the constructions undo one another" if state.applied else "it has the exemplar's shape already"
    reason = "; ".join(dict.fromkeys(state.unmet.values())) or idle
    return Rewrite(source, source, None, reason, (), unmet, start, end)


def _joined(source: str, sentences: list[Rewrite]) -> Rewrite:
    parts, at = [], 0
    for sentence in sentences:
        parts += [source[at : sentence.start], sentence.text]
        at = sentence.end
    chances = [sentence.confidence for sentence in sentences if sentence.confidence is not None]
    reasons = [*dict.fromkeys(str(sentence.reason) for sentence in sentences)]
    reason = "; ".join(reasons[:3] + ["and more"] * (len(reasons) > 3)) or "it holds no sentence of prose"
    return Rewrite(
        "".join([*parts, source[at:]]),
        source,
        min(chances, default=None),
        None if chances else reason,
        tuple(dict.fromkeys(name for sentence in sentences for name in sentence.applied)),
        {name: why for sentence in reversed(sentences) for name, why in sentence.unmet.items()},
        0,
        len(source),
        tuple(sentences),
    )
