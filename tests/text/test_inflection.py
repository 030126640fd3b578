from collections import Counter

import pytest

from synsem.lab.corpora.builtin import generate
from synsem.text.inflection import FORM_OF_TAG, Form, analyse, inflect, lemma_of, reinflect

VERBS = [
    "chase chases chased chased chasing",
    "stop stops stopped stopped stopping",
    "hope hopes hoped hoped hoping",
    "open opens opened opened opening",
    "prefer prefers preferred preferred preferring",
    "carry carries carried carried carrying",
    "play plays played played playing",
    "die dies died died dying",
    "agree agrees agreed agreed agreeing",
    "fix fixes fixed fixed fixing",
    "use uses used used using",
    "quit quits quit quit quitting",
    "go goes went gone going",
    "take takes took taken taking",
]
KNOWN = Counter(
    {row.split()[0]: 50 for row in VERBS} | {"hop": 90, "us": 900, "new": 90, "news": 30, "travel": 9}
)


@pytest.mark.parametrize("row", VERBS)
def test_a_verb_goes_to_its_forms_and_back(row):
    lemma, *forms = row.split()
    for tag, word in zip(("VBZ", "VBD", "VBN", "VBG"), forms, strict=True):
        assert inflect(lemma, FORM_OF_TAG[tag]) == word
        assert analyse(word, tag, KNOWN.__getitem__) == (lemma, FORM_OF_TAG[tag])
        assert lemma_of(word, KNOWN.__getitem__) == lemma


@pytest.mark.parametrize(
    ("word", "tag", "lemma", "form"),
    [
        ("children", "NNS", "child", Form.S),
        ("him", "PRP", "he", Form.OTHER),
        ("her", "PRP$", "her", Form.PLAIN),
        ("n't", "RB", "not", Form.OTHER),
        ("was", "VBD", "was", Form.PLAIN),
        ("travelled", "VBD", "travel", Form.PAST),
        ("zorbled", "VBD", "zorble", Form.PAST),
        ("quibbits", "NNS", "quibbit", Form.S),
    ],
)
def test_special_and_unknown_words(word, tag, lemma, form):
    assert analyse(word, tag, KNOWN.__getitem__) == (lemma, form)


def test_a_common_word_that_only_looks_inflected_stays_whole():
    assert lemma_of("news", KNOWN.__getitem__) == "news"


def test_it_spells_as_the_built_in_grammar_does():
    tagged = {(word.lower(), tag) for example in generate("dev", 500) for word, tag in example.tree.pos()}
    counts = Counter(word for word, tag in tagged if tag not in FORM_OF_TAG)
    inflected = [(word, tag) for word, tag in tagged if tag in FORM_OF_TAG]
    assert len(inflected) > 100
    assert [word for word, tag in inflected if inflect(*analyse(word, tag, counts.__getitem__)) != word] == []


@pytest.mark.parametrize(
    ("left", "form", "word"),
    [
        ("renews", Form.S, "renews"),
        ("chased", Form.S, "chases"),
        ("took", Form.ING, "taking"),
        ("zorbled", Form.PAST, "zorbled"),
        ("zorbling", Form.ING, "zorbling"),
        ("news", Form.S, "news"),
        ("gas", Form.S, "gases"),
        ("focus", Form.S, "focuses"),
        ("need", Form.PAST, "needed"),
        ("bring", Form.ING, "bringing"),
    ],
)
def test_an_ending_that_a_wrong_tag_left_is_not_doubled(left, form, word):
    assert reinflect(left, form, KNOWN.__getitem__) == word


def test_a_noun_is_not_taken_for_its_verb():
    assert reinflect("opening", Form.S, KNOWN.__getitem__, is_noun=True) == "openings"
