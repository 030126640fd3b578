import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline

import synsem

SHAPES = ("The {} {}ed the {}.", "Did the {} {} the {}?")
TOPICS = (
    ("cook", "boil", "soup"),
    ("chef", "roast", "meat"),
    ("player", "kick", "ball"),
    ("coach", "train", "team"),
)
TEXTS = [shape.format(*words) for shape in SHAPES for words in TOPICS]


def test_a_pipeline_clusters_by_construction():
    pipeline = make_pipeline(synsem.SentenceVectors(space="syntax"), KMeans(2, random_state=0))
    assert adjusted_rand_score(clone(pipeline).fit_predict(TEXTS), [0] * 4 + [1] * 4) == 1


def test_a_pipeline_classifies_by_meaning():
    pipeline = make_pipeline(synsem.SentenceVectors(), LogisticRegression()).fit(TEXTS, [0, 0, 1, 1] * 2)
    assert pipeline.predict(["We cooked a stew for dinner.", "A football match was played."]).tolist() == [
        0,
        1,
    ]


def test_a_column_gives_the_models_own_vectors_under_their_names():
    vectors = synsem.SentenceVectors("vgvae", normalise=False).set_output(transform="pandas")
    frame = vectors.fit_transform(pd.DataFrame({"text": TEXTS}))
    assert frame.columns[0] == "content0"
    assert_allclose(np.asarray(frame), synsem.load("vgvae").encode(TEXTS).content)


def test_a_wrong_space_is_refused():
    with pytest.raises(synsem.InputError, match="did you mean 'syntax'"):
        synsem.SentenceVectors(space="sintax").fit(TEXTS)
