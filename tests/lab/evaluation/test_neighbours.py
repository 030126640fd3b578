import numpy as np
import pytest

from synsem.data import Neighbourhood, Sentence
from synsem.lab.evaluation.neighbours import by_length, score_neighbours, score_reference
from synsem.metrics.transfer import bracket_f1, tag_accuracy
from synsem.models.vae import VAE
from synsem.trees.brackets import read_tree


@pytest.fixture(scope="module")
def searches(small_corpus):
    """Each query that has candidates of its length, with those candidates."""
    queries, pool = small_corpus.train[:20], small_corpus.train[20:]
    options = {query: [s for s in pool if len(s.tokens) == len(query.tokens)] for query in queries}
    return Neighbourhood(queries, pool, {}), {query: found for query, found in options.items() if found}


def scored(chosen):
    gold, copied = ([read_tree(s.tree) for s in side] for side in zip(*chosen.items(), strict=True))
    return bracket_f1(copied, gold), tag_accuracy(copied, gold)


@pytest.mark.parametrize("space", ["syntax", "content"])
def test_scores_are_those_of_a_search_by_hand(tiny_model, searches, space):
    model, (neighbourhood, options) = tiny_model(VAE).eval(), searches

    def cosine(a, b):
        x, y = getattr(model.encode([a.text, b.text]), space)
        return x @ y / np.linalg.norm(x) / np.linalg.norm(y)

    ranked = {q: sorted(found, key=lambda s: -cosine(q, s)) for q, found in options.items()}
    paired = {q.text: {found[0].text} for q, found in ranked.items()}
    scores, _ = score_neighbours(model, list(by_length(neighbourhood._replace(paraphrases=paired))))
    for variant, place in (("", 0), ("_unpaired", 1)):
        expected = scored({q: found[min(place, len(found) - 1)] for q, found in ranked.items()})
        assert (scores[f"{space}{variant}_f1"], scores[f"{space}{variant}_tags"]) == pytest.approx(expected)


def test_the_oracle_takes_the_best_and_random_the_mean(searches):
    neighbourhood, options = searches
    lengths = list(by_length(neighbourhood))
    best = {q: max(found, key=lambda s: scored({q: s})[0]) for q, found in options.items()}
    assert score_reference("oracle", lengths).scores["reference_f1"] == pytest.approx(scored(best)[0])
    rng = np.random.default_rng(0)
    draws = [scored({q: found[rng.integers(len(found))] for q, found in options.items()}) for _ in range(150)]
    assert [*score_reference("random", lengths).scores.values()] == pytest.approx(np.mean(draws, 0), abs=1.5)


def test_a_repeated_bracket_matches_only_as_often_as_both_trees_have_it():
    twice, once = "(ROOT (NP (NP (NN a) (NN b))))", "(ROOT (NP (NN c) (VB d)))"
    [length] = by_length(Neighbourhood([Sentence("", "a b", twice, "")], [Sentence("", "c d", once, "")], {}))
    assert length.counts.tolist() == [[[1, 3, 1]]]
