import pytest
import torch
from torch.testing import assert_close

from synsem import InputError
from synsem.nn.trainable import dequantise, quantise, read_tensors, write_tensors


def test_tensors_and_metadata_come_back_exactly(tmp_path):
    tensors = {"transposed": torch.randn(3, 4).T, "count": torch.tensor(7)}
    write_tensors(tmp_path / "weights", tensors, {"note": "kept"})
    found, metadata = read_tensors(tmp_path / "weights")
    assert_close(found, tensors, atol=0, rtol=0)
    assert metadata == {"note": "kept"}


def test_a_pickle_is_refused(tmp_path):
    torch.save({"weight": torch.ones(2)}, tmp_path / "weights")
    with pytest.raises(InputError, match="not a whole safetensors file"):
        read_tensors(tmp_path / "weights")


def test_int8_is_within_half_a_step_of_each_rows_own_scale():
    matrix = torch.randn(4, 200) * torch.tensor([[0], [1e-4], [1], [1e4]])
    packed = quantise({"matrix": matrix})
    assert packed["matrix"].dtype == torch.int8
    error = (dequantise(packed)["matrix"] - matrix).abs().amax(1)
    assert (error <= 1.001 * matrix.abs().amax(1) / 254).all()


def test_a_long_bias_is_stored_in_half_precision_and_loads_as_float32():
    layer, copy = torch.nn.Linear(2, 5000), torch.nn.Linear(2, 5000)
    packed = quantise(layer.state_dict())
    copy.load_state_dict(dequantise(packed))
    assert packed["bias"].dtype == torch.float16
    assert_close(copy.bias, layer.bias, rtol=1e-3, atol=1e-7)


def test_short_vectors_and_integers_are_not_rounded():
    weights = {"bias": torch.randn(5), "ids": torch.tensor([[1000, 1]]), "norm.scale": torch.randn(3)}
    assert_close(dequantise(quantise(weights)), weights, atol=0, rtol=0)
