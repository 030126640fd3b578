import pytest
import torch

from synsem import InputError
from synsem.training import devices
from synsem.training.devices import pick_device, uses_bfloat16


def pretend(monkeypatch, cuda, mps):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)


@pytest.mark.parametrize(("cuda", "mps", "best"), [(1, 1, "cuda"), (0, 1, "mps"), (0, 0, "cpu")])
def test_auto_takes_the_best_device_and_a_name_overrides_it(monkeypatch, cuda, mps, best):
    pretend(monkeypatch, cuda, mps)
    assert (pick_device().type, pick_device("cpu").type) == (best, "cpu")


@pytest.mark.parametrize("name", ["cuda", "cuda:0", "mps", "gpu", ""])
def test_an_absent_device_is_refused(monkeypatch, name):
    pretend(monkeypatch, False, False)
    with pytest.raises(InputError, match="choose from auto, cpu"):
        pick_device(name)


@pytest.mark.parametrize(
    ("flags", "native"),
    [
        ("avx2 avx512f", False),
        ("AuthenticAMD avx512_bf16", True),
        ("GenuineIntel avx512_bf16", False),
        ("GenuineIntel amx_bf16", True),
    ],
)
def test_auto_precision_follows_the_hardware(monkeypatch, flags, native):
    monkeypatch.setattr(devices, "_cpu_info", lambda: f"flags : {flags}")
    chosen = [uses_bfloat16(name, torch.device("cpu")) for name in ("auto", "bfloat16", "float32")]
    assert chosen == [native, True, False]
