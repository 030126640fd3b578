"""The real corpora's loaders, on a small made-up data folder with one leak of each kind."""

import hashlib
import io
import json
import tarfile
import zipfile

import pytest

from synsem import InputError
from synsem.lab.corpora import (
    files,
    holdout,
    pair_corpora as paraphrase_mix,
    readers as pair_files,
    sentence_corpora as everyday,
    trees as kept_trees,
)
from synsem.lab.corpora.registry import CORPORA, PAIR_CORPORA, REWRITE_CORPORA
from synsem.lab.experiments.settings import Settings
from synsem.models.registry import model_class
from synsem.text.tokens import tokenise
from synsem.training.loop import Validation
from synsem.training.runs import train


def flat(text):
    return f"(ROOT (FLAT {' '.join(f'(NN {token})' for token in tokenise(text))}))"


def snli_rows(*rows):
    return "".join(
        json.dumps(
            {"captionID": f"{image}.jpg#0", "pairID": f"{image}.jpg#0r{i}"}
            | {"sentence1": premise, "sentence1_parse": flat(premise)}
            | {"sentence2": hypothesis, "sentence2_parse": flat(hypothesis)}
        )
        + "\n"
        for i, (image, premise, hypothesis) in enumerate(rows)
    )


def zipped(name, text):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(name, text)
    return buffer.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


TRAIN = snli_rows(
    ("mill", "A mill turns.", "Flour is made."),
    ("mill", "A mill turns.", "an otter SWIMS"),  # in dev
    ("pond", "Ripples spread.", "Prices rose."),  # dev's image; in STS
    ("barn", "Hay dries.", "Nobody came."),  # the image has a caption in STS-B; in the triples
)
CAPTIONS = {
    "train": ("loom", ["A loom clatters.", "Wool is woven.", "A mill turns.", "Yarn runs.", "Yarn runs."]),
    "val": ("kite", [f"Kite number {n} rises." for n in range(5)]),
    "test_2016": ("barn", ["A barn leans.", *(f"Barn number {n} stands." for n in range(4))]),
}
FOLDER = {
    "snli/snli_1.0.zip": zipped("snli_1.0/snli_1.0_train.jsonl", TRAIN),
    "snli/snli_1.0_dev.jsonl": snli_rows(
        ("pond", "An otter swims.", "Fur is wet."), ("pond", "An otter swims.", "It floats.")
    ),
    "snli/snli_1.0_test.jsonl": snli_rows(("kite", "Red cloth flies.", "Wind blows.")),
    "snli/snli_1.0_train_0.01.jsonl": TRAIN,
    "snli/snli_1.0_train_first1000.jsonl": "",
    "snli/unparsed_cat_train.tsv": "0\tneutral\tA bell rings.\tWind blows!\n",
    "snli/unparsed_cat_test.tsv": "0\tneutral\tA bell rings.\tWho is there?\n",
    **{f"multi30k/{split}_images.txt": f"{image}.jpg\n" for split, (image, _) in CAPTIONS.items()},
    **{
        f"multi30k/{split}.{n}.en": f"{text}\n"
        for split, (_, texts) in CAPTIONS.items()
        for n, text in enumerate(texts, 1)
    },
    "sts2012/STS.input.news.txt": "Costs fell.\tPrices rose.\n",
    "stsbenchmark/sts-test.csv": 'genre\tfile\t2012\t1\t2.5\tA "shed.\tA barn leans.\textra\n',
    "chen2019_triples/test_src.txt": "nobody came .\n",
    "paranmt_10k/test-ref-sents.txt": "who is there ?\n",
    "qqppos_eval/test_src.txt": "why is ice cold ?\n",
    "silver/snli_partial.tsv": f"A loom clatters.\t{flat('A loom clatters.')}\n",
    "silver/qqppos_train.tsv": f"Why is ice cold?\t{flat('Why is ice cold?')}\n",
    "ptb/ptb.train.txt": " the <unk> gained N \n bonds slid \n prices rose \n the <unk> gained N \n",
    "ptb/ptb.valid.txt": " bonds slid \n bonds slid \n",
    "ptb/ptb.test.txt": " gold held \n",
    "gum/gum_v11.1_const.tar": tarred(
        {"a.ptb": "(ROOT (NP (NML (NN sea) (NN salt)) (NN jar)))\n(ROOT (NP (NN ice) (HYPH -)))"}
    ),
    "masc/masc1_penn_treebank.tar": tarred(
        {"a.mrg": "( (S (NP-SBJ (-NONE- *)) (VP (VB Listen))) )", "wsj_1.mrg": "( (NP (NNS Stocks)) )"}
    ),
    "questionbank/4000qs.txt": '(SBARQ (`` ") (WHNP (WP Who)) (SQ (VBD knocked)) (? ?))',
}
EVERYDAY = ("The kettle boiled over.", "Ann fed the hens.", "We lost the map.", "Rain filled the pail.")
PAIR_FILES = {
    "common_voice/sentence-collector.txt": "".join(f"Crows saw {n} fields.\n" for n in range(3)),
    "tanaka/hard12.tsv": "".join(f"{text}\t-\n" for text in EVERYDAY),
    "pmb/silver-2.1.0.txt": "".join(f"Bees made {n} combs.\n" for n in range(3)),
    "mscoco/captions_val2017.json": '{"annotations": []}',
    "paranmt_10k/test-ref-sents.txt": "who is there ?\nthe tide turned .\n",
    "paranmt_10k/test-para-sents.txt": "who knocks ?\nthe sea came back .\n",
    **{
        f"qcpg_samples/{part}_{split}.csv": f"source,target\nThe {part} fell.,Down fell the {part}.\n"
        for part in ("mscoco", "parabk2", "wikians")
        for split in ("validation", "test")
    },
    **{
        name: f"Version {number} says so.\n"
        for number, name in enumerate(files.downloads())
        if name.startswith(("asset/", "parasci_acl/")) or "/valid_" in name
    },
}
DOWNLOADABLE = {name for name, entry in files.downloads().items() if entry.url}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    yield from filled(tmp_path, monkeypatch, FOLDER)


