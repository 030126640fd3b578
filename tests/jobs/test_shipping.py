import synsem
from synsem.jobs import shipping
from synsem.jobs.settings import Settings


def test_what_is_scored_is_the_rounded_model_that_ships(tmp_path, monkeypatch):
    scored = []
    monkeypatch.setattr(shipping, "SHIPPED", tmp_path / "shipped")
    monkeypatch.setattr(shipping, "score_model", lambda model, *_, **__: scored.append(model.fingerprint()))
    monkeypatch.setattr(shipping, "bllip_available", lambda: False)
    monkeypatch.setattr("synsem.jobs.experiments.score_model", lambda *_, **__: None)
    settings = Settings.of(profile="smoke", output_dir=str(tmp_path), steps=4)
    record = shipping.ship_model(settings, "vae")
    unrounded = synsem.load(settings.runs / record.name.removesuffix("_shipped"))
    assert scored == [synsem.load(tmp_path / "shipped" / "vae").fingerprint()] != [unrounded.fingerprint()]
    assert record.name in (tmp_path / "shipped" / "vae" / "card.md").read_text(encoding="utf-8")
