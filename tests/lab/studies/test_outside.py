"""Scoring other people's systems, against scores that are known without our code."""

import os

import numpy as np
import pytest
from scipy.stats import pearsonr

import synsem
from synsem.commands.judging import protocol_frame
from synsem.lab.corpora.benchmarks import benchmark, triples
from synsem.lab.corpora.prose import written_cases
from synsem.lab.studies import outside

real_data = pytest.mark.skipif(
    not os.environ.get("SYNSEM_DATA"), reason="SYNSEM_DATA is not set: no real corpora"
)


def test_the_references_score_100_and_refusing_scores_its_floor():
    cases = written_cases("test")
    outputs = [case.references[-1].lower() if case.fits else "" for case in cases]
    frame = synsem.evaluate(outputs, "rewriting", name="references")
    assert frame.loc["references"].tolist() == [100] * 9
    assert frame.loc["Refuse everything"].tolist()[3:] == [0] * 3 + [100] * 3
    low, value, high = frame.loc["The rewriter"].iloc[[4, 3, 5]]
    assert 50 < low < value < high < 100
    assert "undefined" in str(outside.with_intervals(frame))


def test_transfer_has_the_docs_units_and_its_floors():
    frame = synsem.evaluate(synsem.evaluation_inputs("synthetic@100")["exemplar"], "synthetic@100")
    assert frame.loc["yours"].tolist() == frame.loc["Copy the exemplar"].tolist()
    assert frame["closure %"][["yours", "Copy the content"]].tolist() == [100, 0]
    assert len(frame) == 4  # the records are of other pairs


@real_data
def test_an_array_a_file_and_an_encoder_score_the_same_as_scipy(tmp_path):
    class Letters:
        def encode(self, sentences):
            return np.array([[text.lower().count(c) for c in "etaoinshrdlu"] for text in sentences]) + 0.5

    vectors = Letters().encode(synsem.evaluation_inputs("sts-b")["sentence"])
    np.save(path := tmp_path / "letters.npy", vectors)
    pairs = benchmark("test")
    a, b = (Letters().encode([pair[side] for pair in pairs]) for side in (0, 1))
    cosines = (a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)
    frame = outside.evaluate_all({"a": Letters(), "b": vectors, "c": path}, "sts-b")
    expected = 100 * pearsonr(cosines, [pair.similarity for pair in pairs])[0]
    assert frame["STS-B"][:3].tolist() == pytest.approx([expected] * 3, abs=0.06)
    assert {"Character n-grams, untrained", "DecVAE, shipped: content"} <= {*frame.index}
    assert protocol_frame("sts-b", [str(path)], []).iloc[0].tolist() == frame.iloc[0].tolist()
    vectors[4, 0] = np.nan
    for bad, message in [(vectors, "row 5"), (vectors[:9], r"\(9, 12\)"), (tmp_path / "no.npy", "no.npy")]:
        with pytest.raises(synsem.InputError, match=message):
            synsem.evaluate(bad, "sts-b")


@real_data
def test_minilm_as_its_library_gives_it_scores_its_published_figure():
    library = pytest.importorskip("sentence_transformers")
    frame = synsem.evaluate(library.SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2"), "sts-b")
    assert frame.loc["yours", "STS-B"] == pytest.approx(82.7, abs=0.3)


@real_data
def test_copying_the_source_scores_what_its_record_says():
    frame = synsem.evaluate([row.source for row in triples("paranmt", "test")], "paranmt")
    scores = frame[frame.columns[::3]]
    assert scores.loc["yours"].tolist() == pytest.approx(scores.loc["Copy the content"].tolist(), abs=1e-3)
    assert frame.loc["yours", "BLEU low"] < scores.loc["yours", "BLEU"] < frame.loc["yours", "BLEU high"]


@pytest.mark.parametrize(
    ("system", "protocol", "message"),
    [
        (["One."], "rewriting", "1 outputs for 330 inputs"),
        (np.zeros((330, 2)), "rewriting", "scores sentences"),
        ([], "st", "did you mean 'sts'"),
    ],
)
def test_a_bad_system_or_protocol_is_refused(system, protocol, message):
    with pytest.raises(synsem.InputError, match=message):
        synsem.evaluate(system, protocol)
