import gzip

import pytest

from synsem.errors import InputError
from synsem.files.reading import read_pairs, read_sentences

TREES = [
    "(S (NP-SBJ-1 (PRP It)) (VP (VBZ is) (RB n't) (VP (VBN sold) (NP (-NONE- *-1)))) (. .))",
    "(S (INTJ (UH Yes)) (, ,) (NP (NNS cafés)) (VP (VBP shut)) (. !))",
]
SENTENCES = ["It isn't sold.", "Yes, cafés shut!"]


@pytest.fixture
def save(tmp_path):
    def save(name, text, encoding="utf-8"):
        data = text.encode(encoding)
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return tmp_path / name

    return save


@pytest.mark.parametrize("name", ["a.mrg", "a.txt", "a.gz"])
@pytest.mark.parametrize("wrap", ["{}", "( {} )", "(ROOT {})", "(TOP {})", "# a (note\n{}\n"])
@pytest.mark.parametrize("gap", [" (", "(", "\r\n\t("])
def test_layout_changes_nothing(save, name, wrap, gap):
    text = "\n".join(wrap.format(tree).replace(" (", gap).replace("a\r\n\t(", "") for tree in TREES)
    assert read_sentences(save(name, text, "utf-16")) == SENTENCES


@pytest.mark.parametrize(
    ("leaves", "sentence"),
    [
        ("(`` “) (NNP Ann) (POS ’s) ('' ”) (`` \") (UH no) ('' \")", '"Ann\'s" "no"'),
        ("(DT a) (`` ') (RB well) (HYPH -) (VBN fed) ('' ') (NN cat)", "a 'well-fed' cat"),
        (r"(-LRB- -LRB-) (CD 1\/2) (-RRB- -RRB-) (-LRB- [) (NN cup-LRB-s-RRB-) (-RRB- ])", "(1/2) [cup(s)]"),
        ("(VB Say) ('' \") (UH no) ('' \") ( -LRB-)(RB twice)( -RRB-)", 'Say "no" (twice)'),
        ("(CODE <TURN>) ( ) (VB Go) (NP *T*-1) (. .) (VB Stay) (. .)", "Go. Stay."),
    ],
)
def test_leaves_become_ordinary_text(save, leaves, sentence):
    assert read_sentences(save("a.txt", f"( (CODE <p>))\n(S {leaves})"), split=True) == [sentence]


def test_a_column_of_trees_is_read(save):
    assert read_pairs(save("a.txt", "\t".join(TREES))) == [tuple(SENTENCES)]
    path = save("a.csv", "id,parse\n" + "".join(f'{n},"{tree}"\n' for n, tree in enumerate(TREES)))
    assert read_sentences(path) == SENTENCES


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.txt", f"{TREES[0]}\n{TREES[1][:-1]}", "line 2: .*lacks 1 closing"),
        ("a.txt", f"{TREES[0]}\nIt rains.", "line 2: .*outside any tree"),
        ("a.txt", f"{TREES[0]}\n\n(())", "line 3: .*without words"),
        ("a.txt", f"(ROOT {TREES[0][:-1]}\n(ROOT {TREES[1]})))", "line 1: another tree"),
        ("a.txt", "\t".join(TREES), "cannot tell where"),
        ("a.tsv", f"1\t{TREES[0]}\n2\t{TREES[1][:-1]}", "line 2: the tree lacks"),
        ("a.mrg", "# nothing", "no trees"),
    ],
)
def test_bad_trees_are_refused(save, name, text, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_sentences(save(name, text))


def test_a_treebank_has_no_pairs(save):
    with pytest.raises(InputError, match="use read_sentences"):
        read_pairs(save("a.txt", "\n".join(TREES)))
