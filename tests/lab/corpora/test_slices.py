from collections import Counter
from dataclasses import replace

import pytest

from synsem import InputError
from synsem.lab.corpora.registry import (
    load_corpus,
    load_pair_corpus,
    load_rewrite_corpus,
    sliced,
    sliced_like,
)
from synsem.lab.experiments.settings import Settings


def test_a_slice_keeps_each_example_in_its_split_and_has_a_name_of_its_own():
    whole, part = load_corpus("synthetic"), load_corpus("synthetic@60")
    assert (part.name, part.digest == whole.digest) == ("synthetic@60", False)
    for name, split in part.splits.items():
        assert len(set(split)) == 60
        assert set(split) <= set(whole.splits[name])


def test_a_rare_source_is_in_it_and_the_others_keep_their_proportions(small_corpus):
    sources = ["common"] * 900 + ["less"] * 99 + ["rare"]
    train = [small_corpus.train[0]._replace(id=str(i), source=source) for i, source in enumerate(sources)]
    drawn = Counter(sentence.source for sentence in sliced(replace(small_corpus, train=train), 101).train)
    assert drawn == {"common": 90, "less": 10, "rare": 1}


def test_test_sets_shrink_too():
    assert len(load_rewrite_corpus("synthetic@50").sentences().test) == 50
    benchmarks = load_pair_corpus("synthetic@50").benchmarks
    assert len(benchmarks.neighbours("test").queries) == len(benchmarks.similarity("dev")["benchmark"]) == 50
    assert (sliced_like("ptb", "snli@50"), sliced_like("ptb", "snli")) == ("ptb@50", "ptb")


def test_a_slice_has_the_repeats_of_its_corpus():
    settings = Settings.of(profile="cpu", corpus="snli-partial@100")
    assert settings.configs("vae")[1].repeats == settings.repeats["snli-partial"]


@pytest.mark.parametrize(("name", "message"), [("synthetic@3", "least is 50"), ("sinthetic@99", "unknown")])
def test_a_bad_slice_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        load_corpus(name)
