import numpy as np
import pandas as pd
import pytest

import synsem
from synsem import InputError, Latents


@pytest.fixture(scope="module")
def model(writing_kind, tiny_model):
    return tiny_model(writing_kind, max_length=4).eval()


def test_a_data_frame_is_refused_rather_than_read_as_its_column_names(model):
    with pytest.raises(InputError, match="DataFrame"):
        model.encode(pd.DataFrame({"text": ["A dog barks.", "A cat sleeps."]}))


@pytest.mark.parametrize("vectors", [["A dog barks."], [[1.0], [1.0, 2.0]], {"a": 1}])
def test_vectors_that_are_not_a_matrix_of_numbers_are_refused(model, vectors):
    with pytest.raises(InputError, match="vectors"):
        model.decode(Latents(vectors, vectors))


def test_a_vanishing_temperature_is_greedy(model):
    assert model.reconstruct(["A dog."], temperature=1e-50) == model.reconstruct(["A dog."])


ODD = [
    "🦉",
    "👩‍👩‍👧 waves",
    "猫が寝る。",
    "مرحبا بالعالم",
    "( [ } )",
    "-LRB-",
    "a\x00b\x1b[2J",
    "\ud800",
    "<unk> </s> <pad>",
]
ODD += ["...", "e" + "\u0301" * 50, "İß ǅ", "a" * 5000, "<b>=1+1</b>"]


@pytest.mark.parametrize("name", ["loom", "vae", "dss-vae", "ta-vae", "vgvae", "decvae"])
def test_every_shipped_model_answers_odd_text_but_not_empty_text(name):
    model = synsem.load(name)
    assert all(np.isfinite(vectors).all() and len(vectors) == len(ODD) for vectors in model.encode(ODD)[:2])
    written = model.transfer(content=ODD, syntax=ODD[::-1])
    assert len(written) == len(ODD) and all(written)
    assert model.transfer(content=[], syntax=[]) == model.reconstruct([]) == model.sample(0) == []
    for nothing in "", " \n", "\u200b\x00":
        with pytest.raises(InputError, match="sentence 2 is empty"):
            model.encode(["An owl.", nothing])


def test_loom_keeps_odd_words():
    plain = ["The 🦉 sleeps.", "Olga reads мир (slowly)."]
    assert synsem.load("loom").reconstruct(plain) == plain
