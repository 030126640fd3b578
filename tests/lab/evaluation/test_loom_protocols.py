import os

import pytest
import sacrebleu

import synsem
from synsem.data import fingerprint
from synsem.lab.corpora.benchmarks import Triple, challenge, triples
from synsem.lab.evaluation.controlled import (
    as_scored,
    chen_distances,
    keeps,
    outcome,
    score_controlled,
    score_details,
    score_roles,
)
from synsem.lab.studies.loom.tables import controlled_table
from synsem.metrics.ngrams import stutters
from synsem.training.records import Record
from synsem.trees.brackets import read_tree


def copy_content(*, content, syntax):
    return content


def test_copying_keeps_every_detail_and_turns_no_sentence():
    assert score_details(copy_content, "test").scores == {"kept": 1, "changed": 0}
    assert score_roles(copy_content, "test").scores["unturned"] == 1


def test_copying_the_exemplar_keeps_next_to_nothing():
    assert score_details(lambda content, syntax: syntax, "test").scores["kept"] < 0.05
    assert score_roles(lambda content, syntax: syntax, "test").scores["lost"] == 1


def test_the_right_answers_score_in_full():
    other = {
        row[a]: row[b]
        for row in challenge("roles")
        for a, b in [("active", "passive"), ("passive", "active")]
    }
    assert score_roles(lambda content, syntax: [*map(other.get, content)], "test").scores["right"] == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The cats were chased by a dog.", "right"),
        ("A dog was chased by the cat.", "swapped"),
        ("The cat chased the dog.", "swapped"),
        ("The dog chased the cat.", "unturned"),
        ("The cat was chased.", "lost"),
    ],
)
def test_outcomes(text, expected):
    assert outcome(text, "dog", "cat", passive=True) == expected


def test_a_name_must_stay_whole_and_in_its_case():
    assert keeps("Ada McVey won't come.", "Ada McVey")
    assert keeps("Ada won't come.", "not")
    assert keeps("There were seventeen.", "Seventeen")
    assert not any(keeps(text, "Ada McVey") for text in ("Ada Mcvey came.", "McVey met Ada."))


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("A dog runs in in a park.", True),
        ("A dog is a dog in a park.", True),
        ("A very very big dog runs.", False),
        ("There is a dog in a park.", False),
    ],
)
def test_stutter_is_what_the_content_does_not_repeat(output, expected):
    assert stutters(*synsem.parse([output, "A very very big dog runs in a park."])) == expected


def test_chens_distance_does_not_see_s():
    a, b = map(read_tree, ["(ROOT (S (NP (NN x)) (VP (VB y))))", "(ROOT (NP (NN x)) (VP (VBZ y)))"])
    assert (chen_distances([a], [b]).tolist(), synsem.tree_distance(a, b)) == ([1], 2)


def test_the_clean_part_leaves_out_pairs_that_training_held():
    rows = [
        Triple(
            "where is the red boat ?", "(ROOT (SBARQ (WHADVP ) (SQ ) (. )))", "where did the red boat go ?"
        ),
        Triple("a cat naps on the mat .", "(ROOT (S (NP ) (VP ) (. )))", "the cat sleeps on a mat ."),
    ]
    outputs = ["Nothing like that", "The cat sleeps on a mat."]
    scores = score_controlled(rows, outputs, {fingerprint(rows[0].source)}).scores
    assert (scores["pairs"], scores["clean_pairs"], scores["rouge1"], scores["template_match"]) == (
        2,
        1,
        50,
        50,
    )
    assert (scores["clean_bleu"], scores["clean_ted_reference"]) == pytest.approx((100, 0))


TOKENISED = ["is rs10 ,000 a lot ( in india ) ?", "you haven't met mr. lee .", "what is it ? ( briefly )"]


def triples_of(references):
    return [Triple("", "(ROOT (S))", reference) for reference in references]


@pytest.mark.parametrize(
    "references", [TOKENISED, ["It's here (now), Ann.", "Why don't they go to the U.S.?"]]
)
def test_references_score_in_full_against_themselves(references):
    scores = score_controlled(triples_of(references), references, ()).scores
    assert [scores[name] for name in ("bleu", "rougeL", "ted_reference")] == pytest.approx([100, 100, 0])


def test_tokenised_outputs_are_scored_as_given_and_others_get_the_benchmarks_tokens():
    given = ["is rs10 , 000 a lot ( in india ) ?", "you have n't met mr. lee .", "what is it ?"]
    raw = ["Is Rs10, 000 a lot (in India)?", "You haven't met Mr. Lee.", "What is it?"]
    expected = sacrebleu.corpus_bleu(given, [TOKENISED], tokenize="none", smooth_method="none", force=True)
    for outputs in (given, raw):
        assert score_controlled(triples_of(TOKENISED), outputs, ()).scores["bleu"] == pytest.approx(
            expected.score
        )


def test_outputs_must_match_their_triples():
    with pytest.raises(synsem.InputError, match="1 outputs for 3"):
        score_controlled(triples_of(TOKENISED), ["Why?"], ())


def test_an_earlier_scorers_rouge_l_does_not_stand_beside_the_published_one():
    scores = score_controlled(triples_of(TOKENISED), TOKENISED, ()).scores | {"rougeL": 12.3}
    record = Record("r", "baseline", "copy-content", "loom-mix", "", scores={"paranmt/test": scores})
    assert "12.3" in str(controlled_table([record], "paranmt"))
    del scores["revision"]
    assert "12.3" not in str(controlled_table([record], "paranmt"))


@pytest.mark.skipif(not os.environ.get("SYNSEM_DATA"), reason="SYNSEM_DATA is not set: no real corpora")
@pytest.mark.parametrize(
    ("benchmark", "bleu", "rouges"),
    [("qqp-pos", 17.21, [51.91, 26.25, 52.94]), ("paranmt", 18.84, [50.60, 23.19, 47.68])],
)
def test_copying_scores_what_sacrebleu_and_py_rouge_give_on_the_raw_files(benchmark, bleu, rouges):
    rows = triples(benchmark, "test")
    assert all(as_scored(row.reference) == row.reference for row in rows)
    scores = score_controlled(rows, [row.source for row in rows], ()).scores
    assert scores["bleu"] == pytest.approx(bleu, abs=0.005)
    assert [scores[name] for name in ("rouge1", "rouge2", "rougeL")] == pytest.approx(rouges, abs=0.1)
