"""What the widgets say when an output could puzzle: it has not changed, or it is not what was typed."""

from collections.abc import Sequence

from synsem.models.base import SentenceModel
from synsem.models.loom.model import Loom
from synsem.text.tokens import tokenise


def is_same(a: str, b: str) -> bool:
    """Whether two sentences differ in no more than capitals and spacing, which some models do not keep."""
    return tokenise(a.lower()) == tokenise(b.lower())


def why_unchanged(model: SentenceModel, edits: int) -> str:
    """Why a transfer gave back its sentence, which is `edits` from the wanted shape."""
    if edits == 0:
        return "The sentence is unchanged, because it already has this shape."
    if isinstance(model, Loom):
        return (
            "The sentence is unchanged, because Loom found no draft whose gain in shape was worth "
            "its cost in words, meaning or grammar."
        )
    return "The sentence is unchanged, because the new syntax vector did not change the decoder's choices."


def wrong_ends(typed: Sequence[str], written: Sequence[str]) -> list[str]:
    """A line for each end of a walk at which the model does not write the sentence that was typed."""
    return [
        f"The walk {verb} at “{end}”, not at your sentence: that is what the model makes of its vectors."
        for verb, text, end in zip(("starts", "ends"), typed, written, strict=False)
        if not is_same(text, end)
    ]


def why_unmoved(start: str, here: str, shares: Sequence[float]) -> str:
    """Why a walk's sentence is still its first, if it is, after these shares of the way."""
    if any(shares) and is_same(start, here):
        return (
            "This is still the walk's first sentence: the vectors have not changed enough to change a word."
        )
    return ""
