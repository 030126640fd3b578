"""What a release wrote opens whole, and gives what it gave then, on any CPU."""

import json
from dataclasses import asdict

import numpy as np
from safetensors.torch import load_file
from torch.testing import assert_close

import synsem
from synsem.lab.evaluation.ranking import Ratings
from synsem.training.records import Record


def fields_of(path):
    return {k: v for k, v in json.loads(path.read_bytes()).items() if k not in ("format", "version")}


def test_each_model_gives_its_vectors_and_its_sentences(release, expected):
    assert sorted(path.name for path in (release / "models").iterdir()) == [*expected["models"]]
    for name, then in expected["models"].items():
        model = synsem.load(release / "models" / name)
        z = model.encode(expected["sentences"])
        np.testing.assert_allclose(z.syntax, then["syntax"], atol=1e-4, err_msg=name)
        np.testing.assert_allclose(z.content, then["content"], atol=1e-4, err_msg=name)
        if then["written"]:
            assert model.reconstruct([*then["written"]]) == [*then["written"].values()], name


def test_a_model_that_is_saved_again_has_lost_nothing(release, tmp_path):
    for old in (release / "models").iterdir():
        synsem.load(old).save(new := tmp_path / old.name)
        before, after = (fields_of(folder / "config.json") for folder in (old, new))
        assert before["model"] == after["model"]
        assert before["config"].items() <= after["config"].items()
        assert fields_of(old / "vocabulary.json") == fields_of(new / "vocabulary.json")
        if not old.name.endswith("int8"):
            assert_close(
                *(load_file(folder / "weights.safetensors") for folder in (old, new)), atol=0, rtol=0
            )


def test_a_half_done_run_keeps_its_name_and_ends_where_it_would_have(expected, make, resume):
    assert expected["runs"]
    for name, then in expected["runs"].items():
        run, validations = resume(name)
        assert (run.folder.name, validations) == (name, 1)  # from the start, it would take two
        assert run.record.curves[0] == then["curves"][0]
        for row, old in zip(run.record.curves, then["curves"], strict=True):
            assert_close({key: row[key] for key in old}, old, rtol=1e-2, atol=1e-2)
        np.testing.assert_allclose(make.vectors_of(run.model)["content"], then["content"], atol=2e-3)


def test_the_record_keeps_every_field(release, tmp_path):
    stored, record = fields_of(release / "record.json"), Record.read(release / "record.json")
    assert {key: asdict(record)[key] for key in stored} == stored
    record.write(tmp_path / "again.json")
    assert Record.read(tmp_path / "again.json") == record


def test_a_rater_finds_the_old_answers_and_can_change_one(copy, expected):
    ratings, [(rater, answers)] = Ratings(copy / "study"), expected["ratings"].items()
    assert json.loads(json.dumps(ratings.everyone())) == expected["ratings"]
    ratings.save(rater, 0, {"A hen was chased.": 2, "A hen chased.": 1})
    assert ratings.everyone() == {rater: {0: {"one": 1, "two": 2}, 1: answers["1"]}}
