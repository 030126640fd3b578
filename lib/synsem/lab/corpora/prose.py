"""The rewriter's data: the prose that it learns from, and the cases that it is tested on."""

import io
import re
import tarfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from synsem.data import Corpus, Sentence, digest, sift
from synsem.errors import InputError
from synsem.lab.corpora.files import read_file, read_lines
from synsem.lab.corpora.holdout import hold_out
from synsem.lab.corpora.sentence_corpora import everyday_splits
from synsem.text.tokens import detokenise, tokenise
from synsem.trees.brackets import read_trees
from synsem.trees.nltk_tree import Tree

# Real sentences to test the rewriter on, by id, so that a list of cases need hold no corpus text.


MIN_WORDS, MAX_WORDS = 4, 40
_SKIPPED_GENRES = ("GUM_conversation_", "GUM_reddit_")
_GLUE = "\0"  # marks the side of a token that takes no space
_CURLY_CLITIC = re.compile(r"n’t|’(?:s|re|ve|ll|d|m)", re.IGNORECASE)


def real_prose(split: str) -> dict[str, str]:
    """The "dev" or "test" sentences of EWT, GUM and PAWS-Wiki as ordinary text, by id.

    Only sentences of 4 to 40 words. A repeated one keeps its first id, and one in both splits is dev's.
    """
    if split not in ("dev", "test"):
        raise InputError(f"real prose has the splits 'dev' and 'test', not {split!r}")
    seen = set(real_prose("dev").values()) if split == "test" else set()
    sentences: dict[str, str] = {}
    ewt = ((f"ewt:{sentence.id}", sentence.text) for sentence in ewt_treebank(split))
    for name, text in (*ewt, *gum_prose(split), *_paws(split)):
        if _is_usual(text) and text not in seen:
            seen.add(text)
            sentences[name] = text
    return sentences


def spare_prose() -> list[str]:
    """GUM's training sentences of the same lengths, which are in neither split."""
    used = {*real_prose("dev").values(), *real_prose("test").values()}
    return [*dict.fromkeys(text for _, text in gum_prose("train") if _is_usual(text) and text not in used)]


def _is_usual(text: str) -> bool:
    return MIN_WORDS <= sum(any(map(str.isalnum, word)) for word in text.split()) <= MAX_WORDS


def gum_prose(split: str) -> Iterator[tuple[str, str]]:
    """Each written sentence of a split of GUM, with an id that names its document."""
    sections = read_file("gum/splits.md").decode().split("\n## ")
    listing = next(part for part in sections if part.split()[0] == split)
    with tarfile.open(fileobj=io.BytesIO(read_file("gum/gum_v11.1_const.tar"))) as archive:
        for document in re.findall(r"GUM_\w+", listing):
            if document.startswith(_SKIPPED_GENRES):
                continue
            if file := archive.extractfile(f"const/{document}.ptb"):
                for number, tree in enumerate(read_trees(file.read().decode(), origin=document), 1):
                    yield f"gum:{document}:{number}", _gum_text(tree)


def _gum_text(tree: Tree) -> str:
    """GUM's leaves keep the source's own quotes, so the tags must tell which way they face."""
    tokens: list[str] = []
    for word, tag in tree.pos():
        if tag == "``" or word in ("[", "“", "‘"):
            tokens.append(word + _GLUE)
        elif tag in ("''", "POS") or word in ("]", "”", "’") or _CURLY_CLITIC.fullmatch(word):
            tokens.append(_GLUE + word)
        elif tag == "HYPH" or word == "/" or (tag == "SYM" and word in ("-", "–")):
            tokens.append(_GLUE + word + _GLUE)
        else:
            tokens.append(word)
    return _joined(tokens)


def _paws(split: str) -> Iterator[tuple[str, str]]:
    for line in read_lines(f"paws_wiki/{split}.tsv")[1:]:
        number, sentence, *_ = line.split("\t")
        words = re.sub(r" ’ s\b", "’s", sentence).split()
        tokens = [{"(": "-LRB-", ")": "-RRB-"}.get(word, word) for word in words]
        yield f"paws:{split}:{number}", _joined(tokens)


def _joined(tokens: list[str]) -> str:
    """Text from tokens. Double quotes that pair up open and close in turn, however they were marked."""
    quotes = [i for i, token in enumerate(tokens) if token.strip(_GLUE) in ('"', "``", "''")]
    if quotes and len(quotes) % 2 == 0 and tokens[quotes[0]] in ("``", '"' + _GLUE):
        turned = {i: "''" if turn % 2 else "``" for turn, i in enumerate(quotes)}
        tokens = [turned.get(i, token) for i, token in enumerate(tokens)]
    return re.sub(f" ?{_GLUE} ?", "", detokenise(tokens))


# The rewriter's dev and test cases. A language model wrote one part, and labelled both.


CALIBRATION = 3000  # sentences


class Case(NamedTuple):
    """A request for a construction, and whether a right rewrite exists."""

    id: str
    to: str
    source: str
    fits: bool
    references: tuple[str, ...] = ()


def written_cases(split: str) -> list[Case]:
    """Cases with references, of which a fifth are impossible."""
    return [
        Case(name, to, source, bool(references), tuple(filter(None, references.split(" | "))))
        for name, to, source, references, *_ in _rows(f"written_{split}")
    ]


def real_cases(split: str) -> list[Case]:
    """Cases on real prose, which are stored by id and need the corpora."""
    prose = real_prose(split)
    return [Case(f"{to}:{name}", to, prose[name], fits == "1") for name, to, fits in _rows(f"real_{split}")]


def everyday_sentences(split: str) -> list[str]:
    """Sentences such as a new user would try, written with no construction in mind."""
    return [source for _, source in _rows(f"everyday_{split}")]


def calibration_sentences() -> list[str]:
    """Prose that neither the parser nor the rules were tuned on, in a fixed, shuffled order."""
    return sorted(spare_prose(), key=lambda text: digest([text]))[-CALIBRATION:]


def verdict_key(to: str, source: str, output: str) -> str:
    """What a verdict is filed under, so that the file holds no text."""
    return digest([to, source, output])[:12]


def verdicts() -> dict[str, int]:
    """For each output that was judged, the first of the five rules that it breaks, or 0 if it is right."""
    return {key: int(rule) for key, rule in _rows("verdicts")}


def _rows(name: str) -> list[list[str]]:
    lines = (Path(__file__).with_name("written") / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines[1:]]


# What the rewriter learns from: manual dependency trees and plain sentences, all openly licensed.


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
    dev, test = [*ewt_treebank("dev")], [*ewt_treebank("test")]
    held = [sentence.text for sentence in dev + test]
    for split in ("dev", "test"):
        held += [*real_prose(split).values(), *everyday_sentences(split)]
        held += [text for case in written_cases(split) for text in (case.source, *case.references)]
    leak = hold_out().with_sentences(held).leak
    trees = [sentence for sentence in ewt_treebank("train") if not leak(sentence.text)]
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


def ewt_treebank(split: str) -> Iterator[Sentence]:
    """Each sentence, with its CoNLL-U lines as its tree."""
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
