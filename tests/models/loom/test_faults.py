import pytest

import synsem
from synsem.models.loom.faults import word_faults
from synsem.trees.brackets import read_tree


@pytest.fixture(scope="module")
def words():
    lexicon = synsem.load("loom").lexicon
    return lambda text: lexicon.words(synsem.parse([text])[0])


@pytest.mark.parametrize(
    ("bad", "good"),
    [
        ("A horse was fed by a two girls.", "A horse was fed by two girls."),
        ("Three letter was sent.", "Three letters were sent."),
        ("There is five schools here.", "There are five schools here."),
        ("Did the we stay at home?", "Did we stay at home?"),
        ("Did the roof be damaged?", "Was the roof damaged?"),
        ("There are a strange smell here.", "There is a strange smell here."),
        ("I really needs a holiday.", "I really need a holiday."),
        ("The moon has caused by tides.", "The tides are caused by the moon."),
        ("Not, we opened the door.", "We did not open the door."),
    ],
)
def test_a_slip_counts_unless_the_source_has_it_too(words, bad, good):
    assert word_faults(words(good), words(bad)).grammar
    assert not word_faults(words(bad), words(good)).grammar
    assert not word_faults(words(bad), words(bad)).grammar


def test_a_noun_needs_its_article_only_if_it_had_one(words):
    source = words("The children are playing with a ball in water.")
    assert word_faults(source, words("Are the children playing with ball in water?")).grammar
    assert not word_faults(source, words("Are the children playing with a ball in water?")).grammar


@pytest.mark.parametrize(
    ("draft", "is_reversed"),
    [
        ("Because it rained, we cancelled the picnic.", False),
        ("When it rained, we cancelled the picnic.", False),
        ("Because we cancelled the picnic, it rained.", True),
        ("When we cancelled the picnic, it rained.", True),
    ],
)
def test_a_conjunction_must_stay_with_its_clause(words, draft, is_reversed):
    source = words("We cancelled the picnic because it rained.")
    assert bool(word_faults(source, words(draft)).roles) == is_reversed


def test_a_plural_that_opens_a_sentence_is_no_name():
    tree = read_tree("(ROOT (S (NP (NNS Prices)) (VP (VBD rose)) (. .)))")
    assert synsem.load("loom").lexicon.words(tree)[0].spelling == "prices"
