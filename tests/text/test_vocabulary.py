from collections import Counter

import pytest
from hypothesis import given, settings, strategies as st

from synsem.text.tokens import tokenise
from synsem.text.vocabulary import BOS, EOS, PAD, SPECIALS, UNK, Vocabulary

TEXTS = ["The otter met Ana.", "The otter didn't see the heron (Ana did).", "Herons wait."]


def build(texts=TEXTS, max_size=100, min_count=1):
    return Vocabulary.build(map(tokenise, texts), max_size=max_size, min_count=min_count)


@settings(max_examples=80, deadline=None, derandomize=True)
@given(
    st.lists(st.lists(st.sampled_from([*"aAbBcde", "<unk>", "</s>"]), max_size=6), max_size=6),
    st.integers(4, 10),
    st.integers(1, 3),
)
def test_counts_are_those_of_the_encoded_text(sentences, max_size, min_count):
    vocabulary = Vocabulary.build(sentences, max_size=max_size, min_count=min_count)
    seen = Counter(i for tokens in sentences for i in vocabulary.encode(tokens))
    assert vocabulary.counts == [seen[i] for i in range(len(vocabulary))]
    letters = Counter(token.lower() for tokens in sentences for token in tokens if len(token) == 1)
    frequent = [count for _, count in letters.most_common() if count >= min_count]
    assert vocabulary.counts[4:] == frequent[: max_size - 4]


def test_special_symbols_come_first():
    assert [build().words[i] for i in (PAD, UNK, BOS, EOS)] == ["<pad>", "<unk>", "<s>", "</s>"]


def test_special_symbols_in_text_are_unknown_words():
    vocabulary = Vocabulary.build([[*SPECIALS, "<PAD>", "otter"]], max_size=100)
    assert vocabulary.encode([*SPECIALS, "<PAD>"]) == [UNK] * 5
    assert len(vocabulary) == 5


def test_lookup_ignores_case():
    vocabulary = build()
    assert vocabulary.encode(["OTTER", "ana", "walrus"]) == [*vocabulary.encode(["otter", "Ana"]), UNK]
    assert "OTTER" in vocabulary
    assert "walrus" not in vocabulary


def test_a_capital_counts_only_past_the_first_word():
    assert {"the", "Ana", "herons"} <= set(build().words)


def test_the_commonest_spelling_wins():
    assert "Lisbon" in build(["in lisbon", "to Lisbon", "of Lisbon", "at LISBON"]).words


def test_ids_do_not_depend_on_the_order_of_sentences():
    assert build(TEXTS[::-1]).words == build().words


@pytest.mark.parametrize("text", [*TEXTS, ""])
def test_known_sentences_come_back_from_lower_case(text):
    vocabulary = build()
    assert vocabulary.sentence(vocabulary.encode(tokenise(text.lower()))) == text


def test_rare_words_are_written_as_unknown():
    vocabulary = build(min_count=2)
    assert vocabulary.sentence(vocabulary.encode(tokenise(TEXTS[0]))) == "The otter <unk> Ana."
