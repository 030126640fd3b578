"""Constructions, styles, search and restyling, on sentences whose answers are known."""

import json
import re

import numpy as np
import pytest
from nltk import Tree

import synsem
from synsem.lab.corpora.bodies import body_of_text
from synsem.rewriting import MEANINGS, MOVES, searching
from synsem.trees.templates import read_template, template, trimmed

pytestmark = pytest.mark.usefixtures("rewriter")

# For each construction, a sentence that has it and a near miss.
CASES = {
    "passive": ("I heard that the thief was arrested.", "The road was narrow."),
    "active": ("Owls eat voles.", "Owls sleep."),
    "front": ("At dawn, the herons left.", "The herons left at dawn."),
    "front-clause": ("When the tide is in, we swim.", "At high tide, we swim."),
    "back": ("The herons left at dawn.", "At dawn, the herons left."),
    "question": ("can you lend me a ladder", "I wonder whether the glue has dried."),
    "statement": ("The glue has dried.", "Has the glue dried?"),
    "cleft": ("It was a loose wire that started the fire.", "It was a loose wire."),
    "dative": ("Uma sent a parcel to her aunt.", "Uma sent a parcel."),
    "double-object": ("Uma sent her aunt a parcel.", "Uma sent a parcel to her aunt."),
    "particle": ("He rolled up the map.", "He walked up the hill."),
    "split-particle": ("He rolled the map up.", "He rolled up the map."),
    "existential": ("There was a moth in the lamp.", "The moth was there."),
    "extraposed": ("It is illegal to park here.", "It is a red car."),
    "relative": ("The man who sold the boat has left.", "The man said that he sold the boat."),
    "subordinate": ("We swim when the tide is in.", "We swim at high tide."),
    "joined": ("Oona drove and I slept.", "Oona and I slept."),
    "imperative": ("Don't feed the geese.", "We don't feed the geese."),
    "fragment": ("A fine day for a walk.", "Walk!"),
}
DIARY, REPORT = body_of_text("diary"), body_of_text("report")
FOREIGN = ["Der Hund schläft unter dem alten Küchentisch.", "Nous avons mangé toutes les pommes hier soir."]


@pytest.fixture(scope="module")
def styles(rewriter):
    return synsem.style(DIARY, name="diary"), synsem.style(" ".join(REPORT), name="report")


@pytest.fixture(scope="module")
def index(rewriter):
    return synsem.Index(DIARY + REPORT)


def test_each_construction_is_found_and_its_near_miss_is_not():
    assert CASES.keys() == MEANINGS.keys()
    found = synsem.constructions([text for pair in CASES.values() for text in pair])
    assert {name: found[name].tolist()[2 * i : 2 * i + 2] for i, name in enumerate(CASES)} == {
        name: [True, False] for name in CASES
    }


def test_a_sentence_that_cannot_be_read_keeps_its_row_and_is_warned_of():
    texts = ["The road was closed.", FOREIGN[0], "word " * 500, "Owls sleep."]
    with pytest.warns(UserWarning, match="2 of 4 sentences were not read.*English.*longer"):
        found = synsem.constructions(texts)
    assert (found.index.tolist(), found.any(axis=1).tolist()) == (texts, [True, False, False, True])
    assert synsem.constructions([]).shape == (0, len(MEANINGS))


def test_a_styles_figures_are_those_of_its_sentences(styles):
    diary, report = styles
    assert report.sentences == len(REPORT)
    assert report.rates.to_dict() == pytest.approx(synsem.constructions(REPORT).mean().to_dict())
    assert report.length == pytest.approx(np.mean([len(text.split()) for text in REPORT]))
    assert report.rates["passive"] > 0.4 > diary.rates["passive"] == 0
    assert diary.intervals.loc["passive", "high"] == pytest.approx(3.8415 / (len(DIARY) + 3.8415), rel=1e-3)


def test_the_interval_of_a_difference_is_newcombes(styles):
    """His worked example: 56 of 70 against 48 of 80 gives 0.0524 to 0.3339."""
    fields = vars(styles[0])
    a, b = (
        synsem.Style(**fields | {"sentences": n, "counts": dict.fromkeys(MEANINGS, k)})
        for k, n in ((48, 80), (56, 70))
    )
    assert a.compare(b).loc["passive"].tolist() == pytest.approx(
        [0.6, 0.8, 0.2, 0.0524, 0.3339, True], abs=1e-4
    )


def test_a_saved_style_opens_whole_and_a_damaged_one_is_refused(styles, tmp_path):
    styles[1].save(path := tmp_path / "report.json")
    assert synsem.Style.load(path) == styles[1]
    stored = json.loads(path.read_text(encoding="utf-8"))
    for change, message in [
        ({"version": 9}, "upgrade"),
        ({"sentences": 1}, "agree"),
        ({"depth": "x"}, "depth"),
    ]:
        path.write_text(json.dumps(stored | change), encoding="utf-8")
        with pytest.raises(synsem.InputError, match=f"report.json.*{message}"):
            synsem.Style.load(path)


@pytest.mark.parametrize(
    ("texts", "message"), [([], "no sentence"), ("# A heading\n", "no sentence"), (FOREIGN, "English")]
)
def test_an_empty_or_foreign_corpus_is_refused(texts, message):
    with pytest.raises(synsem.InputError, match=message):
        synsem.style(texts)
    if isinstance(texts, list):
        with pytest.raises(synsem.InputError, match=message):
            synsem.search(texts, has="passive")


