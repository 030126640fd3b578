import pytest

import synsem
from synsem.models.loom.faults import word_faults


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
    ],
)
def test_a_slip_counts_unless_the_source_has_it_too(words, bad, good):
    assert word_faults(words(good), words(bad)).grammar
    assert not word_faults(words(bad), words(good)).grammar
    assert not word_faults(words(bad), words(bad)).grammar