@pytest.fixture
def downloaded(tmp_path, monkeypatch):
    """Stand-ins for the files that have an address, and nothing else."""
    contents = {name: content for name, content in (FOLDER | PAIR_FILES).items() if name in DOWNLOADABLE}
    contents["snli/unparsed_cat_test.tsv"] = "0\tneutral\tA bell rings.\tIt is noon.\n"
    monkeypatch.setattr(everyday, "HELD_OUT", 1)
    monkeypatch.setattr(holdout, "NEIGHBOUR_QUERIES", 1)
    (tmp_path / "downloaded").mkdir()
    yield from filled(tmp_path / "downloaded", monkeypatch, contents)


def filled(tmp_path, monkeypatch, contents):
    listed = {}
    for name, content in contents.items():
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        listed[name] = files.Download(None, hashlib.sha256(path.read_bytes()).hexdigest(), "this test")
    monkeypatch.setenv("SYNSEM_DATA", str(tmp_path))
    monkeypatch.setenv("SYNSEM_CACHE", str(tmp_path / "cache"))
    for module in (files, holdout, everyday):
        monkeypatch.setattr(module, "downloads", lambda: listed)
    holdout.hold_out.cache_clear()
    yield tmp_path
    holdout.hold_out.cache_clear()


def texts(sentences):
    return [sentence.text for sentence in sentences]


def test_snli_is_read_from_its_zip_without_leaks():
    corpus = CORPORA["snli"]()
    assert corpus.train == [
        ("mill.jpg#0r0/1", "A mill turns.", flat("A mill turns."), "premise"),
        ("mill.jpg#0r0/2", "Flour is made.", flat("Flour is made."), "hypothesis"),
    ]
    assert corpus.dropped == {"repeat": 1, "evaluation sentence": 3, "caption of an evaluation image": 2}
    assert texts(corpus.dev) == ["An otter swims.", "Fur is wet.", "It floats."]
    assert texts(corpus.test) == ["Red cloth flies.", "Wind blows."]
    assert not corpus.synthetic


def test_snli_partial_adds_the_samples_and_the_free_captions():
    corpus, official = CORPORA["snli-partial"](), CORPORA["snli"]()
    added = ["A bell rings.", "A loom clatters.", "Wool is woven.", "Yarn runs."]
    assert texts(corpus.train) == texts(official.train) + added
    assert ["FLAT" in sentence.tree for sentence in corpus.train] == [True, True, False, True, False, False]
    assert (corpus.dev, corpus.test) == (official.dev, official.test)


