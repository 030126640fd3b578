"""What the rewriter learns from: manual dependency trees and plain sentences, all openly licensed."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from synsem.corpora.corpus import Corpus, Sentence, sift
from synsem.corpora.everyday import everyday_splits
from synsem.corpora.files import read_lines
from synsem.corpora.holdout import hold_out
from synsem.corpora.real_prose import real_prose
from synsem.corpora.rewriting_cases import everyday_sentences, written_cases
from synsem.text.tokens import detokenise, tokenise

NAME = "open-prose"
TERMS = (
    "The blogs, reviews and answers of the Universal Dependencies English Web Treebank (Silveira et al. "
    "2014), with their annotators' trees: CC BY-SA 4.0. WikiSplit (Botha et al. 2018) and the Tanaka corpus: "
    "CC BY-SA 4.0. Common Voice's sentences: CC0. None of these terms rules out commercial use."
)


class Token(NamedTuple):
    """A word of a dependency tree. Heads count from 1, and the root's is 0."""

    form: str
    tag: str
    head: int
    label: str


def open_prose() -> Corpus:
    """A treebank sentence holds its tree as CoNLL-U lines, and the others hold none."""
    dev, test = [*_treebank("dev")], [*_treebank("test")]
    held = [sentence.text for sentence in dev + test]
    for split in ("dev", "test"):
        held += [*real_prose(split).values(), *everyday_sentences(split)]
        held += [text for case in written_cases(split) for text in (case.source, *case.references)]
    leak = hold_out().with_sentences(held).leak
    trees = [sentence for sentence in _treebank("train") if not leak(sentence.text)]
    plain, dropped = sift([*_wikipedia(), *(s for s in everyday_splits()[0] if s.source != "pmb")], leak)
    return Corpus(NAME, TERMS, trees + plain, dev, test, dropped)


def tokens_of(sentence: Sentence) -> list[Token]:
    """A treebank sentence's words. The treebank cuts them at hyphens, and here they are whole again."""
    rows = [row for line in sentence.tree.split("\n") if (row := line.split("\t"))[0].isdecimal()]
    groups: list[list[list[str]]] = []
    for row in rows:
        last = groups[-1][-1] if groups else None
        if last and "SpaceAfter=No" in last[9] and "HYPH" in (last[4], row[4]) and "-" in (last[1], row[1]):
            groups[-1].append(row)
        else:
            groups.append([row])
    number = {"0": 0} | {row[0]: i for i, group in enumerate(groups, 1) for row in group}
    tokens = []
    for i, group in enumerate(groups, 1):
        outer = [row for row in group if number[row[6]] != i]
        top = next((row for row in reversed(outer) if row[4] != "HYPH"), outer[0])
        tokens.append(Token("".join(row[1] for row in group), top[4], number[top[6]], top[7]))
    return tokens


def _treebank(split: str) -> Iterator[Sentence]:
    for is_filled, block in groupby(read_lines(f"ud_ewt/{split}.conllu"), bool):
        if is_filled:
            lines = [*block]
            notes = dict(line[2:].partition(" = ")[::2] for line in lines if line.startswith("#"))
            tree = "\n".join(line for line in lines if not line.startswith("#"))
            yield Sentence(notes["sent_id"], notes["text"], tree, "ewt")


def _wikipedia() -> Iterator[Sentence]:
    for part in ("tune", "validation", "test"):  # WikiSplit's own splits serve another task
        for number, line in enumerate(read_lines(f"wikisplit/{part}.tsv"), 1):
            for i, text in enumerate(line.replace("<::::>", "\t").split("\t")):
                text = detokenise(tokenise(text.replace("''", '"').replace(" - ", "-")))
                yield Sentence(f"wikisplit:{part}:{number}:{i}", text, "", "wikipedia")
