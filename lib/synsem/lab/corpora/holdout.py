"""The one list of evaluation sentences that no training corpus may hold, the parser's included."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

from synsem.data import Sentence, fingerprint, stable_shuffle
from synsem.lab.corpora.files import downloads, read_lines
from synsem.lab.corpora.readers import captions, evaluation_pairs, sentences_of
from synsem.text.tokens import tokenise

NEIGHBOUR_QUERIES = 2000


@dataclass(frozen=True)
class HoldOut:
    """Fingerprints that training must avoid, each with its reason, and the images that are spoken for."""

    reasons: Mapping[str, str]
    images: frozenset[str] = frozenset()

    def leak(self, text: str) -> str | None:
        """Why this sentence may not be trained on, if there is a reason."""
        return self.reasons.get(fingerprint(text))

    def with_sentences(self, texts: Iterable[str], reason: str = "evaluation sentence") -> Self:
        """This list and more."""
        return type(self)({**dict.fromkeys(map(fingerprint, texts), reason), **self.reasons}, self.images)

    def with_captions(self, by_image: Mapping[str, Sequence[Sentence]]) -> Self:
        """Also ban every caption of an image that is spoken for, or that has a banned caption."""
        images = self.images | {
            image
            for image, sentences in by_image.items()
            if any(self.leak(sentence.text) == "evaluation sentence" for sentence in sentences)
        }
        texts = (sentence.text for image in images for sentence in by_image.get(image, ()))
        return type(self)(self.reasons, images).with_sentences(texts, "caption of an evaluation image")


@cache
def hold_out() -> HoldOut:
    """SNLI dev and test, all STS sets, the ParaNMT triples, the neighbour queries, and their images."""
    snli = evaluation_pairs("dev") + evaluation_pairs("test")
    texts = [sentence.text for sentence in [*sentences_of(snli), *neighbour_queries()]]
    texts += [*_sts_sentences(), *lines_under("chen2019_triples/")]
    held = HoldOut({}, frozenset(pair.image for pair in snli))
    return held.with_sentences(texts).with_captions(captions())


def neighbour_queries() -> list[Sentence]:
    """The ParaNMT sentences, of 1 to 29 tokens, that nearest-neighbour parsing is scored on."""
    texts = {text for text in lines_under("paranmt_10k/") if 1 <= len(tokenise(text)) <= 29}
    sentences = (Sentence(text, text, "", "paranmt") for text in texts)
    return stable_shuffle(sentences, "neighbour queries")[:NEIGHBOUR_QUERIES]


def lines_under(prefix: str) -> Iterator[str]:
    """The lines of every listed text file whose name starts with `prefix`."""
    names = (name for name in downloads() if name.startswith(prefix) and not name.endswith(".parses"))
    return (line for name in names for line in read_lines(name))


def yearly_sts_files() -> list[str]:
    """The files of STS 2012 to 2016 that hold sentences, and not their ratings."""
    return [name for name in downloads() if name.startswith("sts201") and ".input." in name]


def _sts_sentences() -> Iterator[str]:
    for name in yearly_sts_files():
        for line in read_lines(name):
            yield from line.split("\t")[:2]
    for line in lines_under("stsbenchmark/"):  # it contains STS 2017
        yield from line.split("\t")[5:7]
