"""An n-gram language model with interpolated modified Kneser-Ney smoothing, in KenLM's conventions."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from synsem.errors import InputError

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

UNKNOWN, START, END = range(3)
FALLBACK_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)


class Order(NamedTuple):
    """All n-grams of one length. An n-gram's number is its place in `keys`."""

    keys: Integers  # sorted: the number of its first n - 1 words × the count of symbols + its last word
    own: Floats  # u(w | h), for each n-gram
    left_over: Floats  # γ(h), for each (n - 1)-gram; 1 if nothing ever followed it


def discounts(counts: Integers) -> Floats:
    """What is taken from a count of 0, 1, 2, and 3 or more (Chen and Goodman 1998)."""
    t, k = np.bincount(counts, minlength=5), np.arange(1, 4)  # t[k] n-grams have the count k
    if t[k].all():
        found = k - (k + 1) * t[1] / (t[1] + 2 * t[2]) * t[k + 1] / t[k]
        if (found > 0).all():
            return np.append(0.0, found)
    return np.array(FALLBACK_DISCOUNTS)  # too little text, or too regular, to estimate them


def smooth(counts: Integers, histories: Integers, size: int) -> tuple[Floats, Floats]:
    """u(w | h) of each n-gram, and γ(h) of each of `size` histories: what the discounts set free."""
    taken = discounts(counts)[counts.clip(max=3)]
    totals, freed = np.bincount(histories, counts, size), np.bincount(histories, taken, size)
    return (counts - taken) / totals[histories], np.where(totals > 0, freed / totals.clip(min=1), 1.0)


class KneserNey:
    """p(w | h) = u(w | h) + γ(h) p(w | h without its first word), down to a uniform guess."""

    def __init__(self, sentences: Sequence[Sequence[str]], *, order: int = 5) -> None:
        if not sentences or order < 1:
            raise InputError("an n-gram model needs at least one sentence, and an order of 1 or more")
        self.ids = {word: i for i, word in enumerate(dict.fromkeys(chain.from_iterable(sentences)), END + 1)}
        self.symbols = len(self.ids) + END + 1
        words, places = self._stream(sentences)
        numbers, tables, counts = words, [np.arange(self.symbols)], []
        for n in range(2, order + 1):
            ends = np.flatnonzero(places >= n - 1)
            keys = numbers[ends - 1] * self.symbols + words[ends]
            keys, first, found = np.unique(keys, return_index=True, return_inverse=True)
            # A shorter n-gram counts the different words before it; one that opens a sentence has none.
            before = np.append(numbers[ends[first]], numbers[(places == n - 2) & (words != START)])
            counts.append(np.bincount(before, minlength=len(tables[-1])))
            numbers = np.full_like(words, -1)
            numbers[ends] = found
            tables.append(keys)
        counts.append(np.bincount(numbers[(numbers >= 0) & (words != START)], minlength=len(tables[-1])))
        self.orders = [
            Order(keys, *smooth(count, keys // self.symbols, size))
            for keys, count, size in zip(tables, counts, [1, *map(len, tables[:-1])], strict=True)
        ]

    def log10_probs(
        self, sentences: Sequence[Sequence[str]], *, vocabulary_size: int | None = None
    ) -> Floats:
        """log10 p of each sentence with its end.

        The uniform guess is over the model's own words, its end symbol and one symbol for all other words.
        With `vocabulary_size` it is over that many, so that models with different words can be compared.
        """
        words, places = self._stream(sentences)
        p = np.full(len(words), 1 / (vocabulary_size or self.symbols - 1))
        at, histories = np.arange(len(words)), np.zeros_like(words)  # the tokens whose history was seen
        for keys, own, left_over in (order for order in self.orders if len(order.keys)):
            wanted = histories * self.symbols + words[at]
            numbers = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
            seen = keys[numbers] == wanted
            p[at] = own[numbers] * seen + left_over[histories] * p[at]
            continued = seen & (words[at] != END)
            at, histories = at[continued] + 1, numbers[continued]
        sentence = np.cumsum(places == 0) - 1
        return np.bincount(sentence, np.log10(p) * (places > 0), len(sentences)).astype(np.float64)

    def _stream(self, sentences: Iterable[Sequence[str]]) -> tuple[Integers, Integers]:
        """All ids end to end, each sentence between START and END, and each one's place in its sentence."""
        rows = ([START, *[self.ids.get(word, UNKNOWN) for word in row], END] for row in sentences)
        words = np.fromiter(chain.from_iterable(rows), np.int64)
        steps = np.arange(len(words))
        return words, steps - np.maximum.accumulate(steps * (words == START))