def test_a_tiny_corpus_is_warned_of():
    with pytest.warns(UserWarning, match="only 2 sentence"):
        assert synsem.style("Owls sleep. Do bats?").rates["question"] == 0.5


def test_restyling_nears_each_rate_without_passing_it_and_changes_nothing_else(styles):
    source = "# Notes\n\n" + "\n\n".join(DIARY) + "\n"
    done = synsem.rewrite(source, like=styles[1])
    before, after, wanted = (each.rates[[*MOVES]] for each in (styles[0], synsem.style(done.text), styles[1]))
    assert done.rates.loc[[*MOVES], "after"].tolist() == pytest.approx(after.tolist())
    slack = 0.5 / len(DIARY)
    assert after.between(np.minimum(before, wanted - slack), np.maximum(before, wanted + slack)).all()
    assert (after - wanted).abs().sum() < 0.6 * (before - wanted).abs().sum()
    changed = [each for each in done.sentences if each.changed]
    assert len(changed) == done.rates["changes"].sum() <= round((after - before).abs().sum() * len(DIARY))
    assert min(each.confidence for each in changed) >= 0.9
    assert sum(a != b for a, b in zip(source.split("\n"), done.text.split("\n"), strict=True)) == len(changed)
    assert done.text.count("?") == source.count("?")
    assert done.rates.loc["question", "note"]


def test_a_text_is_in_its_own_style_already(styles):
    assert not any(each.changed for each in synsem.rewrite(REPORT, like=styles[1]))


@pytest.mark.parametrize(
    ("example", "pattern"),
    [
        ("The letter was opened by a clerk.", r"\b(was|were|is|are|been) .* by "),
        ("Where do herons nest?", r"\?$"),
        ("If the fuse blows, we call the landlord.", r"^(When|Although|Because|Before) "),
    ],
)
def test_a_search_by_example_finds_its_construction(index, example, pattern):
    found = synsem.search(index, like=example, k=2)
    assert all(re.search(pattern, text) for text in found["sentence"])
    assert found["sentence"].tolist() == [index.sentences[i] for i in found.index]
    assert found["score"].is_monotonic_decreasing


def test_a_sentence_is_its_own_best_match_by_syntax_and_by_meaning(index):
    for by in ("syntax", "meaning"):
        assert synsem.search(index, like=REPORT[4], by=by, k=1).iloc[0].tolist() == [
            REPORT[4],
            pytest.approx(1),
        ]


def test_a_search_by_meaning_takes_anything_with_encode():
    class Letters:
        def encode(self, sentences):
            return [[text.count(letter) for letter in "az"] for text in sentences]

    found = synsem.search(["aaa", "zzz", "azz"], like="z", by="meaning", model=Letters())
    assert found["score"].to_dict() == pytest.approx({1: 1, 2: 2 / 5**0.5, 0: 0})


@pytest.mark.parametrize(
    "shape", ["(S NP (VP VBD NP) .)", "(S PP , NP VP .)", "(S (NP DT NN) (VP VBD VP) .)"]
)
def test_a_search_by_template_equals_comparing_every_tree(index, shape):
    trees, wanted = synsem.parse(index.sentences, backend="accurate"), read_template(shape)
    expected = [i for i, tree in enumerate(trees) if trimmed(template(tree), wanted) == wanted]
    assert len(expected) > 2
    assert synsem.search(index, template=shape, k=1000).index.tolist() == expected
    assert {*expected} <= {*synsem.search(index, template=shape.replace(" .)", ")"), k=1000).index}


def test_each_shape_of_a_style_finds_its_own_sentences(styles):
    for shape, count in styles[1].shape_counts.items():
        assert len(synsem.search(REPORT, template=shape, k=100)) == count


def test_sentences_are_parsed_once_in_memory_and_once_on_disk(monkeypatch, tmp_path):
    calls, read_all, texts = [], searching.read_all, [*DIARY[:2], *REPORT[:2]]
    monkeypatch.setattr(searching, "read_all", lambda *a, **k: calls.append(a[1]) or read_all(*a, **k))
    corpora = [texts, [*texts], synsem.Index(texts, cache=tmp_path), synsem.Index(texts, cache=tmp_path)]
    assert [synsem.search(each, has="passive").index.tolist() for each in corpora] == [[2, 3]] * 4
    assert calls == [texts] * 2


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({}, "give like="),
        ({"has": "pasive"}, "did you mean 'passive'"),
        ({"has": "passive", "k": 0}, "k must"),
        ({"has": "passive", "by": "meaning"}, "together with an example"),
        ({"template": "(S (NP"}, "bracket"),
        ({"like": FOREIGN[0]}, "example cannot be used.*English"),
    ],
)
def test_a_bad_query_is_refused(index, query, message):
    with pytest.raises(synsem.InputError, match=message):
        synsem.search(index, **query)


def test_the_accurate_parser_gives_the_tree_that_a_linguist_would_and_takes_any_input():
    tree = "(ROOT (S (NP (DT The) (NN map)) (VP (VBD was) (VP (VBN rolled) (PRT (RP up)))) (. .)))"
    odd = ["", "(see ``this'')", "w " * 300]
    found = synsem.parse(["The map was rolled up.", *odd], backend="accurate")
    assert found[0] == Tree.fromstring(tree)
    assert [each.leaves() for each in found[1:]] == [each.leaves() for each in synsem.parse(odd)]
