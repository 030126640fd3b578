import pytest
from click.testing import CliRunner

import synsem
from synsem.cli import app
from synsem.lab.experiments.project import project_root
from synsem.lab.experiments.rows import row_changes, row_settings
from synsem.lab.experiments.runner import real_records
from synsem.lab.experiments.settings import Settings
from synsem.lab.studies.decvae import rows as li_rows
from synsem.lab.studies.scoreboard.replication import planned_runs
from synsem.lab.studies.ta_vae import rows as lu_rows

SMOKE = str(project_root() / "params" / "smoke.yaml")


@pytest.mark.parametrize("profile", ["cpu", "gpu", "paper"])
def test_no_profile_changes_what_the_thesis_states(profile):
    settings = Settings.of(profile=profile)

    def stated(row):
        config = row_settings(settings, row).configs(row.model, **row_changes(settings, row))[0]
        assert config.leaves == "latent"
        return (
            config.hidden_size,
            config.latent_size,
            config.word_dropout,
            config.kl_syntax,
            config.max_length,
        )

    assert stated(lu_rows.AS_STATED[-1]) == (128, 64, 0.5, 1.0, 20)
    assert stated(lu_rows.THESIS_PTB[-1]) == (256, 128, 0.5, 1.0, 50)
    assert stated(lu_rows.THESIS_TA_VAE) == (128, 128, 0.5, 0.5, 20)


def test_a_row_prints_its_cost_first_and_then_is_no_longer_missing(tmp_path):
    name = lu_rows.SNLI_DAE.doubled().name
    values = {"output_dir": str(tmp_path), "corpus": "synthetic@50", "steps": 2, "keep_records": True}
    arguments = [
        "replicate",
        SMOKE,
        name,
        *(part for pair in values.items() for part in ("-p", *map(str, pair))),
    ]

    def is_missing():
        return name in {row.name for row, _ in planned_runs(Settings.of(profile="smoke", **values))}

    cost = CliRunner().invoke(app, [*arguments, "--cost"]).stdout
    assert "core-minutes" in cost
    assert is_missing()
    output = CliRunner().invoke(app, arguments).stdout
    assert output.startswith(cost)
    assert synsem.load(output.splitlines()[-1]).config.latent_size == 64
    assert not is_missing()


def test_an_unknown_row_or_key_gets_the_nearest_one():
    with pytest.raises(synsem.InputError, match=r"did you mean 'TA-VAE, KL 0\.25'"):
        planned_runs(Settings.of(profile="smoke"), ["TA-VAE KL 0.25"])
    with pytest.raises(synsem.InputError, match="did you mean 'leaves'"):
        Settings.of(profile="smoke", replication={"ta-vae": {"leafes": "latent"}})


@pytest.mark.parametrize("profile", ["cpu", "gpu", "paper"])
def test_decvae_meets_vgvae_at_one_width_rate_and_budget(profile):
    settings = Settings.of(profile=profile)

    def terms(row):
        config, training = row_settings(settings, row).configs(row.model, **row_changes(settings, row))
        return config.encoder_size, config.syntax_rate, config.kl_syntax, training

    assert terms(li_rows.DECVAE) == terms(li_rows.VGVAE)
    assert terms(li_rows.DECVAE)[1] > 0
    assert [terms(row)[:3] for row in li_rows.AS_STATED] == [(50, 0, 1e-3)] * 2
    assert terms(li_rows.DECVAE.doubled())[3].steps == 2 * terms(li_rows.DECVAE)[3].steps


def test_every_row_has_its_records_at_the_profiles_settings():
    assert [(row.name, seed) for row, seed in planned_runs(Settings.of(profile="cpu"))] == []


@pytest.mark.parametrize("model", ["vgvae", "decvae"])
def test_the_profile_still_gives_the_shipped_recipe(model):
    settings = Settings.of(profile="cpu")
    config, training = settings.configs(model, **settings.shipped[model])
    [record] = (r for r in real_records(settings) if (r.model, r.kind) == (model, "shipped"))
    assert (type(config)(**record.config), type(training).pick(record.training)) == (config, training)
