"""Trying an idea must never give an old run's weights, other settings, or a layer that is not used."""

import json

import pytest
import torch
from click.testing import CliRunner
from torch import nn
from torch.testing import assert_close

import synsem
from synsem.cli import app
from synsem.lab.experiments.settings import Settings
from synsem.lab.studies.ta_vae.tables import transfer_table
from synsem.models import composer
from synsem.models.registry import model_class
from synsem.models.ta_vae import TAVAE
from synsem.nn.hardware import unfused
from synsem.training.code import code_digest

SOURCE = """
from torch import nn
from synsem.models import TAVAE

WEIGHT = 0.1

def size(z):
    return z.square().sum(-1)

class Mine(TAVAE):
    def __init__(self, config, vocabulary):
        super().__init__(config, vocabulary)
        self.encoder = nn.LSTM(config.embedding_size, config.hidden_size, batch_first=True)

    def loss(self, batch, q, sides, progress):
        terms = super().loss(batch, q, sides, progress)
        return terms | {"loss": terms["loss"] + WEIGHT * size(sides["syntax"].z)}
"""


def defined(source):
    exec(source, cell := {"__name__": "__main__"})  # as a notebook does
    return cell["Mine"]


def train(model, folder, **keys):
    return synsem.train(
        model, corpus="synthetic@50", profile="smoke", steps=4, output_dir=str(folder), **keys
    )


def test_a_subclass_and_its_edit_are_runs_of_their_own_beside_the_stock_model(tmp_path, capsys):
    edits = [SOURCE, SOURCE.replace("0.1", "5.0"), SOURCE.replace("nn.LSTM", "nn.GRU")]
    runs = [train(model, tmp_path) for model in ("ta-vae", *map(defined, edits))]
    assert len({run.model.fingerprint() for run in runs}) == 4
    table = synsem.compare(*runs)
    assert [*table.index] == ["TA-VAE", "Mine", "Mine", "Mine"]
    assert [*table][:3] == ["corpus", "code", "reconstruction BLEU"]
    assert len({*transfer_table([run.record for run in runs], split="dev").frame.index}) == 4
    assert "Reusing" not in capsys.readouterr().err
    assert train(defined(SOURCE), tmp_path).folder == runs[1].folder
    assert f"Reusing {runs[1].folder.name}" in capsys.readouterr().err
    assert type(synsem.load(runs[1].folder).encoder) is nn.LSTM
    assert {*synsem.results(tmp_path / "runs").model} == {"ta-vae", "Mine"}


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("z.square()", "z.abs()", False),
        ("+ WEIGHT", "- WEIGHT", False),
        ("batch_first=True", "batch_first=True, num_layers=2", False),
        ("def size(z):", "# A comment.\n\ndef size(z):", True),
        ("WEIGHT = 0.1", "WEIGHT = 0.1\nUNUSED = 3", True),
    ],
)
def test_the_codes_hash_follows_what_the_class_runs(old, new, is_same):
    assert (code_digest(defined(SOURCE)) == code_digest(defined(SOURCE.replace(old, new)))) == is_same


def test_a_subclass_under_a_new_name_keeps_its_parents_settings():
    class Renamed(TAVAE):
        name = "renamed"

    settings = Settings.of(profile="cpu")
    assert settings.configs(Renamed) == settings.configs("ta-vae")
    assert settings.configs(Renamed)[0].adversary_content != TAVAE.config_class().adversary_content


def test_the_table_shows_a_setting_in_which_the_rows_differ(tmp_path):
    table = synsem.compare(*(train("vae", tmp_path, kl_syntax=weight) for weight in (0.1, 0.2)))
    assert table[["corpus", "kl_syntax"]].to_numpy().tolist() == [
        ["synthetic@50", 0.1],
        ["synthetic@50", 0.2],
    ]


@pytest.mark.parametrize("precision", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize(
    "encoder",
    [
        nn.LSTM(12, 16, batch_first=True),
        nn.GRU(12, 16, 2, batch_first=True),
        nn.GRU(12, 8, batch_first=True, bidirectional=True),
    ],
    ids=["lstm", "two layers", "bidirectional"],
)
def test_another_encoder_trains_and_never_reads_the_padding(encoder, precision, tiny_model, short_sentences):
    model = tiny_model(TAVAE)
    model.encoder = encoder
    with torch.autocast("cpu", torch.bfloat16, precision == torch.bfloat16):
        states = model.read(model.batch_of(short_sentences).sentences)
    assert all(gradient.any() for gradient in torch.autograd.grad(states.sum(), [*encoder.parameters()]))
    alone = encoder(model.embedding(model.batch_of(short_sentences[1:2]).sentences.words))[0]
    assert_close(states[1, :2].float(), alone[0], atol=0.02, rtol=0)


def test_a_patched_cell_is_the_one_that_trains(tiny_model, small_corpus, monkeypatch):
    model, stock = tiny_model(TAVAE), composer.tree_lstm
    batch = model.batch_of(small_corpus.train[:4])
    side = model.sides(batch.sentences)[1]["syntax"]
    before = model.tree_loss(model.tree, side, batch)
    monkeypatch.setattr(composer, "tree_lstm", lambda gates, *cells: stock(9 * gates, *cells))
    after = model.tree_loss(model.tree, side, batch)
    assert not torch.allclose(before, after, atol=1e-3)
    with unfused():
        assert_close(after, model.tree_loss(model.tree, side, batch))


def test_a_class_in_a_file_trains_in_a_sweep_and_opens_in_a_command(tmp_path):
    (file := tmp_path / "my_file.py").write_text(SOURCE.replace("Mine", "Filed"))
    values = {"profile": "smoke", "corpus": "synthetic@50", "steps": 2, "output_dir": str(tmp_path)}
    (tmp_path / "sweep.yaml").write_text(json.dumps(values | {"grid": {f"{file}:Filed": None}}))
    assert CliRunner().invoke(app, ["run", str(tmp_path / "sweep.yaml")]).exit_code == 0
    [folder] = (tmp_path / "runs").iterdir()
    assert "1 of 1" in (tmp_path / "book/smoke/sweep.html").read_text(encoding="utf-8")
    (tmp_path / "in.txt").write_text("The dog chases a cat.\n")
    options = ["-m", str(folder), "--model-class", f"{file}:Filed", "-o", str(tmp_path / "out.npz")]
    assert CliRunner().invoke(app, ["encode", str(tmp_path / "in.txt"), *options]).exit_code == 0


def test_a_missing_class_is_named(tmp_path, tiny_model):
    tiny_model(TAVAE).save(tmp_path)
    path = tmp_path / "config.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"class": "Gone"}))
    with pytest.warns(UserWarning, match="opened as a TAVAE, but it was saved by the class Gone"):
        synsem.load(tmp_path)
    (tmp_path / "my_file.py").write_text(SOURCE)
    for name, message in [("my_file.py:Mien", "did you mean 'Mine'"), ("none.py:Mine", "no such file")]:
        with pytest.raises(synsem.InputError, match=message):
            model_class(str(tmp_path / name))


def test_a_variable_that_only_shares_an_attributes_name_is_not_part_of_the_code():
    def digest(**variables):
        scope = {"__name__": "__main__", **variables}
        exec("class Mine:\n    def size(self, x):\n        return scale * x.shape", scope)
        return code_digest(scope["Mine"])

    assert digest(scale=1, shape=1) == digest(scale=1, shape=2) != digest(scale=2, shape=1)
