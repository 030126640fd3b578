import numpy as np
import pytest
from nltk import Tree

from synsem.lab.evaluation.differences import Difference
from synsem.lab.evaluation.scored import items_to_json
from synsem.lab.studies.ta_vae import findings as verdicts, tables
from synsem.lab.studies.ta_vae.findings import verdict
from synsem.lab.studies.ta_vae.rows import THESIS_TA_VAE
from synsem.lab.views.drawings import draw_trees
from synsem.lab.views.table import Table
from synsem.training.records import Record

PAIRS = 200


def record(model="vae", corpus="snli-partial", seed=0, config=None, distance=9, kept=4, **scores):
    """A run whose every output is `distance` edits from its exemplar and keeps `kept` of 8 words."""
    defaults = {
        f"{metric}_{output}_{reference}": 1.0
        for metric in ("bleu", "bleu4", "ted")
        for output in ("trans", "rec")
        for reference in ("content", "syntax")
    }
    defaults |= dict.fromkeys(["closure", "exemplar_gain", "content_precision", "content_recall"], 0.0)
    items = {
        "ted_trans_syntax": np.full(PAIRS, distance),
        "ted_content_syntax": np.full(PAIRS, 12),
        "ted_trans_other": np.full(PAIRS, 12),
        "bleu_trans_content": np.tile([8, 8, kept, kept - 1, kept - 2, kept - 3], (PAIRS, 1)),
        "content_overlap": np.full((PAIRS, 3), kept / 8),
    }
    return Record(
        f"{model}{seed}{config}",
        "run",
        model,
        corpus,
        "digest",
        config=config or {},
        training={"seed": seed},
        commit=None,
        scores={"transfer/test": defaults | {"content_f1": 0.5} | scores},
        items={"transfer/test": items_to_json(items)},
    )


def test_seeds_share_a_row_with_their_mean_and_spread():
    frame = tables.transfer_table([record(seed=0, closure=0.1), record(seed=1, closure=0.3)]).frame
    assert list(frame.index) == ["VAE (2 seeds)"]
    assert frame["syntax moved", "closure %"].item() == "20.0 ± 14.1"
    assert frame["", "fluency"].item() == "not computed"


def test_other_settings_never_share_a_row():
    runs = [record(config={"kl_syntax": weight, "hidden_size": 8}) for weight in (0.1, 0.5)]
    assert list(tables.transfer_table(runs).frame.index) == ["VAE (kl_syntax 0.1)", "VAE (kl_syntax 0.5)"]


def test_a_record_from_before_an_option_existed_shares_the_row_of_its_default():
    runs = [record("ta-vae"), record("ta-vae", seed=1, config={"composer": "supervised"})]
    assert list(tables.transfer_table(runs).frame.index) == ["TA-VAE (2 seeds)"]


def test_tree_distance_is_scaled_only_beside_the_published_figures():
    scores = {"ted_trans_syntax": 12.5, "ted_rec_syntax": 14.0}
    run = record("ta-vae", config=THESIS_TA_VAE.changes, **scores)
    run.rows = [THESIS_TA_VAE.name]
    real = tables.thesis_table([run], "ted").frame
    assert real["ours"]["TED to SynT"].to_numpy().tolist() == [["125.0", "140.0", "15.0"]]
    assert real[tables.PUBLISHED]["TED to SynT"].to_numpy().tolist() == [["138.9", "149.9", "11.0"]]
    toy = tables.thesis_table([record("ta-vae", "synthetic", **scores)], "ted").frame
    assert toy["ours"]["TED to SynT"].to_numpy().tolist() == [["12.5", "14.0", "1.5"]]
    assert tables.PUBLISHED not in toy


@pytest.mark.parametrize(
    ("distance", "kept", "outcome"),
    [
        (6, 6, "TA-VAE beats VAE"),
        (6, 4, "TA-VAE is ahead of VAE on some measures"),
        (11, 6, "does not simply beat"),
        (11, 4, "does not beat VAE: it is behind"),
        (9, 4, "within noise"),
    ],
)
def test_the_verdict_follows_the_records(distance, kept, outcome):
    runs = [record("vae", seed=seed) for seed in range(3)]
    runs += [record("ta-vae", seed=seed, distance=distance, kept=kept) for seed in range(3)]
    text = verdict(runs, "ta-vae", "vae")
    assert outcome in text.replace(" (3 seeds)", "")
    assert "too few seeds for a verdict" in verdict(runs[:-1], "ta-vae", "vae")
    assert f"closure, points: {100 * (9 - distance) / 12:+.1f}" in text


def test_no_records_is_said_and_not_an_error():
    assert repr(tables.transfer_table([])) == "No records."
    assert "no records" in verdict([], "ta-vae", "vae")


def test_text_stays_text_and_whole():
    hostile = "<img src=x onerror=alert(1)> " + "long " * 40 + "end"
    for page in (
        Table.of({hostile: [hostile]}, index=[hostile], note=hostile).html(),
        draw_trees({hostile: Tree("S", [Tree("NN", [hostile])])}).data,
    ):
        assert "<img src=x" not in page
        assert "&lt;img" in page
        assert "long end" in page


def test_only_a_lead_on_every_measure_beats_a_rival():
    clear, unclear = Difference(5, 4, 6, 0.1), Difference(5, 4, 6, 9)
    assert verdicts.outcome([clear, clear], "VAE").startswith("beats VAE")
    assert "beat" not in verdicts.outcome([clear, unclear], "VAE")
