import pytest
from nltk import Tree

from synsem.metrics.transfer import closure, content_overlap, content_stems, exemplar_gain


def tagged(text):
    return Tree("ROOT", [Tree(tag, [word]) for word, tag in (item.split("/") for item in text.split())])


@pytest.mark.parametrize("score", [closure, exemplar_gain])
@pytest.mark.parametrize(("distances", "expected"), [([2, 8], 0), ([0, 0], 1), ([2, 2], 0.6), ([9, 6], -0.5)])
def test_scores_are_ratios_of_means(score, distances, expected):
    assert score(distances, [2, 8]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "stems"),
    [
        ("The/DT two/CD Otters/NNS swim/VBP fast/RB in/IN colder/JJR", "two otter swim fast colder"),
        ("It/PRP has/VBZ n't/RB been/VBN running/VBG", "run"),
        ("Did/VBD they/PRP Not/RB do/VB it/PRP", ""),
        ("the/DT can/NN can/MD rust/VB", "can rust"),
        ("a/DT human/JJ being/NN", "human be"),
    ],
)
def test_content_stems(text, stems):
    assert sorted(content_stems(tagged(text)).elements()) == sorted(stems.split())


@pytest.mark.parametrize(
    ("output", "content", "expected"),
    [
        ("crabs/NNS are/VBP chased/VBN by/IN otters/NNS", "otter/NN chases/VBZ crab/NN", (1, 1, 1)),
        ("otter/NN", "otter/NN chases/VBZ crab/NN", (1, 1 / 3, 1 / 2)),
        ("otter/NN otter/NN otter/NN", "otter/NN swims/VBZ", (1 / 3, 1 / 2, 2 / 5)),
        ("heron/NN", "otter/NN", (0, 0, 0)),
        ("", "otter/NN", (0, 0, 0)),
        ("otter/NN", "it/PRP is/VBZ", (0, 0, 0)),
        ("it/PRP is/VBZ", "it/PRP is/VBZ", (1, 1, 1)),
    ],
)
def test_content_overlap(output, content, expected):
    assert content_overlap(tagged(output), tagged(content)) == pytest.approx(expected)
