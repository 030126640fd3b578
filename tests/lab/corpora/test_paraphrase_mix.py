import os
from collections import Counter

import pytest

from synsem import InputError
from synsem.data import fingerprint, sift_pairs
from synsem.lab.corpora import pair_corpora as paraphrase_mix, readers as pair_files
from synsem.lab.corpora.benchmarks import benchmark, sts
from synsem.lab.corpora.builtin import synthetic_pairs
from synsem.lab.corpora.holdout import HoldOut, hold_out
from synsem.lab.corpora.registry import load_pair_corpus

real_data = pytest.mark.skipif(
    not os.environ.get("SYNSEM_DATA"), reason="SYNSEM_DATA is not set: no real corpora"
)


def test_each_unfit_pair_is_dropped_for_its_reason():
    pairs = [
        ("A cat naps.", "A cat is asleep."),
        ("a cat is asleep", "A CAT NAPS!"),
        ("Owls hunt.", "owls hunt !"),
        ("...", "Nothing."),
        ("The moon rose.", "It 's a SECRET ."),
        ("A cat naps.", "The cat dozes."),
    ]
    kept, dropped = sift_pairs(pairs, {fingerprint("It's a secret"): "held out"}, set())
    assert kept == [pairs[0], pairs[-1]]
    assert dropped == {"repeat": 1, "equal sides": 1, "empty": 1, "held out": 1}


@pytest.fixture
def data_folder(tmp_path, monkeypatch):
    """A data folder of the user's own, with stand-ins for the evaluation files."""
    monkeypatch.setenv("SYNSEM_DATA", str(tmp_path))
    monkeypatch.setenv("SYNSEM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(paraphrase_mix, "hold_out", lambda: HoldOut({}).with_sentences(["Held out."]))
    monkeypatch.setattr(pair_files, "aligned", lambda *names: iter([("Hello there.", "Hi.")]))
    (tmp_path / "paranmt").mkdir()
    return tmp_path


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_paranmt_is_read_from_the_data_folder_without_leaks(data_folder, encoding, end):
    lines = [
        "the café shut .\tthe café closed .",
        "",
        "held out .\tkept back .",
        'he said " go .\t" go , he said',
    ]
    (data_folder / "paranmt/train.txt").write_bytes((end.join(lines) + end).encode(encoding))
    corpus = paraphrase_mix.paranmt()
    assert [pair.sides[0][:2] for pair in corpus.train] == [["the", "café"], ["he", "said"]]
    assert corpus.dropped == {"evaluation sentence": 1}


def test_a_missing_or_ragged_paranmt_file_is_explained(data_folder):
    with pytest.raises(InputError, match=r"manual download.*paranmt/train\.txt"):
        paraphrase_mix.paranmt()
    (data_folder / "paranmt/train.txt").write_text(
        "it rains .\tit is wet .\nno partner .\ngo on .\tcarry on .\n"
    )
    with pytest.raises(InputError, match=r"train\.txt, line 2"):
        paraphrase_mix.paranmt()


def test_without_quora_the_mix_says_so_and_goes_by_another_name(data_folder, monkeypatch, capsys):
    monkeypatch.setattr(paraphrase_mix, "_mix", lambda name, optional: (name, optional))
    assert paraphrase_mix.paraphrase_mix() == ("paraphrase-mix-no-quora", {})
    assert "qqppos_train/train.tsv" in capsys.readouterr().err


def test_the_built_in_ratings_count_shared_roles():
    corpus = synthetic_pairs()
    rated = corpus.benchmarks.similarity("test")["benchmark"]
    assert {pair.similarity for pair in rated} == {0, 1, 2, 3, 4}
    shared = Counter()
    for first, second, similarity in rated:
        shared[similarity] += len({*first.lower().split()} & {*second.lower().split()})
    assert sorted(shared, key=shared.get) == [0, 1, 2, 3, 4]
    trained = {fingerprint(text) for pair in corpus.train for text in pair.texts}
    assert not trained & {fingerprint(pair.first) for pair in rated}
    assert not trained & {fingerprint(query.text) for query in corpus.benchmarks.neighbours("test").queries}


@real_data
def test_the_sts_sets_have_their_known_sizes_and_dev_is_apart_from_test():
    sizes = Counter()
    for name, pairs in sts("test").items():
        sizes[name.split()[0]] += len(pairs)
    assert sizes == {"benchmark": 1379, "2012": 3108, "2013": 1500, "2014": 3750, "2015": 3000, "2016": 1186}
    dev = sts("dev")["benchmark"]
    assert 330 <= len(dev) <= 350
    assert not {text for p in dev for text in p[:2]} & {text for p in benchmark("test") for text in p[:2]}
    assert not {p[:2] for p in dev} & {p[:2] for pairs in sts("test").values() for p in pairs}


@real_data
def test_the_mix_is_balanced_and_holds_nothing_that_is_scored():
    corpus = load_pair_corpus("paraphrase-mix")
    sources = Counter(pair.source for pair in corpus.train)
    assert len(sources) == 8
    assert max(sources.values()) < 0.2 * len(corpus.train)
    queries, pool, _ = corpus.benchmarks.neighbours("test")
    scored = [
        text for split in ("dev", "test") for pairs in sts(split).values() for p in pairs for text in p[:2]
    ]
    scored += [query.text for query in queries] + [text for pair in corpus.dev for text in pair.texts]
    trained = {fingerprint(text) for pair in corpus.train for text in pair.texts}
    assert not trained & {*map(fingerprint, scored), *hold_out().reasons}
    assert len(queries) == 2000
    assert not {query.text for query in queries} & {sentence.text for sentence in pool}
