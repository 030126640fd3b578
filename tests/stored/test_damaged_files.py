"""A cut, foreign, newer or altered file gives an InputError that names it."""

import json
import random
import shutil

import pytest
import torch

import synsem
from synsem import InputError
from synsem.lab.evaluation.ranking import Ratings
from synsem.models.registry import MODELS
from synsem.nn.trainable import read_tensors, write_tensors
from synsem.training.checkpoints import load_checkpoint, save_checkpoint
from synsem.training.config import TrainingConfig
from synsem.training.records import Record
from synsem.training.runs import untrained
from synsem.training.stepper import Stepper

ODD_VALUES = [None, True, -1, 10**12, 1e400, "x", [], [["x"]], {}, {"x": None}]
WEIGHTS, CHECKPOINT = "weights.safetensors", "checkpoint.safetensors"


def change_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes), encoding="utf-8")


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[-1000] ^= 1
    path.write_bytes(content)


@pytest.fixture
def stepper(expected, make):
    """For the stored run that has a queue."""
    [about] = (about for about in expected["runs"].values() if about["model"] == "vgvae")
    kind = MODELS["vgvae"]
    model = untrained(kind, kind.config_class(**about["config"]), make.corpus_for(kind).train)
    return Stepper(model, TrainingConfig(**about["training"]))


@pytest.fixture
def checkpoint(copy):
    return next(copy.glob(f"runs/vgvae*/{CHECKPOINT}"))


@pytest.fixture(params=["config", "vocabulary", "weights", "record", "checkpoint", "study", "rater"])
def stored(request, copy):
    """Each kind of file in turn, with the call that opens it."""
    if request.param == "checkpoint":
        path, stepper = map(request.getfixturevalue, ("checkpoint", "stepper"))
        return path, lambda: load_checkpoint(path, stepper)
    if request.param == "record":
        return copy / "record.json", lambda: Record.read(copy / "record.json")
    if request.param in ("study", "rater"):
        return next(copy.glob(f"study/{request.param}*")), lambda: Ratings(copy / "study").everyone()
    return next(copy.glob(f"models/vae/{request.param}.*")), lambda: synsem.load(copy / "models/vae")


