"""The benchmark's bookkeeping, and that its baselines compute what ours do. Nothing here is timed."""

import pytest
import torch

from synsem.lab.evaluation import neighbours as nearest
from synsem.lab.experiments.settings import Settings
from synsem.lab.studies.speed import races as growth, training as racing, training as training_speed
from synsem.lab.studies.speed.tables import growth_table, step_table
from synsem.models.decvae import DecVAE
from synsem.models.pair_decoders import SeparateSoftmaxes, SharedSoftmax
from synsem.models.ta_vae import TAVAE
from synsem.training.config import TrainingConfig
from synsem.training.records import Record

TRAINING = TrainingConfig(steps=6, batch_size=8, learning_rate=0.01, precision="float32")


def test_a_race_takes_turns_and_reports_the_median_round(monkeypatch):
    now, turns = [0.0], []
    monkeypatch.setattr(racing.time, "perf_counter", lambda: now[0])

    def entrant(name, seconds):
        def work(lap):
            turns.append(name)
            now[0] += seconds[lap]
            return 100

        return work

    entrants = {"ours": entrant("a", [1, 2, 50, 4, 2]), "baseline": entrant("b", [10] * 5)}
    figures = racing.race("test", entrants)
    assert "".join(turns) == "ab" * 5
    assert [figures[key] for key in ("ours", "ours_slowest", "ours_fastest", "speedup")] == [50, 2, 100, 5]


@pytest.mark.parametrize("with_states", [True, False])
def test_the_plain_softmaxes_equal_the_shared_one(with_states):
    shared, separate = (kind(6, range(20), False) for kind in (SharedSoftmax, SeparateSoftmaxes))
    separate.load_state_dict(shared.state_dict())
    targets = torch.randint(20, (3, 4))
    inputs = (torch.randn(3, 4, 6) if with_states else None, torch.randn(3, 5, 6), targets, targets)
    torch.testing.assert_close(separate(*inputs), shared(*inputs))


def test_our_run_is_lengthened_only_until_it_reaches_the_plain_loss(small_corpus, tiny_config):
    found = training_speed.time_to_loss(small_corpus.train, small_corpus.dev, tiny_config(TAVAE), TRAINING)
    assert found["ours_loss"] <= found["baseline_loss"]
    assert (found["ours_steps"] == 6) == (found["equal_steps_loss"] <= found["baseline_loss"])


def test_the_pair_race_and_the_profile_have_their_parts(monkeypatch, small_corpus, small_pairs, tiny_model):
    monkeypatch.setattr(training_speed, "FAST_STEPS", 2)
    monkeypatch.setattr(training_speed, "PLAIN_STEPS", 1)
    config = tiny_model(DecVAE).config
    assert {"ours", "shared", "baseline"} <= training_speed.time_pair_training(
        small_pairs, config, TRAINING
    ).keys()
    profile = training_speed.profile_training(tiny_model(TAVAE), small_corpus.train, TRAINING)
    assert sum(profile["shares"].values()) == pytest.approx(1, abs=0.01)
    assert profile["shares"]["matrix products"] > 0


def test_the_steps_benchmark_keeps_a_record_of_each_model_on_its_device(monkeypatch, tmp_path):
    monkeypatch.setattr(training_speed, "DEVICE_STEPS", 1)
    monkeypatch.setattr(torch, "set_num_threads", lambda _: None)
    data = {"corpus": "synthetic@50", "paraphrases": "synthetic@50"}
    growth.benchmark_steps(Settings.of(profile="smoke", device="cpu", output_dir=str(tmp_path), **data))
    [record] = map(Record.read, tmp_path.rglob("steps_smoke_cpu.json"))
    assert [*step_table([record]).frame.index] == ["VAE", "DSS-VAE", "TA-VAE", "VGVAE", "DecVAE"]
    assert all(0 < ms["fastest"] <= ms["median"] <= ms["slowest"] for ms in record.scores.values())


def test_neighbours_do_not_depend_on_how_the_pool_is_cut(monkeypatch, small_corpus, tiny_model):
    model, texts = tiny_model(TAVAE), [sentence.text for sentence in small_corpus.train]
    whole = nearest.nearest_sentences(model, texts[:9], texts, count=3)
    monkeypatch.setattr(nearest, "AT_ONCE", 4)
    assert nearest.nearest_sentences(model, texts[:9], texts, count=3) == whole


def test_a_grown_file_repeats_no_line_and_every_stage_handles_it(small_corpus, tiny_config, tmp_path):
    lines = list(growth.grown([sentence.text for sentence in small_corpus.train[:5]], 100))
    assert len(set(lines)) == 100
    (tmp_path / "grown.txt").write_text("\n".join(lines))
    threads = torch.get_num_threads()
    figures = growth.measure_stages(tmp_path / "grown.txt", tiny_config(TAVAE), TRAINING)
    torch.set_num_threads(threads)
    assert figures["reading"]["sentences"] == 100
    assert 80 <= figures["preparing"]["sentences"] == figures["searching"]["sentences"] < 100
    record = Record("growth", "benchmark", "", "", "", scores={"growth/100": figures})
    record.hardware = {"cpu": "", "device": "cpu", "threads": 1, "bfloat16": False}
    assert growth_table([record]).frame.shape == (4, 3)
