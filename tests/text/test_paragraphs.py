import pytest

from synsem.errors import InputError
from synsem.files.reading import read_pairs, read_sentences
from synsem.text.layout import split_sentences

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    "marked",
    [
        "It rains.|Does it?!|Yes!|20 cats are wet.",
        "Dr. Lee met Mrs. J. R. Hill at 5 p.m. on Jan. 3.|They paid $3.50.",
        "She left the U.S.|The U.S. Navy stayed, e.g. The Fleet.",
        "“Go home.”|He went.|(It was late.)|“Why?” Ann asked.|“Why not?”|Nobody knew.",
        "1. See Fig. 2 and No. 5.|I said no.|Élise agreed.[3]|Good.",
        "Well... I wonder . . . Ann may know.",
        "the cat sleeps.|mr. lee does not.",
        "Try Yahoo! or example.com. and wait.",
        "NA",
    ],
)
def test_breaks(marked):
    assert split_sentences(marked.replace("|", " ")) == marked.split("|")


def test_paragraphs_are_split_on_request_and_noticed_otherwise(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("Dr. Lee is in.\n\nIt rains. We wait.\n")
    assert read_sentences(path, split=True) == ["Dr. Lee is in.", "It rains.", "We wait."]
    with pytest.warns(UserWarning, match=r"a\.txt, line 3: .*1 of 2.*split=True") as caught:
        assert read_sentences(path) == ["Dr. Lee is in.", "It rains. We wait."]
    assert [warning.filename for warning in caught] == [__file__]
    with pytest.raises(InputError, match="True or False"):
        read_sentences(path, split="train")


def test_pairs_are_split_only_where_they_match(tmp_path):
    path = tmp_path / "a.tsv"
    path.write_text("It rains. We wait.\tRain falls. We stay.\n")
    assert read_pairs(path, split=True) == [("It rains.", "Rain falls."), ("We wait.", "We stay.")]
    with pytest.warns(UserWarning, match="split=True"):
        read_pairs(path)
    path.write_text("It rains. We wait.\tWe wait in the rain.\n")
    with pytest.raises(InputError, match=r"line 1: .*2 sentence\(s\) with 1"):
        read_pairs(path, split=True)
