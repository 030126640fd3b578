import pytest

from synsem.data import Sentence, fingerprint
from synsem.lab.corpora.holdout import HoldOut
from synsem.text.tokens import tokenise

TEXT = 'Zoë\'s otters (all 12) cannot swim, "sadly".'


def captions(**by_image):
    return {image: [Sentence("", text, "", "premise") for text in texts] for image, texts in by_image.items()}


@pytest.mark.parametrize(
    "copy",
    [TEXT.upper(), " ".join(tokenise(TEXT)), "zoës otters all 12 cannot swim sadly", TEXT.replace("'", "’")],
)
def test_case_punctuation_and_tokenising_hide_no_leak(copy):
    assert HoldOut({}).with_sentences([TEXT]).leak(copy) == "evaluation sentence"


@pytest.mark.parametrize(
    ("old", "new"), [("12", "13"), ("otters", "otter"), ("all 12", "12 all"), ("ë", "я")]
)
def test_other_words_make_another_sentence(old, new):
    assert fingerprint(TEXT.replace(old, new)) != fingerprint(TEXT)


def test_the_image_rule():
    by_image = captions(
        listed=["A kite rises.", "Red cloth flies."],
        matching=["an OTTER swims", "Wet fur shines."],
        free=["A heron waits."],
    )
    before = HoldOut({}, frozenset({"listed", "uncaptioned"})).with_sentences(["An otter swims."])
    held = before.with_captions(by_image)
    assert held.images == {"listed", "uncaptioned", "matching"}
    for text in ("A kite rises.", "Red cloth flies.", "Wet fur shines."):
        assert held.leak(text) == "caption of an evaluation image"
        assert before.leak(text) is None
    assert held.leak("An otter swims.") == "evaluation sentence"
    assert held.leak("A heron waits.") is None


def test_a_ban_does_not_spread_through_a_shared_caption():
    by_image = captions(listed=["A kite rises."], other=["A kite rises.", "A heron waits."])
    held = HoldOut({}, frozenset({"listed"})).with_captions(by_image).with_captions(by_image)
    assert held.leak("A heron waits.") is None


def test_decomposed_accents_hide_no_leak():
    assert HoldOut({}).with_sentences(["The caf\u00e9 shut."]).leak("The cafe\u0301 shut.")
