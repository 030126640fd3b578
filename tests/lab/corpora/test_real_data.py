"""Checks on the files in `SYNSEM_DATA`. They skip where a file is absent, and never download one."""

import gzip
import json
import os
import re
from pathlib import Path

import pooch
import pytest

import synsem
from synsem.data import with_trees
from synsem.lab.corpora import sentence_corpora as ptb
from synsem.lab.corpora.holdout import hold_out, neighbour_queries
from synsem.lab.corpora.registry import load_corpus
from synsem.lab.evaluation.transfer import draw_pairs, transfer_pairs
from synsem.lab.experiments.shipping import score_parser
from synsem.text.tokens import tokenise

DATA = os.environ.get("SYNSEM_DATA")
pytestmark = pytest.mark.skipif(not DATA, reason="needs the real corpora: set SYNSEM_DATA to their folder")
NOT_ALPHANUMERIC = re.compile("[^a-z0-9]+")


def normal(text):
    return NOT_ALPHANUMERIC.sub("", text.lower())


def raw_lines(pattern):
    paths = sorted(Path(DATA).expanduser().glob(f"{pattern}.gz"))
    if not paths:
        pytest.skip(f"SYNSEM_DATA holds no {pattern}.gz")
    return [line.decode() for path in paths for line in gzip.decompress(path.read_bytes()).splitlines()]


@pytest.fixture(scope="module", autouse=True)
def offline():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SYNSEM_DATA", DATA)
        patch.setattr(pooch, "HTTPDownloader", lambda **_: pytest.skip("SYNSEM_DATA lacks a corpus file"))
        yield


@pytest.fixture(scope="module")
def snli():
    return load_corpus("snli-partial")


@pytest.fixture(scope="module")
def evaluation_rows():
    return [
        json.loads(line) for split in ("dev", "test") for line in raw_lines(f"snli/snli_1.0_{split}.jsonl")
    ]


@pytest.fixture(scope="module")
def held_out(evaluation_rows):
    texts = [row[f"sentence{n}"] for row in evaluation_rows for n in (1, 2)]
    texts += [text for line in raw_lines("sts201[2-6]/*.input.*") for text in line.split("\t")[:2]]
    texts += [text for line in raw_lines("stsbenchmark/*.csv") for text in line.split("\t")[5:7]]
    texts += [text for line in raw_lines("sts2017/*") for text in line.split("\t") if " " in text]
    texts += raw_lines("chen2019_triples/*.txt") + [query.text for query in neighbour_queries()]
    return {normal(text) for text in texts} - {""}


def test_snli_split_sizes(snli):
    assert (len(snli.dev), len(snli.test)) == (13_134, 13_132)
    assert 140_000 < len(snli.train) < 155_000
    assert sum(len(s.tokens) <= 20 for s in snli.train) > 0.9 * len(snli.train)
    assert sum(s.source == "premise" for s in snli.train) / len(snli.train) == pytest.approx(0.84, abs=0.02)


def test_snli_sentences_have_trees_and_ids_of_their_own(snli):
    for split in snli.splits.values():
        assert len({sentence.id for sentence in split}) == len(split)
        assert all(sentence.tree.startswith("(ROOT (") for sentence in split)


def test_snli_train_holds_no_evaluation_sentence(snli, held_out):
    assert len(held_out) > 50_000
    assert [sentence.id for sentence in snli.train if normal(sentence.text) in held_out] == []


def test_snli_train_holds_no_caption_of_an_evaluation_image(snli, evaluation_rows, held_out):
    images = raw_lines("multi30k/*_images.txt")
    columns = [map(normal, raw_lines(f"multi30k/*.{n}.en")) for n in range(1, 6)]
    captions = dict(zip(images, zip(*columns, strict=True), strict=True))
    listed = {row["captionID"].split("#")[0] for row in evaluation_rows} & captions.keys()
    assert 5 * len(listed) == 29_260
    matching = {image for image, texts in captions.items() if held_out.intersection(texts)}
    assert hold_out().images & captions.keys() == listed | matching
    banned = {text for image in listed | matching for text in captions[image]}
    assert [sentence.id for sentence in snli.train if normal(sentence.text) in banned] == []


def test_there_are_2000_neighbour_queries():
    assert len({query.text for query in neighbour_queries()}) == 2000


def test_the_tokeniser_agrees_with_snlis_leaves(snli):
    assert sum(tokenise(s.text) == s.tokens for s in snli.test) / len(snli.test) > 0.999


@pytest.mark.parametrize("split", ["dev", "test"])
def test_the_frozen_pairs_are_the_standard_draw(snli, split):
    pairs = transfer_pairs(snli, split)  # checks the hash
    assert len(pairs.content) == len(pairs.syntax) == 1000
    assert len({sentence.text for side in pairs for sentence in side}) == 2000
    assert pairs == draw_pairs(snli, split)


def test_the_shipped_parser_reaches_90_f1_on_snli_test(snli):
    assert score_parser(synsem.parse, snli.test)["f1"] >= 90


def test_ptb(monkeypatch, held_out):
    monkeypatch.setattr(ptb, "with_kept_trees", list)  # parsing all of it would take a minute
    corpus = ptb.ptb()
    dev, test = ([line.strip() for line in raw_lines(f"ptb/ptb.{name}.txt")] for name in ("valid", "test"))
    assert (len(corpus.train) + sum(corpus.dropped.values()), len(dev), len(test)) == (42_068, 3_370, 3_761)
    assert len(corpus.train) > 40_000
    assert [sentence.text for sentence in corpus.dev] == list(dict.fromkeys(dev))
    assert [sentence.text for sentence in corpus.test] == list(dict.fromkeys(test))
    banned = held_out | {normal(text) for text in dev + test}
    assert [sentence.id for sentence in corpus.train if normal(sentence.text) in banned] == []
    for sentence in with_trees(corpus.dev[:100]):
        assert normal("".join(sentence.tokens)) == normal(sentence.text)