def test_without_silver_trees_the_shipped_parser_steps_in(folder):
    before = CORPORA["snli-partial"]()
    (folder / "silver" / "snli_partial.tsv").unlink()
    after = CORPORA["snli-partial"]()
    assert all(sentence.tree for sentence in after.train)
    assert [s.tokens for s in after.train] == [s.tokens for s in before.train]
    assert after.digest != before.digest


def test_ptb_is_parsed_and_free_of_its_own_dev_set():
    corpus = CORPORA["ptb"]()
    assert [sentence.tokens for sentence in corpus.train] == [["the", "<unk>", "gained", "N"]]
    assert (texts(corpus.dev), texts(corpus.test)) == (["bonds slid"], ["gold held"])
    assert all(sentence.tree for split in corpus.splits.values() for sentence in split)


def test_treebanks_are_brought_to_one_style():
    corpus = CORPORA["treebanks"]()
    everything = [sentence for split in corpus.splits.values() for sentence in split]
    assert {s.source: s.tree for s in everything if s.source.startswith("treebank")} == {
        "treebank/gum": "(ROOT (NP (NN sea) (NN salt) (NN jar)))",
        "treebank/masc": "(ROOT (S (VP (VB Listen))))",
        "treebank/questionbank": "(ROOT (SBARQ (`` ``) (WHNP (WP Who)) (SQ (VBD knocked)) (. ?)))",
    }
    others = [sentence for sentence in corpus.train if not sentence.source.startswith("treebank")]
    assert texts(others) == ["A mill turns.", "Flour is made.", "A loom clatters."]


@pytest.mark.parametrize("name", ["snli", "snli-partial", "ptb", "treebanks"])
def test_no_corpus_is_built_without_the_whole_hold_out_list(folder, name):
    (folder / "stsbenchmark" / "sts-test.csv").unlink()
    with pytest.raises(InputError, match=r"sts-test\.csv"):
        CORPORA[name]()


@pytest.mark.parametrize("name", ["snli", "snli-partial", "ptb", "treebanks", "everyday"])
def test_downloads_alone_make_each_corpus_and_it_is_parsed_once(downloaded, monkeypatch, name):
    first = CORPORA[name]()
    assert first.train and all(sentence.tree for sentence in first.train)
    monkeypatch.setattr(kept_trees, "with_trees", lambda *_: pytest.fail("it parsed again"))
    assert CORPORA[name]() == first


@pytest.mark.parametrize("profile", ["cpu", "gpu"])
def test_downloads_alone_train_each_kind_of_model(downloaded, tiny_config, tmp_path, capsys, profile):
    settings = Settings.of(profile=profile)
    for name, corpora in ("vae", CORPORA), ("vgvae", PAIR_CORPORA), ("loom", REWRITE_CORPORA):
        kind, corpus = model_class(name), corpora[settings.corpus_of(name)]()
        training = settings.configs(name, steps=1, validations=1, batch_size=4)[1]
        sizes = {"width": 16, "memory": 16, "content_size": 32} if name == "loom" else {}
        config, verdict = tiny_config(kind, **sizes), Validation(0.0, {})
        run = train(kind, config, training, corpus, lambda _, v=verdict: v, runs_dir=tmp_path, device="cpu")
    assert run.record.corpus == "loom-mix-no-quora"
    assert ("quora" in training.repeats) == (profile == "cpu")
    notices = capsys.readouterr().err
    assert all(word in notices for word in ("silver/snli", "paraphrase-mix-no-quora", "loom-mix-no-quora"))


def test_neighbours_without_silver_trees_say_whom_that_favours(downloaded, capsys):
    neighbours = paraphrase_mix.paranmt_neighbours.__wrapped__("test")
    assert all(sentence.tree for sentence in (*neighbours.queries, *neighbours.pool))
    assert "favours Loom" in capsys.readouterr().err


def test_a_users_own_copy_of_quora_is_used(downloaded, capsys):
    path = downloaded / pair_files.QUORA
    path.parent.mkdir()
    path.write_text("why do cats purr ?\twhat makes a cat purr ?\n")
    corpus = PAIR_CORPORA["paraphrase-mix"]()
    assert [pair.texts[1] for pair in corpus.train if pair.source == "quora"] == ["what makes a cat purr ?"]
    assert "not the recorded runs' copy" in capsys.readouterr().err
    path.write_text("why ?\thow come ?\nwho ?\nwhen ?\tat what time ?\n")
    with pytest.raises(InputError, match=r"train\.tsv, line 2"):
        PAIR_CORPORA["paraphrase-mix"]()
