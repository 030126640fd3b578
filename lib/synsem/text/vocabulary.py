"""Words to integers and back, blind to letter case."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

from synsem.text.tokens import detokenise

SPECIALS = ("<pad>", "<unk>", "<s>", "</s>")
PAD, UNK, BOS, EOS = range(len(SPECIALS))


class Vocabulary:
    """The special symbols, then words by falling frequency, each in its commonest spelling."""

    def __init__(self, words: Sequence[str], counts: Sequence[int]) -> None:
        self.words = list(words)
        self.counts = list(counts)
        # A literal "<pad>" or "</s>" in someone's text is an unknown word, not a control symbol.
        self._ids = {word.lower(): i for i, word in enumerate(self.words) if i >= len(SPECIALS)}

    @classmethod
    def build(cls, sentences: Iterable[Sequence[str]], *, max_size: int, min_count: int = 1) -> Self:
        """Count tokenised sentences; the words left out are counted as `<unk>`."""
        openers: Counter[str] = Counter()
        spellings: Counter[str] = Counter()  # past the first word, where a capital means something
        for tokens in sentences:
            openers.update(tokens[:1])
            spellings.update(tokens[1:])
        counts: Counter[str] = Counter()
        for spelling, count in (openers + spellings).items():
            counts[spelling.lower()] += count
        commonest = {spelling.lower(): spelling for spelling, _ in reversed(spellings.most_common())}
        return cls.of_counts(counts, commonest, max_size=max_size, min_count=min_count)

    @classmethod
    def of_counts(
        cls, counts: Counter[str], spellings: Mapping[str, str], *, max_size: int, min_count: int
    ) -> Self:
        """From the counts of lower-case words, and the spellings of those that have another."""
        ranked = sorted(counts, key=lambda word: (-counts[word], word))
        kept = [word for word in ranked if counts[word] >= min_count and word not in SPECIALS]
        kept = kept[: max_size - len(SPECIALS)]
        unknown = counts.total() - sum(counts[word] for word in kept)
        return cls(
            [*SPECIALS, *(spellings.get(word, word) for word in kept)],
            [0, unknown, 0, 0, *(counts[word] for word in kept)],
        )

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, token: str) -> bool:
        return token.lower() in self._ids

    def encode(self, tokens: Iterable[str]) -> list[int]:
        """Each token's id, or `UNK`."""
        return [self._ids.get(token.lower(), UNK) for token in tokens]

    def sentence(self, ids: Iterable[int]) -> str:
        """The readable sentence that these ids spell."""
        text = detokenise([self.words[i] for i in ids])
        return text[:1].upper() + text[1:]
