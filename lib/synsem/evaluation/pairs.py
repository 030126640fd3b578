"""The pairs that transfer is scored on. SNLI's are frozen, as sentence ids with a hash of their text."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from synsem.corpora.corpus import Corpus, Sentence, digest, stable_shuffle
from synsem.corpora.holdout import fingerprint
from synsem.errors import InputError
from synsem.storage import read_document

PAIRS = 1000
PAIRS_FORMAT = 1
FROZEN = dict.fromkeys(("snli", "snli-partial"), Path(__file__).with_name("snli_pairs.json"))


class Pairs(NamedTuple):
    """`content[i]` is to be said in the shape of `syntax[i]`, its exemplar."""

    content: Sequence[Sentence]
    syntax: Sequence[Sentence]

    @property
    def digest(self) -> str:
        """The SHA-256 of the lines `content TAB exemplar`."""
        return digest(f"{a.text}\t{b.text}" for a, b in zip(*self, strict=True))

    def texts(self) -> tuple[list[str], list[str]]:
        """The content sentences and the exemplars, as strings."""
        return [sentence.text for sentence in self.content], [sentence.text for sentence in self.syntax]


def transfer_pairs(corpus: Corpus, split: str) -> Pairs:
    """The frozen pairs of this corpus's dev or test set, or else a draw that is always the same."""
    if corpus.name not in FROZEN:
        return draw_pairs(corpus, split)
    frozen = read_document("pair list", PAIRS_FORMAT, FROZEN[corpus.name])[split]
    by_id = {sentence.id: sentence for sentence in corpus.splits[split]}
    pairs = Pairs(*([by_id[name] for name in frozen[side] if name in by_id] for side in Pairs._fields))
    if len(pairs.content) != len(pairs.syntax) or pairs.digest != frozen["sha256"]:
        raise InputError(
            f"{corpus.name} {split} does not hold the sentences that {FROZEN[corpus.name]} lists"
        )
    return pairs


def draw_pairs(corpus: Corpus, split: str) -> Pairs:
    """Up to 1,000 random pairs, with no sentence used twice. Dev pairs avoid what test also holds."""
    avoided = {fingerprint(sentence.text) for sentence in corpus.test} if split == "dev" else set()
    usable = (sentence for sentence in corpus.splits[split] if fingerprint(sentence.text) not in avoided)
    drawn = stable_shuffle(usable, "transfer pairs")
    count = min(PAIRS, len(drawn) // 2)
    return Pairs(drawn[:count], drawn[count : 2 * count])
