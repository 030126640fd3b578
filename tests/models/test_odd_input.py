import pandas as pd
import pytest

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
