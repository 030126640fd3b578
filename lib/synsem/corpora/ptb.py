"""The Penn Treebank in Mikolov's 10,000-word version, parsed by the shipped parser."""

from synsem.corpora.corpus import Corpus, Sentence, distinct, sift
from synsem.corpora.files import read_lines
from synsem.corpora.holdout import hold_out
from synsem.corpora.kept_trees import with_kept_trees

TERMS = "Derived from the Linguistic Data Consortium's text, with no licence: do not distribute its models."


def ptb() -> Corpus:
    """Mikolov's splits, deduplicated, without the training lines that also stand in dev or test."""
    dev, test = distinct(_read("valid")), distinct(_read("test"))
    held = hold_out().with_sentences(sentence.text for sentence in dev + test)
    train, dropped = sift(_read("train"), held.leak)
    return Corpus("ptb", TERMS, with_kept_trees(train), with_kept_trees(dev), with_kept_trees(test), dropped)


def _read(split: str) -> list[Sentence]:
    lines = read_lines(f"ptb/ptb.{split}.txt")
    return [Sentence(f"{split}:{number}", line.strip(), "", "wsj") for number, line in enumerate(lines, 1)]
