import pytest
import torch

from synsem import InputError
from synsem.training import devices
from synsem.training.devices import gpu_shares, pick_device, uses_bfloat16
from synsem.training.stepper import joining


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


def test_a_gpu_past_the_last_is_refused(monkeypatch):
    pretend(monkeypatch, True, False)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    assert pick_device("cuda:1").index == 1
    with pytest.raises(InputError, match="the last GPU is cuda:1"):
        pick_device("cuda:2")


@pytest.mark.parametrize(
    ("name", "gpus", "listed", "jobs", "each", "shown"),
    [
        ("auto", 2, "", 3, 1, ["0", "1", "0"]),
        ("cuda", 4, "", 2, 2, ["0,1", "2,3"]),
        ("cuda", 3, "", 2, 2, ["0,1", "2,0"]),
        ("auto", 2, "5, GPU-8f", 2, 1, ["5", "GPU-8f"]),
        ("cuda:1", 2, "", 2, 1, [None, None]),
        ("cpu", 2, "", 2, 1, [None, None]),
        ("auto", 0, "", 2, 1, [None, None]),
        ("auto", 4, "", 1, 1, [None]),
    ],
)
def test_jobs_are_dealt_the_gpus_in_turn(monkeypatch, name, gpus, listed, jobs, each, shown):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", listed)
    assert [share.get("CUDA_VISIBLE_DEVICES") for share in gpu_shares(name, jobs, each)] == shown


@pytest.mark.parametrize(("has_nccl", "backend"), [(True, "nccl"), (False, "gloo")])
def test_gpus_are_joined_by_gloo_where_there_is_no_nccl(monkeypatch, has_nccl, backend):
    asked = []
    for name, value in {"WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2", "LOCAL_RANK": "1"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "set_device", lambda _: None)
    monkeypatch.setattr(torch.distributed, "is_nccl_available", lambda: has_nccl)
    monkeypatch.setattr(torch.distributed, "init_process_group", lambda name, **_: asked.append(name))
    monkeypatch.setattr(torch.distributed, "destroy_process_group", lambda: None)
    with joining(torch.device("cuda")) as device:
        assert (asked, device.index) == ([backend], 1)


def test_bfloat16_is_refused_on_a_device_that_has_no_autocast():
    assert not uses_bfloat16("auto", torch.device("meta"))
    with pytest.raises(InputError, match="no bfloat16 on meta"):
        uses_bfloat16("bfloat16", torch.device("meta"))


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
