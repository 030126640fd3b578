import pytest
from hypothesis import given, settings, strategies as st

from synsem.text.layout import cut_into_sentences, layout_of
from synsem.text.tokens import tokenise

LITERALS = [
    *[
        ".5 mg",
        "-18",
        "−3.5%",
        "4–9 kg",
        "4 - 9",
        "-80 °C",
        "$1,250.50",
        "5 €",
        "US$5",
        "~5",
        "6'2\"",
        "10:30 a.m.",
    ],
    *["www.example.org/a?b=1&c=2", "https://example.org/a--b", "ana_b+news@example.org", "@bob_k", "#tag"],
    *["C++", "C#", ".NET", "f(x, y)", "author(s)", "x = 1", "--force", "C:\\tmp\\", "`ls -l`", "notes.txt"],
    *["“red, box”", "'closed'", "otters (two of them)", "Fig. 2", ":)", "👍🏽"],
]


@pytest.mark.parametrize("frame", ["We saw {} today.", "{} won, he said.", "They liked {}, and left?"])
def test_a_literal_is_one_piece(frame):
    for literal in LITERALS:
        (sentence,) = cut_into_sentences(frame.format(literal))
        assert [piece.text for piece in layout_of(sentence).pieces if piece.is_literal] == [literal]


@pytest.mark.parametrize(
    "text",
    [
        "We're sure they’d’ve left; you cannot stay!",
        "Dr. Okafor's well-known dogs' bowls are in the U.S.",
        "Wait... the storm—a big one--is here?!",
    ],
)
def test_ordinary_prose_has_the_tokenisers_tokens(text):
    pieces = layout_of(text).pieces
    assert [(piece.token, piece.is_literal) for piece in pieces] == [(t, False) for t in tokenise(text)]


@pytest.mark.parametrize(
    "marked", ["- |It rains.|[3]\n", "  “|It rains.|” ", "(|It rains.|)", "“|It rains.|", "2) |It rains| :)"]
)
def test_what_frames_a_sentence_is_no_part_of_it(marked):
    head, _, tail = marked.split("|")
    layout = layout_of(marked.replace("|", ""))
    assert (layout.head, layout.tail) == (head, tail)


@pytest.mark.parametrize(
    "marked",
    [
        " It rains.\t |Dr. Lee\nwaits.\r\n|Good. :)",
        "It failed. |@bob_k left. |$5 is gone. |iPhones broke. |then we left.",
        "Notes\r\n\r\n|- a dog barks\n|- a cat naps\n\n***\n",
        "Add approx. $5 and 2 lbs. of flour, etc. the same day.",
        "it failed. |#3 is next.",
    ],
)
def test_sentences(marked):
    assert cut_into_sentences(marked.replace("|", "")) == marked.split("|")


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.text("aAs1 \n.,!'\"“”`()[-–—=$%\u0301\u200b🦉", max_size=30))
def test_the_pieces_add_up_to_the_text(text):
    layouts = [*map(layout_of, cut_into_sentences(text))]
    assert "".join(layout.text for layout in layouts) == text
    assert all(piece.token and not piece.before.strip("\u200b \n") for one in layouts for piece in one.pieces)
    assert all(layout.pieces for layout in layouts) == bool(tokenise(text))
