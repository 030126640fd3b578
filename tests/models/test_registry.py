import json

import pytest
import torch
from torch.testing import assert_close

import synsem
from synsem import InputError
from synsem.models import registry
from synsem.models.registry import MODELS, model_class

FILES = ["config.json", "vocabulary.json", "weights.safetensors"]


@pytest.fixture
def folder(tiny_model, tmp_path):
    tiny_model(MODELS["vae"]).save(tmp_path / "vae")
    return tmp_path / "vae"


def test_a_saved_model_comes_back_the_same(model_kind, tiny_model, tmp_path):
    model = tiny_model(model_kind, latent_at_every_step=True, max_length=5).eval()
    model.save(str(tmp_path), card="# A card\n")
    stream = torch.get_rng_state()
    loaded = synsem.load(str(tmp_path))
    assert torch.equal(torch.get_rng_state(), stream)
    assert (type(loaded), loaded.config, loaded.training) == (model_kind, model.config, False)
    assert vars(loaded.vocabulary) == vars(model.vocabulary)
    assert_close(loaded.state_dict(), model.state_dict(), atol=0, rtol=0)
    assert loaded.reconstruct(["The man sold it."]) == model.reconstruct(["The man sold it."])
    assert (tmp_path / "card.md").read_text() == "# A card\n"


def test_an_int8_model_is_small_and_close(model_kind, tiny_model, tmp_path):
    model = tiny_model(model_kind, embedding_size=64, hidden_size=64)
    model.save(tmp_path, int8=True)
    assert (tmp_path / "weights.safetensors").stat().st_size < 1.5 * sum(map(torch.numel, model.parameters()))
    for ours, stored in zip(model.parameters(), synsem.load(tmp_path).parameters(), strict=True):
        assert (ours - stored).abs().max() <= 1.001 * ours.abs().max() / 254


def test_a_shipped_model_is_opened_by_name(folder, monkeypatch):
    monkeypatch.setattr(registry, "SHIPPED", folder.parent)
    assert synsem.load("vae").config.hidden_size == 16
    with pytest.raises(InputError, match="did you mean 'vae'"):
        synsem.load("vaee")


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("share", [None, 0, 0.5, 0.99])
def test_a_missing_or_truncated_file_is_named(folder, name, share):
    content = (folder / name).read_bytes()
    (folder / name).unlink()
    if share is not None:
        (folder / name).write_bytes(content[: int(share * len(content))])
    with pytest.raises(InputError, match=name):
        synsem.load(folder)


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("config.json", {"format": "bert"}, "not a synsem model"),
        ("config.json", {"version": 99}, "upgrade synsem"),
        ("config.json", {"model": "gpt"}, "unknown model 'gpt'"),
        ("config.json", {"model": "ta-vae"}, "do not agree"),
        ("config.json", {"config": {"hidden_size": 3}}, "do not agree"),
        ("config.json", {"config": {"colour": 3}}, "unknown parameter 'colour'"),
        ("vocabulary.json", {"words": ["a"]}, "do not agree"),
    ],
)
def test_a_foreign_or_newer_folder_is_refused(folder, name, changes, message):
    (folder / name).write_text(json.dumps(json.loads((folder / name).read_bytes()) | changes))
    with pytest.raises(InputError, match=message):
        synsem.load(folder)


def test_wrong_names_are_refused(tmp_path):
    with pytest.raises(InputError, match="no such folder"):
        synsem.load(tmp_path / "absent")
    with pytest.raises(InputError, match="name or folder, not NoneType"):
        synsem.load(None)
    with pytest.raises(InputError, match="did you mean 'ta-vae'"):
        model_class("tavae")
