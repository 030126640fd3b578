import pytest
import torch
from torch.nn.functional import cosine_similarity, triplet_margin_with_distance_loss
from torch.testing import assert_close

from synsem.models.paraphrase_model import MegaBatch, average_dpl, hinge, partners


def test_the_hinge_is_torchs_triplet_loss_on_cosine_distance():
    vectors, negatives = torch.randn(2, 8, 3)
    expected = triplet_margin_with_distance_loss(
        vectors,
        vectors[[4, 5, 6, 7, 0, 1, 2, 3]],
        negatives,
        distance_function=lambda a, b: 1 - cosine_similarity(a, b),
        margin=0.4,
        reduction="none",
    )
    assert_close(hinge(vectors, negatives, 0.4), expected)


@pytest.mark.parametrize("semi_hard", [False, True])
def test_negatives_are_those_of_a_search_by_hand(semi_hard):
    queue, history = MegaBatch(10, 2, 3), []
    for _ in range(6):
        identities, vectors = torch.randint(1, 14, (8,)), torch.randn(8, 3)
        queue.push(identities[:, None], vectors, identities)  # a sentence's one word is its identity
        pairs = [(identities[[i, i + 4]].tolist(), vectors[[i, i + 4]]) for i in range(4)]
        history = (pairs + history)[:10]
        words, found = queue.nearest(vectors, identities, semi_hard)
        for row, vector in enumerate(vectors):
            other, own = 1 - row // 4, set(pairs[row % 4][0])
            ceiling = cosine_similarity(vector, partners(vectors)[row], dim=0) if semi_hard else 2
            options = [(cosine_similarity(vector, v[other], dim=0), ids) for ids, v in history]
            options = [(cos, ids[other]) for cos, ids in options if cos < ceiling and not own & {*ids}]
            assert found[row] == bool(options)
            assert not options or words[row].tolist() == [max(options)[1], 0]


def test_dpl_on_averages_takes_the_nearest_of_the_other_side():
    embedding, words = torch.nn.Embedding(30, 4), torch.randint(1, 30, (10, 3))
    words[::3, -1] = 0
    vectors, expected = [embedding(row[row > 0]).mean(0) for row in words], []
    for i, vector in enumerate(vectors):
        cosines = [
            cosine_similarity(vector, other, dim=0) for other in (vectors[5:] if i < 5 else vectors[:5])
        ]
        expected.append((0.8 - cosines.pop(i % 5) + max(cosines)).relu())
    assert_close(average_dpl(embedding, words, 0.8), torch.stack(expected))


def test_the_queue_is_no_part_of_a_saved_model():
    assert not MegaBatch(10, 2, 3).state_dict()
