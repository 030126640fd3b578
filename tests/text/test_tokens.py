import pytest
from hypothesis import given, settings, strategies as st
from nltk.tokenize import NLTKWordTokenizer

from synsem import InputError
from synsem.text.tokens import detokenise, lower_tokens, placed_tokens, tokenise

quick = settings(max_examples=150, deadline=None, derandomize=True)

SENTENCES = {
    "The heron waits.": "The heron waits .",
    "I don't know, and she won't say.": "I do n't know , and she wo n't say .",
    "We're sure they'd've left; I'm not.": "We 're sure they 'd 've left ; I 'm not .",
    "You cannot stay, we're gonna close!": "You can not stay , we 're gon na close !",
    "The potter's wheel and the weavers' looms": "The potter 's wheel and the weavers ' looms",
    'She said, "Mind the step."': "She said , `` Mind the step . ''",
    "A sign reads 'closed' today.": "A sign reads ` closed ' today .",
    "Otters (two of them) swim [slowly].": "Otters -LRB- two of them -RRB- swim -LSB- slowly -RSB- .",
    "It costs $1,250.50, or 5% more at 10:30.": "It costs $ 1,250.50 , or 5 % more at 10:30 .",
    "Dr. Okafor met J. Smith in the U.S. today.": "Dr. Okafor met J. Smith in the U.S. today .",
    "They moved to the U.S.": "They moved to the U.S. .",
    "A well-known R&B singer and/or O'Neill": "A well-known R&B singer and/or O'Neill",
    "Wait... really?!": "Wait ... really ?!",
    "See https://example.org/a?b=1.": "See https://example.org/a?b=1 .",
    "The <unk> sleeps.": "The <unk> sleeps .",
    "Zoë's café is naïve.": "Zoë 's café is naïve .",
}


@pytest.mark.parametrize(("text", "tokens"), SENTENCES.items())
def test_penn_tokens_and_back(text, tokens):
    assert tokenise(text) == tokens.split()
    assert tokenise(tokens) == tokens.split()
    assert detokenise(tokens.split()) == text


@pytest.mark.parametrize("text", SENTENCES)
def test_letter_case_changes_no_boundary(text):
    assert lower_tokens(text.upper()) == lower_tokens(text.lower()) == SENTENCES[text].lower().split()


@pytest.mark.parametrize(
    "text",
    [
        "He can't, shouldn't and doesn't wanna go.",
        '"Why not?" asked the baker\'s son.',
        "Flour, salt; water: bread -- that's 100% of it!",
    ],
)
def test_agrees_with_nltk(text):
    assert tokenise(text) == NLTKWordTokenizer().tokenize(text)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("“It’s late…” — Ana", "`` It 's late ... '' -- Ana"),
        ("cafe\u0301", "café"),
        ("\ufeffsoft\u00adly a\u200bway", "softly away"),
        ("one\x00two\tthree\xa0four\u2028five\r\n", "one two three four five"),
        ("owls🦉hoot", "owls 🦉 hoot"),
        ("नमस्ते दुनिया", "नमस्ते दुनिया"),
        ("Привет, мир", "Привет , мир"),
        ("a \ud800 b", "a \ud800 b"),
        (" \n\u200b", ""),
    ],
    ids=ascii,
)
def test_odd_unicode(text, tokens):
    assert tokenise(text) == tokens.split()


@quick
@given(st.text(max_size=30))
def test_any_token_can_be_a_leaf(text):
    for token in tokenise(text):
        assert token.split() == [token]
        assert not set("()") & set(token)


@quick
@given(st.text("abnsté1 .,'\"-()?$/&:", max_size=25))
def test_no_letter_or_digit_is_lost(text):
    written = detokenise(tokenise(text))
    assert [*filter(str.isalnum, written)] == [*filter(str.isalnum, text)]


WORDS = ["the", "Heron", "don't", "it's", "cannot", "U.S.", "Mr.", "3.5", "1,000", "well-fed", "dogs'", "I"]
FRAMES = ["{}", "{}", "{},", "{}.", "{}?", "({})", '"{}"', "${}", "{}...", "{} --"]
prose = st.lists(st.builds(str.format, st.sampled_from(FRAMES), st.sampled_from(WORDS)), max_size=6)


@quick
@given(prose.map(" ".join))
def test_tokenised_text_comes_back_unchanged(text):
    tokens = tokenise(text)
    assert tokenise(" ".join(tokens)) == tokens


@pytest.mark.parametrize(
    "unit", ["a", "a.", "a-", "1,", "'", '"', "(", ".", "a. ", "n't", "'s", "http://", " "]
)
def test_long_repetitive_input_is_tokenised(unit):
    text = "x " + unit * 1000 + "x"
    assert sum(map(str.isalnum, detokenise(tokenise(text)))) == sum(map(str.isalnum, text))


def test_a_long_run_of_clitics_comes_apart():
    assert tokenise("it" + "'s" * 500) == ["it"] + ["'s"] * 500


@pytest.mark.parametrize("bad", [None, 3.5, b"bytes", ["a", "list"]])
def test_only_strings_are_sentences(bad):
    with pytest.raises(InputError, match=type(bad).__name__):
        tokenise(bad)


def test_a_decade_keeps_its_apostrophe():
    assert tokenise("Songs of the '90s.") == ["Songs", "of", "the", "'90s", "."]
    assert detokenise(tokenise("Songs of the '90s.")) == "Songs of the '90s."


@quick
@given(st.text("abnNt1 .,'’\"“-–…()?$/\t\u00ad", max_size=25))
def test_each_token_is_spelled_at_its_place(text):
    placed = placed_tokens(text)
    assert [token for token, _, _ in placed] == tokenise(text)
    outside = list(text)
    for token, start, end in placed:
        assert [*filter(str.isalnum, text[start:end])] == [*filter(str.isalnum, detokenise([token]))]
        outside[start:end] = " " * (end - start)
    assert not "".join(outside).replace("\u00ad", "").strip()
