import itertools
import random

import pytest

import synsem
from synsem.files.reading import Reading
from synsem.lab.corpora.own import read_own_text
from synsem.lab.corpora.registry import load_corpus

WORDS = ["baker", "nurse", "pilot", "clerk", "judge", "miner", "poet", "tailor"]
SENTENCES = [
    f"The {a} thanked the {b} {n} times." for a, b in itertools.permutations(WORDS, 2) for n in (2, 3)
]


def write(path, lines):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def texts(own, split):
    return {sentence.text for example in own.splits[split] for sentence in example}


def test_every_row_is_kept_or_dropped_with_its_reason(tmp_path):
    extras = [SENTENCES[0].upper(), "Hello!", "word " * 50, ""]
    own = read_own_text(
        write(tmp_path / "a.csv", ["id,text", *(f"{i},{s}" for i, s in enumerate(SENTENCES + extras))])
    )
    assert [(line.line - len(SENTENCES), line.dropped) for line in own.lines if line.dropped] == [
        (2, "a repeat"),
        (3, "under two words"),
        (4, "over 40 tokens"),
        (5, "an empty cell"),
    ]
    assert sorted(text for split in own.splits for text in texts(own, split)) == sorted(SENTENCES)


def test_near_copies_share_a_split_whatever_the_order_of_the_file(tmp_path):
    own = read_own_text(write(tmp_path / "a.txt", SENTENCES))
    other = read_own_text(write(tmp_path / "b.txt", random.Random(0).sample(SENTENCES, len(SENTENCES))))
    people = [{frozenset(text.split()[1:5:3]) for text in texts(own, split)} for split in own.splits]
    assert all(people)
    assert not any(a & b for a, b in itertools.combinations(people, 2))
    assert texts(own, "test") == texts(other, "test")


def test_pairs_that_share_a_sentence_share_a_split(tmp_path):
    hubs = [f"A {a} met a {b}." for a, b in itertools.combinations(WORDS, 2)]
    lines = [f"{hub}\t{opening} {hub.lower()}" for hub in hubs for opening in ("Today", "Luckily")]
    own = read_own_text(write(tmp_path / "a.tsv", lines), prefer_pairs=True)
    assert own.is_paired
    assert not any(texts(own, a) & texts(own, b) for a, b in itertools.combinations(own.splits, 2))


def test_a_folder_is_read_whole_and_says_what_it_left(tmp_path):
    write(tmp_path / "a.txt", [" ".join(SENTENCES[:60])])
    write(tmp_path / "more" / "b.csv", ["text", *SENTENCES[60:]])
    write(tmp_path / ".git" / "c.txt", ["A hidden line."])
    write(tmp_path / "logo.png", ["x"])
    own = read_own_text(tmp_path, Reading(split=True))
    assert [line.texts[0] for line in own.lines] == SENTENCES
    assert "logo.png" in own.notices[0]
    assert "split=True" in read_own_text(tmp_path).notices[1]


def test_a_path_serves_as_any_notebooks_corpus(tmp_path):
    corpus = load_corpus(str(write(tmp_path / "thanks.txt", SENTENCES)))
    assert (corpus.name, sum(map(len, corpus.splits.values()))) == ("thanks", len(SENTENCES))


def test_text_with_nothing_to_hold_out_is_refused(tmp_path):
    with pytest.raises(synsem.InputError, match="none can be held out"):
        read_own_text(write(tmp_path / "a.txt", [f"Order {n} was sent." for n in range(99)]))
