import json
from statistics import mean
from types import SimpleNamespace

import pytest
from sacrebleu import BLEU

import synsem
from synsem.data import Corpus, Sentence
from synsem.lab.corpora.builtin import generate
from synsem.lab.evaluation.scored import items_from_json, items_to_json
from synsem.lab.evaluation.transfer import (
    BASELINES,
    MEASURES,
    Outputs,
    Pairs,
    baseline_outputs,
    compare,
    draw_pairs,
    model_outputs,
    score_transfer,
    typical_sentence,
)
from synsem.limits import MAX_PARSED_TOKENS
from synsem.text.tokens import detokenise, lower_tokens
from synsem.trees.distance import reference_distance


def sentences(texts):
    return [Sentence(str(i), text, "", "mine") for i, text in enumerate(texts)]


PAIRS = Pairs(
    sentences(["The otter ate a crab.", "A heron is waiting by the pond.", "Two goats are hungry."]),
    sentences(["Was the gate painted by Ana?", "Snow melts.", "There is a loom in the barn."]),
)
OUTPUTS = Outputs(
    trans=["Was a crab eaten by the otter?", "", "There are two goats in the barn."],
    rec=["The otter ate a fish.", "a heron is waiting by the pond .", "Two goats are very hungry."],
)


@pytest.fixture(scope="module")
def baselines():
    dev, test = (
        sentences(detokenise(example.tree.leaves()) for example in generate(split, size))
        for split, size in (("dev", 40), ("test", 300))
    )
    corpus = Corpus("mine", "", [], dev, test)
    pairs = draw_pairs(corpus, "test")
    return {name: score_transfer(pairs, baseline_outputs(name, corpus, pairs)) for name in BASELINES}


def test_copying_the_content_wins_bleu_and_moves_nothing(baselines):
    scores = baselines["copy-content"].scores
    assert scores["bleu_trans_content"] == pytest.approx(100)
    assert (scores["closure"], scores["ted_trans_content"], scores["content_f1"]) == (0, 0, 1)
    assert scores["exemplar_gain"] == pytest.approx(0, abs=0.07)


def test_copying_the_exemplar_wins_syntax_and_loses_the_content(baselines):
    scores = baselines["copy-exemplar"].scores
    assert scores["bleu_trans_syntax"] == pytest.approx(100)
    assert (scores["closure"], scores["exemplar_gain"], scores["ted_trans_syntax"]) == (1, 1, 0)
    assert scores["content_f1"] < 0.1


def test_a_constant_closes_some_distance_but_gains_nothing(baselines):
    scores = baselines["constant"].scores
    assert scores["closure"] > 0.1
    assert scores["exemplar_gain"] == pytest.approx(0, abs=1e-9)
    assert scores["content_f1"] < 0.1


def test_the_typical_sentence_has_the_commonest_shape():
    common = ["The farmer sold a horse.", "The sailor bought a boat.", "The baker made a cake."]
    dev = sentences(["Go!", *common, "Why did the old man in the hat sell it to them?"])
    assert typical_sentence(Corpus("mine", "", [], dev, [])) in common


@pytest.mark.parametrize("output", ["trans", "rec"])
@pytest.mark.parametrize("reference", ["content", "syntax"])
def test_each_column_equals_sacrebleu_and_zss(output, reference):
    scores = score_transfer(PAIRS, OUTPUTS).scores
    ours, theirs = getattr(OUTPUTS, output), [sentence.text for sentence in getattr(PAIRS, reference)]
    written, wanted = ([" ".join(lower_tokens(text)) for text in texts] for texts in (ours, theirs))
    bleu = [
        BLEU(tokenize="none", smooth_method="none", max_ngram_order=n).corpus_score(written, [wanted]).score
        for n in range(1, 5)
    ]
    distance = mean(map(reference_distance, synsem.parse(ours), synsem.parse(theirs)))
    assert scores[f"bleu_{output}_{reference}"] == pytest.approx(mean(bleu))
    assert scores[f"bleu4_{output}_{reference}"] == pytest.approx(bleu[-1])
    assert scores[f"ted_{output}_{reference}"] == pytest.approx(distance)


def test_closure_and_exemplar_gain_follow_their_definitions():
    content, syntax, trans = map(synsem.parse, (*PAIRS.texts(), OUTPUTS.trans))
    own = mean(map(reference_distance, trans, syntax))
    other = mean(reference_distance(trans[i], syntax[j]) for i in range(3) for j in range(3) if i != j)
    scores = score_transfer(PAIRS, OUTPUTS).scores
    assert scores["closure"] == pytest.approx(1 - own / mean(map(reference_distance, content, syntax)))
    assert scores["exemplar_gain"] == pytest.approx(1 - own / other)


def test_content_precision_and_recall_are_averaged_over_sentences():
    trans = ["The otter ate.", "", "Two goats are hungry."]
    scores = score_transfer(PAIRS, OUTPUTS._replace(trans=trans)).scores
    assert scores["content_precision"] == pytest.approx(mean([1, 0, 1]))
    assert scores["content_recall"] == pytest.approx(mean([2 / 3, 0, 1]))
    assert scores["content_f1"] == pytest.approx(mean([4 / 5, 0, 1]))


def test_a_model_is_asked_for_content_in_the_exemplars_shape():
    model = SimpleNamespace(transfer=lambda *, content, syntax: [content[0], syntax[0]], reconstruct=list)
    content, syntax = PAIRS.texts()
    assert model_outputs(model, PAIRS) == ([content[0], syntax[0]], content)


def test_scores_can_be_had_again_from_a_record():
    scores, items = score_transfer(PAIRS, OUTPUTS)
    stored = items_from_json(json.loads(json.dumps(items_to_json(items))))
    for name, measure in MEASURES.items():
        assert measure(stored) == pytest.approx(scores[name], abs=1e-3)
    assert scores["pairs"] == PAIRS.digest


def test_comparisons_are_paired_and_averaged_over_seeds(baselines):
    content, exemplar, constant = (baselines[name].items for name in BASELINES)
    assert compare("closure", [constant], [constant]) == (0, 0, 0)
    assert compare("closure", [exemplar, content], [content]) == pytest.approx((0.5, 0.5, 0.5))
    value, low, high = compare("closure", [constant], [content])
    assert low < value == baselines["constant"].scores["closure"] < high


def test_one_pair_is_too_few_for_an_exemplar_gain():
    with pytest.raises(synsem.InputError, match="pairs"):
        score_transfer(Pairs(PAIRS.content[:1], PAIRS.syntax[:1]), Outputs(["Go."], ["Go."]))


def test_an_overlong_output_is_named_by_its_place_among_repeated_ones():
    outputs = ["Go."] * (len(PAIRS.content) - 1) + ["go " * (MAX_PARSED_TOKENS + 1)]
    with pytest.raises(synsem.InputError, match=f"sentence {len(outputs)} "):
        score_transfer(PAIRS, Outputs(outputs, PAIRS.texts()[0]))
