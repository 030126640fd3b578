"""The human study, with scripted answers."""

import json
import shutil
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from synsem import InputError
from synsem.lab.evaluation.ranking import PAIRS, Ratings, Study, standings
from synsem.lab.views.examples import RANKING_PAIRS
from synsem.lab.widgets.ranking import RankingForm, ranking_table

QUALITY = {"SysOne": "fine", "SysTwo": "middling", "SysThree": "poor"}


def study(size=4):
    pairs = [(f"Content {i} <marquee>$1 or $2</marquee>", f"Exemplar {i}") for i in range(size)]
    return Study(pairs, {system: [f"{word} {i}" for i in range(size)] for system, word in QUALITY.items()})


def form_of(folder, name="script one"):
    form = RankingForm(Ratings(folder, study()))
    form.name.value = name
    form.start.click()
    return form


def answer(form, order=("fine", "middling", "poor")):
    for text, choice in form.choices.items():
        choice.index = order.index(text.split()[0])
    form.save.click()


def shown(widget):
    return " ".join([str(getattr(widget, "value", "")), *map(shown, getattr(widget, "children", ()))])


def test_our_own_pairs_are_25_different_ones():
    assert len({content for content, exemplar in RANKING_PAIRS if content != exemplar}) == PAIRS


def test_each_system_is_shown_first_about_equally_often():
    firsts = Counter(study().options(f"script {i}", 0)[0] for i in range(600))
    assert len(firsts) == 3
    assert all(160 < count < 240 for count in firsts.values())
    assert study(25).order("one") != study(25).order("two")


def test_equal_outputs_are_shown_once_and_tie():
    same = Study([("c", "e")], {"A": ["x"], "B": ["y"], "C": ["x"]})
    assert sorted(same.options("script", 0)) == ["x", "y"]
    assert same.scores(0, {"x": 2, "y": 1}) == {"A": 1.5, "B": 3, "C": 1.5}


def test_scores_and_agreement_equal_pandas_with_ties_and_gaps():
    rng, big = np.random.default_rng(0), study(25)
    ratings = {
        rater: {p: big.scores(p, {t: rng.integers(1, 4) for t in big.options(rater, p)}) for p in range(done)}
        for rater, done in (("a", 25), ("b", 25), ("c", 12))
    }
    for system, found in standings(big, ratings).items():
        frame = pd.DataFrame(
            {rater: {p: s[system] for p, s in rows.items()} for rater, rows in ratings.items()}
        )
        assert found.score.value == pytest.approx(frame.mean(axis=1).mean())
        assert found.agreement == pytest.approx(
            frame.corr("spearman").to_numpy()[np.triu_indices(3, 1)].mean()
        )


def test_with_no_answers_there_is_no_score_and_no_file(tmp_path):
    table = ranking_table(form_of(tmp_path / "new").ratings)
    assert {*table.frame["score"]} == {"not rated"}
    assert "No person" in table.note
    assert not (tmp_path / "new").exists()


def test_a_rater_resumes_under_the_same_name_and_the_page_is_blind(tmp_path):
    answer(form_of(tmp_path, "Script One"))
    form = form_of(tmp_path, "  script   ONE ")
    assert "Pair 2 of 4" in shown(form)
    assert "Sys" not in shown(form)
    for _ in range(3):
        answer(form)
    assert "All 4 pairs are saved" in shown(form)
    assert "Pair 1 of 4" in shown(form_of(tmp_path, "script two"))
    frame = ranking_table(Ratings(tmp_path)).frame
    assert [cell[:4] for cell in frame["score"]] == ["3.00", "2.00", "1.00"]
    assert {*frame["agreement"]} == {""}


def test_back_shows_the_earlier_answer_and_replaces_it(tmp_path):
    answer(form := form_of(tmp_path))
    form.back.click()
    assert [t.split()[0] for t in sorted(form.choices, key=lambda t: form.choices[t].index)] == [
        *QUALITY.values()
    ]
    answer(form, ("poor", "middling", "fine"))
    assert [*form.ratings.answers("script one").values()] == [{"SysOne": 1, "SysTwo": 2, "SysThree": 3}]


def test_a_new_name_changes_the_rater_at_once_and_no_name_ends_the_rating(tmp_path):
    form = form_of(tmp_path)
    form.name.value = "script two"
    answer(form)
    form.name.value = ""
    answer(form)
    assert "type your name" in shown(form)
    assert {rater: len(done) for rater, done in form.ratings.everyone().items()} == {"script two": 1}


def test_a_double_click_saves_once_and_reports_no_failure(tmp_path):
    form = form_of(tmp_path)
    for number in range(1, 5):
        answer(form)
        form.save.click()
        assert f"pair {number} is saved" in shown(form)
        assert "Not done" not in shown(form)
        assert len(form.ratings.answers("script one")) == number
    for _ in range(6):
        form.back.click()
    assert "Pair 1 of 4" in shown(form)


