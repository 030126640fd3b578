import synsem
from synsem.jobs import shipping
from synsem.jobs.settings import Settings
from synsem.training.records import read_records


def test_a_stage_goes_on_from_the_rounded_weights_and_the_costs_add_up(tmp_path, monkeypatch):
    monkeypatch.setattr(shipping, "SHIPPED", tmp_path / "shipped")
    monkeypatch.setattr(shipping, "score_model", lambda *_, **__: None)
    monkeypatch.setattr(shipping, "bllip_available", lambda: False)
    monkeypatch.setattr("synsem.jobs.experiments.score_model", lambda *_, **__: None)
    stage = {"steps": 2, "learning_rate": 1e-12}
    settings = Settings.of(profile="smoke", output_dir=str(tmp_path), steps=4, stages={"vae": [stage]})
    shipped = shipping.ship_model(settings, "vae")
    runs = {r.training["steps"]: r for r in read_records([settings.book / "records"]) if r.kind == "run"}
    rounded = synsem.load(settings.runs / runs[4].name / "rounded")
    assert runs[2].training["start"] == rounded.fingerprint()
    assert (
        synsem.load(tmp_path / "shipped" / "vae").embedding.weight - rounded.embedding.weight
    ).abs().max() < 1e-5
    assert shipped.training["steps"] == 6
    assert shipped.cost["sentences_seen"] == sum(run.cost["sentences_seen"] for run in runs.values())