def test_a_cut_or_foreign_file_is_named_and_left_alone(stored, tmp_path):
    path, read = stored
    read()
    whole = path.read_bytes()
    torch.save({"weight": torch.ones(2)}, tmp_path / "pickle")
    cut = [whole[:size] for size in (0, 7, len(whole) // 2, len(whole) - 2)]
    foreign = [
        b"<!DOCTYPE html>404",
        b'{"model_type": "bert"}',
        b"[" * 10**5,
        (tmp_path / "pickle").read_bytes(),
    ]
    for content in [*cut, *foreign, bytes(len(whole)), random.Random(0).randbytes(500)]:
        path.write_bytes(content)
        with pytest.raises(InputError, match=path.name):
            read()
        assert path.read_bytes() == content


@pytest.mark.parametrize("stored", ["config", "vocabulary", "record", "study", "rater"], indirect=True)
def test_a_newer_document_asks_for_an_upgrade(stored):
    path, read = stored
    change_json(path, version=99)
    with pytest.raises(InputError, match=rf"{path.name}.*format 99.*upgrade synsem"):
        read()


@pytest.mark.parametrize("stored", ["config", "vocabulary", "record", "study", "rater"], indirect=True)
def test_no_value_of_any_field_gives_a_stray_exception(stored):
    path, read = stored
    fields, complaints = json.loads(path.read_bytes()), []
    for key in fields:
        without = {k: v for k, v in fields.items() if k != key}
        for document in [without, *(fields | {key: value} for value in ODD_VALUES)]:
            path.write_text(json.dumps(document))
            try:
                read()
            except InputError as error:
                complaints.append(str(error))
    assert len(complaints) > 6 * len(fields)
    assert all(str(path.parent) in complaint for complaint in complaints)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"curves": [{"step": "one"}]}, "curves.0.step cannot be 'one'"),
        ({"scores": {"transfer/test": 3}}, "scores.transfer/test cannot be 3"),
        ({"colour": 1}, "'colour' is unknown.*upgrade"),
    ],
)
def test_a_records_wrong_field_is_named(copy, changes, message):
    change_json(copy / "record.json", **changes)
    with pytest.raises(InputError, match=message):
        Record.read(copy / "record.json")


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("ta-vae", lambda w: w.pop("embedding.weight"), "lack embedding.weight"),
        ("ta-vae", lambda w: w.update(extra=torch.ones(1)), "no place for extra"),
        ("ta-vae", lambda w: w["embedding.weight"][0].fill_(torch.nan), "not finite"),
        ("ta-vae", lambda w: w.update({"words.bias": w["words.bias"][1:]}), r"\[13\], and should be \[14\]"),
        ("ta-vae", lambda w: w.update({"words.bias": w["words.bias"].long()}), "stored as torch.int64"),
        ("ta-vae-int8", lambda w: w.pop("embedding.weight.scale"), "lacks a scale"),
    ],
)
def test_altered_weights_are_refused(copy, name, damage, message):
    path = copy / "models" / name / WEIGHTS
    weights = {key: weight.clone() for key, weight in read_tensors(path)[0].items()}
    damage(weights)
    write_tensors(path, weights)
    config = json.loads(path.with_name("config.json").read_bytes())
    config.pop("checksums", None)  # which would speak first
    path.with_name("config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match=message):
        synsem.load(path.parent)


def test_a_huge_size_is_refused_before_its_memory_is_taken(copy):
    path = copy / "models/vae/config.json"
    change_json(path, config=json.loads(path.read_bytes())["config"] | {"hidden_size": 10**7})
    with pytest.raises(InputError, match="far more numbers"):
        synsem.load(path.parent)


def test_checksums_catch_a_flipped_bit_and_swapped_words_until_they_are_deleted(release, tmp_path):
    model, folder = synsem.load(release / "models/vae"), tmp_path / "saved"
    words = model.vocabulary.words
    for name, damage in [
        (WEIGHTS, flip_a_bit),
        ("vocabulary.json", lambda path: change_json(path, words=[*words[:-2], words[-1], words[-2]])),
    ]:
        model.save(folder)
        damage(folder / name)
        with pytest.raises(InputError, match=f"{name} and the checksums"):
            synsem.load(folder)
    fields = json.loads((folder / "config.json").read_bytes())
    del fields["checksums"]
    (folder / "config.json").write_text(json.dumps(fields))
    assert synsem.load(folder).vocabulary.words[-1] == words[-2]


def test_a_weights_file_is_no_model(release):
    with pytest.raises(InputError, match="is a file: a model is a folder"):
        synsem.load(release / "models/vae" / WEIGHTS)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda _, counters: counters.update(version=99), "format 99.*upgrade synsem"),
        (lambda _, counters: counters.update(step="4"), "step cannot be '4'"),
        (lambda _, counters: counters.update(step=9), "at step 9 of 8"),
        (lambda _, counters: counters.update(sums={}), "sums is no counter"),
        (lambda t, _: t.pop(next(key for key in t if key.startswith("best/"))), "the weights lack"),
        (lambda t, _: t.update({"optimiser/model/0/exp_avg": torch.ones(1)}), r"exp_avg is stored as \[1\]"),
        (lambda t, _: t.update({"buffer/extra": torch.ones(1)}), "no place for extra"),
    ],
)
def test_an_altered_checkpoint_is_refused_before_the_model_is_touched(checkpoint, stepper, damage, message):
    (tensors, metadata), before = read_tensors(checkpoint), stepper.model.fingerprint()
    counters = json.loads(metadata["progress"])
    damage(tensors, counters)
    write_tensors(checkpoint, tensors, {"progress": json.dumps(counters)})
    with pytest.raises(InputError, match=f"{CHECKPOINT}.*{message}.*delete it"):
        load_checkpoint(checkpoint, stepper)
    assert stepper.model.fingerprint() == before


def test_another_runs_checkpoint_is_refused(copy, checkpoint, resume):
    shutil.copy(next(copy.glob(f"runs/ta-vae*/{CHECKPOINT}")), checkpoint)
    with pytest.raises(InputError, match="not this run's checkpoint"):
        resume(checkpoint.parent.name)


def test_a_flipped_bit_in_a_checkpoint_is_caught(checkpoint, stepper):
    save_checkpoint(checkpoint, stepper, load_checkpoint(checkpoint, stepper))
    assert load_checkpoint(checkpoint, stepper).step == 4
    flip_a_bit(checkpoint)
    with pytest.raises(InputError, match="does not match its checksum"):
        load_checkpoint(checkpoint, stepper)


@pytest.mark.parametrize(
    ("pair", "message"), [(2, "from 0 to 1, not to 2"), (0, "no place to 'A hen chased")]
)
def test_an_answer_that_would_spoil_a_raters_file_is_not_stored(copy, pair, message):
    before = (ratings := Ratings(copy / "study")).everyone()
    with pytest.raises(InputError, match=message):
        ratings.save("Script Zoë", pair, {"A hen was chased.": 1})
    assert ratings.everyone() == before
