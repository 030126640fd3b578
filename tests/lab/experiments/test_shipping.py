import numpy as np

import synsem
from synsem.data import PairCorpus
from synsem.lab.evaluation.families import FAMILIES
from synsem.lab.experiments import shipping
from synsem.lab.experiments.settings import Settings


def test_what_is_scored_is_the_rounded_model_that_ships(tmp_path, monkeypatch):
    scored = []
    monkeypatch.setattr(shipping, "SHIPPED", tmp_path / "shipped")
    monkeypatch.setattr(shipping, "score_model", lambda model, *_, **__: scored.append(model.fingerprint()))
    monkeypatch.setattr("synsem.lab.evaluation.protocols.bllip_available", lambda: False)
    monkeypatch.setattr("synsem.lab.experiments.runner.score_model", lambda *_, **__: None)
    settings = Settings.of(profile="smoke", output_dir=str(tmp_path), steps=4)
    record = shipping.ship_model(settings, "vae")
    unrounded = synsem.load(settings.runs / record.name.removesuffix("_shipped"))
    assert scored == [synsem.load(tmp_path / "shipped" / "vae").fingerprint()] != [unrounded.fingerprint()]
    assert record.name in (tmp_path / "shipped" / "vae" / "card.md").read_text(encoding="utf-8")


def test_any_model_of_pairs_gets_ready_to_ship_and_its_card_says_how(pair_kind, tiny_model, small_pairs):
    model, texts = tiny_model(pair_kind).eval(), small_pairs[0].texts
    before = model.encode(texts)
    limits = " ".join(FAMILIES["paraphrases"].finish(model, PairCorpus("small", "", small_pairs, [], None)))
    after = model.encode(texts)
    assert np.array_equal(before.content, after.content)
    assert ("whitened" in limits) == (not np.array_equal(before.syntax, after.syntax)) == model.can_write
