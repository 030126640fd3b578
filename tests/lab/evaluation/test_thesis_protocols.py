"""Generation, probes, clusters, induced trees and exact match, on systems whose scores are known."""

import math
import zlib
from types import SimpleNamespace

import numpy as np
import pytest

import synsem
from synsem.data import Corpus, Sentence
from synsem.lab.corpora.builtin import right_answers, sentences
from synsem.lab.evaluation.generation import perplexity, score_real_sentences, score_samples
from synsem.lab.evaluation.spaces import TASKS, map_spaces, score_clusters, score_induction, score_probes
from synsem.lab.evaluation.transfer import draw_pairs, exact_match
from synsem.trees.brackets import read_tree
from synsem.trees.templates import outline


@pytest.fixture(scope="module")
def corpus():
    return Corpus("toy", "", sentences("dev"), sentences("dev")[:1000], sentences("test")[:400])


def hashed(names):
    return sum(np.random.default_rng(zlib.crc32(name.encode())).normal(size=48) for name in names)


@pytest.fixture(scope="module")
def perfect(corpus):
    """Its syntax vector is the template and nothing else, and its content vector the nouns."""
    trees = {s.text: read_tree(s.tree) for s in [*corpus.dev, *corpus.test]}

    def encode(texts):
        syntax = [hashed([outline(trees[text])]) for text in texts]
        content = [hashed(TASKS["noun"].labels(trees[text])) for text in texts]
        return synsem.Latents(np.array(syntax), np.array(content))

    return SimpleNamespace(encode=encode)


def test_probes_find_what_each_space_holds_and_no_more(perfect, corpus):
    scores = score_probes(perfect, corpus).scores
    assert scores["template_syntax"] == 100
    assert scores["noun_content"] > 60
    assert abs(scores["template_content"] - scores["template_chance"]) < 10
    assert abs(scores["noun_syntax"] - scores["noun_chance"]) < 10


def test_clusters_are_named_by_their_template(perfect, corpus):
    templates = [outline(read_tree(sentence.tree)) for sentence in corpus.test]
    chosen = [*dict.fromkeys(templates)][:6]
    few = Corpus("few", "", [], [], [s for s, t in zip(corpus.test, templates, strict=True) if t in chosen])
    scores = score_clusters(perfect, few).scores
    assert sorted(scores["names"]) == [[template, 1.0] for template in sorted(chosen)]
    assert (scores["silhouette_syntax"], scores["templates_syntax"]) == pytest.approx((1, 1))
    assert abs(scores["templates_content"]) < 0.15
    assert map_spaces(perfect, few).items["content"].shape == (len(few.test), 2)


def test_each_cheat_at_generation_is_caught(corpus):
    fresh = [sentence.text for sentence in corpus.test]
    good, stuck, recited = (
        score_samples(texts, corpus.train)
        for texts in (fresh, fresh[:1] * 400, [s.text.upper() for s in corpus.dev])
    )
    assert (good.scores["copy_share"], recited.scores["copy_share"]) == (0, 1)
    assert (good.scores["sentence_diversity"], stuck.scores["sentence_diversity"]) == (1, 1 / 400)
    assert stuck.scores["reverse_perplexity_shared"] > 10 * good.scores["reverse_perplexity_shared"]
    assert "forward_perplexity" not in good.scores


def test_the_units_of_reverse_perplexity_agree(corpus):
    scores, items = score_samples([sentence.text for sentence in corpus.test], corpus.train)
    tokens = np.mean([len(sentence.tokens) + 1 for sentence in corpus.train])
    assert scores["reverse_log10"] == pytest.approx(tokens * math.log10(scores["reverse_perplexity"]))
    assert perplexity(items["reverse"]) == pytest.approx(scores["reverse_perplexity_shared"])


def test_real_sentences_are_not_scored_against_themselves(corpus):
    assert score_real_sentences(corpus).scores["copy_share"] == 0


def test_bracket_f1_by_hand():
    tree = "(ROOT (S (NP (DT The) (JJ old) (NN dog)) (VP (VBZ eats) (NN meat)) (. .)))"
    # Gold: 0-3 and 3-5. The composer: 0-2, 0-3, 3-5. Left: 0-2, 0-3, 0-4. Right: 1-5, 2-5, 3-5.
    scores = score_induction(lambda tokens: [0, 0, 1, 0, 0], [Sentence("", "", tree, "")]).scores
    assert scores == {"composer": 80, "left": 40, "right": 40, "ceiling": 80}


def test_exact_match_is_by_the_exemplars_construction(corpus):
    pairs = draw_pairs(corpus, "test")
    spoilt = pairs.syntax[0].source
    answers = zip(right_answers(*pairs), pairs.syntax, strict=True)
    scores = exact_match(pairs, ["No." if s.source == spoilt else answer.lower() for answer, s in answers])
    share = np.mean([sentence.source != spoilt for sentence in pairs.syntax])
    assert (scores.pop(spoilt), scores.pop("all")) == (0, pytest.approx(100 * share))
    assert {*scores.values()} == {100}