def test_trouble_is_said_on_the_page_and_nothing_moves_on(tmp_path):
    assert "needs a name" in shown(form_of(tmp_path, " "))
    form = form_of(tmp_path / "file" / "study")
    form.save.click()
    assert "give each sentence a place" in shown(form)
    (tmp_path / "file").touch()
    answer(form)
    assert "Not done" in shown(form)
    assert "Pair 1 of 4" in shown(form)


def test_any_name_stays_in_the_folder_and_apart_from_the_others(tmp_path):
    names = ["../../out", "研究", "評価", "a/b", "a?b", "CON", "x" * 500]
    for name in names:
        answer(form_of(tmp_path / "study", name))
    assert [path.name for path in tmp_path.iterdir()] == ["study"]
    assert len(Ratings(tmp_path / "study").everyone()) == len(names)


def test_two_tabs_of_one_rater_lose_no_answer(tmp_path):
    one, two = form_of(tmp_path), form_of(tmp_path)
    answer(one), answer(one), answer(two)
    assert len(one.ratings.answers("script one")) == 2
    assert "Pair 3 of 4" in shown(two)


def test_a_stored_study_outlives_new_outputs_and_foreign_ratings_are_refused(tmp_path):
    answer(form_of(tmp_path / "a"))
    assert len(Ratings(tmp_path / "a", study(9)).study.pairs) == 4
    other = Ratings(tmp_path / "b", study(9))
    other.save("script two", 0, {"fine 0": 1, "middling 0": 1, "poor 0": 1})
    shutil.copy(next(other.folder.glob("rater-*")), tmp_path / "a")
    with pytest.raises(InputError, match=r"rater-script-two.*other sentences"):
        ranking_table(Ratings(tmp_path / "a"))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-20], "not a whole"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "upgrade"),
        (lambda text: text.replace("SysOne", "Other"), "not a whole"),
        (lambda text: text.replace("3.0", "7"), "out of range"),
    ],
)
def test_a_damaged_file_is_named_and_left_alone(tmp_path, damage, message):
    answer(form := form_of(tmp_path))
    [path] = tmp_path.glob("rater-*")
    path.write_text(damaged := damage(path.read_text()))
    with pytest.raises(InputError, match=f"{path.name}.*{message}"):
        form.ratings.everyone()
    answer(form)
    assert path.read_text() == damaged


def test_a_file_that_an_editor_or_a_mail_has_touched_counts_once(tmp_path):
    answer(form := form_of(tmp_path))
    before, [path] = form.ratings.everyone(), tmp_path.glob("rater-*")
    text = json.dumps(json.loads(path.read_text()), indent=2)
    path.with_name(f"{path.stem} (1).json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert form.ratings.everyone() == before


@pytest.mark.parametrize("outputs", [{"A": ["x"]}, {"A": ["x"], "B": []}, {"A": ["x"], "B": "y"}])
def test_a_misshapen_study_is_refused(outputs):
    with pytest.raises(InputError):
        Study([("content", "exemplar")], outputs)


def test_rating_in_jupyterlab(in_jupyterlab, tmp_path):
    Ratings(tmp_path, study(2)).save("script two", 0, {"fine 0": 1, "middling 0": 2, "poor 0": 3})
    page, expect = in_jupyterlab(
        "from synsem.lab.widgets.ranking import RankingForm\n"
        "from synsem.lab.evaluation.ranking import Ratings\n"
        f"RankingForm(Ratings({str(tmp_path)!r}))"
    )
    form = page.locator(".widget-vbox").first
    form.locator("input").fill("script two")
    form.get_by_role("button", name="Start or resume").click()
    expect(form).to_contain_text("rated by script two")
    form.locator("input").fill("script one")
    form.locator("input").press("Enter")
    for number in (1, 2):
        expect(form).to_contain_text(f"Pair {number} of 2, rated by script one")
        for place, word in enumerate(reversed(QUALITY.values())):
            form.locator(".widget-hbox", has_text=word).get_by_role("button").nth(place).click()
        expect(form).to_contain_text("<marquee>$1 or $2</marquee>")
        assert "Sys" not in form.inner_html()
        form.screenshot(path=tmp_path / "widget.png")
        form.get_by_role("button", name="Save and go on").dblclick()
        expect(form).to_contain_text(f"pair {number} is saved")
    expect(form).to_contain_text("All 2 pairs are saved")
    assert [*Ratings(tmp_path).answers("script one").values()] == [
        {"SysOne": 1, "SysTwo": 2, "SysThree": 3}
    ] * 2
