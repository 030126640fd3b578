import re

import pytest

from synsem.errors import InputError
from synsem.files.reading import read_sentences


def token(number, form, misc="_", head="_"):
    return f"{number}\t{form}\t_\t_\t_\t_\t{head}\t_\t_\t{misc}\n"


TEXT = (
    "# newdoc\n# sent_id = 1\n# text = I can't.\n# text_fr = Je ne peux pas.\n"
    + token(1, "I")
    + token("2-3", "can't", "Lang=en|SpaceAfter=No")
    + token(2, "ca")
    + token(3, "n't")
    + token("3.1", "go")
    + token(4, ".")
    + "\n# sent_id = 2\n# text = It's #1\n"
    + token("1-2", "It's")
    + token(1, "It")
    + token(2, "'s")
    + token(3, "#", "SpaceAfter=No")
    + token(4, "1")
)
BARE = re.sub(r"(?m)^#.*\n", "", TEXT)
HABITS = {
    "clean": str,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "no blank lines": lambda text: text.replace("\n\n", "\n"),
    "double spaced": lambda text: text.replace("\n", "\n\n"),
    "trailing tabs": lambda text: text.replace("\n", "\t\n"),
    "spaces": lambda text: text.replace("\t", "  "),
}


@pytest.mark.parametrize("habit", HABITS.values(), ids=HABITS)
@pytest.mark.parametrize("name", ["a.conllu", "a.txt"])
@pytest.mark.parametrize("text", [TEXT, BARE], ids=["comments", "tokens"])
def test_comments_and_tokens_agree(tmp_path, text, name, habit):
    (tmp_path / name).write_bytes(habit(text).encode())
    assert read_sentences(tmp_path / name) == ["I can't.", "It's #1"]


def test_the_comment_is_preferred_and_never_split(tmp_path):
    (tmp_path / "a.conllu").write_text("#text=Go. Now.\n" + token(1, "go"))
    assert read_sentences(tmp_path / "a.conllu", split=True) == ["Go. Now."]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (token(1, "Go") + "2\thome\t_", "line 2: .*10 tab-separated fields, not 3"),
        (token(1, "Go") + token(3, "home"), "line 2: token 3 stands where 2"),
        (token("a", "Go"), "line 1: .*token number"),
        (token(1, "The", head=2), "line 1: .*cut short"),
        (token(1, "Go") + "\n# text = Stay.\n", "line 3: .*no word lines"),
        ("# text = Stay.\n\n# text = Go\n" + token(1, "Go"), "line 1: .*no word lines"),
        (token(1, "_") + token(2, "_"), "line 1: .*blanked out"),
        ("# global.columns = ID FORM\n1\tGo\n", "line 1: CoNLL-U Plus"),
        ("# newdoc\n", "no CoNLL-U sentences"),
    ],
)
def test_bad_files_are_refused(tmp_path, text, cause):
    (tmp_path / "a.conllu").write_text(text)
    with pytest.raises(InputError, match=rf"a\.conllu.*{cause}"):
        read_sentences(tmp_path / "a.conllu")
